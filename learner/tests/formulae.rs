//! What `learn` answers, on logs with a known rule and on random ones.

#[path = "../../model/tests/notation/mod.rs"]
#[expect(dead_code, reason = "only formulae are needed here")]
mod notation;
mod planted;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use notation::formula;
use planted::Log;
use spoor_learner::formula::{Candidate, Confusion, Error, Learned, Options, Suspect, learn};
use spoor_model::reasoning::Reasoner;
use spoor_model::rng::Rng;
use spoor_model::testing::{
    random_formula, random_rich_formula, random_traces, verdicts_by_definition,
};
use spoor_model::{Budget, Formula, Stop, TraceInfo, TraceSet, TraceSetBuilder};

const LOG: Log = Log { traces: 400, steps: 20, events: 8, broken: 0.5, noise: 0.0 };

fn options(set: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    set(&mut options);
    options
}

/// A budget of about this many milliseconds.
fn work(milliseconds: u64) -> Budget {
    Budget::default().with_work(milliseconds * 1_000_000)
}

fn learned([positives, negatives]: &[TraceSet; 2], options: &Options, effort: u64) -> Learned {
    learn(positives, negatives, options, &work(effort)).unwrap()
}

fn events(traces: &[&str]) -> TraceSet {
    TraceSet::from_events(traces.iter().map(|trace| trace.split_whitespace()))
}

fn part(traces: &TraceSet, labels: &[bool]) -> [TraceSet; 2] {
    [true, false].map(|label| traces.select((0..traces.len()).filter(|&at| labels[at] == label)))
}

/// Random events, of which `order` has an `amount`, in traces that have a `region`.
fn timed_orders(traces: usize, rng: &mut Rng) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..traces {
        for _ in 0..3 + rng.below(6) {
            let event = rng.pick(&["order", "order", "review", "pay", "ship"]);
            let amount = (100 * rng.below(300) + 50).to_string();
            let amount = (event == "order").then(|| builder.attribute("amount", &amount));
            let symbol = builder.event(event);
            builder.step(symbol, Some(rng.below(60) as i128 * 1_000_000_000), 0, amount.as_slice());
        }
        let region = builder.attribute("region", rng.pick(&["north", "south", "east"]));
        builder.end_trace(TraceInfo::default(), &[region]);
    }
    builder.build()
}

fn by_definition(formula: &Formula, sets: &[TraceSet; 2]) -> Confusion {
    let [true_positives, false_positives] = sets
        .each_ref()
        .map(|set| verdicts_by_definition(formula, set).into_iter().filter(|&holds| holds).count());
    Confusion {
        true_positives,
        false_positives,
        true_negatives: sets[1].len() - false_positives,
        false_negatives: sets[0].len() - true_positives,
    }
}

fn on_fresh_traces(formula: &Formula, log: Log) -> Confusion {
    by_definition(formula, &Log { traces: 300, steps: 20, broken: 0.5, noise: 0.0, ..log }.draw(99))
}

#[track_caller]
fn assert_is_the_rule(learned: &Learned, log: Log) {
    let found = &learned.best.formula;
    assert_eq!(on_fresh_traces(found, log).errors(), 0, "{found}");
    assert!(found.size() <= 11, "{found}");
}

#[test]
fn every_reported_count_matches_the_definition() {
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let (names, count) = (["a", "b", "c"], rng.pick(&[2, 6, 30, 90]));
        let lengths = rng.pick(&[&[0, 1, 2][..], &[0, 1, 3, 9, 20, 64, 65, 130], &[3, 300]]);
        let traces = random_traces(&mut rng, &names, count, lengths);
        let mut labels = verdicts_by_definition(&random_formula(&mut rng, &names, 3), &traces);
        labels.iter_mut().for_each(|label| *label ^= rng.chance(0.1));
        (labels[0], labels[1]) = (true, false);
        let sets = part(&traces, &labels);
        let options = options(|options| {
            options.top = rng.pick(&[1, 3, usize::MAX]);
            options.noise = rng.pick(&[None, None, Some(0.1), Some(0.0)]);
            options.memory = rng.pick(&[0, 1_000_000, usize::MAX]);
            options.from = rng.chance(0.3).then(|| random_rich_formula(&mut rng, &names, 3));
            let operators = rng.pick(&[None, None, Some("F,G,&"), Some("!,X,U,->,<->")]);
            options.operators = operators.map(|list| list.parse().unwrap());
            options.attributes = rng.chance(0.3).then(|| vec!["all".into()]);
        });
        let result = learn(&sets[0], &sets[1], &options, &work(rng.pick(&[0, 3, 15])));
        let Learned { best, alternatives, frontier, .. } = match result {
            Err(Error::NoPropositions) => continue,
            Err(_) if options.noise == Some(0.0) => continue,
            result => result.unwrap(),
        };
        for Candidate { formula, confusion, .. } in [vec![best], alternatives, frontier].concat() {
            assert_eq!(confusion, by_definition(&formula, &sets), "seed {seed}: {formula}");
        }
    }
}

