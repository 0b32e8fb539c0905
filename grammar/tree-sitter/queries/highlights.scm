; Where two patterns match, the later one wins.

(identifier) @variable

(comment) @comment
(string) @string
(escape) @string.escape
(number) @number
(boolean) @boolean
[(last) (wildcard)] @constant.builtin

[
  "traces" "automaton" "formula" "rules" "let" "assert" "show" "known"
  "when" "after" "ends" "start" "clock" "symbols" "count" "on" "prob" "mean"
  "wait" "exponential" "gamma" "lognormal" "fixed" "instant"
] @keyword
"import" @keyword.import
["satisfies" "violates" "implies" "equivalent" "where" "without" "by" "as"] @keyword.operator
["X" "X[!]" "N" "WX" "F" "<>" "G" "U" "R" "W" "Y" "O" "H" "S"] @keyword.operator

[
  "!" "~" "&" "&&" "|" "||" "->" "=>" "<->" "<=>"
  "<" "<=" "==" "!=" ">=" ">" "+" "-" "*" "/" "=" ".." (label)
] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" ";" "."] @punctuation.delimiter
(number "-" @number)
(list "[]" @punctuation.bracket)
(unary "[]" @keyword.operator)

(traces_declaration name: (identifier) @type)
(automaton_declaration name: (identifier) @type)
(let_declaration name: (identifier) @type)
(formula_declaration name: (identifier) @function)
(rules_declaration name: (identifier) @function)
(parameters (identifier) @variable.parameter)
(import_statement path: (string) @string.special.path)

(call function: (identifier) @function.call)
((call function: (identifier) @keyword.operator) (#any-of? @keyword.operator "Y" "O" "H"))
(option name: (identifier) @variable.parameter)
(named_item name: (identifier) @label)
(bound (identifier) @variable.parameter)
(comparison (identifier) @property)
(arithmetic (identifier) @property)

(named_step name: (identifier) @label)
(field step: (identifier) @label)
((field step: (identifier) @variable.builtin) (#eq? @variable.builtin "this"))
(field attribute: (identifier) @property)

(trace name: (identifier) @label)
(attribute name: (identifier) @property)
(attribute value: (identifier) @string)

(start state: (identifier) @constant)
(edge from: (identifier) @constant)
(edge to: (identifier) @constant)
