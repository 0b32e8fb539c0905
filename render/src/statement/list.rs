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
    /// Makes the entries in a range. It is called only as far as the page's budget allows.
    pub(super) notes: &'a dyn Fn(Range<usize>) -> Vec<TraceNote>,
    /// The name of the entries' order, for the sort menu.
    pub(super) order: &'a str,
    /// The formula whose subformulae are the rows of the timelines.
    pub(super) formula: Option<&'a Formula>,
    /// Draws an outlier's path. If this is set, backticks in the notes enclose code.
    pub(super) path: Option<DrawPath<'a>>,
    /// Groups the traces that are not in the list, given how many entries fit in the page.
    pub(super) absent: &'a dyn Fn(usize) -> Vec<Absent<'a>>,
}

/// A group of traces that are not in a list, all for the same reason.
pub(super) struct Absent<'a> {
    pub(super) set: &'a TraceSet,
    /// Whether each trace of the set is in this group.
    pub(super) is_member: Vec<bool>,
    /// What the filter says after such a trace's name, such as `passed`.
    pub(super) reason: &'a str,
}

/// Whether a list is initially open or collapsed.
#[derive(Clone, Copy)]
pub(super) enum Disclosure {
    Open,
    Folded,
}

impl Disclosure {
    /// Of several lists, the first is open.
    pub(super) fn of(index: usize) -> Self {
        if index == 0 { Self::Open } else { Self::Folded }
    }
}

impl<'a> TraceList<'a> {
    pub(super) fn new(
        noun: &'a str,
        count: usize,
        notes: &'a dyn Fn(Range<usize>) -> Vec<TraceNote>,
    ) -> Self {
        let absent = &|_| Vec::new();
        Self { noun, count, notes, order: LOG_ORDER, formula: None, path: None, absent }
    }
}

impl View<'_> {
    pub(super) fn list(&self, list: &TraceList<'_>, disclosure: Disclosure) -> Markup {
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
        let (listed, data) = self.packed(list, self.list_room(disclosure));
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

    /// The bytes that the next list may take. It leaves some for later lists.
    pub(super) fn list_room(&self, disclosure: Disclosure) -> usize {
        match disclosure {
            Disclosure::Open => self.list_bytes.get() / 2,
            Disclosure::Folded => self.list_bytes.get() / 8,
        }
    }

    /// Renders the details of one trace. A panel is narrow, so it has a strip instead of a
    /// timeline.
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

    /// Packs the first entries that fit in about `room` bytes. Returns their count and the markup.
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
            index.absent = (list.absent)(listed).iter().map(group).collect();
            index.cut = listed < list.count;
        }
        (listed, html! { (pack("index", &index)) (chunks) })
    }
}
