//! Converts the user's options, and calls the miner.

use std::sync::Arc;

use spoor_formats::Topic;
use spoor_learner::mining::{self, Kind};
use spoor_model::spelling::{self, counted};
use spoor_model::{Budget, Direction, explain, limits};

use crate::template::has_open_bound;
use crate::{Fault, Finding, Options, Rule, Rules, Template, Traces};

/// What the miner looks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Search {
    Templates,
    /// Templates, rules about ids, and rate limits.
    AllKinds,
}

pub fn mine(
    traces: &Traces,
    templates: &[Arc<Template>],
    search: Search,
    given: &Options,
    budget: Budget,
) -> Result<Rules, Fault> {
    let mut options = mining::Options::default();
    options.support = given.number("support").unwrap_or(options.support);
    options.confidence = given.number("confidence").unwrap_or(options.confidence);
    options.top = given
        .count("top")
        .map(|top| if top == 0 { limits::RULES } else { top.min(limits::RULES) })
        .or(options.top);
    options.prune = given.flag("prune").unwrap_or(options.prune);
    options.deadlines = given.flag("deadlines").unwrap_or(options.deadlines);
    let times = traces.require_answers(|topic| *topic == Topic::Times);
    if search == Search::AllKinds {
        (options.attributes, options.rate_limits) = (unambiguous_attributes(traces), times.is_ok());
    }
    if options.deadlines {
        times?;
    }
    let shape = |template: &Arc<Template>| {
        let Rule { formula, trigger, .. } = template.rule.clone();
        mining::Template::new(
            &template.name,
            (0..template.parameters.len()).map(Template::placeholder).collect(),
            formula,
            trigger,
        )
    };
    if let Some(it) = templates.iter().find(|it| it.rule.formula.nodes().iter().any(has_open_bound))
    {
        let message =
            format!("a parameter of `{}` is a bound, and the miner fills in only events", it.name);
        return Err(Fault::new(message).hint("call it from a template that gives the bound"));
    }
    let shapes: Vec<_> = templates.iter().map(shape).collect();
    let read =
        templates.iter().flat_map(|it| [&it.rule.formula].into_iter().chain(&it.rule.trigger));
    let set = &match search {
        Search::Templates => traces.set.with_attributes_of(read),
        Search::AllKinds => traces.set.clone(),
    };
    let mined = given.within(budget, |budget| mining::mine(set, &shapes, &options, budget))??;
    Ok(Rules {
        mined: Some((mined.found, mined.stop)),
        rules: mined.rules.into_iter().map(|mined| rule(mined, templates)).collect(),
    })
}

/// The attributes whose values can be decoded and are not ambiguous.
fn unambiguous_attributes(traces: &Traces) -> Vec<String> {
    let Ok(unclear) = traces.unclear_attributes() else { return Vec::new() };
    traces.set.attribute_names().filter(|name| !unclear.contains(name)).map(Into::into).collect()
}

fn rule(mined: mining::Rule, templates: &[Arc<Template>]) -> Rule {
    let (template, reading) = match mined.kind {
        Kind::Template(index) => {
            (&*templates[index].name, templates[index].reading_of(&mined.arguments))
        }
        Kind::SameId(Direction::Future) => ("same_id_response", None),
        Kind::SameId(Direction::Past) => ("same_id_precedence", None),
        Kind::RateLimit { .. } => ("rate_limit", None),
    };
    let rule = Rule {
        reading: mined_reading(&mined, reading).map(Into::into),
        ..Rule::new(mined.formula.clone(), mined.trigger.clone())
    };
    let finding = Finding { template: template.into(), mined, english: rule.english() };
    Rule { label: Some(finding.source(|_| false)), finding: Some(Arc::new(finding)), ..rule }
}

/// A mined rule in English, or `None` if the usual reading of its formula is just as clear.
/// `documented` is its template's documentation, with the arguments filled in.
fn mined_reading(mined: &mining::Rule, documented: Option<String>) -> Option<String> {
    if let Kind::RateLimit { most, within } = mined.kind {
        let times = if most == 1 { "once".into() } else { counted(most, "time") };
        let (event, within) =
            (spelling::name(&mined.arguments[0]), spelling::spoken_duration(within));
        let key = mined.attributes.first().map(|it| format!(" for each {}", spelling::name(it)));
        let text =
            format!("{event} occurs at most {times} within {within}{}", key.unwrap_or_default());
        return Some(spelling::visible(&text));
    }
    match mined.deadline.as_ref().filter(|_| mined.is_bounded()) {
        Some(deadline) if deadline.clause == mined.formula => None,
        Some(deadline) => Some(format!("{}; {}", documented?, explain::english(&deadline.clause))),
        None => documented,
    }
}
