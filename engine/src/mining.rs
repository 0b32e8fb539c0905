//! Calls the miner with options as users write them.

use std::sync::Arc;

use spoor_learner::mining;
use spoor_model::{Budget, TraceSet, limits};

use crate::template::has_open_bound;
use crate::{Fault, Finding, Options, Rule, Rules, Template};

pub fn mine(
    traces: &TraceSet,
    templates: &[Arc<Template>],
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
    let traces = &traces.with_attributes_of(read);
    let mined =
        given.within(budget, |budget| mining::mine(traces, &shapes, &options, budget))??;
    let rule = |mined: mining::Rule| {
        let template = &templates[mined.template];
        let rule = Rule {
            reading: template.reading_of(&mined.arguments).map(Into::into),
            ..Rule::new(mined.formula.clone(), mined.trigger.clone())
        };
        let finding = Finding { template: template.name.clone(), mined, english: rule.english() };
        Rule { label: Some(finding.call(|_| false)), finding: Some(Arc::new(finding)), ..rule }
    };
    Ok(Rules {
        mined: Some((mined.found, mined.stop)),
        rules: mined.rules.into_iter().map(rule).collect(),
    })
}
