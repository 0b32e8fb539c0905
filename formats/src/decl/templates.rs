//! Declare's templates, and what their conditions apply to.

use std::fmt;

use spoor_model::limits;

use crate::error::{Error, nearest, shown};

#[derive(Clone, Copy)]
pub(super) struct Template {
    /// The name as `.decl` files spell it, without the count.
    pub(super) title: &'static str,
    pub(super) activation: Activation,
    /// The count of a template that counts occurrences, such as `Existence2`.
    pub(super) count: Option<usize>,
}

/// What activates a template, and where it then looks for a target.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activation {
    /// The template has one argument.
    Only,
    /// Both arguments are activations, and there is no target.
    Both,
    /// The first argument activates. Its target comes later, or anywhere with [`Reach::Trace`].
    First(Reach),
    /// The second argument activates, and its target comes earlier.
    Second(Reach),
    /// Each argument is the other's target.
    Mutual(Reach),
}

/// How far from its activation a target may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Trace,
    /// Anywhere on one side of the activation.
    Side,
    /// No further than the next activation.
    Alternate,
    /// At the neighbouring step.
    Chain,
}

const COUNTING: [&str; 3] = ["Existence", "Absence", "Exactly"];

const OTHERS: [(&str, Activation); 23] = {
    use Activation::{Both, First, Mutual, Only, Second};
    use Reach::{Alternate, Chain, Side, Trace};
    [
        ("Init", Only),
        ("End", Only),
        ("Choice", Both),
        ("Exclusive Choice", Both),
        ("Responded Existence", First(Trace)),
        ("Co-Existence", Mutual(Trace)),
        ("Response", First(Side)),
        ("Alternate Response", First(Alternate)),
        ("Chain Response", First(Chain)),
        ("Precedence", Second(Side)),
        ("Alternate Precedence", Second(Alternate)),
        ("Chain Precedence", Second(Chain)),
        ("Succession", Mutual(Side)),
        ("Alternate Succession", Mutual(Alternate)),
        ("Chain Succession", Mutual(Chain)),
        ("Not Responded Existence", First(Trace)),
        ("Not Co-Existence", Mutual(Trace)),
        ("Not Response", First(Side)),
        ("Not Precedence", Second(Side)),
        ("Not Succession", Mutual(Side)),
        ("Not Chain Response", First(Chain)),
        ("Not Chain Precedence", Second(Chain)),
        ("Not Chain Succession", Mutual(Chain)),
    ]
};

/// The largest count. Each occurrence adds a level of brackets to the formula.
const MOST_OCCURRENCES: usize = limits::NESTING / 2;

impl Template {
    /// The templates that a spec can call by name.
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

    /// Whether the template forbids a target instead of requiring it.
    pub(super) fn is_negative(self) -> bool {
        self.title.starts_with("Not ")
    }

    /// The template's name in a spec.
    pub(super) fn name(self) -> String {
        self.to_string().replace([' ', '-'], "_").to_lowercase()
    }
}

/// The name as `.decl` files spell it.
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
