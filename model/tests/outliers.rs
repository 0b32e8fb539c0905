use spoor_model::automaton::{
    Automaton, Cause, CountRule, CountTerm, Distribution, Family, FaultLine, Ranker, Surprise,
    Symbol,
};
use spoor_model::rng::Rng;
use spoor_model::spelling::SECOND;
use spoor_model::testing::{declaration, random_timed_automaton, timed_automaton, timed_traces};
use spoor_model::{Calendar, Nanos, Relation, TraceInfo, TraceSet, TraceSetBuilder};

const HOUR: i64 = 3_600;
const DAY: i64 = 24 * HOUR;
/// 2024-01-01 00:00 UTC.
const MONDAY: i64 = 1_704_067_200;

/// For each trace, its surprise apart from impossible events.
fn surprises(automaton: &Automaton, traces: &TraceSet) -> Vec<f64> {
    Ranker::new(traces, None).surprises(automaton, traces).iter().map(|it| it.rest).collect()
}

fn sentences(automaton: &Automaton, traces: &TraceSet, count: usize) -> Vec<String> {
    automaton.outliers(traces, count).iter().map(ToString::to_string).collect()
}

/// One state, which reads `work` after this wait.
fn worker(parts: &[(f64, Family)], clock: Option<Nanos>) -> Automaton {
    let mut declaration = declaration(&["s s work 0.5", "s . . 0.5"]);
    declaration.edges[0].wait = Some(Distribution::mixture(parts.to_vec()));
    declaration.clock = clock;
    Automaton::new(declaration).unwrap()
}

fn works(gaps: &[f64]) -> TraceSet {
    timed_traces(gaps.iter().map(|&gap| vec![("work", gap)]))
}

fn rule(left: &str, relation: Relation, terms: &[(u32, &str)], probability: f64) -> CountRule {
    let term = |&(factor, name): &(u32, &str)| CountTerm {
        factor,
        symbol: (!name.is_empty()).then(|| Symbol::event(name)),
    };
    let terms = terms.iter().map(term).collect();
    CountRule { symbol: Symbol::event(left), relation, terms, probability }
}

/// One state that reads `a`, `b` and `c` in any order.
fn counter(counts: Vec<CountRule>) -> Automaton {
    let mut declaration = declaration(&["s s a 0.3", "s s b 0.3", "s s c 0.3", "s . . 0.1"]);
    declaration.counts = counts;
    Automaton::new(declaration).unwrap()
}

fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> TraceSet {
    TraceSet::from_events(words.into_iter().map(|word| word.chars().map(String::from)))
}

/// Cases of `open` at an instant, and another event some seconds later.
fn cases<'a>(cases: impl IntoIterator<Item = (i64, &'a str, i64)>) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for (start, event, wait) in cases {
        for (event, gap) in [("open", None), (event, Some(Nanos::from(wait) * SECOND))] {
            let symbol = builder.event(event);
            builder.step(symbol, gap, 0, &[]);
        }
        let origin = Some(Nanos::from(start) * SECOND);
        builder.end_trace(TraceInfo { origin, ..TraceInfo::default() }, &[]);
    }
    builder.build()
}

/// Twelve weeks of a desk that closes cases from 9 to 17 on weekdays, and of a robot that runs all
/// the time.
fn office(rng: &mut Rng) -> Vec<(i64, &'static str, i64)> {
    let mut case = |index| {
        let (event, hours, days) =
            if index % 16 == 0 { ("ping", 0..24, 7) } else { ("close", 9..17, 5) };
        let day = 7 * rng.below(12) + rng.below(days);
        let second = hours.start * 3_600 + rng.below(hours.len() * 3_600);
        let wait = 1 + (600.0 * rng.exponential()) as i64;
        (MONDAY + day as i64 * DAY + second as i64 - wait, event, wait)
    };
    (0..12_000).map(&mut case).collect()
}

const DESK: &[&str] = &["s t open 1", "t u close 0.5 600", "t u ping 0.5 600", "u . . 1"];

