//! The small parsers that the grammar's parts share.

use chumsky::input::MappedInput;
use chumsky::prelude::*;

use super::lexer::unquote;
use crate::syntax::Name;
use crate::{Kind, Number, Span, Token};

pub(super) type Tokens<'a> = MappedInput<'a, Kind, Span, &'a [Token]>;
pub(super) type ParseError<'a> = Rich<'a, Kind, Span>;
pub(super) type Extra<'a> = extra::Err<ParseError<'a>>;
pub(super) type Rule<'a, T> = Boxed<'a, 'a, Tokens<'a>, T, Extra<'a>>;

/// A bare name.
pub(super) fn word(text: &str) -> Rule<'_, Name> {
    just(Kind::Name)
        .to_span()
        .map(|span: Span| Name { text: text[span.range()].into(), span })
        .labelled("a name")
        .boxed()
}

pub(super) fn string(text: &str) -> Rule<'_, Name> {
    let name = |span: Span| Name { text: unquote(&text[span.range()]).unwrap_or_default(), span };
    just(Kind::String).to_span().map(name).labelled("a string").boxed()
}

/// A name, bare or quoted.
pub(super) fn name(text: &str) -> Rule<'_, Name> {
    word(text).or(string(text)).labelled("a name").boxed()
}

/// A word that is a keyword in this place only. `label` is the word in backticks.
pub(super) fn soft_keyword<'a>(text: &'a str, label: &'static str) -> Rule<'a, ()> {
    let wanted = label.trim_matches('`');
    just(Kind::Name)
        .to_span()
        .filter(move |span: &Span| &text[span.range()] == wanted)
        .ignored()
        .labelled(label)
        .boxed()
}

/// A number, which may be negative.
pub(super) fn number(text: &str) -> Rule<'_, Number> {
    let unsigned = just(Kind::Number)
        .to_span()
        .map(|span: Span| text[span.range()].parse().unwrap_or(Number::plain(0.0)));
    let signed = just(Kind::Minus).or_not().then(unsigned.labelled("a number"));
    signed
        .map(
            |(minus, number): (_, Number)| {
                if minus.is_some() { Number { value: -number.value, ..number } } else { number }
            },
        )
        .labelled("a number")
        .boxed()
}

/// A comma-separated list of `item`s between brackets.
pub(super) fn listed<'a, T: 'a>(
    open: Kind,
    item: impl Parser<'a, Tokens<'a>, T, Extra<'a>> + 'a,
    close: Kind,
) -> Rule<'a, Vec<T>> {
    item.separated_by(just(Kind::Comma))
        .allow_trailing()
        .collect()
        .delimited_by(just(open), just(close))
        .boxed()
}

/// Passes the output of `rule` through `convert`. An error from `convert` is reported, and parsing
/// continues.
pub(super) fn checked<'a, T: 'a, U: Default + 'a>(
    rule: impl Parser<'a, Tokens<'a>, T, Extra<'a>> + 'a,
    convert: impl Fn(T) -> Result<U, &'static str> + 'a,
) -> Rule<'a, U> {
    let validated = rule.validate(move |found, extra, emitter| {
        convert(found).unwrap_or_else(|message| {
            emitter.emit(Rich::custom(extra.span(), message));
            U::default()
        })
    });
    validated.boxed()
}
