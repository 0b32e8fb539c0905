use std::sync::{Arc, Mutex};
use std::time::Duration;

use spoor_learner::mining::{Error, Kind, Mined, Options, Rule, Template, mine};
use spoor_model::rng::Rng;
use spoor_model::spelling::SECOND;
use spoor_model::testing::{
    random_formula, random_rich_formula, random_traces, verdicts_by_definition,
};
use spoor_model::{
    Arena, Binary, Bound, Budget, Formula, Measure, Node, Stop, TraceInfo, TraceSet,
    TraceSetBuilder, Unary,
};

const EVENTS: [&str; 4] = ["a", "b", "c", "d"];
const PARAMETERS: [&str; 3] = ["x", "y", "z"];

/// A template whose fields the test can read.
struct Plain {
    arity: usize,
    formula: Formula,
    trigger: Option<Formula>,
}

impl Plain {
    /// `G(x -> promise)`, where `promise` is made from `y`.
    fn response(promise: impl Fn(Formula) -> Formula) -> Self {
        let (x, y) = (Formula::proposition("x"), Formula::proposition("y"));
        let formula = x.binary(Binary::Implies, &promise(y)).unary(Unary::Always);
        Self { arity: 2, formula, trigger: Some(x) }
    }

    fn random(rng: &mut Rng, rich: bool) -> Self {
        let arity = rng.pick(&[1, 2, 2, 2, 2, 3]);
        let mut names = PARAMETERS[..arity].to_vec();
        names.extend(rng.chance(0.15).then_some("d"));
        let draw = if rich && rng.chance(0.3) { random_rich_formula } else { random_formula };
        let trigger = rng.chance(0.6).then(|| draw(rng, &names, 1));
        let uses_all = |formula: &Formula| formula.propositions().count() == names.len();
        let formula = std::iter::repeat_with(|| draw(rng, &names, 3)).find(uses_all).unwrap();
        Self { arity, formula, trigger }
    }

    fn template(&self) -> Template {
        let parameters = PARAMETERS[..self.arity].iter().map(|&name| name.into()).collect();
        Template::new("test", parameters, self.formula.clone(), self.trigger.clone())
    }

    /// Every list of distinct arguments, leaving out the events that the template mentions by name.
    fn arguments<'a>(&self, events: &[&'a str]) -> Vec<Vec<&'a str>> {
        let formulae = || self.trigger.iter().chain([&self.formula]);
        let is_free = |event: &str| formulae().flat_map(Formula::propositions).all(|p| p != event);
        (0..self.arity).fold(vec![Vec::new()], |lists, _| {
            let longer = lists.iter().flat_map(|list: &Vec<&str>| {
                let unused = events.iter().filter(|event| is_free(event) && !list.contains(event));
                unused.map(|event| [list, &[*event][..]].concat())
            });
            longer.collect()
        })
    }
}

fn fill(formula: &Formula, arguments: &[&str]) -> Formula {
    let mut arena = Arena::new();
    let ids: Vec<_> = arguments.iter().map(|name| arena.proposition(name)).collect();
    let root = arena.substitute(formula, |node| {
        let is_it = |name: &&str| *node == Node::Proposition((*name).into());
        PARAMETERS.iter().position(is_it).map(|index| ids[index])
    });
    arena.extract(root)
}

/// `G(x -> op y)`
fn after(op: Unary) -> Template {
    Plain::response(|y| y.unary(op)).template()
}

fn options(support: f64, confidence: f64, prune: bool) -> Options {
    let mut options = Options::default();
    (options.support, options.confidence, options.prune) = (support, confidence, prune);
    options.top = None;
    options
}

fn run(traces: &TraceSet, templates: &[Template], options: &Options) -> Mined {
    mine(traces, templates, options, &Budget::default()).unwrap()
}

fn formulae(mined: &Mined) -> Vec<String> {
    mined.rules.iter().map(|rule| rule.formula.to_string()).collect()
}

