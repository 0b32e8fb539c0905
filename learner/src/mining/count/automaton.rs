//! One automaton that decides many templates of two parameters at once.
//!
//! It reads a trace backwards. LTLf is deterministic in that direction: what holds at a step
//! follows from the step's letter and from what held at the next, so that is all a state has to
//! remember.

use hashbrown::HashMap;
use spoor_model::{Arena, Direction, Logic, Node};

use crate::mining::Template;
use crate::mining::space::Space;

pub(super) type State = u16;
/// The state past the end of a trace.
pub(super) const START: State = 0;

// A letter is a bit set of which of the two arguments hold at a step.
pub(super) const FIRST: usize = 1;
pub(super) const SECOND: usize = 2;
const LETTERS: usize = 4;
const PARAMETERS: [&str; 2] = ["first", "second"];

// Past these, the automaton would outgrow the processor's cache or be slow to build.
const MOST_STATES: usize = 8192;
const MOST_NODES: usize = 256;
const LONGEST_GAP: usize = 8;

pub(super) struct Automaton {
    pub(super) templates: Vec<usize>,
    /// Runs of steps with neither argument all have the same effect from this length on.
    gap: usize,
    /// The state after a gap and then a letter, indexed by state, gap and letter.
    next: Vec<State>,
    /// The state after a gap, indexed by state and gap.
    skipped: Vec<State>,
    /// For each state and template, two flags (1 or 0): whether it is held, and whether it is
    /// broken.
    outcomes: Vec<u32>,
}

/// Whether a template reads nothing but its two parameters, and is plain LTLf.
pub(super) fn fits(template: &Template) -> bool {
    template.arity() == 2
        && template.constants().next().is_none()
        && template.nodes().take(MOST_NODES + 1).count() <= MOST_NODES
        && template.nodes().all(Node::is_ltl)
}

impl Automaton {
    /// Builds the automaton for these templates, or returns `None` if it would be too large.
    pub(super) fn new(space: &Space<'_>, templates: &[usize]) -> Option<Self> {
        let mut arena = Arena::new();
        let roots: Vec<usize> = (templates.iter())
            .map(|&index| space.templates[index].outcomes(&mut arena, &PARAMETERS))
            .flat_map(|outcomes| [outcomes.held as usize, outcomes.broken as usize])
            .collect();
        let nodes = arena.nodes();

        // A state is the bit that each node passes to the previous step, followed by the truth of
        // each root. The start state is empty.
        let mut states: Vec<Vec<bool>> = vec![Vec::new()];
        let mut ids: HashMap<Vec<bool>, State> = HashMap::new();
        let mut steps: Vec<[State; LETTERS]> = Vec::new();
        while steps.len() < states.len() {
            if states.len() > MOST_STATES {
                return None;
            }
            let mut row = [START; LETTERS];
            let letters = if space.one_event_per_step { FIRST | SECOND } else { LETTERS };
            for (letter, target) in row.iter_mut().enumerate().take(letters) {
                let truths = step_back(nodes, &roots, &states[steps.len()], letter);
                *target = *ids.entry(truths).or_insert_with_key(|truths| {
                    states.push(truths.clone());
                    (states.len() - 1) as State
                });
            }
            steps.push(row);
        }

        let skips = |state: usize| {
            std::iter::successors(Some(state as State), |&state| Some(steps[state as usize][0]))
        };
        let settles = |state| skips(state).position(|state| steps[state as usize][0] == state);
        let gap = (0..states.len()).filter_map(settles).max().filter(|&gap| gap <= LONGEST_GAP)?;
        let skipped: Vec<State> =
            (0..states.len()).flat_map(|state| skips(state).take(gap + 1)).collect();
        let next = skipped.iter().flat_map(|&state| steps[state as usize]).collect();
        let places = nodes.len()..nodes.len() + roots.len();
        let outcomes = (states.iter())
            .flat_map(|state| places.clone().map(|at| u32::from(state.get(at) == Some(&true))))
            .collect();
        Some(Self { templates: templates.to_vec(), gap, next, skipped, outcomes })
    }

    /// Reads `gap` steps with neither argument, then `letter`.
    #[inline]
    pub(super) fn read(&self, state: State, gap: u32, letter: usize) -> State {
        self.next[self.row(state, gap) * LETTERS + letter]
    }

    /// Reads the `gap` steps at the start of a trace, and returns two flags per template: held and
    /// broken. They are all 0 if nothing was read.
    #[inline]
    pub(super) fn finish(&self, state: State, gap: u32) -> &[u32] {
        let state = self.skipped[self.row(state, gap)] as usize;
        &self.outcomes[state * self.width()..][..self.width()]
    }

    pub(super) fn width(&self) -> usize {
        2 * self.templates.len()
    }

    #[inline]
    fn row(&self, state: State, gap: u32) -> usize {
        state as usize * (self.gap + 1) + self.gap.min(gap as usize)
    }
}

/// The state at a step with this letter. `later` is the state at the next step, or empty at the end
/// of the trace.
fn step_back(nodes: &[Node], roots: &[usize], later: &[bool], letter: usize) -> Vec<bool> {
    let (mut truths, mut state) = (Vec::<bool>::new(), Vec::new());
    for (id, node) in nodes.iter().enumerate() {
        let mut step = StepLogic { received: later.get(id) == Some(&true), passed_on: false };
        let is_first = matches!(node, Node::Proposition(name) if **name == *PARAMETERS[0]);
        let is_in_letter = letter & if is_first { FIRST } else { SECOND } != 0;
        truths.push(node.apply(&mut step, |id| truths[id as usize]).unwrap_or(is_in_letter));
        state.push(step.passed_on);
    }
    state.extend(roots.iter().map(|&root| truths[root]));
    state
}

/// The logic of one operator at one step. It receives one bit from the next step, and passes one
/// bit to the previous step.
struct StepLogic {
    received: bool,
    passed_on: bool,
}

impl Logic for StepLogic {
    type Truth = bool;

    fn truth(&mut self) -> bool {
        true
    }

    fn not(&mut self, a: bool) -> bool {
        !a
    }

    fn and(&mut self, a: bool, b: bool) -> bool {
        a && b
    }

    fn iff(&mut self, a: bool, b: bool) -> bool {
        a == b
    }

    fn next(&mut self, _: Direction, a: bool) -> bool {
        self.passed_on = a;
        self.received
    }

    fn until(&mut self, _: Direction, hold: bool, goal: bool) -> bool {
        self.passed_on = goal || hold && self.received;
        self.passed_on
    }
}
