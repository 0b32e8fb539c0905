//! Writes an automaton as a `.spoor` declaration and as a Graphviz graph.

use std::fmt::Write;

use super::{Automaton, Edge, On};
use crate::spelling::{self, SECOND, UNITS};

/// Edges line up to this width, as the formatter has them. A longer one sticks out.
const COLUMN: usize = 78;

impl Automaton {
    /// A declaration under this name that loads back to the same automaton.
    pub fn to_source(&self, name: &str) -> String {
        let declaration = self.declaration();
        let mut out = format!("automaton {name} {{\n");
        _ = writeln!(out, "  start {}", spelling::name(&self.states()[self.start()]));
        if !declaration.symbols.is_empty() {
            let symbols: Vec<_> = declaration.symbols.iter().map(ToString::to_string).collect();
            _ = writeln!(out, "  symbols {}", symbols.join(", "));
        }
        for edges in declaration.edges.chunk_by(|a, b| a.from == b.from) {
            let heads: Vec<String> = edges.iter().map(head).collect();
            let widths = heads.iter().map(|head| head.chars().count());
            let width = widths.filter(|&width| width <= COLUMN).max().unwrap_or(0);
            out.push('\n');
            for (edge, head) in edges.iter().zip(&heads) {
                let mean = edge.mean.map(|mean| format!(" mean {}", duration(mean)));
                let (chance, mean) = (number(edge.probability), mean.unwrap_or_default());
                _ = writeln!(out, "  {head:width$} prob {chance}{mean}");
            }
        }
        out + "}\n"
    }

    /// The graph in Graphviz's language. A state that can end has a double border and says with
    /// what chance. The ground state and the `on _` edges are dashed.
    pub fn to_dot(&self) -> String {
        let (edges, ground) = (&self.declaration().edges, self.ground());
        let mut out =
            String::from("digraph {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n");
        _ = writeln!(out, "  start [shape=point];\n  start -> n{};", self.start());
        for (id, state) in self.0.states.iter().enumerate() {
            let mut label = escape(&spelling::visible(&self.states()[id]));
            let mut style = String::new();
            if let Some(end) = state.end.filter(|end| end.probability > 0.0) {
                _ = write!(label, "\\n{}", caption(&edges[end.edge]));
                style += ", peripheries=2";
            }
            if ground == Some(id) {
                style += ", style=\"rounded,dashed\"";
            }
            _ = writeln!(out, "  n{id} [label=\"{label}\"{style}];");
            for (to, edge) in state.branches().filter_map(|it| Some((it.to?, &edges[it.edge]))) {
                let is_faint = ground == Some(id) || matches!(edge.on, On::Other { .. });
                let style = if is_faint { ", style=dashed, color=gray" } else { "" };
                _ = writeln!(out, "  n{id} -> n{to} [label=\"{}\"{style}];", caption(edge));
            }
        }
        out + "}\n"
    }
}

fn head(edge: &Edge) -> String {
    let from = spelling::name(&edge.from);
    match edge.to() {
        Some(to) => format!("{from} -> {} on {}", spelling::name(to), edge.on),
        None => format!("{from} ends"),
    }
}

/// The shortest text that reads back as `value`.
fn number(value: f64) -> String {
    if value == 0.0 || (1e-4..1e15).contains(&value) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// In the largest unit in which it is short and reads back exactly, or else in seconds.
fn duration(seconds: f64) -> String {
    let in_unit = |&(suffix, nanos): &(&str, crate::Nanos)| {
        let unit = (nanos / SECOND) as f64;
        let amount = (seconds / unit * 1e3).round() / 1e3;
        (amount >= 1.0 && amount * unit == seconds).then(|| format!("{}{suffix}", number(amount)))
    };
    let mut long_units = UNITS[1..].iter().filter(|(_, nanos)| *nanos > SECOND);
    long_units.find_map(in_unit).unwrap_or_else(|| format!("{}s", number(seconds)))
}

fn caption(edge: &Edge) -> String {
    let mean = edge.mean.map(|mean| format!(", {}", spelling::rough_duration(mean)));
    let chance = spelling::rough_number(edge.probability, 3);
    escape(&format!("{} ({chance}{})", edge.on, mean.unwrap_or_default()))
}

/// Graphviz reads backslashes and HTML entities in a label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
