// The grammar of docs/language.md. It accepts a little more than Spoor does: it checks no units,
// and skips a line break wherever a statement or a block's line cannot end.

const KEYWORDS = ["traces", "automaton", "formula", "rules", "assert", "show", "import"];
const VERBS = ["satisfies", "violates", "implies", "equivalent"];
const WORDS = ["where", "without", "when", "after", "ends", "true", "false"];
const LETTERS = ["X", "N", "WX", "F", "G", "U", "R", "W"];
// Operators that are not reserved, and so are names too.
const UNRESERVED = ["Y", "O", "H", "S", "as", "by"];

const LEVEL = { iff: 1, implies: 2, or: 3, and: 4, as: 5, until: 6, unary: 7, sum: 8, product: 9 };
// Of two readings that both parse, the one with the higher total wins. So `[] S (a)` starts with
// `G`, `[] - 1` and `H - 1` subtract, and in `O S (a)` and `O S -1` the `O` is a name.
const WEIGHT = { emptyList: -1, sign: -2, past: -3 };

const parted = (item, mark) => seq(item, repeat(seq(mark, item)));
const listed = (open, item, close) =>
  seq(open, optional(seq(parted(item, ","), optional(","))), close);
const lines = ($, line) => seq(repeat(seq(optional(line), $._newline)), optional(line));
const operator = (...spellings) => field("operator", choice(...spellings));

