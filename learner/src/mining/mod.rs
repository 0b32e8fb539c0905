//! Find the rules that traces follow, among the instances of some templates.
//!
//! The miner counts every instance, ranks those that pass the thresholds by how far they beat
//! shuffled traces, drops those that others cover, and measures the deadlines of what is left.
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
mod cover;
mod deadline;
mod prover;
mod space;
mod template;
mod variety;

use rayon::prelude::*;
use spoor_model::{Budget, EvalError, Formula, Nanos, Node, Stop, TraceSet, limits};

use chance::Ranked;
use clock::Clock;
use count::Counts;
use space::Space;
pub use template::Template;

/// The length of a list that can be read at a glance.
const SHORT_LIST: usize = 20;

/// Which rules to list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The least [`Rule::support`]. Events in a smaller share of the traces are left out too.
    pub support: f64,
    /// The least [`Rule::confidence`].
    pub confidence: f64,
    /// The most rules to list.
    pub top: Option<usize>,
    /// Drops the rules that others imply and those that shuffled traces break as seldom, and puts
    /// first those on events of which the list has said little.
    pub prune: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { support: 0.1, confidence: 0.95, top: Some(SHORT_LIST), prune: true }
    }
}

/// The result of [`mine`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mined {
    /// Those that add most to the ones before them come first.
    pub rules: Vec<Rule>,
    /// The instances that pass the thresholds, before pruning and [`Options::top`].
    pub found: usize,
    /// If it is not [`Stop::Finished`], rules may be missing, and pruning may be incomplete. The
    /// counts of the listed rules are exact.
    pub stop: Stop,
}

/// A template with events for its parameters, and its counts of traces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// An index into the templates given.
    pub template: usize,
    pub arguments: Vec<String>,
    pub formula: Formula,
    pub trigger: Option<Formula>,
    /// All traces.
    pub total: usize,
    /// The traces that satisfy it, vacuously or not.
    pub satisfied: usize,
    /// The traces that are not vacuous: it fires in them, or they break it.
    pub fired: usize,
    pub fired_and_satisfied: usize,
    /// For a rule that asks for a response, on traces with times.
    pub deadline: Option<Deadline>,
}

impl Rule {
    /// The traces where it fires and holds, as a share of all traces.
    pub fn support(&self) -> f64 {
        share(self.fired_and_satisfied, self.total)
    }

    /// The traces where it fires and holds, as a share of those where it fires.
    pub fn confidence(&self) -> f64 {
        share(self.fired_and_satisfied, self.fired)
    }
}

/// The time in which most traces respond.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deadline {
    /// Rounded up to a figure that a person would pick.
    pub within: Nanos,
    /// The traces that meet it every time, as a share of those where the rule fires and holds.
    pub share: f64,
    /// The rule with that bound.
    pub formula: Formula,
}

/// Why there is no list.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there are no traces to mine")]
    NoTraces,
    #[error("the {option} must be from 0 to 1, not {value}")]
    NotAShare { option: &'static str, value: f64 },
    #[error(
        "{events} events give `{template}` and the other templates more instances than the limit of {}",
        limits::TEMPLATE_INSTANCES
    )]
    TooManyInstances { template: String, events: usize },
    #[error("the list would be longer than the limit of {} rules", limits::RULES)]
    TooManyRules,
    #[error("the template `{0}` has terms or named steps, which the miner cannot count")]
    Terms(String),
    #[error(transparent)]
    Eval(#[from] EvalError),
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::NoTraces | Self::NotAShare { .. } => return None,
            Self::TooManyInstances { .. } => {
                "raise `support`, which leaves out rare events, or name fewer `templates`"
            }
            Self::TooManyRules => "set `top`, or raise `support` or `confidence`",
            Self::Terms(_) => "write its instances out, and check them with `satisfies` or `share`",
            Self::Eval(_) => "leave out the templates with a time bound, or bound steps",
        };
        Some(hint.into())
    }
}

/// Lists the instances of `templates`, with distinct events as arguments, that `traces` follow.
///
/// It runs to the end whatever the budget of work, but honours a timeout and cancellation.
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
    let space = Space::new(traces, templates, options.support)?;
    // Ranking counts the same rules again on shuffled traces, so a timeout has to leave time for it.
    let steps = traces.step_count();
    let clock = Clock::new(budget, share(steps, steps + chance::shuffled_steps(traces)).max(0.5));
    let can_pass = |_, counts: Counts, unread: usize| {
        let (held, fired) = (counts.held as usize + unread, counts.fired() as usize + unread);
        held > 0
            && share(held, traces.len()) >= options.support
            && share(held, fired) >= options.confidence
    };
    let found = count::count(traces, &space, &can_pass, &clock)?;
    let mut listed = chance::rank(traces, &space, &found, &clock.finishing())?;
    let top = options.top.unwrap_or(usize::MAX).min(limits::RULES + 1);
    if options.prune {
        listed.retain(|rule| !rule.is_chance);
        listed = cover::prune(&space, &listed, top, &clock);
    }
    listed.truncate(top);
    if listed.len() > limits::RULES {
        return Err(Error::TooManyRules);
    }
    let mut rules: Vec<Rule> = listed.iter().map(|rule| describe(traces, &space, rule)).collect();
    if deadline::has_all_times(traces) {
        rules.par_iter_mut().enumerate().for_each(|(listed, rule)| {
            if clock.allows_rule(listed) {
                rule.deadline = deadline::measure(traces, rule);
            }
        });
    }
    Ok(Mined { rules, found: found.len(), stop: clock.stop() })
}

fn describe(traces: &TraceSet, space: &Space<'_>, rule: &Ranked) -> Rule {
    let (template, events) = space.decode(rule.instance);
    let arguments: Vec<String> = events.iter().map(|&event| space.name(event).into()).collect();
    let (formula, trigger) = space.templates[template].instantiate(&arguments);
    Rule {
        template,
        arguments,
        formula,
        trigger,
        total: traces.len(),
        satisfied: traces.len() - rule.counts.broken as usize,
        fired: rule.counts.fired() as usize,
        fired_and_satisfied: rule.counts.held as usize,
        deadline: None,
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
