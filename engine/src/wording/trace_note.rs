//! A note about one trace, and the source location of that trace.

use spoor_dsl::syntax::{Body, TraceBlock};
use spoor_dsl::{FileId, Location, Program};
use spoor_model::{Source, Step, Trace, TraceSet};

use super::one_line;
use crate::traces;

#[derive(Clone, Debug)]
pub struct TraceNote {
    pub set: TraceSet,
    pub index: usize,
    /// The step that the note is about.
    pub step: Option<usize>,
    pub note: String,
}

impl TraceNote {
    pub fn new(set: &TraceSet, index: usize, step: Option<usize>, note: String) -> Self {
        Self { set: set.clone(), index, step, note }
    }

    pub fn trace(&self) -> Trace<'_> {
        self.set.trace(self.index)
    }

    pub fn title(&self) -> String {
        one_line(&self.trace().title(), 100)
    }

    /// The source location of the step, or else of the trace. A trace that is written in a spec is
    /// looked up in `program`.
    pub fn location(&self, program: Option<&Program>) -> Option<Location> {
        let trace = self.trace();
        let step = self.step.filter(|&step| step < trace.len()).map(|step| trace.step(step));
        let (source, step) =
            (step.and_then(Step::source).or(trace.source())?, step.map(Step::place));
        match source {
            Source::File(path) => Some(Location::Data(
                path.clone(),
                Some(step.unwrap_or(trace.place())).filter(|&line| line > 0),
            )),
            Source::Declaration { name, digest } => {
                let (file, block) = find_block(program?, name, *digest)?;
                let index = trace.place() as usize;
                let line = (index < block.spans.len()).then(|| block.line(index))?;
                Some(Location::Spec(
                    file,
                    step.and_then(|step| line.steps.get(step as usize))
                        .map_or(line.span, |step| step.span),
                ))
            }
            _ => None,
        }
    }
}

/// Finds the `traces` block with this name. If several files declare one, `digest` selects it.
fn find_block<'a>(
    program: &'a Program,
    name: &str,
    digest: u128,
) -> Option<(FileId, &'a TraceBlock)> {
    let declared_in = |file| {
        let id = program.lookup(file, name).filter(|id| id.file == file)?;
        let Body::Traces(block) = &program.statement(id).body else { return None };
        Some((file, block))
    };
    let found: Vec<_> = (0..program.modules.len()).map(FileId).filter_map(declared_in).collect();
    found.iter().copied().find(|(_, block)| found.len() == 1 || traces::digest(block) == digest)
}
