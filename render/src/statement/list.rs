//! A list of traces, in which the reader can filter, sort and open any one.
//! `assets/list.js` runs the controls, and reads the data that `listing` packs.

use std::ops::Range;

use maud::{Markup, html};
use spoor_engine::wording::TraceNote;
use spoor_model::spelling::counted;
use spoor_model::{Formula, TraceSet};

use super::View;
use super::listing::{DrawPath, Packer};
use super::trace::legend;
use crate::pack::pack;
use crate::timeline::Timeline;

/// The most traces of a list in the report, and in a panel.
const MOST_LISTED: usize = 100_000;
const PANEL_TRACES: usize = 10;

const LOG_ORDER: &str = "In the log's order";
pub(super) const SHORTEST_FIRST: &str = "Shortest first";

pub(super) struct TraceList<'a> {
    /// What one entry is called, such as `failing trace`.
    pub(super) noun: &'a str,
    pub(super) count: usize,
    /// Makes the entries in a range. Only those that the page has room for are asked for.
    pub(super) notes: &'a dyn Fn(Range<usize>) -> Vec<TraceNote>,
    /// Says what order the entries are in.
    pub(super) order: &'a str,
    /// The formula that gives the timelines their rows.
    pub(super) formula: Option<&'a Formula>,
    /// Draws an outlier's path. The note on an outlier has code in backticks.
    pub(super) path: Option<DrawPath<'a>>,
    /// Groups of traces that are not in the list.
    pub(super) absent: Vec<Absent<'a>>,
}

/// Traces that a list lacks for one reason.
pub(super) struct Absent<'a> {
    pub(super) set: &'a TraceSet,
    /// By trace of the set, whether it is in this group.
    pub(super) is_member: Vec<bool>,
    /// What the filter says after the name of one, such as `passed`.
    pub(super) reason: &'a str,
}

/// Whether a list is open from the start, or folded away.
#[derive(Clone, Copy)]
pub(super) enum Prominence {
    Open,
    Folded,
}

impl Prominence {
    /// Of several lists, the first is open.
    pub(super) fn of(index: usize) -> Self {
        if index == 0 { Self::Open } else { Self::Folded }
    }

    /// A list takes just a part of what the page has left, so that later lists get some too.
    fn part_of(self, left: usize) -> usize {
        match self {
            Self::Open => left / 2,
            Self::Folded => left / 8,
        }
    }
}

impl<'a> TraceList<'a> {
    pub(super) fn new(
        noun: &'a str,
        count: usize,
        notes: &'a dyn Fn(Range<usize>) -> Vec<TraceNote>,
    ) -> Self {
        Self { noun, count, notes, order: LOG_ORDER, formula: None, path: None, absent: Vec::new() }
    }
}

impl View<'_> {
    pub(super) fn list(&self, list: &TraceList<'_>, prominence: Prominence) -> Markup {
        if self.is_panel() {
            let notes = (list.notes)(0..list.count.min(PANEL_TRACES));
            return html! {
                @for note in &notes { (self.entry(list, note)) }
                @if list.count > notes.len() { p.omitted { "These are the first of " (list.count) ". The report lists the others." } }
            };
        }
        let Some(first) = (list.notes)(0..list.count.min(1)).pop() else { return html! {} };
        let opened = html! { (self.entry(list, &first)) @if list.formula.is_some() { (legend()) } };
        if list.count == 1 {
            return opened;
        }
        let (listed, data) = self.packed(list, prominence.part_of(self.list_bytes.get()));
        self.list_bytes.set(self.list_bytes.get().saturating_sub(data.0.len()));
        let all = counted(list.count, list.noun);
        if listed == 0 {
            return html! { p.omitted { "This is the first of " (all) ". The page has no room for the others." } (opened) };
        }
        let orders = [(SHORTEST_FIRST, "lengths"), (LOG_ORDER, "numbers")];
        html! {
            .browser data-noun=(list.noun) {
                .controls hidden {
                    input type="search" placeholder="Filter by name, event or reason" aria-label="Filter the traces";
                    select aria-label="Order" {
                        option value="" { (list.order) }
                        @for (name, key) in orders { @if name != list.order { option value=(key) { (name) } } }
                    }
                    output {}
                    button.previous type="button" { "Previous" }
                    button.next type="button" { "Next" }
                }
                p.answer role="status" {}
                .list hidden role="listbox" tabindex="0" aria-label=(all) { div role="presentation" {} }
                .excerpt { p.omitted { "This is the first of " (all) ". The others need JavaScript." } }
                @if listed < list.count { p.omitted { "The page has room for the first " (listed) " of the " (all) "." } }
                (opened)
                (data)
            }
        }
    }

    /// One trace, open. A panel is narrow, so it has a strip in place of the timeline.
    fn entry(&self, list: &TraceList<'_>, note: &TraceNote) -> Markup {
        let timeline = Timeline::for_page(list.formula, note.trace(), note.step);
        html! {
            .trace {
                (self.caption(note, list.path.is_some(), timeline.as_ref()))
                @if self.is_panel() { (self.steps(note)) } @else { (self.timeline(timeline.as_ref(), note)) }
                @if let Some(path) = list.path {
                    details.more.path { summary { "Its path through the automaton" } div { (path(note)) } }
                }
            }
        }
    }

    /// Packs the first entries that fit in about `room` bytes, and says how many those are.
    fn packed(&self, list: &TraceList<'_>, room: usize) -> (usize, Markup) {
        let packer = Packer { program: &self.run.program, formula: list.formula, path: list.path };
        let (mut index, chunks) = packer.chunks(list.count.min(MOST_LISTED), list.notes, room);
        let listed = index.len();
        if listed > 0 {
            let mut directory = self.directory.borrow_mut();
            directory.is_used = true;
            let group = |it: &Absent<'_>| {
                (it.reason.to_owned(), directory.gaps(it.set, |index| it.is_member[index]))
            };
            index.absent = list.absent.iter().map(group).collect();
        }
        (listed, html! { (pack("index", &index)) (chunks) })
    }
}
