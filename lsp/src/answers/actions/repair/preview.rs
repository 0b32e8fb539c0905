//! The question that shows a repair and its effects to the user.
//!
//! VS Code joins the lines of a message, and cuts it at 1,000 characters. So each line ends with a
//! full stop, and the text stays under that length unless the new formula alone is longer.

use spoor_engine::wording::one_line;
use spoor_engine::{Outcome, Tally};
use spoor_model::spelling::counted;

use super::trial::Comparison;

/// The most characters in the question before its last line.
const LENGTH: usize = 900;

/// The most characters of the old formula, and of an assertion's result.
const OLD_WIDTH: usize = 200;
const RESULT_WIDTH: usize = 100;

pub(super) fn question(old: &str, new: &str, effects: &[String]) -> String {
    let mut text = format!("change `{}` to `{new}`?", one_line(old, OLD_WIDTH));
    for (shown, effect) in effects.iter().enumerate() {
        if shown > 0 && text.chars().count() + effect.chars().count() > LENGTH {
            let rest = counted(effects.len() - shown, "more assertion");
            return format!("{text}\n• {rest}, of which none gets worse.");
        }
        text += &format!("\n• {effect}.");
    }
    text
}

/// One line for each assertion. The assertions whose results change come first.
pub(super) fn effects(comparisons: &[Comparison]) -> Vec<String> {
    let (mut changed, mut same) = (Vec::new(), Vec::new());
    for Comparison { title, before, after } in comparisons {
        let [before, after] = [before, after].map(result);
        if before == after {
            same.push(format!("{title} is unchanged: {before}"));
        } else {
            changed.push(format!("{title} changes. Before: {before}. After: {after}"));
        }
    }
    [changed, same].concat()
}

/// The sentence for the set that a formula is fitted to, from its errors before and after the repair.
pub(super) fn fit(tally: &Tally, [before, after]: [usize; 2]) -> String {
    let traces = counted(tally.counts.total, "trace");
    format!("On the {traces} of `{}`, its errors go from {before} to {after}", tally.name)
}

fn result(outcome: &Outcome) -> String {
    let summary = match outcome {
        Outcome::Assertion(assertion) => assertion.summary(),
        Outcome::Unchecked(_, doubt) => doubt.summary(),
        _ => "an error".into(),
    };
    one_line(&summary, RESULT_WIDTH)
}
