//! Classifies an attribute as numeric or categorical, or as one to leave out because it differs
//! between any two logs anyway, such as a date or an id.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use spoor_model::number::Amount;
use spoor_model::spelling::SECOND;
use spoor_model::{Decimal, Value, Values};

use crate::changes::change::{LeftOut, Scale};
use crate::changes::logs::{Logs, Side};

/// Words that reveal an attribute's kind when they end its name.
const DATE_WORDS: &str = "date datetime timestamp ts day weekday week month year";
const ID_WORDS: &str = "id uid uuid guid";
/// Words that mark the id of one run or request, whatever its values. They also count when one of
/// [`ID_WORDS`] follows them.
const RUN_WORDS: &str = "pid ppid tid traceid spanid hash sha commit build run batch session token \
    variant";
const COUNTER_WORDS: &str = "seq seqno sequence serial index idx offset counter lineno uptime";
const CATEGORY_WORDS: &str = "status code errno level severity type kind class category group \
    resource user version port region zone";

/// How many values on each side are checked for being dates or hashes.
const SAMPLED: usize = 20;
/// An attribute with at most this many distinct values may hold codes that look like numbers.
const FEW_VALUES: usize = 12;
/// A value is common if at least this many units have it, and a tenth of those with any value.
const COMMON_UNITS: usize = 10;

const BYTE_UNITS: [(&str, f64); 9] = [
    ("B byte bytes", 1.0),
    ("kB KB", 1e3),
    ("MB", 1e6),
    ("GB", 1e9),
    ("TB", 1e12),
    ("KiB Ki", (1_u64 << 10) as f64),
    ("MiB Mi", (1_u64 << 20) as f64),
    ("GiB Gi", (1_u64 << 30) as f64),
    ("TiB Ti", (1_u64 << 40) as f64),
];

#[derive(Debug, PartialEq)]
pub(super) enum Kind {
    Categories,
    /// Most of the attribute's values are numbers. The others, such as `timeout`, are categories.
    Numbers(Scale),
}

pub(super) fn kind(name: &str, values: &[Values; 2], logs: &Logs<'_>) -> Result<Kind, LeftOut> {
    let (rest, word) = split_last_word(name);
    let is_named = |words: &str| has_word(words, &word);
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
    } else if !is_rate
        && (is_named(RUN_WORDS)
            || is_named(ID_WORDS) && has_word(RUN_WORDS, &split_last_word(rest).1))
    {
        return Err(LeftOut::Identifier);
    } else if !is_rate && is_named(ID_WORDS) || looks(&|_, text| is_hash(text)) {
        let recurs = are_few_and_shared(values) || has_common_value(values, logs);
        return if recurs { Ok(Kind::Categories) } else { Err(LeftOut::Identifier) };
    } else if is_named(COUNTER_WORDS) {
        return Err(LeftOut::Counter);
    }
    let is_category = is_named(CATEGORY_WORDS);
    match if is_category { None } else { scale(values)? } {
        None if are_disjoint_names(values, is_category) && !has_common_value(values, logs) => {
            Err(LeftOut::Identifier)
        }
        None => Ok(Kind::Categories),
        Some(scale) if is_counter(values, &scale, logs) => Err(LeftOut::Counter),
        Some(Scale::Plain) if are_codes(values) => Ok(Kind::Categories),
        Some(scale) => Ok(Kind::Numbers(scale)),
    }
}

/// The number in `value`, if it has one on this `scale`.
pub(super) fn number(value: Value<'_>, scale: &Scale) -> Option<f64> {
    let (number, amount) = read(value)?;
    match (amount, scale) {
        (Some(amount), _) => convert(number, amount, scale),
        (None, Scale::Plain) => Some(number),
        // A price may lack its currency, and a zero any unit.
        (None, Scale::Unit(unit)) if is_money(unit) => Some(number),
        (None, _) => (number == 0.0).then_some(0.0),
    }
}

/// Converts `number` from the unit of `amount` to `scale`.
fn convert(number: f64, amount: Amount<'_>, scale: &Scale) -> Option<f64> {
    match scale {
        Scale::Plain => None,
        Scale::Seconds => amount.time_unit().map(|unit| number * unit as f64 / SECOND as f64),
        Scale::Bytes => {
            BYTE_UNITS.iter().find(|it| has_word(it.0, amount.unit)).map(|it| number * it.1)
        }
        Scale::Unit(unit) => (unit == amount.unit).then_some(number),
    }
}

