//! A spec's diagnostics and its overall status.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use spoor_dsl::{Diagnostic, FileId, Location, Program, Severity, Span, gravest};
use spoor_engine::{Outcome, Run, Score};

use super::file_name;
use crate::workspace::{Activity, Phase};

/// The most diagnostics that are shown. More would only slow the editor down.
const SHOWN: usize = 1000;

/// The diagnostics of a spec. A diagnostic in an imported file is moved to the `import` that leads
/// to that file.
pub(crate) fn diagnostics(run: &Run) -> Vec<Diagnostic> {
    let failures = run.results().filter_map(|(id, _)| run.failure(id)).take(SHOWN);
    let all: Vec<_> = run.diagnostics.iter().cloned().chain(failures).collect();
    gravest(&all, SHOWN).into_iter().map(|it| in_root(&run.program, it.clone())).collect()
}

fn in_root(program: &Program, diagnostic: Diagnostic) -> Diagnostic {
    let Diagnostic { file, span, ref message, .. } = diagnostic;
    if file == FileId::ROOT {
        return diagnostic;
    }
    let module = program.module(file);
    let name = file_name(&module.path);
    let located = format!("{name}:{}: {message}", module.file.line(span.start));
    let moved = Diagnostic::new(diagnostic.severity, import_of(program, file), located);
    let mut moved = moved.related(Location::Spec(file, span), message).maybe_hint(diagnostic.hint);
    moved.related.extend(diagnostic.related);
    moved
}

/// The root file's first `import` through which `file` is reached.
fn import_of(program: &Program, file: FileId) -> Span {
    let (root, mut seen) = (program.root(), HashSet::from([FileId::ROOT]));
    for &(index, imported) in &root.imports {
        let mut pending = vec![imported];
        while let Some(reached) = pending.pop() {
            if reached == file {
                return root.file.statements[index].span;
            } else if seen.insert(reached) {
                pending.extend(program.module(reached).imports.iter().map(|&(_, next)| next));
            }
        }
    }
    Span::default()
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Status {
    state: State,
    passed: usize,
    failed: usize,
    unchecked: usize,
    errors: usize,
    /// The titles of the spec's queued and running jobs.
    running: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Running,
    Done,
}

impl Status {
    pub(crate) fn of(run: &Run, activities: &[Activity]) -> Self {
        let mut seen = HashSet::new();
        let running: Vec<_> = (activities.iter())
            .filter(|it| matches!(it.phase, Phase::Queued | Phase::Running) && seen.insert(it.id))
            .map(|activity| activity.title.clone())
            .collect();
        let waits = run.outcomes.iter().any(|outcome| matches!(outcome, Outcome::Waiting { .. }));
        let Score { passed, failed, unchecked } = run.score();
        Self {
            state: if waits || !running.is_empty() { State::Running } else { State::Done },
            passed,
            failed,
            unchecked,
            errors: run.diagnostics.iter().filter(|it| it.severity == Severity::Error).count(),
            running,
        }
    }
}
