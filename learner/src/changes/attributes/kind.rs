//! Tells whether an attribute holds numbers or categories, or differs between any two days anyway.

use hashbrown::{HashMap, HashSet};
use spoor_model::number::Amount;
use spoor_model::spelling::SECOND;
use spoor_model::{Decimal, Value, Values};

use crate::changes::change::{LeftOut, Scale};
use crate::changes::logs::{Logs, Side};

/// The last words of names that say what an attribute is.
const DATE_WORDS: &str = "date datetime timestamp ts day weekday week month year";
const ID_WORDS: &str = "id uid uuid guid pid ppid tid traceid spanid hash sha commit build run \
    batch session token variant";
const COUNTER_WORDS: &str = "seq seqno sequence serial index idx offset counter lineno uptime";
const CATEGORY_WORDS: &str = "status code errno level severity type kind class category group \
    resource user version port region zone";

/// Values on each side that are looked at for dates and hashes.
const SAMPLED: usize = 20;
/// So few different values may be codes, though they look like numbers.
const FEW_VALUES: usize = 12;

#[derive(Debug, PartialEq)]
pub(super) enum Kind {
    Categories,
    /// Most of its values are numbers. The others, such as `timeout`, are categories.
    Numbers(Scale),
}

pub(super) fn kind(name: &str, values: &[Values; 2], logs: &Logs<'_>) -> Result<Kind, LeftOut> {
    let word = last_word(name);
    let is_named = |words: &str| words.split(' ').any(|it| it == word);
    let looks = |test: &dyn Fn(&Side<'_>, &str) -> bool| {
        logs.sides.iter().zip(values).all(|(side, values)| {
            let passed = values.iter().take(SAMPLED).filter(|it| test(side, &it.1.text())).count();
            2 * passed >= values.filled().min(SAMPLED)
        })
    };
    // `per_day` and `cost_per_run` are rates.
    let is_rate = name.to_lowercase().split(['_', ' ', '-']).any(|word| word == "per");
    if !is_rate && is_named(DATE_WORDS) || looks(&is_date) {
        return Err(LeftOut::Date);
    } else if !is_rate && is_named(ID_WORDS) || looks(&|_, text| is_hash(text)) {
        return Err(LeftOut::Identifier);
    } else if is_named(COUNTER_WORDS) {
        return Err(LeftOut::Counter);
    }
    let is_category = is_named(CATEGORY_WORDS);
    match if is_category { None } else { scale(values)? } {
        None if are_replaced(values, is_category) => Err(LeftOut::Identifier),
        None => Ok(Kind::Categories),
        Some(scale) if is_counter(values, &scale, logs) => Err(LeftOut::Counter),
        Some(Scale::Plain) if are_codes(values) => Ok(Kind::Categories),
        Some(scale) => Ok(Kind::Numbers(scale)),
    }
}

/// The number in `value`, if it has one. Lengths of time are in seconds.
pub(super) fn number(value: Value<'_>, scale: &Scale) -> Option<f64> {
    let (number, amount) = read(value)?;
    let unit = amount.filter(|_| *scale == Scale::Seconds).and_then(Amount::time_unit);
    Some(unit.map_or(number, |unit| number * unit as f64 / SECOND as f64))
}

fn read(value: Value<'_>) -> Option<(f64, Option<Amount<'_>>)> {
    let text = match value {
        Value::Number(number) => return Some((number.to_f64(), None)),
        Value::Text(text) => text.trim(),
    };
    let with_unit = || {
        let amount = Amount::split(text)?;
        Some((Decimal::approximate(&amount.number())?, Some(amount)))
    };
    let plain = Decimal::approximate(text).map(|number| (number, None));
    // Sums of the numbers have to stay finite.
    plain.or_else(with_unit).filter(|it| it.0.abs() < 1e200)
}

/// What its numbers count, if most of its values are numbers.
fn scale(values: &[Values; 2]) -> Result<Option<Scale>, LeftOut> {
    let (mut numbers, mut has_bare, mut amounts) = (0, false, HashMap::new());
    for (number, amount) in values.iter().flat_map(Values::iter).filter_map(|it| read(it.1)) {
        numbers += 1;
        has_bare |= amount.is_none() && number != 0.0;
        amounts.extend(amount.map(|amount| (amount.unit, amount)));
    }
    let are_times = !has_bare && amounts.values().all(|amount| amount.time_unit().is_some());
    Ok(match Vec::from_iter(amounts.into_values())[..] {
        _ if 2 * numbers <= values[0].filled() + values[1].filled() => None,
        [] => Some(Scale::Plain),
        // Alone, `m` may be metres.
        [only] if only.is_money() || !has_bare && (!are_times || only.unit == "m") => {
            Some(Scale::Unit(only.unit.into()))
        }
        _ if are_times => Some(Scale::Seconds),
        _ if values.iter().all(|values| few(values).is_some()) => None,
        _ => return Err(LeftOut::MixedUnits),
    })
}

