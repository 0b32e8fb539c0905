//! The names of all the traces of a page, so that a filter can say why a trace is not in its list.

use std::collections::HashMap;

use maud::{Markup, html};
use spoor_engine::{Outcome, Value};
use spoor_model::{Trace, TraceSet};

use super::View;
use crate::pack::pack;
use crate::text::clip;

/// The most names in the directory, and the most bytes of their text.
const MOST_NAMES: usize = 500_000;
const MOST_BYTES: usize = 20_000_000;

/// The width, in columns, at which a name is truncated for the filter.
pub(super) const SEARCHED_COLUMNS: usize = 1_000;

/// Gives each trace name an ID, in order of first use. Traces with the same name share an ID.
#[derive(Default)]
pub(super) struct Directory {
    ids: HashMap<String, usize>,
    bytes: usize,
    /// Whether the page has a list of traces. If not, the directory is left out.
    pub(super) is_used: bool,
}

impl Directory {
    /// Returns the sorted IDs of the `wanted` traces of `set`. Each is stored as its difference
    /// from the previous ID, which compresses well. Names that do not fit are left out.
    pub(super) fn gaps(&mut self, set: &TraceSet, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let traces = set.iter().take(MOST_NAMES).filter(|trace| wanted(trace.index()));
        let mut ids: Vec<_> = traces.filter_map(|trace| self.id(trace)).collect();
        ids.sort_unstable();
        ids.into_iter().scan(0, |before, id| Some(id - std::mem::replace(before, id))).collect()
    }

    fn id(&mut self, trace: Trace<'_>) -> Option<usize> {
        let (name, next) = (searched_title(trace), self.ids.len());
        if let Some(&id) = self.ids.get(&name) {
            return Some(id);
        } else if next == MOST_NAMES || self.bytes + name.len() > MOST_BYTES {
            return None;
        }
        self.bytes += name.len();
        self.ids.insert(name, next);
        Some(next)
    }
}

pub(super) fn searched_title(trace: Trace<'_>) -> String {
    let title = trace.title();
    if title.len() > SEARCHED_COLUMNS { clip(&title, SEARCHED_COLUMNS) } else { title }
}

impl View<'_> {
    /// Packs the names that the lists refer to, and the trace names of every set that the spec
    /// declares.
    pub(crate) fn directory(&self) -> Markup {
        let mut directory = self.directory.take();
        if !directory.is_used {
            return html! {};
        }
        for (_, outcome) in self.run.results() {
            if let Outcome::Value(Value::Traces(traces)) = outcome {
                directory.gaps(&traces.set, |_| true);
            }
        }
        let mut names: Vec<_> = directory.ids.into_iter().collect();
        names.sort_unstable_by_key(|&(_, id)| id);
        pack("directory", &Vec::from_iter(names.into_iter().map(|(name, _)| name)))
    }
}