#[test]
fn outliers_name_the_step_and_whether_its_symbol_or_timing_surprised() {
    let automaton = timed_automaton(&["s s work 0.8999 10", "s s undo 0.0001 10", "s . . 0.1"]);
    let with = |odd| vec![("work", 9.0), odd, ("work", 12.0)];
    let traces = timed_traces([
        vec![("work", 8.0); 30],
        with(("undo", 10.0)),
        with(("work", 600.0)),
        with(("crash", 10.0)),
        with(("work", 0.000_001)),
        with(("work", 7.0)),
    ]);
    let outliers = automaton.outliers(&traces, 4);
    let found: Vec<_> = outliers.iter().map(|it| (it.trace, it.step, it.cause.name())).collect();
    assert_eq!(found, [(3, 1, "symbol"), (2, 1, "timing"), (4, 1, "timing"), (1, 1, "symbol")]);
    assert_eq!(
        outliers[0].to_string(),
        "`crash` at step 2 is an event that the automaton never saw"
    );
    assert_eq!(
        outliers[1].to_string(),
        "`work` at step 2 came after 10m, against a median of 6.93s in state `s`"
    );
    assert_eq!(automaton.outliers(&traces, 100).len(), traces.len());
}

#[test]
fn a_gap_of_zero_surprises_only_where_it_is_not_the_logs_habit() {
    let automaton = timed_automaton(&["s s test 0.8 100000", "s . . 0.2"]);
    let worst = |usual: [f64; 4], odd: [[f64; 4]; 2]| {
        let gaps = [usual; 20].into_iter().chain(odd);
        let traces = timed_traces(gaps.map(|gaps| gaps.map(|gap| ("test", gap)).to_vec()));
        automaton.outliers(&traces, 1)[0].trace
    };
    let (tied, stuck) = ([0.0, 0.0, 0.0, 1e5 + 1.0], [1e5, 1e5, 1e5, 9e5]);
    assert_eq!(worst([1e5; 4], [tied, stuck]), 20);
    assert_eq!(worst([0.0, 2e5, 0.0, 2e5], [tied, stuck]), 21);
}

#[test]
fn a_trace_that_only_goes_on_too_long_is_an_outlier() {
    let automaton = timed_automaton(&["s s retry 0.5", "s . . 0.5"]);
    let traces = TraceSet::from_events([vec!["retry"; 2], vec!["retry"; 40]]);
    assert_eq!(automaton.outliers(&traces, 1)[0].to_string(), "it goes on for 40 steps");
}

#[test]
fn a_wait_is_judged_by_its_own_distribution_on_both_sides() {
    let punctual = worker(&[(1.0, Family::LogNormal { median: 100.0, sigma: 0.1 })], None);
    let found = surprises(&punctual, &works(&[100.001, 50.0, 200.0]));
    assert!(found[0] < 0.0 && found[1] > 15.0, "{found:?}");
    assert!((found[1] - found[2]).abs() < 0.01, "{found:?}");

    let spread = worker(&[(1.0, Family::LogNormal { median: 100.0, sigma: 3.0 })], None);
    assert!(surprises(&spread, &works(&[1.001, 10_000.0])).iter().all(|&it| it < 1.0));
}

#[test]
fn instants_and_the_clocks_tick_are_no_surprise() {
    let slow = Family::Gamma { mean: 600.0, shape: 10.0 };
    let traces = works(&[0.0, 601.0]);
    assert!(surprises(&worker(&[(1.0, slow)], Some(SECOND)), &traces)[0] > 20.0);
    let batched = worker(&[(0.3, Family::INSTANT), (0.7, slow)], Some(SECOND));
    assert!(surprises(&batched, &traces)[0] < 0.0);

    let timer = worker(&[(1.0, Family::Fixed(5.2))], Some(SECOND));
    let outliers = timer.outliers(&works(&[5.0, 6.0]), 2);
    assert_eq!((outliers[0].trace, outliers[0].surprise.total()), (1, f64::INFINITY));
    assert_eq!(outliers[0].cause.name(), "timing");
    assert!(outliers[1].surprise.total() < 0.0);
}

