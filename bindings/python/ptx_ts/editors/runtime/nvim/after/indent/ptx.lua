vim.bo.indentexpr = "v:lua.require'ptx_ts.indent'.of_line(v:lnum)"
vim.bo.indentkeys = '0{,0},0),:,!^F,o,O'
vim.bo.autoindent = true
vim.b.did_indent = 1
vim.b.undo_indent = 'setlocal indentexpr< indentkeys< autoindent<'
