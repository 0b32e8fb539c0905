//! Tests `minimal` and `noise: 0` against a brute-force search that follows the definitions.

use std::collections::HashSet;

use spoor_learner::formula::{Error, Learned, Options, learn};
use spoor_model::rng::Rng;
use spoor_model::testing::{truth_by_definition, verdicts_by_definition};
use spoor_model::{Arena, Binary, Budget, Formula, Node, Stop, TraceSet, Unary};

const NAMES: [&str; 2] = ["a", "b"];
const EVERY: &str = "all";
const LISTS: [&str; 10] = [
    EVERY,
    "X,F,G,U,&,|",
    "X,N,F,G,&,|",
    "F,G,&,|",
    "X,&,|",
    "!,X,U,&",
    "!,F,G,X,->",
    "X,F,<->,&",
    "N,R,W,->",
    "N,U,R,&,|",
];

/// The first `positives` of the traces are positive.
struct Problem {
    traces: TraceSet,
    positives: usize,
    operators: &'static str,
}

impl Problem {
    fn random(rng: &mut Rng, count: usize, lengths: &[usize], operators: &'static str) -> Self {
        let mut traces: Vec<Vec<Vec<&str>>> = Vec::new();
        while traces.len() < count {
            let length = rng.pick(lengths);
            let mut step = |_| NAMES.into_iter().filter(|_| rng.chance(0.5)).collect();
            let trace = if traces.is_empty() {
                [NAMES.to_vec()].into_iter().chain((1..length).map(&mut step)).collect()
            } else {
                (0..length).map(&mut step).collect()
            };
            if !traces.contains(&trace) {
                traces.push(trace);
            }
        }
        Self { traces: TraceSet::from_steps(traces), positives: count / 2, operators }
    }

    fn learn(&self, minimal: bool, work: u64) -> Result<Learned, Error> {
        let mut options = Options::default();
        (options.noise, options.minimal) = (Some(0.0), minimal);
        options.operators = Some(self.operators.parse()?);
        let [positives, negatives] = [0..self.positives, self.positives..self.traces.len()]
            .map(|indices| self.traces.select(indices));
        learn(&positives, &negatives, &options, &Budget::default().with_work(work))
    }

    fn has(&self, symbol: &str) -> bool {
        match self.operators {
            EVERY => !matches!(symbol, "!" | "->" | "<->"),
            list => list.split(',').any(|listed| listed == symbol),
        }
    }

    fn is_solved_by(&self, formula: &Formula) -> bool {
        let verdicts = verdicts_by_definition(formula, &self.traces);
        (0..verdicts.len()).all(|trace| verdicts[trace] == (trace < self.positives))
    }

    fn allows(&self, formula: &Formula) -> bool {
        let is_listed = |node: &Node| match *node {
            Node::Unary(Unary::Not, a) if matches!(formula[a], Node::Proposition(_)) => true,
            Node::Unary(op, _) => self.has(op.symbol()),
            Node::Binary(op, ..) => self.has(op.symbol()),
            _ => matches!(node, Node::Proposition(_)),
        };
        self.operators == EVERY || formula.nodes().iter().all(is_listed)
    }

    /// The size of a smallest solution, if that is at most `largest`.
    fn brute_force(&self, largest: usize) -> Option<u64> {
        let atoms = NAMES.map(Formula::proposition);
        let mut new = [atoms.clone(), atoms.map(|atom| atom.unary(Unary::Not))].concat();
        let mut arena = Arena::new();
        let last = arena.add(Node::Last);
        new.extend((self.operators == EVERY).then(|| arena.extract(last)));
        let (mut by_size, mut seen) = (vec![Vec::new()], HashSet::new());
        for size in 1..=largest {
            for op in Unary::LTL.into_iter().filter(|op| self.has(op.symbol())) {
                new.extend(by_size[size - 1].iter().map(|a: &Formula| a.unary(op)));
            }
            for op in Binary::LTL.into_iter().filter(|op| self.has(op.symbol())) {
                for left in 1..size - 1 {
                    for a in &by_size[left] {
                        new.extend(by_size[size - 1 - left].iter().map(|b| a.binary(op, b)));
                    }
                }
            }
            new.retain(|formula| {
                let truths = self.traces.iter().map(|trace| truth_by_definition(formula, trace));
                seen.insert(truths.flatten().collect::<Vec<_>>())
            });
            if new.iter().any(|formula| self.is_solved_by(formula)) {
                return Some(size as u64);
            }
            by_size.push(std::mem::take(&mut new));
        }
        None
    }
}

