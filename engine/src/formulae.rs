//! Evaluates formulae from outside a spec: from the command line, or from a list in a file.

use std::path::Path;
use std::sync::Arc;

use spoor_dsl::{Severity, StatementId, check, parse_formulae};

use crate::{
    Disk, Engine, Fault, Inline, Part, Rule, Rules, Run, Subject, Value, builtins, wording,
};

/// Evaluates `text`, which has one formula per line, and audits its names against the `subject`.
pub fn run_formulae(path: &Path, text: &str, subject: Option<Subject>) -> Run {
    let program = check(path, parse_formulae(text), &Disk, builtins());
    Engine::default().run_part(
        Arc::new(program),
        &Part { subject, ..Part::default() },
        &mut Inline::default(),
    )
}

/// The attributes that are read by `text`, which has one formula per line.
pub fn compared_in(text: &str) -> Vec<String> {
    crate::named::named_attributes(&check(Path::new(""), parse_formulae(text), &Disk, builtins()))
}

/// Whether the path has the extension of a Declare model, `.decl`.
pub fn is_decl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("decl"))
}

/// The constraints in the text of a `.decl` file.
pub(crate) fn read_decl(path: &Path, text: &str) -> Result<Rules, Fault> {
    let at = |line| Some((path.to_owned(), line));
    let source = spoor_formats::decl::read(text)
        .map_err(|error| Fault { place: at(error.line), ..error.into() })?;
    let run = run_formulae(path, &source, None);
    match run.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
        Some(error) => Err(Fault {
            place: at(u32::try_from(run.program.root().file.line(error.span.start)).ok()),
            ..Fault::new(&error.message)
        }),
        None => Ok(Rules { rules: run.formulae().map(|(_, rule)| rule).collect(), mined: None }),
    }
}

impl Run {
    /// The root file's formulae, each labelled with its source text.
    pub fn formulae(&self) -> impl Iterator<Item = (StatementId, Rule)> {
        self.results().filter_map(|(id, _)| {
            let Value::Formula(rule) = self.value(id)? else { return None };
            let written = self.program.root().file.slice(self.program.statement(id).span);
            Some((id, Rule { label: Some(wording::one_line(written, 200)), ..rule }))
        })
    }
}
