//! Renders a set of traces: its statistics, and the traces themselves if the spec shows them.

use std::ops::Range;

use maud::{Markup, html};
use spoor_dsl::StatementId;
use spoor_engine::wording::{Detail, TraceNote};
use spoor_engine::{Spread, Statistics, Traces};
use spoor_model::spelling::{counted, rough_duration};

use super::list::{Disclosure, TraceList};
use super::{View, meter};
use crate::text;

/// The events that a trace set's table shows before the rest are collapsed. `MOST_EVENTS` limits
/// the total, in a panel and in the report.
const COMMON_EVENTS: usize = 6;
const MOST_EVENTS: [usize; 2] = [100, 1_000];

/// The most traces of a `traces` block that a panel draws.
const STRIPS: usize = 12;

/// The most columns of an event's name in the table, where it can wrap.
const NAME_COLUMNS: usize = 200;

impl View<'_> {
    /// Renders a trace set. A block that `is_written` in the spec gets no statistics.
    pub(super) fn traces(&self, id: StatementId, traces: &Traces, is_written: bool) -> Markup {
        let set = &traces.set;
        // The details say how the log was read, and then list the first traces if they are to be
        // shown.
        let details = self.run.details(id);
        let first_trace = details.iter().position(|it| matches!(it, Detail::Trace(_)));
        let reading = self.details(&details[..first_trace.unwrap_or(details.len())]);
        if let Some(automaton) = &traces.outliers_of {
            return html! { (reading) @if first_trace.is_some() { (self.outliers(traces, automaton)) } };
        }
        let is_shown = self.run.program.statement(id).name.is_none();
        let notes = |range: Range<usize>| range.map(|index| traces.note(index)).collect();
        html! {
            (reading)
            @if is_written && self.is_panel() {
                @for index in 0..set.len().min(STRIPS) { (self.strip(&TraceNote::new(set, index, None, String::new()))) }
                @if set.len() > STRIPS { p.omitted { "and " (counted(set.len() - STRIPS, "more trace")) } }
            } @else if !is_written && !set.is_empty() {
                @if first_trace.is_some() { (self.list(&TraceList::new("trace", set.len(), &notes), Disclosure::Folded)) }
                (statistics(&Statistics::of(set), set.len(), self.limit(MOST_EVENTS)))
                (self.process_map(id, traces, "Process map", is_shown))
            }
        }
    }
}

fn statistics(statistics: &Statistics, total: usize, most_events: usize) -> Markup {
    let spread = |name, spread: Option<Spread>, spell: fn(f64) -> String| {
        html! {
            @if let Some(Spread { min, median, max }) = spread {
                div { dt { (name) } dd { b { (spell(median)) } " " span.faint { (spell(min)) " to " (spell(max)) } } }
            }
        }
    };
    let table = |events: &[(String, usize, usize)]| {
        html! {
            table.events {
                thead { tr { th { "Event" } th.number { "Steps" } th.number { "Traces with it" } } }
                tbody {
                    @for (name, steps, traces) in events {
                        tr { td { code { (text::symbol([name.as_str()].into_iter(), NAME_COLUMNS)) } } td.number { (steps) } td.number { (meter(*traces, total)) } }
                    }
                }
            }
        }
    };
    let all = &statistics.propositions;
    let (common, rare) = all[..all.len().min(most_events)].split_at(all.len().min(COMMON_EVENTS));
    html! {
        .beside {
            dl.facts {
                div { dt { "Distinct traces" } dd { b { (statistics.variants) } } }
                (spread("Median length", statistics.length, |steps| steps.to_string()))
                (spread("Median duration", statistics.seconds, rough_duration))
            }
            div {
                @if !common.is_empty() { (table(common)) }
                @if !rare.is_empty() {
                    details.more {
                        summary { (counted(all.len() - common.len(), "rarer event")) }
                        (table(rare))
                        @if all.len() > most_events { p.omitted { "The page has room for the commonest " (most_events) " of the " (all.len()) " events." } }
                    }
                }
            }
        }
    }
}
