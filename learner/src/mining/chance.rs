//! Measures a rule's *interest*: how much better it holds on the real traces than on shuffled ones.

use spoor_model::rng::Rng;
use spoor_model::{EvalError, Node, Step, SymbolId, Trace, TraceInfo, TraceSet, TraceSetBuilder};

use super::clock::Clock;
use super::count::count;
use super::counts::{Instance, RuleCounts};
use super::space::Space;

/// Shuffled traces are drawn until there are this many, or until they have too many steps in all.
const SHUFFLED_TRACES: usize = 4000;
const SHUFFLED_STEPS: usize = 1 << 17;
/// A rule with exceptions is attributed to chance unless shuffling makes the exceptions this many
/// times as common.
const CLEAR_LEAD: f64 = 2.0;
/// The interest, per trace where it holds, of a rule that there was no time to compare with chance.
const UNKNOWN_INTEREST: f64 = 1e-15;

/// An instance that passes the thresholds.
#[derive(Clone, Copy)]
pub(super) struct Ranked {
    pub(super) instance: Instance,
    pub(super) counts: RuleCounts,
    /// The information, in nats, that the rule gives about the traces where it fires.
    pub(super) interest: f64,
    pub(super) is_chance: bool,
}

/// Ranks the `found` instances, most interesting first. If time runs out, instances that were not
/// compared with chance come after those that beat chance, in order of support.
pub(super) fn rank(
    traces: &TraceSet,
    space: &Space<'_>,
    found: &[(Instance, RuleCounts)],
    clock: &Clock<'_>,
) -> Result<Vec<Ranked>, EvalError> {
    let mut ranked = Vec::with_capacity(found.len());
    for relates_events in [false, true] {
        let relates = |instance| space.templates[space.template(instance)].arity() > 1;
        let rules = || found.iter().filter(|&&(instance, _)| relates(instance) == relates_events);
        let mut by_chance = Vec::new();
        if rules().next().is_some() && clock.allows_work() {
            let mut is_wanted = vec![false; space.len()];
            rules().for_each(|&(instance, _)| is_wanted[instance as usize] = true);
            let shuffled = Shuffler::new(traces, space).shuffle(relates_events, clock);
            let wanted = |instance, _, _| is_wanted[instance as usize];
            by_chance = count(&shuffled, space, &wanted, clock)?;
        }
        let mut by_chance = by_chance.into_iter().peekable();
        ranked.extend(rules().map(|&(instance, counts)| {
            let (interest, is_chance) = match by_chance.next_if(|&(it, _)| it == instance) {
                Some((_, chance)) => compare(counts, chance),
                None => (UNKNOWN_INTEREST * f64::from(counts.held), false),
            };
            Ranked { instance, counts, interest, is_chance }
        }));
    }
    ranked.sort_by(|a, b| b.interest.total_cmp(&a.interest).then(a.instance.cmp(&b.instance)));
    Ok(ranked)
}

/// About how many steps the shuffled traces have.
pub(super) fn shuffled_steps(traces: &TraceSet) -> usize {
    let mean_length = traces.step_count() / traces.len();
    (SHUFFLED_TRACES * mean_length).min(most_shuffled_steps(traces).max(mean_length))
}

fn most_shuffled_steps(traces: &TraceSet) -> usize {
    SHUFFLED_STEPS.max(traces.step_count() / 8)
}

/// Returns the information, in nats, that a rule's `counts` give beyond the counts by `chance` (a
/// signed KL divergence per firing, times the firings), and whether chance explains the rule.
pub(super) fn compare(counts: RuleCounts, chance: RuleCounts) -> (f64, bool) {
    let fired = f64::from(counts.fired());
    let broken = f64::from(counts.broken) / fired;
    let expected = (f64::from(chance.broken) + 0.5) / (f64::from(chance.fired()) + 1.0);
    let term = |p: f64, q: f64| if p > 0.0 { p * libm::log(p / q) } else { 0.0 };
    let divergence = term(broken, expected) + term(1.0 - broken, 1.0 - expected);
    (fired * divergence.copysign(expected - broken), broken * CLEAR_LEAD > expected)
}

/// Generates random traces from the parts of real ones.
struct Shuffler<'a> {
    traces: &'a TraceSet,
    space: &'a Space<'a>,
    /// For each trace, the total number of steps up to its end.
    ends: Vec<usize>,
    rng: Rng,
    builder: TraceSetBuilder,
}

