//! Gauss-Seidel sweeps over one strongly connected component.

use super::Chain;

/// The visits have converged when a sweep scales all of them by the same factor, within this
/// tolerance.
const TOLERANCE: f64 = 1e-13;

/// The share of a sweep's change that is applied. Without damping, a cycle could oscillate for
/// ever.
const DAMPING: f64 = 0.9;

/// Visits below this are too near underflow to converge, and too small to matter.
const NEGLIGIBLE: f64 = 1e-200;

/// The expected visits, if they converge within `sweeps`.
pub(super) fn solve(chain: &Chain, entries: &[f64], sweeps: usize) -> Option<Vec<f64>> {
    let leaving: Vec<f64> = (0..chain.len()).map(|state| chain.leaving(state)).collect();
    let entered: f64 = entries.iter().sum();
    let mut visits = vec![0.0; chain.len()];
    let mut swept = vec![0.0; chain.len()];
    // What has flowed into each state since it was last swept.
    let mut inflow = vec![0.0; chain.len()];
    let mut backflow = vec![0.0; chain.len()];
    for _ in 0..sweeps {
        for state in 0..chain.len() {
            let arrived = entries[state] + backflow[state] + std::mem::take(&mut inflow[state]);
            let value = arrived / leaving[state];
            swept[state] = value;
            chain.moves(state).for_each(|(to, chance)| inflow[to] += value * chance);
        }
        let (mut least, mut most) = (f64::INFINITY, 0.0_f64);
        for (new, old) in swept.iter().zip(&visits).filter(|&(&new, _)| new > NEGLIGIBLE) {
            (least, most) = (least.min(old / new), most.max(old / new));
        }

        // The total outflow must equal the total inflow. Scaling to that balance makes the number
        // of sweeps depend on how fast runs mix, and not on how long they last.
        let left: f64 = swept.iter().zip(&chain.exits).map(|(visits, exit)| visits * exit).sum();
        let scale = if left > NEGLIGIBLE * entered { entered / left } else { 1.0 };
        for state in 0..chain.len() {
            let blend = |old: f64, new: f64| (1.0 - DAMPING) * old + DAMPING * scale * new;
            visits[state] = blend(visits[state], swept[state]);
            backflow[state] = blend(backflow[state], std::mem::take(&mut inflow[state]));
        }
        if most - least < TOLERANCE && (scale - 1.0).abs() < 1e-10 && least > 0.5 {
            return Some(visits);
        }
        if least.is_infinite() {
            return Some(swept);
        }
    }
    None
}
