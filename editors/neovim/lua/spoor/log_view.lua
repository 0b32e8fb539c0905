-- The read-only view of a log that is compressed, or is not text. The server gives its text.

local TIMEOUT_MS = 60000

local M = {}

---@param uri string
---@return string
local function text_of(uri)
  local client = vim.lsp.get_clients({ name = 'spoor' })[1]
  if not client then
    return 'Spoor is not running.\n'
  end
  ---@diagnostic disable-next-line: param-type-mismatch (the method is Spoor's own)
  local response, problem = client:request_sync('spoor/logView', { uri = uri }, TIMEOUT_MS)
  return vim.tbl_get(response or {}, 'result', 'text')
    or ('Spoor cannot show this log: %s\n'):format(
      vim.tbl_get(response or {}, 'err', 'message') or problem
    )
end

---Fills the current buffer, whose name is the URI of a view.
function M.read()
  local lines = vim.split(text_of(vim.api.nvim_buf_get_name(0)), '\n', { plain = true })
  -- The text ends in a line break.
  table.remove(lines)
  vim.bo.buftype = 'nowrite'
  vim.bo.bufhidden = 'unload'
  vim.bo.swapfile = false
  vim.bo.modifiable = true
  -- Without `lockmarks`, the new lines would move the quickfix list's places in this buffer.
  vim.b.spoor_lines = lines
  vim.cmd('lockmarks call setline(1, remove(b:, "spoor_lines"))')
  vim.bo.modifiable = false
  vim.bo.modified = false
end

return M