impl<'a> Shuffler<'a> {
    fn new(traces: &'a TraceSet, space: &'a Space<'a>) -> Self {
        let ends = traces.iter().scan(0, |end, trace| {
            *end += trace.len();
            Some(*end)
        });
        let (rng, builder) = (Rng::new(0), TraceSetBuilder::new());
        Self { traces, space, ends: ends.collect(), rng, builder }
    }

    /// Draws the shuffled traces. With `keep_counts`, each event keeps its distribution of counts
    /// per trace, but is independent of the other events. Without it, each step is drawn
    /// independently.
    fn shuffle(mut self, keep_counts: bool, clock: &Clock<'_>) -> TraceSet {
        let repeats = (keep_counts && self.space.one_event_per_step).then(|| self.repeats());
        let nodes = || self.space.templates.iter().flat_map(|template| template.nodes());
        let reads_data =
            nodes().any(|node| matches!(node, Node::Comparison(_)) || node.bound().is_some());
        for _ in 0..SHUFFLED_TRACES {
            let model = self.any_trace();
            let symbols = match &repeats {
                Some(repeats) => self.deal(repeats),
                None => (0..model.len())
                    .map_while(|_| clock.allows_work().then(|| self.any_symbol()))
                    .collect(),
            };
            for symbol in symbols.into_iter().take_while(|_| clock.allows_work()) {
                let donor = reads_data.then(|| self.any_step());
                let attributes =
                    self.builder.attributes(donor.iter().flat_map(|step| step.attributes()));
                let gap = donor.map(|step| step.gap().unwrap_or(0));
                self.builder.step(symbol, gap, 0, &attributes);
            }
            let attributes =
                if reads_data { self.builder.attributes(model.attributes()) } else { Vec::new() };
            self.builder.end_trace(TraceInfo::default(), &attributes);
            if self.builder.step_count() > most_shuffled_steps(self.traces) || !clock.allows_work()
            {
                break;
            }
        }
        self.builder.build()
    }

    /// Each symbol, with its count in each trace that has it. Rare events share one empty symbol.
    fn repeats(&mut self) -> Vec<(SymbolId, Vec<u32>)> {
        let templates = self.space.templates.iter();
        let mut names: Vec<&str> =
            self.space.events().map(|event| self.space.name(event)).collect();
        for name in templates.flat_map(|template| template.constants()) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        let mut repeats = vec![(self.builder.symbol(&[]), Vec::new())];
        let mut slot_of = vec![0; self.traces.propositions().len()];
        for name in names {
            if let Some(id) = self.traces.find_proposition(name) {
                slot_of[id as usize] = repeats.len();
                repeats.push((self.builder.event(name), Vec::new()));
            }
        }
        let mut last_trace = vec![usize::MAX; repeats.len()];
        for trace in self.traces.iter() {
            for &symbol in trace.symbols() {
                let slot = self.traces.symbol(symbol).first().map_or(0, |&id| slot_of[id as usize]);
                let is_new =
                    std::mem::replace(&mut last_trace[slot], trace.index()) != trace.index();
                match repeats[slot].1.last_mut() {
                    Some(times) if !is_new => *times += 1,
                    _ => repeats[slot].1.push(1),
                }
            }
        }
        repeats
    }

    fn deal(&mut self, repeats: &[(SymbolId, Vec<u32>)]) -> Vec<SymbolId> {
        let mut symbols = Vec::new();
        for (symbol, times) in repeats {
            let times = times.get(self.rng.below(self.traces.len())).copied().unwrap_or(0);
            symbols.extend(std::iter::repeat_n(*symbol, times as usize));
        }
        self.rng.shuffle(&mut symbols);
        symbols
    }

    /// Draws a random symbol. If steps hold several propositions, each is drawn independently.
    fn any_symbol(&mut self) -> SymbolId {
        let names: Vec<&str> = if self.space.one_event_per_step {
            self.any_step().propositions().collect()
        } else {
            let space = self.space;
            let constants = space.templates.iter().flat_map(|template| template.constants());
            (space.events().map(|event| space.name(event)).chain(constants))
                .filter(|&name| self.any_step().propositions().any(|other| other == name))
                .collect()
        };
        self.builder.symbol_of(names)
    }

    fn any_trace(&mut self) -> Trace<'a> {
        self.traces.trace(self.rng.below(self.traces.len()))
    }

    fn any_step(&mut self) -> Step<'a> {
        let row = self.rng.below(self.traces.step_count());
        let index = self.ends.partition_point(|&end| end <= row);
        let trace = self.traces.trace(index);
        trace.step(row + trace.len() - self.ends[index])
    }
}
