//! Trace sets in figures, and single traces.

use maud::{Markup, html};
use spoor_dsl::StatementId;
use spoor_engine::wording::TraceNote;
use spoor_engine::{Spread, Statistics, Traces};
use spoor_model::Formula;
use spoor_model::spelling::{counted, rough_duration};

use super::{View, meter, prose};
use crate::link::{Link, linked};
use crate::text;
use crate::timeline::{Timeline, window};

/// Events in a trace set's table, before it folds and in all.
const EVENTS: [usize; 2] = [6, 100];

/// Traces of a block that a panel draws.
const STRIPS: usize = 12;

/// Steps around the one that matters, in a strip and in a timeline.
const STRIP_STEPS: usize = 21;
const TIMELINE_STEPS: usize = 80;

const TIMELINE_ROWS: usize = 24;
pub(super) const NAME_COLUMNS: usize = 48;

impl View<'_> {
    /// A block that `is_written` in the spec needs no figures.
    pub(super) fn traces(&self, id: StatementId, traces: &Traces, is_written: bool) -> Markup {
        let set = &traces.set;
        let details = self.run.details(id);
        if let Some(automaton) = &traces.outliers_of {
            return self.outliers(&details, automaton);
        }
        let is_shown = self.run.program.statement(id).name.is_none();
        html! {
            (self.details(&details))
            @if is_written && self.is_panel() {
                @for index in 0..set.len().min(STRIPS) { (self.strip(&TraceNote::new(set, index, None, String::new()))) }
                @if set.len() > STRIPS { p.omitted { "and " (counted(set.len() - STRIPS, "more trace")) } }
            } @else if !is_written && !set.is_empty() {
                (statistics(&Statistics::of(set), set.len()))
                (self.process_map(id, traces, "Process map", is_shown))
            }
        }
    }

    /// A trace as a row of its steps.
    pub(super) fn strip(&self, note: &TraceNote) -> Markup {
        let trace = note.trace();
        let steps = window(trace.len().max(1), note.step, STRIP_STEPS, |_| 1);
        html! {
            .trace {
                (self.caption(note))
                p.strip {
                    @if steps.start > 0 { "…" }
                    @for step in steps.start..steps.end.min(trace.len()) {
                        @let name = text::symbol(trace.step(step).propositions(), NAME_COLUMNS);
                        (linked!(code, self.link(note, step), [class=[(note.step == Some(step)).then_some("marked")]], (name)))
                    }
                    @if steps.end < trace.len() { "…" }
                    @else if trace.is_empty() || note.step == Some(trace.len()) { code.marked[note.step.is_some()] { "ends" } }
                }
            }
        }
    }

    /// A trace under a formula.
    pub(super) fn example(&self, formula: &Formula, note: &TraceNote) -> Markup {
        html! { .trace { (self.caption(note)) (self.timeline(formula, note)) } }
    }

    pub(super) fn timeline(&self, formula: &Formula, note: &TraceNote) -> Markup {
        self.picture(|| {
            let timeline = Timeline::new(formula, note.trace(), note.step, TIMELINE_ROWS);
            let draw = |timeline: Timeline<'_>| {
                timeline.draw(TIMELINE_STEPS, self.room(), &|step| self.link(note, step))
            };
            timeline.map(draw).unwrap_or_default()
        })
    }

    pub(super) fn caption(&self, note: &TraceNote) -> Markup {
        html! {
            p.caption {
                b { (note.title()) } " " span { (prose(&note.note)) }
                @if let Some(location) = note.location(Some(&self.run.program)) { " " (self.place(&location)) }
            }
        }
    }

    fn link(&self, note: &TraceNote, step: usize) -> Option<Link> {
        let linker = self.linker?;
        linker(
            &TraceNote::new(&note.set, note.index, Some(step), String::new())
                .location(Some(&self.run.program))?,
        )
    }
}

fn statistics(statistics: &Statistics, total: usize) -> Markup {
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
    let (common, rare) = all[..all.len().min(EVENTS[1])].split_at(all.len().min(EVENTS[0]));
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
                        @if all.len() > EVENTS[1] { p.omitted { "and " (all.len() - EVENTS[1]) " more" } }
                    }
                }
            }
        }
    }
}
