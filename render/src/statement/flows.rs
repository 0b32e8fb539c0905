//! An automaton's graph, a trace set's process map, and an outlier's path.

use std::ops::Range;

use maud::{Markup, html};
use spoor_dsl::StatementId;
use spoor_engine::wording::TraceNote;
use spoor_engine::{Model, Traces};
use spoor_model::automaton::Automaton;

use super::list::{Disclosure, TraceList};
use super::{View, anchor};
use crate::flow::Network;

/// Once a page's graphs take `EXPLORER_BYTES`, further graphs have no controls. Once they take
/// `GRAPH_BYTES`, further graphs are left out.
const EXPLORER_BYTES: usize = 2 << 20;
const GRAPH_BYTES: usize = 4 << 20;

impl View<'_> {
    pub(super) fn automaton(&self, id: StatementId, model: &Model) -> Markup {
        let training = model.training.as_ref();
        html! {
            (self.network(|| Some(Network::of_automaton(&model.automaton, training.map(|it| &it.set)))))
            @if let Some(traces) = training.filter(|_| !self.is_panel()) {
                (self.process_map(id, traces, "Process map of its traces", false))
            }
        }
    }

    /// Renders a set's process map. If the page already has it, a link replaces it, unless
    /// `is_open`.
    pub(super) fn process_map(
        &self,
        id: StatementId,
        traces: &Traces,
        title: &str,
        is_open: bool,
    ) -> Markup {
        if traces.set.step_count() == 0 {
            return html! {};
        }
        let first = *self.maps.borrow_mut().entry(traces.key).or_insert(id);
        html! {
            @if first == id || is_open {
                details.more open[is_open] {
                    summary { (title) }
                    div id={ (anchor(id)) "-map" } { (self.network(|| Network::of_traces(&traces.set))) }
                }
            } @else {
                p.omitted { a href={ "#" (anchor(first)) "-map" } { (title) } }
            }
        }
    }

    /// Lists a set of outliers, each with an expandable graph of its path through `automaton`.
    pub(super) fn outliers(&self, traces: &Traces, automaton: &Automaton) -> Markup {
        let (network, room) = (Network::of_automaton(automaton, None), self.room());
        let path = |note: &TraceNote| network.path(automaton, note.trace(), note.step, room);
        let notes = |range: Range<usize>| range.map(|index| traces.note(index)).collect();
        let list = TraceList {
            order: "Most surprising first",
            path: Some(&path),
            ..TraceList::new("outlier", traces.set.len(), &notes)
        };
        self.list(&list, Disclosure::Open)
    }

    /// Renders a network within the page's budget for graphs: with controls, without, or not at
    /// all.
    fn network<'n>(&self, make: impl FnOnce() -> Option<Network<'n>>) -> Markup {
        if self.graph_bytes.get() >= GRAPH_BYTES {
            return html! { p.omitted { "The page has no room for more graphs." } };
        }
        let markup = match make() {
            Some(network) if self.graph_bytes.get() < EXPLORER_BYTES => {
                network.explorer(self.room())
            }
            Some(network) => network.static_figure(self.room()),
            None => html! {},
        };
        self.graph_bytes.set(self.graph_bytes.get() + markup.0.len());
        markup
    }
}
