//! Finds the paths and attributes that a spec names, without running it.

use std::path::PathBuf;

use spoor_dsl::syntax::ExprKind;
use spoor_dsl::{FileId, Kind, Meaning, Module, Program};

/// The path that means standard input.
pub(crate) const STDIN: &str = "-";

/// The files, folders and globs that a spec and its imports name in `import` and `load`, whether
/// or not those statements would run.
pub fn named_paths(program: &Program) -> Vec<PathBuf> {
    let mut paths: Vec<_> = program.imports().iter().map(|module| module.path.clone()).collect();
    paths.extend_from_slice(&program.missing);
    for module in [program.root()].into_iter().chain(program.imports()) {
        let resolve = |it: String| if it == STDIN { it.into() } else { module.resolve(&it) };
        paths.extend(loaded(module).into_iter().map(resolve));
        if !program.diagnostics.is_empty() {
            paths.extend(perhaps_loaded(module));
        }
    }
    paths.sort();
    paths.dedup();
    paths
}

/// How many calls of `load` in a spec and its imports name standard input.
pub(crate) fn loads_of_stdin(program: &Program) -> usize {
    let modules = [program.root()].into_iter().chain(program.imports());
    modules.flat_map(loaded).filter(|written| written == STDIN).count()
}

/// The attributes that a spec and its imports may read, or may let a learner compare.
pub(crate) fn named_attributes(program: &Program) -> Vec<String> {
    let mut names = Vec::new();
    for &id in program.order.iter().filter(|id| id.file != FileId::PRELUDE) {
        let (statement, file) = (program.statement(id), &program.module(id.file).file);
        for (expr, meaning) in statement.exprs.iter().zip(&program.checked(id).meanings) {
            match (&expr.kind, meaning) {
                (ExprKind::Name(name) | ExprKind::String(name), Meaning::Attribute) => {
                    names.push(name.clone())
                }
                (ExprKind::Field(_, attribute), _) => names.push(attribute.text.clone()),
                // A template that the spec declares may read its arguments as attributes.
                (ExprKind::Call(_, arguments), Meaning::Declaration(it))
                    if it.file != FileId::PRELUDE =>
                {
                    names.extend(
                        arguments
                            .iter()
                            .filter_map(|it| file.literal(statement, it.value))
                            .flatten(),
                    )
                }
                (ExprKind::Call(_, arguments), _) => {
                    let given = arguments
                        .iter()
                        .filter(|it| it.name.as_ref().is_some_and(|it| it.text == "attributes"));
                    names
                        .extend(given.filter_map(|it| file.literal(statement, it.value)).flatten());
                }
                _ => {}
            }
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// The path of each `load` in `module`, as it is written.
fn loaded(module: &Module) -> Vec<String> {
    let mut paths = Vec::new();
    for statement in &module.file.statements {
        for expr in &statement.exprs {
            if let ExprKind::Call(name, arguments) = &expr.kind
                && name.text == "load"
                && let Some(path) = arguments.iter().find(|argument| argument.name.is_none())
                && let Some(written) = module.file.literal(statement, path.value)
            {
                paths.push(written.concat());
            }
        }
    }
    paths
}

/// Guesses the paths that a spec with errors loads, because a syntax error can hide a `load` from
/// the parser. A string counts if it follows the word `load` or names a file, even if it has no
/// closing quote.
fn perhaps_loaded(module: &Module) -> Vec<PathBuf> {
    let (mut paths, mut follows_load) = (Vec::new(), false);
    for &(kind, span) in module.file.tokens() {
        let text = module.file.slice(span);
        match kind {
            Kind::OpenParen | Kind::Newline | Kind::Comment => continue,
            Kind::String | Kind::Invalid => {
                let path = module.resolve(text.trim_matches(['"', '\'', ')']));
                paths.extend(Some(path).filter(|path| follows_load || path.is_file()));
            }
            _ => {}
        }
        follows_load = text == "load";
    }
    paths
}
