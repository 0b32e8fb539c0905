//! Turns a declaration into a graph, and collects all its errors.

use hashbrown::{HashMap, HashSet};

use super::{Branch, CountRule, Declaration, Edge, Graph, On, State, Symbol};
use crate::{limits, spelling};

/// How far from 1 a state's probabilities may sum. It leaves room to round each to six digits.
const TOLERANCE: f64 = 1e-5;

/// Something wrong or odd in a declaration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Fault {
    pub place: FaultLine,
    pub message: String,
    pub hint: String,
}

/// The line that a [`Fault`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultLine {
    /// The `start` line, or the whole declaration if it has none.
    Start,
    Clock,
    /// An index into [`Declaration::edges`].
    Edge(usize),
    /// An index into [`Declaration::counts`].
    Count(usize),
}

pub(super) fn build(declaration: Declaration) -> Result<Graph, Vec<Fault>> {
    let mut builder = Builder::default();
    builder.read(&declaration);
    builder.check_size();
    for state in 0..builder.states.len() {
        builder.check_state(state);
    }
    builder.check_ends();
    if !builder.faults.is_empty() {
        builder.faults.sort_by_key(|fault| fault.place);
        return Err(builder.faults);
    }
    builder.warn_of_unreachable();
    let names = builder.mentions.iter().map(|mention| mention.name.to_owned()).collect();
    let Builder { symbols, symbol_ids, states, faults: warnings, .. } = { builder };
    Ok(Graph { declaration, names, symbols, symbol_ids, states, warnings })
}

#[derive(Default)]
struct Builder<'a> {
    state_ids: HashMap<&'a str, usize>,
    mentions: Vec<Mention<'a>>,
    states: Vec<State>,
    symbols: Vec<Symbol>,
    symbol_ids: HashMap<Symbol, usize>,
    /// The pairs of a state and a symbol that have an edge.
    taken: HashSet<(usize, usize)>,
    faults: Vec<Fault>,
}

/// What the declaration says of one state.
struct Mention<'a> {
    name: &'a str,
    /// The state's first edge, or else where the state is first named.
    place: FaultLine,
    has_edges: bool,
    total: f64,
    /// Whether the state already has a fault. Further faults would only be consequences of it.
    faulty: bool,
}

impl<'a> Builder<'a> {
    fn read(&mut self, declaration: &'a Declaration) {
        if let Some(start) = &declaration.start {
            self.state(start, FaultLine::Start);
        } else {
            let first = declaration.edges.first().map_or("s", |edge| &edge.from);
            let hint = format!("add a line such as `start {}`", spelling::name(first));
            self.fault(FaultLine::Start, "the automaton has no start state", hint);
        }
        if declaration.clock.is_some_and(|tick| tick <= 0) {
            let hint = "give the step in which the log's times count, such as `clock 1s`";
            self.fault(FaultLine::Clock, "a clock's tick must be positive", hint);
        }
        for symbol in &declaration.symbols {
            self.symbol(symbol);
        }
        for (index, edge) in declaration.edges.iter().enumerate() {
            self.read_edge(index, edge);
        }
        for (index, rule) in declaration.counts.iter().enumerate() {
            self.check_count(FaultLine::Count(index), rule);
        }
    }

    fn check_count(&mut self, place: FaultLine, rule: &CountRule) {
        if let Some(symbol) = rule.symbols().find(|it| !self.symbol_ids.contains_key(*it)) {
            let hint = "check the spelling, or name it on an edge or in a `symbols` line";
            self.fault(place, format!("the automaton has no symbol `{symbol}`"), hint);
        }
        if !(rule.probability > 0.0 && rule.probability < 1.0) {
            let hint = "give the share of normal traces that keep to it, such as `prob 0.999`";
            self.fault(place, "the probability of a count must be above 0 and below 1", hint);
        }
    }

    fn read_edge(&mut self, index: usize, edge: &'a Edge) {
        let (place, probability) = (FaultLine::Edge(index), edge.probability);
        let from = self.state(&edge.from, place);
        let to = edge.to().map(|to| self.state(to, place));
        let branch = Branch { to, probability, edge: index };
        let is_repeat = match &edge.on {
            On::Symbol { symbol, .. } => {
                let symbol = self.symbol(symbol);
                self.states[from].listed.push((symbol, branch));
                !self.taken.insert((from, symbol))
            }
            On::Other { .. } => self.states[from].other.replace(branch).is_some(),
            On::End => self.states[from].end.replace(branch).is_some(),
        };
        let is_probability = (0.0..=1.0).contains(&probability);

        let mention = &mut self.mentions[from];
        if !std::mem::replace(&mut mention.has_edges, true) {
            mention.place = place;
        }
        mention.total += probability;
        mention.faulty |= is_repeat || !is_probability;

        let name = spelling::name(&edge.from);
        if is_repeat && edge.on == On::End {
            let hint = "keep one, with the sum of their probabilities";
            self.fault(place, format!("state `{name}` has two `ends` edges"), hint);
        } else if is_repeat {
            let message = format!("state `{name}` has two edges on `{}`", edge.on);
            self.fault(place, message, "the symbol decides the next state, so keep one edge");
        }
        if !is_probability {
            let message = format!("the probability {probability} is not between 0 and 1");
            self.fault(place, message, "write a share, such as `prob 0.25` or `prob 25%`");
        }
        if let Some((message, hint)) = edge.wait.as_ref().and_then(|wait| wait.fault(TOLERANCE)) {
            self.fault(place, message, hint);
        }
    }