#[test]
fn the_answer_is_the_same_on_1_2_and_8_threads() {
    let noisy = Log { noise: 0.2, ..LOG }.draw(1);
    let cases = [
        (&noisy, Options::default(), Budget::default()),
        (&noisy, options(|options| options.top = 4), work(100)),
        (&noisy, options(|options| options.noise = Some(0.0)), work(100)),
        (&LOG.draw(1), options(|options| options.minimal = true), work(100)),
    ];
    for ([positives, negatives], options, budget) in cases {
        let [one, two, eight] = [1, 2, 8].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let Learned { best, alternatives, frontier, none_smaller_than, stop, .. } =
                pool.install(|| learn(positives, negatives, &options, &budget).unwrap());
            (best, alternatives, frontier, none_smaller_than, stop)
        });
        assert_eq!(one, two);
        assert_eq!(one, eight);
    }
}

#[test]
fn a_rule_is_found_through_noise_and_the_wrong_labels_are_named() {
    let log = Log { noise: 0.1, ..LOG };
    let sets = log.draw(1);
    let learned = learned(&sets, &Options::default(), 300);
    assert_is_the_rule(&learned, log);
    assert!(learned.significant && !learned.weak && !learned.minimal);
    assert!((0.06..0.14).contains(&learned.noise), "{}", learned.noise);

    let rule = formula("& G -> req F grant G -> lock X unlock");
    let wrong = sets.iter().zip([true, false]).flat_map(|(set, positive)| {
        let verdicts = verdicts_by_definition(&rule, set).into_iter().enumerate();
        verdicts.filter_map(move |(index, holds)| {
            (holds != positive).then_some(Suspect { positive, index })
        })
    });
    assert_eq!(learned.suspects, wrong.collect::<Vec<_>>());
}

#[test]
fn it_copes_with_many_traces_long_traces_many_events_and_a_rare_class() {
    let logs = [
        Log { traces: 30_000, noise: 0.05, ..LOG },
        Log { traces: 300, steps: 1000, ..LOG },
        Log { events: 300, noise: 0.05, ..LOG },
        Log { traces: 6000, broken: 0.01, noise: 0.001, ..LOG },
    ];
    for log in logs {
        let found = learned(&log.draw(1), &Options::default(), 400).best.formula;
        assert!(on_fresh_traces(&found, log).accuracy() > 0.95, "{found}");
    }
}

#[test]
fn a_small_memory_cap_narrows_the_search_and_does_not_end_it() {
    let capped = learned(&LOG.draw(1), &options(|options| options.memory = 1_000_000), 300);
    assert_is_the_rule(&capped, LOG);
    let starved = learned(&LOG.draw(1), &options(|options| options.memory = 0), 100);
    assert!(starved.best.confusion.accuracy() > 0.7);
}

#[test]
fn long_patterns_are_grown() {
    let targets = ["F & a X F & b X F & b X F & c X F & a X F c", "G | ! a N | ! b N | ! c N ! a"];
    for target in targets.map(formula) {
        let mut rng = Rng::new(1);
        let [train, fresh] = [400, 400].map(|count| {
            let trace = |_| (0..30).map(|_| rng.pick(&["a", "b", "c", "d"])).collect::<Vec<_>>();
            let traces = TraceSet::from_events((0..count).map(trace));
            part(&traces, &traces.verdicts(&target).unwrap())
        });
        let found = learned(&train, &Options::default(), 300).best.formula;
        assert!(by_definition(&found, &fresh).accuracy() > 0.98, "{found} for {target}");
    }
}

