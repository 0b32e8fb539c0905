//! Graphs of boxes and labelled edges: lay one out in layers, and draw it.

mod draw;
mod formula;
mod layers;
mod layout;
mod ranks;

pub(crate) use draw::figure;
pub(crate) use formula::{formula_automaton, formula_drawing};

/// A graph whose node 0 is the start. Callers keep it small, as the layout's time grows with nodes
/// times edges.
#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// There is at most one edge from a node to another.
    pub(crate) edges: Vec<Edge>,
    /// Whether an arrow points at the start node. A node that is labelled "start" needs no arrow.
    pub(crate) has_start_arrow: bool,
}

#[derive(Default)]
pub(crate) struct Node {
    pub(crate) lines: Vec<Line>,
    pub(crate) tip: String,
    pub(crate) class: &'static str,
    /// Whether a trace can end here, which a double border shows.
    pub(crate) can_end: bool,
    /// Whether the node is alone in the last rank.
    pub(crate) is_last: bool,
    /// Whether the node's lines are rows, with names on the left and figures on the right.
    pub(crate) is_list: bool,
    /// The strength of the node's tint, from 0 to 1.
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
    /// The edge's thickness, from 0 to 1.
    pub(crate) weight: f64,
    /// The edge's weight in the layout. A heavier edge is kept straighter and is crossed less.
    pub(crate) traffic: f64,
    pub(crate) target: Option<Target>,
}

/// A line of a label: a name, and figures in a fainter colour.
#[derive(Default)]
pub(crate) struct Line {
    pub(crate) name: String,
    pub(crate) figures: String,
    pub(crate) is_marked: bool,
    /// What a click on this line opens. It is used only if the node `is_list`.
    pub(crate) target: Option<Target>,
}

/// What a click opens: a state's table, optionally with one edge highlighted.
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
