//! Graphs of automata: choose what to show, lay it out in layers, and draw it.

mod draw;
mod folding;
mod formula;
mod layers;
mod layout;
mod timed;

pub(crate) use formula::{formula_automaton, formula_drawing};
pub(crate) use timed::{timed_automaton, timed_drawing};

/// Node 0 is the start. Its makers keep it small, as the layout's time grows with nodes times edges.
#[derive(Default)]
struct Graph {
    /// Each is put below those before it that lead to it.
    nodes: Vec<Node>,
    /// At most one from a node to another.
    edges: Vec<Edge>,
}

struct Node {
    lines: Vec<Line>,
    tip: String,
    class: &'static str,
    /// Whether a trace can end here, which a double border shows.
    can_end: bool,
}

struct Edge {
    from: usize,
    to: usize,
    lines: Vec<Line>,
    tip: String,
    /// From 0 to 1: how thick it is.
    weight: f64,
    /// How much it matters that it is straight and uncrossed.
    traffic: f64,
}

/// A line of a label: a name, and figures in a fainter colour.
#[derive(Default)]
struct Line {
    name: String,
    figures: String,
}

impl Line {
    fn name(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    fn figures(figures: impl Into<String>) -> Self {
        Self { figures: figures.into(), ..Self::default() }
    }
}
