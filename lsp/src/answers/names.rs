//! Definitions and references, across imports.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use spoor_dsl::{FileId, Loader, Location, Module, Program, Span};
use spoor_engine::{Disk, is_spec, project_files};

use super::outline;
use super::symbols::{self, Occurrence, Role, Symbol};
use crate::workspace::View;

/// The limits on folder depth and on the number of files, in a search for other specs.
const DEPTH: usize = 16;
const FILES: usize = 200_000;

/// The occurrences of a name in one file.
pub(crate) struct Mentions {
    pub(crate) path: PathBuf,
    pub(crate) text: Arc<str>,
    /// Each occurrence's span, and whether that occurrence defines the name.
    pub(crate) spans: Vec<(Span, bool)>,
}

pub(crate) fn definition(program: &Program, offset: usize) -> Option<Location> {
    let Some(Occurrence { symbol, .. }) = symbols::at(program, offset) else {
        let (_, path) =
            outline::links(program).into_iter().find(|(span, _)| span.touches(offset))?;
        return Some(Location::Data(path, None));
    };
    // A proposition or an attribute has no definition, so its first occurrence in a block is used
    // instead.
    let (file, role) = match symbol {
        Symbol::Declaration(id) => (id.file, Role::Definition),
        Symbol::Proposition(_) | Symbol::Attribute(_) => (FileId::ROOT, Role::Data),
        _ => (FileId::ROOT, Role::Definition),
    };
    let found =
        symbols::in_file(program, file).find(|it| it.symbol == symbol && it.role == role)?;
    Some(Location::Spec(file, found.span))
}

/// The occurrences in this spec of the name at the cursor.
pub(crate) fn mentions_here(program: &Program, offset: usize) -> Option<Mentions> {
    Some(Mentions::of(program, symbols::at(program, offset)?.symbol))
}

/// The occurrences of the name at the cursor in all specs that are open, imported or under
/// `folders`.
pub(crate) fn references(view: &View, offset: usize, folders: &[PathBuf]) -> Option<Vec<Mentions>> {
    let symbol = symbols::at(view.program(), offset)?.symbol;
    let mut found = Vec::new();
    for_each_user(view, symbol, folders, "", |program, symbol| {
        found.push(Mentions::of(program, symbol))
    });
    Some(found)
}

impl Mentions {
    fn of(program: &Program, symbol: Symbol<'_>) -> Self {
        let found = symbols::in_file(program, FileId::ROOT).filter(|it| it.symbol == symbol);
        Self {
            path: program.root().path.clone(),
            text: Arc::clone(&program.root().file.text),
            spans: found.map(|it| (it.span, it.role == Role::Definition)).collect(),
        }
    }
}

/// Visits each spec that can refer to `symbol`, and passes the symbol as that spec's program
/// identifies it. Another spec is parsed only if its text contains the symbol's name or `new`.
pub(super) fn for_each_user(
    view: &View,
    symbol: Symbol<'_>,
    folders: &[PathBuf],
    new: &str,
    mut visit: impl FnMut(&Program, Symbol<'_>),
) {
    let program = view.program();
    visit(program, symbol);
    let Symbol::Declaration(id) = symbol else { return };
    let (name, home) = (program.name(id), Disk.identify(&program.module(id.file).path));
    let matters = |text: &str| text.contains(name) || (!new.is_empty() && text.contains(new));
    for path in other_specs(view, folders).into_iter().filter(|_| id.file != FileId::PRELUDE) {
        let Some(other) = view.buffers.program_of(&path, matters) else { continue };
        let file = other.modules.iter().position(|module| Disk.identify(&module.path) == home);
        if let Some(id) = file.and_then(|file| other.lookup(FileId(file), name)) {
            visit(&other, Symbol::Declaration(id));
        }
    }
}

/// The other specs that import this one, directly or through others.
pub(super) fn importers(view: &View, folders: &[PathBuf]) -> Vec<Program> {
    let programs = (other_specs(view, folders).into_iter())
        .filter_map(|path| view.buffers.program_of(&path, |text| text.contains("import")));
    let is_this = |module: &Module| Disk.identify(&module.path) == view.snapshot.buffer.identity;
    programs.filter(|program| program.imports().iter().any(is_this)).collect()
}

/// The identities of the specs that are imported, open, under `folders` or beside this one.
fn other_specs(view: &View, folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let own = &view.snapshot.buffer;
    let beside = own.path.parent().map(|folder| project_files(folder, 1)).into_iter();
    let walks = beside.chain(folders.iter().map(|folder| project_files(folder, DEPTH)));
    let on_disk = walks.flat_map(|walk| walk.take(FILES).flatten()).filter(|path| is_spec(path));
    let imported = view.program().imports().iter().map(|it| it.path.clone());
    let open = view.buffers.iter().map(|buffer| buffer.path.clone());
    let all = on_disk.chain(imported).chain(open).map(|path| Disk.identify(&path));
    all.filter(|identity| *identity != own.identity).collect()
}
