//! Merges states that are visited in sequence into chains. Each chain is drawn as one box.
//!
//! If many states lead to the same final state, the edges to it would cross the whole picture. So
//! such a state is duplicated: each move into it gets its own copy.

use std::collections::{HashMap, HashSet};

use super::names::FINAL;
use super::network::{Network, START};
use super::path::Path;
use super::selection::Selection;

/// If a state's undrawn moves have at least this probability in total, its box says so, and its
/// chain ends there.
pub(super) const MUCH_HIDDEN: f64 = 1.0 / 3.0;

pub(super) struct Chain {
    /// The move into the chain, if its first state is a copy that was made for that move.
    pub(super) entry: Option<usize>,
    pub(super) first: usize,
    /// The moves between the chain's states. Each is the only drawn move out of one state and into
    /// the next.
    pub(super) links: Vec<usize>,
    pub(super) last: usize,
}

/// Groups the selected states into chains. The first chain holds the start. States are not merged
/// in a process map or a small declared automaton. With a `path`, no state is duplicated, and the
/// marked move stays an edge.
pub(super) fn chains(
    network: &Network<'_>,
    selection: &Selection<'_>,
    path: Option<&Path>,
) -> Vec<Chain> {
    let may_fold = !network.is_map() && !network.is_drawn_whole();
    let marked = path.and_then(|path| path.mark.as_ref()?.taken);
    let drawn = |ids: &[usize]| ids.iter().copied().filter(|&id| selection.draws(id)).collect();
    let only = |ids: &[usize]| <[usize; 1] as TryFrom<Vec<_>>>::try_from(drawn(ids)).ok();
    let is_repeated = |state: usize| {
        let end = only(&network.leaving[state]).map(|[id]| &network.moves[id]);
        let is_final = end.is_some_and(|it| it.to.is_none() && it.probability >= FINAL);
        is_final && may_fold && path.is_none() && state != START && !network.states[state].is_named
    };
    let link = |&state: &usize| {
        let [id] = only(&network.leaving[state]).filter(|&[id]| may_fold && Some(id) != marked)?;
        let to = network.moves[id].to.filter(|&to| to != START && selection.shows(to))?;
        let is_own = is_repeated(to) || only(&network.entering[to]).is_some();
        (is_own && 1.0 - network.moves[id].probability < MUCH_HIDDEN).then_some((state, (id, to)))
    };
    let links: HashMap<_, _> = selection.states.iter().filter_map(link).collect();
    let inside: HashSet<_> = links.values().map(|&(_, to)| to).collect();
    let mut chains = Vec::new();
    for &first in &selection.states {
        let bare = |entry| Chain { entry, first, links: Vec::new(), last: first };
        if is_repeated(first) {
            let is_edge = |&id: &usize| !links.contains_key(&network.moves[id].from);
            let entries: Vec<_> = drawn(&network.entering[first]);
            chains.extend(entries.into_iter().filter(is_edge).map(Some).map(bare));
        } else if !inside.contains(&first) {
            let mut chain = bare(None);
            while let Some(&(id, to)) = links.get(&chain.last) {
                chain.links.push(id);
                chain.last = to;
            }
            chains.push(chain);
        }
    }
    chains
}

impl Chain {
    pub(super) fn states(&self, network: &Network<'_>) -> impl Iterator<Item = usize> {
        let later = self.links.iter().filter_map(|&id| network.moves[id].to);
        [self.first].into_iter().chain(later)
    }
}
