//! The regular expressions of `matches`.

use regex::Regex;

use super::error::EvalError;
use crate::spelling;

/// Checks that `pattern` is a valid regular expression for `matches`.
pub fn check_pattern(pattern: &str) -> Result<(), EvalError> {
    regex(pattern).map(|_| ())
}

pub(crate) fn regex(pattern: &str) -> Result<Regex, EvalError> {
    Regex::new(pattern).map_err(|error| {
        // The lines before the last repeat the pattern.
        let text = error.to_string();
        let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        EvalError::BadPattern(spelling::visible(cause))
    })
}
