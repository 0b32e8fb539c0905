vim.bo.commentstring = '# %s'
vim.bo.comments = ':#'
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
-- No completion is selected until the user picks one, so Enter keeps the word as it was typed.
vim.bo.completeopt = 'menuone,noselect,' .. vim.go.completeopt
vim.b.undo_ftplugin = 'setlocal commentstring< comments< expandtab< shiftwidth< completeopt<'

-- Without the parser, syntax/spoor.vim does the highlighting.
if vim.treesitter.language.add('spoor') then
  vim.treesitter.start()
  vim.b.undo_ftplugin = vim.b.undo_ftplugin .. ' | call v:lua.vim.treesitter.stop()'
end
