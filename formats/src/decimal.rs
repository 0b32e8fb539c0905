//! Normalises localised numbers: `1.234,5` becomes `1234.5`, and `$1,234.50` becomes `$1234.50`.

use std::cell::Cell;

use serde::{Deserialize, Serialize};
use spoor_model::number::{Amount, Fixed};
use spoor_model::{Value, Values};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, shown};
use crate::notes::Notes;
use crate::schema::Schema;
use crate::table::Table;

/// How many values of each column are sampled to detect the number format.
const SAMPLE: usize = 1_000;

/// A value longer than this is never treated as a number.
const VALUE_BYTES: usize = 48;

/// Thousands separators that are never a decimal mark.
const SPACERS: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];

/// A log's number format, as detected from the options and the first rows of its files.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct NumberFormat {
    given: Option<char>,
    suggests_comma: bool,
    /// Whether numbers without a unit may be localised too. If not, only numbers with a unit are
    /// normalised.
    is_all_text: bool,
    evidence: Evidence,
}

/// The decimal marks that have been seen in unambiguous values.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    point: bool,
    comma: bool,
    /// Whether some digits and marks were no number, such as the list `1,2,3` or the date
    /// `1.2.2024`.
    other: bool,
}

/// A value, split into its digits and the text before and after them.
struct Parts<'a> {
    before: &'a str,
    digits: &'a str,
    after: &'a str,
    amount: Option<Amount<'a>>,
}

enum Spelling {
    Unchanged,
    Plain(String),
    /// The value could be read as two different numbers.
    Ambiguous,
}

impl NumberFormat {
    /// Gathers evidence from the first rows of a file.
    pub(crate) fn observe(&mut self, table: &Table, schema: &Schema, notes: &mut Notes) {
        self.given = schema.options.decimal;
        self.suggests_comma |= schema.shape.suggests_comma;
        self.is_all_text |= schema.shape.is_written_by_people || self.given.is_some();
        for name in table.names().iter().filter(|name| !schema.uses(name)) {
            let texts = table.texts(&[name], "");
            let column = self.weigh(Evidence::default(), texts.iter().take(SAMPLE).map(|it| it.1));
            self.evidence.point |= column.point && !column.other;
            self.evidence.comma |= column.comma && !column.other;
        }
        if self.given.map_or(self.evidence.comma, |mark| mark == ',') {
            notes.detail("decimal", "comma");
        }
    }

    /// Normalises a column's numbers. Ambiguous values are left unchanged, and the first of them is
    /// returned as a question, with its row.
    pub(crate) fn normalise(self, values: Values) -> (Values, Option<(u32, Error)>) {
        self.normalise_more(values, &mut Evidence::default())
    }

