-- A real Neovim in a child process, with the plugin installed and a copy of the workspace.
-- Tests type keys into it and read its screen.

---Nothing here measures speed, so the limit only has to catch a hang on a busy machine.
local TIMEOUT_MS = 120000

---@class Editor
---@field home string Holds the workspace and all of Neovim's state
---@field folder string The copy of the workspace
---@field plugin string The installed plugin
---@field private channel integer?
local Editor = {}
Editor.__index = Editor

---@param command string[]
local function run(command)
  local result = vim.system(command, { text = true }):wait()
  assert(result.code == 0, result.stderr)
end

---@param plugin string The plugin's folder
---@param workspace string
---@return Editor
function Editor.new(plugin, workspace)
  local home = vim.fn.tempname()
  local packages = home .. '/nvim/site/pack/spoor/start'
  vim.fn.mkdir(packages, 'p')
  run({ 'cp', '-RL', plugin, packages .. '/spoor' })
  local folder = home .. '/my specs'
  run({ 'cp', '-R', workspace, folder })
  return setmetatable({ home = home, folder = folder, plugin = packages .. '/spoor' }, Editor)
end

---@param file string In the workspace
---@param config? string Lua, as in a user's init.lua
function Editor:open(file, config)
  -- A tall command area keeps messages from prompting for Enter.
  local screen = 'vim.cmd("set columns=160 lines=60 cmdheight=8 nomore noswapfile")'
  -- A menu would block the editor, so it is stored in a variable until the test calls `choose`.
  local menus = 'vim.ui.select = function(...) _G.menu = { ... } end'
  vim.fn.writefile(
    { screen, menus, unpack(vim.split(config or '', '\n')) },
    self.home .. '/nvim/init.lua'
  )
  local env = {}
  for _, kind in ipairs({ 'CONFIG', 'DATA', 'STATE', 'CACHE' }) do
    env[('XDG_%s_HOME'):format(kind)] = self.home
  end
  self.channel = vim.fn.jobstart(
    { vim.v.progpath, '--embed', '--headless', file },
    { rpc = true, cwd = self.folder, env = env }
  )
  self:reaches('vim.v.vim_did_enter', 1)
end

function Editor:close()
  if self.channel then
    vim.fn.jobstop(self.channel)
    vim.fn.jobwait({ self.channel }, TIMEOUT_MS)
  end
end

---@param keys string As in a mapping: `gg<C-w>j`
function Editor:type(keys)
  vim.rpcrequest(self.channel, 'nvim_input', keys)
end

---@param expression string Lua
---@return any
function Editor:eval(expression)
  -- While Neovim is waiting for a key, it answers only this request.
  local mode = vim.rpcrequest(self.channel, 'nvim_get_mode') --[[@as table]]
  if mode.blocking then
    return nil
  end
  return vim.rpcrequest(self.channel, 'nvim_exec_lua', 'return ' .. expression, {})
end

---@return string
function Editor:screen()
  return self:eval([[(function()
    vim.cmd.redraw()
    local rows = {}
    for row = 1, vim.o.lines do
      local cells = {}
      for column = 1, vim.o.columns do
        cells[column] = vim.fn.screenstring(row, column)
      end
      rows[row] = table.concat(cells):gsub('%s+$', '')
    end
    return table.concat(rows, '\n')
  end)()]]) or ''
end

---@param what string
---@param condition fun(): any
function Editor:wait(what, condition)
  local deadline = vim.uv.hrtime() + TIMEOUT_MS * 1e6
  while not condition() do
    if vim.uv.hrtime() > deadline then
      error(('gave up waiting for %s. The screen:\n%s'):format(what, self:screen()), 0)
    end
    vim.wait(50)
  end
end

---Waits until a Lua expression has this value.
---@param expression string
---@param value any
function Editor:reaches(expression, value)
  self:wait(('%s to be %s'):format(expression, vim.inspect(value)), function()
    return vim.deep_equal(self:eval(expression), value)
  end)
end

---Waits for a row of the screen that has all these texts, in this order.
---@param ... string
function Editor:sees(...)
  local pattern = table.concat(vim.tbl_map(vim.pesc, { ... }), '[^\n]*')
  self:wait(table.concat({ ... }, ' … '), function()
    return self:screen():find(pattern)
  end)
end

---Picks an item of the menu that is open, or about to be.
---@param title string
function Editor:choose(title)
  self:reaches('_G.menu ~= nil', true)
  self:eval(([[(function(items, options, pick)
    pick(assert(vim.iter(items):find(function(item)
      return vim.startswith(options.format_item(item), %q)
    end), 'the menu has no such item'))
  end)(unpack(_G.menu))]]):format(title))
end

---Puts the cursor on the first place with this text.
---@param text string
function Editor:go(text)
  self:type(('gg0/\\V%s<CR>'):format(text))
  -- The next key must come later, or a window that it opens would close as the cursor moves.
  self:reaches(('vim.fn.getline("."):sub(vim.fn.col(".")):sub(1, %d)'):format(#text), text)
end

return Editor
