-- Adapts Neovim's built-in completion to specs.

local M = {}

---Neovim 0.11 would cut an entry such as `"ER Triage"` at its first space.
---@param item lsp.CompletionItem
---@return table
local function convert(item)
  local is_snippet = item.insertTextFormat == vim.lsp.protocol.InsertTextFormat.Snippet
  return { word = not is_snippet and item.textEdit.newText or nil }
end

---Opens the list again if the entry that was accepted is a folder.
local function list_folder()
  local item = vim.tbl_get(vim.v.completed_item, 'user_data', 'nvim', 'lsp', 'completion_item')
  local is_folder = item and item.kind == vim.lsp.protocol.CompletionItemKind.Folder
  if is_folder and vim.v.event.reason == 'accept' then
    vim.schedule(vim.lsp.completion.get)
  end
end

---@param client vim.lsp.Client
---@param buffer integer
function M.enable(client, buffer)
  -- Neovim 0.11 expands snippets only after this call. Only the options of a buffer's first call
  -- take effect, so the call is delayed until the user's own configuration has run.
  vim.schedule(function()
    if client.attached_buffers[buffer] and vim.api.nvim_buf_is_loaded(buffer) then
      vim.lsp.completion.enable(true, client.id, buffer, { convert = convert })
    end
  end)
  local group = vim.api.nvim_create_augroup('spoor.completion', { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd(
    'CompleteDone',
    { group = group, buffer = buffer, callback = list_folder }
  )
end

return M
