//! The traces that break a rule.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use maud::{Markup, html};
use rayon::prelude::*;
use spoor_engine::wording::{TraceNote, counterexample};
use spoor_engine::{Rule, RuleCheck};
use spoor_model::explain::explain;
use spoor_model::{Measure, TraceSet, Unary};

use super::View;
use super::list::{Absent, Disclosure, SHORTEST_FIRST, TraceList};
use super::trace::legend;
use crate::timeline::{MissedDeadline, missed_deadline};

impl View<'_> {
    /// Shows the traces that fail a check, or one passing trace if none fails.
    pub(super) fn check_examples(&self, check: &RuleCheck, disclosure: Disclosure) -> Markup {
        if check.failing > 1 && !self.is_panel() {
            return self.failing(check, disclosure);
        }
        let notes: Vec<_> = match check.failing {
            0 => shortest_example(&check.rule, &check.set, check.wanted).into_iter().collect(),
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

    fn failing(&self, check: &RuleCheck, disclosure: Disclosure) -> Markup {
        // Ranking evaluates every failing trace again, which a full page has no use for.
        if self.list_room(disclosure) == 0 {
            let first = check.examples().first().map(|it| counterexample(&check.set, it));
            return html! {
                p.omitted { "This is the shortest of " (check.failing) " failing traces. The page has no room for the others." }
                @if let Some(note) = first { (self.example(&check.rule.formula, &note)) (legend()) }
            };
        }
        let (set, failing) = (&check.set, ranked(check));
        let misses: Vec<_> = failing.iter().filter_map(|&(_, miss)| miss).collect();
        let notes = |range: Range<usize>| {
            let examples = check.explained(failing[range].iter().map(|it| it.0).collect());
            examples.iter().map(|example| counterexample(set, example)).collect()
        };
        let list = TraceList {
            order: if misses.is_empty() { SHORTEST_FIRST } else { "By lateness" },
            formula: Some(&check.rule.formula),
            absent: &|listed| absent(check, &failing, listed),
            ..TraceList::new("failing trace", failing.len(), &notes)
        };
        html! {
            @if !misses.is_empty() { p.note { (overview(&misses, failing.len())) } }
            (self.list(&list, disclosure))
        }
    }
}

/// Sorts the failing traces, and pairs each with the deadline that it missed. The traces that are
/// late by a time come first, the latest at the top, then those that are late by steps, and then
/// those in which the step never came. Within that order, the shortest come first, but traces that
/// repeat an earlier trace's events come last.
fn ranked(check: &RuleCheck) -> Vec<(usize, Option<MissedDeadline>)> {
    let (set, formula) = (&check.set, &check.rule.formula);
    let mut failing = check.failing_traces();
    failing.sort_by_key(|&index| set.trace(index).len());
    let mut seen = HashSet::new();
    let (distinct, repeats): (Vec<_>, Vec<_>) =
        failing.into_iter().partition(|&index| seen.insert(set.trace(index).symbols()));
    let miss = |index| missed_deadline(formula, set.trace(index));
    let with_miss = |index| (index, check.wanted.then(|| miss(index)).flatten());
    let mut ranked: Vec<_> = distinct.into_par_iter().chain(repeats).map(with_miss).collect();
    let lateness = |miss: MissedDeadline| (miss.measure == Measure::Time, miss.overrun);
    ranked.sort_by_key(|(_, miss)| Reverse(miss.map(|it| it.late.map(|_| lateness(it)))));
    ranked
}

/// Summarises the missed deadlines among `failing` traces. `misses` is in the order of [`ranked`].
fn overview(misses: &[MissedDeadline], failing: usize) -> String {
    let (late, never) = misses.split_at(misses.partition_point(|miss| miss.late.is_some()));
    let overruns = late.chunk_by(|a, b| a.measure == b.measure).map(|late| {
        let (most, least) = (late[0].spell_overrun(), late[late.len() - 1].spell_overrun());
        let range = if most == least { most } else { format!("{least} to {most}") };
        format!("{} missed the deadline by {range}.", late.len())
    });
    let others = failing - misses.len();
    let sentences = [
        (!never.is_empty())
            .then(|| format!("In {}, the step that was due never came.", never.len())),
        (others > 0).then(|| format!("{others} failed without missing a deadline.")),
    ];
    overruns.chain(sentences.into_iter().flatten()).collect::<Vec<_>>().join(" ")
}

/// Groups the set's traces by the reason that the filter gives if they are not in the list.
fn absent<'a>(
    check: &'a RuleCheck,
    failing: &[(usize, Option<MissedDeadline>)],
    listed: usize,
) -> Vec<Absent<'a>> {
    let set = &check.set;
    let (mut fails, mut is_pending) = (vec![false; set.len()], vec![false; set.len()]);
    failing.iter().for_each(|&(index, _)| fails[index] = true);
    check.excused.iter().for_each(|&index| is_pending[index] = true);
    let passes = fails.iter().zip(&is_pending).map(|(fails, pending)| !fails && !pending).collect();
    failing[..listed].iter().for_each(|&(index, _)| fails[index] = false);
    vec![
        Absent { set, is_member: fails, reason: "failed, but the page has no room for it" },
        Absent { set, is_member: is_pending, reason: "is pending, and was let pass" },
        Absent { set, is_member: passes, reason: "passed" },
    ]
}

/// The shortest trace with the `wanted` verdict. It prefers a trace in which the rule's trigger
/// occurs, as that is a better example.
pub(super) fn shortest_example(rule: &Rule, set: &TraceSet, wanted: bool) -> Option<TraceNote> {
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