#[test]
fn a_long_trace_of_mostly_fixed_waits_is_as_usual_as_a_short_one() {
    let tail = Family::Exponential { mean: 60.0 };
    let parts = [(0.4, Family::INSTANT), (0.3, Family::Fixed(30.0)), (0.3, tail)];
    let mut declaration = declaration(&["s s work 0.999", "s . . 0.001"]);
    declaration.edges[0].wait = Some(Distribution::mixture(parts.to_vec()));
    let automaton = Automaton::new(declaration).unwrap();
    let mut found = surprises(&automaton, &automaton.sample(300, 1).unwrap());
    found.sort_by(f64::total_cmp);
    assert!(found[150].abs() < 0.5, "the median surprise is {}", found[150]);
}

#[test]
fn traces_with_unseen_events_are_ordered_by_those_and_then_by_the_rest() {
    let automaton = timed_automaton(&["s s work 0.9 10", "s . . 0.1"]);
    let traces = timed_traces([
        vec![("work", 900.0)],
        vec![("new", 1.0), ("work", 9.0), ("new", 1.0)],
        vec![("new", 1.0), ("work", 500.0)],
        vec![("work", 9.0), ("new", 1.0), ("newer", 1.0)],
    ]);
    let outliers = automaton.outliers(&traces, 4);
    let found: Vec<_> = outliers.iter().map(|it| (it.trace, it.surprise.impossible)).collect();
    assert_eq!(found, [(3, 2), (2, 1), (1, 1), (0, 0)]);
    assert_eq!((outliers[0].step, outliers[0].cause), (1, Cause::Unseen));
}

#[test]
fn the_walk_goes_on_after_an_impossible_step() {
    let automaton = timed_automaton(&["s t a 1", "t u b 1", "u v c 1", "v w d 1", "w . . 1"]);
    let outliers = automaton.outliers(&words(["acd", "abc", "dcba"]), 3);
    let found: Vec<_> = outliers.iter().map(|it| (it.trace, it.surprise.impossible)).collect();
    assert_eq!(found[0], (2, 5));
    assert!(found.contains(&(0, 1)) && found.contains(&(1, 1)), "{found:?}");
    assert_eq!(
        sentences(&automaton, &words(["acd"]), 1),
        ["`c` at step 2 is impossible in state `t`"]
    );
}

#[test]
fn allowing_unseen_events_makes_their_traces_possible() {
    let automaton = timed_automaton(&["s t a 0.5", "s . . 0.5", "t s a 0.5", "t . . 0.5"]);
    let traces = words(["axa", "xxy", "aa"]);
    let unseen = automaton.unseen_in(&traces);
    assert_eq!(unseen, [(Symbol::event("x"), 2), (Symbol::event("y"), 1)]);
    let scores = automaton.allowing(unseen.iter().map(|it| &it.0)).log_likelihoods(&traces);
    let expected = 3.0 * (0.5_f64 * 0.999).ln() + 0.000_5_f64.ln();
    assert!((scores[0].clone().unwrap() - expected).abs() < 1e-9 && scores[1].is_ok());
}

#[test]
fn a_broken_count_is_named_with_its_step() {
    let check = |rule, word, step, sentence: &str| {
        let outlier = counter(vec![rule]).outliers(&words([word]), 1).remove(0);
        assert_eq!(
            (outlier.cause, outlier.step, &*outlier.to_string()),
            (Cause::Count, step, sentence)
        );
    };
    let equal = |terms| rule("a", Relation::Equal, terms, 0.999);
    check(equal(&[(1, "b")]), "bababc", 4, "it has 3 `b`, but 2 `a`");
    check(equal(&[(1, "b"), (1, "c")]), "aab", 1, "it has 2 `a`, but 1 `b` and no `c`");
    check(equal(&[(3, "b")]), "baa", 0, "it has 1 `b`, but 2 `a`, where `a == 3 * b` is usual");
    check(equal(&[(0, "")]), "bab", 1, "it has 1 `a`, where none is usual");
    let least = rule("a", Relation::AtLeast, &[(2, "")], 0.999);
    check(least, "bc", 2, "it has no `a`, where at least 2 is usual");
}

