//! A timeline in plain text.

use spoor_model::explain::explain;
use spoor_model::spelling::counted;
use spoor_model::{Formula, Trace};
use unicode_width::UnicodeWidthStr;

use super::{Cells, INDENTS, Line, Timeline, window};
use crate::text::clip;

const GAP: usize = 2;

/// The most columns of a value in its cell.
const VALUE_COLUMNS: usize = 20;

/// The most columns of a step's name: the first number if all steps then fit, or else the second.
const NAME_WIDTHS: [usize; 2] = [24, 10];

/// Writes a timeline as monospaced text, for hovers and Neovim. It has a header of steps, a row for
/// each subformula and tested value, a marker under the deciding step, and a line for each step
/// name. A long trace is cut to the steps around the deciding step. No line is wider than `width`
/// columns. The result is empty if the formula cannot be evaluated on the trace.
pub fn text_timeline(
    formula: &Formula,
    trace: Trace<'_>,
    width: usize,
    most_rows: usize,
) -> Vec<String> {
    let timeline = explain(formula, trace)
        .ok()
        .and_then(|why| Timeline::new(formula, trace, why.step, most_rows));
    timeline.map(|timeline| timeline.text(width)).unwrap_or_default()
}

impl Timeline<'_> {
    pub(crate) fn text(&self, width: usize) -> Vec<String> {
        let (most, count) = (width / 5 * 2, self.columns());
        // However narrow the cells are, no step further away than this can fit.
        let (centre, reach) = (self.marked.unwrap_or(0), width / (GAP + 1));
        let near = centre.saturating_sub(reach)..count.min(centre + reach + 1);
        let rows = self.lines(&Vec::from_iter(near));
        let indented =
            |row: &Line<'_>| clip(&(" ".repeat(row.depth.min(INDENTS)) + &row.label), most);
        let labels: Vec<_> = rows.iter().map(indented).collect();
        let margin = labels.iter().map(|label| label.width()).fold("step".len(), usize::max);
        let entry = |row: &Line<'_>, step: usize| match &row.cells {
            Cells::Truths(holds) => if holds[step] { "●" } else { "·" }.into(),
            Cells::Values(values) => {
                values.get(&step).map(|it| clip(it, VALUE_COLUMNS)).unwrap_or_default()
            }
        };
        let cell = |step: usize, name_width| {
            let heads =
                [(step + 1).to_string(), self.name(step, name_width), self.tag(step, name_width)];
            let entries = rows.iter().map(|row| entry(row, step));
            entries.chain(heads).map(|text| text.width()).max().unwrap_or(0)
        };
        let fit = |name_width, room| {
            window(count, self.marked, room, |step| cell(step, name_width) + GAP)
        };
        let room = width.saturating_sub(margin);
        let whole =
            NAME_WIDTHS.into_iter().find(|&name_width| fit(name_width, room).len() == count);
        // Ellipses at both ends take some room.
        let (name_width, room) = whole
            .map_or((NAME_WIDTHS[1], room.saturating_sub(2 * (GAP + 1))), |found| (found, room));
        let steps = fit(name_width, room);
        let widths: Vec<_> = steps.clone().map(|step| cell(step, name_width)).collect();

        let line = |label: &str, ellipsis: &str, text: &dyn Fn(usize) -> String| {
            let mut cells = vec![(label.to_owned(), margin)];
            cells.extend((steps.start > 0).then(|| (ellipsis.into(), 1)));
            cells.extend(steps.clone().map(text).zip(widths.iter().copied()));
            cells.extend((steps.end < count).then(|| (ellipsis.into(), 1)));
            let padded = cells.iter().map(|(text, width)| {
                format!("{text}{}", " ".repeat(width.saturating_sub(text.width()) + GAP))
            });
            clip(padded.collect::<String>().trim_end(), width)
        };
        let mut lines = vec![
            line("step", "…", &|step| (step + 1).to_string()),
            line("", "", &|step| self.name(step, name_width)),
        ];
        if self.named().iter().any(|(step, _)| steps.contains(step)) {
            lines.push(line("", "", &|step| self.tag(step, name_width)));
        }
        for (row, label) in rows.iter().zip(&labels) {
            lines.push(line(label, "", &|step| entry(row, step)));
        }
        if let Some(marked) = self.marked {
            lines.push(line("", "", &|step| {
                "^".repeat(if step == marked { cell(step, name_width) } else { 0 })
            }));
        }
        lines.extend(self.namings().iter().map(|naming| clip(naming, width)));
        if self.hidden_rows() > 0 {
            lines.push(clip(&format!("and {}", counted(self.hidden_rows(), "more row")), width));
        }
        lines
    }
}
