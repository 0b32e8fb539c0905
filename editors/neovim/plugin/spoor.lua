if vim.g.loaded_spoor then
  return
end
vim.g.loaded_spoor = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('Spoor needs Neovim 0.11 or later', vim.log.levels.ERROR)
  return
end

vim.lsp.enable('spoor')

local group = vim.api.nvim_create_augroup('spoor', {})

vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = 'spoor',
  callback = function()
    local problem = require('spoor.server').missing()
    if problem then
      vim.notify_once(problem .. '. See :checkhealth spoor', vim.log.levels.WARN)
    end
  end,
})

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'spoor' then
      require('spoor.results').enable(event.buf)
      require('spoor.completion').enable(client, event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = 'spoor-log://*',
  callback = function()
    require('spoor.log_view').read()
  end,
})

-- Neovim refreshes only the hints that are in a window, so a hidden spec's may be out of date.
vim.api.nvim_create_autocmd('BufWinEnter', {
  group = group,
  callback = function(event)
    local client = vim.bo[event.buf].filetype == 'spoor'
      and require('spoor.server').client(event.buf)
    if client then
      require('spoor.results').refresh_hints(client.id)
    end
  end,
})

vim.api.nvim_create_user_command('SpoorTimeline', function()
  require('spoor.timeline').toggle()
end, { desc = 'Show or hide the timeline of the statement under the cursor' })

vim.api.nvim_create_user_command('SpoorFailures', function()
  require('spoor.failures').list()
end, { desc = "List the steps that break the spec's assertions in the quickfix window" })

vim.api.nvim_create_user_command('SpoorReport', function(command)
  require('spoor.report').open(command.fargs[1])
end, { nargs = '?', complete = 'file', desc = "Write the spec's report and open it in a browser" })

vim.api.nvim_create_user_command('SpoorStop', function()
  require('spoor.server').stop_learners()
end, { desc = "Stop the spec's learners at their best so far" })
