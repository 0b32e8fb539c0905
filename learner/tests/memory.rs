//! Tests the `memory` option against the bytes that the learner really allocates.

use std::sync::{Mutex, PoisonError};

use peak_alloc::PeakAlloc;
use spoor_learner::formula::{Learned, Method, Options, learn};
use spoor_learner::gnn;
use spoor_model::rng::Rng;
use spoor_model::{Budget, Stop, TraceInfo, TraceSet, TraceSetBuilder};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The count is for the whole process, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

const MEMORY: usize = 20_000_000;

/// The shape of a random log. `traces` is the number in each class.
#[derive(Clone, Copy)]
struct Log {
    traces: usize,
    steps: usize,
    events: usize,
    columns: usize,
    /// Whether each positive trace has the event `cause`, which no negative one has.
    has_cause: bool,
}

const LONG: Log = Log { traces: 1, steps: 100_000, events: 3000, columns: 0, has_cause: false };
const MANY: Log = Log { traces: 10_000, steps: 20, ..LONG };

impl Log {
    fn draw(self) -> [TraceSet; 2] {
        let mut rng = Rng::new(1);
        let events: Vec<_> = (0..self.events).map(|event| format!("e{event}")).collect();
        let columns: Vec<_> = (0..self.columns).map(|column| format!("c{column}")).collect();
        [true, false].map(|is_positive| {
            let mut set = TraceSetBuilder::new();
            for _ in 0..self.traces {
                let cause = (is_positive && self.has_cause).then(|| rng.below(self.steps));
                for step in 0..self.steps {
                    let event = &events[rng.below(events.len())];
                    let symbol = set.event(if cause == Some(step) { "cause" } else { event });
                    let value = |name: &String| set.attribute(name, &rng.below(1000).to_string());
                    let values: Vec<_> = columns.iter().map(value).collect();
                    set.step(symbol, None, 0, &values);
                }
                set.end_trace(TraceInfo::default(), &[]);
            }
            set.build()
        })
    }
}

/// Learns from `log` on two threads, and checks that the bytes allocated stayed under the cap.
#[track_caller]
fn learn_within_cap(log: Log, work: u64, set: impl FnOnce(&mut Options)) -> Learned {
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let ([positives, negatives], mut options) = (log.draw(), Options::default());
    options.memory = MEMORY;
    set(&mut options);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    let budget = Budget::default().with_work(work);
    let learned = pool.install(|| learn(&positives, &negatives, &options, &budget)).unwrap();
    let used = ALLOCATOR.peak_usage() - before;
    assert!(used <= MEMORY, "{used} bytes with {options:?}");
    learned
}

#[test]
fn long_traces_with_many_events_are_separated_without_a_claim_of_proof() {
    let learned = learn_within_cap(LONG, 300_000_000, |options| options.minimal = true);
    assert_eq!(learned.best.confusion.errors(), 0);
    assert_eq!(learned.stop, Stop::Memory);
    assert!(!learned.minimal && learned.none_smaller_than.is_none());
}

#[test]
fn the_telling_event_is_among_those_that_are_kept() {
    let learned = learn_within_cap(Log { has_cause: true, ..MANY }, 300_000_000, |options| {
        (options.top, options.holdout) = (3, Some(0.2));
    });
    assert_eq!(learned.best.formula.to_string(), "F cause");
    assert_eq!(learned.holdout.unwrap().errors(), 0);
    assert_eq!(learned.stop, Stop::Memory);
}

#[test]
fn a_formula_with_no_errors_is_built_only_as_far_as_it_fits() {
    for (events, operators) in [(10, "all"), (3000, "all"), (3000, "F,G,&,|")] {
        let learned = learn_within_cap(Log { events, ..MANY }, 100_000_000, |options| {
            (options.noise, options.operators) = (Some(0.0), operators.parse().ok());
        });
        assert_eq!(learned.stop, Stop::Memory);
    }
}

#[test]
fn many_columns_fit() {
    let wide = Log { traces: 25, steps: 20, events: 20, columns: 100, has_cause: true };
    let learned =
        learn_within_cap(wide, 300_000_000, |it| it.attributes = Some(vec!["all".into()]));
    assert_eq!(learned.best.formula.to_string(), "F cause");
}

#[test]
fn the_network_trains_on_less_at_a_time() {
    let mut network = gnn::Options::default();
    network.set("batch", "512").unwrap();
    let log = Log { traces: 100, steps: 1000, has_cause: true, ..LONG };
    let learned = learn_within_cap(log, 100_000_000, |it| it.method = Method::Gnn(network));
    assert!(learned.network.unwrap().restarts > 0);
}
