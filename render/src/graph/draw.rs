//! Draws a graph as SVG: from left to right if it then fits, and else from the top down.

use std::fmt::Write;

use maud::{Markup, html};

use super::layout::{Frame, LEAD, LOOP, Layout, Pair};
use super::{Edge, Graph, Line, Node};
use crate::drawing::Drawing;
use crate::text::{COLUMN, pixels, round};

const LINE: f64 = 15.0;
const ARROW: f64 = 8.0;

/// A wide graph shrinks to this share of its size before it scrolls.
const SMALLEST: f64 = 0.75;

struct Canvas {
    layout: Layout,
    is_sideways: bool,
}

/// A graph in a page, under its `title` and its note.
pub(super) fn figure(title: Option<&str>, drawing: &Drawing) -> Markup {
    html! {
        figure {
            figcaption { @if let Some(title) = title { b { (title) } " " } (drawing.note) }
            .scroll { (drawing.inline(Some(SMALLEST))) }
        }
    }
}

impl Graph {
    /// `room` is the width in pixels that it can count on.
    pub(super) fn draw(mut self, description: String, note: String, room: f64) -> Drawing {
        let canvas = self.fit(room);
        let (width, height) = canvas.extent(canvas.layout.size);
        let start = canvas.layout.nodes[0];
        let tip = Pair { along: start.centre.along - start.size.along / 2.0, ..start.centre };
        let tail = Pair { along: tip.along - LEAD + 4.0, ..tip };
        let content = html! {
            g.edge { (canvas.arrow(canvas.curve(&[tail, tail, tip, tip]), 1.5)) }
            @for (index, edge) in self.edges.iter().enumerate() { (canvas.edge(index, edge)) }
            @for (node, &frame) in self.nodes.iter().zip(&canvas.layout.nodes) { (canvas.node(node, frame)) }
        };
        Drawing { class: "graph", width, height, description, note, content }
    }

    /// Tries ever narrower shapes. The last puts the figures of each label under its name.
    fn fit(&mut self, room: f64) -> Canvas {
        let fits = |canvas: &Canvas| canvas.extent(canvas.layout.size).0 <= room;
        [true, false]
            .into_iter()
            .map(|is_sideways| Canvas::new(self, is_sideways))
            .find(fits)
            .unwrap_or_else(|| {
                for edge in &mut self.edges {
                    let parts = edge
                        .lines
                        .drain(..)
                        .flat_map(|line| [Line::name(line.name), Line::figures(line.figures)]);
                    edge.lines = parts
                        .filter(|line| !line.name.is_empty() || !line.figures.is_empty())
                        .collect();
                }
                Canvas::new(self, false)
            })
    }
}

/// A line that stops short of its tip, and the direction in which it gets there.
struct Stroke {
    path: String,
    tip: Pair,
    heading: Pair,
}

impl Canvas {
    fn new(graph: &Graph, is_sideways: bool) -> Self {
        let size = |lines: &[Line], (pad_x, pad_y): (f64, f64)| {
            let widths = lines
                .iter()
                .map(|line| pixels(&line.name) + line.gap() + pixels(&line.figures) * 0.92);
            let (width, height) =
                (widths.fold(0.0, f64::max) + pad_x, LINE * lines.len() as f64 + pad_y);
            if is_sideways {
                Pair { along: width, across: height }
            } else {
                Pair { along: height, across: width }
            }
        };
        let nodes = graph.nodes.iter().map(|node| size(&node.lines, (26.0, 16.0))).collect();
        let labels: Vec<_> = graph.edges.iter().map(|edge| size(&edge.lines, (8.0, 3.0))).collect();
        Self { layout: Layout::new(graph, nodes, &labels), is_sideways }
    }

    fn extent(&self, Pair { along, across }: Pair) -> (f64, f64) {
        if self.is_sideways { (round(along), round(across)) } else { (round(across), round(along)) }
    }

    /// Loops are above their nodes, or to the right.
    fn at(&self, point: Pair) -> (f64, f64) {
        self.extent(if self.is_sideways {
            Pair { across: self.layout.size.across - point.across, ..point }
        } else {
            point
        })
    }

    fn spell(&self, along: f64, across: f64) -> String {
        let (x, y) = self.at(Pair { along, across });
        format!("{x} {y}")
    }