export default grammar({
  name: "spoor",

  extras: ($) => [/[\p{White_Space}\uFEFF]/, $.comment],
  word: ($) => $.identifier,
  reserved: { global: ($) => [...KEYWORDS, ...VERBS, ...WORDS, ...LETTERS, $.last, $.wildcard] },
  inline: ($) => [$._name, $._symbol, $._word],
  // Only later tokens distinguish the operator `O` in `O S & a` from the name `O` in `O S a`.
  conflicts: ($) => [
    [$.unary, $._primary],
    [$.unary, $.list],
  ],

  rules: {
    source_file: ($) => lines($, $._statement),

    _statement: ($) =>
      choice(
        $.traces_declaration,
        $.automaton_declaration,
        $.formula_declaration,
        $.rules_declaration,
        $.let_declaration,
        $.assert_statement,
        $.show_statement,
        $.import_statement,
        $.known_statement,
      ),

    traces_declaration: ($) =>
      seq("traces", field("name", $.identifier), choice($._value, field("body", $.traces_block))),

    automaton_declaration: ($) =>
      seq(
        "automaton",
        field("name", $.identifier),
        choice($._value, field("body", $.automaton_block)),
      ),

    formula_declaration: ($) =>
      seq(
        "formula",
        field("name", $.identifier),
        optional(field("parameters", $.parameters)),
        "=",
        field("value", $._formula),
        optional(seq("when", field("when", $._formula))),
      ),

    rules_declaration: ($) => seq("rules", field("name", $.identifier), $._value),

    assert_statement: ($) =>
      seq(
        "assert",
        field("left", $._expression),
        optional(seq(field("verb", choice(...VERBS)), field("right", $._expression))),
      ),

    show_statement: ($) => seq("show", field("value", $._expression)),
    import_statement: ($) => seq("import", field("path", $.string)),
    // `let` and `known` are not reserved, so they are names wherever no statement can start.
    let_declaration: ($) => seq("let", field("name", $.identifier), $._value),
    known_statement: ($) => seq("known", parted($._name, ",")),

    parameters: ($) => listed("(", $.identifier, ")"),
    _value: ($) => seq("=", field("value", $._expression)),

    // Expressions

    _expression: ($) => choice($._formula, $.filter),

    filter: ($) =>
      seq(
        field("traces", $._expression),
        operator("where", "without", "by"),
        field("by", $._formula),
      ),

    _formula: ($) => choice($._term, $.comparison, $.unary, $.binary, $.named_step),

    binary: ($) => {
      const infix = (middle) => seq(field("left", $._formula), middle, field("right", $._formula));
      const until = seq(operator("U", "S"), optional($.bound));
      return choice(
        prec.right(LEVEL.iff, infix(operator("<->", "<=>"))),
        prec.right(LEVEL.implies, infix(operator("->", "=>"))),
        prec.left(LEVEL.or, infix(operator("|", "||"))),
        prec.left(LEVEL.and, infix(operator("&", "&&"))),
        prec.right(LEVEL.until, infix(choice(until, operator("R", "W")))),
      );
    },

    named_step: ($) => prec(LEVEL.as, seq($._formula, "as", field("name", $.identifier))),

    unary: ($) => {
      // A precedence on the operator too would prevent parsing `O` as a name, or `[]` as a list.
      const operand = prec(LEVEL.unary, field("operand", $._formula));
      const future = choice(
        operator("!", "~", "X", "X[!]", "N", "WX", "[]"),
        seq(operator("F", "<>", "G"), optional($.bound)),
      );
      const past = choice(field("operator", "Y"), seq(operator("O", "H"), optional($.bound)));
      return seq(choice(future, prec.dynamic(WEIGHT.past, past)), operand);
    },

    bound: ($) => {
      const end = (name) => optional(field(name, choice($.number, $._word)));
      return seq("[", end("low"), "..", end("high"), "]");
    },

    comparison: ($) =>
      seq(
        field("left", $._term),
        operator("<", "<=", "==", "!=", ">=", ">"),
        field("right", $._term),
      ),

    _term: ($) => choice($._primary, $.arithmetic),

    arithmetic: ($) => {
      const infix = (middle) => seq(field("left", $._term), middle, field("right", $._term));
      return choice(
        prec.left(LEVEL.sum, infix(operator("+", "-"))),
        prec.left(LEVEL.product, infix(operator("*", "/"))),
      );
    },

    _primary: ($) =>
      choice($._word, $.string, $.number, $.boolean, $.last, $.field, $.call, $.list, $.group),

    field: ($) => seq(field("step", $._word), ".", field("attribute", $._name)),
    call: ($) => seq(field("function", $._word), field("arguments", $.arguments)),
    // `O(a)` is a call, and not `O` before a group.
    arguments: ($) => prec(1, listed("(", choice($._expression, $.option), ")")),
    option: ($) => seq(field("name", $._word), ":", field("value", $._expression)),
    // `[]` is one token, as it also spells `G`.
    list: ($) =>
      choice(
        prec.dynamic(WEIGHT.emptyList, "[]"),
        listed("[", choice($._expression, $.named_item), "]"),
      ),
    named_item: ($) =>
      seq(field("name", choice($._word, $.string)), ":", field("value", $._expression)),
    group: ($) => seq("(", $._expression, ")"),

    // Traces

    traces_block: ($) => seq("{", lines($, $.trace), "}"),

    trace: ($) =>
      seq(
        optional($.label),
        optional(seq(field("name", $._name), optional($.attributes), ":")),
        choice($.end, seq(parted($.step, ";"), optional(seq(";", $.end)))),
      ),

    label: () => choice("+", "-"),
    step: ($) => seq(field("symbol", $._symbol), optional($.attributes), optional($._gap)),
    end: ($) => seq("ends", optional($._gap)),
    _gap: ($) => seq("after", field("gap", $.number)),
    _symbol: ($) => choice($._name, $.propositions),
    propositions: ($) => listed("{", $._name, "}"),
    attributes: ($) => listed("(", $.attribute, ")"),

    attribute: ($) =>
      seq(field("name", $._name), ":", field("value", choice($._name, $.number, $.boolean))),

    // Automata

    automaton_block: ($) =>
      seq("{", lines($, choice($.start, $.clock, $.symbols, $.edge, $.count)), "}"),
    start: ($) => seq("start", field("state", $._name)),
    clock: ($) => seq("clock", field("tick", $.number)),
    symbols: ($) => seq("symbols", parted($._symbol, ",")),

    edge: ($) =>
      seq(
        field(
          "from",
          choice($._name, alias(choice("start", "clock", "symbols", "count"), $.identifier)),
        ),
        choice(
          seq(
            choice("->", "=>"),
            field("to", $._name),
            "on",
            field("symbol", choice($._symbol, $.wildcard)),
          ),
          "ends",
        ),
        seq("prob", field("prob", $.number)),
        optional(choice(seq("mean", field("mean", $.number)), seq("wait", parted($.wait, "+")))),
      ),

    count: ($) =>
      seq(
        "count",
        field("symbol", $._symbol),
        operator("<", "<=", "==", "!=", ">=", ">"),
        parted(choice($._symbol, seq($.number, optional(seq("*", $._symbol)))), "+"),
        seq("prob", field("prob", $.number)),
      ),

    wait: ($) =>
      seq(
        optional(field("share", $.number)),
        choice(
          "instant",
          seq("fixed", "(", $.number, ")"),
          seq(choice("exponential", "gamma", "lognormal"), listed("(", $.attribute, ")")),
        ),
      ),

    // Words

    _name: ($) => choice($.identifier, $.string),
    // A bare name where the lexer may also be looking for one of these operators.
    _word: ($) => choice($.identifier, alias(choice(...UNRESERVED), $.identifier)),
    identifier: () => /[\p{Alphabetic}_][\p{Alphabetic}\p{N}_]*/,
    boolean: () => choice("true", "false"),
    last: () => "last",
    wildcard: () => "_",
    number: () =>
      seq(
        optional(prec.dynamic(WEIGHT.sign, "-")),
        /\d+(\.\d+)?([eE][+-]?\d+)?(%|[num]?s|[mhdw])?/,
      ),

    string: ($) =>
      choice(
        seq(
          '"',
          repeat(choice(token.immediate(prec(1, /[^"\\\r\n]+/)), $.escape)),
          token.immediate('"'),
        ),
        /'[^'\r\n]*'/,
      ),

    escape: () => token.immediate(/\\(["\\/bfnrt]|u[0-9a-fA-F]{4})/),
    comment: () => /#[^\r\n]*/,
    _newline: () => /\r\n?|\n/,
  },
});
