//! Chooses which moves to draw, by how often they are taken.
//!
//! A selection only grows, and these invariants hold after each addition:
//! - drawn moves lead from the start to every shown state;
//! - the likeliest move of every shown state is drawn;
//! - drawn moves lead from every shown state to an end.
//!
//! In a large network that could take thousands of states. So a drawn move may lead to a state that
//! is not shown, and the picture has one box for all those.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::network::{Move, Network, START};

/// The target size of each level of detail, and the index of the default level. See
/// [`Selection::cost`].
const LEVELS: [usize; 5] = [10, 20, 32, 60, 90];
const DEFAULT_LEVEL: usize = 2;

/// The default level has the `BUSIEST` most frequent moves, and an edge for each event that occurs
/// at least `COMMON` times per run. So an outcome is shown even if it is spread over many edges.
const BUSIEST: usize = 8;
const COMMON: f64 = 0.1;

/// The default level leaves out moves that are taken less than `RARE` times per run, unless another
/// rule needs them. It stops growing once it covers the share `ENOUGH` of all steps.
const RARE: f64 = 0.01;
const ENOUGH: f64 = 0.9;

/// An automaton's end takes no space, so it is drawn if it has at least this probability.
const LIKELY_END: f64 = 0.05;

/// An automaton's end that is less likely than this is drawn only where a state needs it.
const UNLIKELY_END: f64 = 0.005;

/// The maximum cost of following the likeliest moves until they end or reach a shown state.
const DETOUR: usize = 14;

#[derive(Clone)]
pub(super) struct Selection<'a> {
    network: &'a Network<'a>,
    /// The shown states in the order in which they were added. `moves` has the drawn moves
    /// likewise.
    pub(super) states: Vec<usize>,
    pub(super) moves: Vec<usize>,
    is_shown: Vec<bool>,
    is_drawn: Vec<bool>,
    /// The targets of drawn moves that `complete` has not yet processed.
    pending: Vec<usize>,
    size: usize,
    /// The average number of steps per run that take a drawn move.
    flow: f64,
}

/// Returns the levels of detail, from the smallest, and the index of the default level.
pub(super) fn levels<'a>(network: &'a Network<'a>) -> (Vec<Selection<'a>>, usize) {
    let mut selection = Selection::new(network);
    if network.is_drawn_whole() {
        (0..network.moves.len()).for_each(|id| selection.add(id, usize::MAX));
        return (vec![selection], 0);
    }
    let (ranking, essential) = ranking(network);
    let enough = ENOUGH * network.steps().map(|it| it.flow).sum::<f64>();
    let (mut levels, mut first) = (Vec::<Selection<'_>>::new(), 0);
    for (level, mut size) in LEVELS.into_iter().enumerate() {
        if level == DEFAULT_LEVEL {
            selection.grow(ranking[..essential].iter().copied(), size + size / 2, f64::INFINITY);
            // Even if the essential moves fill the level, leave space for frequent moves between
            // them.
            size = size.max(selection.size + size / 4);
        }
        let is_wanted = |&id: &usize| level > DEFAULT_LEVEL || network.moves[id].flow >= RARE;
        let flow = if level == DEFAULT_LEVEL { enough } else { f64::INFINITY };
        selection.grow(ranking.iter().copied().filter(is_wanted), size, flow);
        // A level must differ enough from the previous level to be worth a position on the slider.
        let is_alike =
            |below: &mut Selection<'_>| 6 * below.moves.len() > 5 * selection.moves.len();
        if level <= DEFAULT_LEVEL || levels.len() > first + 1 {
            levels.pop_if(is_alike);
        }
        if levels.last().is_none_or(|below| below.moves.len() < selection.moves.len()) {
            levels.push(selection.clone());
        }
        if level == DEFAULT_LEVEL {
            first = levels.len() - 1;
        }
    }
    (levels, first)
}

/// Returns the moves in the order in which they are added. The count says how many of them, at the
/// front, are essential to the default level.
fn ranking(network: &Network<'_>) -> (Vec<usize>, usize) {
    let moves = &network.moves;
    let is_ranked = |it: &Move<'_>| {
        !it.is_unseen && (it.to.is_some() || network.is_map() || it.probability >= UNLIKELY_END)
    };
    let mut ranking: Vec<_> = (0..moves.len()).filter(|&id| is_ranked(&moves[id])).collect();
    ranking.sort_by(|&a, &b| moves[b].flow.total_cmp(&moves[a].flow));
    let mut totals = vec![0.0; network.events.len()];
    for (event, flow) in moves.iter().filter_map(|it| Some((it.event?, it.flow))) {
        totals[event] += flow;
    }
    let (mut essential, mut others) = (Vec::new(), Vec::new());
    for (rank, id) in ranking.into_iter().enumerate() {
        let unshown = moves[id].event.map_or(0.0, |event| std::mem::take(&mut totals[event]));
        let is_essential = rank < BUSIEST || unshown >= COMMON;
        if is_essential { &mut essential } else { &mut others }.push(id);
    }
    let count = essential.len();
    essential.extend(others);
    (essential, count)
}

