//! Runs the assertions that depend on a statement, with and without a change to that statement.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashSet;
use spoor_dsl::{FileId, Keyword, Loader, Program, StatementId, check, parse};
use spoor_engine::{Disk, Engine, Finished, Job, Outcome, Part, Run, Scheduler, Watched, builtins};
use spoor_model::Budget;

use super::harm::is_harmless;
use crate::answers::file_name;

/// The most characters of an assertion's text in its title.
const TITLE_WIDTH: usize = 70;

pub(super) struct Trial<'a> {
    engine: &'a Engine,
    budget: Budget,
    /// The identity of the file that is changed.
    file: PathBuf,
    /// The changed spec comes first, and then the specs that import it.
    baselines: Vec<Baseline>,
}

/// One spec, as it ran before the change.
struct Baseline {
    run: Run,
    /// The assertions that depend on the changed statement.
    assertions: Vec<StatementId>,
    part: Part,
}

/// One assertion, before and after the change.
pub(super) struct Comparison {
    pub(super) title: String,
    pub(super) before: Outcome,
    pub(super) after: Outcome,
}

impl<'a> Trial<'a> {
    /// Prepares to try changes to a `statement` of `program`. `importers` are the specs that import
    /// its file. Lines that were added to a `pinned` log are left out.
    pub(super) fn new(
        engine: &'a Engine,
        program: Arc<Program>,
        pinned: &[Watched],
        statement: StatementId,
        importers: Vec<Program>,
        budget: &Budget,
    ) -> Self {
        let file = Disk.identify(&program.root().path);
        let budget = budget.clone().with_observer(|_| {});
        let baseline = |program: Arc<Program>| {
            let home = program.modules.iter().position(|it| Disk.identify(&it.path) == file)?;
            let assertions = dependents(&program, StatementId { file: FileId(home), ..statement });
            if assertions.is_empty() {
                return None;
            }
            // Whether an assertion counts as checked depends on the names in all the trace sets.
            let sets = (program.visible(FileId::ROOT).into_iter())
                .filter(|&id| program.statement(id).keyword == Keyword::Traces);
            let only = Some(sets.chain(assertions.iter().copied()).collect());
            let part = Part { only, ..Part::default() };
            let run = engine.run_part(program, &part, &mut Pinned { budget: &budget, pinned });
            Some(Baseline { run, assertions, part })
        };
        let programs = [program].into_iter().chain(importers.into_iter().map(Arc::new));
        let baselines = programs.filter_map(baseline).collect();
        Self { engine, budget, file, baselines }
    }

    /// The results of the importing specs before the change.
    pub(super) fn other_runs(&self) -> impl Iterator<Item = &Run> {
        self.baselines.iter().map(|it| &it.run).filter(|run| !self.is_own(run))
    }

    /// The effect on each assertion of giving the file this `text`, in which only one expression
    /// differs. Returns `None` if the text has a new error, if an assertion gets worse, or if the
    /// work was cancelled.
    pub(super) fn compare(&self, text: &str) -> Option<Vec<Comparison>> {
        let mut comparisons = Vec::new();
        for Baseline { run: before, assertions, part } in &self.baselines {
            let sources = Sources { program: &before.program, file: &self.file, text };
            let path = &before.program.root().path;
            let program = check(path, parse(sources.read(path).ok()?), &sources, builtins());
            if program.diagnostics.len() > before.program.diagnostics.len() {
                return None;
            }
            let mut scheduler = Pinned { budget: &self.budget, pinned: before.watched() };
            let after = self.engine.run_part(program.into(), part, &mut scheduler);
            if !assertions.iter().all(|&id| is_harmless(before, &after, id)) {
                return None;
            }
            let name = file_name(path);
            let place = if self.is_own(before) { String::new() } else { format!(" in {name}") };
            comparisons.extend(assertions.iter().map(|&id| Comparison {
                title: format!("`{}`{place}", before.heading(id, TITLE_WIDTH)),
                before: before.outcomes[id.index].clone(),
                after: after.outcomes[id.index].clone(),
            }));
        }
        (!self.budget.is_cancelled()).then_some(comparisons)
    }

    fn is_own(&self, run: &Run) -> bool {
        Disk.identify(&run.program.root().path) == self.file
    }
}

/// The assertions of the root file that are `statement` or depend on it, in the order of the text.
fn dependents(program: &Program, statement: StatementId) -> Vec<StatementId> {
    let mut reached: HashSet<_> = [statement].into();
    for &id in &program.order {
        if program.checked(id).dependencies.iter().any(|it| reached.contains(it)) {
            reached.insert(id);
        }
    }
    let assertions = program.statements(FileId::ROOT).filter(|it| it.1.keyword == Keyword::Assert);
    assertions.map(|(id, _)| id).filter(|id| reached.contains(id)).collect()
}

/// Loads the same texts as `program` did, except that `file` has the new `text`.
struct Sources<'a> {
    program: &'a Program,
    file: &'a Path,
    text: &'a str,
}

impl Loader for Sources<'_> {
    fn identify(&self, path: &Path) -> PathBuf {
        Disk.identify(path)
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        if self.identify(path) == self.file {
            return Ok(self.text.into());
        }
        let mut modules = [self.program.root()].into_iter().chain(self.program.imports());
        let module = modules.find(|module| module.path == path);
        module.map(|it| Arc::clone(&it.file.text)).ok_or_else(|| "it could not be read".into())
    }
}

/// A scheduler that runs each job immediately, and leaves out the lines that a `pinned` log has
/// gained.
struct Pinned<'a> {
    budget: &'a Budget,
    pinned: &'a [Watched],
}

impl Scheduler for Pinned<'_> {
    fn schedule(&mut self, job: Job) -> Option<Finished> {
        Some(job.run(self.budget.clone()))
    }

    fn pinned(&self) -> &[Watched] {
        self.pinned
    }
}
