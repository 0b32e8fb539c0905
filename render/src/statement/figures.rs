//! Lists, tables and claims about numbers.

use maud::{Markup, html};
use spoor_engine::wording::mark;
use spoor_engine::{Evidence, List, Truth, Witnesses};

use super::list::{Disclosure, TraceList};
use super::{View, colour_marks, table};
use crate::chart;
use crate::plot::Plot;

impl View<'_> {
    /// Renders a chart, with its statistics or its table beside it.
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

    /// Renders each comparison that has a chart, and then the evidence against the claim.
    pub(super) fn claim(&self, truth: &Truth, evidence: &[Evidence]) -> Markup {
        html! {
            @for comparison in &truth.comparisons {
                @if let Some(plot) = Plot::of_comparison(comparison) {
                    @if truth.comparisons.len() > 1 {
                        p { (colour_marks(&format!("{} {comparison}", mark(comparison.holds)))) }
                    }
                    (self.plot(&plot))
                }
            }
            .checks { @for (index, part) in evidence.iter().enumerate() { (self.evidence(index, part)) } }
        }
    }

    fn evidence(&self, index: usize, evidence: &Evidence) -> Markup {
        let (count, disclosure) = (evidence.witnesses.count(), Disclosure::of(index));
        let notes = |range| evidence.notes_in(range);
        let content = match &evidence.witnesses {
            Witnesses::Verdicts(check) => self.check_examples(check, disclosure),
            Witnesses::Changes(changes) => self.details(&changes.details()),
            Witnesses::Traces(_) => self.list(&TraceList::new("trace", count, &notes), disclosure),
            Witnesses::Extremes { list, .. } => {
                let values = TraceList::new(list.source.noun(), count, &notes);
                self.list(&TraceList { order: "Worst first", ..values }, disclosure)
            }
        };
        html! { details open[index == 0] { summary.row { span { (evidence.lead(count)) } } (content) } }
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
