local server = require('spoor.server')

local M = {}

---Saves the current spec, writes its report and opens that in a browser.
---A buffer without a name goes to the program's standard input instead.
---@param path? string In Neovim's cache folder by default
function M.open(path)
  local client = server.current_client()
  if not client then
    return
  end
  local spec, input = vim.api.nvim_buf_get_name(0), nil
  if spec == '' then
    spec, input = '-', vim.api.nvim_buf_get_lines(0, 0, -1, false)
  else
    vim.cmd('silent update')
  end
  if not path then
    local folder = vim.fn.stdpath('cache') .. '/spoor'
    vim.fn.mkdir(folder, 'p')
    path = ('%s/%s.html'):format(folder, input and 'untitled' or vim.fn.fnamemodify(spec, ':t:r'))
  end
  path = vim.fs.abspath(path)
  local command = { server.program(), 'report', spec, '--output', path }
  if vim.tbl_get(client.config, 'init_options', 'allowPending') then
    table.insert(command, '--allow-pending')
  end
  vim.notify('Writing the report…')
  vim.system(
    command,
    { text = true, stdin = input },
    vim.schedule_wrap(function(result)
      -- Exit status 1 means that an assertion failed. The report is still written.
      if result.code > 1 or result.signal ~= 0 then
        vim.notify(vim.trim(result.stderr), vim.log.levels.ERROR)
        return
      end
      local _, problem = vim.ui.open(path)
      vim.notify('Wrote ' .. path .. (problem and ', but found no browser to open it' or ''))
    end)
  )
end

return M