    fn check_size(&mut self) {
        if self.states.len() > limits::AUTOMATON_STATES {
            let (count, limit) = (self.states.len(), limits::AUTOMATON_STATES);
            let message = format!("the automaton has {count} states, past the limit of {limit}");
            self.fault(FaultLine::Start, message, "merge states that behave alike");
        }
    }

    fn check_state(&mut self, id: usize) {
        let Mention { name, place, has_edges, total, faulty } = self.mentions[id];
        let name = spelling::name(name);
        if faulty {
            return;
        }
        if !has_edges {
            let hint = format!("check the spelling, or add `{name} ends prob 1`");
            self.fault(place, format!("state `{name}` has no edges"), hint);
            self.mentions[id].faulty = true;
        } else if (total - 1.0).abs() > TOLERANCE {
            let [sum, gap] = [total, (total - 1.0).abs()].map(|it| spelling::rough_number(it, 6));
            let change = if total < 1.0 { "add" } else { "take away" };
            let message = format!("the probabilities of state `{name}` sum to {sum}, not 1");
            self.fault(place, message, format!("{change} {gap} among its edges, `ends` included"));
        }

        let state = &mut self.states[id];
        state.listed.sort_unstable_by_key(|&(symbol, _)| symbol);
        if (total - 1.0).abs() > 1e-12 && total > 0.0 {
            let listed = state.listed.iter_mut().map(|(_, branch)| branch);
            for branch in listed.chain(&mut state.other).chain(&mut state.end) {
                branch.probability /= total;
            }
        }
        if let Some(other) = state.other.filter(|_| state.listed.len() == self.symbols.len()) {
            let message = format!("`on _` stands for no symbol: state `{name}` lists them all");
            let hint = "name the other symbols in a `symbols` line, or drop this edge";
            self.fault(FaultLine::Edge(other.edge), message, hint);
        }
    }

    fn check_ends(&mut self) {
        let mut sources = vec![Vec::new(); self.states.len()];
        for (from, state) in self.states.iter().enumerate() {
            state.branches().filter_map(|branch| branch.to).for_each(|to| sources[to].push(from));
        }
        let exits = (0..self.states.len()).filter(|&id| {
            self.mentions[id].faulty || self.states[id].branches().any(|it| it.to.is_none())
        });
        for id in unreached(&sources, exits.collect()) {
            let name = spelling::name(self.mentions[id].name);
            let hint = format!("add `{name} ends prob ...`, or an edge to a state that can end");
            self.fault(self.mentions[id].place, format!("no run ends from state `{name}`"), hint);
        }
    }

    fn warn_of_unreachable(&mut self) {
        let targets = |state: &State| state.branches().filter_map(|branch| branch.to).collect();
        for id in unreached(&self.states.iter().map(targets).collect::<Vec<_>>(), vec![0]) {
            let name = spelling::name(self.mentions[id].name);
            let message = format!("state `{name}` is unreachable from the start");
            self.fault(self.mentions[id].place, message, "add an edge to it, or remove it");
        }
    }

    fn state(&mut self, name: &'a str, place: FaultLine) -> usize {
        *self.state_ids.entry(name).or_insert_with(|| {
            self.mentions.push(Mention {
                name,
                place,
                has_edges: false,
                total: 0.0,
                faulty: false,
            });
            self.states.push(State::default());
            self.states.len() - 1
        })
    }

    fn symbol(&mut self, symbol: &Symbol) -> usize {
        self.symbol_ids.get(symbol).copied().unwrap_or_else(|| {
            self.symbol_ids.insert(symbol.clone(), self.symbols.len());
            self.symbols.push(symbol.clone());
            self.symbols.len() - 1
        })
    }

    fn fault(&mut self, place: FaultLine, message: impl Into<String>, hint: impl Into<String>) {
        self.faults.push(Fault { place, message: message.into(), hint: hint.into() });
    }
}

/// The nodes that are unreachable from the nodes in `open`.
fn unreached(neighbours: &[Vec<usize>], mut open: Vec<usize>) -> Vec<usize> {
    let mut reached = vec![false; neighbours.len()];
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            open.extend(&neighbours[node]);
        }
    }
    (0..neighbours.len()).filter(|&node| !reached[node]).collect()
}
