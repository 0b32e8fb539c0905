//! `load`, which reads traces or rules, and notes the files to watch.

use std::path::{Path, PathBuf};

use spoor_dsl::syntax::ExprId;
use spoor_dsl::{Diagnostic, Severity};
use spoor_model::spelling::visible;

use super::Evaluator;
use crate::files::{open_regular, read_text, require_regular};
use crate::session::{Halt, Task};
use crate::{Fault, JobKind, Key, Options, Rules, Traces, Watched, formulae};

impl Evaluator<'_, '_> {
    /// The path that an argument names, which the run then watches.
    fn watch(&mut self, argument: ExprId) -> Result<(PathBuf, Key), Halt> {
        let written = self.literal(argument).concat();
        if written.is_empty() {
            return Err(Fault::new("the path is empty")
                .hint("name a file, a folder or a glob")
                .into());
        }
        let path = self.program.module(self.id.file).resolve(&written);
        let watched = if self.session.engine.settings.is_polled && !path.is_file() {
            let (title, listed) = (format!("listing {}", visible(&written)), path.clone());
            self.compute(&title, Key::of(("listing", &path)), move |_| Ok(Watched::data(&listed)))?
                .as_last_seen()
        } else {
            Watched::data(&path)
        };
        let stamp = watched.stamp;
        self.session.watched.push(watched);
        Ok((path, stamp))
    }

    pub(super) fn load(
        &mut self,
        id: ExprId,
        argument: ExprId,
        options: Options,
    ) -> Result<Traces, Halt> {
        let (path, stamp) = self.watch(argument)?;
        let slot = Key::of(("load", &path, &options));
        let key = Key::of((slot, stamp));
        let title = format!("reading {}", visible(&self.literal(argument).concat()));
        let regular_only = self.session.engine.settings.regular_files_only;
        let task = Task { slot, ..Task::new(JobKind::Read, title, key) };
        let traces = self.session.job(task, move |budget| {
            if regular_only {
                require_regular_files(&path)?;
            }
            Ok(Traces::read(key, spoor_formats::read(&path, &options.for_reading()?, &budget)?))
        })?;
        let span = self.statement().exprs[id].span;
        let warnings = traces.log.iter().flat_map(|log| &log.warnings);
        self.warnings.extend(warnings.map(|warning| Diagnostic {
            severity: Severity::Warning,
            ..Fault::from(warning.clone()).at(span)
        }));
        Ok(traces)
    }

    pub(super) fn load_rules(&mut self, argument: ExprId) -> Result<Rules, Halt> {
        let (path, stamp) = self.watch(argument)?;
        let read = || {
            let text = open_regular(&path).and_then(read_text);
            let text = text.map_err(|cause| Fault::new(cause).in_file(&path))?;
            formulae::read_decl(&path, &text)
        };
        Ok(Result::clone(&self.session.memo(Key::of((&path, stamp)), read))?)
    }
}

fn require_regular_files(path: &Path) -> Result<(), Fault> {
    for file in spoor_formats::files(path)?.iter().filter(|file| file.exists()) {
        require_regular(file).map_err(|cause| Fault::new(cause).in_file(file))?;
    }
    Ok(())
}
