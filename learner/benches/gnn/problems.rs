//! Random problems in the manner of the GLTLf paper's experiment.

use spoor_model::rng::Rng;
use spoor_model::{Binary, EvalError, Formula, TraceInfo, TraceSet, TraceSetBuilder, Unary};

/// The numbers of operators in the target formulae.
pub(crate) const SIZES: [usize; 5] = [3, 6, 9, 12, 15];
pub(crate) const PROPOSITIONS: [&str; 5] = ["a", "b", "c", "d", "e"];
/// The number of training traces in each class.
const TRAIN: usize = 250;
const TEST: usize = 500;
/// The number of random traces that all problems draw from.
const POOL: usize = 60_000;

/// Training and test traces, each as positives and then negatives.
pub(crate) struct Problem {
    pub train: [TraceSet; 2],
    test: [TraceSet; 2],
}

impl Problem {
    /// The accuracy of `judge` on the test traces, in per cent.
    pub(crate) fn accuracy(
        &self,
        judge: impl Fn(&TraceSet) -> Result<Vec<bool>, EvalError>,
    ) -> f64 {
        let right = |class: usize| {
            let verdicts = judge(&self.test[class]).expect("no time bounds");
            verdicts.into_iter().filter(|&accepted| accepted == (class == 0)).count()
        };
        100.0 * (right(0) + right(1)) as f64 / (2 * TEST) as f64
    }
}

/// Problems in order of size, in which a `noise` share of the training labels is wrong.
pub(crate) fn draw(per_size: usize, noise: f64, seed: u64) -> Vec<Problem> {
    let mut rng = Rng::new(seed);
    let pool = traces(&mut rng);
    let problem = |operators| loop {
        let verdicts = pool.verdicts(&target(operators, &mut rng)).expect("no time bounds");
        let (mut positives, mut negatives): (Vec<_>, Vec<_>) =
            (0..POOL).partition(|&i| verdicts[i]);
        if positives.len().min(negatives.len()) < TRAIN + TEST {
            continue;
        }
        rng.shuffle(&mut positives);
        rng.shuffle(&mut negatives);
        let wrong = (noise * TRAIN as f64).round() as usize;
        positives[..wrong].swap_with_slice(&mut negatives[..wrong]);
        let part = |from: usize, count: usize| {
            [&positives, &negatives]
                .map(|class| pool.select(class[from..][..count].iter().copied()))
        };
        break Problem { train: part(0, TRAIN), test: part(TRAIN, TEST) };
    };
    SIZES.into_iter().flat_map(|size| std::iter::repeat_n(size, per_size)).map(problem).collect()
}

/// Random traces of 1 to 20 steps, at which each proposition holds a third of the time.
fn traces(rng: &mut Rng) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..POOL {
        for _ in 0..=rng.below(20) {
            let symbol = builder.symbol_of(PROPOSITIONS.iter().filter(|_| rng.chance(1.0 / 3.0)));
            builder.step(symbol, None, 0, &[]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

/// A formula with this many of `!`, `X`, `&`, `U` and `true U`.
fn target(operators: usize, rng: &mut Rng) -> Formula {
    let Some(below) = operators.checked_sub(1) else {
        return Formula::proposition(rng.pick(&PROPOSITIONS));
    };
    match rng.below(16) {
        0..3 => target(below, rng).unary(Unary::Not),
        3..9 => target(below, rng).unary(Unary::Next),
        9 => target(below, rng).unary(Unary::Eventually),
        pick => {
            let (op, left) =
                (if pick < 13 { Binary::And } else { Binary::Until }, rng.below(operators));
            target(left, rng).binary(op, &target(below - left, rng))
        }
    }
}