fn is_money(unit: &str) -> bool {
    Amount::split(&format!("1 {unit}")).is_some_and(Amount::is_money)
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

/// The scale of an attribute's numbers, or `None` if it is not mostly numbers. Nine in ten of each
/// side's numbers must fit the scale.
fn scale(values: &[Values; 2]) -> Result<Option<Scale>, LeftOut> {
    let (mut numbers, mut units) = ([0; 2], BTreeMap::new());
    for (side, values) in values.iter().enumerate() {
        for (_, amount) in values.iter().filter_map(|it| read(it.1)) {
            numbers[side] += 1;
            amount.into_iter().for_each(|it| units.entry(it.unit).or_insert((it, 0)).1 += 1);
        }
    }
    if 2 * (numbers[0] + numbers[1]) <= values[0].filled() + values[1].filled() {
        return Ok(None);
    }
    let Some(&(usual, _)) = units.values().max_by_key(|it| it.1) else {
        return Ok(Some(Scale::Plain));
    };
    // Alone, `m` may be metres.
    let is_metres = units.len() == 1 && usual.unit == "m";
    let scale = [Scale::Seconds, Scale::Bytes]
        .into_iter()
        .find(|scale| !is_metres && convert(1.0, usual, scale).is_some())
        .unwrap_or_else(|| Scale::Unit(usual.unit.into()));
    let fits = |scale: &Scale| {
        values.iter().zip(numbers).all(|(values, numbers)| {
            10 * values.iter().filter(|it| number(it.1, scale).is_some()).count() >= 9 * numbers
        })
    };
    Ok(match [scale, Scale::Plain].into_iter().find(fits) {
        Some(scale) => Some(scale),
        _ if values.iter().all(|values| few(values).is_some()) => None,
        _ => return Err(LeftOut::MixedUnits),
    })
}

/// The distinct values, if there are at most [`FEW_VALUES`].
fn few(values: &Values) -> Option<HashSet<Value<'_>>> {
    let mut distinct = HashSet::new();
    let are_few = values.iter().all(|it| !distinct.insert(it.1) || distinct.len() <= FEW_VALUES);
    are_few.then_some(distinct)
}

/// Whether the values are a few whole numbers, some on both sides, such as 200, 404 and 500.
fn are_codes(values: &[Values; 2]) -> bool {
    let [Some(before), Some(now)] = values.each_ref().map(few) else { return false };
    let is_whole = |&value: &Value<'_>| read(value).is_none_or(|it| it.0.fract() == 0.0);
    !before.is_disjoint(&now) && before.union(&now).all(is_whole)
}

/// Whether there are few values, and one side's are a subset of the other's, as with the ids of
/// three hosts.
fn are_few_and_shared(values: &[Values; 2]) -> bool {
    let [Some(before), Some(now)] = values.each_ref().map(few) else { return false };
    !before.is_disjoint(&now) && (before.is_subset(&now) || now.is_subset(&before))
}

/// Whether a side has a common value although most of its values occur in only one unit, as
/// `/login` is common among URLs.
fn has_common_value(values: &[Values; 2], logs: &Logs<'_>) -> bool {
    logs.sides.iter().zip(values).any(|(side, values)| {
        // For each value, the last unit that had it and the number of units that had it.
        let (mut seen, mut last_unit, mut units) = (HashMap::new(), None, 0);
        for (step, value) in values.iter() {
            let unit = Some(side.unit(step as usize));
            units += usize::from(std::mem::replace(&mut last_unit, unit) != unit);
            let (last, count) = seen.entry(value).or_insert((None, 0));
            *count += usize::from(std::mem::replace(last, unit) != unit);
        }
        2 * seen.values().filter(|it| it.1 == 1).count() > seen.len()
            && seen.values().any(|it| it.1 >= COMMON_UNITS.max(units / 10))
    })
}

/// Whether the sides have nearly disjoint values, which are many or contain digits, like
/// `worker-7f3`. Digits are ignored if the attribute's name marks it as a category (`is_category`),
/// since 200 and 204 can give way to 500 and 503.
fn are_disjoint_names(values: &[Values; 2], is_category: bool) -> bool {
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

/// Whether, on each side, the value nearly always moves in one direction from unit to unit, or
/// nearly always goes up by 1 within a unit.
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

fn has_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// Splits `request_id`, `requestId` or `request.ID` into `request` and `id`.
fn split_last_word(name: &str) -> (&str, String) {
    let word = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or(name);
    let mut pairs = word.char_indices().rev().zip(word.chars().rev().skip(1));
    let hump = pairs.find(|((_, c), before)| c.is_uppercase() && before.is_lowercase());
    let (rest, word) = name.split_at(name.len() - word.len() + hump.map_or(0, |((at, _), _)| at));
    (rest.trim_end_matches(|c: char| !c.is_alphanumeric()), word.to_lowercase())
}

/// Whether `text` is a date in the log's format or in ISO 8601, or contains a time of day.
fn is_date(side: &Side<'_>, text: &str) -> bool {
    let is_time = |it: &[u8]| matches!(it, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':']);
    let is_number = Decimal::approximate(text).is_some();
    let has_year = text.len() == 8 && (text.starts_with("19") || text.starts_with("20"));
    text.as_bytes().windows(5).any(is_time)
        || (!is_number || has_year) && side.set.calendar().instant(text).is_some()
}

/// Whether `text` is a UUID or a long hexadecimal number.
fn is_hash(text: &str) -> bool {
    let digits = text.trim_start_matches("0x");
    digits.len() >= 12
        && digits.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        && digits.contains(|c: char| c.is_ascii_alphabetic())
}
