//! A timeline shows a formula's evaluation on one trace. It has a column for each step, and a row
//! for each subformula and each tested value. `monospaced` writes it as text, and
//! `assets/timeline.js` draws it from what `data` produces.

mod data;
mod deadline;
mod monospaced;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

pub(crate) use data::Data;
pub(crate) use deadline::{MissedDeadline, missed_deadline};
pub use monospaced::text_timeline;
use spoor_model::explain::{self, Row};
use spoor_model::spelling::{self, visible};
use spoor_model::{Formula, Node, NodeId, Term, Trace};

use crate::text;

/// Deeper rows are not indented further.
const INDENTS: usize = 8;

/// The most subformulae that a timeline in a page shows.
const PAGE_ROWS: usize = 24;

/// The most columns of a label, and of a name or a value in a tooltip.
const TEXT_COLUMNS: usize = 120;

pub(crate) struct Timeline<'a> {
    formula: &'a Formula,
    trace: Trace<'a>,
    rows: Vec<Row>,
    /// The limit on subformulae. There can be as many rows of values.
    most_rows: usize,
    /// The deciding step. Without a formula, it can also be the trace's length, for its end.
    marked: Option<usize>,
    /// The deadline that the trace missed, if that is why it fails. Only a page shows it.
    miss: Option<MissedDeadline>,
}

/// A row as it is drawn.
struct Line<'a> {
    label: String,
    depth: usize,
    cells: Cells<'a>,
}

enum Cells<'a> {
    /// Whether the subformula holds at each step of the trace.
    Truths(&'a [bool]),
    /// The value at each requested step that has one. Each is safe to print.
    Values(BTreeMap<usize, String>),
}

impl<'a> Timeline<'a> {
    /// `None` if the trace lacks times that the formula needs.
    fn new(
        formula: &'a Formula,
        trace: Trace<'a>,
        marked: Option<usize>,
        most_rows: usize,
    ) -> Option<Self> {
        let most_rows = most_rows.max(1);
        let mut rows = explain::timeline(formula, trace, most_rows).ok()?;
        rows.retain(|row| !is_implicit(formula, &formula[row.node]));
        let marked = marked.filter(|&step| step < trace.len());
        Some(Self { formula, trace, rows, most_rows, marked, miss: None })
    }

    /// A timeline for a page. Without a formula, it has just the steps and their times.
    pub(crate) fn for_page(
        formula: Option<&'a Formula>,
        trace: Trace<'a>,
        marked: Option<usize>,
    ) -> Option<Self> {
        static TRUE: LazyLock<Formula> = LazyLock::new(|| Formula::constant(true));
        let Some(formula) = formula else {
            let rows = Vec::new();
            return Some(Self { formula: &TRUE, trace, rows, most_rows: 1, marked, miss: None });
        };
        let timeline = Self::new(formula, trace, marked, PAGE_ROWS)?;
        Some(Self { miss: missed_deadline(formula, trace), ..timeline })
    }

    /// How late the trace was, if it fails because of a deadline.
    pub(crate) fn lateness(&self) -> Option<String> {
        self.miss.map(|miss| miss.lateness())
    }

    /// The number of columns. An empty trace has one, and a marked end gets an extra column.
    fn columns(&self) -> usize {
        self.trace.len().max(self.marked.unwrap_or(0) + 1)
    }

    fn name(&self, step: usize, columns: usize) -> String {
        if step == self.trace.len() {
            text::clip("ends", columns)
        } else {
            text::symbol(self.trace.step(step).propositions(), columns)
        }
    }

