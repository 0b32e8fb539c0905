-- The plugin's connection to `spoor lsp`.

---@class spoor.Status
---@field uri string
---@field version integer
---@field state 'running'|'done'
---@field passed integer
---@field failed integer
---@field unchecked integer
---@field errors integer
---@field running string[] The titles of the jobs at work

local M = {}

---The `spoor` program, as the server's configuration names it.
---@return string
function M.program()
  local cmd = vim.lsp.config.spoor.cmd
  return type(cmd) == 'table' and cmd[1] or 'spoor'
end

---@return string? problem
function M.missing()
  if vim.fn.executable(M.program()) == 0 then
    return ('Cannot find the program `%s`'):format(M.program())
  end
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = 'spoor' })[1]
end

---The server of the current buffer. Tells the user if there is none.
---@return vim.lsp.Client?
function M.current_client()
  local client = M.client(0)
  if not client then
    vim.notify('Spoor is not checking this buffer. See :checkhealth spoor', vim.log.levels.WARN)
  end
  return client
end

---@param status spoor.Status
function M.on_status(status)
  local buffer = vim.uri_to_bufnr(status.uri)
  local client = M.client(buffer)
  if not client then
    return
  end
  vim.b[buffer].spoor_status = status
  require('spoor.results').refresh_lenses(client, buffer)
  vim.api.nvim_exec_autocmds('User', { pattern = 'SpoorStatus', modeline = false, data = status })
  vim.cmd.redrawstatus({ bang = true })
end

---The status of a buffer's present text, once the server has checked it.
---@param buffer integer
---@return spoor.Status?
function M.status(buffer)
  local status = vim.b[buffer].spoor_status
  return status and status.version == vim.lsp.util.buf_versions[buffer] and status or nil
end

function M.stop_learners()
  local client = M.current_client()
  if client then
    local arguments = { { uri = vim.uri_from_bufnr(0) } }
    client:exec_cmd({ title = 'Stop', command = 'spoor.cancel', arguments = arguments })
  end
end

return M
