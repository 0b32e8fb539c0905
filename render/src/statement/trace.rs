//! One trace: its caption, and its steps as a strip or as a timeline.

use maud::{Markup, html};
use spoor_dsl::{Location, Program};
use spoor_engine::wording::TraceNote;
use spoor_model::Formula;

use super::View;
use super::diagnostics::location_label;
use crate::link::{Link, linked};
use crate::prose::prose;
use crate::text;
use crate::timeline::{Timeline, window};

/// The most steps in a strip, which is centred on the marked step.
const STRIP_STEPS: usize = 21;
const NAME_COLUMNS: usize = 48;

/// The width, in columns, of the text timeline that is shown without JavaScript.
const TEXT_WIDTH: usize = 120;

/// The line above a trace.
pub(super) struct Caption<'a> {
    pub(super) note: &'a TraceNote,
    /// Whether backticks in the note enclose code. Otherwise they are a part of the data.
    pub(super) has_code: bool,
    pub(super) lateness: Option<String>,
}

impl Caption<'_> {
    pub(super) fn draw(
        &self,
        program: &Program,
        link: impl Fn(&Location) -> Option<Link>,
    ) -> Markup {
        let note = self.note;
        html! {
            p.caption {
                b { (note.title()) } " "
                @if let Some(lateness) = &self.lateness { span.lateness { (lateness) } " " }
                span { @if self.has_code { (prose(&note.note)) } @else { (note.note) } }
                @if let Some(location) = note.location(Some(program)) { " " (location_label(program, &location, link(&location))) }
            }
        }
    }
}

impl View<'_> {
    /// A trace as a row of its steps.
    pub(super) fn strip(&self, note: &TraceNote) -> Markup {
        html! { .trace { (self.caption(note, false, None)) (self.steps(note)) } }
    }

    pub(super) fn steps(&self, note: &TraceNote) -> Markup {
        let trace = note.trace();
        let steps = window(trace.len().max(1), note.step, STRIP_STEPS, |_| 1);
        html! {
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

    /// Renders a trace's caption, and its timeline for `formula`.
    pub(super) fn example(&self, formula: &Formula, note: &TraceNote) -> Markup {
        let timeline = Timeline::for_page(Some(formula), note.trace(), note.step);
        let timeline = timeline.as_ref();
        html! { .trace { (self.caption(note, false, timeline)) (self.timeline(timeline, note)) } }
    }

    /// Makes the element in which `assets/timeline.js` draws. It holds a text timeline as a
    /// fallback.
    pub(super) fn timeline(&self, timeline: Option<&Timeline<'_>>, note: &TraceNote) -> Markup {
        let Some(timeline) = timeline else { return html! {} };
        self.picture(|| {
            let link: &dyn Fn(usize) -> Option<Link> = &|step| self.link(note, step);
            let data = serde_json::to_string(&timeline.data(self.is_panel().then_some(link)));
            html! { .timeline data-timeline=[data.ok()] { pre { (timeline.text(TEXT_WIDTH).join("\n")) } } }
        })
    }

    pub(super) fn caption(
        &self,
        note: &TraceNote,
        has_code: bool,
        timeline: Option<&Timeline<'_>>,
    ) -> Markup {
        let lateness = timeline.and_then(Timeline::lateness);
        Caption { note, has_code, lateness }
            .draw(&self.run.program, |location| self.linker?(location))
    }

    fn link(&self, note: &TraceNote, step: usize) -> Option<Link> {
        let linker = self.linker?;
        linker(
            &TraceNote::new(&note.set, note.index, Some(step), String::new())
                .location(Some(&self.run.program))?,
        )
    }
}

/// The legend for the symbols in a timeline.
pub(super) fn legend() -> Markup {
    html! {
        p.legend {
            span { i.holds.starts.ends {} "holds" }
            span { i.fails {} "does not hold" }
            span { i.pointer {} "deciding step" }
        }
    }
}