/// Traces whose steps each have one event, and a gap in seconds.
fn timed<'a>(traces: impl IntoIterator<Item = Vec<(&'a str, i128)>>) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for trace in traces {
        for (event, gap) in trace {
            let symbol = builder.event(event);
            builder.step(symbol, Some(gap * SECOND), 0, &[]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

fn random_log(rng: &mut Rng, count: usize, lengths: &[usize]) -> TraceSet {
    let mut trace = || {
        let events = &EVENTS[rng.below(3)..];
        (0..rng.pick(lengths)).map(|_| (rng.pick(events), rng.below(3) as i128)).collect()
    };
    timed((0..count).map(|_| trace()))
}

/// A template's index, its arguments, and the traces that satisfy it, fire it, and do both.
type Row = (usize, Vec<String>, [usize; 3]);

fn rows(mined: &Mined) -> Vec<Row> {
    let row = |rule: &Rule| {
        let counts = [rule.satisfied, rule.fired, rule.fired_and_satisfied];
        let Kind::Template(template) = rule.kind else { panic!("{rule:?} is no instance") };
        (template, rule.arguments.clone(), counts)
    };
    mined.rules.iter().map(row).collect()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn mine_by_definition(traces: &TraceSet, templates: &[Plain], options: &Options) -> Vec<Row> {
    let count = |verdicts: Vec<bool>| verdicts.into_iter().filter(|&holds| holds).count();
    let is_frequent = |traces_with: usize| {
        traces_with > 0 && traces_with as f64 / traces.len() as f64 >= options.support
    };
    let somewhere = |step: &Formula| verdicts_by_definition(&step.unary(Unary::Eventually), traces);
    let mut events = EVENTS.to_vec();
    events.retain(|event| is_frequent(count(somewhere(&Formula::proposition(event)))));
    let mut rows = Vec::new();
    for (index, template) in templates.iter().enumerate() {
        for arguments in template.arguments(&events) {
            let holds = verdicts_by_definition(&fill(&template.formula, &arguments), traces);
            let trigger = template.trigger.clone().unwrap_or(Formula::constant(true));
            let fires = somewhere(&fill(&trigger, &arguments));
            let both = count(holds.iter().zip(&fires).map(|(a, b)| a & b).collect());
            let fired = count(holds.iter().zip(&fires).map(|(a, b)| !a | b).collect());
            if is_frequent(both) && both as f64 / fired as f64 >= options.confidence {
                let arguments = arguments.into_iter().map(String::from).collect();
                rows.push((index, arguments, [count(holds), fired, both]));
            }
        }
    }
    sorted(rows)
}

#[test]
fn it_finds_and_counts_exactly_the_instances_that_the_definitions_give() {
    let (mut rng, mut compared) = (Rng::new(1), 0);
    for round in 0..40 {
        let lengths = [0, 1, 2, 3, 5, 8, 8, if round % 10 < 2 { 70 } else { 12 }];
        let traces = match round % 2 {
            0 => random_log(&mut rng, 24, &lengths),
            _ => random_traces(&mut rng, &EVENTS, 24, &lengths),
        };
        let plain: Vec<_> = (0..5).map(|_| Plain::random(&mut rng, true)).collect();
        let templates: Vec<_> = plain.iter().map(Plain::template).collect();
        let options = options(rng.pick(&[0.0, 0.25, 0.5]), rng.pick(&[0.0, 0.5, 1.0]), false);

        let mined = run(&traces, &templates, &options);
        let found = sorted(rows(&mined));
        assert_eq!(found, mine_by_definition(&traces, &plain, &options), "round {round}");
        assert_eq!((mined.found, mined.stop), (found.len(), Stop::Finished));
        compared += found.len();
    }
    assert!(compared > 500, "only {compared} rules");
}

#[test]
fn a_rule_whose_exceptions_all_come_first_survives_a_long_log() {
    let bounded = Plain::response(|y| {
        let mut arena = Arena::new();
        let answer = arena.import(&y);
        let soon = Bound { measure: Measure::Steps, low: 0, high: Some(1) };
        let root = arena.add(Node::UnaryWithin(Unary::Eventually, soon, answer));
        arena.extract(root)
    });
    let traces = (0..100_000).map(|index| if index < 20_000 { ["b", "a"] } else { ["a", "b"] });
    let (traces, options) = (TraceSet::from_events(traces), options(0.8, 0.8, false));

    let found = rows(&run(&traces, &[bounded.template(), after(Unary::Next)], &options));
    let row = |template| (template, vec!["a".into(), "b".into()], [80_000, 100_000, 80_000]);
    assert_eq!(sorted(found), [row(0), row(1)]);
}

#[test]
fn a_template_that_looks_far_ahead_is_counted_too() {
    let far = Plain::response(|y| (0..20).fold(y, |formula, _| formula.unary(Unary::WeakNext)));
    let (traces, options) = (random_log(&mut Rng::new(2), 30, &[21, 23]), options(0.0, 0.0, false));
    let found = sorted(rows(&run(&traces, &[far.template()], &options)));
    assert!(!found.is_empty());
    assert_eq!(found, mine_by_definition(&traces, &[far], &options));
}

/// Every trace of up to `length` of these steps.
fn all_traces(steps: &[Vec<&str>], length: u32) -> TraceSet {
    let trace = |length, number: usize| {
        (0..length).map(move |at| &steps[number / steps.len().pow(at) % steps.len()])
    };
    let of_length = |length| (0..steps.len().pow(length)).map(move |number| trace(length, number));
    TraceSet::from_steps((1..=length).flat_map(of_length))
}

#[test]
fn a_pruned_list_says_as_much_as_the_whole_and_no_rule_in_it_implies_another() {
    let sets = (0..16).map(|set| (0..4).filter(|i| set >> i & 1 == 1).map(|i| EVENTS[i]).collect());
    let sets: Vec<Vec<&str>> = sets.collect();
    let singles: Vec<_> = sets.iter().filter(|set| set.len() <= 1).cloned().collect();
    let universes = [all_traces(&singles, 6), all_traces(&sets, 4)];
    let (mut rng, mut dropped) = (Rng::new(3), 0);
    for round in 0..40 {
        let traces = match round % 2 {
            0 => random_log(&mut rng, 3, &[2, 4, 6]),
            _ => TraceSet::from_steps((0..3).map(|_| [&sets[rng.below(16)], &sets[3 + round % 5]])),
        };
        let templates: Vec<_> = (0..6).map(|_| Plain::random(&mut rng, false).template()).collect();
        let lists = [false, true].map(|prune| run(&traces, &templates, &options(0.0, 1.0, prune)));
        let [whole, pruned]: [Vec<Formula>; 2] =
            lists.each_ref().map(|it| it.rules.iter().map(|rule| rule.formula.clone()).collect());
        let is_single = |step: spoor_model::Step<'_>| step.propositions().len() <= 1;
        let universe = &universes[usize::from(!traces.iter().all(|it| it.steps().all(is_single)))];
        let [all, kept] = [&whole, &pruned].map(|rules| universe.verdicts(&Formula::all(rules)));
        assert!(all == kept, "round {round}: {pruned:?} says less than {whole:?}");

        let verdicts = universe.verdicts_of_each(&pruned).unwrap();
        for (i, j) in (0..pruned.len()).flat_map(|i| (0..pruned.len()).map(move |j| (i, j))) {
            let implies = verdicts[i].iter().zip(&verdicts[j]).all(|(a, b)| a <= b);
            let [first, second] = [i, j].map(|index| &lists[1].rules[index].arguments);
            // The miner compares only rules that share an event, where the premise adds at most one
            // more.
            let shared = first.iter().filter(|event| second.contains(event)).count();
            let is_related = i != j && shared > 0 && shared + 1 >= first.len();
            assert!(!(is_related && implies), "{:?} implies {:?}", pruned[i], pruned[j]);
        }
        dropped += whole.len() - pruned.len();
    }
    assert!(dropped > 300, "only {dropped} were dropped");
}

#[test]
fn a_sequence_is_described_by_its_links_alone() {
    let names: Vec<String> = (0..30).map(|index| format!("e{index:02}")).collect();
    let traces = TraceSet::from_events([&names, &names]);
    let mined = run(&traces, &[after(Unary::Eventually)], &options(1.0, 1.0, true));
    let links: Vec<_> = names.windows(2).map(|it| format!("G({} -> F {})", it[0], it[1])).collect();
    assert_eq!((mined.found, sorted(formulae(&mined))), (30 * 29 / 2, links));
}

#[test]
fn a_short_list_covers_more_events_before_it_repeats_itself_or_forbids() {
    let mut rng = Rng::new(6);
    let traces = TraceSet::from_events((0..1000).map(|_| {
        let mut trace: Vec<_> = (0..6).map(|_| rng.pick(&EVENTS)).collect();
        for (pair, chance) in [(["open", "close"], 0.6), (["ask", "answer"], 0.3)] {
            if rng.chance(chance) {
                trace.splice(3..3, pair);
            }
        }
        trace
    }));
    let (x, y) = (Formula::proposition("x"), Formula::proposition("y"));
    let formula = y.unary(Unary::Not).binary(Binary::WeakUntil, &x);
    let precedence = Plain { arity: 2, formula, trigger: Some(y) }.template();
    let never = Plain::response(|y| y.unary(Unary::Not).unary(Unary::Always)).template();
    let mined = run(&traces, &[never, precedence, after(Unary::Next)], &options(0.1, 1.0, true));
    let listed = formulae(&mined);
    assert_eq!(listed[..2], ["G(open -> X close)", "G(ask -> X answer)"]);
    let first_prohibition =
        mined.rules.iter().position(|rule| rule.kind == Kind::Template(0)).unwrap();
    assert!(
        mined.rules[first_prohibition..].iter().all(|rule| rule.kind == Kind::Template(0)),
        "{listed:?}"
    );
}

#[test]
fn a_planted_rule_is_listed_and_those_that_chance_explains_are_dropped() {
    let mut rng = Rng::new(4);
    let traces = TraceSet::from_events((0..2000).map(|_| {
        let mut trace: Vec<_> = (0..60).map(|_| rng.pick(&EVENTS)).collect();
        if rng.chance(0.6) {
            let at = rng.below(60);
            trace.splice(at..at, ["open", "close"]);
        }
        trace
    }));
    let templates = [after(Unary::Eventually), after(Unary::Next)];
    let mined = run(&traces, &templates, &options(0.1, 0.9, true));
    assert_eq!(formulae(&mined), ["G(open -> X close)"]);
    assert_eq!(mined.found, 10);
}

#[test]
fn a_response_gets_the_round_deadline_that_nine_in_ten_meet() {
    let waits = (1..=20).map(|minutes| minutes * 60 * if minutes == 20 { 10 } else { 1 } + 20);
    let answered = waits.map(|wait| vec![("req", 0), ("req", wait - 5), ("grant", 5)]);
    let traces = timed(answered.chain([vec![("idle", 0)], vec![("req", 0)]]));
    let mined = run(&traces, &[after(Unary::Eventually)], &options(0.5, 0.9, true));
    let deadline = mined.rules[0].deadline.as_ref().unwrap();
    assert_eq!(deadline.formula.to_string(), "G(req -> F[..20m] grant)");
    assert_eq!((deadline.within, deadline.share), (1200 * SECOND, 0.95));
    // The vacuous trace satisfies it too.
    assert_eq!(traces.satisfying(&deadline.formula).unwrap().len(), 19 + 1);

    let deadline = |traces| {
        let mut mined = run(&traces, &[after(Unary::Next)], &Options::default());
        mined.rules.remove(0).deadline.map(|deadline| deadline.formula.to_string())
    };
    let both = "G(a -> X b) & G(a -> F[..7s] b)";
    assert_eq!(deadline(timed([vec![("a", 0), ("b", 7)]])), Some(both.into()));
    let (days, both) = (60 * 86_400, "G(a -> X b) & G(a -> F[..60d] b)");
    assert_eq!(deadline(timed([vec![("a", 0), ("b", days)]])), Some(both.into()));
    assert_eq!(deadline(timed([vec![("a", 0), ("b", 0)]])), None);
    assert_eq!(deadline(TraceSet::from_events([["a", "b"]])), None);
}

#[test]
fn a_short_list_is_the_start_of_a_longer_one() {
    let (mut rng, mut longest) = (Rng::new(7), 0);
    let names: Vec<String> = (0..24).map(|index| format!("e{index}")).collect();
    for round in 0..8 {
        let steps = |rng: &mut Rng| Vec::from_iter(names.iter().filter(|_| rng.chance(0.8)));
        let traces = TraceSet::from_events((0..6).map(|_| steps(&mut rng)));
        let plain = std::iter::repeat_with(|| Plain::random(&mut rng, false));
        let mut templates = vec![after(Unary::Next), after(Unary::Eventually)];
        templates.extend(plain.filter(|it| it.arity < 3).take(4).map(|it| it.template()));
        let mut options = options(0.1, 0.8, true);
        let whole = formulae(&run(&traces, &templates, &options));
        for top in [1, 3, 8, 20, 21, 33] {
            options.top = Some(top);
            let start = &whole[..top.min(whole.len())];
            assert_eq!(formulae(&run(&traces, &templates, &options)), start, "round {round}");
        }
        longest = longest.max(whole.len());
    }
    assert!(longest > 33, "only {longest} rules");
}

#[test]
fn a_bounded_rule_has_its_own_counts_and_meets_the_thresholds() {
    let (mut rng, mut bounded) = (Rng::new(8), 0);
    let templates = [after(Unary::Eventually), after(Unary::Next)];
    for round in 0..40 {
        let traces = random_log(&mut rng, 40, &[2, 3, 12]);
        let mut options = options(rng.pick(&[0.0, 0.2]), rng.pick(&[0.2, 0.4, 0.6]), false);
        let unbounded = run(&traces, &templates, &options);
        options.deadlines = true;
        let mined = run(&traces, &templates, &options);
        assert_eq!(mined.rules.len(), unbounded.rules.len());
        for rule in mined.rules.iter().filter(|rule| rule.is_bounded()) {
            let holds = verdicts_by_definition(&rule.formula, &traces);
            let satisfied = holds.iter().filter(|&&holds| holds).count();
            assert_eq!(rule.satisfied, satisfied, "round {round}: {}", rule.formula);
            assert_eq!(rule.fired - rule.fired_and_satisfied, traces.len() - satisfied);
            assert!(rule.support() >= options.support && rule.confidence() >= options.confidence);
            bounded += 1;
        }
    }
    assert!(bounded > 100, "only {bounded} rules");
}

#[test]
fn a_rule_without_a_deadline_does_not_cover_one_that_gets_one() {
    let comes_last = Formula::proposition("x").unary(Unary::Eventually).unary(Unary::Always);
    let comes_last = Plain { arity: 1, formula: comes_last, trigger: None }.template();
    let templates = [comes_last, after(Unary::Eventually)];
    let traces = timed(vec![vec![("a", 0), ("b", 3)]; 5]);
    let mut options = Options::default();
    assert_eq!(formulae(&run(&traces, &templates, &options)), ["G F b"]);
    options.deadlines = true;
    assert_eq!(
        sorted(formulae(&run(&traces, &templates, &options))),
        ["G F b", "G(a -> F[..3s] b)"]
    );

    let untimed = TraceSet::from_events([["a", "b"]]);
    assert!(matches!(
        mine(&untimed, &templates, &options, &Budget::default()),
        Err(Error::NoTimes)
    ));
}

#[test]
fn the_list_is_the_same_on_any_number_of_threads() {
    let mut rng = Rng::new(5);
    let traces = random_log(&mut rng, 300, &[3, 9]);
    let templates: Vec<_> = (0..12).map(|_| Plain::random(&mut rng, true).template()).collect();
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let list = |prune| rows(&run(&traces, &templates, &options(0.05, 0.3, prune)));
        pool.install(|| [list(false), list(true)].concat())
    });
    assert!(!one.is_empty());
    assert_eq!(one, four);
}

#[test]
fn only_a_timeout_or_cancellation_stops_it() {
    let traces = TraceSet::from_events([["a", "b"]]);
    let outcome = |budget: &Budget| {
        let mined = mine(&traces, &[after(Unary::Next)], &Options::default(), budget).unwrap();
        (mined.stop, mined.rules.len())
    };
    let reports = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&reports);
    let budget = Budget::default().with_observer(move |it| seen.lock().unwrap().push(it.spent));
    assert_eq!(outcome(&budget), (Stop::Finished, 1));
    assert!(reports.lock().unwrap().contains(&1.0));

    assert_eq!(outcome(&Budget::default().with_work(1)), (Stop::Finished, 1));
    let over = Budget::default().with_timeout(Duration::ZERO);
    assert_eq!(outcome(&over), (Stop::Timeout, 0));
    budget.cancel();
    assert_eq!(outcome(&budget), (Stop::Cancelled, 0));
}

#[test]
fn the_rules_that_were_counted_before_a_cancellation_are_listed() {
    let traces = TraceSet::from_events([["a", "b"]; 10]);
    let budget = Budget::default();
    let handle = budget.clone();
    let budget = budget.with_observer(move |progress| {
        if progress.spent == 1.0 {
            handle.cancel();
        }
    });
    let mined = mine(&traces, &[after(Unary::Next)], &Options::default(), &budget).unwrap();
    assert_eq!(formulae(&mined), ["G(a -> X b)"]);
    assert_eq!((mined.stop, mined.rules[0].satisfied), (Stop::Cancelled, 10));
}

#[test]
fn what_cannot_be_mined_is_refused() {
    let refusal = |traces: &TraceSet, options: &Options| {
        mine(traces, &[after(Unary::Next)], options, &Budget::default()).unwrap_err()
    };
    let wide = TraceSet::from_events([(0..5000).map(|index| index.to_string())]);
    let error = refusal(&wide, &Options::default());
    assert!(matches!(error, Error::TooManyInstances { events: 5000, .. }));
    assert!(error.hint().unwrap().contains("support"));
    assert!(matches!(refusal(&TraceSet::default(), &Options::default()), Error::NoTraces));
    assert!(matches!(refusal(&wide, &options(f64::NAN, 1.0, true)), Error::NotAShare { .. }));

    let silent = TraceSet::from_events([[""; 0]]);
    assert!(run(&silent, &[after(Unary::Next)], &Options::default()).rules.is_empty());
}