impl<'a> Selection<'a> {
    /// The smallest selection that contains `moves`. If they exceed `size`, the earlier ones are
    /// kept.
    pub(super) fn around(network: &'a Network<'a>, moves: &[usize], size: usize) -> Self {
        let mut selection = Self::new(network);
        for &id in moves {
            selection.connect(id, size);
        }
        selection.complete(size + DETOUR);
        selection
    }

    pub(super) fn shows(&self, state: usize) -> bool {
        self.is_shown[state]
    }

    pub(super) fn draws(&self, id: usize) -> bool {
        self.is_drawn[id]
    }

    /// Makes a selection with only the start state. The invariants hold only after `complete`.
    fn new(network: &'a Network<'a>) -> Self {
        let mut selection = Self {
            network,
            states: Vec::new(),
            moves: Vec::new(),
            is_shown: vec![false; network.states.len()],
            is_drawn: vec![false; network.moves.len()],
            pending: Vec::new(),
            size: 0,
            flow: 0.0,
        };
        selection.show(START);
        selection
    }

    /// Adds moves from `ranking` until the selection reaches `size` or `flow`. The moves that the
    /// invariants need may exceed that.
    fn grow(&mut self, ranking: impl Iterator<Item = usize>, size: usize, flow: f64) {
        self.complete(size + DETOUR);
        for id in ranking {
            if self.size >= size || self.flow >= flow {
                break;
            }
            self.add(id, size + DETOUR);
        }
    }

    fn add(&mut self, id: usize, limit: usize) {
        if !self.draws(id) || self.network.moves[id].to.is_some_and(|to| !self.shows(to)) {
            self.connect(id, limit);
            self.complete(limit);
        }
    }

    /// Draws a move, and the busiest path to it from the shown states, until the size reaches
    /// `limit`.
    fn connect(&mut self, id: usize, limit: usize) {
        let moves = &self.network.moves;
        let tree = self.network.tree.get_or_init(|| spanning_tree(self.network));
        let mut way = vec![id];
        let mut state = moves[id].from;
        while !self.shows(state) {
            let Some(entry) = tree[state] else { return };
            way.push(entry);
            state = moves[entry].from;
        }
        for id in way.into_iter().rev() {
            if self.size >= limit {
                return;
            }
            self.draw(id);
            moves[id].to.into_iter().for_each(|to| self.show(to));
        }
    }

    /// Shows the targets of drawn moves if they fit, and gives each shown state a path to an end.
    fn complete(&mut self, limit: usize) {
        loop {
            while let Some(state) = self.pending.pop() {
                let most = DETOUR.min(limit.saturating_sub(self.size));
                self.likeliest_path(state, most)
                    .into_iter()
                    .flatten()
                    .for_each(|state| self.show(state));
            }
            let Some(exit) = self.busiest_exit() else { return };
            self.draw(exit);
        }
    }

    /// The hidden states on the likeliest path from `state`, or `None` if they cost more than
    /// `most`.
    fn likeliest_path(&self, state: usize, most: usize) -> Option<Vec<usize>> {
        let (mut way, mut seen, mut cost) = (Vec::new(), HashSet::new(), 0);
        let mut next = Some(state);
        while let Some(state) = next.filter(|&state| !self.shows(state) && seen.insert(state)) {
            let &likeliest = self.network.leaving[state].first()?;
            cost += self.cost(likeliest);
            if cost > most {
                return None;
            }
            way.push(state);
            next = self.network.moves[likeliest].to;
        }
        Some(way)
    }

