//! Renders a formula: its English reading, its results on the data, and its automaton.

use maud::{Markup, html};
use spoor_dsl::StatementId;
use spoor_engine::{Assertion, Outcome, Rule, RuleCheck, Tally, Traces};
use spoor_model::Formula;
use spoor_model::explain::english;

use super::list::Disclosure;
use super::{View, anchor, score};
use crate::graph::formula_automaton;

/// The most trace sets from which a formula gets examples.
const SETS: usize = 4;

impl View<'_> {
    pub(super) fn formula(&self, id: StatementId, rule: &Rule, tallies: &[Tally]) -> Markup {
        if rule.is_missing() {
            return self.details(&self.run.details(id));
        }
        let mut shown: Vec<_> = tallies.iter().filter(|tally| tally.counts.total > 0).collect();
        shown.sort_by_key(|tally| tally.counts.shortest_failing.is_none());
        html! {
            @if let Some(learning) = &rule.learning {
                (self.learned(id, rule, learning))
            } @else {
                p { (english(&rule.formula)) }
                .checks {
                    @for (index, Tally { name, traces, counts }) in shown.into_iter().take(SETS).enumerate() {
                        details open[index == 0 || self.is_panel()] {
                            summary.row { span { "On " code { (name) } } (score(counts.total - counts.satisfied, counts.total)) }
                            (self.rule_on_traces(rule, traces, Disclosure::of(index)))
                        }
                    }
                }
            }
            (self.automaton_figure(&rule.formula, tallies))
        }
    }

    pub(super) fn automaton_figure(&self, formula: &Formula, tallies: &[Tally]) -> Markup {
        self.picture(|| formula_automaton(formula, tallies, self.room()).unwrap_or_default())
    }

    /// The traces of a set that fail a rule, or else one that satisfies it.
    pub(super) fn rule_on_traces(
        &self,
        rule: &Rule,
        traces: &Traces,
        disclosure: Disclosure,
    ) -> Markup {
        if let Some(id) = self.failed_assertion(rule, traces).filter(|_| !self.is_panel()) {
            let line = self.run.program.line(id);
            return html! { p.note { "Its failing traces are under " a href={ "#" (anchor(id)) } { "the assertion on line " (line) } "." } };
        }
        // Pending traces count as failing here, as they do in a formula's tallies.
        let mut traces = self.run.prepared(rule, traces).clone();
        traces.ongoing = false;
        let check = RuleCheck::new(rule, &traces, true);
        check.map(|check| self.check_examples(&check, disclosure)).unwrap_or_default()
    }

    fn failed_assertion(&self, rule: &Rule, traces: &Traces) -> Option<StatementId> {
        let is_same =
            |only: &RuleCheck| only.wanted && only.failing > 0 && only.rule.formula == rule.formula;
        let found = self.run.results().find(|(_, outcome)| {
            matches!(outcome, Outcome::Assertion(Assertion::Traces(check))
                if check.traces.key == traces.key && matches!(check.rules.as_slice(), [only] if is_same(only)))
        });
        found.map(|(id, _)| id)
    }
}
