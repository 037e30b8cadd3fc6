-- Text objects by textobjects.scm, for which Neovim has no reader of its own.
local M = {}

local function before(a, b)
  return a[1] < b[1] or (a[1] == b[1] and a[2] < b[2])
end

--- The smallest object around the cursor, or else the next on its line, as two positions counted from 0.
local function find(capture)
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  local cursor = { line - 1, column }
  local root = vim.treesitter.get_parser(0, 'ptx'):parse()[1]:root()
  local query = assert(vim.treesitter.query.get('ptx', 'textobjects'))
  local around, ahead
  for _, match in query:iter_matches(root, 0, line - 1, line) do
    for id, nodes in pairs(match) do
      if query.captures[id] == capture then
        local object = { { nodes[1]:start() }, { nodes[#nodes]:end_() } }
        if before(cursor, object[1]) then
          ahead = object[1][1] == cursor[1] and (not ahead or before(object[1], ahead[1])) and object or ahead
        elseif before(cursor, object[2]) then
          around = (not around or before(around[1], object[1])) and object or around
        end
      end
    end
  end
  return around or ahead
end

--- Select an object by its capture name, such as 'function.outer'.
function M.select(capture)
  local object = find(capture)
  if not object then
    return
  end
  local first, last = unpack(object)
  if vim.fn.mode():find('[vV\22]') then
    vim.cmd('normal! \27')
  end
  vim.api.nvim_win_set_cursor(0, { first[1] + 1, first[2] })
  vim.cmd('normal! v')
  vim.api.nvim_win_set_cursor(0, { last[1] + 1, last[2] - (vim.o.selection == 'exclusive' and 0 or 1) })
end

--- What a mapping expands to. Without an object, a pending operator is cancelled.
function M.keys(capture)
  if find(capture) then
    return ("<Cmd>lua require('ptx_ts.textobjects').select('%s')<CR>"):format(capture)
  end
  return vim.fn.mode(true):find('^no') and '<Esc>' or ''
end

return M
