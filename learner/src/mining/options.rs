//! Which rules to list.

use super::counts::{RuleCounts, share};

/// The length of a list that can be read at a glance.
pub(super) const SHORT_LIST: usize = 20;

/// Which rules to list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The minimum support of a rule. Events that occur in a smaller share of traces are left out
    /// too.
    pub support: f64,
    /// The minimum confidence of a rule.
    pub confidence: f64,
    /// The maximum number of rules to list. A shorter list is a prefix of a longer one.
    pub top: Option<usize>,
    /// Drops the instances that others imply, and those that hold about as well on shuffled traces.
    /// Also favours rules on events that the list has rarely mentioned so far.
    pub prune: bool,
    /// Puts each rule's deadline into its formula.
    pub deadlines: bool,
    /// The attributes to try as ids, and as the keys of rate limits.
    pub attributes: Vec<String>,
    /// Looks for rate limits, if the traces have times.
    pub rate_limits: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            support: 0.1,
            confidence: 0.95,
            top: Some(SHORT_LIST),
            prune: true,
            deadlines: false,
            attributes: Vec::new(),
            rate_limits: false,
        }
    }
}

impl Options {
    /// Whether a rule with these counts, among `total` traces, meets the thresholds.
    pub(super) fn accepts(&self, counts: RuleCounts, total: usize) -> bool {
        let held = counts.held as usize;
        held > 0
            && share(held, total) >= self.support
            && share(held, counts.fired() as usize) >= self.confidence
    }
}
