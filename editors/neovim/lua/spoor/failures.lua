-- The steps that break a spec's assertions, as a quickfix list.

local server = require('spoor.server')

local M = {}

---@param location lsp.Location
---@param client vim.lsp.Client
---@return vim.quickfix.entry
local function entry(location, client)
  if not vim.startswith(location.uri, 'spoor-log:') then
    return vim.lsp.util.locations_to_items({ location }, client.offset_encoding)[1]
  end
  -- `locations_to_items` would load every log view at once, and decompress the log for each.
  local name = vim.uri_decode(vim.fs.basename(location.uri))
  return { filename = location.uri, module = name, lnum = location.range.start.line + 1 }
end

---@param client vim.lsp.Client
---@return vim.quickfix.entry[]
local function failing_steps(client)
  local diagnostics = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
  table.sort(diagnostics, function(a, b)
    return a.lnum < b.lnum
  end)
  local items = {}
  for _, diagnostic in ipairs(diagnostics) do
    local links = vim.tbl_get(diagnostic, 'user_data', 'lsp', 'relatedInformation') or {}
    for _, link in ipairs(links) do
      local item = entry(link.location, client)
      table.insert(items, vim.tbl_extend('force', item, { text = link.message }))
    end
  end
  return items
end

function M.list()
  local client = server.current_client()
  if not client then
    return
  end
  local items = failing_steps(client)
  if #items == 0 then
    vim.notify('No trace breaks an assertion')
    return
  end
  vim.fn.setqflist({}, ' ', { title = 'Spoor: failing steps', items = items })
  vim.cmd('botright copen')
end

return M
