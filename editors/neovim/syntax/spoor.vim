" For when the tree-sitter parser is not built. The server's semantic tokens refine it.
if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'spoor'

syntax keyword spoorKeyword traces automaton formula rules assert show import when after ends
syntax keyword spoorKeyword satisfies violates implies equivalent where without X N WX F G U R W
syntax keyword spoorConstant true false last _
syntax match spoorKeyword /^\s*\zs\%(start\|symbols\|count\)\ze\s\+\%(\%(ends\|after\)\>\)\@![[:keyword:]"'{]/
syntax match spoorKeyword /\<on\ze\s.*\<prob\>\|\<\%(prob\|mean\|clock\)\ze\s\+\d/
syntax match spoorKeyword /\%(\<prob\s.*\)\@<=\<\%(wait\|instant\)\>/
syntax match spoorKeyword /^\s*\zsknown\ze\s\+\%(\%(after\|[URW]\|whe\%(n\|re\)\|without\)\>\)\@![[:keyword:]"']/
syntax match spoorKeyword /^\s*\zslet\ze\s\+\k\+\s*=/
syntax match spoorOperator /[-+*/!~&|<=>]\|\.\./
syntax match spoorNumber /\<\d\+\%(\.\d\+\)\=\%([eE][+-]\=\d\+\)\=\%(%\|[num]\=s\>\|[mhdw]\>\)\=/
syntax match spoorFunction /\<\k\+\ze(/
" These words are operators before an operand, and names elsewhere, as is the `O` of `O S a`.
let s:infix = '[URW]|where|without|when|satisfies|violates|implies|equivalent|after|ends'
let s:operand = '\s*%(%(' . s:infix . ')>|on\s.*<prob>|prob\s+\d|!\=)@!%(\k|["''([!~]|\<\>)'
execute 'syntax match spoorKeyword /\v\.@1<!<%([YOHS]|as|by)>%(\s+%(S|as|by)>' . s:operand . ')@!\ze' . s:operand . '/'
unlet s:infix s:operand
syntax match spoorConstant /\<this\ze\.\.\@!/
syntax match spoorComment /#.*/ contains=@Spell
syntax match spoorEscape /\\\%(["\\/bfnrt]\|u\x\{4}\)/ contained
syntax region spoorString start=/"/ skip=/\\./ end=/"\|$/ contains=spoorEscape
syntax region spoorString start=/'/ end=/'\|$/

highlight default link spoorKeyword Keyword
highlight default link spoorConstant Constant
highlight default link spoorOperator Operator
highlight default link spoorNumber Number
highlight default link spoorFunction Function
highlight default link spoorComment Comment
highlight default link spoorEscape SpecialChar
highlight default link spoorString String
