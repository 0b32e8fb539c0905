//! The start of a file, which its format is told from.

use crate::json::Object;
use crate::options::Options;

/// Lines that are looked at.
const LINES: usize = 50;

pub(crate) struct Head<'a> {
    /// Without any blank space before it.
    pub(crate) text: &'a str,
    /// The first object, if the file is JSON. A list stands for its first element.
    pub(crate) object: Object<'a>,
    pub(crate) options: &'a Options,
}

/// How well a file fits a format. Its extension counts for more than a likeness.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    No,
    Likely,
    Sure,
}

impl<'a> Head<'a> {
    /// The first few that are not blank.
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
