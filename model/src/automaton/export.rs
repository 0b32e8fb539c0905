//! Writes an automaton as a `.spoor` declaration and as a Graphviz graph.

use std::fmt::Write;

use super::{Automaton, Distribution, Edge, On};
use crate::spelling::{self, exact_number};

/// Edges are aligned up to this width, as the formatter does. A longer edge is not aligned.
const COLUMN: usize = 78;

impl Automaton {
    /// A declaration under this name that loads back to the same automaton.
    pub fn to_source(&self, name: &str) -> String {
        let declaration = self.declaration();
        let mut out = format!("automaton {name} {{\n");
        _ = writeln!(out, "  start {}", spelling::name(&self.states()[self.start()]));
        if let Some(tick) = declaration.clock {
            _ = writeln!(out, "  clock {}", spelling::duration(tick));
        }
        if !declaration.symbols.is_empty() {
            let symbols: Vec<_> = declaration.symbols.iter().map(ToString::to_string).collect();
            _ = writeln!(out, "  symbols {}", symbols.join(", "));
        }
        for edges in declaration.edges.chunk_by(|a, b| a.from == b.from) {
            let line = |edge: &Edge| {
                let wait = edge.wait.as_ref().map(|wait| format!(" {wait}"));
                (head(edge), exact_number(edge.probability) + &wait.unwrap_or_default())
            };
            paragraph(&mut out, edges.iter().map(line).collect());
        }
        let counts = declaration.counts.iter();
        paragraph(
            &mut out,
            counts.map(|it| (format!("count {it}"), exact_number(it.probability))).collect(),
        );
        out + "}\n"
    }

    /// The graph in Graphviz's language. A state that can end has a double border and shows its
    /// probability of ending. The ground state and the `on _` edges are dashed.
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

/// Writes an empty line and then `lines`, if there are any. Each has a part before and after
/// `prob`.
fn paragraph(out: &mut String, lines: Vec<(String, String)>) {
    let widths = lines.iter().map(|(head, _)| head.chars().count());
    let width = widths.filter(|&width| width <= COLUMN).max().unwrap_or(0);
    out.extend(lines.first().map(|_| '\n'));
    for (head, tail) in lines {
        _ = writeln!(out, "  {head:width$} prob {tail}");
    }
}

fn head(edge: &Edge) -> String {
    let from = spelling::name(&edge.from);
    match edge.to() {
        Some(to) => format!("{from} -> {} on {}", spelling::name(to), edge.on),
        None => format!("{from} ends"),
    }
}

fn caption(edge: &Edge) -> String {
    let median =
        |wait: &Distribution| format!(", median {}", spelling::rough_duration(wait.median()));
    let wait = edge.wait.as_ref().map(median);
    let chance = spelling::rough_number(edge.probability, 3);
    escape(&format!("{} ({chance}{})", edge.on, wait.unwrap_or_default()))
}

/// Graphviz reads backslashes and HTML entities in a label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