/// Its distinct values, if they are few.
fn few(values: &Values) -> Option<HashSet<Value<'_>>> {
    let mut distinct = HashSet::new();
    let are_few = values.iter().all(|it| !distinct.insert(it.1) || distinct.len() <= FEW_VALUES);
    are_few.then_some(distinct)
}

/// Whether it has a few whole numbers, some on both sides, as with 200, 404 and 500.
fn are_codes(values: &[Values; 2]) -> bool {
    let [Some(before), Some(now)] = values.each_ref().map(few) else { return false };
    let is_whole = |&value: &Value<'_>| read(value).is_none_or(|it| it.0.fract() == 0.0);
    !before.is_disjoint(&now) && before.union(&now).all(is_whole)
}

/// Whether each side has its own values, which are many or have digits, as with `worker-7f3`.
/// Digits say nothing if its name says that it `is_category`: 200 and 204 can give way to 500 and 503.
fn are_replaced(values: &[Values; 2], is_category: bool) -> bool {
    let has_digit =
        |(_, value): (u32, Value<'_>)| value.text().contains(|c: char| c.is_ascii_digit());
    let are_names = |values: &Values| {
        few(values).is_none_or(|distinct| {
            !is_category && distinct.len() > 1 && values.iter().all(has_digit)
        })
    };
    values.iter().all(are_names)
        && [0, 1].into_iter().all(|side| {
            let others: HashSet<_> = values[1 - side].iter().map(|it| it.1).collect();
            let shared = values[side].iter().filter(|it| others.contains(&it.1)).count();
            10 * shared < values[side].filled()
        })
}

/// Whether on each side it nearly always moves one way from unit to unit, or goes up by 1 within one.
fn is_counter(values: &[Values; 2], scale: &Scale, logs: &Logs<'_>) -> bool {
    let mostly = |some: usize, all: usize| all >= 5 && 10 * some >= 9 * all;
    logs.sides.iter().zip(values).filter(|it| it.1.filled() > 0).all(|(side, values)| {
        let mut numbers = values
            .iter()
            .filter_map(|(step, it)| Some((side.unit(step as usize), number(it, scale)?)));
        let Some((mut unit, mut first)) = numbers.next() else { return false };
        let (mut previous, mut ups, mut downs, mut increments, mut within) = (first, 0, 0, 0, 0);
        for (next_unit, number) in numbers {
            if next_unit == unit {
                within += 1;
                increments += usize::from(number == previous + 1.0);
            } else {
                ups += usize::from(number > first);
                downs += usize::from(number < first);
                (unit, first) = (next_unit, number);
            }
            previous = number;
        }
        mostly(ups.max(downs), ups + downs) || mostly(increments, within)
    })
}

/// `id`, of `request_id`, `requestId` or `request.ID`.
fn last_word(name: &str) -> String {
    let word = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or(name);
    let mut pairs = word.char_indices().rev().zip(word.chars().rev().skip(1));
    let hump = pairs.find(|((_, c), before)| c.is_uppercase() && before.is_lowercase());
    word[hump.map_or(0, |((at, _), _)| at)..].to_lowercase()
}

/// A date as the log or ISO 8601 writes one, or a text with a time of day in it.
fn is_date(side: &Side<'_>, text: &str) -> bool {
    let is_time = |it: &[u8]| matches!(it, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':']);
    let is_number = Decimal::approximate(text).is_some();
    let has_year = text.len() == 8 && (text.starts_with("19") || text.starts_with("20"));
    text.as_bytes().windows(5).any(is_time)
        || (!is_number || has_year) && side.set.calendar().instant(text).is_some()
}

/// A UUID, or a long hexadecimal number.
fn is_hash(text: &str) -> bool {
    let digits = text.trim_start_matches("0x");
    digits.len() >= 12
        && digits.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        && digits.contains(|c: char| c.is_ascii_alphabetic())
}
