//! Lists, tables and claims about numbers.

use maud::{Markup, html};
use spoor_engine::wording::mark;
use spoor_engine::{Evidence, List, Truth, Witnesses};
use spoor_model::spelling::counted;

use super::browser::Prominence;
use super::{View, marked, table};
use crate::chart;
use crate::plot::Plot;

/// The traces or steps that are shown of one piece of evidence.
const STRIPS: usize = 10;

impl View<'_> {
    /// A chart, and beside it the figures that it is of.
    pub(super) fn plot(&self, plot: &Plot<'_>) -> Markup {
        self.picture(|| {
            html! {
                .beside.plot {
                    (chart::figure(|width| plot.draw(width)).unwrap_or_default())
                    @match plot {
                        Plot::List { list, .. } => (facts(list)),
                        Plot::Table(rows) => (table::sortable(rows)),
                    }
                }
            }
        })
    }

    /// Each comparison that has a chart, and then what speaks against the claim.
    pub(super) fn claim(&self, truth: &Truth, evidence: &[Evidence]) -> Markup {
        html! {
            @for comparison in &truth.comparisons {
                @if let Some(plot) = Plot::of_comparison(comparison) {
                    @if truth.comparisons.len() > 1 {
                        p { (marked(&format!("{} {comparison}", mark(comparison.holds)))) }
                    }
                    (self.plot(&plot))
                }
            }
            .checks { @for (index, part) in evidence.iter().enumerate() { (self.evidence(index, part)) } }
        }
    }

    fn evidence(&self, index: usize, evidence: &Evidence) -> Markup {
        let count = evidence.witnesses.count();
        let (shown, content) = match &evidence.witnesses {
            Witnesses::Verdicts(check) => (count, self.checked(check, Prominence::of(index))),
            Witnesses::Changes(changes) => (count, self.details(&changes.details())),
            Witnesses::Traces(_) => (STRIPS, self.strips(evidence, "more trace")),
            Witnesses::Extremes { list, .. } => {
                (STRIPS, self.strips(evidence, &format!("more {}", list.source.noun())))
            }
        };
        html! { details open[index == 0] { summary.row { span { (evidence.lead(shown)) } } (content) } }
    }

    /// `rest` is what one of those that are left out is called.
    fn strips(&self, evidence: &Evidence, rest: &str) -> Markup {
        let left = evidence.witnesses.count().saturating_sub(STRIPS);
        html! {
            @for note in evidence.notes(STRIPS) { (self.strip(&note)) }
            @if left > 0 { p.omitted { "and " (counted(left, rest)) } }
        }
    }
}

fn facts(list: &List) -> Markup {
    let fact = |name: &str, figure: String| html! { div { dt { (name) } dd { b { (figure) } } } };
    html! {
        dl.facts {
            (fact("count", list.len().to_string()))
            @for (name, number) in list.figures() {
                @if number.has_value() { (fact(name, number.figure())) }
            }
            @if list.unanswered() > 0 { (fact("unanswered", list.unanswered().to_string())) }
        }
    }
}
