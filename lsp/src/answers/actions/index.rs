//! What the actions on one statement need to know about the others. It is gathered in one pass,
//! so that the lenses of a spec take time in proportion to its length.

use hashbrown::{HashMap, HashSet};
use spoor_dsl::{Function, Meaning, StatementId};
use spoor_engine::{Assertion, Outcome, Run};
use spoor_model::{Formula, TraceSet};

pub(super) struct Index<'a> {
    pub(super) run: &'a Run,
    satisfying: HashMap<&'a Formula, &'a TraceSet>,
    learned_from: HashSet<StatementId>,
    sets: HashMap<&'a str, usize>,
}

impl<'a> Index<'a> {
    pub(super) fn new(run: &'a Run) -> Self {
        let mut satisfying = HashMap::new();
        for outcome in &run.outcomes {
            let Outcome::Assertion(Assertion::Traces(check)) = outcome else { continue };
            for it in check.rules.iter().filter(|it| it.wanted) {
                satisfying.entry(&it.rule.formula).or_insert(&it.set);
            }
        }
        let learns =
            |it: &Meaning| matches!(it, Meaning::Builtin(Function::LearnFormula | Function::Mine));
        let learners =
            run.program.root().checked.iter().filter(|it| it.meanings.iter().any(learns));
        let learned_from = learners.flat_map(|it| &it.dependencies).copied().collect();
        let sets = run.sets.iter().map(|(name, _)| name.as_str()).zip(0..).collect();
        Self { run, satisfying, learned_from, sets }
    }

    /// The first set that the spec asserts to satisfy `formula`.
    pub(super) fn satisfying(&self, formula: &'a Formula) -> Option<&'a TraceSet> {
        self.satisfying.get(formula).copied()
    }

    /// Whether a statement learns a formula or mines rules from `set`.
    pub(super) fn is_learned_from(&self, set: StatementId) -> bool {
        self.learned_from.contains(&set)
    }

    /// The index in the run's sets of the set that a statement declares.
    pub(super) fn position_of(&self, set: StatementId) -> Option<usize> {
        self.sets.get(self.run.program.name(set)).copied()
    }
}