#[test]
fn counts_add_the_surprise_of_their_definition() {
    let mut rng = Rng::new(1);
    for _ in 0..200 {
        let mut draw = |_| {
            let term = |_| (rng.below(3) as u32, rng.pick(&["a", "b", "c", ""]));
            let terms: Vec<_> = (0..2).map(term).collect();
            let (left, relation) = (rng.pick(&["a", "b", "c"]), rng.pick(&Relation::ALL));
            rule(left, relation, &terms, rng.pick(&[0.6, 0.9, 0.99, 0.999]))
        };
        let rules: Vec<_> = (0..4).map(&mut draw).collect();
        let word: String = (0..rng.below(6)).map(|_| rng.pick(&['a', 'b', 'c'])).collect();

        let count = |symbol: &Symbol| word.matches(&symbol.to_string()).count();
        let is_broken = |rule: &&CountRule| {
            let term = |it: &CountTerm| it.factor as usize * it.symbol.as_ref().map_or(1, count);
            !rule.relation.accepts(count(&rule.symbol).cmp(&rule.terms.iter().map(term).sum()))
        };
        let surprise = |broken: &CountRule| {
            let as_strict = rules.iter().filter(|it| it.probability >= broken.probability);
            -as_strict.map(|it| 1.0 - it.probability).sum::<f64>().ln() - 2.0
        };
        let expected = rules.iter().filter(is_broken).map(surprise).fold(0.0, f64::max);
        let [with, without] =
            [rules.clone(), Vec::new()].map(|it| surprises(&counter(it), &words([&*word]))[0]);
        assert!((with - without - expected).abs() < 1e-9, "{word} {rules:?}");
    }
}

#[test]
fn an_ongoing_trace_may_still_get_its_end_and_its_missing_events() {
    let rules = vec![
        rule("b", Relation::Equal, &[(1, "a")], 0.999),
        rule("c", Relation::Equal, &[(1, "")], 0.999),
    ];
    let traces = words(["aab", "abcc"]);
    let ranker = Ranker::new(&traces, None).ongoing(true);
    let outliers = ranker.worst(&counter(rules), 2, None);
    assert_eq!(outliers[0].to_string(), "it has 2 `c`, where 1 is usual");
    assert_eq!(outliers[1].miscount, None);

    let unfinished = timed_automaton(&["s t a 1", "t u a 1", "u v b 1", "v w c 1", "w . . 1"]);
    assert_eq!(ranker.surprises(&unfinished, &traces)[0].impossible, 0);
    assert_eq!(Ranker::new(&traces, None).surprises(&unfinished, &traces)[0].impossible, 1);
}

#[test]
fn a_count_line_is_checked() {
    let mut declaration = declaration(&["s s a 0.5", "s . . 0.5"]);
    declaration.counts = vec![
        rule("a", Relation::Equal, &[(1, "b")], 0.9),
        rule("a", Relation::AtMost, &[(1, "")], 1.0),
    ];
    let faults = Automaton::new(declaration).unwrap_err();
    let found: Vec<_> = faults.iter().map(|fault| (fault.place, &*fault.message)).collect();
    assert_eq!(found[0], (FaultLine::Count(0), "the automaton has no symbol `b`"));
    assert_eq!(
        found[1],
        (FaultLine::Count(1), "the probability of a count must be above 0 and below 1")
    );
}

#[test]
fn a_weekend_excuses_only_the_events_that_rest_in_it() {
    let friday = MONDAY + 4 * DAY + 17 * HOUR - 300;
    let odd = [
        (friday, "close", 64 * HOUR + 600),
        (MONDAY + DAY + 10 * HOUR, "close", 6 * HOUR),
        (friday, "ping", 64 * HOUR + 600),
    ];
    let (desk, normal) = (timed_automaton(DESK), office(&mut Rng::new(1)));
    let traces = cases(odd.into_iter().chain(normal.clone()));
    assert_eq!(Ranker::new(&traces, None).quiet_hours(), 168 - 40);
    let found = surprises(&desk, &traces);
    assert!(found[0] < 2.0 && found[1] > 25.0 && found[2] > 250.0, "{:?}", &found[..3]);

    // Three cases are too few to show a rhythm, so the rhythm of the normal cases is used.
    let (few, normal) = (cases(odd), cases(normal));
    assert!(surprises(&desk, &few)[0] > 250.0);
    assert!(Ranker::new(&few, Some(&normal)).surprises(&desk, &few)[0].rest < 2.0);

    let late = cases([(friday, "close", 70 * HOUR + 1)]);
    let sentence = Ranker::new(&late, Some(&normal)).worst(&desk, 1, None)[0].to_string();
    assert!(sentence.contains("came after 2d 22h (2d 16h of it in quiet hours)"), "{sentence}");
}

