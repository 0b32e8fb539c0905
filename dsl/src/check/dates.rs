//! Errors for dates that are written in a way that would give a wrong verdict.

use spoor_model::{Calendar, DatePart};

use crate::syntax::{Expr, ExprKind};
use crate::{Diagnostic, Span, Unit};

/// The error for arithmetic that is `written` like a date: `2014-06-01` would be 2007.
pub(super) fn unquoted(written: &str, span: Span) -> Option<Diagnostic> {
    Calendar::default().instant(written)?;
    let error = Diagnostic::error(span, "this is a subtraction, and not a date");
    Some(error.suggest(Some(format!("date(\"{written}\")"))))
}

/// The error for comparing a `part` of a date with a `literal` that it can never equal.
pub(super) fn impossible(part: DatePart, literal: &Expr) -> Option<Diagnostic> {
    let is_day = |text: &str| text.len() == 10 && Calendar::default().instant(text).is_some();
    let is_possible = match (&literal.kind, part) {
        (ExprKind::String(text), DatePart::Day) => is_day(text),
        (ExprKind::String(text), DatePart::Month) => is_day(&format!("{text}-01")),
        (ExprKind::Number(number), DatePart::Weekday | DatePart::Hour) => {
            number.unit == Unit::Plain
        }
        (ExprKind::String(_) | ExprKind::Number(_), _) => false,
        _ => true,
    };
    let (noun, hint) = match part {
        DatePart::Month => ("a month", "write it like \"2014-06\""),
        DatePart::Day => ("a day", "write it like \"2014-06-01\""),
        DatePart::Weekday => ("a weekday", "write 1 for Monday, up to 7 for Sunday"),
        DatePart::Hour => ("an hour", "write a number from 0 to 23, without a unit"),
    };
    (!is_possible).then(|| Diagnostic::error(literal.span, format!("expected {noun}")).hint(hint))
}
