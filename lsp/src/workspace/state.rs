//! Which specs are open, which need checking, and what each is waiting for.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use spoor_engine::Key;

use super::View;
use super::document::Document;
use super::jobs::Jobs;
use super::snapshot::{Buffer, Buffers, Name, Snapshot};

#[derive(Default)]
pub(super) struct State {
    pub(super) documents: HashMap<Name, Document>,
    /// The documents to check, in order.
    pub(super) unchecked: VecDeque<Name>,
    pub(super) jobs: Jobs,
    buffers: Arc<Buffers>,
}

impl State {
    pub(super) fn view(&self, name: &str) -> Option<View> {
        let document = self.documents.get(name)?;
        let wanted = document.latest.as_ref().map_or(&[][..], |it| &it.wanted);
        Some(View {
            snapshot: Arc::clone(&document.snapshot),
            buffers: Arc::clone(&self.buffers),
            run: document.run().cloned(),
            latest_run: document.latest.as_ref().map(|it| Arc::clone(&it.run)),
            activities: self.jobs.activities_of(name, wanted),
        })
    }

    /// The document of `buffer`, unless it has been edited or closed since.
    pub(super) fn document_of(&mut self, buffer: &Arc<Buffer>) -> Option<&mut Document> {
        let document = self.documents.get_mut(&buffer.name)?;
        Arc::ptr_eq(&document.snapshot.buffer, buffer).then_some(document)
    }

    pub(super) fn store(&mut self, buffer: Buffer) {
        let buffer = Arc::new(buffer);
        Arc::make_mut(&mut self.buffers).0.insert(buffer.identity.clone(), Arc::clone(&buffer));
        let snapshot = Snapshot::new(Arc::clone(&buffer), Arc::clone(&self.buffers));
        let entry = self.documents.entry(Arc::clone(&buffer.name));
        let document = entry.or_insert_with(|| Document::new(Arc::clone(&snapshot)));
        document.snapshot = snapshot;
        self.enqueue(&buffer.name);
        self.invalidate_importers(&buffer);
    }

    pub(super) fn close(&mut self, name: &str) {
        let Some(Document { snapshot, .. }) = self.documents.remove(name) else { return };
        Arc::make_mut(&mut self.buffers).0.remove(&snapshot.buffer.identity);
        self.invalidate_importers(&snapshot.buffer);
        self.jobs.cancel_tasks(name);
        self.drop_unwanted_jobs();
    }

    /// Invalidates a document's results, because a file that it reads has changed.
    pub(super) fn invalidate(&mut self, name: &Name) {
        let Some(document) = self.documents.get_mut(name) else { return };
        let buffer = Arc::clone(&document.snapshot.buffer);
        document.snapshot = Snapshot::new(buffer, Arc::clone(&self.buffers));
        self.check_again(name);
    }

    /// Queues a check that reads the new lines of a document's logs. The current results stay until
    /// that check is done.
    pub(super) fn read_new_lines(&mut self, name: &Name) {
        if self.documents.get_mut(name).is_some_and(Document::note_growth) {
            self.check_again(name);
        }
    }

    pub(super) fn check_those_wanting(&mut self, job: Key) {
        let names = self.names(|document| document.jobs().any(|key| key == job));
        names.iter().for_each(|name| self.check_again(name));
    }

    pub(super) fn check_again(&mut self, name: &Name) {
        if let Some(document) = self.documents.get_mut(name) {
            document.needs_refresh = true;
            self.enqueue(name);
        }
    }

    pub(super) fn drop_unwanted_jobs(&mut self) {
        let wanted: HashSet<_> = self.documents.values().flat_map(Document::jobs).collect();
        self.jobs.retain(&wanted);
    }

    fn invalidate_importers(&mut self, changed: &Buffer) {
        let importers = self.names(|Document { snapshot, .. }| {
            snapshot.buffer.name != changed.name && snapshot.may_import(&changed.identity)
        });
        importers.iter().for_each(|name| self.invalidate(name));
    }

    fn names(&self, keep: impl Fn(&Document) -> bool) -> Vec<Name> {
        let kept = self.documents.iter().filter(|(_, document)| keep(document));
        kept.map(|(name, _)| Arc::clone(name)).collect()
    }

    fn enqueue(&mut self, name: &Name) {
        if !self.unchecked.contains(name) {
            self.unchecked.push_back(Arc::clone(name));
        }
    }
}
