//! The details that a hover shows below the summary of a number, a list, a table or a claim.

use spoor_dsl::syntax::{ExprId, ExprKind};
use spoor_dsl::{Meaning, StatementId, Takes};
use spoor_engine::wording::{Detail, one_line};
use spoor_engine::{List, Quantity, Run, Truth, Value};

use super::{WIDTH, notes};
use crate::answers::Page;
use crate::answers::uses::takes_terms;

/// A list's histogram, a table's first rows, or the histogram of the list that a statistic comes
/// from.
pub(in crate::answers) fn of(value: &Value) -> Page {
    let mut page = Page::default();
    match value {
        Value::Number(number) => return among_values(number, None),
        Value::Truth(truth) => return claim(truth, value.figure_details()),
        Value::List(list) if list.text().is_none() && !list.is_empty() => {
            let figures = list.figures();
            let names = figures.each_ref().map(|(name, _)| name.to_string());
            page.table([names, figures.map(|(_, number)| number.figure())]);
        }
        _ => {}
    }
    notes::details(&mut page, value.figure_details());
    page
}

/// The histogram of each list that a claim is about, with the limit marked, and then the claim's
/// `details`. For a table of lists, the histogram shows the row that the summary names.
pub(in crate::answers) fn claim(truth: &Truth, details: Vec<Detail>) -> Page {
    let mut page = Page::default();
    for comparison in &truth.comparisons {
        for (key, row) in comparison.worst(1) {
            let Some((list, limit)) = row.list_and_limit() else { continue };
            let title = (!key.is_empty()).then(|| comparison.table.title(key));
            histogram(&mut page, title, list, Some(limit));
        }
    }
    notes::details(&mut page, details);
    page
}

/// The histogram of the list that `number` is a statistic of, if there is one.
pub(super) fn among_values(number: &Quantity, limit: Option<&Quantity>) -> Page {
    let mut page = Page::default();
    number.list().into_iter().for_each(|list| histogram(&mut page, None, list, limit));
    page
}

fn histogram(page: &mut Page, row: Option<String>, list: &List, limit: Option<&Quantity>) {
    let Some(histogram) = list.histogram(limit) else { return };
    page.say(row.map(|row| format!("For {row}: ")).unwrap_or_default() + &list.summary());
    page.lines(&histogram.lines());
}

/// The number that the expression `expr` is compared with.
pub(super) fn limit(run: &Run, id: StatementId, expr: ExprId) -> Option<Quantity> {
    let other = run.program.statement(id).exprs[expr..].iter().find_map(|it| match it.kind {
        ExprKind::Compare(_, left, right) if left == expr => Some(right),
        ExprKind::Compare(_, left, right) if right == expr => Some(left),
        _ => None,
    })?;
    if let Value::Number(number) = run.expression(id, other)? { Some(number) } else { None }
}

/// The hover inside the term of `values(…)`, which shows the list, or inside a key after `by:`,
/// which shows the table.
pub(super) fn around(run: &Run, id: StatementId, expr: ExprId) -> Option<Page> {
    let (exprs, meanings) = (&run.program.statement(id).exprs, &run.program.checked(id).meanings);
    let holds_it = |outer: ExprId| exprs[outer].span.range().contains(&exprs[expr].span.start);
    let (call, (parameter, argument)) = (expr + 1..exprs.len()).find_map(|call| {
        let (ExprKind::Call(_, arguments), Meaning::Builtin(function)) =
            (&exprs[call].kind, meanings[call])
        else {
            return None;
        };
        let mut bound = run.program.builtins.get(function).bind(arguments);
        Some((call, bound.find(|it| !function.is_of_step() && holds_it(it.1))?))
    })?;
    let value = run.expression(id, call).filter(|_| takes_terms(parameter.takes))?;
    let written = one_line(run.program.root().file.slice(exprs[argument].span), WIDTH);
    let lead = if parameter.takes == Takes::Keys { "The table by" } else { "The values of" };
    let mut page = Page::default();
    page.say(format!("{lead} {written}: {}", value.summary()));
    page.extend(of(&value));
    Some(page)
}
