//! The table that is shown for a selected state: its outgoing edges, with their counts and waits.

use maud::{Markup, html};
use spoor_model::spelling::{counted, rough_duration, rough_number};

use super::names::{COLUMNS, chance};
use super::network::{Move, Network};
use crate::chart::Waits;
use crate::text::clip;

/// The most edges that one table lists.
pub(super) const ROWS: usize = 30;

impl Network<'_> {
    /// Makes the table of `state`. A move gets a chart of its waits if `is_charted` accepts it.
    pub(super) fn table(&self, state: usize, is_charted: impl Fn(usize) -> bool) -> Markup {
        let ids = &self.leaving[state];
        let (listed, rest) = ids.split_at(ids.len().min(ROWS));
        let count = self.count(state);
        let is_timed = listed.iter().any(|&id| self.median(&self.moves[id]).is_some());
        let caption = match (self.is_map(), count) {
            (true, _) => "Waits",
            (false, Some(_)) => "Real waits (bars) and fitted (line)",
            (false, None) => "Waits",
        };
        html! {
            p.caption {
                b { (self.title(state)) }
                @if let Some(alias) = self.alias(state) { " " code { (alias) } }
                " " span.faint {
                    @match count {
                        Some(count) => (counted(count, if self.is_map() { "time" } else { "visit" })),
                        None => { (rough_number(self.visits(state), 2)) " visits a run" }
                    }
                }
            }
            table {
                thead { tr {
                    th { "Next" }
                    @if count.is_some() { th.number { "Steps" } }
                    th.number { @if self.is_map() { "Share" } @else { "Probability" } }
                    @if is_timed { th.number { "Median" } th { (caption) } }
                } }
                tbody {
                    @for &id in listed {
                        @let it = &self.moves[id];
                        tr data-edge=(id) {
                            td { (self.next(it)) }
                            @if let Some(steps) = it.steps() { td.number { (steps) } }
                            td.number { (chance(it.probability)) }
                            @if is_timed {
                                td.number { (self.medians(it)) }
                                td { @if is_charted(id) { (self.chart(it).unwrap_or_default()) } }
                            }
                        }
                    }
                }
            }
            @if !rest.is_empty() {
                @let share = rest.iter().map(|&id| self.moves[id].probability).sum();
                p.omitted { "and " (counted(rest.len(), "rarer edge")) ", " (chance(share)) " in all" }
            }
        }
    }

    /// A move's event, and a button that selects its target state.
    fn next(&self, it: &Move<'_>) -> Markup {
        let event = clip(self.event(it), 2 * COLUMNS);
        html! {
            @match it.to {
                Some(to) if self.is_map() => button data-state=(to) { (event) },
                Some(to) => { (event) " → " button data-state=(to) { (self.states[to].declared) } }
                None => (event),
            }
        }
    }

    /// The median wait that the graph shows, with the observed median below it if the two differ.
    fn medians(&self, it: &Move<'_>) -> Markup {
        let own = self.median(it).map(rough_duration);
        let real = it.usage.as_ref().and_then(|usage| usage.median()).map(rough_duration);
        html! {
            @if let Some(own) = own {
                (own)
                @if let Some(real) = real.filter(|real| *real != own) { small { "real " (real) } }
            }
        }
    }

    fn chart(&self, it: &Move<'_>) -> Option<Markup> {
        let seen = it.usage.as_ref().map_or(&[][..], |usage| &usage.waits);
        Some(Waits { seen, fitted: it.wait, tick: self.tick }.draw()?.inline(None))
    }
}
