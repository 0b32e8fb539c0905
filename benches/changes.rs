//! How often `changes` finds something in random parts of one log, and how often it finds a change
//! that was planted in one half.
//!
//! Run it with `cargo bench --bench changes -- LOG...`.

use std::path::Path;

use spoor_formats::Options;
use spoor_learner::changes::{Change, Subject, changes};
use spoor_model::rng::Rng;
use spoor_model::{Budget, Step, Trace, TraceInfo, TraceSet, TraceSetBuilder};

const SPLITS: u64 = 500;
const PLANTINGS: u64 = 50;
const NEW: &str = "planted";

/// A change to plant at the target, which is the event that most traces have after their first
/// step.
#[derive(Clone, Copy, Debug)]
enum Plant {
    /// A new event follows the target, in this share of the traces.
    New(f64),
    /// The target occurs twice, in this share of the traces.
    Repeat(f64),
    /// The target swaps with the previous step, in this share of the traces.
    Swap(f64),
    /// The gap before the target is this many times as long.
    Slow(f64),
    /// Every trace has an attribute whose rare value is normally in 5% of them, and here in this
    /// share.
    Value(f64),
}

const PLANTS: [Plant; 8] = [
    Plant::New(0.05),
    Plant::New(0.5),
    Plant::Repeat(0.5),
    Plant::Swap(0.5),
    Plant::Slow(2.0),
    Plant::Slow(10.0),
    Plant::Value(0.15),
    Plant::Value(0.5),
];

fn main() -> Result<(), spoor_formats::Error> {
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let log =
            spoor_formats::read(Path::new(&path), &Options::default(), &Budget::default())?.traces;
        println!("{path}: {} traces, target {}", log.len(), target(&log));
        for share in [0.5, 0.1] {
            let outcomes = (0..SPLITS).map(|seed| {
                let [now, before] = split(&log, share, &mut Rng::new(seed));
                changes(&now, &before, &Budget::default()).map(|it| it.found.len()).ok()
            });
            let outcomes: Vec<_> = outcomes.collect();
            let alarms = outcomes.iter().flatten().filter(|&&found| found > 0).count();
            let refused = outcomes.iter().filter(|it| it.is_none()).count();
            println!(
                "  {share} against the rest: {alarms} of {SPLITS} with a finding, {refused} refused"
            );
        }
        PLANTS.into_iter().for_each(|plant| measure(&log, plant));
    }
    Ok(())
}

fn measure(log: &TraceSet, plant: Plant) {
    let (target, mut hits, mut listed) = (target(log), 0, 0);
    for seed in 0..PLANTINGS {
        let mut rng = Rng::new(seed);
        let [now, before] = split(log, 0.5, &mut rng);
        let now = copy(&now, Some(plant), target, &mut rng);
        let before = copy(&before, None, target, &mut rng);
        let found =
            changes(&now, &before, &Budget::default()).map(|it| it.found).unwrap_or_default();
        if found.iter().any(|change| is_planted(change, plant, target)) {
            hits += 1;
            listed += found.len();
        }
    }
    let listed = listed as f64 / f64::from(hits.max(1));
    println!("  {plant:?}: found in {hits} of {PLANTINGS}, in lists of {listed:.1} changes");
}

fn split(log: &TraceSet, share: f64, rng: &mut Rng) -> [TraceSet; 2] {
    let mut indices: Vec<_> = (0..log.len()).collect();
    rng.shuffle(&mut indices);
    let (part, rest) = indices.split_at_mut((share * log.len() as f64) as usize);
    [part, rest].map(|indices| {
        indices.sort_unstable();
        log.select(indices.iter().copied())
    })
}

fn target(log: &TraceSet) -> &str {
    let is_later = |name: &str, trace: Trace<'_>| trace.steps().skip(1).any(|step| has(step, name));
    let traces = |name: &&str| log.iter().filter(|&trace| is_later(name, trace)).count();
    log.propositions().max_by_key(traces).expect("the log has events")
}

fn has(step: Step<'_>, event: &str) -> bool {
    step.propositions().any(|name| name == event)
}

fn copy(set: &TraceSet, plant: Option<Plant>, target: &str, rng: &mut Rng) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for trace in set.iter() {
        let (draw, mut steps) = (rng.unit(), Vec::from_iter(trace.steps()));
        if matches!(plant, Some(Plant::Swap(share)) if draw < share) {
            for at in (1..trace.len()).filter(|&at| has(trace.step(at), target)) {
                steps.swap(at - 1, at);
            }
        }
        for (step, gap) in steps.into_iter().zip(trace.steps().map(Step::gap)) {
            let symbol = builder.symbol_of(step.propositions());
            let attributes = builder.attributes(step.attributes());
            let plant = plant.filter(|_| has(step, target));
            let gap = match plant {
                Some(Plant::Slow(factor)) => gap.map(|gap| (gap as f64 * factor) as i128),
                _ => gap,
            };
            builder.step(symbol, gap, 0, &attributes);
            match plant {
                Some(Plant::Repeat(share)) if draw < share => {
                    builder.step(symbol, Some(0), 0, &attributes)
                }
                Some(Plant::New(share)) if draw < share => {
                    let new = builder.event(NEW);
                    builder.step(new, Some(0), 0, &[]);
                }
                _ => {}
            }
        }
        let share = if let Some(Plant::Value(share)) = plant { share } else { 0.05 };
        let mut attributes = builder.attributes(trace.attributes());
        attributes.push(builder.attribute(NEW, if draw < share { "rare" } else { "usual" }));
        builder.end_trace(TraceInfo::default(), &attributes);
    }
    builder.build()
}

fn is_planted(change: &Change, plant: Plant, target: &str) -> bool {
    match (plant, &change.subject) {
        (Plant::New(_), Subject::Event(event)) => event == NEW,
        (Plant::Repeat(_), Subject::Event(event)) => event == target,
        (Plant::Repeat(_) | Plant::Swap(_), Subject::Order { from, to }) => {
            from == target || to == target
        }
        (Plant::Slow(_), Subject::Wait { to, .. }) => to == target,
        (Plant::Value(_), Subject::Value { attribute, .. }) => attribute == NEW,
        _ => false,
    }
}
