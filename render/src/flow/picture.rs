//! Turns a selection into a graph, with a box for each chain and a label for each edge.

use std::collections::{BTreeMap, HashMap};

use spoor_model::spelling::counted;

use super::chains::{Chain, MUCH_HIDDEN, chains};
use super::names::{COLUMNS, Name, brief_duration, rough_chance};
use super::network::{Network, START};
use super::path::{Mark, Path};
use super::selection::Selection;
use crate::graph::{Edge, Graph, Line, Node, Target};
use crate::text::{clip, wrap_words};

/// The most moves that an edge's label lists, and the most steps that a chain's box lists.
const EDGE_LINES: usize = 4;
const CHAIN_LINES: usize = 12;

/// A chain does not show a move's probability if it is at least this.
const CERTAIN: f64 = 0.99;

/// The word that follows the total probability of a state's undrawn moves.
pub(super) const HIDDEN: &str = "hidden";

pub(super) struct Picture<'a> {
    pub(super) network: &'a Network<'a>,
    pub(super) selection: &'a Selection<'a>,
    /// The path of a trace to highlight.
    pub(super) path: Option<&'a Path>,
}

/// Where an edge leads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Head {
    Chain(usize),
    /// The box for the states that are not shown.
    Rest,
    /// The end of a process map.
    End,
}

