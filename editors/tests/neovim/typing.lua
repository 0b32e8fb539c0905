-- Typing with Neovim's own list of completions open.

---The configuration from `:help lsp-attach`, which opens the list at every key.
local AT_EVERY_KEY = [[
vim.api.nvim_create_autocmd('LspAttach', { callback = function(event)
  local client = vim.lsp.get_client_by_id(event.data.client_id)
  local keys = vim.fn.map(vim.fn.range(32, 126), 'nr2char(v:val)')
  client.server_capabilities.completionProvider.triggerCharacters = keys
  vim.lsp.completion.enable(true, client.id, event.buf, { autotrigger = true })
end })]]

---@type table<string, fun(editor: Editor)>
local cases = {}

---Opens ward.spoor, and starts a new line at its end.
---@param editor Editor
---@param config? string
local function start(editor, config)
  editor:open('ward.spoor', config)
  editor:sees('traces ward', '1 trace')
  editor:type('Go')
end

---Presses a key for each character, with a pause in which the list can open.
---@param editor Editor
---@param text string
local function press(editor, text)
  for key in text:gmatch('.') do
    editor:type(key)
    vim.wait(100)
  end
end

---Waits until the open list has an entry with this label.
---@param editor Editor
---@param label string
local function offers(editor, label)
  local labels = 'vim.tbl_map(function(it) return it.abbr end, vim.fn.complete_info().items)'
  editor:reaches(
    ('vim.fn.pumvisible() == 1 and vim.list_contains(%s, %q)'):format(labels, label),
    true
  )
end

---@param editor Editor
---@param lines string[] Those after the lines of ward.spoor
local function has_lines(editor, lines)
  editor:reaches('vim.fn.getline(4, "$")', lines)
end

cases['Enter keeps the word as it was typed'] = function(editor)
  start(editor, AT_EVERY_KEY)
  press(editor, 'formula f = ')
  offers(editor, 'admit')
  press(editor, 'F admit\rtraces t {\rstart; work; end')
  offers(editor, 'ends')
  press(editor, '\rreq; adm')
  offers(editor, 'admitted')
  press(editor, '\r}')
  has_lines(editor, { 'formula f = F admit', 'traces t {', 'start; work; end', 'req; adm', '}' })
end

cases['a name with spaces is completed whole'] = function(editor)
  start(editor)
  editor:type('show F "ER Se<C-x><C-o>')
  offers(editor, '"ER Sepsis Triage"')
  editor:type('<C-n><C-y>')
  has_lines(editor, { 'show F "ER Sepsis Triage"' })
end

cases['the list opens again after a folder'] = function(editor)
  vim.fn.mkdir(editor.folder .. '/old logs')
  vim.fn.writefile({}, editor.folder .. '/old logs/may.csv')
  start(editor)
  editor:type('traces may = load("ol<C-x><C-o>')
  offers(editor, 'old logs/')
  editor:type('<C-n><C-y>')
  offers(editor, 'may.csv')
  editor:type('<C-n><C-y>')
  has_lines(editor, { 'traces may = load("old logs/may.csv' })
end

cases['a snippet expands'] = function(editor)
  start(editor)
  editor:type('rul<C-x><C-o>')
  offers(editor, 'rules mine')
  editor:type('<C-n><C-n><C-y>')
  has_lines(editor, { 'rules habits = mine(log)' })
end

return cases
