//! Finds attribute values that a comparison or a term cannot read, or would misread.

use hashbrown::HashSet;
use spoor_dsl::{Diagnostic, Span};
use spoor_model::number::Amount;
use spoor_model::spelling::{name as spelt, quoted};
use spoor_model::{Comparison, Decimal, Formula, Literal};

use super::causes::{Doubt, Inspector, brief};
use super::data::ValueMatch;
use super::mentions::Mention;
use super::requirements::Requirement;
use super::units::{self, Conflict, Operand};

const DATE_ORDER: &str = "if the day or the month comes first, give `load` the option `date_order`";

impl Inspector<'_, '_> {
    /// The doubt about values that cannot be compared with a literal that is not a text. The
    /// comparison's span ends at `right`.
    pub(super) fn odd_values(
        &mut self,
        mention: &Mention,
        test: &Comparison,
        right: Span,
    ) -> Option<Doubt> {
        let attribute = test.attribute.as_str();
        if self.known.contains(attribute) {
            return None;
        }
        let odd = self.data.odd_values(self.session, test);
        let odd: Vec<_> = odd.iter().filter(|it| !self.known.contains(it.as_str())).collect();
        let cause = format!("`{}` has values {}", spelt(attribute), unlike(&test.literal, &odd)?);
        let warning = Diagnostic::warning(mention.span.to(right), cause);
        Some(Doubt::new(mention, attribute, warning.hint("the comparison is false at their steps")))
    }

    /// The doubt about an attribute in a term, if some of its values do not meet the `requirement`.
    pub(super) fn unfit_values(
        &mut self,
        mention: &Mention,
        attribute: &str,
        requirement: Requirement,
    ) -> Option<Doubt> {
        if self.known.contains(attribute) {
            return None;
        }
        let unfit = self.data.unfit_values(self.session, attribute, requirement);
        let unfit: Vec<_> = unfit.iter().filter(|it| !self.known.contains(it.as_str())).collect();
        let (how, hint) = match requirement {
            Requirement::Dates => {
                (format!("that are not dates, such as {}", brief(unfit.first()?)), DATE_ORDER)
            }
            Requirement::OneUnit if unfit.first()?.starts_with(|c: char| c.is_ascii_digit()) => (
                unlike(&Literal::from_f64(0.0), &unfit)?,
                "if they are times, give the number a unit, as in `> 2s`",
            ),
            _ => (unlike(&Literal::from_f64(0.0), &unfit)?, "no number is read at their steps"),
        };
        let cause = format!("`{}` has values {how}", spelt(attribute));
        Some(Doubt::new(mention, attribute, Diagnostic::warning(mention.span, cause).hint(hint)))
    }

    /// The doubt about the text on the right side of a comparison.
    pub(super) fn text(
        &mut self,
        mention: &Mention,
        test: &Comparison,
        (text, span): (&str, Span),
        named: &HashSet<&str>,
    ) -> Option<Doubt> {
        let (attribute, shown) = (test.attribute.as_str(), spelt(&test.attribute));
        if self.known.contains(text) || !self.data.has_attribute(attribute) {
            return None;
        }
        let is_equality = test.relation.is_equality();
        let warning = |cause: String| Diagnostic::warning(span, cause);
        if let Some(number) = Decimal::parse(text).filter(|_| !is_equality) {
            let fix = number.to_string();
            let value = Option::clone(&self.data.misordered(self.session, test, number))?;
            let (text_shown, value) = (brief(text), brief(&value));
            let cause =
                format!("{text_shown} and {value} have another order as texts than as numbers");
            return Some(Doubt::new(mention, text, warning(cause).suggest(Some(fix))));
        }
        let never = |but: String| warning(format!("`{shown}` is never {}, but {but}", brief(text)));
        let warning = match &*self.data.find_value(self.session, attribute, text) {
            ValueMatch::Exact(others) => {
                let other = others.iter().find(|it| is_equality && !named.contains(it.as_str()))?;
                warning(format!("the data spells {} also as {}", brief(text), brief(other)))
                    .hint("if they are one value, compare with both")
            }
            ValueMatch::Near(near) if is_equality => {
                never(format!("it can be {}", brief(near))).suggest(Some(quoted(near)))
            }
            _ if self.data.has_attribute(text) => {
                let attribute = match self.program.spell(text) {
                    plain if plain == text => plain,
                    _ => format!("this.{}", spelt(text)),
                };
                never("an attribute has that name".into()).suggest(Some(attribute))
            }
            _ => return None,
        };
        Some(Doubt::new(mention, text, warning))
    }

    /// The doubt about attributes that `formula` compares or combines although their values are
    /// incompatible.
    pub(super) fn incompatible_values(&self, formula: &Formula) -> Option<Doubt> {
        let column = |name: &str| {
            self.data.columns(name).map(|it| it.1).next().filter(|_| !self.known.contains(name))
        };
        let name = |operand: Operand<'_>| formula[operand.node].attribute().unwrap_or_default();
        let has = |operand: Operand<'_>| {
            let values = operand.sample.map(|it| format!("values such as {}", brief(it)));
            format!("`{}` has {}", spelt(name(operand)), values.unwrap_or("bare numbers".into()))
        };
        let (operand, cause, hint) = match units::first_conflict(formula, column)? {
            Conflict::Incompatible(a, b) => (
                b,
                format!("{}, but {}", has(a), has(b)),
                "to bring them to one unit, multiply one, as in `* 1ms` or `* 1000`",
            ),
            Conflict::OrderedAsText(it) => {
                (it, format!("{}, which are ordered as text", has(it)), DATE_ORDER)
            }
        };
        let mention = self.mentions.iter().find(|it| it.node() == formula[operand.node])?;
        Some(Doubt::new(
            mention,
            name(operand),
            Diagnostic::warning(mention.span, cause).hint(hint),
        ))
    }
}

/// Describes how the `odd` values differ from `literal`, with one or two examples.
fn unlike(literal: &Literal, odd: &[&String]) -> Option<String> {
    let unit = |value: &&&String| Amount::split(value).map(|amount| amount.unit.to_owned());
    let example = brief(odd.iter().find(|value| unit(value).is_none()).or(odd.first())?);
    let has_units = odd.iter().all(|value| unit(&value).is_some());
    Some(match literal {
        Literal::Truth(_) => format!("that are neither true nor false, such as {example}"),
        Literal::Seconds(_) => format!("that are not lengths of time, such as {example}"),
        Literal::Share(_) => format!("that are not percentages, such as {example}"),
        _ if !has_units => format!("that are not numbers, such as {example}"),
        _ => match odd.iter().find(|value| unit(value) != unit(&&odd[0])) {
            Some(other) => format!("in different units, such as {example} and {}", brief(other)),
            None => format!("that are not numbers in one unit, such as {example}"),
        },
    })
}
