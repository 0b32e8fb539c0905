//! Detects a case id that is in two files, when no option says whether that is one case.

use hashbrown::HashMap;
use spoor_model::limits;
use xxhash_rust::xxh3::xxh3_64;

use super::update::Rows;
use crate::error::{Error, Result, shown};

/// Maps the hash of each recent case id to its stream. When `newer` is full, it replaces `older`.
#[derive(Default)]
pub(super) struct CaseIds {
    newer: HashMap<u64, u32>,
    older: HashMap<u64, u32>,
}

impl CaseIds {
    /// `own_name` names the trace that is the whole file, and so is not a case id.
    pub(super) fn check(&mut self, rows: &Rows, own_name: &str) -> Result<()> {
        for (case, name) in (0..).zip(rows.case_names.iter()).filter(|it| it.1 != own_name) {
            let hash = xxh3_64(name.as_bytes());
            let earlier =
                self.newer.insert(hash, rows.stream).or_else(|| self.older.get(&hash).copied());
            if earlier.is_some_and(|stream| stream != rows.stream)
                && let Some(row) = rows.cases.iter().position(|&other| other == case)
            {
                return Err(Error::new(format!("another file has a case {} too", shown(name)))
                    .hint("set the `files` option to `join` if they are one case, or to `apart`")
                    .at(rows.lines[row].try_into().unwrap_or(0)));
            }
            if self.newer.len() >= limits::FOLLOWED_CASE_IDS {
                std::mem::swap(&mut self.newer, &mut self.older);
                self.newer.clear();
            }
        }
        Ok(())
    }
}
