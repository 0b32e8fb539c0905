-- A window under the spec with the timeline of the statement at the cursor.

local server = require('spoor.server')

local MAX_HEIGHT = 16

local M = {}

---@type integer? The window's buffer, which lives as long as the window
local page
---Counts the requests, so that an answer to an earlier one is dropped.
local turn = 0

---@param lines string[]
local function show(lines)
  if not page then
    return
  end
  vim.bo[page].modifiable = true
  vim.api.nvim_buf_set_lines(page, 0, -1, false, lines)
  vim.bo[page].modifiable = false
  -- The window never shrinks, as that would make the spec jump about when the cursor moves.
  for _, window in ipairs(vim.fn.win_findbuf(page)) do
    local height = math.max(vim.api.nvim_win_get_height(window), math.min(#lines, MAX_HEIGHT))
    vim.api.nvim_win_set_height(window, height)
  end
end

local function refresh()
  local client = server.client(0)
  if not client then
    return
  end
  turn = turn + 1
  local asked = turn
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  ---@diagnostic disable-next-line: param-type-mismatch (the method is Spoor's own)
  client:request('spoor/timeline', place, function(failure, timeline)
    if asked == turn then
      local note = failure and failure.message
        or 'Put the cursor on a formula, an assertion, a list or a table.'
      show(timeline and timeline.lines or vim.split(note, '\n'))
    end
  end)
end

local function open()
  page = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(page, 'spoor://timeline')
  vim.bo[page].bufhidden = 'wipe'
  vim.keymap.set('n', 'q', M.toggle, { buffer = page, desc = 'Close the timeline' })
  local window =
    vim.api.nvim_open_win(page, false, { split = 'below', height = 4, style = 'minimal' })
  vim.wo[window].wrap = false
  vim.wo[window].winfixheight = true

  local group = vim.api.nvim_create_augroup('spoor.timeline', {})
  vim.api.nvim_create_autocmd('CursorMoved', { group = group, callback = refresh })
  vim.api.nvim_create_autocmd(
    'User',
    { group = group, pattern = 'SpoorStatus', callback = refresh }
  )
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = page,
    callback = function()
      page = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  refresh()
end

function M.toggle()
  if page then
    vim.api.nvim_buf_delete(page, { force = true })
  elseif server.current_client() then
    open()
  end
end

return M
