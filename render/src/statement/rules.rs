//! Renders lists of rules: as they were mined or written, and with their results in an assertion.

use maud::{Markup, html};
use spoor_engine::{Check, Rule, Rules};
use spoor_model::spelling::{percent, spoken_duration};

use super::list::Disclosure;
use super::{Status, View, meter, score};
use crate::text::clip;

/// The most rules of one list that are shown, in a panel and in the report.
const MOST_RULES: [usize; 2] = [500, 5_000];

/// The most failing rules of one assertion whose traces are shown, in a panel and in the report.
const OPENED: [usize; 2] = [5, 500];

const TITLE_WIDTH: usize = 200;

impl View<'_> {
    /// Renders a table of rules. A rule's rank is its position in the list. Mined rules are best
    /// first.
    pub(super) fn rules(&self, Rules { rules, mined }: &Rules) -> Markup {
        let share = |part: usize, total: usize| {
            html! { td.number data-order=(part as f64 / total as f64) { (meter(part, total)) } }
        };
        html! {
            @if !rules.is_empty() {
                table.rules.sortable data-filter="rule" {
                    thead { tr {
                        th.rank aria-sort="ascending" { "Rank" }
                        th { "Rule" }
                        @if mined.is_some() {
                            th.number data-descending title="The traces in which it fires and holds, among all traces" { "Support" }
                            th.number data-descending title="The same, among the traces in which it fires" { "Confidence" }
                        }
                    } }
                    tbody {
                        @for (rank, rule) in (1..).zip(rules.iter().take(self.limit(MOST_RULES))) {
                            @let finding = rule.finding.as_ref().filter(|_| mined.is_some());
                            tr {
                                td.rank data-order=(rank) { (rank) }
                                td data-text { (rule_description(rule, || Some(finding?.mined.deadline.as_ref()?.share))) }
                                @if let Some(finding) = finding {
                                    (share(finding.mined.fired_and_satisfied, finding.mined.total))
                                    (share(finding.mined.fired_and_satisfied, finding.mined.fired))
                                }
                            }
                        }
                    }
                }
            }
            (self.omitted_rules(rules.len()))
        }
    }

    /// Renders an assertion's rules, sorted by their number of failing traces. Each keeps its rank.
    pub(super) fn checked_rules(&self, check: &Check) -> Markup {
        let mut rules: Vec<_> = (1..).zip(&check.rules).collect();
        rules.sort_by_key(|(_, rule)| std::cmp::Reverse(rule.failing));
        let (broken, opened) = (check.broken_rules().count(), self.limit(OPENED));
        html! {
            @if !rules.is_empty() {
                .rules.sortable data-filter="rule" {
                    .headings.row role="row" {
                        span.rank role="columnheader" { "Rank" }
                        span role="columnheader" { "Rule" }
                        span.score role="columnheader" data-descending aria-sort="descending" { "Failing traces" }
                    }
                    .checks {
                        @for (index, (rank, check)) in rules.iter().take(self.limit(MOST_RULES)).enumerate() {
                            @let in_time = || check.rule.finding.as_ref()?.mined.share_in_time(&check.set);
                            @let row = html! {
                                span.rank data-order=(rank) { (rank) (if check.failing == 0 { Status::Passed } else { Status::Failed }.badge()) }
                                span data-text { (rule_description(&check.rule, in_time)) }
                                (score(check.failing, check.counts.total))
                            };
                            @if check.failing > 0 && index < opened {
                                details open[index == 0] { summary.row { (row) } (self.check_examples(check, Disclosure::of(index))) }
                            } @else {
                                .row { (row) }
                            }
                        }
                    }
                }
            }
            @if broken > opened { p.omitted { "The page has room for the traces of " (opened) " of the " (broken) " failing rules, those that fail most." } }
            (self.omitted_rules(rules.len()))
        }
    }

    fn omitted_rules(&self, count: usize) -> Markup {
        let most = self.limit(MOST_RULES);
        html! { @if count > most { p.omitted { "The page has room for the first " (most) " of the " (count) " rules." } } }
    }
}

/// Renders a rule and its English reading. `in_time` gives the share of the relevant traces that
/// meet a mined rule's deadline.
fn rule_description(rule: &Rule, in_time: impl FnOnce() -> Option<f64>) -> Markup {
    let mined = rule.finding.as_ref().map(|finding| &finding.mined).filter(|it| !it.is_bounded());
    let deadline = mined.and_then(|mined| Some((mined.deadline.as_ref()?.within, in_time()?)));
    html! {
        code { (clip(&rule.title(TITLE_WIDTH), TITLE_WIDTH)) } " "
        span.reading {
            (rule.english())
            @if let Some((within, share)) = deadline {
                " · " (percent(share)) " within " (spoken_duration(within))
            }
        }
    }
}
