//! The published training as plain loops: a trace at a time, a step at a time, with L repeats.

use spoor_model::TraceSet;
use spoor_model::rng::Rng;

use super::problems::PROPOSITIONS;

const INPUTS: usize = PROPOSITIONS.len() + 1;
const L: usize = INPUTS + 15;
const LEAK: f32 = 0.1;

type Vector = [f32; L];
/// `C`, `A`, and `b` as the first column of a third matrix.
type Weights = [[Vector; L]; 3];
const ZEROS: Weights = [[[0.0; L]; L]; 3];

/// Trains a network, and returns the mean squared error in the first epoch and in the last.
pub(crate) fn train(classes: &[TraceSet; 2], epochs: usize) -> [f32; 2] {
    let mut traces: Vec<(Vec<Vector>, f32)> = Vec::new();
    for (class, label) in classes.iter().zip([1.0, 0.0]) {
        for trace in class.iter() {
            let holds = |step, name| trace.step(step).propositions().any(|other| other == name);
            let input =
                |step, row| PROPOSITIONS.get(row).map_or(row < INPUTS, |&name| holds(step, name));
            let step = |step| std::array::from_fn(|row| f32::from(input(step, row)));
            traces.push(((0..trace.len()).map(step).collect(), label));
        }
    }

    let (mut rng, mut weights, mut means, mut squares) = (Rng::new(0), ZEROS, ZEROS, ZEROS);
    free_entries().for_each(|(m, r, j)| weights[m][r][j] = 0.3 * (rng.unit() as f32 - 0.5));
    let (mut losses, mut steps) = (vec![0.0; epochs.max(1)], 0);
    for loss in losses.iter_mut().take(epochs) {
        rng.shuffle(&mut traces);
        for batch in traces.chunks(10) {
            let mut gradient = ZEROS;
            for (trace, label) in batch {
                *loss += add_gradient(&weights, trace, *label, &mut gradient) / traces.len() as f32;
            }
            steps += 1;
            let (mean_fill, square_fill) = (1.0 - 0.9f32.powi(steps), 1.0 - 0.999f32.powi(steps));
            for (m, r, j) in free_entries() {
                let slope = gradient[m][r][j] / batch.len() as f32 + penalty(m, weights[m][r][j]);
                means[m][r][j] = flush(0.9 * means[m][r][j] + 0.1 * slope);
                squares[m][r][j] = flush(0.999 * squares[m][r][j] + 0.001 * slope * slope);
                let spread = (squares[m][r][j] / square_fill).sqrt() + 1e-8;
                weights[m][r][j] -= 1e-4 * means[m][r][j] / mean_fill / spread;
            }
        }
    }
    [losses[0], losses[losses.len() - 1]]
}

fn free_entries() -> impl Iterator<Item = (usize, usize, usize)> {
    let row = |r| (0..3).flat_map(move |m| (0..[r, r + 1, 1][m]).map(move |j| (m, r, j)));
    (INPUTS..L).flat_map(row)
}

/// The slope of the L1 and range penalties on an entry of this matrix.
fn penalty(matrix: usize, weight: f32) -> f32 {
    let beyond = |(low, high): (f32, f32)| f32::from(weight > high) - f32::from(weight < low);
    let range = [(-1.0, 2.0), (0.0, 1.0)].get(matrix).copied();
    range.map_or(0.0, |range| 0.1 * beyond((0.0, 0.0)) + 10.0 * beyond(range))
}

/// Subnormal floats would slow this side down unfairly.
fn flush(value: f32) -> f32 {
    if value.abs() > 1e-18 { value } else { 0.0 }
}

/// Adds one trace's gradient to `gradient`, and returns the trace's loss.
fn add_gradient([c, a, b]: &Weights, trace: &[Vector], label: f32, gradient: &mut Weights) -> f32 {
    // The values for each step and repeat. The step past the end stays 0.
    let mut x = vec![[[0.0; L]; L + 1]; trace.len() + 1];
    for i in (0..trace.len()).rev() {
        x[i] = [trace[i]; L + 1];
        for t in 0..L {
            for r in INPUTS..L {
                let terms = (0..=r).map(|j| c[r][j] * x[i][t][j] + a[r][j] * x[i + 1][L][j]);
                let sum = b[r][0] + terms.sum::<f32>();
                x[i][t + 1][r] = flush(sum.clamp(0.0, 1.0) + LEAK * (sum - sum.clamp(0.0, 1.0)));
            }
        }
    }

    let error = x[0][L][L - 1] - label;
    let mut by_x = [0.0; L];
    by_x[L - 1] = 2.0 * error;
    for i in 0..trace.len() {
        let mut by_next = [0.0; L];
        for t in (0..L).rev() {
            let by_result = std::mem::take(&mut by_x);
            for r in INPUTS..L {
                let is_inside = (0.0..=1.0).contains(&x[i][t + 1][r]);
                let by_sum = flush(by_result[r] * if is_inside { 1.0 } else { LEAK });
                for j in 0..=r {
                    gradient[0][r][j] += by_sum * x[i][t][j];
                    gradient[1][r][j] += by_sum * x[i + 1][L][j];
                    by_x[j] += by_sum * c[r][j];
                    by_next[j] += by_sum * a[r][j];
                }
                gradient[2][r][0] += by_sum;
            }
        }
        by_x = by_next;
    }
    error * error
}