#[test]
fn chance_explains_random_labels() {
    let significant = (0..20).filter(|&seed| {
        let log = Log { traces: [40, 100, 400][seed as usize % 3], noise: 0.5, ..LOG };
        let learned = learned(&log.draw(seed), &Options::default(), 20);
        assert!(learned.significant || learned.suspects.is_empty());
        learned.significant
    });
    assert!(significant.count() <= 1);
}

#[test]
fn chance_explains_random_labels_whatever_times_and_values_there_are() {
    let significant = (0..20).filter(|&seed| {
        let mut rng = Rng::new(seed);
        let traces = timed_orders([40, 100, 400][seed as usize % 3], &mut rng);
        let labels: Vec<_> = (0..traces.len()).map(|_| rng.chance(0.5)).collect();
        learned(&part(&traces, &labels), &Options::default(), 60).significant
    });
    assert!(significant.count() <= 1);
}

#[test]
fn with_times_and_values_too_the_answer_is_the_same_on_any_number_of_threads() {
    let mut rng = Rng::new(1);
    let traces = timed_orders(300, &mut rng);
    let truth = traces.verdicts(&formula("G -> amount>20000 F[..90s] review")).unwrap();
    let labels: Vec<_> = truth.into_iter().map(|holds| holds != rng.chance(0.1)).collect();
    let (sets, options) = (part(&traces, &labels), options(|options| options.top = 3));
    let answers = [1, 2, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let Learned { best, alternatives, .. } = pool.install(|| learned(&sets, &options, 300));
        assert_eq!(best.confusion, by_definition(&best.formula, &sets));
        (best, alternatives)
    });
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert!(answers[0].0.confusion.accuracy() > 0.85, "{}", answers[0].0.formula);
}

#[test]
fn an_outcome_is_predicted_for_both_classes_and_not_for_one_pure_group() {
    let mut rng = Rng::new(1);
    let traces = timed_orders(3000, &mut rng);
    let [pure, likely] =
        ["F amount>29400", "F ship"].map(|it| traces.verdicts(&formula(it)).unwrap());
    let chance = |at: usize| {
        if pure[at] {
            1.0
        } else if likely[at] {
            0.3
        } else {
            0.1
        }
    };
    let labels: Vec<_> = (0..traces.len()).map(|at| rng.chance(chance(at))).collect();
    let Candidate { formula, confusion, .. } =
        learned(&part(&traces, &labels), &Options::default(), 400).best;
    assert!(confusion.recall() > Some(0.7), "{formula} has {confusion:?}");
}

#[test]
fn a_few_traces_get_the_smallest_separating_formula_as_weak_evidence() {
    let sets = [events(&["req grant", "req busy grant"]), events(&["req busy busy"])];
    let learned = learned(&sets, &Options::default(), 100);
    assert_eq!(learned.best.formula.to_string(), "F grant");
    assert!(learned.weak && learned.minimal && !learned.significant);
    assert_eq!(learned.stop, Stop::Finished);
}

#[test]
fn answers_are_in_their_usual_form_unless_the_operators_forbid_it() {
    let traces = random_traces(&mut Rng::new(1), &["a", "b"], 300, &[2, 5, 9]);
    let sets = part(&traces, &traces.verdicts(&formula("G -> a F b")).unwrap());
    assert_eq!(learned(&sets, &Options::default(), 50).best.formula.to_string(), "G(a -> F b)");
    let restricted = options(|options| options.operators = Some("F,G,&,|".parse().unwrap()));
    assert_eq!(learned(&sets, &restricted, 50).best.formula.to_string(), "G(!a | F b)");
}

