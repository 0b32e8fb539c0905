//! Renders a network for a page or an SVG file. `assets/explorer.js` runs the controls. Without
//! JavaScript, the page shows the default level of detail.

use std::collections::HashSet;

use maud::{Markup, html};
use spoor_model::Trace;
use spoor_model::automaton::Automaton;

use super::network::{Network, START};
use super::path::Path;
use super::picture::Picture;
use super::selection::{Selection, levels};
use super::table::ROWS;
use crate::drawing::Drawing;
use crate::graph::figure;

/// The most rows in all the states' tables together, and the most rows that have a chart.
const TABLE_ROWS: usize = 1_200;
const CHARTS: usize = 240;

/// The most distinct moves that are drawn of a trace's path.
const PATH_MOVES: usize = 64;

impl Network<'_> {
    /// Draws the default level of detail. `room` is the available width in pixels.
    pub(crate) fn drawing(&self, room: f64) -> Drawing {
        let (levels, first) = levels(self);
        self.draw(&levels[first], None, room)
    }

    /// The default level of detail as a `<figure>`, without controls.
    pub(crate) fn static_figure(&self, room: f64) -> Markup {
        figure(None, &self.drawing(room))
    }

    /// The default level of detail, with a slider for the other levels and a table for each state.
    pub(crate) fn explorer(&self, room: f64) -> Markup {
        let (levels, first) = levels(self);
        let figure = |level| figure(None, &self.draw(level, None, room));
        let states = self.states_with_tables(&levels);
        let charted = self.charted_moves(&levels[first], &states);
        let noun = if self.is_map() { "an event" } else { "a state" };
        html! {
            .explorer {
                .tools hidden {
                    @if levels.len() > 1 {
                        label { "Detail " input type="range" min="0" max=(levels.len() - 1) value=(first) autocomplete="off"; }
                    }
                    select aria-label={ "Open " (noun) } autocomplete="off" { option value="" { "Click " (noun) ", or choose…" } }
                }
                .stage { (figure(&levels[first])) }
                .inspector role="region" aria-label="Edges" hidden {
                    button.close aria-label="Close" { "×" }
                    .scroll aria-live="polite" {}
                }
                @for (index, level) in levels.iter().enumerate() {
                    template.level { @if index != first { (figure(level)) } }
                }
                @for state in states {
                    template data-opens=(state) data-name=(self.full_name(state)) {
                        (self.table(state, |id| charted.contains(&id)))
                    }
                }
            }
        }
    }

    /// Draws the path of `trace`, with one step `marked`. `self` must be the network of
    /// `automaton`.
    pub(crate) fn path(
        &self,
        automaton: &Automaton,
        trace: Trace<'_>,
        marked: Option<usize>,
        room: f64,
    ) -> Markup {
        let path = Path::new(self, automaton, trace, marked);
        let selection = Selection::around(self, &path.distinct(PATH_MOVES), 2 * PATH_MOVES);
        figure(None, &self.draw(&selection, Some(&path), room))
    }

    fn draw(&self, selection: &Selection<'_>, path: Option<&Path>, room: f64) -> Drawing {
        Picture { network: self, selection, path }.draw(room)
    }

    /// The states that get a table, sorted by name. If not all fit, the drawn states have priority,
    /// in the order in which they were selected, and then the most visited of the others.
    fn states_with_tables(&self, levels: &[Selection<'_>]) -> Vec<usize> {
        let fullest = &levels[levels.len() - 1];
        let others = (0..self.states.len()).filter(|&state| !fullest.shows(state));
        let mut others: Vec<_> = others.map(|state| (self.visits(state), state)).collect();
        others.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut rows = 0;
        let has_room = |&state: &usize| {
            rows += self.leaving[state].len().min(ROWS) + 2;
            rows <= TABLE_ROWS
        };
        let ranked = fullest.states.iter().copied().chain(others.into_iter().map(|it| it.1));
        let mut states: Vec<_> = ranked.take_while(has_room).collect();
        // Sorting by length first puts the learner's names in numeric order: `q2` before `q10`.
        states.sort_by_cached_key(|&it| {
            (it != START, self.alias(it).map(str::len), self.full_name(it))
        });
        states
    }

    /// The moves that get a chart in the tables of `states`. The moves of the default level have
    /// priority, and then the most frequent.
    fn charted_moves(&self, first: &Selection<'_>, states: &[usize]) -> HashSet<usize> {
        let listed = states.iter().flat_map(|&state| self.leaving[state].iter().take(ROWS));
        let mut ids: Vec<_> = listed.copied().filter(|&id| !self.moves[id].is_unseen).collect();
        ids.retain(|&id| self.median(&self.moves[id]).is_some());
        ids.sort_by(|&a, &b| self.moves[b].flow.total_cmp(&self.moves[a].flow));
        ids.sort_by_key(|&id| !first.draws(id));
        ids.into_iter().take(CHARTS).collect()
    }
}
