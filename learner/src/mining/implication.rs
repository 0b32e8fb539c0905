//! Decides implications among rules, many thousands of times a second.
//!
//! Only the *shape* of a rule matters: its template, and which of a few placeholder events
//! (*places*) fill its parameters. Each shape stores its verdicts on some short traces (*probes*)
//! as bits, and a few bitwise operations refute most implications. Each remaining question goes to
//! the reasoner once, and its counterexamples become new probes.

use hashbrown::HashMap;
use spoor_model::reasoning::Reasoner;
use spoor_model::{Formula, TraceInfo, TraceSet, TraceSetBuilder, Unary};

use super::space::{Event, Space};

/// The initial probes are all traces over this many places, up to the greatest length that gives at
/// most [`SHORT_PROBES`] of them.
const PLACES: usize = 3;
const SHORT_PROBES: usize = 1400;

pub(super) type ShapeId = usize;
/// A test trace, as the propositions of each step.
type Probe = Vec<Vec<String>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Argument {
    Place(usize),
    /// An event that some template mentions by name, so that it is not interchangeable with others.
    Named(Event),
}

struct Shape {
    formula: Formula,
    trigger: Option<Formula>,
    /// One bit per probe, set if the probe satisfies the formula.
    holds: Vec<u64>,
}

pub(super) struct ImplicationChecker<'a> {
    space: &'a Space<'a>,
    reasoner: Reasoner,
    probes: Vec<Probe>,
    /// The probes as a trace set. This cache is cleared when a probe is added.
    packed: Option<TraceSet>,
    shapes: Vec<Shape>,
    ids: HashMap<(usize, Vec<Argument>), ShapeId>,
    /// Cached answers, keyed by premises and claim.
    answers: HashMap<(Vec<ShapeId>, ShapeId), bool>,
}

impl<'a> ImplicationChecker<'a> {
    pub(super) fn new(space: &'a Space<'a>) -> Self {
        let quick = Reasoner::quick();
        Self {
            space,
            reasoner: if space.one_event_per_step { quick.one_event_per_step() } else { quick },
            probes: short_probes(space.one_event_per_step),
            packed: None,
            shapes: Vec::new(),
            ids: HashMap::new(),
            answers: HashMap::new(),
        }
    }

    /// The number of probes that satisfy a template. If one template implies another, its number is
    /// no greater.
    pub(super) fn weakness(&mut self, template: usize) -> u32 {
        let arguments = (0..self.space.templates[template].arity()).map(Argument::Place);
        let shape = self.intern(template, arguments.collect());
        self.shapes[shape].holds.iter().map(|word| word.count_ones()).sum()
    }

    /// The shape of a template applied to the events at these `places` of `scope`.
    pub(super) fn shape(&mut self, template: usize, places: &[usize], scope: &[Event]) -> ShapeId {
        let argument = |&place: &usize| match scope[place] {
            event if self.space.is_named(event) => Argument::Named(event),
            _ => Argument::Place(place),
        };
        let arguments = places.iter().map(argument).collect();
        self.intern(template, arguments)
    }

    /// Whether it is proven that some of the `premises` imply the `claim`.
    pub(super) fn implies(&mut self, premises: &[ShapeId], claim: ShapeId) -> bool {
        if self.is_refuted(premises, claim) {
            return false;
        }
        if premises.iter().any(|&one| !self.is_refuted(&[one], claim) && self.ask(vec![one], claim))
        {
            return true;
        }
        while !self.is_refuted(premises, claim) {
            let needed = self.needed(premises, claim);
            if self.ask(needed.clone(), claim) {
                return true;
            } else if !self.is_refuted(&needed, claim) {
                break;
            }
        }
        false
    }

    fn is_refuted(&self, premises: &[ShapeId], claim: ShapeId) -> bool {
        let breaks = self.shapes[claim].holds.iter().map(|holds| !holds);
        breaks.enumerate().any(|(word, breaks)| {
            let used = u64::MAX >> 64usize.saturating_sub(self.probes.len() - 64 * word);
            premises.iter().fold(breaks & used, |rest, &id| rest & self.shapes[id].holds[word]) != 0
        })
    }

