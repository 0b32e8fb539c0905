//! Finds the rules that traces follow, among the instances of some templates.
//!
//! The miner counts every instance, ranks those that pass the thresholds by how much better they
//! hold than on shuffled traces, and drops those that others imply. Rules on ids and rate limits
//! are too many to count, so a sample suggests a few. The two lists are merged, and then deadlines
//! are added.
//!
//! ```
//! use spoor_learner::mining::{Options, Template, mine};
//! use spoor_model::{Binary, Budget, Formula, TraceSet, Unary};
//!
//! let (a, b) = (Formula::proposition("a"), Formula::proposition("b"));
//! let formula = a.binary(Binary::Implies, &b.unary(Unary::Eventually)).unary(Unary::Always);
//! let response = Template::new("response", vec!["a".into(), "b".into()], formula, Some(a));
//! let traces = TraceSet::from_events([vec!["req", "grant"], vec!["grant"]]);
//!
//! let mined = mine(&traces, &[response], &Options::default(), &Budget::default())?;
//! assert_eq!(mined.rules[0].formula.to_string(), "G(req -> F grant)");
//! assert_eq!((mined.rules[0].support(), mined.rules[0].confidence()), (0.5, 1.0));
//! # Ok::<(), spoor_learner::mining::Error>(())
//! ```

mod chance;
mod clock;
mod count;
mod counts;
mod cover;
mod deadline;
mod diversity;
mod error;
mod ids;
mod implication;
mod options;
mod rates;
mod response;
mod rule;
mod space;
mod subsample;
mod suggest;
mod template;

use rayon::prelude::*;
use spoor_model::{Budget, Node, Stop, TraceSet, limits};

use chance::Ranked;
use clock::Clock;
use counts::{RuleCounts, share};
pub use error::Error;
pub use options::Options;
use rule::ScoredRule;
pub use rule::{Deadline, Kind, Rule};
use space::Space;
pub use template::Template;

/// The result of [`mine`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mined {
    /// The rules, ordered so that each adds the most information to those before it.
    pub rules: Vec<Rule>,
    /// How many rules pass the thresholds, before pruning and [`Options::top`].
    pub found: usize,
    /// Why mining stopped. Unless this is [`Stop::Finished`], rules may be missing and pruning may
    /// be incomplete. The counts of the listed rules are always exact.
    pub stop: Stop,
}

/// Lists the instances of `templates`, with distinct events as arguments, that `traces` follow.
/// Also lists the rules on ids and the rate limits that `options` asks for.
///
/// Mining ignores the budget's limit on work, but honours a timeout and cancellation.
pub fn mine(
    traces: &TraceSet,
    templates: &[Template],
    options: &Options,
    budget: &Budget,
) -> Result<Mined, Error> {
    for (option, value) in [("support", options.support), ("confidence", options.confidence)] {
        if !(0.0..=1.0).contains(&value) {
            return Err(Error::NotAShare { option, value });
        }
    }
    if traces.is_empty() {
        return Err(Error::NoTraces);
    }
    if let Some(template) = templates.iter().find(|it| it.nodes().any(Node::is_about_terms)) {
        return Err(Error::Terms(template.name.clone()));
    }
    let is_timed = traces.is_timed() && traces.has_all_times();
    if options.deadlines && !is_timed {
        return Err(Error::NoTimes);
    }
    let space = Space::new(traces, templates, options.support)?;
    // Ranking counts the same rules again on shuffled traces, so a timeout has to leave time for
    // it.
    let steps = traces.step_count();
    let clock = Clock::new(budget, share(steps, steps + chance::shuffled_steps(traces)).max(0.5));
    let can_pass = |_, counts: RuleCounts, unread: usize| {
        options.accepts(RuleCounts { held: counts.held + unread as u32, ..counts }, traces.len())
    };
    let instances = count::count(traces, &space, &can_pass, &clock)?;
    let mut listed = chance::rank(traces, &space, &instances, &clock.finishing())?;
    let top = options.top.unwrap_or(usize::MAX).min(limits::RULES + 1);
    if options.prune {
        listed.retain(|rule| !rule.is_chance);
        listed = cover::prune(&space, &listed, top, options.deadlines, &clock);
    }
    let others = suggest::rules(traces, &space, options, is_timed, &clock)?;
    let found = instances.len() + others.len();

    let listed = listed.iter().map(|rule| describe(traces, &space, rule));
    let mut rules: Vec<Rule> = merge(listed, others).take(top).collect();
    if rules.len() > limits::RULES {
        return Err(Error::TooManyRules);
    }
    if is_timed {
        rules.par_iter_mut().enumerate().for_each(|(listed, rule)| {
            if clock.allows_rule(listed) {
                deadline::add(traces, rule, options);
            }
        });
    }
    Ok(Mined { rules, found, stop: clock.stop() })
}

fn describe(traces: &TraceSet, space: &Space<'_>, ranked: &Ranked) -> ScoredRule {
    let (template, events) = space.decode(ranked.instance);
    let arguments: Vec<String> = events.iter().map(|&event| space.name(event).into()).collect();
    let (formula, trigger) = space.templates[template].instantiate(&arguments);
    let rule = Rule::new(Kind::Template(template), arguments, formula, trigger);
    ScoredRule { rule: rule.counted(ranked.counts, traces.len()), score: ranked.interest }
}

/// Merges two lists by score, keeping the order within each list.
fn merge(
    first: impl Iterator<Item = ScoredRule>,
    second: Vec<ScoredRule>,
) -> impl Iterator<Item = Rule> {
    let (mut first, mut second) = (first.peekable(), second.into_iter().peekable());
    std::iter::from_fn(move || {
        let better = second.next_if(|it| first.peek().is_none_or(|other| it.score > other.score));
        Some(better.or_else(|| first.next())?.rule)
    })
}
