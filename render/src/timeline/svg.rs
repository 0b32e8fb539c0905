//! A timeline as a picture. A bar shows where a subformula holds, and a dot where it does not.
//! Values are written out.

use std::fmt::Write;
use std::ops::Range;

use maud::{Markup, html};
use spoor_model::spelling::{counted, spoken_duration_beside};

use super::{Cells, INDENTS, Line, TEXT_COLUMNS, Timeline, VALUE_COLUMNS, window};
use crate::link::{Link, linked};
use crate::text::{clip, pixels};

const ROW: usize = 24;
/// The height of each of the lines of step numbers, of times and of names from `as`.
const LINE: usize = 18;
/// The height of the mark under the deciding step.
const FOOT: usize = 14;
/// The width of the ellipsis that stands for steps outside the window.
const ELLIPSIS: usize = 22;
const NAME_COLUMNS: usize = 22;

/// Where things are, in pixels.
struct Grid {
    steps: Range<usize>,
    names: Vec<String>,
    times: Option<Vec<String>>,
    /// By column, its `as o`, if any column has one.
    tags: Option<Vec<String>>,
    /// The left edge of each column, and the right edge of the last.
    edges: Vec<usize>,
    /// Whether the names lean, because they would not fit side by side.
    is_slanted: bool,
    names_height: usize,
    /// Where the rows begin.
    top: usize,
    width: usize,
}

impl Timeline<'_> {
    /// Draws up to `most_steps`, for a space of about `room` pixels. `link` finds a step's source.
    pub(crate) fn draw(
        &self,
        most_steps: usize,
        room: f64,
        link: &dyn Fn(usize) -> Option<Link>,
    ) -> Markup {
        let steps = window(self.columns(), self.marked, most_steps, |_| 1);
        let lines = self.lines(steps.clone());
        let grid = self.grid(steps, &lines, room - pixels(&lines[0].label).min(room * 0.4));
        let bottom = grid.top + ROW * lines.len();
        let marked = self.marked.map(|step| grid.span(step..step + 1));
        let description =
            self.marked.map(|step| format!(", decided at step {}", step + 1)).unwrap_or_default();
        html! {
            .timeline {
                .labels style={ "padding-top:" (grid.names_height) "px;--steps:" (grid.width) "px" } {
                    .axis { "step" }
                    @if grid.times.is_some() { .axis { "time from step " (self.marked.unwrap_or(0) + 1) } }
                    @if grid.tags.is_some() { .axis { "named" } }
                    @for Line { label, depth, cells } in &lines {
                        code class=[matches!(cells, Cells::Values(_)).then_some("term")] style={ "--depth:" (depth.min(&INDENTS)) } title=(label) { (label) }
                    }
                }
                .scroll {
                    @if let Some(column) = &marked { span.target style={ "left:" (column.start) "px" } {} }
                    svg.slanted[grid.is_slanted] width=(grid.width) height=(bottom + FOOT) role="group"
                        aria-label={ "Timeline of " (counted(self.trace.len(), "step")) (description) } {
                        @if let Some(column) = &marked { (highlight(column, &grid, bottom)) }
                        path.rule d=((0..=lines.len()).map(|row| format!("M0 {}.5H{}", grid.top + ROW * row, grid.right())).collect::<String>()) {}
                        (truths(&lines, &grid))
                        @for step in grid.steps.clone() { (self.column(step, &lines, &grid, link(step))) }
                        @if grid.steps.start > 0 { text.faint x=(ELLIPSIS / 2) y=(grid.names_height + 13) { "…" } }
                        @if grid.steps.end < self.columns() { text.faint x=(grid.right() + ELLIPSIS / 2) y=(grid.names_height + 13) { "…" } }
                    }
                }
            }
            @for naming in self.namings() { p.naming { code { (naming) } } }
            @if grid.steps.len() < self.columns() {
                p.omitted { "Steps " (grid.steps.start + 1) " to " (grid.steps.end) " of " (self.columns()) " are shown." }
            }
            @if self.hidden_rows() > 0 { p.omitted { "The " (counted(self.hidden_rows(), "innermost row")) " did not fit." } }
        }
    }

    fn grid(&self, steps: Range<usize>, lines: &[Line<'_>], room: f64) -> Grid {
        let names: Vec<_> = steps.clone().map(|step| self.name(step, NAME_COLUMNS)).collect();
        let times = self.times(&steps);
        let tags = (self.named().iter().any(|(step, _)| steps.contains(step)))
            .then(|| steps.clone().map(|step| self.tag(step, NAME_COLUMNS)).collect::<Vec<_>>());
        let least = |index: usize| {
            let axes = times.iter().chain(&tags).map(|texts| pixels(&texts[index]) * 0.85);
            let values = values_at(lines, steps.start + index)
                .map(|(.., value)| pixels(&clip(value, VALUE_COLUMNS)));
            axes.chain(values).fold(pixels(&steps.end.to_string()).max(18.0), f64::max) + 10.0
        };
        let upright = |index: usize| least(index).max(pixels(&names[index]) + 14.0);
        let longest = names.iter().map(|name| pixels(name)).fold(0.0, f64::max);
        let is_slanted = longest > 40.0 && (0..names.len()).map(upright).sum::<f64>() > room;
        let even = (0..names.len()).map(least).fold(0.0, f64::max);
        let mut edges = vec![if steps.start > 0 { ELLIPSIS } else { 0 }];
        for index in 0..names.len() {
            edges.push(edges[index] + if is_slanted { even } else { upright(index) } as usize);
        }
        // The style sheet turns a slanted name by 35 degrees.
        let (rise, run) = if is_slanted { (0.574, 0.82) } else { (0.0, 0.0) };
        let names_height = 22 + (longest * rise) as usize;
        let reach = names
            .iter()
            .zip(&edges)
            .map(|(name, left)| left + (even / 2.0 + pixels(name) * run) as usize + 4);
        let width = reach.fold(
            edges[names.len()] + if steps.end < self.columns() { ELLIPSIS } else { 1 },
            usize::max,
        );
        let top =
            names_height + LINE * (1 + usize::from(times.is_some()) + usize::from(tags.is_some()));
        Grid { steps, names, times, tags, edges, is_slanted, names_height, top, width }
    }

    /// Each step's distance from the deciding one, which is what a deadline is about.
    fn times(&self, steps: &Range<usize>) -> Option<Vec<String>> {
        let mut clock = vec![0_i128];
        for step in steps.clone().skip(1) {
            clock.push(clock[clock.len() - 1] + self.trace.step(step).gap()?);
        }
        let origin = clock[self.marked.unwrap_or(0) - steps.start];
        let bounds = self.formula.nodes().iter().filter_map(|node| node.bound());
        let limits: Vec<_> = bounds.flat_map(|bound| bound.time_limits()).collect();
        let spell = |&time: &i128| {
            let sign = if time < origin { "−" } else { "" };
            format!("{sign}{}", spoken_duration_beside((time - origin).abs(), &limits))
        };
        (clock.len() > 1).then(|| clock.iter().map(spell).collect())
    }

    /// A step's heading and its values.
    fn column(&self, step: usize, lines: &[Line<'_>], grid: &Grid, link: Option<Link>) -> Markup {
        let (index, column) = (step - grid.steps.start, grid.span(step..step + 1));
        let (half, top) = (column.len() / 2, if grid.is_slanted { grid.names_height } else { 0 });
        let (axes, bottom) = (grid.top - grid.names_height, grid.top + ROW * lines.len());
        let class = if self.marked == Some(step) { "step marked" } else { "step" };
        let holds = |line: &Line<'_>| matches!(line.cells, Cells::Truths(holds) if holds[step]);
        let holds: String = lines.iter().map(|line| if holds(line) { '1' } else { '0' }).collect();
        let tag = grid.tags.as_ref().map(|tags| &tags[index]).filter(|tag| !tag.is_empty());
        linked!(g, link, [class=(class) data-holds=(holds) transform={ "translate(" (column.start + half) " " (grid.names_height) ")" }],
            title {
                (self.name(step, TEXT_COLUMNS))
                @if let Some(tag) = tag { " " (tag) }
                @for (_, label, value) in values_at(lines, step) { "\n" (label) ": " (value) }
            }
            rect class=[tag.map(|_| "named")] x={ "-" (half) } y=(top as isize - grid.names_height as isize) width=(column.len()) height=(bottom - top) {}
            text.name y="-6" { (grid.names[index]) }
            text.index y="13" { (step + 1) }
            @if let Some(times) = &grid.times { text y="29" { (times[index]) } }
            @if let Some(tag) = tag { text.tag y=(axes - 6) { (tag) } }
            @for (row, _, value) in values_at(lines, step) { text.value y=(axes + ROW * row + 16) { (clip(value, VALUE_COLUMNS)) } }
        )
    }
}

/// The values at a step, each after the index and the label of its line.
fn values_at<'a>(
    lines: &'a [Line<'_>],
    step: usize,
) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
    lines.iter().enumerate().filter_map(move |(index, line)| match &line.cells {
        Cells::Values(values) => Some((index, &*line.label, &**values.get(&step)?)),
        Cells::Truths(_) => None,
    })
}

