//! Declare's templates, and what their conditions apply to.

use std::fmt;

use spoor_model::limits;

use crate::error::{Error, nearest, shown};

#[derive(Clone, Copy)]
pub(super) struct Template {
    /// As files spell it, without its count.
    pub(super) title: &'static str,
    pub(super) activation: Activation,
    /// For those that count occurrences, as `Existence2` does.
    pub(super) count: Option<usize>,
}

/// The arguments that the first condition is about. The second is about the other one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activation {
    /// There is one argument.
    Only,
    First,
    Second,
    /// Both, with no target.
    Both,
    /// Each is the other's target.
    Mutual,
}

const COUNTING: [&str; 3] = ["Existence", "Absence", "Exactly"];

const OTHERS: [(&str, Activation); 23] = [
    ("Init", Activation::Only),
    ("End", Activation::Only),
    ("Choice", Activation::Both),
    ("Exclusive Choice", Activation::Both),
    ("Responded Existence", Activation::First),
    ("Co-Existence", Activation::Mutual),
    ("Response", Activation::First),
    ("Alternate Response", Activation::First),
    ("Chain Response", Activation::First),
    ("Precedence", Activation::Second),
    ("Alternate Precedence", Activation::Second),
    ("Chain Precedence", Activation::Second),
    ("Succession", Activation::Mutual),
    ("Alternate Succession", Activation::Mutual),
    ("Chain Succession", Activation::Mutual),
    ("Not Responded Existence", Activation::First),
    ("Not Co-Existence", Activation::Mutual),
    ("Not Response", Activation::First),
    ("Not Precedence", Activation::Second),
    ("Not Succession", Activation::Mutual),
    ("Not Chain Response", Activation::First),
    ("Not Chain Precedence", Activation::Second),
    ("Not Chain Succession", Activation::Mutual),
];

/// Each occurrence past these takes one more bracket.
const MOST_OCCURRENCES: usize = limits::NESTING / 2;

impl Template {
    /// Those that a spec can call by name.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let counting = COUNTING.into_iter().zip([3, 3, 2]).flat_map(|(title, most)| {
            (1..=most).map(move |n| Self { title, activation: Activation::Only, count: Some(n) })
        });
        counting.chain(OTHERS.map(|(title, activation)| Self { title, activation, count: None }))
    }

    /// Reads a title in any letter case, with or without its spaces and hyphens.
    pub(super) fn parse(text: &str) -> Result<Self, Error> {
        let letters = |text: &str| text.replace([' ', '-', '_'], "").to_lowercase();
        let title = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let (wanted, digits) = (letters(title), &text[title.len()..]);
        let found = Self::all().find(|template| letters(template.title) == wanted);
        match found {
            Some(template) if digits.is_empty() => Ok(template),
            Some(template) if template.count.is_some() => match digits.parse() {
                Ok(count @ 1..=MOST_OCCURRENCES) => Ok(Self { count: Some(count), ..template }),
                _ => Err(Error::new(format!(
                    "the count in {} must be from 1 to the limit of {MOST_OCCURRENCES}",
                    shown(text)
                ))),
            },
            _ => {
                let nearest = nearest(title, Self::all().map(|template| template.title));
                let error = Error::new(format!("{} is not a Declare template", shown(text)));
                Err(match nearest {
                    Some(title) => error.hint(format!("did you mean `{title}`?")),
                    None => error,
                })
            }
        }
    }

    pub(super) fn arity(self) -> usize {
        if self.activation == Activation::Only { 1 } else { 2 }
    }

    /// Its name in a spec.
    pub(super) fn name(self) -> String {
        self.to_string().replace([' ', '-'], "_").to_lowercase()
    }
}

/// As files spell it.
impl fmt::Display for Template {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            Some(count) if count > 1 || self.title == "Exactly" => {
                write!(out, "{}{count}", self.title)
            }
            _ => out.write_str(self.title),
        }
    }
}
