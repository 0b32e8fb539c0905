//! Evaluates the constraints of a Declare model, which `load` reads from a `.decl` file.

use std::path::Path;
use std::sync::Arc;

use spoor_dsl::{Severity, check, parse_formulae};

use super::statements::{Evaluation, evaluation_order};
use crate::engine::Engine;
use crate::fault::Fault;
use crate::files::Disk;
use crate::job::Inline;
use crate::options::builtins;
use crate::rule::Rules;
use crate::session::Session;

/// The constraints in the text of a `.decl` file.
pub(super) fn read(path: &Path, text: &str) -> Result<Rules, Fault> {
    let at = |line| Some((path.to_owned(), line));
    let source = spoor_formats::decl::read(text)
        .map_err(|error| Fault { place: at(error.line), ..error.into() })?;
    let program = Arc::new(check(path, parse_formulae(source.as_str()), &Disk, builtins()));
    let Evaluation { store, diagnostics, .. } = Evaluation::of(
        &mut Session::new(&Engine::default(), &mut Inline::default()),
        &program,
        &evaluation_order(&program, None),
    );
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    match errors.min_by_key(|error| (error.file, error.span)) {
        Some(error) => Err(Fault {
            place: at(u32::try_from(program.root().file.line(error.span.start)).ok()),
            ..Fault::new(&error.message)
        }),
        None => {
            Ok(Rules { rules: store.root_formulae().map(|(_, rule)| rule).collect(), mined: None })
        }
    }
}