    /// Makes a row for each subformula. Each is followed by rows for the values at `steps` that it
    /// tests, unless an earlier row has shown them.
    fn lines(&self, steps: &[usize]) -> Vec<Line<'_>> {
        let (mut lines, mut seen) = (Vec::new(), HashSet::new());
        for row @ &Row { node, depth, ref holds, .. } in &self.rows {
            lines.push(Line { label: self.label(node), depth, cells: Cells::Truths(holds) });
            if seen.len() >= self.most_rows {
                continue;
            }
            for (label, values) in self.values(row, steps) {
                let values = steps.iter().zip(values);
                let values = values.filter_map(|(&step, value)| Some((step, printable(&value?))));
                if seen.insert(label.clone()) {
                    let cells = Cells::Values(values.collect());
                    lines.push(Line { label, depth: depth + 1, cells });
                }
            }
        }
        lines
    }

    fn label(&self, node: NodeId) -> String {
        text::clip(&self.formula.brief(node, 4 * TEXT_COLUMNS), TEXT_COLUMNS)
    }

    /// The attributes or terms that `row` tests, each with its label and its values at `steps`.
    fn values(&self, row: &Row, steps: &[usize]) -> Vec<(String, Vec<Option<String>>)> {
        match &self.formula[row.node] {
            Node::Comparison(test) => {
                let values = steps.iter().map(|&step| self.attribute(&test.attribute, step));
                vec![(printable(&spelling::name(&test.attribute)), values.collect())]
            }
            Node::Predicate(_) => {
                let terms = explain::values(self.formula, self.trace, row, steps);
                terms.into_iter().flatten().map(|(id, values)| (self.label(id), values)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn attribute(&self, name: &str, step: usize) -> Option<String> {
        Some(self.trace.set().column(name)?.at(self.trace, step)?.to_string())
    }

    /// The step names (from `as`) that the rows use, each paired with the step that it is bound to.
    fn named(&self) -> BTreeSet<(usize, &str)> {
        self.rows.iter().flat_map(|row| &row.named).map(|(name, step)| (*step, &**name)).collect()
    }

    /// `as o`, or an empty string if no name is bound to `step`.
    fn tag(&self, step: usize, columns: usize) -> String {
        let names: Vec<_> =
            self.named().into_iter().filter(|it| it.0 == step).map(|it| it.1).collect();
        if names.is_empty() {
            String::new()
        } else {
            text::clip(&format!("as {}", names.join(", ")), columns)
        }
    }

    /// A line that describes each step name: `o = step 2, o.fd = 4`.
    fn namings(&self) -> Vec<String> {
        let describe = |(step, name): (usize, &str)| {
            let reads = (0..).zip(self.formula.nodes()).filter_map(|(id, node)| match node {
                Node::Term(Term::Attribute { step: Some(of), name: attribute })
                    if **of == *name =>
                {
                    Some(match self.attribute(attribute, step) {
                        Some(value) => format!(", {} = {}", self.label(id), printable(&value)),
                        None => format!(", {} has no value", self.label(id)),
                    })
                }
                _ => None,
            });
            format!("{name} = step {}{}", step + 1, reads.take(self.most_rows).collect::<String>())
        };
        self.named().into_iter().map(describe).collect()
    }

    /// The number of subformulae that the row limit leaves out.
    fn hidden_rows(&self) -> usize {
        let is_row =
            |node: &&Node| !matches!(node, Node::Term(_)) && !is_implicit(self.formula, node);
        let count = self.formula.nodes().iter().filter(is_row).count();
        if count > self.most_rows { count - self.rows.len() } else { 0 }
    }
}

/// Whether `node` is only the default `true` of an omitted `at:` argument.
fn is_implicit(formula: &Formula, node: &Node) -> bool {
    let has_it = |parent: &Node| parent.operands().any(|id| formula[id] == Node::True);
    *node == Node::True
        && formula.nodes().len() > 1
        && formula.nodes().iter().filter(|it| has_it(it)).all(|it| matches!(it, Node::Term(_)))
}

fn printable(text: &str) -> String {
    visible(&text::clip(text, TEXT_COLUMNS))
}

/// Returns a range of the `count` steps around `centre` whose total `cost` fits in `room`. The
/// range always includes the centre.
pub(crate) fn window(
    count: usize,
    centre: Option<usize>,
    room: usize,
    cost: impl Fn(usize) -> usize,
) -> Range<usize> {
    let centre = centre.unwrap_or(0).min(count - 1);
    let (mut steps, mut used) = (centre..centre + 1, cost(centre));
    while steps.len() < count {
        let goes_back = steps.start > 0
            && (steps.end == count || centre - steps.start < steps.end - centre - 1);
        let next = if goes_back { steps.start - 1 } else { steps.end };
        used += cost(next);
        if used > room {
            break;
        }
        steps = steps.start.min(next)..steps.end.max(next + 1);
    }
    steps
}