    /// The most frequent move that leaves the trapped states: shown states with no drawn path to an
    /// end.
    fn busiest_exit(&self) -> Option<usize> {
        let Network { moves, leaving, .. } = self.network;
        let mut is_trapped = self.is_shown.clone();
        let mut sources = vec![Vec::new(); is_trapped.len()];
        let mut freed = Vec::new();
        for it in self.moves.iter().map(|&id| &moves[id]) {
            match it.to.filter(|&to| self.shows(to)) {
                Some(to) => sources[to].push(it.from),
                None => freed.push(it.from),
            }
        }
        while let Some(state) = freed.pop() {
            if std::mem::take(&mut is_trapped[state]) {
                freed.append(&mut sources[state]);
            }
        }
        let trapped = self.states.iter().filter(|&&state| is_trapped[state]);
        let exits = trapped.flat_map(|&state| &leaving[state]).copied();
        let exits = exits.filter(|&id| moves[id].to.is_none_or(|to| !is_trapped[to]));
        exits.min_by_key(|&id| Reverse(weight(&moves[id])))
    }

    fn show(&mut self, state: usize) {
        if std::mem::replace(&mut self.is_shown[state], true) {
            return;
        }
        self.states.push(state);
        for (rank, &id) in self.network.leaving[state].iter().enumerate() {
            if rank == 0 || self.is_likely_end(id) {
                self.draw(id);
            }
        }
    }

    fn draw(&mut self, id: usize) {
        if !std::mem::replace(&mut self.is_drawn[id], true) {
            self.moves.push(id);
            let it = &self.network.moves[id];
            self.pending.extend(it.to);
            self.flow += if it.is_step() { it.flow } else { 0.0 };
            self.size += self.cost(id);
        }
    }

    fn is_likely_end(&self, id: usize) -> bool {
        let it = &self.network.moves[id];
        !self.network.is_map() && it.to.is_none() && !it.is_unseen && it.probability >= LIKELY_END
    }

    /// The space that a move takes. An automaton's likely ends are free, as they are lines in their
    /// states' boxes. Its nearly certain moves are free too, as they merge into chains.
    fn cost(&self, id: usize) -> usize {
        let is_certain = self.network.moves[id].probability > 1.0 - LIKELY_END;
        usize::from(self.network.is_map() || !(is_certain || self.is_likely_end(id)))
    }
}

/// A sort key for moves: flow, then probability. Positive floats sort in the same order as their
/// bits.
fn weight(it: &Move<'_>) -> (u64, u64) {
    (it.flow.to_bits(), it.probability.to_bits())
}

/// Builds a maximum spanning tree from the start with Prim's algorithm, and returns the move into
/// each state. The tree reaches a state by the path whose rarest move is the most frequent.
fn spanning_tree(network: &Network<'_>) -> Vec<Option<usize>> {
    let offer = |&id: &usize| (weight(&network.moves[id]), Reverse(id));
    let mut tree = vec![None; network.states.len()];
    let mut queue: BinaryHeap<_> = network.leaving[START].iter().map(offer).collect();
    let mut missing = tree.len() - 1;
    while let Some((_, Reverse(id))) = queue.pop().filter(|_| missing > 0) {
        if let Some(to) = network.moves[id].to.filter(|&to| to != START && tree[to].is_none()) {
            (tree[to], missing) = (Some(id), missing - 1);
            queue.extend(network.leaving[to].iter().map(offer));
        }
    }
    tree
}

#[cfg(test)]
mod tests {
    use spoor_learner::automaton::{Options, learn};
    use spoor_model::Budget;
    use spoor_model::rng::Rng;
    use spoor_model::testing::{random_timed_automaton, timed_automaton};

    use super::*;
    use crate::flow::chains::chains;

    /// The states that drawn moves lead to from `state`. `None` means an end, or the box of the
    /// states that are not shown.
    fn reached(selection: &Selection<'_>, state: usize) -> HashSet<Option<usize>> {
        let (mut reached, mut stack) = (HashSet::from([Some(state)]), vec![state]);
        while let Some(state) = stack.pop() {
            let drawn = selection.network.leaving[state].iter().filter(|&&id| selection.draws(id));
            for &id in drawn {
                let to = selection.network.moves[id].to.filter(|&to| selection.shows(to));
                stack.extend(to.filter(|_| !reached.contains(&to)));
                reached.insert(to);
            }
        }
        reached
    }

