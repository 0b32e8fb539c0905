; Where two patterns match, the later one wins.

(identifier) @variable

(comment) @comment
(string) @string
(escape) @string.escape
(number) @number
(boolean) @boolean
[(last) (wildcard)] @constant.builtin

[
  "traces" "automaton" "formula" "rules" "assert" "show" "known"
  "when" "after" "ends" "start" "symbols" "on" "prob" "mean"
] @keyword
"import" @keyword.import
["satisfies" "violates" "implies" "equivalent" "where" "without"] @keyword.operator
["X" "X[!]" "N" "WX" "F" "<>" "G" "U" "R" "W"] @keyword.operator

[
  "!" "~" "&" "&&" "|" "||" "->" "=>" "<->" "<=>"
  "<" "<=" "==" "!=" ">=" ">" "=" ".." (label)
] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" ";"] @punctuation.delimiter
(list "[]" @punctuation.bracket)
(unary "[]" @keyword.operator)

(traces_declaration name: (identifier) @type)
(automaton_declaration name: (identifier) @type)
(formula_declaration name: (identifier) @function)
(rules_declaration name: (identifier) @function)
(parameters (identifier) @variable.parameter)
(import_statement path: (string) @string.special.path)

(call function: (identifier) @function.call)
(option name: (identifier) @variable.parameter)
(named_item name: (identifier) @label)
(comparison left: (identifier) @property)

(trace name: (identifier) @label)
(attribute name: (identifier) @property)
(attribute value: (identifier) @string)

(start state: (identifier) @constant)
(edge from: (identifier) @constant)
(edge to: (identifier) @constant)
