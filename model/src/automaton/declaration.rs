//! An automaton as it is written, before any check.

use std::fmt;

use super::Distribution;
use crate::{Nanos, Relation, SymbolId, TraceSet, spelling};

/// The lines of an `automaton` block.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    pub start: Option<String>,
    /// The `clock` line: the tick to which waits are rounded.
    pub clock: Option<Nanos>,
    /// The `symbols` line: symbols that `on _` covers even if no edge lists them.
    pub symbols: Vec<Symbol>,
    pub edges: Vec<Edge>,
    pub counts: Vec<CountRule>,
}

/// One declared edge.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    pub from: String,
    pub on: On,
    pub probability: f64,
    /// The distribution of the time since the previous step.
    pub wait: Option<Distribution>,
}

/// What an edge reads, and where it leads.
#[derive(Clone, Debug, PartialEq)]
pub enum On {
    Symbol {
        symbol: Symbol,
        to: String,
    },
    /// `on _`: each symbol that the state does not list, in equal shares.
    Other {
        to: String,
    },
    End,
}

/// The set of propositions that hold at a step. It displays as it is written in a spec.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(Vec<String>);

impl Declaration {
    pub fn new(start: impl Into<String>, edges: Vec<Edge>) -> Self {
        Self { start: Some(start.into()), edges, ..Self::default() }
    }
}

impl Edge {
    /// `from -> to on symbol prob probability`
    pub fn on(
        from: impl Into<String>,
        to: impl Into<String>,
        symbol: Symbol,
        probability: f64,
    ) -> Self {
        Self { on: On::Symbol { symbol, to: to.into() }, ..Self::ends(from, probability) }
    }

    /// `from -> to on _ prob probability`
    pub fn on_other(from: impl Into<String>, to: impl Into<String>, probability: f64) -> Self {
        Self { on: On::Other { to: to.into() }, ..Self::ends(from, probability) }
    }

    /// `from ends prob probability`
    pub fn ends(from: impl Into<String>, probability: f64) -> Self {
        Self { from: from.into(), on: On::End, probability, wait: None }
    }

    #[must_use]
    pub fn with_wait(self, wait: Option<Distribution>) -> Self {
        Self { wait, ..self }
    }

    /// The target state, or `None` if the edge ends the run.
    pub fn to(&self) -> Option<&str> {
        match &self.on {
            On::Symbol { to, .. } | On::Other { to } => Some(to),
            On::End => None,
        }
    }
}

/// What the edge reads, as it is written: a symbol, `_` or `ends`.
impl fmt::Display for On {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol { symbol, .. } => symbol.fmt(out),
            Self::Other { .. } => out.write_str("_"),
            Self::End => out.write_str("ends"),
        }
    }
}

impl Symbol {
    /// The order of the propositions, and any repeats, do not matter.
    pub fn new<S: Into<String>>(propositions: impl IntoIterator<Item = S>) -> Self {
        let mut names: Vec<String> = propositions.into_iter().map(Into::into).collect();
        names.sort_unstable();
        names.dedup();
        Self(names)
    }

    /// The symbol of a step where just this event holds.
    pub fn event(name: impl Into<String>) -> Self {
        Self(vec![name.into()])
    }

    /// The symbol with this id in a trace set.
    pub fn of(traces: &TraceSet, id: SymbolId) -> Self {
        Self::new(traces.symbol(id).iter().map(|&id| traces.proposition(id)))
    }

    /// In sorted order.
    pub fn propositions(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&spelling::step(&self.0))
    }
}

/// `count symbol == terms prob probability`: how often a trace usually has a symbol.
///
/// A small automaton cannot count events in a long interleaving, so these lines record the counts
/// separately. Only the ranking of outliers uses them.
#[derive(Clone, Debug, PartialEq)]
pub struct CountRule {
    pub symbol: Symbol,
    pub relation: Relation,
    /// The right side is the sum of these.
    pub terms: Vec<CountTerm>,
    /// The share of normal traces in which the rule holds.
    pub probability: f64,
}

/// `3 * symbol`, or a plain number if it has no symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CountTerm {
    pub factor: u32,
    pub symbol: Option<Symbol>,
}

impl CountRule {
    /// The symbols that the rule counts, starting with its left side.
    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        [&self.symbol].into_iter().chain(self.terms.iter().filter_map(|term| term.symbol.as_ref()))
    }

    /// The right side, as it is written.
    pub(super) fn sum(&self) -> String {
        self.terms.iter().map(ToString::to_string).collect::<Vec<_>>().join(" + ")
    }
}

/// The comparison alone, such as `request == ok + error`.
impl fmt::Display for CountRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.symbol, self.relation.symbol(), self.sum())
    }
}

impl fmt::Display for CountTerm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.factor, &self.symbol) {
            (number, None) => write!(out, "{number}"),
            (1, Some(symbol)) => write!(out, "{symbol}"),
            (factor, Some(symbol)) => write!(out, "{factor} * {symbol}"),
        }
    }
}
