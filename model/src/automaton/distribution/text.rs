//! Writes a distribution as a spec does.

use std::fmt;

use super::{Distribution, Family};
use crate::spelling::{exact_number, exact_seconds};

impl fmt::Display for Distribution {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.only() {
            Some(Family::Exponential { mean }) => write!(out, "mean {}", exact_seconds(mean)),
            Some(family) => write!(out, "wait {family}"),
            None => {
                let part =
                    |&(share, family): &(f64, Family)| format!("{}% {family}", percent(share));
                write!(
                    out,
                    "wait {}",
                    self.parts().iter().map(part).collect::<Vec<_>>().join(" + ")
                )
            }
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())?;
        match *self {
            Self::Exponential { mean } => write!(out, "(mean: {})", exact_seconds(mean)),
            Self::Gamma { mean, shape } => {
                write!(out, "(mean: {}, shape: {})", exact_seconds(mean), exact_number(shape))
            }
            Self::LogNormal { median, sigma } => {
                write!(out, "(median: {}, sigma: {})", exact_seconds(median), exact_number(sigma))
            }
            Self::Fixed(0.0) => Ok(()),
            Self::Fixed(seconds) => write!(out, "({})", exact_seconds(seconds)),
        }
    }
}

/// Shifts the decimal point in the text, because multiplying by 100 would turn 0.07 into
/// 7.000000000000001.
fn percent(share: f64) -> String {
    exact_number(format!("{share}e2").parse().unwrap_or(100.0 * share))
}
