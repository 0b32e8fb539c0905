//! Draws a graph as SVG: from left to right if that fits, or else from top to bottom.

use std::fmt::Write;

use maud::{Markup, html};

use super::layout::{LEAD, LOOP, Layout, Rect, Vec2};
use super::{Edge, Graph, Line, Node};
use crate::drawing::Drawing;
use crate::text::{COLUMN, pixels, round};

const LINE: f64 = 15.0;
const ARROW: f64 = 8.0;

/// Pixels between a node's sides and its text.
const PADDING: f64 = 12.0;

/// The opacity of the strongest tint. Text on it must still be readable.
const SHADE: f64 = 0.3;

/// A wide graph shrinks to this share of its size before it scrolls.
const SMALLEST: f64 = 0.75;

/// A graph with more nodes is always laid out from top to bottom.
const SIDEWAYS_NODES: usize = 20;

/// A line may miss a point of its route by this many pixels, to be straighter.
const SLACK: f64 = 2.5;

struct Canvas {
    layout: Layout,
    is_sideways: bool,
}

/// Puts a graph into a `<figure>`, with `title` and the drawing's note as the caption.
pub(crate) fn figure(title: Option<&str>, drawing: &Drawing) -> Markup {
    html! {
        figure {
            figcaption { @if let Some(title) = title { b { (title) } " " } (drawing.note) }
            .scroll { (drawing.inline(Some(SMALLEST))) }
        }
    }
}

impl Graph {
    /// Lays out and draws the graph. `room` is the available width in pixels.
    pub(crate) fn draw(mut self, description: String, note: String, room: f64) -> Drawing {
        let canvas = self.fit(room);
        let (width, height) = canvas.extent(canvas.layout.size);
        let start = canvas.layout.nodes[0];
        let tip = Vec2 { along: start.centre.along - start.size.along / 2.0, ..start.centre };
        let tail = Vec2 { along: tip.along - LEAD + 4.0, ..tip };
        let content = html! {
            @if self.has_start_arrow { g.edge { (canvas.arrow(canvas.curve(&[tail, tail, tip, tip]), 1.5)) } }
            @for (index, edge) in self.edges.iter().enumerate() { (canvas.edge(index, edge)) }
            @for (node, &frame) in self.nodes.iter().zip(&canvas.layout.nodes) { (canvas.node(node, frame)) }
        };
        Drawing { class: "graph", width, height, description, note, content }
    }

    /// Chooses the direction of the layout. From top to bottom, each edge label's figures are moved
    /// below its name.
    fn fit(&mut self, room: f64) -> Canvas {
        let sideways = (self.nodes.len() <= SIDEWAYS_NODES).then(|| Canvas::new(self, true));
        if let Some(canvas) = sideways.filter(|it| it.extent(it.layout.size).0 <= room) {
            return canvas;
        }
        for edge in &mut self.edges {
            let parts = edge.lines.drain(..).flat_map(|mut line| {
                let figures = Line::figures(std::mem::take(&mut line.figures));
                [line, figures]
            });
            edge.lines = parts.filter(|it| !it.name.is_empty() || !it.figures.is_empty()).collect();
        }
        Canvas::new(self, false)
    }
}

