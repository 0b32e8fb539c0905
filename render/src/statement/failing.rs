//! The traces that break a rule.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use maud::{Markup, html};
use rayon::prelude::*;
use spoor_engine::wording::{TraceNote, counterexample};
use spoor_engine::{Rule, RuleCheck};
use spoor_model::explain::explain;
use spoor_model::{TraceSet, Unary};

use super::View;
use super::list::{Absent, Prominence, SHORTEST_FIRST, TraceList};
use super::trace::legend;
use crate::timeline::{Miss, Timeline, has_deadline};

impl View<'_> {
    /// The traces that break a rule, or else one that keeps it.
    pub(super) fn checked(&self, check: &RuleCheck, prominence: Prominence) -> Markup {
        if check.failing > 1 && !self.is_panel() {
            return self.failing(check, prominence);
        }
        let notes: Vec<_> = match check.failing {
            0 => typical(&check.rule, &check.set, check.wanted).into_iter().collect(),
            _ => {
                check.examples().iter().map(|example| counterexample(&check.set, example)).collect()
            }
        };
        html! {
            @for note in &notes { (self.example(&check.rule.formula, note)) }
            @if !notes.is_empty() { (legend()) }
            @if check.failing > notes.len() { p.omitted { "These are the shortest of " (check.failing) ". The report lists the others." } }
        }
    }

    fn failing(&self, check: &RuleCheck, prominence: Prominence) -> Markup {
        let (set, failing) = (&check.set, ranked(check));
        let misses: Vec<_> = failing.iter().filter_map(|&(_, miss)| miss).collect();
        let notes = |range: Range<usize>| {
            let examples = check.explained(failing[range].iter().map(|it| it.0).collect());
            examples.iter().map(|example| counterexample(set, example)).collect()
        };
        let list = TraceList {
            order: if misses.is_empty() { SHORTEST_FIRST } else { "By lateness" },
            formula: Some(&check.rule.formula),
            absent: absent(check, &failing),
            ..TraceList::new("failing trace", failing.len(), &notes)
        };
        html! {
            @if !misses.is_empty() { p.note { (overview(&misses, failing.len())) } }
            (self.list(&list, prominence))
        }
    }
}

/// The failing traces with the deadlines that they missed. Those that came late are first, from the
/// latest, and then those in which the step never came. Otherwise the shortest are first, but a
/// trace that repeats the steps of an earlier one comes after all that do not.
fn ranked(check: &RuleCheck) -> Vec<(usize, Option<Miss>)> {
    let (set, formula) = (&check.set, &check.rule.formula);
    let mut failing = check.failing_traces();
    failing.sort_by_key(|&index| set.trace(index).len());
    let mut seen = HashSet::new();
    let (distinct, repeats): (Vec<_>, Vec<_>) =
        failing.into_iter().partition(|&index| seen.insert(set.trace(index).symbols()));
    let can_miss = check.wanted && has_deadline(formula);
    let miss = |index| Timeline::for_page(Some(formula), set.trace(index), None)?.miss();
    let with_miss = |index| (index, can_miss.then(|| miss(index)).flatten());
    let mut ranked: Vec<_> = distinct.into_par_iter().chain(repeats).map(with_miss).collect();
    ranked.sort_by_key(|(_, miss)| Reverse(miss.map(|it| it.late.map(|_| it.overrun))));
    ranked
}

/// Sums up the `misses`, which are in the order of [`ranked`], among this many failing traces.
fn overview(misses: &[Miss], failing: usize) -> String {
    let (late, never) = misses.split_at(misses.partition_point(|miss| miss.late.is_some()));
    let overruns = late.first().zip(late.last()).map(|(most, least)| {
        let (most, least) = (most.spell_overrun(), least.spell_overrun());
        let range = if most == least { most } else { format!("{least} to {most}") };
        format!("{} missed the deadline by {range}.", late.len())
    });
    let others = failing - misses.len();
    let sentences = [
        overruns,
        (!never.is_empty())
            .then(|| format!("In {}, the step that was due never came.", never.len())),
        (others > 0).then(|| format!("{others} failed without missing a deadline.")),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// What a filter says about each trace of the set, if the list lacks it.
fn absent<'a>(check: &'a RuleCheck, failing: &[(usize, Option<Miss>)]) -> Vec<Absent<'a>> {
    let set = &check.set;
    let verdicts = set.verdicts(&check.rule.formula).unwrap_or_default();
    let passes: Vec<_> = verdicts.into_iter().map(|holds| holds == check.wanted).collect();
    let mut fails = vec![false; passes.len()];
    failing.iter().for_each(|&(index, _)| fails[index] = true);
    let is_pending = passes.iter().zip(&fails).map(|(passes, fails)| !passes && !fails).collect();
    vec![
        Absent { set, is_member: fails, reason: "failed, but the page has no room for it" },
        Absent { set, is_member: is_pending, reason: "is pending, and was let pass" },
        Absent { set, is_member: passes, reason: "passed" },
    ]
}

/// The shortest trace with the `wanted` verdict. One in which the rule fires says more.
pub(super) fn typical(rule: &Rule, set: &TraceSet, wanted: bool) -> Option<TraceNote> {
    let verdicts = set.verdicts(&rule.formula).ok()?;
    let fired = rule
        .trigger
        .as_ref()
        .and_then(|trigger| set.verdicts(&trigger.unary(Unary::Eventually)).ok());
    let rank = |&index: &usize| {
        (fired.as_ref().is_some_and(|fired| !fired[index]), set.trace(index).len())
    };
    let index = (0..set.len()).filter(|&index| verdicts[index] == wanted).min_by_key(rank)?;
    let why = explain(&rule.formula, set.trace(index)).ok()?;
    Some(TraceNote::new(set, index, why.step, why.text))
}
