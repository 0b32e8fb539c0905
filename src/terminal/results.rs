//! Results as text for people.

use std::fmt::Write;

use spoor_dsl::Location;
use spoor_engine::wording::{Detail, Excerpt, Grid, TraceNote, UNCHECKED};
use spoor_engine::{Outcome, Run};
use spoor_model::spelling::visible;
use unicode_width::UnicodeWidthStr;

use super::{BAD, BOLD, CODE, DIM, GOOD};

/// Summaries line up after headings of at most this width.
const COLUMN: usize = 44;
const HEADING_WIDTH: usize = 100;
const EXCERPT_WIDTH: usize = 70;

/// A line for each statement, with its details under it.
pub(crate) fn results(run: &Run) -> String {
    let file = &run.program.root().file;
    let rows: Vec<_> = run
        .results()
        .filter(|(_, outcome)| !matches!(outcome, Outcome::Nothing))
        .map(|(id, outcome)| (id, outcome, run.heading(id, HEADING_WIDTH)))
        .collect();
    let column = rows
        .iter()
        .map(|(.., heading)| heading.width())
        .filter(|&width| width <= COLUMN)
        .max()
        .unwrap_or(0);
    let digits = file.line(file.text.len()).to_string().len().max(3);
    let mut text =
        format!("{BOLD}{}{BOLD:#}\n", visible(&run.program.root().path.to_string_lossy()));
    for (id, outcome, heading) in rows {
        let summary = match outcome {
            Outcome::Broken => format!("{BAD}not run{BAD:#}"),
            _ => marked(&run.summary(id).unwrap_or_default()),
        };
        let (line, gap) =
            (run.program.line(id), " ".repeat(column.saturating_sub(heading.width())));
        _ = writeln!(
            text,
            "{}",
            format!("{DIM}{line:>digits$}{DIM:#}  {heading}{gap}  {summary}").trim_end()
        );
        text += &details(&run.details(id), Some(run), digits + 4);
    }
    text
}

/// `summary` with its ticks and crosses in colour.
pub(crate) fn marked(summary: &str) -> String {
    if let Some(rest) = summary.strip_prefix(UNCHECKED) {
        return format!("{BAD}{UNCHECKED}{BAD:#}{rest}");
    }
    summary.replace('✓', &format!("{GOOD}✓{GOOD:#}")).replace('✗', &format!("{BAD}✗{BAD:#}"))
}

/// Formats details. With a `run`, traces that are typed into its specs also get their locations.
pub(crate) fn details(details: &[Detail], run: Option<&Run>, indent: usize) -> String {
    let mut lines = Vec::new();
    for detail in details {
        match detail {
            Detail::Note(note) => lines.push(note.clone()),
            Detail::Code { code, note } => {
                lines.extend(code.lines().map(|line| format!("{CODE}{line}{CODE:#}")));
                lines.extend(note.lines().map(|line| format!("  {DIM}{line}{DIM:#}")));
            }
            Detail::Table(grid) => lines.extend(grid_lines(grid)),
            Detail::Histogram(histogram) => lines.extend(histogram.lines()),
            Detail::Trace(note) => lines.extend(trace_lines(note, run)),
        }
    }
    lines.iter().map(|line| format!("{:indent$}{line}\n", "")).collect()
}

fn trace_lines(note: &TraceNote, run: Option<&Run>) -> Vec<String> {
    let place = match note.location(run.map(|run| &*run.program)) {
        Some(Location::Data(path, Some(line))) => Some((path, line as usize)),
        Some(Location::Spec(file, span)) => run
            .map(|run| run.program.module(file))
            .map(|module| (module.path.clone(), module.file.line(span.start))),
        _ => None,
    };
    let place = place
        .map(|(path, line)| format!(" {DIM}({}:{line}){DIM:#}", visible(&path.to_string_lossy())))
        .unwrap_or_default();
    let Excerpt { before, marked, after } = Excerpt::new(note.trace(), note.step, EXCERPT_WIDTH);
    // GitHub Actions reads a line that starts with `::` as a command.
    let title = if note.title().trim_start().starts_with("::") {
        format!("\"{}\"", note.title())
    } else {
        note.title()
    };
    let mut lines = vec![
        format!("  {BOLD}{title}{BOLD:#}{place}: {}", note.note),
        format!("    {before}{BAD}{marked}{BAD:#}{after}"),
    ];
    if !marked.is_empty() {
        lines.push(format!(
            "    {}{BAD}{}{BAD:#}",
            " ".repeat(before.width()),
            "^".repeat(marked.width())
        ));
    }
    lines
}

/// Rows under a heading. The first column is text, and the others are figures.
pub(crate) fn table<const N: usize>(heading: [&str; N], rows: &[[String; N]]) -> String {
    let (heading, rows) = (heading.map(Into::into).into(), rows.iter().map(Into::into).collect());
    grid_lines(&Grid { heading, rows, labels: 1, omitted: 0 }).join("\n") + "\n"
}

fn grid_lines(grid: &Grid) -> Vec<String> {
    let mut lines = grid.lines();
    lines[0] = format!("{BOLD}{}{BOLD:#}", lines[0]);
    lines
}
