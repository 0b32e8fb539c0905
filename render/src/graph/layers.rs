//! Crossing reduction and coordinate assignment for a layered graph. Both run a fixed number of
//! rounds.

const ORDERING_ROUNDS: usize = 12;
const SPACING_ROUNDS: usize = 120;

/// Pixels between neighbours in a layer.
const SPACE: f64 = 14.0;

/// The extra weight of a link between two dummy slots, which keeps long edges straight.
const DUMMY_WEIGHT: f64 = 4.0;

/// The weight that pulls slots to the centre line, so that a long graph does not drift to one side.
const GRAVITY: f64 = 0.06;

#[derive(Default)]
pub(super) struct Layers {
    pub(super) slots: Vec<Slot>,
    /// The slots of each layer, in order.
    pub(super) order: Vec<Vec<usize>>,
}

/// An item in a layer: a node, an edge's label, or a dummy for an edge that passes through.
pub(super) struct Slot {
    pub(super) layer: usize,
    /// The slot's coordinate within its layer.
    pub(super) centre: f64,
    /// The space that the slot needs before and after its centre.
    pub(super) extent: [f64; 2],
    /// The linked slots in the previous layer and in the next layer, each with the link's weight.
    pub(super) links: [Vec<(usize, f64)>; 2],
}

impl Slot {
    fn is_dummy(&self) -> bool {
        self.extent == [0.0; 2]
    }
}

impl Layers {
    pub(super) fn add(&mut self, layer: usize, extent: [f64; 2]) -> usize {
        self.order.resize(self.order.len().max(layer + 1), Vec::new());
        let centre = self.order[layer].len() as f64;
        self.order[layer].push(self.slots.len());
        self.slots.push(Slot { layer, centre, extent, links: Default::default() });
        self.slots.len() - 1
    }

    pub(super) fn link(&mut self, a: usize, b: usize, strength: f64) {
        let side = usize::from(self.slots[a].layer < self.slots[b].layer);
        self.slots[a].links[side].push((b, strength));
        self.slots[b].links[1 - side].push((a, strength));
    }

    /// Sorts each layer by the barycentre of its links, sweeping down and up in turn, and keeps the
    /// order with the least crossing weight.
    pub(super) fn reduce_crossings(&mut self) {
        let mut best = (f64::INFINITY, self.order.clone());
        for round in 0..ORDERING_ROUNDS {
            for layer in self.sweep(round) {
                let pull = |slot: usize| {
                    mean(
                        self.slots[slot].links[round % 2]
                            .iter()
                            .map(|&(to, strength)| (self.slots[to].centre, strength)),
                    )
                };
                let mut pulled: Vec<_> = self.order[layer]
                    .iter()
                    .filter_map(|&slot| Some((pull(slot)?.0, slot)))
                    .collect();
                pulled.sort_by(|a, b| b.0.total_cmp(&a.0));
                // A slot without links on that side keeps its position.
                let place = |&slot: &usize| {
                    pull(slot).and_then(|_| pulled.pop()).map_or(slot, |(_, slot)| slot)
                };
                self.order[layer] = self.order[layer].iter().map(place).collect();
                self.renumber(layer);
            }
            for layer in self.sweep(round).chain(self.sweep(round + 1)) {
                self.swap_neighbours(layer, round % 4 >= 2);
            }
            let pairs = self.order.iter().flat_map(|row| {
                (0..row.len()).flat_map(move |b| (0..b).map(move |a| (row[a], row[b])))
            });
            let crossings: f64 = pairs.map(|(a, b)| self.crossings(a, b, 1)).sum();
            if crossings < best.0 {
                best = (crossings, self.order.clone());
            }
        }
        self.order = best.1;
    }

