//! Numbers as people write them, `1.234,5` or `$1,234.50`, respelt as `1234.5` and `$1234.50`.

use hashbrown::HashMap;
use spoor_model::AttributeId;
use spoor_model::number::Amount;

use crate::error::{Error, Topic, shown};
use crate::reading::Reading;

/// A longer value is not looked at.
const VALUE_BYTES: usize = 48;

/// Marks that only ever group digits.
const SPACERS: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];

pub(super) struct Decimals {
    suggests_comma: bool,
    /// Whether people wrote the bare numbers too. Elsewhere only those with a unit are respelt.
    is_all_text: bool,
    /// By attribute key.
    columns: Vec<Evidence>,
    /// The values that some decimal mark would respell, in order of first sight.
    candidates: Vec<Candidate>,
    is_candidate: hashbrown::HashSet<AttributeId>,
}

/// What the values that can be read in only one way have shown.
#[derive(Clone, Copy, Default)]
struct Evidence {
    point: bool,
    comma: bool,
    /// Digits and marks that are no number, such as the list `1,2,3` or the date `1.2.2024`.
    other: bool,
}

impl Evidence {
    fn mark(self) -> Option<char> {
        (self.point != self.comma).then_some(if self.point { '.' } else { ',' })
    }
}

struct Candidate {
    key: u32,
    id: AttributeId,
    line: u32,
    text: Box<str>,
}

impl Decimals {
    pub(super) fn new(suggests_comma: bool, is_all_text: bool) -> Self {
        Self {
            suggests_comma,
            is_all_text,
            columns: Vec::new(),
            candidates: Vec::new(),
            is_candidate: Default::default(),
        }
    }

    #[inline]
    pub(super) fn observe(&mut self, key: u32, id: AttributeId, text: &str, line: u32) {
        if text.len() <= VALUE_BYTES && !text.bytes().all(|byte| byte.is_ascii_digit()) {
            self.weigh(key, id, text, line);
        }
    }

    fn weigh(&mut self, key: u32, id: AttributeId, text: &str, line: u32) {
        let digits = match Amount::split(text) {
            Some(amount) => amount.digits,
            None if self.is_all_text => text,
            None => return,
        };
        self.columns.resize(self.columns.len().max(key as usize + 1), Evidence::default());
        let column = &mut self.columns[key as usize];
        let [by_point, by_comma] = ['.', ','].map(|mark| is_number(digits, mark));
        match (by_point, by_comma) {
            (false, false) => {
                column.other |= text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
            }
            (true, false) => column.point = true,
            // Dots alone prove nothing: 192.168.100.200 is no number.
            (false, true) => column.comma |= digits.contains(','),
            (true, true) => {}
        }
        let changes = |mark| !digits.chars().all(|c| respell(c, mark) == Some(c));
        if (by_point && changes('.') || by_comma && changes(',')) && self.is_candidate.insert(id) {
            self.candidates.push(Candidate { key, id, line, text: text.into() });
        }
    }

    /// For each value that is respelt, the id of the new spelling. A value that could be two
    /// numbers stays as it is, and leaves a question.
    pub(super) fn finish(self, reading: &mut Reading<'_>) -> HashMap<AttributeId, AttributeId> {
        let numeric = || self.columns.iter().filter(|column| !column.other);
        let file = Evidence {
            point: numeric().any(|column| column.point),
            comma: numeric().any(|column| column.comma),
            other: false,
        };
        let mut respelt = HashMap::new();
        let mut is_asked = vec![false; self.columns.len()];
        for Candidate { key, id, line, text } in &self.candidates {
            let (column, amount) = (self.columns[*key as usize], Amount::split(text));
            let (before, digits, after) =
                amount.map_or(("", &**text, ""), |it| (it.before, it.digits, it.after));
            let settled = reading.options.decimal.or(column.mark());
            let mark = match ['.', ','].map(|mark| is_number(digits, mark)) {
                _ if column.other && reading.options.decimal.is_none() => continue,
                [true, false] => '.',
                [false, true] if digits.contains(',') || settled == Some(',') => ',',
                [true, true] if !digits.contains(['.', ',']) => '.',
                [true, true] => match settled {
                    Some(mark) => mark,
                    None if self.implies_point(file, digits, amount) => '.',
                    None => {
                        if !std::mem::replace(&mut is_asked[*key as usize], true) {
                            let name = reading.builder.attribute_name(*key).into();
                            reading.ask(Topic::Numbers(name), question(text, digits).at(*line));
                        }
                        continue;
                    }
                },
                _ => continue,
            };
            if mark == ',' {
                reading.detail("decimal", "comma");
            }
            let spelt = format!("{before}{}{after}", respelt_digits(digits, mark));
            respelt.insert(*id, reading.attribute(*key, &spelt));
        }
        respelt
    }

    /// Whether the point is the decimal mark in `1.250` or `1,250`, when its column does not say.
    /// Commas elsewhere in the `file` never settle that, as they may be lists such as `1,2`.
    fn implies_point(&self, file: Evidence, digits: &str, amount: Option<Amount<'_>>) -> bool {
        // Money seldom has three decimals: `$1,250` is a thousand, and `1.250 €` may be.
        let money = amount.filter(|amount| amount.is_money());
        let is_usual = match digits.contains(',') {
            true => money.is_some_and(|money| money.before.contains(money.unit)),
            false => money.is_none(),
        };
        !file.comma && (file.point || is_usual && !self.suggests_comma)
    }
}

fn question(text: &str, digits: &str) -> Error {
    let [one, other] = ['.', ','].map(|mark| respelt_digits(digits, mark));
    Error::new(format!("cannot tell whether {} is {one} or {other}", shown(text)))
        .hint(format!("set the `decimal` option to `point` for {one}, or to `comma` for {other}"))
}

/// Whether `text` is a number with this decimal mark, whose digits may be grouped.
fn is_number(text: &str, mark: char) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let text = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    let text = match text.split_once(['e', 'E']) {
        Some((text, exponent)) if exponent.parse::<i16>().is_ok() => text,
        _ => text,
    };
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, "0"));
    if fraction.is_empty() || !is_digits(fraction) || text.is_empty() {
        return false;
    }
    let Some(spacer) = whole.chars().find(|c| !c.is_ascii_digit()) else { return true };
    let lengths =
        || whole.split(spacer).map(|group| if is_digits(group) { group.len() } else { 0 });
    // In India, groups before the last have two digits.
    (SPACERS.contains(&spacer) || matches!(spacer, '.' | ','))
        && !whole.starts_with('0')
        && lengths().next().is_some_and(|first| (1..=3).contains(&first))
        && lengths().skip(1).all(|length| length == 3 || length == 2 && spacer == ',')
        && lengths().next_back() == Some(3)
}

fn respelt_digits(digits: &str, mark: char) -> String {
    digits.chars().filter_map(|c| respell(c, mark)).collect()
}

/// What becomes of a character of a number. Those that group digits are dropped.
fn respell(c: char, mark: char) -> Option<char> {
    match c {
        _ if c == mark => Some('.'),
        '−' => Some('-'),
        _ => (c.is_ascii_alphanumeric() || matches!(c, '+' | '-')).then_some(c),
    }
}
