-- nvim --clean -l run.lua PLUGIN [PART OF A TEST'S NAME]
-- PLUGIN is the plugin's folder, with its parser. `spoor` must be on the PATH.

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
package.path = ('%s/?.lua;%s'):format(here, package.path)
local Editor = require('editor')

local plugin, wanted = assert(arg[1], "name the plugin's folder"), arg[2] or ''
local passed, failed = 0, 0

io.write(('Neovim %s\n'):format(tostring(vim.version())))
for name, test in vim.spairs(vim.tbl_extend('error', require('cases'), require('typing'))) do
  if name:find(wanted, 1, true) then
    local editor = Editor.new(plugin, here .. '/../workspace')
    local ok, problem = pcall(test, editor)
    editor:close()
    io.write(ok and ('  ✓ %s\n'):format(name) or ('  ✗ %s: %s\n'):format(name, problem))
    io.flush()
    passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
  end
end
io.write(('%d passed, %d failed\n'):format(passed, failed))
os.exit((passed > 0 and failed == 0) and 0 or 1)
