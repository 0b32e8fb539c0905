-- Keeps hints and lenses on the screen up to date. Neovim expects them to change with the text,
-- but ours also change when a learner ends or a log grows.

---This delay is longer than Neovim's own delay before it requests lenses after an edit.
local LENS_PAUSE_MS = 300

local M = {}

---Results are hints and suggestions are lenses, and Neovim shows neither unless it is asked to.
---@param buffer integer
function M.enable(buffer)
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
end

---@param client_id integer
function M.refresh_hints(client_id)
  local method = 'workspace/inlayHint/refresh'
  vim.lsp.handlers[method](nil, nil, { method = method, client_id = client_id })
end

---Neovim draws a line's hints once after each refresh, even if the response has not arrived. So a
---response with changed hints needs another refresh.
---@type lsp.Handler
function M.on_hints(failure, hints, context)
  local buffer = context.bufnr
  if failure or not buffer or not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local before = vim.b[buffer].spoor_hints
  local now = { version = context.version, hints = vim.deepcopy(hints) }
  vim.b[buffer].spoor_hints = now
  vim.lsp.handlers[context.method](nil, hints, context)
  if before and before.version == now.version and not vim.deep_equal(before, now) then
    M.refresh_hints(context.client_id)
  end
end

---@param lenses lsp.CodeLens[]
---@param context lsp.HandlerContext
local function show_lenses(lenses, context)
  if not vim.lsp.codelens.enable then
    ---@diagnostic disable-next-line: deprecated (Neovim 0.11 has no other way)
    vim.lsp.codelens.on_codelens(nil, lenses, context)
    return
  end
  local filter = { bufnr = context.bufnr }
  local shown = vim.tbl_filter(function(item)
    return item.client_id == context.client_id
  end, vim.lsp.codelens.get(filter))
  local is_shown = function(lens)
    return vim.iter(shown):any(function(item)
      return vim.deep_equal(item.lens, lens)
    end)
  end
  local is_current = #shown == #lenses and vim.iter(lenses):all(is_shown)
  if not is_current and vim.lsp.codelens.is_enabled(filter) then
    vim.lsp.codelens.enable(false, filter)
    vim.lsp.codelens.enable(true, filter)
  end
end

---Requests the lenses again. Neovim 0.11 ignores the server's request to refresh them, and 0.12
---ignores it after the first edit.
---@param client vim.lsp.Client
---@param buffer integer
function M.refresh_lenses(client, buffer)
  local turn = (vim.b[buffer].spoor_lens_turn or 0) + 1
  vim.b[buffer].spoor_lens_turn = turn
  local function is_latest()
    return client.attached_buffers[buffer]
      and vim.api.nvim_buf_is_loaded(buffer)
      and vim.b[buffer].spoor_lens_turn == turn
  end
  vim.defer_fn(function()
    if not is_latest() then
      return
    end
    local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
    client:request('textDocument/codeLens', params, function(failure, lenses, context)
      if not failure and is_latest() then
        show_lenses(lenses or {}, context)
      end
    end, buffer)
  end, LENS_PAUSE_MS)
end

return M
