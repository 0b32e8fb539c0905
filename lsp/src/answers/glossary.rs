//! One line of documentation for each keyword and operator.

use spoor_dsl::{Keyword, Kind, Verb};
use spoor_model::{Binary, Unary};

/// The name of the step at which a formula is evaluated. It is not reserved.
pub(super) const THIS: &str = "this";
pub(super) const THIS_MEANING: &str =
    "`this.amount` is this step's attribute, also where `amount` alone would mean something else.";

/// The words of an automaton's lines. They are not reserved, so their tokens are names.
pub(super) const EDGE_WORDS: [(&str, &str); 13] = [
    ("start", "`start s` names the state in which every run begins."),
    ("symbols", "`symbols a, b` lists symbols that `on _` stands for, besides those on the edges."),
    (
        "count",
        "`count stored == allocate prob 0.999` says how often a trace has an event, in this share of normal traces. `outliers` reads it.",
    ),
    ("on", "`s -> t on a` is an edge that is taken on a step with just the proposition `a`."),
    ("prob", "`prob 0.7` is the chance of this edge. Those of a state sum to 1."),
    ("mean", "`mean 8s` is the mean of the edge's duration, which is exponential."),
    (
        "wait",
        "`wait fixed(5s)` gives the edge's duration. Shares mix several: `wait 30% instant + 70% fixed(5s)`.",
    ),
    ("exponential", "`exponential(mean: 8s)` is a wait that is as likely to end at any moment."),
    (
        "gamma",
        "`gamma(mean: 8s, shape: 4)` is a wait that keeps closer to its mean the larger its shape is.",
    ),
    (
        "lognormal",
        "`lognormal(median: 5m, sigma: 0.7)` is a wait whose logarithm is normal. At 0.7, two thirds lie within a factor of 2 of the median.",
    ),
    ("fixed", "`fixed(30s)` is a wait that is always this long."),
    ("instant", "`instant` is no wait: the step has the time of the one before."),
    ("clock", "`clock 1s` is the tick of the log's clock. Waits are rounded to it."),
];

pub(super) fn edge_word(word: &str) -> Option<&'static str> {
    EDGE_WORDS.iter().find(|(other, _)| *other == word).map(|&(_, doc)| doc)
}

pub(super) fn meaning(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Keyword(keyword) => statement(keyword),
        Kind::Unary(op) => unary(op),
        Kind::Binary(op) => binary(op),
        Kind::Verb(Verb::Satisfies) => {
            "`t satisfies f`: every trace satisfies the formula, or each of the rules."
        }
        Kind::Verb(Verb::Violates) => "`t violates f`: no trace satisfies the formula.",
        Kind::Verb(Verb::Implies) => {
            "`f implies g`: any trace at all that satisfies `f` satisfies `g`."
        }
        Kind::Verb(Verb::Equivalent) => "`f equivalent g`: the formulae agree on any trace at all.",
        Kind::Where => "`t where f`: the traces that satisfy `f`.",
        Kind::Without => "`t without f`: the traces, less the steps where `f` holds.",
        Kind::By => {
            "`t by key`: each trace, split into one for each value of the term. `t by [a, b]` takes several keys."
        }
        Kind::As => {
            "`a as s` holds where `a` does, and names that step. The rest of its chain of `&`, and \
             the right side of a `->` after that, can read `s.amount`."
        }
        Kind::Dot => {
            "`s.amount` is the attribute at the step named `s`, or else that of its trace."
        }
        Kind::Plus | Kind::Minus | Kind::Star | Kind::Slash => {
            "Arithmetic, in which a duration is a number of seconds. It gives no value without \
             two numbers, or on division by zero."
        }
        Kind::When => {
            "`f when g`: the rule fires where `g` holds. A trace where it never does is vacuous."
        }
        Kind::After => "`after 2s` is the time since the step before.",
        Kind::Ends => {
            "`ends` closes a trace, or is the edge that ends a run. Alone it is the empty trace."
        }
        Kind::True => "`true` holds at every step.",
        Kind::False => "`false` holds at no step.",
        Kind::Last => "`last` holds at a trace's last step.",
        Kind::Underscore => {
            "`on _` stands for each symbol that the state does not list, in equal shares."
        }
        Kind::Relation(_) => {
            "Compares two values. In a formula it is false at a step where either has none, and a \
             string on the right is a text. With a table, it has to hold in every row."
        }
        Kind::Range => {
            "`[l..h]` is an inclusive bound on the distance from this step: in steps, or in time if it has a unit."
        }
        _ => return None,
    })
}

fn statement(keyword: Keyword) -> &'static str {
    match keyword {
        Keyword::Traces => "`traces` declares a set of traces, typed in or computed.",
        Keyword::Automaton => "`automaton` declares a timed automaton, typed in or learned.",
        Keyword::Formula => {
            "`formula` declares a formula, which is checked on every trace set that knows its events."
        }
        Keyword::Rules => "`rules` declares a list of formulae.",
        Keyword::Assert => "`assert` makes a claim. `spoor run` fails if it does not hold.",
        Keyword::Show => "`show` prints any value.",
        Keyword::Let => {
            "`let` names a number, a list, a table, or the changes between two trace sets."
        }
        Keyword::Known => {
            "`known` lists names and values that are meant as written, whatever the data has. \
             They never keep an assertion from being checked."
        }
        Keyword::Import => "`import` brings in another file's declarations.",
    }
}

fn unary(op: Unary) -> &'static str {
    match op {
        Unary::Not => "Not: `!a` holds where `a` does not.",
        Unary::Next => "Next: `X a` holds if there is a next step and `a` holds there.",
        Unary::WeakNext => {
            "Weak next: `N a` holds if `a` holds at the next step, or if there is none."
        }
        Unary::Eventually => "Eventually: `F a` holds if `a` holds at this step or a later one.",
        Unary::Always => "Always: `G a` holds if `a` holds at this step and every later one.",
        Unary::Yesterday => "Yesterday: `Y a` holds if there is a step before and `a` holds there.",
        Unary::Once => "Once: `O a` holds if `a` holds at this step or an earlier one.",
        Unary::Historically => {
            "Historically: `H a` holds if `a` holds at this step and every earlier one."
        }
    }
}

fn binary(op: Binary) -> &'static str {
    match op {
        Binary::And => "And: `a & b` holds where both do.",
        Binary::Or => "Or: `a | b` holds where one or both do.",
        Binary::Implies => "Implies: `a -> b` holds where `a` does not, or `b` does.",
        Binary::Iff => "If and only if: `a <-> b` holds where both do or neither does.",
        Binary::Until => {
            "Until: `a U b` holds if `b` comes, and `a` holds at every step before that."
        }
        Binary::Since => {
            "Since: `a S b` holds if `b` has come, and `a` holds at every step after that."
        }
        Binary::WeakUntil => {
            "Weak until: `a W b` holds if `a` holds until `b` comes, or to the end."
        }
        Binary::Release => {
            "Release: `a R b` holds if `b` holds up to and including a step with `a`, or to the end."
        }
    }
}
