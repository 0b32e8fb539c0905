local M = {}

---A spec's status for a status line, such as `1 failed, 3 passed`. It is empty in other buffers.
---@param buffer? integer The current one by default
---@return string
function M.status(buffer)
  local server = require('spoor.server')
  buffer = buffer or vim.api.nvim_get_current_buf()
  if not server.client(buffer) then
    return ''
  end
  local status = server.status(buffer)
  if status and #status.running > 0 then
    return #status.running .. ' running'
  elseif not status or status.state ~= 'done' then
    return 'checking'
  end
  local counts = {}
  for _, part in ipairs({
    { status.errors, status.errors == 1 and 'error' or 'errors' },
    { status.failed, 'failed' },
    { status.unchecked, 'not checked' },
    { status.passed, 'passed' },
  }) do
    if part[1] > 0 then
      table.insert(counts, table.concat(part, ' '))
    end
  end
  return #counts > 0 and table.concat(counts, ', ') or 'no assertions'
end

return M
