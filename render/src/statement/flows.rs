//! An automaton's graph, a trace set's process map, and an outlier's path.

use maud::{Markup, html};
use spoor_dsl::StatementId;
use spoor_engine::wording::Detail;
use spoor_engine::{Model, Traces};
use spoor_model::automaton::Automaton;

use super::{View, anchor};
use crate::flow::Network;

/// The bytes of graphs on one page after which they lose their controls, and after which it has no more.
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

    /// A page has each set's map once, and later statements link to it.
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

    /// The `details` of a set of outliers, with each trace's path through `automaton` to unfold.
    pub(super) fn outliers(&self, details: &[Detail], automaton: &Automaton) -> Markup {
        let network = Network::of_automaton(automaton, None);
        html! {
            @for detail in details {
                (self.details(std::slice::from_ref(detail)))
                @if let Detail::Trace(note) = detail {
                    details.more.path {
                        summary { "Its path through the automaton" }
                        (self.graph(|| network.path(automaton, note.trace(), note.step, self.room())))
                    }
                }
            }
        }
    }

    /// With its controls while the page has room for them, and then as its first picture alone.
    fn network<'n>(&self, make: impl FnOnce() -> Option<Network<'n>>) -> Markup {
        self.graph(|| match make() {
            Some(network) if self.graph_bytes.get() < EXPLORER_BYTES => {
                network.explorer(self.room())
            }
            Some(network) => network.still(self.room()),
            None => html! {},
        })
    }

    /// What `draw` makes, while the page has room.
    fn graph(&self, draw: impl FnOnce() -> Markup) -> Markup {
        if self.graph_bytes.get() >= GRAPH_BYTES {
            return html! { p.omitted { "The page has no room for more graphs." } };
        }
        let markup = draw();
        self.graph_bytes.set(self.graph_bytes.get() + markup.0.len());
        markup
    }
}
