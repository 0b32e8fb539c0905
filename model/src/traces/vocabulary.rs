//! The names and sets that the ids in a trace set's columns refer to.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::names::Names;
use super::rows::{Rows, Texts};
use super::source_map::SourceMap;
use super::{PropositionId, SymbolId};

/// Shared by a trace set and every set that is selected from it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    pub(crate) propositions: Names,
    /// If letter case is ignored, maps each lower-case name to its proposition.
    pub(crate) any_case: Option<HashMap<String, PropositionId>>,
    pub(crate) symbols: Symbols,
    pub(crate) trace_names: Texts,
    pub(super) source_map: SourceMap,
}

impl Vocabulary {
    #[inline]
    pub(crate) fn intern_proposition(&mut self, name: &str) -> PropositionId {
        let Self { propositions, any_case, .. } = self;
        match any_case {
            Some(ids) => {
                *ids.entry(name.to_lowercase()).or_insert_with(|| propositions.intern(name))
            }
            None => propositions.intern(name),
        }
    }

    pub(crate) fn find_proposition(&self, name: &str) -> Option<PropositionId> {
        let in_any_case = || self.any_case.as_ref()?.get(&name.to_lowercase()).copied();
        self.propositions.find(name).or_else(in_any_case)
    }
}

/// The distinct sets of propositions that steps hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    members: Rows<PropositionId>,
    index: HashTable<SymbolId>,
    hasher: DefaultHashBuilder,
}

impl Symbols {
    /// `set` is sorted, without repeats.
    pub(crate) fn intern(&mut self, set: &[PropositionId]) -> SymbolId {
        let Self { members, index, hasher } = self;
        let hash = hasher.hash_one(set);
        index.find(hash, |&id| members.get(id as usize) == set).copied().unwrap_or_else(|| {
            let id = index.len() as SymbolId;
            members.set(id as usize, set);
            index.insert_unique(hash, id, |&id| hasher.hash_one(members.get(id as usize)));
            id
        })
    }

    #[inline]
    pub(crate) fn get(&self, id: SymbolId) -> &[PropositionId] {
        self.members.get(id as usize)
    }

    pub(crate) fn len(&self) -> usize {
        self.index.len()
    }
}
