-- Inline asm is coloured only under the tree-sitter highlighter, which needs a parser and queries for CUDA.
if vim.treesitter.language.add('cuda') and #vim.treesitter.query.get_files('cuda', 'highlights') > 0 then
  vim.treesitter.start()
  vim.b.undo_ftplugin = 'call v:lua.vim.treesitter.stop() | ' .. (vim.b.undo_ftplugin or '')
end
