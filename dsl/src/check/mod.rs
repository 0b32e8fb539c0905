//! Syntax to a [`Program`]: gather the imports, resolve names, check types, and order the statements.

mod calls;
mod dates;
mod modules;
mod order;
mod resolve;
mod steps;
mod types;

use std::path::Path;

pub use modules::Loader;

use crate::syntax::{Body, File};
use crate::{Builtins, Diagnostic, FileId, Program, StatementId, nearest};

/// Errors of a file that get a guess at what was meant. Each guess looks at every declaration.
const GUESSES: usize = 100;

/// Checks the spec `root`, which is at `path`, and all that it imports.
pub fn check(path: &Path, root: File, loader: &dyn Loader, builtins: &'static Builtins) -> Program {
    let mut program = Program {
        modules: Vec::new(),
        diagnostics: Vec::new(),
        order: Vec::new(),
        builtins,
        missing: Vec::new(),
    };
    let mut sound = modules::gather(&mut program, path, root, loader);
    for file in (0..program.modules.len()).map(FileId) {
        let mut all_checked = Vec::new();
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for (id, statement) in program.statements(file) {
            let before = diagnostics.len();
            let mut checked = resolve::resolve(&program, id, &mut diagnostics);
            if diagnostics.len() == before {
                types::infer(&program, id, &mut checked, &mut diagnostics);
            }
            if diagnostics.len() > before || matches!(statement.body, Body::Broken) {
                sound[file.0][id.index] = false;
            }
            all_checked.push(checked);
        }
        program
            .diagnostics
            .extend(diagnostics.into_iter().map(|diagnostic| diagnostic.in_file(file)));
        program.modules[file.0].checked = all_checked;
    }
    order::sort(&mut program, |id: StatementId| sound[id.file.0][id.index]);
    program.diagnostics.sort_by_key(|diagnostic| (diagnostic.file, diagnostic.span));
    program
}

/// The one of `names` that `word` misspells, unless the file has had many `earlier` errors.
fn guess<'a, Names: Iterator<Item = &'a str>>(
    word: &str,
    earlier: &[Diagnostic],
    names: impl FnOnce() -> Names,
) -> Option<&'a str> {
    if earlier.len() < GUESSES { nearest(word, names()) } else { None }
}