    /// Like [`Self::normalise`], for a column's next values. It updates the `earlier` evidence.
    pub(crate) fn normalise_more(
        self,
        values: Values,
        earlier: &mut Evidence,
    ) -> (Values, Option<(u32, Error)>) {
        let has_full_width = values.texts().any(|text| narrowed(text).is_some());
        let values =
            if has_full_width { values.respelt(|it| narrowed(&it.text())) } else { values };
        let numbers = || self.is_all_text.then(|| values.numbers()).into_iter().flatten();
        let mut column = self.weigh(*earlier, values.texts());
        column.point |= numbers().any(|number| number.scale() > 0 && !may_be_grouped(number));
        *earlier = column;
        let spell = |value: Value<'_>| match value {
            Value::Number(number) if !may_be_grouped(number) => Spelling::Unchanged,
            _ => self.spell(&value.text(), column),
        };
        let changes = |value| !matches!(spell(value), Spelling::Unchanged);
        let grouped = || numbers().find(|&it| may_be_grouped(it)).map(Value::Number);
        let is_point = self.given.or(column.mark()) == Some('.');
        if !values.texts().map(Value::Text).any(changes)
            && (is_point || !grouped().is_some_and(changes))
        {
            return (values, None);
        }
        let has_question = Cell::new(false);
        let values = values.respelt(|value| match spell(value) {
            Spelling::Plain(text) => Some(text),
            Spelling::Unchanged => None,
            Spelling::Ambiguous => {
                has_question.set(true);
                None
            }
        });
        let mut open = values.iter().filter(|it| matches!(spell(it.1), Spelling::Ambiguous));
        let first = has_question.get().then(|| open.next()).flatten();
        let question = first.and_then(|(row, value)| {
            let text = value.text();
            Some((row, question(&text, self.parts(&text)?.digits)))
        });
        drop(open);
        (values, question)
    }

    fn parts(self, text: &str) -> Option<Parts<'_>> {
        if text.len() > VALUE_BYTES || !text.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let amount = Amount::split(text);
        let (before, digits, after) = match (amount, text.strip_suffix('-')) {
            (Some(amount), _) => (amount.before, amount.digits, amount.after),
            _ if !self.is_all_text => return None,
            // SAP writes the minus sign last.
            (None, Some(digits)) if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                ("-", digits, "")
            }
            (None, _) => ("", text, ""),
        };
        Some(Parts { before, digits, after, amount })
    }

    fn weigh<'a>(self, mut column: Evidence, texts: impl Iterator<Item = &'a str>) -> Evidence {
        for Parts { digits, amount, .. } in texts.filter_map(|text| self.parts(text)) {
            match ['.', ','].map(|mark| is_number(digits, mark)) {
                [false, false] => {
                    column.other |= amount.is_none()
                        && digits.bytes().all(|it| matches!(it, b'0'..=b'9' | b'.' | b','))
                }
                [true, false] => column.point = true,
                // Dots alone prove nothing: 192.168.100.200 is no number.
                [false, true] => column.comma |= digits.contains(','),
                [true, true] => {}
            }
        }
        column
    }

    fn spell(self, text: &str, column: Evidence) -> Spelling {
        let parts = self.parts(text).filter(|_| !column.other || self.given.is_some());
        let Some(Parts { before, digits, after, amount }) = parts else {
            return Spelling::Unchanged;
        };
        let settled = self.given.or(column.mark());
        let mark = match ['.', ','].map(|mark| is_number(digits, mark)) {
            [true, false] => '.',
            [false, true] if digits.contains(',') || settled == Some(',') => ',',
            [true, true] if !digits.contains(['.', ',']) => '.',
            [true, true] => match settled {
                Some(mark) => mark,
                None if self.implies_point(column, digits, amount) => '.',
                None => return Spelling::Ambiguous,
            },
            _ => return Spelling::Unchanged,
        };
        match [before, &respelt_digits(digits, mark), after].concat() {
            plain if plain == text => Spelling::Unchanged,
            plain => Spelling::Plain(plain),
        }
    }

    /// Whether the point is the decimal mark in `1.250` or `1,250`, when the column has no
    /// evidence. Commas elsewhere in the log never decide this, as they may be lists such as `1,2`.
    fn implies_point(self, column: Evidence, digits: &str, amount: Option<Amount<'_>>) -> bool {
        // Money seldom has three decimals: `$1,250` is a thousand, and `1.250 €` may be.
        let money = amount.filter(|amount| amount.is_money());
        let is_usual = match digits.contains(',') {
            true => money.is_some_and(|money| money.before.contains(money.unit)),
            false => money.is_none(),
        };
        !self.evidence.comma
            && !column.comma
            && (self.evidence.point || is_usual && !self.suggests_comma)
    }
}

impl Evidence {
    fn mark(self) -> Option<char> {
        (self.point != self.comma).then_some(if self.point { '.' } else { ',' })
    }
}

/// Converts a number in the full-width digits of East Asian keyboards to ASCII.
fn narrowed(text: &str) -> Option<String> {
    let is_full_width = !text.is_empty() && text.chars().all(|c| ('＋'..='９').contains(&c));
    let narrow = is_full_width.then(|| text.nfkc().collect::<String>());
    narrow.filter(|text| is_number(text, '.') || is_number(text, ','))
}

/// Whether the point in `number` could be a thousands separator, as in `1.250`.
fn may_be_grouped(number: Fixed) -> bool {
    number.scale() == 3 && (1_000..1_000_000).contains(&number.digits().abs())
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

/// Normalises one character of a number. Thousands separators are dropped.
fn respell(c: char, mark: char) -> Option<char> {
    match c {
        _ if c == mark => Some('.'),
        '−' => Some('-'),
        _ => (c.is_ascii_alphanumeric() || matches!(c, '+' | '-')).then_some(c),
    }
}
