---@type vim.lsp.Config
return {
  cmd = { 'spoor', 'lsp' },
  filetypes = { 'spoor' },
  root_markers = { '.git' },
  init_options = { logViews = true },
  handlers = {
    ['spoor/status'] = function(_, status)
      require('spoor.server').on_status(status)
    end,
    ['textDocument/inlayHint'] = function(...)
      require('spoor.results').on_hints(...)
    end,
  },
}
