//! Turns syntax into a [`Program`]: loads the imports, resolves names, orders the statements and
//! checks types.

mod calls;
mod dates;
mod modules;
mod order;
mod resolve;
mod steps;
mod types;

use std::path::Path;

use hashbrown::HashSet;
pub use modules::Loader;

use crate::syntax::{Body, File};
use crate::{Builtins, Diagnostic, FileId, Keyword, Program, nearest};

/// How many errors get a "did you mean" suggestion. Each suggestion scans every declaration.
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
    let sound = modules::gather(&mut program, path, root, loader);
    let mut diagnostics = Vec::new();
    let mut is_resolved = HashSet::new();
    for file in (0..program.modules.len()).map(FileId) {
        let resolve = |(id, _)| {
            let (checked, is_clean) =
                in_file(file, &mut diagnostics, |found| resolve::resolve(&program, id, found));
            is_resolved.extend(is_clean.then_some(id));
            checked
        };
        program.modules[file.0].checked = program.statements(file).map(resolve).collect();
    }
    // A `let` has the type of its value, so a statement is type-checked after its dependencies.
    let mut runnable = HashSet::new();
    for id in
        order::sort(&program, &mut diagnostics).into_iter().filter(|id| is_resolved.contains(id))
    {
        let (types, is_clean) =
            in_file(id.file, &mut diagnostics, |found| types::infer(&program, id, found));
        let statement = program.statement(id);
        if is_clean
            && sound[id.file.0][id.index]
            && !matches!(statement.body, Body::Broken)
            && program.checked(id).dependencies.iter().all(|other| runnable.contains(other))
        {
            runnable.insert(id);
        }
        let inferred = match (statement.keyword, &statement.body) {
            (Keyword::Let, &Body::Value(value)) if is_clean => types[value],
            _ => None,
        };
        let checked = &mut program.modules[id.file.0].checked[id.index];
        (checked.types, checked.declared) = (types, checked.declared.or(inferred));
        program.order.extend(runnable.get(&id));
    }
    program.diagnostics.extend(diagnostics);
    program.diagnostics.sort_by_key(|diagnostic| (diagnostic.file, diagnostic.span));
    program
}

/// Runs a `pass` over a statement of `file`, and says whether that added no errors.
fn in_file<T>(
    file: FileId,
    diagnostics: &mut Vec<Diagnostic>,
    pass: impl FnOnce(&mut Vec<Diagnostic>) -> T,
) -> (T, bool) {
    let before = diagnostics.len();
    let result = pass(diagnostics);
    let found = Vec::from_iter(diagnostics.drain(before..).map(|it| it.in_file(file)));
    diagnostics.extend(found);
    (result, diagnostics.len() == before)
}

/// The name that `word` probably misspells. Returns `None` if there are many `earlier` errors.
fn guess<'a, Names: Iterator<Item = &'a str>>(
    word: &str,
    earlier: &[Diagnostic],
    names: impl FnOnce() -> Names,
) -> Option<&'a str> {
    if earlier.len() < GUESSES { nearest(word, names()) } else { None }
}
