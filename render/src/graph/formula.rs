//! Draws the automaton of a formula.

use maud::{Markup, html};
use spoor_engine::Tally;
use spoor_engine::wording::mark;
use spoor_model::reasoning::{FormulaAutomaton, Reasoner};
use spoor_model::spelling::counted;
use spoor_model::{Binary, Formula, TraceSet};

use super::draw::figure;
use super::{Edge, Graph, Line, Node};
use crate::drawing::Drawing;
use crate::text::clip;

const MOST_STATES: usize = 20;
const MOST_EDGES: usize = 48;

/// With more states than this, the final failure state is left out, as most states have an edge to
/// it.
const WITH_FAILURE: usize = 4;

const GUARD_COLUMNS: usize = 44;
const GUARD_LINES: usize = 4;
const TIP_WIDTH: usize = 400;

/// Draws a formula's automaton as a figure. Returns `None` if it has no automaton, or none that can
/// be built quickly. `tallies` has the trace sets that the formula is about.
pub(crate) fn formula_automaton(formula: &Formula, tallies: &[Tally], room: f64) -> Option<Markup> {
    Some(match draw(formula, tallies, room)? {
        Ok(drawing) => figure(Some("Its automaton"), &drawing),
        Err(reason) => html! { p.omitted { (reason) } },
    })
}

/// Like [`formula_automaton`], but returns the bare drawing, and `None` for one that is too large.
pub(crate) fn formula_drawing(formula: &Formula, tallies: &[Tally], room: f64) -> Option<Drawing> {
    draw(formula, tallies, room)?.ok()
}

/// For an event log, steps with two events are left out, which makes the automaton much simpler.
fn draw(formula: &Formula, tallies: &[Tally], room: f64) -> Option<Result<Drawing, String>> {
    let is_log =
        |set: &TraceSet| (0..).take(set.symbol_count()).all(|symbol| set.symbol(symbol).len() <= 1);
    let is_for_log = !tallies.is_empty() && tallies.iter().all(|tally| is_log(&tally.traces.set));
    let reasoner =
        if is_for_log { Reasoner::quick().one_event_per_step() } else { Reasoner::quick() };
    let automaton = reasoner.automaton(formula).ok()?;
    let (states, count) = (automaton.states.len(), counted(automaton.states.len(), "state"));
    if states > MOST_STATES || automaton.edges.len() > MOST_EDGES {
        let edges = counted(automaton.edges.len(), "edge");
        return Some(Err(format!("Its automaton has {count} and {edges}, too many to draw.")));
    }
    let is_hidden = |&state: &usize| {
        states > WITH_FAILURE && !automaton.states[state].accepting && is_final(&automaton, state)
    };
    let mut shown: Vec<_> = (0..states).filter(|state| !is_hidden(state)).collect();
    shown.sort_by_key(|&state| (state != automaton.start, is_final(&automaton, state)));
    let place = |state| shown.iter().position(|&it| it == state);
    let edges = automaton.edges.iter().filter_map(|edge| {
        let tip = edge.guard.brief(edge.guard.root(), TIP_WIDTH);
        Some(Edge {
            from: place(edge.from)?,
            to: place(edge.to)?,
            lines: guard(&edge.guard),
            tip,
            weight: 0.14,
            traffic: 1.0,
            ..Edge::default()
        })
    });
    let graph = Graph {
        nodes: shown.iter().map(|&state| node(&automaton, state)).collect(),
        edges: edges.collect(),
        has_start_arrow: true,
    };
    let note = format!(
        "Each step{} takes one edge. A state is the verdict up to there.{}",
        if is_for_log { " has at most one event and" } else { "" },
        if shown.len() < states { " A step that has no edge is a final failure." } else { "" },
    );
    Some(Ok(graph.draw(format!("The formula's automaton, with {count}"), note, room)))
}

fn is_final(automaton: &FormulaAutomaton, state: usize) -> bool {
    automaton.edges.iter().all(|edge| edge.from != state || edge.to == state)
}

fn node(automaton: &FormulaAutomaton, state: usize) -> Node {
    let can_end = automaton.states[state].accepting;
    let (name, class, tip) = match (can_end, is_final(automaton, state)) {
        (true, true) => (format!("{} final", mark(true)), "good", "It holds, whatever follows"),
        (true, false) => {
            (format!("{} so far", mark(true)), "good", "It holds if the trace ends here")
        }
        (false, false) => ("pending".into(), "", "It fails if the trace ends here"),
        (false, true) => (format!("{} final", mark(false)), "bad", "It fails, whatever follows"),
    };
    Node { lines: vec![Line::name(name)], tip: tip.into(), class, can_end, ..Node::default() }
}

/// The label of an edge's guard. A long disjunction or conjunction gets a line for each operand.
fn guard(guard: &Formula) -> Vec<Line> {
    let whole = guard.brief(guard.root(), TIP_WIDTH);
    if *guard == Formula::constant(true) {
        return vec![Line::figures("any step")];
    } else if whole.chars().count() <= GUARD_COLUMNS / 2 {
        return vec![Line::name(whole)];
    }
    let is_conjunction = guard.chain(Binary::Or, guard.root()).len() == 1;
    let op = if is_conjunction { Binary::And } else { Binary::Or };
    let parts = guard.chain(op, guard.root());
    let line = |(index, &part): (usize, &_)| {
        let lead = if index == 0 { String::new() } else { format!("{} ", op.symbol()) };
        let text = if index == GUARD_LINES { "…".into() } else { guard.brief(part, TIP_WIDTH) };
        Line::name(clip(&(lead + &text), GUARD_COLUMNS))
    };
    parts.iter().enumerate().take(GUARD_LINES + 1).map(line).collect()
}
