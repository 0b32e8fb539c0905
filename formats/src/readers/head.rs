//! The start of a file, from which its format is detected.

use crate::json::Object;
use crate::options::Options;

/// How many lines are examined.
const LINES: usize = 50;

pub(crate) struct Head<'a> {
    /// The text, without leading whitespace.
    pub(crate) text: &'a str,
    /// The first object, if the file is JSON. For a list, this is its first element.
    pub(crate) object: Object<'a>,
    pub(crate) options: &'a Options,
}

/// How well a file fits a format. The file's extension outranks `Likely`, but not `Sure`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    No,
    Likely,
    Sure,
}

impl<'a> Head<'a> {
    /// The first few lines that are not blank.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.text.lines().map(str::trim).filter(|line| !line.is_empty()).take(LINES)
    }

    pub(crate) fn first_line(&self) -> &'a str {
        self.lines().next().unwrap_or_default()
    }
}

impl Fit {
    pub(crate) fn sure_if(fits: bool) -> Self {
        if fits { Self::Sure } else { Self::No }
    }

    pub(crate) fn likely_if(fits: bool) -> Self {
        if fits { Self::Likely } else { Self::No }
    }
}
