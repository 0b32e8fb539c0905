//! Builds a network from an automaton or a trace set.

use std::collections::HashMap;

use spoor_model::TraceSet;
use spoor_model::automaton::{Automaton, On, Symbol, resolution};
use spoor_model::spelling::SECOND;
use spoor_model::usage::{directly_follows, edge_usage};

use super::network::{Kind, Move, Network, START, State};
use crate::text;

/// The width, in columns, at which a name is truncated.
const COLUMNS: usize = 120;

impl<'a> Network<'a> {
    /// Builds an automaton's network. Flows are counted in the `training` traces. Without those,
    /// they are the automaton's expected values.
    pub(crate) fn of_automaton(automaton: &'a Automaton, training: Option<&TraceSet>) -> Self {
        let training = training.filter(|set| !set.is_empty());
        let (names, ground) = (automaton.states(), automaton.ground());
        let ids: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let symbols: HashMap<&Symbol, usize> = automaton.symbols().iter().zip(0..).collect();
        let mut usages = training.map(|set| edge_usage(automaton, set)).into_iter().flatten();
        let visits = training.is_none().then(|| automaton.expected_visits().ok()).flatten();
        let mut moves = Vec::new();
        for (index, edge) in automaton.declaration().edges.iter().enumerate() {
            let (from, to) = (ids[edge.from.as_str()], edge.to().map(|to| ids[to]));
            let usage = usages.next();
            let flow = match usage.as_ref().zip(training) {
                Some((usage, set)) => usage.steps as f64 / set.len() as f64,
                None => visits.as_ref().map_or(1.0, |it| it[from].max(0.0)) * edge.probability,
            };
            let event = match &edge.on {
                On::Symbol { symbol, .. } => symbols.get(symbol).copied(),
                _ => None,
            };
            let is_unseen = match &usage {
                Some(usage) => usage.steps == 0,
                None => ground.is_some() && (ground == to || ground == Some(from)),
            };
            moves.extend((edge.probability > 0.0).then_some(Move {
                from,
                to,
                event,
                probability: edge.probability,
                flow,
                is_unseen,
                usage,
                wait: edge.wait.as_ref(),
                edge: Some(index),
            }));
        }
        let is_learned = ground.is_some() || training.is_some();
        let state = |name: &String| State {
            declared: text::symbol([name.as_str()].into_iter(), COLUMNS),
            is_named: !(is_learned && is_numbered(name)),
        };
        let network = Self::new(
            if is_learned { Kind::Learned } else { Kind::Declared },
            names.iter().map(state).collect(),
            moves,
            automaton.symbols().iter().map(label).collect(),
            automaton.clock().or_else(|| training.map(tick)).unwrap_or(0.0),
        );
        Self { ground, ..network }
    }

    /// Builds the process map. Returns `None` for an empty set.
    pub(crate) fn of_traces(set: &TraceSet) -> Option<Self> {
        if set.is_empty() {
            return None;
        }
        let successions = directly_follows(set);
        let mut symbols: Vec<_> = successions.iter().filter_map(|it| it.from).collect();
        symbols.dedup();
        let event = |symbol| symbols.partition_point(|&it| it < symbol);
        let state = |symbol: Option<_>| symbol.map(|symbol| event(symbol) + 1);
        let mut counts = vec![0; symbols.len() + 1];
        for it in &successions {
            counts[state(it.from).unwrap_or(START)] += it.usage.steps;
        }
        let moves = successions.into_iter().map(|it| {
            let (from, steps) = (state(it.from).unwrap_or(START), it.usage.steps as f64);
            Move {
                from,
                to: state(it.to),
                event: it.to.map(event),
                probability: steps / counts[from] as f64,
                flow: steps / set.len() as f64,
                is_unseen: false,
                usage: Some(it.usage),
                wait: None,
                edge: None,
            }
        });
        Some(Self::new(
            Kind::Map,
            counts.iter().map(|_| State::default()).collect(),
            moves.collect(),
            symbols.iter().map(|&id| label(&Symbol::of(set, id))).collect(),
            tick(set),
        ))
    }
}

fn tick(set: &TraceSet) -> f64 {
    resolution(set) as f64 / SECOND as f64
}

fn label(symbol: &Symbol) -> String {
    text::symbol(symbol.propositions().iter().map(String::as_str), COLUMNS)
}

/// Whether `name` looks like a name that the learner generates, such as `q27`.
fn is_numbered(name: &str) -> bool {
    name.strip_prefix('q').is_some_and(|number| number.parse::<usize>().is_ok())
}
