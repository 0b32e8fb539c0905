// The grammar of docs/language.md. It accepts a little more than Spoor does: it checks no units,
// and skips a line break wherever a statement or a block's line cannot end.

const KEYWORDS = ["traces", "automaton", "formula", "rules", "assert", "show", "import"];
const VERBS = ["satisfies", "violates", "implies", "equivalent"];
const WORDS = ["where", "without", "when", "after", "ends", "true", "false"];
const LETTERS = ["X", "N", "WX", "F", "G", "U", "R", "W"];

const LEVEL = { iff: 1, implies: 2, or: 3, and: 4, until: 5, unary: 6 };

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
  inline: ($) => [$._name, $._symbol],

  rules: {
    source_file: ($) => lines($, $._statement),

    _statement: ($) =>
      choice(
        $.traces_declaration,
        $.automaton_declaration,
        $.formula_declaration,
        $.rules_declaration,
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
    // `known` is not reserved, so it is a name wherever no statement can start.
    known_statement: ($) => seq("known", parted($._name, ",")),

    parameters: ($) => listed("(", $.identifier, ")"),
    _value: ($) => seq("=", field("value", $._expression)),

    // Expressions

    _expression: ($) => choice($._formula, $.filter),

    filter: ($) =>
      seq(field("traces", $._expression), operator("where", "without"), field("by", $._formula)),

    _formula: ($) => choice($._primary, $.comparison, $.unary, $.binary),

    binary: ($) => {
      const infix = (middle) => seq(field("left", $._formula), middle, field("right", $._formula));
      const until = seq(field("operator", "U"), optional($.bound));
      return choice(
        prec.right(LEVEL.iff, infix(operator("<->", "<=>"))),
        prec.right(LEVEL.implies, infix(operator("->", "=>"))),
        prec.left(LEVEL.or, infix(operator("|", "||"))),
        prec.left(LEVEL.and, infix(operator("&", "&&"))),
        prec.right(LEVEL.until, infix(choice(until, operator("R", "W")))),
      );
    },

    unary: ($) =>
      prec(
        LEVEL.unary,
        seq(
          choice(
            operator("!", "~", "X", "X[!]", "N", "WX", "[]"),
            seq(operator("F", "<>", "G"), optional($.bound)),
          ),
          field("operand", $._formula),
        ),
      ),

    bound: ($) =>
      seq("[", optional(field("low", $.number)), "..", optional(field("high", $.number)), "]"),

    comparison: ($) =>
      seq(
        field("left", $._primary),
        operator("<", "<=", "==", "!=", ">=", ">"),
        field("right", $._primary),
      ),

    _primary: ($) => choice($._name, $.number, $.boolean, $.last, $.call, $.list, $.group),

    call: ($) => seq(field("function", $.identifier), field("arguments", $.arguments)),
    arguments: ($) => listed("(", choice($._expression, $.option), ")"),
    option: ($) => seq(field("name", $.identifier), ":", field("value", $._expression)),
    // `[]` is one token, as it also spells `G`.
    list: ($) => choice("[]", listed("[", choice($._expression, $.named_item), "]")),
    named_item: ($) => seq(field("name", $._name), ":", field("value", $._expression)),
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

    automaton_block: ($) => seq("{", lines($, choice($.start, $.symbols, $.edge)), "}"),
    start: ($) => seq("start", field("state", $._name)),
    symbols: ($) => seq("symbols", parted($._symbol, ",")),

    edge: ($) =>
      seq(
        field("from", choice($._name, alias(choice("start", "symbols"), $.identifier))),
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
        optional(seq("mean", field("mean", $.number))),
      ),

    // Words

    _name: ($) => choice($.identifier, $.string),
    identifier: () => /[\p{Alphabetic}_][\p{Alphabetic}\p{N}_]*/,
    boolean: () => choice("true", "false"),
    last: () => "last",
    wildcard: () => "_",
    number: () => seq(optional("-"), /\d+(\.\d+)?([eE][+-]?\d+)?(%|[num]?s|[mhdw])?/),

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
