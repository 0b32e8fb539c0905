//! A timed automaton's graph, with rare edges folded away.

use maud::{Markup, html};
use spoor_model::automaton::{self, Automaton, On};
use spoor_model::spelling::{counted, percent, rough_duration, visible};

use super::draw::figure;
use super::folding::{Move, Selection, Traffic};
use super::{Edge, Graph, Line, Node};
use crate::drawing::Drawing;
use crate::text::{self, clip};

/// The edges of the first picture, and of the fuller one.
const MAIN_EDGES: usize = 24;
const MORE_EDGES: usize = 56;

/// In a large or learned automaton, the first picture leaves out what fewer runs than this take.
const RARE_FLOW: f64 = 0.01;

/// An end that is less likely than this is not drawn in such an automaton.
const RARE_END: f64 = 0.01;

/// A state says so if the edges that are left out have this much of its probability.
const MUCH_HIDDEN: f64 = 0.5;

const NAME_COLUMNS: usize = 24;
const TIP_COLUMNS: usize = 120;

/// Symbols that are named on the edge between two states.
const LABEL_LINES: usize = 4;

struct Painter<'a> {
    automaton: &'a Automaton,
    traffic: Traffic,
    /// Whether it is small enough to show every edge, and has none that only smoothing added.
    is_plain: bool,
}

/// `offers_more` adds a fuller picture to unfold, if the first leaves edges out.
pub(crate) fn timed_automaton(automaton: &Automaton, room: f64, offers_more: bool) -> Markup {
    let painter = Painter::new(automaton);
    let main = painter.select(MAIN_EDGES, RARE_FLOW);
    let more = offers_more
        .then(|| painter.select(MORE_EDGES, RARE_FLOW / 10.0))
        .filter(|more| more.moves.len() > main.moves.len());
    html! {
        (figure(None, &painter.draw(&main, room)))
        @if let Some(more) = more {
            details.more { summary { "With rarer edges" } (figure(None, &painter.draw(&more, room))) }
        }
    }
}

/// The first picture, without a page around it.
pub(crate) fn timed_drawing(automaton: &Automaton, room: f64) -> Drawing {
    let painter = Painter::new(automaton);
    painter.draw(&painter.select(MAIN_EDGES, RARE_FLOW), room)
}

impl<'a> Painter<'a> {
    fn new(automaton: &'a Automaton) -> Self {
        let traffic = Traffic::new(automaton);
        let is_plain = automaton.ground().is_none() && traffic.all().count() <= MAIN_EDGES;
        Self { automaton, traffic, is_plain }
    }

    fn select(&self, most: usize, least_flow: f64) -> Selection {
        let least_flow = if self.is_plain { 0.0 } else { least_flow };
        self.traffic.select(most, least_flow, self.automaton.ground())
    }

    fn draw(&self, selection: &Selection, room: f64) -> Drawing {
        let (states, edges) = (self.automaton.state_count(), self.traffic.all().count());
        let drawn: f64 = selection.moves.iter().map(|it| it.flow).sum();
        let all: f64 = self.traffic.all().map(|it| it.flow).sum();
        let share = if all > 0.0 { drawn / all } else { 1.0 };
        let shown_states = selection
            .states
            .iter()
            .filter(|&&state| Some(state) != self.automaton.ground())
            .count();
        let figures = if self.automaton.is_timed() {
            ", probability and mean duration"
        } else {
            " and probability"
        };
        let mut note = format!("Each edge has its event{figures}, and a likelier one is thicker.");
        if selection.moves.len() < edges || shown_states < states {
            note += " Rare edges are hidden. This shows ";
            if shown_states < states {
                note += &format!("{shown_states} of {} and ", counted(states, "state"));
            }
            let (shown, edges) = (selection.moves.len(), counted(edges, "edge"));
            note += &format!("{shown} of {edges}, which take {} of all steps.", percent(share));
        }
        let description = format!("A timed automaton with {}", counted(states, "state"));
        self.graph(selection).draw(description, note, room)
    }

    fn graph(&self, Selection { states, moves }: &Selection) -> Graph {
        let place = |state| states.iter().position(|&it| it == state).unwrap_or(0);
        let busiest = moves.iter().map(|it| it.flow).fold(f64::MIN_POSITIVE, f64::max);
        let mut sorted = moves.clone();
        sorted.sort_by_key(|it| (place(it.from), place(it.to)));
        let edge = |parallel: &[Move]| {
            let declared = parallel.iter().map(|it| &self.automaton.declaration().edges[it.edge]);
            let mut lines: Vec<_> =
                declared.clone().take(LABEL_LINES).map(|edge| line(edge, NAME_COLUMNS)).collect();
            lines.extend(
                (parallel.len() > LABEL_LINES)
                    .then(|| Line::figures(format!("and {} more", parallel.len() - LABEL_LINES))),
            );
            let tip: Vec<_> = declared
                .map(|edge| line(edge, TIP_COLUMNS))
                .map(|line| format!("{} {}", line.name, line.figures))
                .collect();
            Edge {
                from: place(parallel[0].from),
                to: place(parallel[0].to),
                lines,
                tip: tip.join("\n"),
                weight: parallel.iter().map(|it| it.probability).sum(),
                traffic: parallel.iter().map(|it| it.flow / busiest).sum(),
            }
        };
        Graph {
            nodes: states.iter().map(|&state| self.node(state, moves)).collect(),
            edges: sorted.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to)).map(edge).collect(),
        }
    }

    fn node(&self, state: usize, drawn: &[Move]) -> Node {
        let name = visible(&clip(&self.automaton.states()[state], TIP_COLUMNS));
        let end =
            self.traffic.ends[state].filter(|&(chance, _)| self.is_plain || chance >= RARE_END);
        let mut lines = vec![Line::name(clip(&name, NAME_COLUMNS))];
        lines.extend(end.map(|(_, edge)| {
            Line::figures(format!("ends {}", figures(&self.automaton.declaration().edges[edge])))
        }));
        let folded: Vec<_> =
            self.traffic.moves[state].iter().filter(|it| !drawn.contains(it)).collect();
        let hidden: f64 = folded.iter().map(|it| it.probability).sum();
        lines.extend(
            (hidden >= MUCH_HIDDEN).then(|| Line::figures(format!("{} hidden", percent(hidden)))),
        );
        let tip = match folded.len() {
            0 => name,
            count => {
                format!("{name}\nhidden: {}, {} in all", counted(count, "edge"), percent(hidden))
            }
        };
        Node { lines, tip, class: "", can_end: end.is_some() }
    }
}

fn line(edge: &automaton::Edge, columns: usize) -> Line {
    match &edge.on {
        On::Symbol { symbol, .. } => Line {
            name: text::symbol(symbol.propositions().iter().map(String::as_str), columns),
            figures: figures(edge),
        },
        _ => Line::figures(format!("any other {}", figures(edge))),
    }
}

fn figures(edge: &automaton::Edge) -> String {
    let chance = if edge.probability < 0.001 { "<0.1%".into() } else { percent(edge.probability) };
    chance
        + &edge
            .wait
            .as_ref()
            .map(|wait| format!(" · {}", rough_duration(wait.mean())))
            .unwrap_or_default()
}
