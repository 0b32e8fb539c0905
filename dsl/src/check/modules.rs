//! Follows imports, and works out which declarations each file can name.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use spoor_model::limits;
use spoor_model::spelling::{quoted, visible};

use crate::syntax::{Body, File, Name};
use crate::{Diagnostic, FileId, Location, Module, Program, StatementId, parse};

static PRELUDE: LazyLock<Arc<File>> =
    LazyLock::new(|| Arc::new(parse(include_str!("../prelude.spoor"))));

/// Gives the checker the text of imports, from a disk, an editor's buffers or a test.
pub trait Loader {
    /// The canonical path of a file, so that the file is read only once.
    fn identify(&self, path: &Path) -> PathBuf;

    /// The file's text, or why it cannot be read.
    fn read(&self, path: &Path) -> Result<Arc<str>, String>;

    /// The path of the spec that `written` probably misspells. Both paths are relative to `folder`.
    fn near_path(&self, _folder: &Path, _written: &str) -> Option<String> {
        None
    }
}

/// Loads the program's modules. Returns, for each statement of each file, whether it is free of
/// import errors and duplicate names.
pub(super) fn gather(
    program: &mut Program,
    path: &Path,
    root: File,
    loader: &dyn Loader,
) -> Vec<Vec<bool>> {
    let mut collector = ModuleCollector {
        program,
        loader,
        ids: HashMap::new(),
        depths: Vec::new(),
        sound: Vec::new(),
    };
    collector.ids.insert(loader.identify(path), FileId::ROOT);
    collector.add(path.into(), Arc::new(root), 0);
    collector.add("prelude".into(), Arc::clone(&PRELUDE), 0);
    let mut next = 0;
    while let Some(module) = collector.program.modules.get(next) {
        let file = Arc::clone(&module.file);
        for (index, statement) in file.statements.iter().enumerate() {
            let id = StatementId { file: FileId(next), index };
            match (&statement.body, &statement.name) {
                (Body::Import(path), _) => collector.import(id, path),
                (_, Some(name)) => collector.declare(id, name),
                _ => {}
            }
        }
        next += 1;
    }
    collector.widen_scopes();
    collector.sound
}

struct ModuleCollector<'a> {
    program: &'a mut Program,
    loader: &'a dyn Loader,
    ids: HashMap<PathBuf, FileId>,
    depths: Vec<usize>,
    sound: Vec<Vec<bool>>,
}

impl ModuleCollector<'_> {
    fn add(&mut self, path: PathBuf, file: Arc<File>, depth: usize) -> FileId {
        let id = FileId(self.program.modules.len());
        self.program
            .diagnostics
            .extend(file.diagnostics.iter().map(|diagnostic| diagnostic.clone().in_file(id)));
        self.depths.push(depth);
        self.sound.push(vec![true; file.statements.len()]);
        self.program.modules.push(Module {
            path,
            file,
            checked: Vec::new(),
            imports: Vec::new(),
            scope: HashMap::new(),
        });
        id
    }

    fn import(&mut self, id: StatementId, written: &Name) {
        let path = self.program.module(id.file).resolve(&written.text);
        let (identity, depth) = (self.loader.identify(&path), self.depths[id.file.0] + 1);
        let imported = match self.ids.get(&identity) {
            Some(&known) => known,
            None if depth > limits::IMPORT_DEPTH => {
                let message =
                    format!("imports nest deeper than the limit of {}", limits::IMPORT_DEPTH);
                return self.fail(id, Diagnostic::error(written.span, message));
            }
            None => match self.loader.read(&path) {
                Ok(text) => self.add(path, Arc::new(parse(text)), depth),
                Err(cause) => {
                    self.program.missing.push(path);
                    let error = Diagnostic::error(
                        written.span,
                        format!("cannot import `{}`: {cause}", visible(&written.text)),
                    );
                    let hint = match written.text.to_ascii_lowercase().ends_with(".spoor") {
                        true => "a path starts at the folder of the file that names it",
                        false => "`import` takes a spec; read a log or a `.decl` file with `load`",
                    };
                    let importer = self.program.module(id.file);
                    let near = self.loader.near_path(importer.folder(), &written.text);
                    let near = near.filter(|near| importer.resolve(near) != importer.path);
                    return self.fail(id, error.hint(hint).suggest(near.as_deref().map(quoted)));
                }
            },
        };
        self.ids.insert(identity, imported);
        self.program.modules[id.file.0].imports.push((id.index, imported));
    }

    fn declare(&mut self, id: StatementId, name: &Name) {
        let first =
            *self.program.modules[id.file.0].scope.entry_ref(name.text.as_str()).or_insert(id);
        if first != id {
            let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
            self.fail(
                id,
                error
                    .related(self.location(first), "first declared here")
                    .hint("rename one of them"),
            );
        }
    }

    /// Adds to each file's scope the names of all the files that it imports, directly or
    /// indirectly.
    fn widen_scopes(&mut self) {
        let own: Vec<_> = self.program.modules.iter().map(|module| module.scope.clone()).collect();
        for file in (0..own.len()).map(FileId) {
            let mut seen = vec![false; own.len()];
            seen[file.0] = true;
            for (index, imported) in self.program.module(file).imports.clone() {
                let mut pending = vec![imported];
                while let Some(reached) = pending.pop() {
                    if !std::mem::replace(&mut seen[reached.0], true) {
                        self.bring_in(StatementId { file, index }, &own[reached.0]);
                        pending.extend(
                            self.program.module(reached).imports.iter().map(|&(_, next)| next),
                        );
                    }
                }
            }
        }
    }

    fn bring_in(&mut self, import: StatementId, names: &HashMap<String, StatementId>) {
        let mut declarations: Vec<_> = names.iter().collect();
        declarations.sort_by_key(|&(_, id)| id);
        for (name, &id) in declarations {
            let first =
                *self.program.modules[import.file.0].scope.entry_ref(name.as_str()).or_insert(id);
            if first != id && first.file != import.file {
                let error = Diagnostic::error(
                    self.program.statement(import).span,
                    format!("two imports declare `{name}`"),
                );
                let error = error
                    .related(self.location(first), "one is here")
                    .related(self.location(id), "the other is here");
                self.fail(import, error.hint("rename one of them"));
            }
        }
    }

    fn location(&self, id: StatementId) -> Location {
        let statement = self.program.statement(id);
        Location::Spec(id.file, statement.name.as_ref().map_or(statement.span, |name| name.span))
    }

    fn fail(&mut self, id: StatementId, error: Diagnostic) {
        self.sound[id.file.0][id.index] = false;
        self.program.diagnostics.push(error.in_file(id.file));
    }
}
