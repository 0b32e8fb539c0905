//! Runs a checked spec: evaluates and audits its statements, and holds the results.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use spoor_dsl::syntax::ExprId;
use spoor_dsl::{Diagnostic, FileId, Program, Severity, StatementId};
use spoor_model::Node;

use crate::audit::{Audit, Doubt, Subject};
use crate::cache::Shared;
use crate::engine::Engine;
pub use crate::evaluate::Outcome;
use crate::evaluate::{Evaluation, evaluation_order};
use crate::loader::{Request, Source};
use crate::session::{Halt, Session};
use crate::store::{Slot, Store};
use crate::tally::{self, SetGroups};
use crate::{
    Counts, Fault, Key, Needed, Options, Rule, Scheduler, Tally, Template, Traces, Value, Watched,
    lints,
};

/// The results of a spec. Keep it until the next run has finished, because dropping it evicts its
/// values from the cache.
pub struct Run {
    pub program: Arc<Program>,
    /// One outcome per statement of the root file.
    pub outcomes: Vec<Outcome>,
    /// The errors and warnings from checking and running the spec, in source order. See also
    /// [`Self::failures`].
    pub diagnostics: Vec<Diagnostic>,
    /// The evaluated trace sets that are visible in the root file, with their names.
    pub sets: Vec<(String, Traces)>,
    pub(crate) store: Store,
    groups: Arc<SetGroups>,
    /// Traces with a rule's terms precomputed, keyed by a hash of the traces and the rule.
    prepared: HashMap<Key, Traces>,
    first_tallies: HashMap<StatementId, Vec<Tally>>,
    doubts: HashMap<StatementId, Arc<Doubt>>,
    watched: Vec<Watched>,
    _held: Vec<Shared>,
}

/// How many of a spec's assertions passed, failed or were not checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub passed: usize,
    pub failed: usize,
    pub unchecked: usize,
}

/// Options for commands that run only part of a spec, or that supply its data.
#[derive(Default)]
pub struct Part {
    /// If set, only these statements and their dependencies are evaluated.
    pub only: Option<Vec<StatementId>>,
    pub subject: Option<Subject>,
    /// Traces that replace the results of some `load` calls, keyed by statement and expression.
    pub given: HashMap<(StatementId, ExprId), Traces>,
}

impl Engine {
    pub fn run(&self, program: Arc<Program>, scheduler: &mut dyn Scheduler) -> Run {
        self.run_part(program, &Part::default(), scheduler)
    }

    /// Reads traces as `load` does, from standard input if there is no `path`. The `scheduler` must
    /// finish each job at once.
    pub fn load(
        &self,
        path: Option<&Path>,
        options: Options,
        needed: Needed,
        scheduler: &mut dyn Scheduler,
    ) -> Result<Traces, Fault> {
        let title = path.map_or("-".into(), |path| path.to_string_lossy().into());
        let stamp = path.map_or(Key::of(()), |path| Watched::data(path).stamp());
        let source = path.map_or(Source::Stdin { is_shared: false }, |it| Source::Path(it.into()));
        let request = Request { source, title, stamp, options, needed };
        Session::new(self, scheduler).load(request).map_err(Halt::into_fault)
    }

    /// Returns the same traces with the terms of `rule` precomputed, so that checking it is fast.
    /// The `scheduler` must finish each job at once.
    pub fn prepare(
        &self,
        traces: Traces,
        rule: &Rule,
        scheduler: &mut dyn Scheduler,
    ) -> Result<Traces, Fault> {
        Session::new(self, scheduler).prepare_rule(traces, rule).map_err(Halt::into_fault)
    }

    pub fn run_part(
        &self,
        program: Arc<Program>,
        part: &Part,
        scheduler: &mut dyn Scheduler,
    ) -> Run {
        self.cache.sweep();
        let mut session = Session::new(self, scheduler);
        session.given = part.given.clone();
        // Record the imports' state before the slow work, so that an edit during that work is
        // noticed.
        let imports = program.imports().iter().map(|module| &module.path);
        session.watched.extend(imports.chain(&program.missing).map(|path| Watched::file(path)));
        let order = evaluation_order(&program, part.only.as_deref());
        let Evaluation { store, outcomes, diagnostics } =
            Evaluation::of(&mut session, &program, &order);
        let mut run = Run {
            outcomes,
            diagnostics,
            store,
            program,
            sets: Vec::new(),
            groups: Arc::default(),
            prepared: HashMap::new(),
            first_tallies: HashMap::new(),
            doubts: HashMap::new(),
            watched: Vec::new(),
            _held: Vec::new(),
        };
        let audit = Audit::new(&mut session, &run.store, &order, part.subject.as_ref());
        if part.only.is_none() {
            run.count(&mut session);
            run.diagnostics.extend(lints::warnings(&mut session, &run.store, &audit));
        }
        run.apply(audit);
        run.diagnostics.sort_by_key(|diagnostic| (diagnostic.file, diagnostic.span));

        Run { prepared: session.prepared, watched: session.watched, _held: session.held, ..run }
    }
}

impl Run {
    /// The value of a declaration in any file, or of a `show`.
    pub fn value(&self, id: StatementId) -> Option<Value> {
        self.store.value(self.store.results.get(&id)?)
    }

    /// The value of an expression, or `None` if evaluation stopped before reaching it.
    pub fn expression(&self, statement: StatementId, expr: ExprId) -> Option<Value> {
        self.store.value(self.store.slot(statement, expr)?)
    }

