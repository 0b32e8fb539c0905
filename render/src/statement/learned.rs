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

/// For the positive and the negative class, what the filter says of a case that the rule explains,
/// and of one that did not fit in the list.
const ABSENCES: [(bool, &str, &str); 2] = [
    (true, "is positive, as the rule says", "is positive and unexplained, but did not fit"),
    (false, "is negative, as the rule says", "is negative and unexplained, but did not fit"),
];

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
        let absent = |listed: usize| {
            let groups = |(positive, explained, cut)| {
                let set = learning.sample.class(positive);
                let (mut is_explained, mut is_cut) =
                    (vec![true; set.len()], vec![false; set.len()]);
                for (rank, case) in cases.iter().enumerate().filter(|it| it.1.positive == positive)
                {
                    (is_explained[case.index], is_cut[case.index]) = (false, rank >= listed);
                }
                [
                    Absent { set, is_member: is_explained, reason: explained },
                    Absent { set, is_member: is_cut, reason: cut },
                ]
            };
            ABSENCES.into_iter().flat_map(groups).collect()
        };
        let notes = |range: Range<usize>| {
            cases[range].iter().map(|case| learning.unexplained_note(case)).collect()
        };
        let list = TraceList {
            order: "Positive first",
            formula: Some(&learning.learned.best.formula),
            absent: &absent,
            ..TraceList::new("case", cases.len(), &notes)
        };
        html! {
            p.note { (learning.unexplained_heading(cases.len())) }
            (self.list(&list, Disclosure::Open))
        }
    }
}
