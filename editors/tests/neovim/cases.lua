local STATUS = 'require("spoor").status()'

---@type table<string, fun(editor: Editor)>
local cases = {}

---Opens orders.spoor, and waits until all its results are in.
---@param editor Editor
---@param config? string
local function open_orders(editor, config)
  editor:open('orders.spoor', config)
  editor:sees('formula guess', '100% accurate')
  editor:reaches(STATUS, '2 failed, 1 passed')
end

cases['verdicts show with no configuration, and follow edits'] = function(editor)
  open_orders(editor)
  editor:sees('formula served', '✓ good: 2 of 2 pass', '✗ bad: 1 of 1 fails')
  editor:sees('assert good satisfies served', '✓ 2 of 2 pass')
  editor:go('busy }')
  editor:type('cwgrant<Esc>')
  editor:sees('assert bad satisfies served', '✓ 1 of 1 passes')
end

cases['a changed log is read again'] = function(editor)
  open_orders(editor)
  editor:sees('assert log satisfies', '✗ 2 of 3 fail')
  vim.fn.writefile({ 'fourth,idle' }, editor.folder .. '/log.csv', 'a')
  editor:sees('assert log satisfies', '✗ 2 of 4 fail')
end

cases['a diagnostic is at its place, after wide characters too'] = function(editor)
  open_orders(editor)
  local line = 'show count(bad where "😀 é" | F grnat)'
  editor:type('Go' .. line .. '<Esc>')
  editor:reaches(
    [[vim.iter(vim.diagnostic.get(0)):filter(function(d) return d.message:find('grnat') end)
      :map(function(d) return { d.col, d.end_col } end):next()]],
    { line:find('grnat') - 1, #line - 1 }
  )
  editor:go('assert bad')
  editor:type('<C-w>d')
  editor:sees('😀 é', 'req at step 1 is never followed by grant')
end

cases['a misspelt rule is not checked, until its quick fix is taken'] = function(editor)
  open_orders(editor)
  editor:type('Goassert good satisfies G(bussy -> F grant)<Esc>')
  editor:sees('? not checked')
  editor:reaches(STATUS, '2 failed, 1 not checked, 1 passed')
  editor:type('gra')
  editor:choose('Change to busy')
  editor:reaches(STATUS, '2 failed, 2 passed')
end

cases['a hover reads a subformula'] = function(editor)
  open_orders(editor)
  editor:go('F grant')
  editor:type('K')
  editor:sees('grant eventually occurs')
end

cases['a hover on a rule counts its traces and draws one that fails'] = function(editor)
  open_orders(editor)
  editor:go('G(req -> F grant)')
  editor:type('K')
  editor:sees('every req is eventually followed by grant')
  editor:sees('req at step 1 is never followed by grant')
  editor:sees('req -> F grant', '·', '●', '●')
end

cases['a code action accepts the learned formula'] = function(editor)
  open_orders(editor)
  editor:go('learn(')
  editor:type('gra')
  editor:choose('Replace with the result')
  editor:sees('formula guess = F grant', '✓ good: 2 of 2 pass')
end

cases['a repair asks first, and a template has a read-only definition'] = function(editor)
  open_orders(editor)
  editor:go('assert log')
  editor:type('gra')
  editor:choose('Repair the formula')
  editor:reaches('_G.menu[2].prompt:find("Before: ✗") ~= nil', true)
  editor:reaches('vim.bo.modified', false)
  editor:choose('Apply')
  editor:reaches(STATUS, '1 failed, 2 passed')

  editor:type('Goshow response(req, grant)<Esc>')
  editor:go('response')
  editor:type('<C-]>')
  editor:sees('formula response(a, b)')
  editor:reaches('vim.bo.readonly', true)
end

cases['hints and lenses follow a learner that is stopped'] = function(editor)
  editor:open('noise.spoor')
  editor:sees('traces second', '500 traces')
  editor:type('Goformula endless = learn(first, against: second, timeout: 1h)<Esc>')
  editor:sees('Stop at the best so far')
  editor:sees('best so far: ')
  editor:type(':SpoorStop<CR>')
  editor:sees('no rule found', 'cancelled')
  editor:sees('Run again')
end

cases['the timeline follows the cursor and the edits'] = function(editor)
  open_orders(editor)
  editor:go('assert log')
  editor:type(':SpoorTimeline<CR>')
  editor:sees('✗ third in log')
  editor:sees('req -> X grant', '·', '●', '●')
  editor:go('X grant')
  editor:type('rF')
  editor:sees('✗ second in log')
  editor:go('assert bad')
  editor:sees('✗ 😀 é in bad')
  editor:type('<C-w>jq')
  editor:reaches('vim.fn.winnr("$")', 1)
end

cases['the list of failures leads to the step in the log'] = function(editor)
  open_orders(editor)
  editor:type(':SpoorFailures<CR>')
  editor:sees('log.csv|9', 'third: req at step 1 is followed by busy')
  editor:type('<CR>')
  editor:reaches('vim.fn.getline("."):sub(vim.fn.col("."))', 'req; busy; busy }')
  editor:type(':cnext<CR>')
  editor:reaches('vim.fn.getline(".")', 'third,busy')
end

cases['the list of failures leads to the step in a compressed log'] = function(editor)
  local gzip = vim.system({ 'gzip', 'log.csv' }, { cwd = editor.folder }):wait()
  assert(gzip.code == 0, gzip.stderr)
  local spec = 'assert load("log.csv.gz") satisfies G(req -> X grant)'
  vim.fn.writefile({ spec }, editor.folder .. '/packed.spoor')
  editor:open('packed.spoor')
  editor:reaches(STATUS, '1 failed')
  editor:type(':SpoorFailures<CR>')
  editor:sees('log.csv.gz|9', 'third: req at step 1 is followed by busy')
  editor:type('<CR>')
  editor:reaches('{ vim.fn.line("."), vim.fn.getline("."), vim.bo.ma }', { 9, 'third,busy', false })
  editor:type(':cnext<CR>')
  editor:reaches('vim.fn.getline(".")', 'second,busy')
  editor:type(':cprevious<CR>')
  editor:reaches('vim.fn.getline(".")', 'third,busy')
end

cases['a buffer without a name has results and a report'] = function(editor)
  editor:open('log.csv', 'vim.ui.open = function(path) vim.g.opened = path end')
  editor:type(':enew | set filetype=spoor<CR>')
  editor:type('iassert load("log.csv") satisfies G(req -> X grant)<Esc>')
  editor:sees('assert load', '✗')
  editor:type(':SpoorReport<CR>')
  editor:reaches('vim.fs.basename(vim.g.opened)', 'untitled.html')
  local page = vim.fn.readblob(editor:eval('vim.g.opened'))
  assert(page:find('is followed by busy', 1, true), 'the report lacks the failure')
end

cases['the report is written and opened'] = function(editor)
  open_orders(editor, 'vim.ui.open = function(path) vim.g.opened = path end')
  editor:type(':SpoorReport my report.html<CR>')
  editor:reaches('vim.fs.basename(vim.g.opened)', 'my report.html')
  local page = vim.fn.readblob(editor.folder .. '/my report.html')
  assert(page:find('is never followed by grant', 1, true), 'the report lacks the failure')
end

cases['names stay text'] = function(editor)
  editor:open('names.spoor')
  editor:sees('assert odd satisfies tame', '✗ 1 of 1 fails')
  editor:go('tame')
  editor:type('K')
  editor:sees('<img src=x onerror=alert(1)>', '<script>')
end

cases['the parser highlights, and the health check passes'] = function(editor)
  open_orders(editor)
  editor:reaches('vim.treesitter.get_parser():parse(true)[1]:root():has_error()', false)
  editor:reaches('vim.treesitter.get_captures_at_pos(0, 0, 0)[1].capture', 'keyword')
  editor:type(':checkhealth spoor<CR>')
  editor:sees('OK', 'spoor', ' at ')
  editor:sees('OK', 'The server is running')
  editor:sees('OK', 'The tree-sitter parser and its queries load')
end

cases['without the parser, the syntax file highlights'] = function(editor)
  vim.fn.delete(editor.plugin .. '/parser', 'rf')
  editor:open('orders.spoor')
  editor:reaches('vim.fn.synIDattr(vim.fn.synID(1, 1, 1), "name")', 'spoorKeyword')
end

cases['a missing program is explained'] = function(editor)
  editor:open('orders.spoor', "vim.lsp.config('spoor', { cmd = { 'no-such-spoor', 'lsp' } })")
  editor:sees('Cannot find the program `no-such-spoor`')
  editor:type(':checkhealth spoor<CR>')
  editor:sees('cargo install')
end

return cases
