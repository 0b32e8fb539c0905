//! One statement with its result and pictures, for the report or for a panel.

mod assertion;
mod diagnostics;
mod directory;
mod failing;
mod figures;
mod flows;
mod formula;
mod learned;
mod list;
mod listing;
mod rules;
mod source;
mod status;
mod table;
mod trace;
mod traces;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use directory::Directory;
use maud::{Markup, html};
use spoor_dsl::syntax::Body;
use spoor_dsl::{Location, StatementId};
use spoor_engine::wording::{Detail, UNCHECKED, mark, passes_or_failures};
use spoor_engine::{Key, Outcome, Run, Value};
use spoor_model::explain::english;
use spoor_model::spelling::percent;
pub(crate) use status::Status;

use crate::link::Link;
use crate::plot::Plot;
use crate::prose::prose;
use crate::text::round;

const HEADING_WIDTH: usize = 200;

/// The most timelines, charts and formula automata on one page.
const PICTURES: usize = 1_500;

/// The bytes that all the lists of traces on one page may take.
const LIST_BYTES: usize = 60_000_000;

type Linker<'a> = &'a dyn Fn(&Location) -> Option<Link>;

pub(crate) struct View<'a> {
    pub(crate) run: &'a Run,
    /// Resolves links to the source. It is set for a panel, and `None` for the report.
    linker: Option<Linker<'a>>,
    /// What is left of [`PICTURES`] and [`LIST_BYTES`]. These budgets keep a page fast on any data.
    pictures: Cell<usize>,
    list_bytes: Cell<usize>,
    directory: RefCell<Directory>,
    /// The bytes that the page's automata and process maps have taken so far.
    graph_bytes: Cell<usize>,
    /// The first statement that shows each trace set's process map.
    maps: RefCell<HashMap<Key, StatementId>>,
}

impl<'a> View<'a> {
    pub(crate) fn report(run: &'a Run) -> Self {
        Self {
            run,
            linker: None,
            pictures: PICTURES.into(),
            list_bytes: LIST_BYTES.into(),
            directory: RefCell::default(),
            graph_bytes: Cell::default(),
            maps: RefCell::default(),
        }
    }

    pub(crate) fn panel(run: &'a Run, linker: Linker<'a>) -> Self {
        Self { linker: Some(linker), ..Self::report(run) }
    }

    pub(crate) fn statement(&self, id: StatementId) -> Markup {
        let status = self.status(id);
        let summary = match self.run.outcomes[id.index] {
            Outcome::Broken => Some("not run".into()),
            Outcome::Waiting { .. } => Some("working…".into()),
            _ => self.run.summary(id),
        };
        html! {
            section id=(anchor(id)) class=(status.class()) tabindex=[(!self.is_panel()).then_some(-1)] {
                header {
                    h2 { @if self.is_panel() { code { (self.run.heading(id, HEADING_WIDTH)) } } @else { (self.source(id)) } }
                    @if !self.is_panel() {
                        a.place href={ "#" (anchor(id)) } { "line " (self.run.program.line(id)) }
                    }
                }
                @if let Some(summary) = summary { p.result { (colour_marks(&summary)) } }
                @for same in self.diagnostics(id).chunk_by(|a, b| a.message == b.message) { (self.diagnostic(&same[0])) }
                (self.body(id))
            }
        }
    }

    fn body(&self, id: StatementId) -> Markup {
        match &self.run.outcomes[id.index] {
            Outcome::Assertion(assertion) => self.assertion(id, assertion),
            // The mistake may be in another statement.
            Outcome::Unchecked(_, doubt) if !self.diagnostics(id).contains(&doubt.warning) => {
                self.diagnostic(&doubt.warning)
            }
            Outcome::Value(_) | Outcome::Written => {
                match &self.run.value(id).expect("it has a value") {
                    Value::Formula(rule) => self.formula(id, rule, self.run.first_tallies(id)),
                    Value::Template(template) => html! {
                        @if let Some(formula) = template.formula() {
                            p { (english(&formula)) }
                            (self.automaton_figure(&formula, &[]))
                        }
                    },
                    Value::Rules(list) => self.rules(list),
                    Value::Automaton(model) => self.automaton(id, model),
                    Value::Traces(traces) => self.traces(
                        id,
                        traces,
                        matches!(self.run.program.statement(id).body, Body::Traces(_)),
                    ),
                    Value::Number(_) => self.shown_share(id),
                    Value::Truth(truth) => self.claim(truth, &[]),
                    other => match Plot::of_value(other) {
                        Some(plot) => self.plot(&plot),
                        None => self.details(&other.figure_details()),
                    },
                }
            }
            Outcome::Unchecked(..)
            | Outcome::Broken
            | Outcome::Waiting { .. }
            | Outcome::Nothing => html! {},
        }
    }

    fn details(&self, details: &[Detail]) -> Markup {
        html! {
            @for detail in details {
                @match detail {
                    Detail::Note(note) => p.note { (note) },
                    Detail::Code { code, note } => p.note { code { (code) } " " span.faint { (note) } },
                    // These two are for text output. A page draws the value itself, as a `Plot`.
                    Detail::Table(_) | Detail::Histogram(_) => {},
                    Detail::Trace(note) => (self.strip(note)),
                }
            }
        }
    }

    /// Calls `draw`, unless the page has used up its budget of pictures.
    fn picture(&self, draw: impl FnOnce() -> Markup) -> Markup {
        let Some(left) = self.pictures.get().checked_sub(1) else {
            return html! { p.omitted { "The page has no room for more pictures." } };
        };
        self.pictures.set(left);
        draw()
    }

    fn is_panel(&self) -> bool {
        self.linker.is_some()
    }

    /// Picks the limit for a panel, which must keep up with typing, or the limit for the report.
    fn limit(&self, [panel, report]: [usize; 2]) -> usize {
        if self.is_panel() { panel } else { report }
    }

    /// The width in pixels that is available to a picture.
    fn room(&self) -> f64 {
        if self.is_panel() { 520.0 } else { 920.0 }
    }
}

pub(crate) fn anchor(id: StatementId) -> String {
    format!("statement-{}", id.index + 1)
}

/// Renders `text` with its ✓, ✗ and leading ? in colour.
fn colour_marks(text: &str) -> Markup {
    if let Some(rest) = text.strip_prefix(UNCHECKED) {
        return html! { b.mark.unchecked { (UNCHECKED) } (prose(rest)) };
    }
    let split = |part| {
        let sign = [(true, "passed"), (false, "failed")].into_iter().find_map(|(holds, class)| {
            Some((str::strip_suffix(part, mark(holds))?, Some((mark(holds), class))))
        });
        sign.unwrap_or((part, None))
    };
    html! {
        @for (before, sign) in text.split_inclusive(['✓', '✗']).map(split) {
            (before)
            @if let Some((sign, class)) = sign { b class={ "mark " (class) } { (sign) } }
        }
    }
}

/// Renders a share as a bar and a percentage.
fn meter(part: usize, total: usize) -> Markup {
    let share = part as f64 / total as f64;
    html! {
        @if total > 0 {
            span.meter {
                i aria-hidden="true" style={ "--share:" (round(share * 100.0)) "%" } {}
                span { (percent(share)) }
            }
        }
    }
}

/// The last cell of a rule's row: how many traces fail the rule, or that all pass.
fn score(failing: usize, total: usize) -> Markup {
    html! {
        span.score data-order=(failing) {
            span.count { (passes_or_failures(total - failing, total)) }
            @if failing > 0 { (meter(failing, total)) }
        }
    }
}
