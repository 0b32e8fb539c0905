//! Graphs of boxes and labelled edges: lay one out in layers, and draw it.

mod draw;
mod formula;
mod layers;
mod layout;
mod ranks;

pub(crate) use draw::figure;
pub(crate) use formula::{formula_automaton, formula_drawing};

/// Node 0 is the start. Its makers keep it small, as the layout's time grows with nodes times edges.
#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// At most one from a node to another.
    pub(crate) edges: Vec<Edge>,
    /// A start that is called "start" needs none.
    pub(crate) has_start_arrow: bool,
}

#[derive(Default)]
pub(crate) struct Node {
    pub(crate) lines: Vec<Line>,
    pub(crate) tip: String,
    pub(crate) class: &'static str,
    /// Whether a trace can end here, which a double border shows.
    pub(crate) can_end: bool,
    /// Whether it has the last rank to itself.
    pub(crate) is_last: bool,
    /// Whether its lines are rows, with names on the left and figures on the right.
    pub(crate) is_list: bool,
    /// From 0 to 1: how strongly it is tinted.
    pub(crate) shade: f64,
    pub(crate) target: Option<Target>,
}

#[derive(Default)]
pub(crate) struct Edge {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) lines: Vec<Line>,
    pub(crate) tip: String,
    pub(crate) class: &'static str,
    /// From 0 to 1: how thick it is.
    pub(crate) weight: f64,
    /// How much it matters that it is straight and uncrossed.
    pub(crate) traffic: f64,
    pub(crate) target: Option<Target>,
}

/// A line of a label: a name, and figures in a fainter colour.
#[derive(Default)]
pub(crate) struct Line {
    pub(crate) name: String,
    pub(crate) figures: String,
    pub(crate) is_marked: bool,
    /// It counts in a list, where each row has its own.
    pub(crate) target: Option<Target>,
}

/// What a click opens: a state's table, and one edge in that.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) state: usize,
    pub(crate) edge: Option<usize>,
}

impl Line {
    pub(crate) fn name(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(crate) fn figures(figures: impl Into<String>) -> Self {
        Self { figures: figures.into(), ..Self::default() }
    }
}