#[test]
fn no_two_alternatives_mean_the_same() {
    let typed = [events(&["req grant", "req busy grant"]), events(&["req busy busy"])];
    for sets in [typed, Log { noise: 0.1, ..LOG }.draw(1)] {
        let learned = learned(&sets, &options(|options| options.top = 5), 100);
        let all = [vec![learned.best], learned.alternatives].concat();
        assert_eq!(all.len(), 5);
        for (at, a) in all.iter().enumerate() {
            for b in &all[..at] {
                let reasoner = Reasoner::default().one_event_per_step();
                let difference = reasoner.difference(&a.formula, &b.formula).unwrap();
                assert!(difference.is_some(), "{} and {}", a.formula, b.formula);
            }
        }
    }
}

#[test]
fn an_alternative_can_be_another_explanation_altogether() {
    let mut rng = Rng::new(1);
    let mut trace = |is_good: bool| {
        let mut events: Vec<_> = (0..8).map(|_| rng.pick(&["a", "b", "c"])).collect();
        events.extend(is_good.then_some("paid"));
        events.extend((is_good != rng.chance(0.15)).then_some("shipped"));
        rng.shuffle(&mut events);
        events
    };
    let sets = [true, false].map(|is_good| TraceSet::from_events((0..200).map(|_| trace(is_good))));
    let learned = learned(&sets, &options(|options| options.top = 3), 100);
    assert_eq!(learned.best.formula.to_string(), "F paid");
    assert!(learned.alternatives.iter().all(|other| other.confusion.accuracy() > 0.75));
    let is_rival = |other: &Candidate| other.formula.propositions().all(|name| name != "paid");
    assert!(learned.alternatives.iter().any(is_rival));
}

#[test]
fn a_formula_that_is_often_wrong_accuses_no_trace() {
    let sets = [events(&["a"; 100]), events(&[["a"; 200], ["b"; 200]].concat())];
    let learned = learned(&sets, &Options::default(), 20);
    assert_eq!(learned.best.formula.to_string(), "a");
    assert!(learned.significant && learned.suspects.is_empty());
}

#[test]
fn the_frontier_gains_accuracy_with_each_size() {
    let learned = learned(&LOG.draw(1), &Options::default(), 200);
    assert!(learned.frontier.len() >= 3);
    for pair in learned.frontier.windows(2) {
        assert!(pair[0].formula.size() < pair[1].formula.size());
        assert!(pair[0].confusion.errors() > pair[1].confusion.errors());
    }
}

#[test]
fn the_frontier_has_the_best_formula_as_it_is_rephrased() {
    let traces = timed_orders(600, &mut Rng::new(1));
    let sets = part(&traces, &traces.verdicts(&formula("W ! amount>20000 review")).unwrap());
    let Learned { best, frontier, .. } = learned(&sets, &Options::default(), 300);
    assert_eq!(best.formula.to_string(), "G(amount > 20000 -> O review)");
    assert_eq!(frontier.last(), Some(&best));
}

#[test]
fn held_out_traces_expose_a_formula_that_fits_noise() {
    let sets = Log { traces: 200, noise: 0.5, ..LOG }.draw(1);
    let options = options(|options| (options.noise, options.holdout) = (Some(0.0), Some(0.5)));
    let learned = learned(&sets, &options, 50);
    assert_eq!(learned.best.confusion.errors(), 0);
    assert!(learned.holdout.unwrap().accuracy() < 0.7);
}

#[test]
fn a_threshold_is_found_inside_a_rule() {
    let traces = timed_orders(600, &mut Rng::new(1));
    let sets = part(&traces, &traces.verdicts(&formula("G -> amount>20000 F review")).unwrap());
    let found = learned(&sets, &Options::default(), 300);
    assert_eq!(found.best.formula.to_string(), "G(amount > 20000 -> F review)");
    assert!(!found.minimal, "only some thresholds were tried");
}

#[test]
fn of_more_columns_than_the_budget_can_test_the_telling_one_is_kept() {
    let mut rng = Rng::new(1);
    let sets = [0, 1000].map(|offset| {
        let mut builder = TraceSetBuilder::new();
        for _ in 0..60 {
            for _ in 0..20 {
                let value = |column: usize| {
                    let number = rng.below(1000) + if column == 277 { offset } else { 0 };
                    builder.attribute(&format!("c{column}"), &number.to_string())
                };
                let values: Vec<_> = (0..300).map(value).collect();
                let symbol = builder.event("a");
                builder.step(symbol, None, 0, &values);
            }
            builder.end_trace(TraceInfo::default(), &[]);
        }
        builder.build()
    });
    let options = options(|options| options.attributes = Some(vec!["all".into()]));
    let found = learned(&sets, &options, 200);
    assert!(found.best.formula.to_string().starts_with("c277 <"), "{}", found.best.formula);
    assert_eq!((found.best.confusion.errors(), found.stop), (0, Stop::Budget));
}