    fn assert_truthful(selection: &Selection<'_>) {
        let network = selection.network;
        let from_start = reached(selection, START);
        for &state in &selection.states {
            let own = || network.moves.iter().enumerate().filter(|(_, it)| it.from == state);
            let greatest = own().map(|(_, it)| it.probability).fold(0.0, f64::max);
            assert!(own().any(|(id, it)| it.probability == greatest && selection.draws(id)));
            assert!(from_start.contains(&Some(state)));
            assert!(reached(selection, state).contains(&None));
        }
        assert!(selection.moves.iter().all(|&id| selection.shows(network.moves[id].from)));
        let chains = chains(network, selection, None);
        let folded: HashSet<_> = chains.iter().flat_map(|chain| chain.states(network)).collect();
        assert_eq!(folded, selection.states.iter().copied().collect());
        // Each drawn move is a row of a chain, or leaves a chain's last state. No move is both.
        let exits = chains.iter().flat_map(|chain| &network.leaving[chain.last]);
        let links = chains.iter().flat_map(|chain| &chain.links);
        let is_step = |&&id: &&usize| selection.draws(id) && network.moves[id].to.is_some();
        assert_eq!(
            exits.chain(links).filter(is_step).count(),
            selection.moves.iter().filter(is_step).count()
        );
        assert!(chains.len() <= 3 * LEVELS[LEVELS.len() - 1]);
    }

    /// Checks every level. Returns how many moves of the default level lead to hidden states.
    fn assert_levels_truthful(network: &Network<'_>) -> usize {
        let (levels, first) = levels(network);
        levels.iter().for_each(assert_truthful);
        for pair in levels.windows(2) {
            assert!(pair[0].moves.iter().all(|&id| pair[1].draws(id)));
            assert!(pair[0].moves.len() < pair[1].moves.len());
        }
        let first = &levels[first];
        let targets = first.moves.iter().filter_map(|&id| network.moves[id].to);
        targets.filter(|&to| !first.shows(to)).count()
    }

    #[test]
    fn every_shown_state_keeps_its_likeliest_move_and_a_way_to_an_end() {
        let mut rng = Rng::new(1);
        for round in 0..120 {
            let states = 1 + rng.below([6, 20, 400][round % 3]);
            let (symbols, ending) = (2 + rng.below(12), [0.002, 0.03, 0.3][rng.below(3)]);
            let automaton = random_timed_automaton(&mut rng, states, symbols, ending);
            let network = Network::of_automaton(&automaton, None);
            let cut = assert_levels_truthful(&network);
            assert!(states > 6 || cut == 0);
            let some: Vec<_> = (0..5).map(|_| rng.below(network.moves.len())).collect();
            assert_truthful(&Selection::around(&network, &some, 40));
        }
    }

    #[test]
    fn so_does_that_of_a_learned_automaton_and_of_a_process_map() {
        let mut rng = Rng::new(2);
        for seed in 0..24 {
            let (states, symbols) = (2 + rng.below(25), 3 + rng.below(40));
            let target = random_timed_automaton(&mut rng, states, symbols, 0.1);
            let traces = target.sample([3, 40, 600][seed as usize % 3], seed).unwrap();
            let learned = learn(&traces, &Options::default(), &Budget::default()).unwrap();
            assert_levels_truthful(&Network::of_automaton(&learned.automaton, Some(&traces)));
            assert_levels_truthful(&Network::of_automaton(&learned.automaton, None));
            assert_levels_truthful(&Network::of_traces(&traces).unwrap());
        }
    }

    /// A frequent loop is reached by a rare edge, and one outcome is spread over many rare edges.
    #[test]
    fn the_first_picture_has_the_busiest_moves_and_each_common_event() {
        let mut lines = vec!["s gate enter 0.02".to_owned(), "s . . 0.02".into()];
        lines
            .extend(["gate busy open 1", "busy busy work 0.999", "busy . . 0.001"].map(Into::into));
        for branch in 0..96 {
            lines.push(format!("s b{branch} pick{branch} 0.01"));
            lines.push(format!("b{branch} done usual 0.8"));
            lines.push(format!("b{branch} done unusual 0.2"));
        }
        lines.push("done . . 1".into());
        let automaton = timed_automaton(&lines.iter().map(String::as_str).collect::<Vec<_>>());
        let network = Network::of_automaton(&automaton, None);
        let (levels, first) = levels(&network);
        let drawn = levels[first].moves.iter().map(|&id| network.event(&network.moves[id]));
        let events: HashSet<_> = drawn.collect();
        assert!(["work", "usual", "unusual"].iter().all(|event| events.contains(event)));
        assert!(events.len() < 50);
    }
}
