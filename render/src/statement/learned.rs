//! Renders a learned formula: its fit, the cases that it gets wrong, and an example of each class.

use std::ops::Range;

use maud::{Markup, html};
use spoor_dsl::StatementId;
use spoor_engine::wording::{alternative_details, fit_details};
use spoor_engine::{Learning, Rule};
use spoor_model::Formula;

use super::View;
use super::failing::shortest_example;
use super::list::{Absent, Disclosure, TraceList};
use super::trace::legend;
use crate::chart::frontier;

impl View<'_> {
    pub(super) fn learned(&self, id: StatementId, rule: &Rule, learning: &Learning) -> Markup {
        let sides = [
            ("A positive trace that it accepts", &learning.sample.positives, true),
            ("A negative trace that it rejects", &learning.sample.negatives, false),
        ];
        let details = self.run.details(id);
        html! {
            // A statement that is only an alias of the formula has no details.
            @if self.is_panel() || details.is_empty() { (self.details(&details)) } @else {
                (self.details(&fit_details(learning, &Formula::to_string)))
                (self.unexplained(learning))
                (self.details(&alternative_details(learning, &Formula::to_string)))
            }
            @if let Some(chart) = frontier::chart(&learning.learned) { (chart) }
            .checks {
                @for (title, set, wanted) in sides {
                    @if let Some(note) = shortest_example(rule, set, wanted) {
                        details open[!wanted || self.is_panel()] {
                            summary.row { span { (title) } }
                            (self.example(&rule.formula, &note))
                            (legend())
                        }
                    }
                }
            }
        }
    }

    fn unexplained(&self, learning: &Learning) -> Markup {
        let cases = learning.unexplained();
        if cases.is_empty() {
            return html! {};
        }
        let explained = |positive| {
            let set = learning.sample.class(positive);
            let mut is_member = vec![true; set.len()];
            let wrong = cases.iter().filter(|case| case.positive == positive);
            wrong.for_each(|case| is_member[case.index] = false);
            let reason = match positive {
                true => "is positive, as the rule says",
                false => "is negative, as the rule says",
            };
            Absent { set, is_member, reason }
        };
        let notes = |range: Range<usize>| {
            cases[range].iter().map(|case| learning.unexplained_note(case)).collect()
        };
        let list = TraceList {
            order: "Positive first",
            formula: Some(&learning.learned.best.formula),
            absent: vec![explained(true), explained(false)],
            ..TraceList::new("case", cases.len(), &notes)
        };
        html! {
            p.note { (learning.unexplained_heading(cases.len())) }
            (self.list(&list, Disclosure::Open))
        }
    }
}