    /// A minimal subset of `premises` for which no probe refutes the implication.
    fn needed(&self, premises: &[ShapeId], claim: ShapeId) -> Vec<ShapeId> {
        let mut needed = premises.to_vec();
        for index in (0..needed.len()).rev() {
            let spared = needed.remove(index);
            if self.is_refuted(&needed, claim) {
                needed.insert(index, spared);
            }
        }
        needed
    }

    fn ask(&mut self, premises: Vec<ShapeId>, claim: ShapeId) -> bool {
        let question = (premises, claim);
        if let Some(&answer) = self.answers.get(&question) {
            return answer;
        }
        let given = Formula::all(question.0.iter().map(|&id| &self.shapes[id].formula));
        let answer = match self.reasoner.counterexample(&given, &self.shapes[claim].formula) {
            Ok(None) => question.0.len() <= 1 || self.lets_fire(&given, claim),
            Ok(Some(witness)) => {
                self.add_probe(witness.steps);
                false
            }
            Err(_) => false,
        };
        self.answers.insert(question, answer);
        answer
    }

    /// Whether the premises in `given` allow the claim to fire. Rules with exceptions can
    /// contradict each other, and would then imply anything.
    fn lets_fire(&self, given: &Formula, claim: ShapeId) -> bool {
        let fires = self.shapes[claim].trigger.as_ref().map(|step| step.unary(Unary::Eventually));
        matches!(self.reasoner.witness(&Formula::all(fires.iter().chain([given]))), Ok(Some(_)))
    }

    fn intern(&mut self, template: usize, arguments: Vec<Argument>) -> ShapeId {
        *self.ids.entry((template, arguments)).or_insert_with_key(|(_, arguments)| {
            let name = |argument: &Argument| match *argument {
                Argument::Place(place) => place_name(place),
                Argument::Named(event) => self.space.name(event).into(),
            };
            let names: Vec<String> = arguments.iter().map(name).collect();
            let (formula, trigger) = self.space.templates[template].instantiate(&names);
            let probes = self.packed.get_or_insert_with(|| pack(&self.probes));
            let mut holds = Vec::new();
            for (probe, verdict) in probes.verdicts(&formula).expect(TIMED).into_iter().enumerate()
            {
                push_bit(&mut holds, probe, verdict);
            }
            self.shapes.push(Shape { formula, trigger, holds });
            self.shapes.len() - 1
        })
    }

    fn add_probe(&mut self, probe: Probe) {
        let formulae: Vec<_> = self.shapes.iter().map(|shape| shape.formula.clone()).collect();
        let verdicts = pack(std::slice::from_ref(&probe)).verdicts_of_each(&formulae).expect(TIMED);
        for (shape, verdict) in self.shapes.iter_mut().zip(verdicts) {
            push_bit(&mut shape.holds, self.probes.len(), verdict[0]);
        }
        self.probes.push(probe);
        self.packed = None;
    }
}

const TIMED: &str = "every step of a probe has a time";

fn pack(probes: &[Probe]) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for probe in probes {
        for step in probe {
            let symbol = builder.symbol_of(step);
            builder.step(symbol, Some(0), 0, &[]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

fn push_bit(words: &mut Vec<u64>, index: usize, bit: bool) {
    words.resize(index / 64 + 1, 0);
    words[index / 64] |= u64::from(bit) << (index % 64);
}

/// A proposition name for a place, which no template can contain.
fn place_name(place: usize) -> String {
    format!("\0{place}")
}

fn short_probes(one_event_per_step: bool) -> Vec<Probe> {
    let letters: Vec<Vec<String>> = (0..1u32 << PLACES)
        .filter(|set| !one_event_per_step || set.count_ones() <= 1)
        .map(|set| (0..PLACES).filter(|place| set >> place & 1 == 1).map(place_name).collect())
        .collect();
    let (mut probes, mut longest): (Vec<Probe>, Vec<Probe>) = (Vec::new(), vec![Vec::new()]);
    while probes.len() + longest.len() * letters.len() <= SHORT_PROBES {
        let extend = |probe: Probe| {
            letters.iter().map(move |letter| probe.iter().chain([letter]).cloned().collect())
        };
        longest = longest.into_iter().flat_map(extend).collect();
        probes.extend_from_slice(&longest);
    }
    probes
}