#[test]
fn minimal_matches_brute_force() {
    let mut large = 0;
    for seed in 0..80 {
        let mut rng = Rng::new(seed);
        let (count, operators) = (5 + rng.below(4), LISTS[seed as usize % LISTS.len()]);
        let problem = Problem::random(&mut rng, count, &[1, 2, 3, 4, 5], operators);
        let Some(smallest) = problem.brute_force(7) else { continue };
        let learned = problem.learn(true, 2_000_000_000).unwrap();
        let found = &learned.best.formula;
        assert!(problem.is_solved_by(found) && problem.allows(found), "seed {seed}: {found}");
        assert_eq!(found.size(), smallest, "seed {seed}: {found}");
        assert!(learned.minimal && learned.stop == Stop::Finished, "seed {seed}");
        large += usize::from(smallest >= 6);
    }
    assert!(large >= 10, "only {large} problems were hard");
}

#[test]
fn no_proof_rules_out_a_formula_that_fits() {
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let operators = LISTS[seed as usize % LISTS.len()];
        let mut problem = Problem::random(&mut rng, 60, &[2, 4, 7, 12, 70], operators);
        let size = 6 + rng.below(4);
        let target = planted(&problem, size, &mut rng);
        let verdicts = problem.traces.verdicts(&target).unwrap();
        let mut order: Vec<_> = (0..verdicts.len()).collect();
        order.sort_by_key(|&trace| !verdicts[trace]);
        problem.traces = problem.traces.select(order);
        problem.positives = verdicts.iter().filter(|&&holds| holds).count();
        if (1..verdicts.len()).contains(&problem.positives) {
            let learned = problem.learn(true, 2_000_000_000).unwrap();
            let found = &learned.best.formula;
            assert!(learned.minimal && problem.is_solved_by(found), "seed {seed}: {found}");
            assert!(found.size() <= target.size(), "seed {seed}: {found} for {target}");
        }
    }
}

/// A random formula of at most this size, over the problem's operators.
fn planted(problem: &Problem, size: usize, rng: &mut Rng) -> Formula {
    let unary: Vec<_> = Unary::LTL.into_iter().filter(|op| problem.has(op.symbol())).collect();
    let binary: Vec<_> = Binary::LTL.into_iter().filter(|op| problem.has(op.symbol())).collect();
    if size == 1 {
        let atom = Formula::proposition(rng.pick(&NAMES));
        if rng.chance(0.5) { atom.unary(Unary::Not) } else { atom }
    } else if size == 2 || rng.chance(0.4) {
        planted(problem, size - 1, rng).unary(rng.pick(&unary))
    } else {
        let left = 1 + rng.below(size - 2);
        let right = planted(problem, size - 1 - left, rng);
        planted(problem, left, rng).binary(rng.pick(&binary), &right)
    }
}

#[test]
fn random_labels_are_separated_on_any_budget() {
    for (seed, operators) in (0..).zip([EVERY, "X,N,&,|", "!,X,&", "!,N,->"]) {
        let problem = Problem::random(&mut Rng::new(seed), 300, &[1, 2, 5, 30, 80], operators);
        for work in [0, 30_000_000] {
            let learned = problem.learn(true, work).unwrap();
            let found = &learned.best.formula;
            assert!(problem.is_solved_by(found) && problem.allows(found), "{operators}");
            assert!(!learned.minimal && !learned.significant);
            assert!(learned.none_smaller_than.is_some_and(|size| size > 4 || work == 0));
        }
    }
}

#[test]
fn a_pair_is_called_inseparable_only_if_it_is() {
    let (mut separated, mut refused) = (0, 0);
    for seed in 0..150 {
        let operators = ["F,G,&,|", "X,&,|", "F,&,|", "U,&,|", "N,G,&,|"][seed as usize % 5];
        let problem = Problem::random(&mut Rng::new(seed), 4, &[1, 2, 3], operators);
        match problem.learn(false, 0) {
            Ok(Learned { best, .. }) => {
                assert!(problem.is_solved_by(&best.formula), "seed {seed}");
                assert!(problem.allows(&best.formula), "seed {seed}");
                separated += 1;
            }
            Err(error) => {
                assert!(matches!(error, Error::Inseparable { .. }), "seed {seed}: {error}");
                assert_eq!(problem.brute_force(12), None, "seed {seed}");
                refused += 1;
            }
        }
    }
    assert!(separated >= 30 && refused >= 5, "{separated} and {refused}");
}

#[test]
fn without_weak_next_nothing_accepts_a_trace_and_rejects_its_stutter() {
    let traces = TraceSet::from_events([vec!["a"], vec!["a", "a"]]);
    let problem = Problem { traces, positives: 1, operators: "X,F,G,U,&,|" };
    assert!(matches!(problem.learn(false, 10_000_000), Err(Error::Inseparable { .. })));
    let learned = Problem { operators: "N", ..problem }.learn(true, 10_000_000).unwrap();
    assert_eq!(learned.best.formula.to_string(), "N !a");
}
