//! `load`, which reads traces or rules, and notes the files to watch.

use std::path::{Path, PathBuf};

use spoor_dsl::syntax::ExprId;
use spoor_dsl::{Diagnostic, Fix, Severity, Span};
use spoor_model::spelling::{counted, quoted, visible};

use super::Evaluator;
use crate::files::{is_spec, open_regular, read_text};
use crate::loader::{Request, Source};
use crate::named::{STDIN, loads_of_stdin, named_attributes};
use crate::near_path::near_path;
use crate::needed::Needed;
use crate::session::Halt;
use crate::{Change, Fault, Key, Options, Rules, Traces, Watched};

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
        let now = if self.session.engine.settings.is_polled && !path.is_file() {
            let (title, listed) = (format!("listing {}", visible(&written)), path.clone());
            self.compute(&title, Key::of(("listing", &path)), move |_| Ok(Watched::data(&listed)))?
                .as_last_seen()
        } else {
            Watched::data(&path)
        };
        // Within one run too, a log that is loaded twice is taken to be the same.
        let earlier = self.session.watched.iter().chain(self.session.scheduler.pinned());
        let mut grown = earlier.filter(|it| it.compare(&now).is_some_and(|it| it <= Change::Grown));
        let watched = grown.next().cloned().unwrap_or(now);
        let stamp = watched.stamp();
        self.session.watched.push(watched);
        Ok((path, stamp))
    }

    /// Standard input for the `load` at `span`, unless it has another use or would be needed again.
    fn stdin(&self, span: Span) -> Result<Source, Halt> {
        let settings = self.session.engine.settings;
        let refusal = if settings.regular_files_only {
            // The spec may well be right, so this is no error.
            Diagnostic::warning(span, "standard input has no data in the editor").hint(
                "pipe a log into `spoor follow` or `spoor run`; for results here, load a saved sample",
            )
        } else if settings.is_watching {
            Diagnostic::error(span, "standard input cannot be watched")
                .hint("`spoor follow` checks its lines as they come")
        } else if self.program.root().path.as_os_str() == STDIN {
            Diagnostic::error(span, "standard input holds the spec, so it cannot hold a log too")
                .hint("save the spec or the log to a file")
        } else {
            let is_shared = settings.shares_stdin || loads_of_stdin(self.program) > 1;
            return Ok(Source::Stdin { is_shared });
        };
        Err(Halt::Errors(vec![refusal]))
    }

    pub(super) fn load(
        &mut self,
        id: ExprId,
        argument: ExprId,
        options: Options,
    ) -> Result<Traces, Halt> {
        let (title, span) = (self.literal(argument).concat(), self.statement().exprs[id].span);
        let (source, stamp) = match title.as_str() {
            STDIN => (self.stdin(span)?, Key::of(())),
            _ => self.watch(argument).map(|(path, stamp)| (Source::Path(path), stamp))?,
        };
        let needed =
            self.session.needed.get_or_insert_with(|| Needed::of(named_attributes(self.program)));
        let request = Request { source, title, stamp, options, needed: needed.clone() };
        let traces = self.session.load(request).map_err(|halt| match halt {
            Halt::Fault(fault) if fault.survey.is_some() => Halt::Errors(vec![Diagnostic {
                fixes: self.name_events(id, &fault).into_iter().collect(),
                ..fault.at(span)
            }]),
            Halt::Fault(fault) => self.with_near_path(fault, id, argument),
            other => other,
        })?;
        let warnings = traces.log.iter().flat_map(|log| &log.warnings);
        self.warnings.extend(warnings.map(|warning| Diagnostic {
            severity: Severity::Warning,
            ..Fault::from(warning.clone()).at(span)
        }));
        Ok(traces)
    }

    /// The error of the `load` at `call`. If its path seems misspelt, the error offers the right one.
    fn with_near_path(&self, fault: Fault, call: ExprId, argument: ExprId) -> Halt {
        let (exprs, written) = (&self.statement().exprs, self.literal(argument).concat());
        let is_data = |path: &Path| !is_spec(path) && spoor_formats::files(path).is_ok();
        let folder = self.program.module(self.id.file).folder();
        let Some(near) = near_path(folder, &written, &is_data).as_deref().map(quoted) else {
            return fault.into();
        };
        let error = fault.at(exprs[call].span).hint(format!("did you mean `{near}`?"));
        Halt::Errors(vec![error.fix(Fix::replace(exprs[argument].span, near))])
    }

    /// Adds the `events` that a raw log suggests to the `load` that failed on it.
    fn name_events(&self, call: ExprId, fault: &Fault) -> Option<Fix> {
        let survey = fault.survey.as_ref().filter(|survey| !survey.templates.is_empty())?;
        let exprs = &self.statement().exprs;
        let end = exprs[*exprs[call].kind.operands().last()?].span.end;
        let newline = if self.program.module(self.id.file).file.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        Some(Fix {
            title: format!("Name the log's {}", counted(survey.templates.len(), "event")),
            span: Span::new(end, end),
            replacement: format!(", {}", survey.events_option()).replace('\n', newline),
        })
    }

    pub(super) fn load_rules(&mut self, id: ExprId, argument: ExprId) -> Result<Rules, Halt> {
        let (path, stamp) = self.watch(argument)?;
        let read = || {
            let text = open_regular(&path).and_then(read_text);
            let text = text.map_err(|cause| Fault::new(cause).in_file(&path))?;
            super::decl::read(&path, &text)
        };
        let rules = self.session.memo(Key::of((&path, stamp)), read);
        Result::clone(&rules).map_err(|fault| self.with_near_path(fault, id, argument))
    }
}
