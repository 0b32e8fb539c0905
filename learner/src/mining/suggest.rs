//! Rules on ids and rate limits: a sample suggests them, and the evaluator counts the best.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use spoor_model::{EvalError, TraceSet};

use super::clock::Clock;
use super::counts::RuleCounts;
use super::options::Options;
use super::rule::{Kind, ScoredRule};
use super::space::Space;
use super::subsample::Subsample;
use super::{ids, rates};
use crate::quantities::{Link, links};

/// The maximum number of links between steps to try. [`COUNTED`] is the maximum number of
/// suggestions to count.
const LINKS: usize = 16;
const COUNTED: usize = 40;

/// The suggested rules that meet the thresholds, best first, with at most one rate limit per event.
pub(super) fn rules(
    traces: &TraceSet,
    space: &Space<'_>,
    options: &Options,
    is_timed: bool,
    clock: &Clock<'_>,
) -> Result<Vec<ScoredRule>, EvalError> {
    let has_rates = options.rate_limits && is_timed;
    if !has_rates && options.attributes.is_empty() || !clock.allows_more() {
        return Ok(Vec::new());
    }
    let events = space.events().map(|event| space.name(event)).collect();
    let mut sample = Subsample::new(traces, events, &options.attributes, has_rates);
    let links = likely_links(&sample);
    let mut suggested = ids::suggest(&mut sample, &links, options, clock);
    if has_rates {
        suggested.extend(rates::suggest(&sample, &links, options, clock));
    }
    diversify(&mut suggested);
    suggested.truncate(COUNTED);

    let count = |ScoredRule { rule, score }| {
        let counts = RuleCounts::of(traces, &rule.formula, rule.trigger.as_ref())?;
        let rated =
            ScoredRule { rule: rule.counted(counts, traces.len()), score: score * sample.scale };
        Ok(options.accepts(counts, traces.len()).then_some(rated))
    };
    let in_time = suggested.into_par_iter().filter(|_| clock.allows_more());
    let mut rules =
        in_time.filter_map(|it| count(it).transpose()).collect::<Result<Vec<_>, _>>()?;
    let mut limited = HashSet::new();
    rules.retain(|ScoredRule { rule, .. }| {
        !matches!(rule.kind, Kind::RateLimit { .. }) || limited.insert(rule.arguments.clone())
    });
    Ok(rules)
}

/// Picks the links to try. Ids have many distinct values, so those attributes come first.
fn likely_links(sample: &Subsample<'_>) -> Vec<Link> {
    let values = |attribute: usize| sample.columns.attributes[attribute].distinct.len();
    let mut links = links(&sample.columns);
    links.sort_by_key(|link| {
        (link.here != link.there, std::cmp::Reverse(values(link.here).min(values(link.there))))
    });
    // Links within one attribute and links between two each get half, as a wide log has many of
    // both.
    let others = links.split_off(links.partition_point(|link| link.here == link.there));
    links.into_iter().take(LINKS / 2).chain(others.into_iter().take(LINKS / 2)).collect()
}

/// Sorts the rules, best first. The nth rule on an attribute keeps 1/n² of its score, so that an id
/// that many events carry does not fill the list.
fn diversify(rules: &mut [ScoredRule]) {
    let best_first = |a: &ScoredRule, b: &ScoredRule| b.score.total_cmp(&a.score);
    rules.sort_by(best_first);
    let mut seen = HashMap::new();
    for ScoredRule { rule, score } in rules.iter_mut() {
        if let Some(attribute) = rule.attributes.first() {
            let nth: &mut f64 = seen.entry(attribute.clone()).or_default();
            *nth += 1.0;
            *score /= *nth * *nth;
        }
    }
    rules.sort_by(best_first);
}
