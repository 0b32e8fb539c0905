//! Lists of rules: as they were mined or written, and as they fare in an assertion.

use maud::{Markup, html};
use spoor_engine::{Check, Rule, Rules};
use spoor_model::spelling::{counted, percent, spoken_duration};

use super::browser::Prominence;
use super::{Status, View, meter, score};
use crate::text::clip;

const MOST_RULES: usize = 500;

/// Failing rules of one assertion that come with their traces, in a panel and in the report.
const OPENED: [usize; 2] = [5, 40];

const TITLE_WIDTH: usize = 200;

pub(super) fn listed(Rules { rules, mined }: &Rules) -> Markup {
    html! {
        @if !rules.is_empty() {
            table.rules {
                thead { tr {
                    th { "Rule" }
                    @if mined.is_some() {
                        th.number title="The traces in which it fires and holds, among all traces" { "Support" }
                        th.number title="The same, among the traces in which it fires" { "Confidence" }
                    }
                } }
                tbody {
                    @for rule in rules.iter().take(MOST_RULES) {
                        @let finding = rule.finding.as_ref().filter(|_| mined.is_some());
                        tr {
                            td { (described(rule, || Some(finding?.mined.deadline.as_ref()?.share))) }
                            @if let Some(finding) = finding {
                                td.number { (meter(finding.mined.fired_and_satisfied, finding.mined.total)) }
                                td.number { (meter(finding.mined.fired_and_satisfied, finding.mined.fired)) }
                            }
                        }
                    }
                }
            }
        }
        (omitted(rules.len()))
    }
}

impl View<'_> {
    /// The rules that fail come first, the worst at the top.
    pub(super) fn checked_rules(&self, check: &Check) -> Markup {
        let mut rules: Vec<_> = check.rules.iter().collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.failing));
        let opened = OPENED[usize::from(!self.is_panel())];
        html! {
            .checks {
                @for (index, check) in rules.iter().take(MOST_RULES).enumerate() {
                    @let total = check.counts.total;
                    @let in_time = || check.rule.finding.as_ref()?.mined.share_in_time(&check.set);
                    @let row = html! {
                        (if check.failing == 0 { Status::Passed } else { Status::Failed }.badge())
                        span { (described(&check.rule, in_time)) }
                        (score(total - check.failing, total))
                    };
                    @if check.failing > 0 && index < opened {
                        details open[index == 0] { summary.row { (row) } (self.checked(check, Prominence::of(index))) }
                    } @else {
                        .row { (row) }
                    }
                }
            }
            (omitted(rules.len()))
        }
    }
}

/// `in_time` gives the share of the traces at hand that meet a mined rule's deadline.
fn described(rule: &Rule, in_time: impl FnOnce() -> Option<f64>) -> Markup {
    let mined = rule.finding.as_ref().map(|finding| &finding.mined).filter(|it| !it.is_bounded());
    let deadline = mined.and_then(|mined| Some((mined.deadline.as_ref()?.within, in_time()?)));
    html! {
        code { (clip(&rule.title(TITLE_WIDTH), TITLE_WIDTH)) }
        span.reading {
            (rule.english())
            @if let Some((within, share)) = deadline {
                " · " (percent(share)) " within " (spoken_duration(within))
            }
        }
    }
}

fn omitted(count: usize) -> Markup {
    html! { @if count > MOST_RULES { p.omitted { "and " (counted(count - MOST_RULES, "more rule")) } } }
}