#[test]
fn a_model_that_expects_nights_does_not_excuse_a_working_day() {
    let lenient =
        timed_automaton(&["s t open 1", "t u close 0.5 50000", "t u ping 0.5 600", "u . . 1"]);
    let (late, normal) =
        (cases([(MONDAY + DAY + 10 * HOUR, "close", 30 * HOUR)]), cases(office(&mut Rng::new(1))));
    let surprise = |normal| Ranker::new(&late, normal).surprises(&lenient, &late)[0].rest;
    assert!(surprise(None) < 1.0 && surprise(Some(&normal)) > 10.0);
}

#[test]
fn quiet_hours_follow_the_logs_zone_into_summer_time() {
    let zone = jiff::tz::TimeZone::posix("CET-1CEST,M2.2.0,M10.5.0/3").unwrap();
    let to_utc = |local: i64| {
        let civil =
            jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::from_second(local).unwrap());
        zone.to_timestamp(civil).unwrap().as_second()
    };
    let traces = cases(office(&mut Rng::new(2)).into_iter().map(|it| (to_utc(it.0), it.1, it.2)));
    assert_eq!(Ranker::new(&traces, None).quiet_hours(), 168 - 45);
    let traces = traces.with_calendar(Calendar::new(zone, |_| None));
    assert_eq!(Ranker::new(&traces, None).quiet_hours(), 168 - 40);
}

#[test]
fn steady_bursty_and_fading_logs_have_no_rhythm() {
    let mut found = 0;
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let bursts: Vec<_> = (0..60).map(|_| rng.unit() * 70.0).collect();
        let shapes: [&dyn Fn(&mut Rng) -> f64; 3] =
            [&|rng| rng.unit() * 70.0, &|rng| rng.pick(&bursts) + rng.unit() / 4.0, &|rng| {
                rng.exponential() * 4.0
            }];
        for days in shapes {
            let case = |_| (MONDAY + (days(&mut rng) * DAY as f64) as i64, "close", 60);
            let traces = cases((0..1_000).map(case).collect::<Vec<_>>());
            found += usize::from(Ranker::new(&traces, None).quiet_hours() > 0);
        }
    }
    assert!(found <= 1, "{found} of 300 logs");
}

#[test]
fn a_threshold_lets_through_the_stated_share_of_fresh_traces() {
    let mut rng = Rng::new(5);
    // The automaton is wrong about the source, which must not matter.
    let source = random_timed_automaton(&mut rng, 6, 4, 0.1);
    let automaton = timed_automaton(&["s s e0 0.5 1", "s s e1 0.3 9", "s s e2 0.1 5", "s . . 0.1"]);
    let (mut flagged, rounds) = (0, 200);
    for round in 0..rounds {
        let [normal, fresh] = [0, 1].map(|it| source.sample(99, 2 * round + it).unwrap());
        let ranker = Ranker::new(&fresh, Some(&normal));
        let threshold = Surprise::threshold(ranker.surprises(&automaton, &normal), 0.05);
        flagged += ranker.worst(&automaton, usize::MAX, Some(threshold.unwrap())).len();
    }
    let rate = flagged as f64 / (99 * rounds) as f64;
    assert!((0.043..0.057).contains(&rate), "{rate}");
}

#[test]
fn a_threshold_needs_enough_normal_traces() {
    let automaton = timed_automaton(&["s s work 0.5 1", "s . . 0.5"]);
    let normal = automaton.sample(99, 1).unwrap();
    let all = Ranker::new(&normal, None).surprises(&automaton, &normal);
    assert_eq!(Surprise::threshold(all.clone(), 0.01), all.iter().copied().max_by(Surprise::order));
    assert_eq!(Surprise::threshold(all[1..].to_vec(), 0.01), None);
}