#[test]
fn traces_that_differ_only_in_events_that_were_left_out_are_no_error() {
    let trace = |at: usize| [format!("e{at}")];
    let sets = [0..50, 50..100].map(|numbers| TraceSet::from_events(numbers.map(trace)));
    let starved = options(|options| (options.minimal, options.memory) = (true, 0));
    let found = learned(&sets, &starved, 10);
    assert!(found.best.confusion.errors() > 0 && !found.minimal);
    assert_eq!(found.stop, Stop::Memory);
}

#[test]
fn no_formula_without_errors_is_built_after_a_timeout() {
    let [positives, negatives] = Log { noise: 0.5, ..LOG }.draw(1);
    let budget = Budget::default().with_timeout(Duration::ZERO);
    while !budget.is_overdue() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let exact = options(|options| options.noise = Some(0.0));
    let learned = learn(&positives, &negatives, &exact, &budget).unwrap();
    assert_eq!(learned.stop, Stop::Timeout);
    assert!(learned.best.confusion.errors() > 0);
}

#[test]
fn a_formula_to_start_from_is_improved_on() {
    let from = formula("& G -> req F grant G -> lock F unlock");
    let options = options(|options| options.from = Some(from));
    assert_is_the_rule(&learned(&Log { events: 60, ..LOG }.draw(1), &options, 60), LOG);
}

#[test]
fn cancelling_gives_the_best_so_far() {
    let [positives, negatives] = Log { noise: 0.1, ..LOG }.draw(1);
    let budget = Budget::default().with_timeout(Duration::from_secs(3600));
    let (handle, reported) = (budget.clone(), Arc::new(Mutex::new(0.0)));
    let accuracy = Arc::clone(&reported);
    let budget = budget.with_observer(move |progress| {
        if let Some((_, best @ 0.8..)) = progress.best {
            *accuracy.lock().unwrap() = best;
            handle.cancel();
        }
    });
    let learned = learn(&positives, &negatives, &Options::default(), &budget).unwrap();
    assert_eq!(learned.stop, Stop::Cancelled);
    assert_eq!(learned.best.confusion.accuracy(), *reported.lock().unwrap());
}

#[test]
fn no_budget_at_all_still_gives_an_answer() {
    let [positives, negatives] = LOG.draw(1);
    let cancelled = Budget::default();
    cancelled.cancel();
    let no_time = Budget::default().with_timeout(Duration::ZERO);
    for (budget, stop) in
        [(work(0), Stop::Budget), (no_time, Stop::Timeout), (cancelled, Stop::Cancelled)]
    {
        assert_eq!(learn(&positives, &negatives, &Options::default(), &budget).unwrap().stop, stop);
    }
}

#[test]
fn what_cannot_be_learned_is_refused() {
    let (some, none, blank) = (events(&["a"]), events(&[]), events(&[""]));
    let error = |positives, negatives, options: Options| {
        learn(positives, negatives, &options, &work(10)).unwrap_err()
    };
    assert_eq!(error(&none, &some, Options::default()), Error::NoPositives);
    assert_eq!(error(&some, &none, Options::default()), Error::NoNegatives);
    assert_eq!(error(&blank, &blank, Options::default()), Error::NoPropositions);
    let exact = options(|options| options.noise = Some(0.0));
    assert!(matches!(error(&some, &some, exact), Error::BothLabels { .. }));
    let unknown = options(|options| options.attributes = Some(vec!["amount".into()]));
    assert!(matches!(error(&some, &blank, unknown), Error::UnknownAttribute { .. }));
    let half = options(|options| options.noise = Some(0.5));
    assert!(matches!(error(&some, &blank, half), Error::BadOption(_)));
}
