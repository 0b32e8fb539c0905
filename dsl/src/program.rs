//! A checked spec with all that it imports: what each name means and what type each expression has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use spoor_model::spelling;

use crate::syntax::{ExprId, File, Statement};
use crate::{Builtin, Builtins, Diagnostic, FileId, Function, Type, Usage};

#[derive(Debug)]
pub struct Program {
    /// The modules, indexed by [`FileId`]: the root, the prelude and then the imports.
    pub modules: Vec<Module>,
    /// Syntax, name and type errors of all files.
    pub diagnostics: Vec<Diagnostic>,
    /// The statements that have no such errors, each after its dependencies.
    pub order: Vec<StatementId>,
    pub builtins: &'static Builtins,
    /// Imports that could not be read. A watcher waits for them to appear.
    pub missing: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StatementId {
    pub file: FileId,
    pub index: usize,
}

#[derive(Debug)]
pub struct Module {
    pub path: PathBuf,
    pub file: Arc<File>,
    /// The checker's results for each statement.
    pub checked: Vec<Checked>,
    /// Each `import` that could be read, by its statement's index, with the file that it names.
    pub imports: Vec<(usize, FileId)>,
    /// The declarations of the module and of its imports, but not of the prelude.
    pub(crate) scope: HashMap<String, StatementId>,
}

/// What the checker found out about one statement.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// The meaning of each expression.
    pub meanings: Vec<Meaning>,
    /// The type of each expression. It is `None` for an error, a parameter or a
    /// [`Meaning::Literal`].
    pub types: Vec<Option<Type>>,
    /// The type of the name that the statement declares.
    pub declared: Option<Type>,
    /// The declarations that the statement refers to.
    pub dependencies: Vec<StatementId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// An operator, a constant, a number or a list, which needs no resolution.
    Plain,
    /// Text that the parent expression reads as it is written, such as the value of an option.
    Literal,
    /// An event's name. As an argument of a formula with parameters, it may still be read as an
    /// attribute or a text.
    Proposition,
    /// A name or a string that refers to an attribute of the current step.
    Attribute,
    /// `s.amount`, with the `as` that names `s`, or `this.amount`.
    Field(Option<ExprId>),
    /// A chain of `&` with an `as` in it, or a `->` with such a chain on its left.
    Naming,
    /// The enclosing formula's parameter at this index.
    Parameter(usize),
    /// A name that refers to this declaration, or a call of it.
    Declaration(StatementId),
    Builtin(Function),
}

/// The function that a call refers to.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Template(StatementId),
    Builtin(&'static Builtin),
}

impl Module {
    /// Resolves a path that is written in this file.
    pub fn resolve(&self, written: &str) -> PathBuf {
        self.folder().join(written)
    }

    /// The folder that the paths in this file are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or("".as_ref())
    }
}

impl Program {
    pub fn module(&self, file: FileId) -> &Module {
        &self.modules[file.0]
    }

    pub fn root(&self) -> &Module {
        self.module(FileId::ROOT)
    }

    /// The files that the root imports, directly or through others.
    pub fn imports(&self) -> &[Module] {
        &self.modules[FileId::PRELUDE.0 + 1..]
    }

    pub fn statement(&self, id: StatementId) -> &Statement {
        &self.module(id.file).file.statements[id.index]
    }

    /// The line on which a statement starts.
    pub fn line(&self, id: StatementId) -> usize {
        self.module(id.file).file.line(self.statement(id).span.start)
    }

    pub fn checked(&self, id: StatementId) -> &Checked {
        &self.module(id.file).checked[id.index]
    }

    /// The type of the name that a statement declares. A `let` with an error has no type.
    pub fn declared_type(&self, id: StatementId) -> Option<Type> {
        self.checked(id).declared
    }

    /// The statements of one file, in order.
    pub fn statements(&self, file: FileId) -> impl Iterator<Item = (StatementId, &Statement)> {
        let statements = self.module(file).file.statements.iter().enumerate();
        statements.map(move |(index, statement)| (StatementId { file, index }, statement))
    }

    /// The name that a statement declares, or else its keyword.
    pub fn name(&self, id: StatementId) -> &str {
        let statement = self.statement(id);
        statement.name.as_ref().map_or(statement.keyword.word(), |name| &name.text)
    }

    /// The declaration that a bare name means in `file`.
    pub fn lookup(&self, file: FileId, name: &str) -> Option<StatementId> {
        self.module(file).scope.get(name).copied()
    }

    /// Resolves a call of `name` in `file`: to a formula in scope, or else a built-in, or else a
    /// formula of the prelude.
    pub fn callee(&self, file: FileId, name: &str, usage: Usage) -> Option<Callee> {
        let own = self.lookup(file, name).filter(|&id| !self.statement(id).parameters().is_empty());
        own.map(Callee::Template)
            .or_else(|| self.builtins.find(name, usage).map(Callee::Builtin))
            .or_else(|| self.lookup(FileId::PRELUDE, name).map(Callee::Template))
    }

    /// Whether a bare `name` in the root file would mean a declaration, and not a proposition.
    pub fn declares(&self, name: &str) -> bool {
        self.lookup(FileId::ROOT, name).is_some()
    }

    /// A proposition or an attribute as it must be written in the root file's formulae.
    pub fn spell(&self, name: &str) -> String {
        if self.declares(name) { spelling::quoted(name) } else { spelling::name(name).into() }
    }

    /// The declarations in scope in `file`, in source order and with the file's own first.
    pub fn visible(&self, file: FileId) -> Vec<StatementId> {
        let mut ids: Vec<_> = self.module(file).scope.values().copied().collect();
        ids.sort_by_key(|id| (id.file != file, *id));
        ids
    }

    /// The names and values that the `known` statements of all files list.
    pub fn known(&self) -> impl Iterator<Item = &str> {
        let statements = self.modules.iter().flat_map(|module| &module.file.statements);
        statements.flat_map(Statement::known).map(|name| name.text.as_str())
    }

    /// The statement of the root file at a cursor.
    pub fn statement_at(&self, offset: usize) -> Option<StatementId> {
        self.statements(FileId::ROOT)
            .find(|(_, statement)| statement.span.touches(offset))
            .map(|(id, _)| id)
    }
}
