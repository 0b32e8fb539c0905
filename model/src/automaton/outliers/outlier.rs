//! A trace that fits badly, and the sentence that says why.

use std::fmt;

use super::alarms::Surprise;
use super::miscounts::Miscount;
use crate::automaton::Symbol;
use crate::spelling::{self, rough_duration};

/// A trace that fits badly. It displays as a sentence about its biggest surprise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outlier {
    /// The trace's index in its set.
    pub trace: usize,
    pub surprise: Surprise,
    /// The index of the most surprising step, or the trace's length for its end.
    pub step: usize,
    /// The state that took that step.
    pub state: String,
    /// The step's symbol, or `None` for the end.
    pub symbol: Option<Symbol>,
    pub cause: Cause,
    /// The strictest of the automaton's `count` lines that the trace breaks, unless that
    /// is a small part of its surprise.
    pub miscount: Option<Miscount>,
}

/// What was surprising about a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// The step's symbol, which has this probability in its state. The probability is 0 for an
    /// impossible step.
    Symbol { probability: f64 },
    /// The step's symbol, which the automaton never saw in any state.
    Unseen,
    /// The step's wait, far above or below the median. `quiet` is the part of a long wait that fell
    /// in the log's quiet hours. All are in seconds.
    Timing { seconds: f64, median: f64, quiet: f64 },
    /// The trace is unusually long, given how often it could have ended.
    Length,
    /// The step is one event too many, or is the end of a trace with too few.
    Count,
}

impl Cause {
    /// The word that JSON output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Symbol { .. } | Self::Unseen => "symbol",
            Self::Timing { .. } => "timing",
            Self::Length => "length",
            Self::Count => "count",
        }
    }
}

impl fmt::Display for Outlier {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.surprise.is_unusual() && self.miscount.is_none() {
            return out.write_str("nothing in it is unusual");
        }
        let state = spelling::name(&self.state);
        let step = match &self.symbol {
            Some(symbol) => format!("`{symbol}` at step {}", self.step + 1),
            None => "the end".into(),
        };
        let about_step = match self.cause {
            Cause::Symbol { probability: 0.0 } => {
                Some(format!("{step} is impossible in state `{state}`"))
            }
            Cause::Symbol { probability } => {
                let probability = spelling::rough_number(probability, 2);
                Some(format!("{step} has probability {probability} in state `{state}`"))
            }
            Cause::Unseen => Some(format!("{step} is an event that the automaton never saw")),
            Cause::Timing { seconds, median, quiet } => {
                let mut took = rough_duration(seconds);
                if quiet > 0.0 {
                    took += &format!(" ({} of it in quiet hours)", rough_duration(quiet));
                }
                let median = rough_duration(median);
                Some(format!(
                    "{step} came after {took}, against a median of {median} in state `{state}`"
                ))
            }
            Cause::Length => {
                Some(format!("it goes on for {}", spelling::counted(self.step, "step")))
            }
            Cause::Count => None,
        };
        let about_counts = self.miscount.as_ref().map(|miscount| format!("it has {miscount}"));
        out.write_str(&about_step.into_iter().chain(about_counts).collect::<Vec<_>>().join("; "))
    }
}
