//! Chooses the moves to draw, by the steps that take them.
//!
//! A selection only grows, and three things hold after each addition:
//! - drawn moves lead from the start to every shown state;
//! - every shown state has its likeliest move;
//! - drawn moves lead from every shown state to an end.
//!
//! In a large network that could take thousands of states. So a drawn move may lead to a state that
//! is not shown, and the picture has one box for all those.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::network::{Move, Network, START};

/// The sizes of the levels of detail, and the one that is shown first. See [`Selection::cost`].
const LEVELS: [usize; 5] = [10, 20, 32, 60, 90];
const FIRST: usize = 2;

/// The first picture has this many of the busiest moves, and then an edge for each event that has
/// at least `COMMON` steps a run. So an outcome shows even if its steps are spread over many edges.
const BUSIEST: usize = 8;
const COMMON: f64 = 0.1;

/// Unless another rule needs them, the first picture leaves out moves that fewer runs take than
/// `RARE`, and it grows past the level below only until it has `ENOUGH` of all steps.
const RARE: f64 = 0.01;
const ENOUGH: f64 = 0.9;

/// An automaton's end costs no room, so it is drawn if it has this probability.
const LIKELY_END: f64 = 0.05;

/// An automaton's end that is less likely than this is drawn only where a state needs it.
const UNLIKELY_END: f64 = 0.005;

/// The most that it may cost to follow likeliest moves until they end or meet a shown state.
const DETOUR: usize = 14;

#[derive(Clone)]
pub(super) struct Selection<'a> {
    network: &'a Network<'a>,
    /// The shown states, from the start, and the drawn moves.
    pub(super) states: Vec<usize>,
    pub(super) moves: Vec<usize>,
    is_shown: Vec<bool>,
    is_drawn: Vec<bool>,
    /// By state, the last move of the busiest way to it. No run reaches a state that has none.
    entries: Vec<Option<usize>>,
    /// The states that drawn moves lead to, and that have yet to be looked at.
    pending: Vec<usize>,
    size: usize,
    /// The steps a run that the drawn moves take.
    flow: f64,
}

/// The levels of detail, from the least, and the index of the one to show first.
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
        if level == FIRST {
            selection.grow(ranking[..essential].iter().copied(), size + size / 2, f64::INFINITY);
            // Where those fill the picture, the busy moves that join them still get some room.
            size = size.max(selection.size + size / 4);
        }
        let is_wanted = |&id: &usize| level > FIRST || network.moves[id].flow >= RARE;
        let flow = if level == FIRST { enough } else { f64::INFINITY };
        selection.grow(ranking.iter().copied().filter(is_wanted), size, flow);
        // A level must differ from the one below by enough to be worth a stop on the slider.
        let is_alike =
            |below: &mut Selection<'_>| 6 * below.moves.len() > 5 * selection.moves.len();
        if level <= FIRST || levels.len() > first + 1 {
            levels.pop_if(is_alike);
        }
        if levels.last().is_none_or(|below| below.moves.len() < selection.moves.len()) {
            levels.push(selection.clone());
        }
        if level == FIRST {
            first = levels.len() - 1;
        }
    }
    (levels, first)
}

/// The moves in the order in which they are added, and how many of them the first picture needs.
fn ranking(network: &Network<'_>) -> (Vec<usize>, usize) {
    let moves = &network.moves;
    let is_ranked = |it: &Move<'_>| {
        !it.is_reserve && (it.to.is_some() || network.is_map() || it.probability >= UNLIKELY_END)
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
    /// The least picture that has `moves`, as far as its `size` allows. It starts with the first.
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

    /// It has the start alone, and is not yet complete.
    fn new(network: &'a Network<'a>) -> Self {
        let mut selection = Self {
            network,
            states: Vec::new(),
            moves: Vec::new(),
            is_shown: vec![false; network.states.len()],
            is_drawn: vec![false; network.moves.len()],
            entries: entries(network),
            pending: Vec::new(),
            size: 0,
            flow: 0.0,
        };
        selection.show(START);
        selection
    }

    /// Adds moves from the `ranking` until it has this `size` or `flow`. What they need may go past that.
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

    /// Draws a move, and the busiest way to it from the shown states, as far as the `limit` allows.
    fn connect(&mut self, id: usize, limit: usize) {
        let moves = &self.network.moves;
        let mut way = vec![id];
        let mut state = moves[id].from;
        while !self.shows(state) {
            let Some(entry) = self.entries[state] else { return };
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

    /// Shows the states that drawn moves lead to, and gives each a way to an end.
    fn complete(&mut self, limit: usize) {
        loop {
            while let Some(state) = self.pending.pop() {
                let most = DETOUR.min(limit.saturating_sub(self.size));
                self.detour(state, most).into_iter().flatten().for_each(|state| self.show(state));
            }
            let Some(escape) = self.escape() else { return };
            self.draw(escape);
        }
    }

    /// The states that are not shown on the likeliest way from `state`, if they cost at `most` this.
    fn detour(&self, state: usize, most: usize) -> Option<Vec<usize>> {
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

    /// The busiest move out of the shown states from which no drawn moves lead to an end.
    fn escape(&self) -> Option<usize> {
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
        !self.network.is_map() && it.to.is_none() && !it.is_reserve && it.probability >= LIKELY_END
    }

    /// The room that a move takes. An automaton's likely ends are lines in their states' boxes, and
    /// its all but certain moves fold into chains.
    fn cost(&self, id: usize) -> usize {
        let is_certain = self.network.moves[id].probability > 1.0 - LIKELY_END;
        usize::from(self.network.is_map() || !(is_certain || self.is_likely_end(id)))
    }
}

/// Orders moves by flow, and then by probability. Positive floats are ordered as their bits are.
fn weight(it: &Move<'_>) -> (u64, u64) {
    (it.flow.to_bits(), it.probability.to_bits())
}

/// Prim's tree from the start: it reaches each state by the way whose quietest move is busiest.
fn entries(network: &Network<'_>) -> Vec<Option<usize>> {
    let offer = |&id: &usize| (weight(&network.moves[id]), Reverse(id));
    let mut entries = vec![None; network.states.len()];
    let mut queue: BinaryHeap<_> = network.leaving[START].iter().map(offer).collect();
    let mut missing = entries.len() - 1;
    while let Some((_, Reverse(id))) = queue.pop().filter(|_| missing > 0) {
        if let Some(to) = network.moves[id].to.filter(|&to| to != START && entries[to].is_none()) {
            (entries[to], missing) = (Some(id), missing - 1);
            queue.extend(network.leaving[to].iter().map(offer));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use spoor_learner::automaton::{Options, learn};
    use spoor_model::Budget;
    use spoor_model::rng::Rng;
    use spoor_model::testing::{random_timed_automaton, timed_automaton};

    use super::*;
    use crate::flow::chains::chains;

    /// The states that drawn moves lead to from `state`. `None` stands for an end, or for the box
    /// of the states that are not shown.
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

    /// It gives the number of drawn moves that lead to states which are not shown.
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

    /// A busy loop lies behind a quiet way in, and one outcome is spread over many rare edges.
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
