//! The text of the open specs at one moment, and the program that is compiled from one of them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use spoor_dsl::{Loader, Program, check, parse};
use spoor_engine::{Disk, Watched, builtins};

/// The editor's name for a document, which is its URI.
pub(crate) type Name = Arc<str>;

/// One version of an open document.
#[derive(Clone)]
pub(crate) struct Buffer {
    pub(crate) name: Name,
    pub(crate) path: PathBuf,
    /// The canonical path of the file.
    pub(crate) identity: PathBuf,
    pub(crate) version: i32,
    pub(crate) text: Arc<str>,
}

/// The open documents, by identity.
#[derive(Clone, Default)]
pub(crate) struct Buffers(pub(super) HashMap<PathBuf, Arc<Buffer>>);

pub(crate) struct Snapshot {
    pub(crate) buffer: Arc<Buffer>,
    /// The open buffers when the snapshot was taken. Only the buffers that this spec imports are
    /// sure to be current.
    buffers: Arc<Buffers>,
    /// The program, compiled on first use by the checker or by a request.
    compiled: OnceLock<(Arc<Program>, Inputs)>,
}

/// The files that a program was compiled from, besides its own text.
#[derive(Default)]
struct Inputs {
    identities: Vec<PathBuf>,
    on_disk: Vec<Watched>,
}

impl Snapshot {
    pub(super) fn new(buffer: Arc<Buffer>, buffers: Arc<Buffers>) -> Arc<Self> {
        Arc::new(Self { buffer, buffers, compiled: OnceLock::new() })
    }

    pub(crate) fn program(&self) -> &Arc<Program> {
        let compile = || {
            let loader = self.buffers.loader();
            let program = loader.check(&self.buffer.path, Arc::clone(&self.buffer.text));
            (Arc::new(program), loader.inputs.into_inner())
        };
        &self.compiled.get_or_init(compile).0
    }

    /// Whether the spec imports the file `identity`. This is also true if the imports are not known
    /// yet.
    pub(super) fn may_import(&self, identity: &Path) -> bool {
        self.compiled
            .get()
            .is_none_or(|(_, inputs)| inputs.identities.iter().any(|it| it == identity))
    }

    /// Whether an import has changed on disk since it was read.
    pub(super) fn is_stale(&self) -> bool {
        self.compiled
            .get()
            .is_some_and(|(_, inputs)| inputs.on_disk.iter().any(Watched::has_changed))
    }
}

impl Buffers {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Buffer> {
        self.0.values().map(Arc::as_ref)
    }

    /// The buffer of the file at `path`, if it is open.
    pub(crate) fn at(&self, path: &Path) -> Option<&Buffer> {
        self.0.get(&Disk.identify(path)).map(Arc::as_ref)
    }

    /// Compiles a spec from its buffer or from disk, if it can be read and `matters` accepts its
    /// text.
    pub(crate) fn program_of(
        &self,
        path: &Path,
        matters: impl Fn(&str) -> bool,
    ) -> Option<Program> {
        let loader = self.loader();
        let text = loader.read(path).ok().filter(|text| matters(text))?;
        Some(loader.check(path, text))
    }

    /// Compiles the spec at `path` as if it had this `text`.
    pub(crate) fn check(&self, path: &Path, text: Arc<str>) -> Program {
        self.loader().check(path, text)
    }

    fn loader(&self) -> Overlay<'_> {
        Overlay { buffers: self, inputs: RefCell::default() }
    }
}

/// A loader that reads a file from its open buffer if it has one, and otherwise from disk.
struct Overlay<'a> {
    buffers: &'a Buffers,
    inputs: RefCell<Inputs>,
}

impl Overlay<'_> {
    fn check(&self, path: &Path, text: Arc<str>) -> Program {
        check(path, parse(text), self, builtins())
    }
}

impl Loader for Overlay<'_> {
    fn identify(&self, path: &Path) -> PathBuf {
        Disk.identify(path)
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        let (identity, mut inputs) = (self.identify(path), self.inputs.borrow_mut());
        let open = self.buffers.0.get(&identity);
        inputs.identities.push(identity);
        if let Some(buffer) = open {
            return Ok(Arc::clone(&buffer.text));
        }
        inputs.on_disk.push(Watched::file(path));
        Disk.read(path)
    }

    fn near_path(&self, folder: &Path, written: &str) -> Option<String> {
        Disk.near_path(folder, written)
    }
}
