//! Finds attributes that a formula orders, adds or subtracts although their values are
//! incompatible.

use spoor_model::number::Amount;
use spoor_model::{Arithmetic, Column, Formula, Node, NodeId, Predicate, Term, Unit, Value};

/// An attribute that a term reads, and the type of its values.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub(super) node: NodeId,
    /// An example value, or `None` if all the values are bare numbers.
    pub(super) sample: Option<&'a str>,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind<'a> {
    Bare,
    /// A number with this currency or unit.
    Amount(&'a str),
    Duration,
    Percentage,
    Date,
    Text,
}

pub(super) enum Conflict<'a> {
    /// The two attributes have different types or different units.
    Incompatible(Operand<'a>, Operand<'a>),
    /// The attribute is ordered as text, but looks like a date, a time or a version.
    OrderedAsText(Operand<'a>),
}

/// Finds the first conflict in `formula`. `column` looks up an attribute, and returns `None` for an
/// attribute that should not be checked.
pub(super) fn first_conflict<'a>(
    formula: &Formula,
    column: impl Fn(&str) -> Option<Column<'a>>,
) -> Option<Conflict<'a>> {
    let (units, mut operands) = (Unit::of_each(formula.nodes()), Vec::<Option<Operand<'a>>>::new());
    for (id, node) in (0..).zip(formula.nodes()) {
        let of = |id: NodeId| operands[id as usize];
        let operand = match *node {
            Node::Term(Term::Attribute { ref name, .. }) => {
                column(name).map(|it| Operand::new(id, it))
            }
            Node::Term(Term::Previous { value, .. } | Term::Fold { value, .. }) => of(value),
            // Only sums and differences are checked, because a product or a quotient may be a unit
            // conversion.
            Node::Term(Term::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, a, b)) => {
                match (of(a), of(b)) {
                    (Some(a), Some(b)) => match (a.kind, b.kind) {
                        (Kind::Date, Kind::Date) => Some(Operand { kind: Kind::Duration, ..a }),
                        (Kind::Date, Kind::Duration) => Some(a),
                        (Kind::Duration, Kind::Date) => Some(b),
                        _ if a.is_compatible_with(b) => {
                            Some(if a.kind == Kind::Bare { b } else { a })
                        }
                        _ => return Some(Conflict::Incompatible(a, b)),
                    },
                    _ if [a, b].iter().any(|&id| units[id as usize] == Unit::Instant) => None,
                    (a, b) => a.or(b),
                }
            }
            Node::Predicate(Predicate::Compare(relation, a, b)) => {
                let is_verbatim = relation.is_equality()
                    && [a, b].iter().all(|&id| units[id as usize] == Unit::Data);
                if let Some((a, b)) = of(a).zip(of(b)).filter(|_| !is_verbatim) {
                    let unread = [a, b]
                        .into_iter()
                        .find(Operand::sorts_wrongly_as_text)
                        .map(Conflict::OrderedAsText);
                    if let Some(conflict) = unread
                        .or((!a.is_compatible_with(b)).then_some(Conflict::Incompatible(a, b)))
                    {
                        return Some(conflict);
                    }
                }
                None
            }
            _ => None,
        };
        operands.push(operand);
    }
    None
}

impl<'a> Operand<'a> {
    fn new(node: NodeId, column: Column<'a>) -> Self {
        let sample = column.sample();
        let kind = match (Unit::of_column(column), sample) {
            (Unit::Seconds, _) => Kind::Duration,
            (Unit::Percentage, _) => Kind::Percentage,
            (Unit::Instant, _) => Kind::Date,
            (_, Some(_)) if !column.has_numbers() => Kind::Text,
            (_, Some(text)) if column.measured(Value::Text(text)).is_some() => {
                Amount::split(text).map_or(Kind::Bare, |amount| Kind::Amount(amount.unit))
            }
            _ => Kind::Bare,
        };
        Self { node, sample, kind }
    }

    /// Whether the two can be added or compared. A bare number is assumed to have the other side's
    /// currency or unit. It is not compatible with a duration or a percentage, because reading it
    /// as seconds or as a fraction of 1 may be wrong.
    fn is_compatible_with(self, other: Self) -> bool {
        self.kind == other.kind
            || matches!(
                (self.kind, other.kind),
                (Kind::Bare, Kind::Amount(_)) | (Kind::Amount(_), Kind::Bare)
            )
    }

    /// Whether the values look like dates, times or versions that sort wrongly as text. `09:30` and
    /// `2024-03` sort correctly, but `9:30` and `15/03/2024` do not.
    fn sorts_wrongly_as_text(&self) -> bool {
        let Some(text) = self.sample.filter(|_| self.kind == Kind::Text) else { return false };
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        match (text.len() - rest.len(), rest.chars().next()) {
            (0, _) | (4.., _) => false,
            (2, Some(':')) => rest.contains(char::is_alphabetic),
            (_, separator) => separator.is_some_and(|it| "/.-:".contains(it)),
        }
    }
}
