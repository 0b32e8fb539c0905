//! The weights that training starts from.

use spoor_model::rng::Rng;

use super::compile::Compiled;
use super::network::{Entry, Network};
use super::options::{Recipe, Settings};

/// The fraction of the usual random spread that a compiled row gets, so that it stays close to its
/// gate.
const COMPILED_SPREAD: f32 = 0.1;
/// The default recipe starts some rows near `X` of the previous row and some near `F`, so that the
/// first gradients reach later steps of a trace. Each network uses one of these pairs: the
/// probability of an `X` row and, failing that, the probability of an `F` row.
const MIXES: [(f64, f64); 3] = [(0.0, 0.7), (1.0, 0.0), (0.5, 0.5)];

pub(super) fn random(inputs: usize, settings: &Settings, rng: &mut Rng) -> Network {
    let mut network = Network::zeros(inputs, settings.rows);
    let (delays, memories) = rng.pick(&MIXES);
    for row in network.free_rows() {
        if settings.recipe == Recipe::Paper {
            scatter(&mut network, row, settings.spread, settings, rng);
            continue;
        }
        let (spread, source, weight, bias) = if row > inputs && rng.chance(delays) {
            (0.5 * settings.spread, row - 1, 1.0, 0.0)
        } else if rng.chance(memories) {
            (settings.spread, row, 1.4, -0.2)
        } else {
            (settings.spread, row, 0.5 * rng.unit() as f32, 0.5)
        };
        scatter(&mut network, row, spread, settings, rng);
        network[(row, Entry::Next(source))] = weight;
        network[(row, Entry::Bias)] = bias;
    }
    network
}

/// The network that computes the formula exactly. Its last row copies the formula's row.
pub(super) fn exact(compiled: &Compiled, inputs: usize) -> Network {
    let mut network = Network::zeros(inputs, compiled.gates.len() + 1);
    let last = network.rows() - 1;
    for (row, gate) in (inputs..).zip(&compiled.gates) {
        gate.weights(row).into_iter().for_each(|(entry, weight)| network[(row, entry)] += weight);
    }
    network[(last, Entry::Now(compiled.root))] = 1.0;
    network
}

/// A network close to the formula's: the compiled rows, with half the usual number of random rows
/// scattered among them, and a last row that copies the formula's row.
pub(super) fn around(
    compiled: &Compiled,
    inputs: usize,
    settings: &Settings,
    rng: &mut Rng,
) -> Network {
    let mut network = Network::zeros(inputs, compiled.gates.len() + settings.rows.div_ceil(2) + 1);
    let last = network.rows() - 1;
    let mut free: Vec<_> = (inputs..last).collect();
    rng.shuffle(&mut free);
    let (spare, taken) = free.split_at_mut(settings.rows.div_ceil(2));
    taken.sort_unstable();
    let place = |row: usize| row.checked_sub(inputs).map_or(row, |gate| taken[gate]);

    for &row in &*spare {
        scatter(&mut network, row, settings.spread, settings, rng);
        network[(row, Entry::Bias)] = 0.5;
    }
    let gates = compiled.gates.iter().zip(&*taken);
    let gates = gates.map(|(gate, &row)| (row, gate.map(place).weights(row)));
    for (row, weights) in gates.chain([(last, vec![(Entry::Now(place(compiled.root)), 1.0)])]) {
        scatter(&mut network, row, settings.spread * COMPILED_SPREAD, settings, rng);
        weights.into_iter().for_each(|(entry, weight)| network[(row, entry)] += weight);
    }
    network
}

fn scatter(network: &mut Network, row: usize, spread: f32, settings: &Settings, rng: &mut Rng) {
    for entry in Network::entries(row) {
        let (low, high) = settings.range(row, entry);
        network[(row, entry)] = (spread * (2.0 * rng.unit() as f32 - 1.0)).clamp(low, high);
    }
}
