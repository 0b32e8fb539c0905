//! Renaming, which is refused where it would change what a spec means.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use spoor_dsl::syntax::{Body, File};
use spoor_dsl::{FileId, Function, Kind, Program, Span, StatementId, StepFunction, parse};
use spoor_model::spelling::{self, visible};

use super::glossary::THIS;
use super::names::for_each_user;
use super::symbols::{self, Occurrence, Role, Symbol};
use super::{Edit, file_name};
use crate::workspace::View;

/// The changes to one file.
pub(crate) struct Renaming {
    pub(crate) path: PathBuf,
    pub(crate) text: Arc<str>,
    /// The edits, in source order.
    pub(crate) edits: Vec<Edit>,
}

/// The name at the cursor, or why it cannot be renamed.
pub(crate) fn renamable(program: &Program, offset: usize) -> Result<Span, String> {
    Ok(target(program, offset)?.span)
}

/// The changes to make, or why they would change what a spec means.
pub(crate) fn rename(
    view: &View,
    offset: usize,
    new: &str,
    folders: &[PathBuf],
) -> Result<Vec<Renaming>, String> {
    let symbol = target(view.program(), offset)?.symbol;
    let new = new.trim();
    let new = serde_json::from_str(new).unwrap_or_else(|_| new.to_owned());
    if !can_be_quoted(symbol) && !spelling::is_plain(&new) {
        return Err(format!(
            "`{}` cannot be a name: use letters, digits and `_`, and no reserved word",
            visible(&new)
        ));
    }
    let mut found = Vec::new();
    for_each_user(view, symbol, folders, &new, |program, symbol| {
        found.push(
            conflict(program, symbol, &new).map_or_else(|| renaming(program, symbol, &new), Err),
        );
    });
    let mut found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
    if let Symbol::Step(id, _) = symbol {
        check_steps(view, id, &found[0], &new)?;
    }
    found.retain(|renaming| !renaming.edits.is_empty());
    Ok(found)
}

impl Renaming {
    fn result(&self) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for edit in &self.edits {
            text.extend([&self.text[done..edit.span.start], &edit.text]);
            done = edit.span.end;
        }
        text + &self.text[done..]
    }
}

fn can_be_quoted(symbol: Symbol<'_>) -> bool {
    !matches!(symbol, Symbol::Declaration(_) | Symbol::Parameter(..) | Symbol::Step(..))
}

/// The changes to the root file of `program`. A word such as `S` gets quotes if it would be misread.
fn renaming(program: &Program, symbol: Symbol<'_>, new: &str) -> Result<Renaming, String> {
    let (module, file) = (program.root(), &program.root().file);
    let with = |written: &str| {
        let edit = |Occurrence { span, role, .. }| {
            let is_text = role == Role::Compared && written.starts_with('"');
            Edit { span, text: if is_text { format!("this.{written}") } else { written.into() } }
        };
        let found = symbols::in_file(program, FileId::ROOT).filter(|it| it.symbol == symbol);
        let edits = found.map(edit).collect();
        let renaming = Renaming { path: module.path.clone(), text: Arc::clone(&file.text), edits };
        operators(file).eq(operators(&parse(renaming.result()))).then_some(renaming)
    };
    let written = match symbol {
        Symbol::Proposition(_) | Symbol::Attribute(_) if is_parameter(program, new) => {
            spelling::quoted(new)
        }
        Symbol::Proposition(_) | Symbol::Attribute(_) => program.spell(new),
        _ => spelling::name(new).into(),
    };
    let quoted = || can_be_quoted(symbol).then(|| with(&spelling::quoted(new)))?;
    with(&written).or_else(quoted).ok_or_else(|| {
        format!(
            "`{}` would change which words are operators in {}",
            visible(new),
            file_name(&program.root().path)
        )
    })
}

/// The kinds of the tokens that a renaming must not change.
fn operators(file: &File) -> impl Iterator<Item = Kind> {
    let kinds = file.tokens().iter().map(|&(kind, _)| kind);
    kinds.filter(|kind| !matches!(kind, Kind::Name | Kind::String | Kind::Dot))
}

/// Returns an error unless each `s.amount` in statement `id` still refers to the same step after
/// `renaming`.
fn check_steps(view: &View, id: StatementId, renaming: &Renaming, new: &str) -> Result<(), String> {
    let renamed = view.buffers.check(&renaming.path, renaming.result().into());
    match renamed.checked(id).meanings == view.program().checked(id).meanings {
        _ if new == THIS => Err(format!("`{THIS}` always names the current step")),
        true => Ok(()),
        false => Err(format!("`{new}` already names another step that this rule reads")),
    }
}

