//! The grammar of the lines in `traces` and `automaton` blocks.

use chumsky::prelude::*;
use spoor_model::Binary;

use super::atoms::{Rule, checked, listed, name, number, soft_keyword};
use super::waits::{plain, wait};
use crate::syntax::{Attribute, AutomatonLine, AutomatonLineKind, Name, Step, Target, TraceLine};
use crate::{Kind, Number, Unit};

pub(super) fn trace_line(text: &str) -> Rule<'_, TraceLine> {
    let label = select! { Kind::Plus => true, Kind::Minus => false };
    let title = name(text).then(attributes(text)).then_ignore(just(Kind::Colon));
    let gap = just(Kind::After).ignore_then(checked(number(text), Number::nanos)).or_not();
    let step = symbol(text).then(attributes(text)).then(gap.clone());
    let step = step.map_with(|((propositions, attributes), gap), extra| Step {
        span: extra.span(),
        propositions,
        attributes,
        gap,
    });
    let ends = just(Kind::Ends).ignore_then(gap);
    let steps = step.labelled("a step").separated_by(just(Kind::Semicolon)).at_least(1).collect();
    let body = choice((
        ends.clone().map(|end_gap| (Vec::new(), end_gap)),
        steps.then(just(Kind::Semicolon).ignore_then(ends).or_not().map(Option::flatten)),
    ));
    (label.or_not().then(title.or_not()).then(body.labelled("a step")))
        .map_with(|((label, title), (steps, end_gap)), extra| {
            let (name, attributes) = title.unzip();
            TraceLine {
                span: extra.span(),
                label,
                name,
                attributes: attributes.unwrap_or_default(),
                steps,
                end_gap,
            }
        })
        .boxed()
}

pub(super) fn automaton_line(text: &str) -> Rule<'_, AutomatonLine> {
    let on = symbol(text).map(Some).or(just(Kind::Underscore).to(None)).labelled("a symbol");
    let to = just(Kind::Binary(Binary::Implies))
        .ignore_then(name(text))
        .then_ignore(soft_keyword(text, "`on`"));
    let target = to
        .then(on)
        .map(|(to, symbol)| Target::State { to, symbol })
        .or(just(Kind::Ends).to(Target::Ends));
    let edge = (name(text).then(target))
        .then(prob(text))
        .then(wait(text).or_not())
        .map(|(((from, target), prob), wait)| AutomatonLineKind::Edge { from, target, prob, wait });
    let tick = checked(number(text), Number::nanos);
    let symbols = symbol(text).separated_by(just(Kind::Comma)).at_least(1).collect();
    choice((
        edge,
        count(text),
        soft_keyword(text, "`start`").ignore_then(name(text)).map(AutomatonLineKind::Start),
        soft_keyword(text, "`clock`").ignore_then(tick).map(AutomatonLineKind::Clock),
        soft_keyword(text, "`symbols`").ignore_then(symbols).map(AutomatonLineKind::Symbols),
    ))
    .map_with(|kind, extra| AutomatonLine { span: extra.span(), kind })
    .boxed()
}

fn count(text: &str) -> Rule<'_, AutomatonLineKind> {
    let factor = checked(number(text), |number| {
        let whole = number.count().and_then(|count| u32::try_from(count).ok());
        whole.ok_or("a count is a whole number, from 0 to 4294967295")
    });
    let multiple = factor.then(just(Kind::Star).ignore_then(symbol(text)).or_not());
    let term = multiple.or(symbol(text).map(|symbol| (1, Some(symbol))));
    let relation = select! { Kind::Relation(relation) => relation }.labelled("`==`, `<=` or `>=`");
    (soft_keyword(text, "`count`").ignore_then(symbol(text)).then(relation))
        .then(term.separated_by(just(Kind::Plus)).at_least(1).collect())
        .then(prob(text))
        .map(|(((symbol, relation), terms), prob)| AutomatonLineKind::Count {
            symbol,
            relation,
            terms,
            prob,
        })
        .boxed()
}

fn prob(text: &str) -> Rule<'_, f64> {
    soft_keyword(text, "`prob`")
        .ignore_then(plain(text, "a probability has no unit of time"))
        .boxed()
}

/// The propositions of one step.
fn symbol(text: &str) -> Rule<'_, Vec<Name>> {
    name(text)
        .map(|name| vec![name])
        .or(listed(Kind::OpenBrace, name(text), Kind::CloseBrace))
        .boxed()
}

fn attributes(text: &str) -> Rule<'_, Box<[Attribute]>> {
    // A plain number keeps its digits, which may be an id too long for a float.
    let digits = number(text).map_with(|number, extra| match number.unit {
        Unit::Plain => text[extra.span().range()].split_whitespace().collect(),
        _ => number.value.to_string(),
    });
    let truth = select! { Kind::True => "true".to_owned(), Kind::False => "false".to_owned() };
    let value = choice((name(text).map(|name| name.text), digits, truth)).labelled("a value");
    let attribute = name(text)
        .then_ignore(just(Kind::Colon))
        .then(value)
        .map(|(name, value)| Attribute { name, value });
    listed(Kind::OpenParen, attribute, Kind::CloseParen)
        .or_not()
        .map(|attributes| attributes.unwrap_or_default().into_boxed_slice())
        .boxed()
}