fn truths(lines: &[Line<'_>], grid: &Grid) -> Markup {
    let (mut bars, mut dots) = (String::new(), String::new());
    for (index, line) in lines.iter().enumerate() {
        let Cells::Truths(holds) = line.cells else { continue };
        let (y, mut first) = (grid.top + ROW * index + ROW / 2, grid.steps.start);
        for run in holds[grid.steps.clone()].chunk_by(|a, b| a & b) {
            let Range { start, end } = grid.span(first..first + run.len());
            _ = match run[0] {
                true => write!(bars, "M{} {y}H{}", start + 9, end - 9),
                false => write!(dots, "M{} {y}h0", start.midpoint(end)),
            };
            first += run.len();
        }
    }
    html! { path.bars d=(bars) {} path.dots d=(dots) {} }
}

impl Grid {
    fn span(&self, steps: Range<usize>) -> Range<usize> {
        self.edges[steps.start - self.steps.start]..self.edges[steps.end - self.steps.start]
    }

    fn right(&self) -> usize {
        self.edges[self.names.len()]
    }
}

fn highlight(column: &Range<usize>, grid: &Grid, bottom: usize) -> Markup {
    let top = if grid.is_slanted { grid.names_height } else { 1 };
    html! {
        rect.deciding x=(column.start + 1) y=(top) width=(column.len() - 2) height=(bottom - top) rx="5" {}
        path.pointer d={ "M" (column.start.midpoint(column.end)) " " (bottom + 4) "l5 8h-10z" } {}
    }
}

pub(crate) fn legend() -> Markup {
    let key = |class, path, meaning| {
        html! {
            span { svg width="24" height="14" aria-hidden="true" { path class=(class) d=(path) {} } (meaning) }
        }
    };
    html! {
        p.legend {
            (key("bars", "M6 7H18", "holds"))
            (key("dots", "M18 7h0", "does not hold"))
            (key("pointer", "M18 3l5 8h-10z", "deciding step"))
        }
    }
}