fn target(program: &Program, offset: usize) -> Result<Occurrence<'_>, String> {
    let found = symbols::at(program, offset).ok_or("there is no name here")?;
    let has_outside_data = || {
        !program.imports().is_empty()
            || symbols::in_file(program, FileId::ROOT).any(|it| {
                matches!(it.symbol, Symbol::Builtin(Function::Load | Function::LoadRules))
            })
    };
    match found.symbol {
        Symbol::Declaration(id) if id.file == FileId::PRELUDE => {
            Err("this name is built in".into())
        }
        Symbol::Builtin(_) | Symbol::Option(..) | Symbol::This => {
            Err("this name is built in".into())
        }
        Symbol::Text => Err("this is a text, and no name".into()),
        Symbol::Proposition(_) | Symbol::Attribute(_) if has_outside_data() => {
            Err("the files that this spec loads or imports may have this name too".into())
        }
        _ => Ok(found),
    }
}

fn is_parameter(program: &Program, name: &str) -> bool {
    let statements = program.root().file.statements.iter();
    statements.flat_map(|statement| statement.parameters()).any(|it| it.text == name)
}

/// Why `symbol` cannot be called `new` in the root file of `program`.
fn conflict(program: &Program, symbol: Symbol<'_>, new: &str) -> Option<String> {
    let file = &program.root().file;
    let place = |span: Span| {
        format!("line {} of {}", file.line(span.start), file_name(&program.root().path))
    };
    let old = match symbol {
        Symbol::Declaration(id) => Some(program.name(id)),
        Symbol::Proposition(name) | Symbol::Attribute(name) => Some(name),
        _ => None,
    };
    let broken = program.statements(FileId::ROOT).filter(|(_, it)| matches!(it.body, Body::Broken));
    let declared: HashSet<_> =
        file.statements.iter().filter_map(|it| Some(it.name.as_ref()?.span)).collect();
    for (_, statement) in broken {
        if file.tokens_in(statement.span).iter().any(|&(kind, span)| {
            matches!(kind, Kind::Name | Kind::String)
                && Some(file.slice(span).trim_matches(['"', '\''])) == old
                && !declared.contains(&span)
        }) {
            return Some(format!(
                "fix the syntax error on {} first, as the name may be used there",
                place(statement.span)
            ));
        }
    }
    let taken =
        |span| format!("`{}` already means something else, on {}", visible(new), place(span));
    let is_bare = |it: &Occurrence<'_>| {
        let is_apart =
            matches!(it.role, Role::Data | Role::Field) || matches!(it.symbol, Symbol::Step(..));
        !is_apart && file.slice(it.span) == new
    };
    let (own, others): (Vec<_>, Vec<_>) =
        symbols::in_file(program, FileId::ROOT).partition(|it| it.symbol == symbol);
    if let Some((span, reason)) =
        others.iter().find_map(|it| Some((it.span, name_dependency(it, symbol, &own)?)))
    {
        return Some(format!("on {}, {reason}", place(span)));
    }
    let mut others = others.into_iter();
    let clash = match symbol {
        Symbol::Declaration(id) => {
            if program
                .lookup(FileId::ROOT, new)
                .is_some_and(|other| other != id && other.file != FileId::ROOT)
            {
                return Some(format!("an import already declares `{new}`"));
            }
            others.find(|it| {
                is_bare(it) && !matches!(it.symbol, Symbol::State(..) | Symbol::Trace(..))
            })
        }
        Symbol::Parameter(id, _) => {
            others.find(|it| is_bare(it) && program.statement(id).span.touches(it.span.start))
        }
        Symbol::State(id, _) => others.find(|it| it.symbol == Symbol::State(id, new)),
        Symbol::Proposition(_) => others.find(|it| it.symbol == Symbol::Proposition(new)),
        Symbol::Attribute(_) => others
            .find(|it| matches!(it.symbol, Symbol::Attribute(other) if is_same_column(other, new))),
        Symbol::Step(..)
        | Symbol::This
        | Symbol::Text
        | Symbol::Trace(..)
        | Symbol::Builtin(_)
        | Symbol::Option(..) => None,
    };
    clash.map(|it| taken(it.span))
}

/// Explains how `other` depends on the current name of `symbol`, if it does. `own` holds the
/// occurrences of `symbol`.
fn name_dependency(
    other: &Occurrence<'_>,
    symbol: Symbol<'_>,
    own: &[Occurrence<'_>],
) -> Option<&'static str> {
    let calls = |function| other.symbol == Symbol::Builtin(Function::OfStep(function));
    match (symbol, other.symbol) {
        _ if own.binary_search_by_key(&other.span, |it| it.span).is_ok() => {
            Some("this name is an argument that is read in two ways")
        }
        (Symbol::Proposition(_), _) if calls(StepFunction::Activity) => {
            Some("`activity()` reads the names of events as texts")
        }
        (Symbol::Trace(..), _) if calls(StepFunction::Case) => {
            Some("`case()` reads the names of traces as texts")
        }
        (Symbol::Attribute(old), Symbol::Attribute(name)) if is_same_column(old, name) => {
            Some("this attribute is spelled in another way")
        }
        _ => None,
    }
}

/// Whether these two attribute names can resolve to the same column.
fn is_same_column(a: &str, b: &str) -> bool {
    let (a, b) = (a.to_lowercase(), b.to_lowercase());
    spelling::attribute_in(&a).0 == spelling::attribute_in(&b).0
}
