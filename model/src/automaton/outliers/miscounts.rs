//! The surprise of a trace that breaks one of an automaton's `count` lines.

use std::cmp::Ordering;
use std::fmt;

use crate::Relation;
use crate::automaton::{Automaton, CountRule, CountTerm};

/// A `count` line that a trace breaks. It displays as "3 `allocate`, but 2 `stored`".
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Miscount {
    pub rule: CountRule,
    /// How often the trace has each of [`CountRule::symbols`].
    pub counts: Vec<usize>,
}

impl fmt::Display for Miscount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, counts } = self;
        let counted = rule.symbols().zip(counts).map(|(symbol, count)| match count {
            0 => format!("no `{symbol}`"),
            count => format!("{count} `{symbol}`"),
        });
        let counted: Vec<_> = counted.collect();
        let (left, right) = match &counted[..] {
            [left, some @ .., last] if !some.is_empty() => {
                (left, format!("{} and {last}", some.join(", ")))
            }
            _ => (&counted[0], counted[1..].concat()),
        };
        let is_plain = |term: &CountTerm| term.factor == 1 && term.symbol.is_some();
        let usual = match (rule.relation, rule.sum()) {
            (Relation::Equal, _) if rule.terms.iter().all(is_plain) => {
                let is_more = counts[0] > counts[1..].iter().sum();
                let (more, fewer) = if is_more { (left, &right) } else { (&right, left) };
                return write!(out, "{more}, but {fewer}");
            }
            _ if counts.len() > 1 => {
                return write!(out, "{right}, but {left}, where `{rule}` is usual");
            }
            (Relation::Equal, sum) if sum == "0" => "none".into(),
            (Relation::Equal, sum) => sum,
            (Relation::AtMost, sum) => format!("at most {sum}"),
            (Relation::AtLeast, sum) => format!("at least {sum}"),
            (Relation::Less, sum) => format!("under {sum}"),
            (Relation::Greater, sum) => format!("over {sum}"),
            (Relation::Unequal, sum) => format!("anything but {sum}"),
        };
        write!(out, "{left}, where {usual} is usual")
    }
}

/// An automaton's `count` lines, indexed so that a trace is checked only against lines that it can
/// break.
pub(super) struct CountSurprises<'a> {
    lines: Vec<Line<'a>>,
    /// For each symbol, the lines that count it.
    by_symbol: Vec<Vec<usize>>,
    /// The lines that a trace without any of their symbols breaks.
    demanding: Vec<usize>,
    is_ongoing: bool,
}

struct Line<'a> {
    rule: &'a CountRule,
    /// The left side minus the right side is the sum of these weights times the counts of these
    /// symbols, plus `constant`.
    weights: Vec<(usize, i128)>,
    constant: i128,
    surprise: f64,
}

/// The strictest line that a trace breaks.
#[derive(Clone, Copy)]
pub(super) struct Broken {
    pub(super) surprise: f64,
    line: usize,
}

impl<'a> CountSurprises<'a> {
    pub(super) fn new(automaton: &'a Automaton, is_ongoing: bool) -> Self {
        let rules = &automaton.declaration().counts;
        let mut lines: Vec<_> = rules.iter().map(|rule| Line::new(automaton, rule)).collect();
        lines.sort_by(|a, b| b.rule.probability.total_cmp(&a.rule.probability));
        // By the union bound, the probability of breaking any line that is at least as strict is at
        // most the sum of their risks.
        let mut risk = 0.0;
        for tied in lines.chunk_by_mut(|a, b| a.rule.probability == b.rule.probability) {
            risk += tied.len() as f64 * (1.0 - tied[0].rule.probability);
            tied.iter_mut().for_each(|line| line.surprise = -libm::log(risk));
        }
        lines.retain(|line| line.surprise > 0.0);
        let mut by_symbol = vec![Vec::new(); automaton.symbols().len()];
        for (index, line) in lines.iter().enumerate() {
            line.weights.iter().for_each(|&(symbol, _)| by_symbol[symbol].push(index));
        }
        let demanding = (0..lines.len()).filter(|&it| lines[it].is_broken(&[], is_ongoing));
        Self { demanding: demanding.collect(), lines, by_symbol, is_ongoing }
    }

    /// The strictest line that a trace breaks. `sorted` has the automaton's symbol id for each
    /// step, in ascending order.
    pub(super) fn measure(&self, sorted: &[usize]) -> Option<Broken> {
        let present = sorted.chunk_by(|a, b| a == b).map(|run| &self.by_symbol[run[0]]);
        let is_broken = |&line: &usize| self.lines[line].is_broken(sorted, self.is_ongoing);
        let first_of = |lines: &Vec<usize>| lines.iter().copied().find(is_broken);
        let line = present.chain([&self.demanding]).filter_map(first_of).min()?;
        Some(Broken { surprise: self.lines[line].surprise, line })
    }

    /// The description of a broken line, and the symbols of which the trace has too many.
    pub(super) fn describe(&self, broken: Broken, sorted: &[usize]) -> (Miscount, Vec<usize>) {
        let line = &self.lines[broken.line];
        let counts = line.weights.iter().map(|&(symbol, _)| count(sorted, symbol)).collect();
        let surplus =
            line.weights.iter().filter(|(_, weight)| weight.cmp(&0) == line.order(sorted));
        (Miscount { rule: line.rule.clone(), counts }, surplus.map(|it| it.0).collect())
    }
}

impl<'a> Line<'a> {
    fn new(automaton: &Automaton, rule: &'a CountRule) -> Self {
        let id = |symbol| automaton.0.symbol_ids[symbol];
        let mut line =
            Self { rule, weights: vec![(id(&rule.symbol), 1)], constant: 0, surprise: 0.0 };
        for CountTerm { factor, symbol } in &rule.terms {
            match symbol {
                Some(symbol) => line.weights.push((id(symbol), -i128::from(*factor))),
                None => line.constant -= i128::from(*factor),
            }
        }
        line
    }

    /// How the left side compares with the right side.
    fn order(&self, sorted: &[usize]) -> Ordering {
        let terms = self.weights.iter().map(|&(it, weight)| weight * count(sorted, it) as i128);
        (terms.sum::<i128>() + self.constant).cmp(&0)
    }

    fn is_broken(&self, sorted: &[usize], is_ongoing: bool) -> bool {
        let (order, relation) = (self.order(sorted), self.rule.relation);
        // More steps can repair any violation, except a count that has already passed a constant
        // limit.
        let is_final =
            self.weights.len() == 1 && order.is_ge() && !relation.accepts(Ordering::Greater);
        !relation.accepts(order) && (!is_ongoing || is_final)
    }
}

fn count(sorted: &[usize], symbol: usize) -> usize {
    sorted.partition_point(|&it| it <= symbol) - sorted.partition_point(|&it| it < symbol)
}
