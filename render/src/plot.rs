//! Chooses the charts for a list, a table or a comparison.

use spoor_dsl::StatementId;
use spoor_engine::wording::one_line;
use spoor_engine::{Comparison, Histogram, List, Quantity, Run, Value};
use spoor_model::measure::Question;

use crate::chart::{self, Marks, Rows};
use crate::drawing::Drawing;
use crate::text::{self, clip};

/// Columns of the name of a statistic, and of what a list measures.
const NAME_COLUMNS: usize = 12;
const TERM_COLUMNS: usize = 24;

pub(crate) enum Plot<'a> {
    /// A list of texts, or one without a finite number, has no histogram.
    List {
        list: &'a List,
        histogram: Option<Histogram>,
        marks: Option<Marks>,
    },
    Table(Rows),
}

impl<'a> Plot<'a> {
    /// Of a list, or of a table that has rows.
    pub(crate) fn of_value(value: &'a Value) -> Option<Self> {
        let rows = match value {
            Value::List(list) => {
                return Some(Self::List { list, histogram: list.histogram(None), marks: None });
            }
            Value::Table(table) => Rows::of_numbers(table),
            Value::Lists(table) => Rows::of_lists(table),
            _ => return None,
        };
        (!rows.rows.is_empty()).then_some(Self::Table(rows))
    }

    /// Of a comparison in the statement `id`, if it is of a table or of a statistic of a list.
    pub(crate) fn of_comparison(
        run: &Run,
        id: StatementId,
        comparison: &'a Comparison,
    ) -> Option<Self> {
        let Some(sides) = comparison.table.only() else {
            return Some(Self::Table(Rows::of_comparison(comparison)));
        };
        let (list, limit) = sides.list_and_limit()?;
        let statistic = if sides.left.list().is_some() { &sides.left } else { &sides.right };
        let mark = |name: &str, number: &Quantity| {
            (number.value, format!("{name} {}", text::quantity(number)))
        };
        let name = statistic_name(run, id, statistic).unwrap_or("value".into());
        let marks = Marks { statistic: mark(&name, statistic), limit: mark("limit", limit) };
        Some(Self::List { list, histogram: list.histogram(Some(limit)), marks: Some(marks) })
    }

    pub(crate) fn draw(&self, width: f64) -> Option<Drawing> {
        match self {
            Self::List { list, histogram, marks } => {
                let noun = list.source.noun();
                let measure = match &list.source.question {
                    Question::Values { term, .. } => term.brief(term.root(), TERM_COLUMNS),
                    _ => noun.into(),
                };
                let names = (noun, &*clip(&measure, TERM_COLUMNS));
                Some(chart::histogram(histogram.as_ref()?, names, marks.as_ref(), width))
            }
            Self::Table(rows) => Some(chart::of_rows(rows, width)),
        }
    }
}

/// What a statement calls a statistic: `median`, `p90`, or a name from `let`.
fn statistic_name(run: &Run, id: StatementId, statistic: &Quantity) -> Option<String> {
    let (exprs, file) = (&run.program.statement(id).exprs, &run.program.module(id.file).file);
    // One with a note is picked from a table, and its function is not about the list.
    let is_it = |&expr: &usize| {
        matches!(run.expression(id, expr), Some(Value::Number(it))
            if it.list().is_some() && it.note.is_none() && it.value == statistic.value)
    };
    let expr = &exprs[(0..exprs.len()).find(is_it)?];
    let name = file.slice(expr.span).split('(').map(str::trim).find(|it| !it.is_empty())?;
    let rank =
        expr.kind.operands().last().and_then(|&it| file.slice(exprs[it].span).strip_suffix('%'));
    let name = rank.map_or(name.into(), |rank| format!("p{rank}"));
    Some(one_line(&name, NAME_COLUMNS))
}