/// An edge's SVG path, which ends at the base of the arrowhead, with the arrow's tip and direction.
struct Stroke {
    path: String,
    tip: Vec2,
    heading: Vec2,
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
                Vec2 { along: width, across: height }
            } else {
                Vec2 { along: height, across: width }
            }
        };
        let nodes = graph
            .nodes
            .iter()
            .map(|node| {
                size(&node.lines, (2.0 * PADDING + if node.is_list { COLUMN } else { 0.0 }, 14.0))
            })
            .collect();
        let labels: Vec<_> = graph.edges.iter().map(|edge| size(&edge.lines, (8.0, 3.0))).collect();
        Self { layout: Layout::new(graph, nodes, &labels), is_sideways }
    }

    fn extent(&self, Vec2 { along, across }: Vec2) -> (f64, f64) {
        if self.is_sideways { (round(along), round(across)) } else { (round(across), round(along)) }
    }

    /// Converts a point to x and y. Self-loops end up above their nodes in a sideways layout, and
    /// otherwise to the right.
    fn at(&self, point: Vec2) -> (f64, f64) {
        self.extent(if self.is_sideways {
            Vec2 { across: self.layout.size.across - point.across, ..point }
        } else {
            point
        })
    }

    fn coordinates(&self, along: f64, across: f64) -> String {
        let (x, y) = self.at(Vec2 { along, across });
        format!("{x} {y}")
    }

    fn node(&self, node: &Node, frame: Rect) -> Markup {
        let (width, height) = self.extent(frame.size);
        let radius = if node.class == "terminal" { round(width.min(height) / 2.0) } else { 8.0 };
        html! {
            g class=(classes("node", node.class)) data-state=[node.target.map(|it| it.state)] {
                @if !node.tip.is_empty() { title { (node.tip) } }
                (self.outline(frame, 0.0, radius))
                @if node.shade > 0.0 {
                    g.shade fill-opacity=(format!("{:.2}", SHADE * node.shade)) { (self.outline(frame, 0.0, radius)) }
                }
                @if node.can_end { (self.outline(frame, 3.0, radius - 3.0)) }
                (self.text(&node.lines, frame, node.is_list))
            }
        }
    }

    fn edge(&self, index: usize, edge: &Edge) -> Markup {
        let (route, label) = (&self.layout.routes[index], self.layout.labels[index]);
        let stroke = if route.is_empty() {
            self.self_loop(self.layout.nodes[edge.from])
        } else {
            self.curve(route)
        };
        html! {
            g class=(classes("edge", edge.class))
                data-state=[edge.target.map(|it| it.state)] data-edge=[edge.target.and_then(|it| it.edge)] {
                title { (edge.tip) }
                (self.arrow(stroke, round(0.8 + 4.2 * edge.weight)))
                (self.outline(label, 0.0, 4.0))
                (self.text(&edge.lines, label, false))
            }
        }
    }

    fn curve(&self, route: &[Vec2]) -> Stroke {
        let (tip, sign) =
            (route[route.len() - 1], (route[route.len() - 1].along - route[0].along).signum());
        let short = |along: f64| sign * (sign * along).min(sign * tip.along - ARROW);
        let mut path = format!("M{}", self.coordinates(route[0].along, route[0].across));
        for pair in simplify(route).windows(2) {
            let (from, to) = (short(pair[0].along), short(pair[1].along));
            let (middle, end) = (from.midpoint(to), self.coordinates(to, pair[1].across));
            _ = match (pair[0].across - pair[1].across).abs() < 0.1 {
                true => write!(path, "L{end}"),
                false => write!(
                    path,
                    "C{} {} {end}",
                    self.coordinates(middle, pair[0].across),
                    self.coordinates(middle, pair[1].across)
                ),
            };
        }
        Stroke { path, tip, heading: Vec2 { along: sign, across: 0.0 } }
    }

    fn self_loop(&self, Rect { centre, size }: Rect) -> Stroke {
        let side = centre.across + size.across / 2.0;
        let (out, back, far) = (centre.along - 7.0, centre.along + 7.0, side + LOOP + 2.0);
        let corners = [(out, side), (out - 2.0, far), (back, far), (back, side + ARROW)];
        let [from, first, second, to] =
            corners.map(|(along, across)| self.coordinates(along, across));
        Stroke {
            path: format!("M{from}C{first} {second} {to}"),
            tip: Vec2 { along: back, across: side },
            heading: Vec2 { along: 0.0, across: -1.0 },
        }
    }

    fn arrow(&self, Stroke { path, tip, heading }: Stroke, width: f64) -> Markup {
        let corner = |back: f64, aside: f64| {
            self.coordinates(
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

    fn outline(&self, frame: Rect, inset: f64, radius: f64) -> Markup {
        let ((x, y), (width, height)) = (self.at(frame.centre), self.extent(frame.size));
        let (width, height) = (round(width - 2.0 * inset), round(height - 2.0 * inset));
        html! { rect x=(round(x - width / 2.0)) y=(round(y - height / 2.0)) width=(width) height=(height) rx=(radius) {} }
    }

    fn text(&self, lines: &[Line], frame: Rect, is_list: bool) -> Markup {
        let (x, y) = self.at(frame.centre);
        let reach = self.extent(frame.size).0 / 2.0 - PADDING;
        let first = y - LINE * (lines.len() as f64 - 1.0) / 2.0 + 4.0;
        html! {
            @for (index, line) in lines.iter().enumerate() {
                @let is_item = is_list && line.target.is_some();
                @let is_right = is_item && !line.name.is_empty();
                text class=[is_item.then_some("item").or(line.is_marked.then_some("remark"))]
                    x=(if is_item { round(x - reach) } else { x }) y=(round(first + LINE * index as f64))
                    data-state=[line.target.filter(|_| is_item).map(|it| it.state)] {
                    (line.name)
                    @if line.gap() > 0.0 { " " }
                    @if !line.figures.is_empty() { tspan class=[is_right.then_some("right")] x=[is_right.then(|| round(x + reach))] { (line.figures) } }
                }
            }
        }
    }
}

/// Simplifies a route by dropping the inner points of nearly straight stretches.
fn simplify(route: &[Vec2]) -> Vec<Vec2> {
    let mut bends: Vec<Vec2> = Vec::new();
    for &point in route {
        if let [.., first, middle] = bends[..]
            && [middle, point].iter().all(|it| (it.across - first.across).abs() <= SLACK)
        {
            bends.pop();
        }
        bends.push(point);
    }
    bends
}

fn classes(first: &str, second: &str) -> String {
    format!("{first} {second}").trim_end().into()
}

impl Line {
    fn gap(&self) -> f64 {
        if self.name.is_empty() || self.figures.is_empty() { 0.0 } else { COLUMN }
    }
}
