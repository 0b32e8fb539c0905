//! A checked spec with all that it imports: what each name means and what type each expression has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use spoor_model::spelling;

use crate::syntax::{ExprId, File, Statement};
use crate::{Builtin, Builtins, Diagnostic, FileId, Function, Type, Usage};

#[derive(Debug)]
pub struct Program {
    /// By [`FileId`]: the root, the prelude, then the imports.
    pub modules: Vec<Module>,
    /// Syntax, name and type errors of all files.
    pub diagnostics: Vec<Diagnostic>,
    /// The statements without such errors, each after those that it depends on.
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
    /// By statement.
    pub checked: Vec<Checked>,
    /// Each `import` that could be read, by its statement's index, with the file that it names.
    pub imports: Vec<(usize, FileId)>,
    /// Its own declarations and its imports'. The prelude's are not among them.
    pub(crate) scope: HashMap<String, StatementId>,
}

/// What the checker found out about one statement.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// By expression.
    pub meanings: Vec<Meaning>,
    /// By expression; `None` where it has an error, or is a parameter or a [`Meaning::Literal`].
    pub types: Vec<Option<Type>>,
    /// The type of what it declares.
    pub declared: Option<Type>,
    /// The declarations that it names.
    pub dependencies: Vec<StatementId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// An operator, a constant, a number or a list: its syntax says it all.
    Plain,
    /// Text that its parent reads and that is never looked up, such as an option's word.
    Literal,
    /// As the argument of a formula with parameters, it may yet be read as an attribute or a text.
    Proposition,
    /// A name or a string that stands for an attribute of this step.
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

/// What a name before `(` stands for.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Template(StatementId),
    Builtin(&'static Builtin),
}

impl Module {
    /// Where a path that is written in this file leads.
    pub fn resolve(&self, written: &str) -> PathBuf {
        self.folder().join(written)
    }

    /// The folder at which the paths in this file start.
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

    /// The line of its file on which a statement starts.
    pub fn line(&self, id: StatementId) -> usize {
        self.module(id.file).file.line(self.statement(id).span.start)
    }

    pub fn checked(&self, id: StatementId) -> &Checked {
        &self.module(id.file).checked[id.index]
    }

    /// The type of what a statement declares. A `let` with an error has none.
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

    /// What a call of `name` means in `file`: its own formula, a built-in, or else the prelude's.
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

    /// The declarations that `file` can name, its own first and each file's in order.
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
