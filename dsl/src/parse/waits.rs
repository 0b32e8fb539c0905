//! The grammar of an edge's wait.

use chumsky::prelude::*;
use spoor_model::automaton::{Distribution, Family};

use super::atoms::{Rule, checked, number, soft_keyword};
use crate::{Kind, Unit};

/// `mean 8s`, `wait FAMILY`, or `wait 30% FAMILY + 70% FAMILY`.
pub(super) fn wait(text: &str) -> Rule<'_, Distribution> {
    let share = plain(text, "a share has no unit of time: write `30% instant`");
    let part = share.or_not().map(|share| share.unwrap_or(1.0)).then(family(text));
    let bare = number(text).filter(|it| matches!(it.unit, Unit::Time(_)));
    let bare =
        checked(bare, |_| Err("say what kind of wait it is, as in `wait fixed(5s)` or `mean 5s`"));
    let part = part.or(bare.map(|()| (1.0, Family::INSTANT)));
    let parts = part.separated_by(just(Kind::Plus)).at_least(1).collect();
    choice((
        soft_keyword(text, "`mean`").ignore_then(mean(text)).map(Distribution::exponential),
        soft_keyword(text, "`wait`").ignore_then(parts).map(Distribution::mixture),
    ))
    .boxed()
}

fn family<'a>(text: &'a str) -> Rule<'a, Family> {
    let opens = |word| soft_keyword(text, word).then(just(Kind::OpenParen));
    let named =
        |word, value| soft_keyword(text, word).then(just(Kind::Colon)).ignore_then(value).boxed();
    let pair = |first: Rule<'a, f64>, second: Rule<'a, f64>| {
        let swapped = second.clone().then_ignore(just(Kind::Comma)).then(first.clone());
        first.then_ignore(just(Kind::Comma)).then(second).or(swapped.map(|(b, a)| (a, b)))
    };
    let median = seconds(text, "a median needs a unit: ns, us, ms, s, m, h, d or w");
    let shape = plain(text, "a shape has no unit of time");
    let sigma = plain(text, "a sigma has no unit of time");
    let with_numbers = choice((
        opens("`exponential`")
            .ignore_then(named("`mean`", mean(text)))
            .map(|mean| Family::Exponential { mean }),
        opens("`gamma`")
            .ignore_then(pair(named("`mean`", mean(text)), named("`shape`", shape)))
            .map(|(mean, shape)| Family::Gamma { mean, shape }),
        opens("`lognormal`")
            .ignore_then(pair(named("`median`", median), named("`sigma`", sigma)))
            .map(|(median, sigma)| Family::LogNormal { median, sigma }),
        opens("`fixed`")
            .ignore_then(seconds(text, "a fixed wait needs a unit: ns, us, ms, s, m, h, d or w"))
            .map(Family::Fixed),
    ));
    let instant = soft_keyword(text, "`instant`").to(Family::INSTANT);
    with_numbers.then_ignore(just(Kind::CloseParen)).or(instant).boxed()
}

fn mean(text: &str) -> Rule<'_, f64> {
    seconds(text, "a mean needs a unit: ns, us, ms, s, m, h, d or w")
}

/// Parses a duration. Any other number is reported with the message `error`.
fn seconds<'a>(text: &'a str, error: &'static str) -> Rule<'a, f64> {
    checked(number(text), move |it| {
        matches!(it.unit, Unit::Time(_)).then_some(it.value).ok_or(error)
    })
}

/// Parses a number or a percentage. A duration is reported with the message `error`.
pub(super) fn plain<'a>(text: &'a str, error: &'static str) -> Rule<'a, f64> {
    checked(number(text), move |it| {
        (!matches!(it.unit, Unit::Time(_))).then_some(it.value).ok_or(error)
    })
}