impl Picture<'_> {
    pub(super) fn noun(&self) -> &'static str {
        if self.network.is_map() { "event" } else { "state" }
    }

    /// Whether `state` counts in the number of states. A map's start and a ground state do not.
    fn is_counted(&self, state: usize) -> bool {
        match self.network.is_map() {
            true => state != START,
            false => Some(state) != self.network.ground,
        }
    }

    pub(super) fn all_states(&self) -> usize {
        (0..self.network.states.len()).filter(|&state| self.is_counted(state)).count()
    }

    pub(super) fn shown_states(&self) -> usize {
        self.selection.states.iter().filter(|&&state| self.is_counted(state)).count()
    }

    pub(super) fn graph(&self) -> Graph {
        let Self { network, selection, .. } = *self;
        let chains = chains(network, selection, self.path);
        let firsts: HashMap<_, _> =
            chains.iter().map(|chain| (chain.first, chain.entry)).zip(0..).collect();
        let mut bundles: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (from, chain) in chains.iter().enumerate() {
            for &id in network.leaving[chain.last].iter().filter(|&&id| selection.draws(id)) {
                let head = match network.moves[id].to {
                    Some(to) => {
                        let chain = firsts.get(&(to, Some(id))).or_else(|| firsts.get(&(to, None)));
                        chain.map_or(Head::Rest, |&chain| Head::Chain(chain))
                    }
                    None if network.is_map() => Head::End,
                    None => continue,
                };
                bundles.entry((head, from)).or_default().push(id);
            }
        }
        let most = selection.states.iter().map(|&state| network.visits(state)).fold(0.0, f64::max);
        let mut nodes: Vec<_> = chains.iter().map(|chain| self.node(chain, most)).collect();
        let flow = |ids: &[usize]| ids.iter().map(|&id| network.moves[id].flow).sum::<f64>();
        let busiest = bundles.values().map(|ids| flow(ids)).fold(f64::MIN_POSITIVE, f64::max);
        let (mut terminals, mut edges) = (BTreeMap::new(), Vec::new());
        for (&(head, from), ids) in &bundles {
            let to = match head {
                Head::Chain(chain) => chain,
                _ => *terminals.entry(head).or_insert_with(|| {
                    nodes.push(self.terminal(head));
                    nodes.len() - 1
                }),
            };
            let traffic = flow(ids) / busiest;
            edges.push(Edge {
                from,
                to,
                weight: traffic.sqrt(),
                traffic,
                ..self.edge(ids, chains.get(to))
            });
        }
        Graph { nodes, edges, has_start_arrow: !network.is_map() && network.states[START].is_named }
    }

    /// The box of the end, or of the states that are not shown.
    fn terminal(&self, head: Head) -> Node {
        let (name, class) = match head {
            Head::End => ("end".into(), "terminal"),
            _ => {
                let hidden = (self.all_states() - self.shown_states()).max(1);
                (counted(hidden, &format!("other {}", self.noun())), "rest")
            }
        };
        let is_end = head == Head::End;
        Node {
            lines: vec![Line::name(name)],
            class,
            can_end: is_end,
            is_last: is_end,
            ..Node::default()
        }
    }

    /// Makes a chain's box. `most` is the greatest number of visits to any shown state.
    fn node(&self, chain: &Chain, most: f64) -> Node {
        let Self { network, selection, .. } = *self;
        let mut lines = self.heading(chain);
        let mut links: Vec<_> = chain.links.iter().map(|&id| self.link(id)).collect();
        if links.len() > CHAIN_LINES {
            let skipped = CHAIN_LINES / 2..links.len() - (CHAIN_LINES / 2 - 1);
            let line = Line::figures(format!("⋮ {} more steps", skipped.len()));
            links.splice(skipped, [line]);
        }
        lines.extend(links);
        let (drawn, hidden): (Vec<usize>, Vec<usize>) =
            network.leaving[chain.last].iter().partition(|&&id| selection.draws(id));
        let end = drawn.into_iter().find(|&id| !network.is_map() && network.moves[id].to.is_none());
        let hidden: f64 = hidden.iter().map(|&id| network.moves[id].probability).sum();
        let count = network.count(chain.last).filter(|_| network.is_map());
        let footnotes = [
            count.map(|count| count.to_string()),
            end.map(|id| format!("ends {}", network.figures(&network.moves[id]))),
            (hidden >= MUCH_HIDDEN && self.path.is_none())
                .then(|| format!("{} {HIDDEN}", rough_chance(hidden))),
        ];
        let footnotes: Vec<_> = footnotes.into_iter().flatten().collect();
        lines.extend((!footnotes.is_empty()).then(|| Line::figures(footnotes.join(" · "))));
        let is_marked = |mark: &&Mark| {
            mark.taken
                .map_or(chain.states(network).any(|it| it == mark.state), |id| Some(id) == end)
        };
        lines.extend(self.mark().filter(is_marked).map(marked));
        let is_start = chain.first == START && !network.states[START].is_named;
        let class = match self.path {
            Some(path)
                if chain.first == START
                    || network.entering[chain.first].iter().any(|&id| path.takes(id)) =>
            {
                "taken"
            }
            Some(_) => "aside",
            None if is_start && chain.links.is_empty() => "terminal",
            None => "",
        };
        let states = chain.states(network).take(CHAIN_LINES);
        let names: Vec<_> = states.map(|state| network.full_name(state)).collect();
        let is_shaded = network.is_map() && !is_start;
        Node {
            lines,
            tip: names.join("\n"),
            class,
            can_end: end.is_some(),
            is_last: false,
            is_list: !chain.links.is_empty(),
            shade: if is_shaded { network.visits(chain.first) / most } else { 0.0 },
            target: Some(Target { state: chain.last, edge: None }),
        }
    }

    /// The lines that name a chain's first state. A list of events is faint, as the edges name them
    /// too.
    fn heading(&self, chain: &Chain) -> Vec<Line> {
        let lines = match self.name(chain) {
            Name::Event(text) | Name::Given(text) => vec![Line::name(clip(text, COLUMNS))],
            Name::Events(phrases) => {
                let lines =
                    wrap_words(phrases.iter().map(String::as_str), COLUMNS + "after ,".len());
                lines.into_iter().map(Line::figures).collect()
            }
        };
        let target = Some(Target { state: chain.first, edge: None });
        lines.into_iter().map(|line| Line { target, ..line }).collect()
    }

    /// The row of a chain for the state that this move leads to.
    fn link(&self, id: usize) -> Line {
        let it = &self.network.moves[id];
        let to = it.to.unwrap_or(it.from);
        let mut name = clip(self.network.event(it), COLUMNS);
        if self.network.states[to].is_named {
            name += &format!(" → {}", clip(&self.network.states[to].declared, COLUMNS));
        }
        let parts = [
            self.path.and_then(|path| path.steps(id)),
            (it.probability < CERTAIN).then(|| rough_chance(it.probability)),
            self.network.median(it).map(brief_duration),
        ];
        let figures = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        Line { name, figures, target: Some(Target { state: to, edge: None }), is_marked: false }
    }

    /// Makes the edge for the moves `ids` between two boxes. `chain` is the target, or `None` if
    /// the target is a terminal box.
    fn edge(&self, ids: &[usize], chain: Option<&Chain>) -> Edge {
        let network = self.network;
        let first = &network.moves[ids[0]];
        let is_said = first.to.is_none()
            || chain.is_some_and(|chain| matches!(self.name(chain), Name::Event(_)));
        let mut lines = Vec::new();
        for &id in ids.iter().take(EDGE_LINES) {
            let it = &network.moves[id];
            let mut line = Line::figures(network.figures(it));
            match it.event {
                _ if is_said => {}
                Some(_) => line.name = clip(network.event(it), COLUMNS),
                None => line.figures = format!("{} {}", network.event(it), line.figures),
            }
            lines.push(line);
            lines.extend(self.path.and_then(|path| path.steps(id)).map(Line::name));
        }
        let more = ids.len().saturating_sub(EDGE_LINES);
        lines.extend((more > 0).then(|| Line::figures(format!("and {more} more"))));
        let mark = self.mark().filter(|mark| mark.taken.is_some_and(|id| ids.contains(&id)));
        lines.extend(mark.map(marked));
        let tip = |&id: &usize| {
            let it = &network.moves[id];
            let steps = it.steps().filter(|_| !network.is_map());
            let steps = steps.map(|steps| format!(" · {}", counted(steps, "step")));
            format!("{} {}{}", network.event(it), network.figures(it), steps.unwrap_or_default())
        };
        let class = match self.path {
            Some(_) if mark.is_some() => "marked",
            Some(path) if ids.iter().any(|&id| path.takes(id)) => "taken",
            Some(_) => "aside",
            None if network.is_map() && (first.from == START || first.to.is_none()) => "outer",
            None => "",
        };
        Edge {
            lines,
            tip: ids.iter().map(tip).collect::<Vec<_>>().join("\n"),
            class,
            target: Some(Target { state: first.from, edge: Some(ids[0]) }),
            ..Edge::default()
        }
    }

    fn name(&self, chain: &Chain) -> Name<'_> {
        let counts = |id| self.selection.draws(id) && chain.entry.is_none_or(|entry| entry == id);
        self.network.name(chain.first, counts)
    }

    fn mark(&self) -> Option<&Mark> {
        self.path?.mark.as_ref()
    }
}

fn marked(mark: &Mark) -> Line {
    Line { is_marked: true, ..Line::name(format!("! {}", mark.label)) }
}
