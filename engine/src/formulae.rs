//! Evaluates formulae from outside a spec: from the command line, or from a list in a file.

use std::path::Path;
use std::sync::Arc;

use spoor_dsl::{StatementId, check, parse_formulae};

use crate::{Disk, Engine, Inline, Part, Rule, Run, Subject, builtins};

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

impl Run {
    /// The root file's formulae, each labelled with its source text.
    pub fn formulae(&self) -> impl Iterator<Item = (StatementId, Rule)> {
        self.store.root_formulae()
    }
}
