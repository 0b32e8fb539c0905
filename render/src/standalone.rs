//! A statement's picture as an SVG file.

use std::path::Path;

use maud::html;
use spoor_dsl::syntax::Body;
use spoor_dsl::{FileId, StatementId};
use spoor_engine::wording::one_line;
use spoor_engine::{Assertion, Outcome, Run, Traces, Truth, Value};

use crate::chart::WIDE;
use crate::drawing::Drawing;
use crate::flow::Network;
use crate::graph::formula_drawing;
use crate::plot::Plot;
use crate::text::{COLUMN, file_name, wrap};

const MARGIN: f64 = 24.0;
const LINE: f64 = 17.0;

/// The width that a graph may take before it is laid out from the top down.
const GRAPH_ROOM: f64 = 920.0;

/// The most characters of a statement that are shown.
const SOURCE_WIDTH: usize = 300;

/// A file names common fonts, as few programs other than browsers know `system-ui`.
const FONTS: [(&str, &str); 2] = [
    ("--sans", "\"Segoe UI\", Helvetica, Arial, sans-serif"),
    ("--mono", "Menlo, Consolas, \"DejaVu Sans Mono\", monospace"),
];

/// Makes a self-contained SVG file of a list, a table, an automaton, a formula's automaton or a
/// process map. For a claim about a list or a table, it draws the first chart. Returns `None` for
/// other values.
pub fn svg(run: &Run, id: StatementId) -> Option<String> {
    let outcome = run.outcomes.get(id.index).filter(|_| id.file == FileId::ROOT);
    let value = match outcome {
        Some(Outcome::Assertion(Assertion::Truth(truth, _))) => Value::Truth(truth.clone()),
        _ => run.value(id)?,
    };
    let drawing = drawing(run, id, &value)?;
    let statement = run.program.statement(id);
    let source = one_line(run.program.module(id.file).file.slice(statement.span), SOURCE_WIDTH);
    let is_formula = matches!(value, Value::Formula(_) | Value::Template(_));
    let is_defined = !is_formula && matches!(statement.body, Body::Value(_));
    let name = statement.name.as_ref().map(|name| one_line(&name.text, SOURCE_WIDTH));
    let title = name.as_deref().unwrap_or(source.trim_start_matches("show "));
    let definition = source.split_once('=').filter(|_| is_defined && name.is_some());
    Some(file(&drawing, title, [definition.map_or("", |it| it.1), &value.summary()]))
}

/// Makes an SVG file of the process map of the traces read from `path`. Returns `None` for an empty
/// set.
pub fn process_map_svg(traces: &Traces, path: &Path) -> Option<String> {
    let value = Value::Traces(traces.clone());
    let drawing = Network::of_traces(&traces.set)?.drawing(GRAPH_ROOM);
    Some(file(&drawing, &file_name(path), ["", &value.summary()]))
}

fn drawing(run: &Run, id: StatementId, value: &Value) -> Option<Drawing> {
    match value {
        Value::Formula(rule) => formula_drawing(&rule.formula, run.first_tallies(id), GRAPH_ROOM),
        Value::Template(template) => formula_drawing(&template.formula()?, &[], GRAPH_ROOM),
        Value::Automaton(model) => Some(
            Network::of_automaton(&model.automaton, model.training.as_ref().map(|it| &it.set))
                .drawing(GRAPH_ROOM),
        ),
        Value::Traces(traces) => Some(Network::of_traces(&traces.set)?.drawing(GRAPH_ROOM)),
        Value::Truth(Truth { comparisons, .. }) => {
            comparisons.iter().find_map(|it| Plot::of_comparison(it)?.draw(WIDE))
        }
        other => Plot::of_value(other)?.draw(WIDE),
    }
}

/// The styles of a picture in the report's light theme. Few programs other than browsers support
/// CSS variables, so the values are substituted.
fn style() -> String {
    let colours = include_str!("../assets/report.css").lines().filter_map(|line| {
        let (name, colours) = line.trim().split_once(": light-dark(")?;
        Some((name, colours.split_once(',')?.0))
    });
    colours.chain(FONTS).fold(crate::PICTURE_STYLE.to_owned(), |style, (name, value)| {
        style.replace(&format!("var({name})"), value)
    })
}

fn file(drawing: &Drawing, title: &str, subtitles: [&str; 2]) -> String {
    let inner = drawing.width.max(WIDE);
    // This font is proportional, and a little narrower than a monospaced font of the same size.
    let lines = |text: &str, size: f64| wrap(text, (inner / COLUMN * 12.5 / size) as usize);
    let (titles, notes) = (lines(title, 15.0), lines(&drawing.note, 11.0));
    let subtitles: Vec<_> = subtitles.iter().flat_map(|text| lines(text, 11.0)).collect();
    let line = |index: usize| MARGIN + 12.0 + LINE * index as f64;
    let top = line(titles.len() + subtitles.len()) + 4.0;
    let bottom = top + drawing.height;
    let width = inner + 2.0 * MARGIN;
    let height = (bottom + LINE * notes.len() as f64 + MARGIN).ceil();
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height) role="img" {
            title { (title) }
            desc { (drawing.description) }
            style { (style()) }
            rect.blank width=(width) height=(height) {}
            g.chart {
                @for (index, text) in titles.iter().enumerate() { text.heading x=(MARGIN) y=(line(index)) { (text) } }
                @for (index, text) in subtitles.iter().enumerate() { text.faint x=(MARGIN) y=(line(titles.len() + index) + 3.0) { (text) } }
                @for (index, text) in notes.iter().enumerate() { text.faint x=(MARGIN) y=(bottom + LINE * (index + 1) as f64) { (text) } }
            }
            g class=(drawing.class) transform={ "translate(" ((width - drawing.width) / 2.0) " " (top) ")" } { (drawing.content) }
        }
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", picture.into_string())
}