    /// The attributes that the spec's written, learned and loaded formulae read. A name may occur
    /// more than once.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        let held = self.store.expressions.values().flatten().filter_map(Slot::held);
        let rules = held.flat_map(Value::rules);
        let nodes = self.store.arena.nodes().iter().chain(rules.flat_map(|it| it.formula.nodes()));
        nodes.filter_map(Node::attribute)
    }

    /// The probable mistake that a statement's value depends on, if any.
    pub fn doubt(&self, id: StatementId) -> Option<&Doubt> {
        self.doubts.get(&id).map(Arc::as_ref)
    }

    /// The built-in Declare templates.
    pub fn prelude(&self) -> Vec<Arc<Template>> {
        let prelude = self.program.statements(FileId::PRELUDE);
        prelude.filter_map(|(id, _)| self.value(id)?.template()).collect()
    }

    /// Counts a formula's verdicts on each trace set that it is about. A set on which the formula
    /// cannot be evaluated is skipped.
    pub fn tallies(&self, rule: &Rule) -> Vec<Tally> {
        let tally = |(name, traces): &(String, Traces)| {
            let traces = self.prepared(rule, traces);
            let counts = Counts::of(rule, traces).ok()?;
            Some(Tally { counts, name: name.clone(), traces: traces.clone() })
        };
        self.sets_about(rule).filter_map(tally).collect()
    }

    /// The version of `traces` that this run prepared for `rule`, or else `traces` unchanged.
    pub fn prepared<'a>(&'a self, rule: &Rule, traces: &'a Traces) -> &'a Traces {
        self.prepared.get(&Key::of((traces.key, rule.key()))).unwrap_or(traces)
    }

    /// The trace sets that a formula is about.
    pub fn sets_about(&self, rule: &Rule) -> impl Iterator<Item = &(String, Traces)> {
        self.groups.relevant(&rule.formula, &self.sets).into_iter().map(|index| &self.sets[index])
    }

    /// Whether a formula is about the trace set of this name.
    pub fn is_about(&self, rule: &Rule, set: &str) -> bool {
        self.groups.relevant(&rule.formula, &self.sets).iter().any(|&it| self.sets[it].0 == set)
    }

    /// The first few [`Self::tallies`] of a formula in the root file. The run has already computed
    /// them.
    pub fn first_tallies(&self, id: StatementId) -> &[Tally] {
        self.first_tallies.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Whether a data file or an import has changed on disk since this run read it.
    pub fn is_stale(&self) -> bool {
        self.watched.iter().any(Watched::has_changed)
    }

    /// The data files and imports, as this run saw them.
    pub fn watched(&self) -> &[Watched] {
        &self.watched
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The root file's statements with their outcomes.
    pub fn results(&self) -> impl Iterator<Item = (StatementId, &Outcome)> {
        self.program.statements(FileId::ROOT).map(|(id, _)| (id, &self.outcomes[id.index]))
    }

    pub fn score(&self) -> Score {
        let mut score = Score::default();
        for outcome in &self.outcomes {
            match outcome {
                Outcome::Assertion(assertion) if assertion.passed() => score.passed += 1,
                Outcome::Assertion(_) => score.failed += 1,
                Outcome::Unchecked(..) => score.unchecked += 1,
                _ => {}
            }
        }
        score
    }

    /// Counts each formula's verdicts on the trace sets. This happens after all statements are
    /// evaluated, because a set's definition may use a formula.
    fn count(&mut self, session: &mut Session<'_>) {
        let Self { program, store, sets, .. } = self;
        for id in program.visible(FileId::ROOT) {
            if let Some(Value::Traces(traces)) = store.results.get(&id).and_then(Slot::held) {
                sets.push((program.name(id).into(), traces.clone()));
            }
        }
        let keys: Vec<_> = sets.iter().map(|(_, traces)| traces.key).collect();
        self.groups = session.memo(Key::of(keys), || SetGroups::new(sets));
        let stored = |(id, _)| match store.results.get(&id)?.clone() {
            Slot::Formula(stored) => Some((id, stored)),
            slot => match slot.held()? {
                Value::Formula(learned) => Some((id, store.import(learned))),
                _ => None,
            },
        };
        let (ids, rules): (Vec<_>, Vec<_>) =
            program.statements(FileId::ROOT).filter_map(stored).unzip();
        let tallies = tally::count_first(session, store, &ids, &rules, sets, &self.groups);
        for (id, tallies) in ids.into_iter().zip(tallies) {
            match tallies {
                Ok(tallies) => _ = self.first_tallies.insert(id, tallies),
                Err(job) => self.outcomes[id.index] = Outcome::Waiting { job, own: true },
            }
        }
    }

    /// Records the audit's results, and marks each passing assertion that has a doubt as not
    /// checked.
    fn apply(&mut self, Audit { doubts, warnings, .. }: Audit) {
        for (id, doubt) in doubts.iter().filter(|(id, _)| id.file == FileId::ROOT) {
            let outcome = &mut self.outcomes[id.index];
            if let Outcome::Assertion(assertion) = outcome
                && assertion.passed()
            {
                *outcome = Outcome::Unchecked(assertion.clone(), Arc::clone(doubt));
            }
        }
        self.diagnostics.extend(warnings);
        self.doubts = doubts;
    }
}

impl Score {
    /// Whether every assertion that ran was checked and holds.
    pub fn is_clean(self) -> bool {
        self.failed + self.unchecked == 0
    }
}