    /// Swaps adjacent slots where that reduces crossings. With `on_ties`, it also makes swaps that
    /// gain nothing, which can move a crossing to where it can be removed.
    fn swap_neighbours(&mut self, layer: usize, on_ties: bool) {
        for index in 1..self.order[layer].len() {
            let (a, b) = (self.order[layer][index - 1], self.order[layer][index]);
            let [now, swapped] =
                [(a, b), (b, a)].map(|(a, b)| self.crossings(a, b, 0) + self.crossings(a, b, 1));
            if swapped < now || (on_ties && now > 0.0 && swapped == now) {
                self.order[layer].swap(index - 1, index);
            }
        }
        self.renumber(layer);
    }

    /// The weight of the crossings between the links of `a` and `b` on one side, if `a` comes
    /// first.
    fn crossings(&self, a: usize, b: usize, side: usize) -> f64 {
        let pairs = self.slots[a].links[side]
            .iter()
            .flat_map(|a| self.slots[b].links[side].iter().map(move |b| (a, b)));
        pairs
            .filter(|(a, b)| self.slots[a.0].centre > self.slots[b.0].centre)
            .map(|(a, b)| a.1 * b.1)
            .sum()
    }

    fn renumber(&mut self, layer: usize) {
        for (index, &slot) in self.order[layer].iter().enumerate() {
            self.slots[slot].centre = index as f64;
        }
    }

    fn sweep(&self, round: usize) -> impl Iterator<Item = usize> + use<> {
        let count = self.order.len();
        (0..count).map(move |layer| if round.is_multiple_of(2) { layer } else { count - 1 - layer })
    }

    /// Moves each slot towards its linked slots. In later rounds a nearly straight link has more
    /// weight, so that some edges end up straight rather than all slightly bent.
    pub(super) fn assign_coordinates(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.centre = 0.0);
        for round in 0..SPACING_ROUNDS {
            let slack = if round < SPACING_ROUNDS / 2 { 1e3 } else { 3.0 };
            self.sweep(round).for_each(|layer| self.position_layer(layer, slack));
        }
    }

    /// Moves a layer's slots as close to their ideal positions as their order and sizes allow. This
    /// is an isotonic regression: neighbours that would overlap are pooled and move together.
    fn position_layer(&mut self, layer: usize, slack: f64) {
        let (mut offsets, mut edge) = (Vec::new(), 0.0);
        let mut pools: Vec<((f64, f64), usize)> = Vec::new();
        for &id in &self.order[layer] {
            let slot = &self.slots[id];
            let offset = edge + slot.extent[0];
            edge = offset + slot.extent[1] + SPACE;
            offsets.push(offset);
            let pulls = slot.links.iter().flatten().map(|&(to, strength)| {
                let there = self.slots[to].centre;
                let is_dummy = slot.is_dummy() && self.slots[to].is_dummy();
                let strength = if is_dummy { strength * DUMMY_WEIGHT } else { strength };
                (there - offset, strength / (there - slot.centre).abs().max(slack))
            });
            let gravity = if slot.is_dummy() { 0.0 } else { GRAVITY };
            let pulls = pulls.chain([(-offset, gravity / slot.centre.abs().max(slack))]);
            let mut pool = (mean(pulls).unwrap_or((-offset, 1e-9)), 1);
            while let Some(before) = pools.pop_if(|before| before.0.0 > pool.0.0) {
                pool = (mean([before.0, pool.0].into_iter()).unwrap_or(pool.0), before.1 + pool.1);
            }
            pools.push(pool);
        }
        let shifts =
            pools.iter().flat_map(|&((shift, _), count)| std::iter::repeat_n(shift, count));
        for ((&id, offset), shift) in self.order[layer].iter().zip(offsets).zip(shifts) {
            self.slots[id].centre = offset + shift;
        }
    }
}

/// The weighted mean of some values, and their total weight.
fn mean(values: impl Iterator<Item = (f64, f64)>) -> Option<(f64, f64)> {
    let (sum, total) = values
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    (total > 0.0).then(|| (sum / total, total))
}