    fn node(&self, node: &Node, frame: Frame) -> Markup {
        html! {
            g class={ "node " (node.class) } {
                title { (node.tip) }
                (self.outline(frame, 0.0, 10.0))
                @if node.can_end { (self.outline(frame, 3.0, 7.0)) }
                (self.text(&node.lines, frame))
            }
        }
    }

    fn edge(&self, index: usize, edge: &Edge) -> Markup {
        let (route, label) = (&self.layout.routes[index], self.layout.labels[index]);
        let stroke = if route.is_empty() {
            self.curl(self.layout.nodes[edge.from])
        } else {
            self.curve(route)
        };
        html! {
            g.edge {
                title { (edge.tip) }
                (self.arrow(stroke, round(1.0 + 2.8 * edge.weight)))
                (self.outline(label, 0.0, 4.0))
                (self.text(&edge.lines, label))
            }
        }
    }

    fn curve(&self, route: &[Pair]) -> Stroke {
        let (tip, sign) =
            (route[route.len() - 1], (route[route.len() - 1].along - route[0].along).signum());
        let short = |along: f64| sign * (sign * along).min(sign * tip.along - ARROW);
        let mut path = format!("M{}", self.spell(route[0].along, route[0].across));
        for pair in route.windows(2) {
            let (from, to) = (short(pair[0].along), short(pair[1].along));
            let (middle, end) = (from.midpoint(to), self.spell(to, pair[1].across));
            _ = match (pair[0].across - pair[1].across).abs() < 0.1 {
                true => write!(path, "L{end}"),
                false => write!(
                    path,
                    "C{} {} {end}",
                    self.spell(middle, pair[0].across),
                    self.spell(middle, pair[1].across)
                ),
            };
        }
        Stroke { path, tip, heading: Pair { along: sign, across: 0.0 } }
    }

    fn curl(&self, Frame { centre, size }: Frame) -> Stroke {
        let side = centre.across + size.across / 2.0;
        let (out, back, far) = (centre.along - 7.0, centre.along + 7.0, side + LOOP + 2.0);
        let corners = [(out, side), (out - 2.0, far), (back, far), (back, side + ARROW)];
        let [from, first, second, to] = corners.map(|(along, across)| self.spell(along, across));
        Stroke {
            path: format!("M{from}C{first} {second} {to}"),
            tip: Pair { along: back, across: side },
            heading: Pair { along: 0.0, across: -1.0 },
        }
    }

    fn arrow(&self, Stroke { path, tip, heading }: Stroke, width: f64) -> Markup {
        let corner = |back: f64, aside: f64| {
            self.spell(
                tip.along - back * heading.along + aside * heading.across,
                tip.across - back * heading.across + aside * heading.along,
            )
        };
        let wing = 3.0 + width / 2.0;
        html! {
            path.line d=(path) stroke-width=(width) {}
            path.head d={ "M" (corner(0.0, 0.0)) "L" (corner(ARROW + 0.5, wing)) " " (corner(ARROW + 0.5, -wing)) "z" } {}
        }
    }

    fn outline(&self, frame: Frame, inset: f64, radius: f64) -> Markup {
        let ((x, y), (width, height)) = (self.at(frame.centre), self.extent(frame.size));
        let (width, height) = (round(width - 2.0 * inset), round(height - 2.0 * inset));
        html! { rect x=(round(x - width / 2.0)) y=(round(y - height / 2.0)) width=(width) height=(height) rx=(radius) {} }
    }

    fn text(&self, lines: &[Line], frame: Frame) -> Markup {
        let (x, y) = self.at(frame.centre);
        let first = y - LINE * (lines.len() as f64 - 1.0) / 2.0 + 4.0;
        html! {
            @for (index, line) in lines.iter().enumerate() {
                text x=(x) y=(round(first + LINE * index as f64)) {
                    (line.name)
                    @if line.gap() > 0.0 { " " }
                    @if !line.figures.is_empty() { tspan { (line.figures) } }
                }
            }
        }
    }
}

impl Line {
    fn gap(&self) -> f64 {
        if self.name.is_empty() || self.figures.is_empty() { 0.0 } else { COLUMN }
    }
}
