//! Caches each result under a hash of its expression and its inputs.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use hashbrown::HashMap;
use xxhash_rust::xxh3::Xxh3Default;

/// How many costly results stay cached after their runs are dropped, so that a typo in the spec
/// does not evict them.
const RECENT: usize = 16;

/// A hash that identifies a value: equal keys mean equal content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub(crate) u128);

impl Key {
    pub fn of(content: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        content.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

pub(crate) type Shared = Arc<dyn Any + Send + Sync>;

/// An entry stays cached while some [`crate::Run`] holds it, so memory use depends on the specs
/// that are open. The last few costly results are kept longer.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    live: HashMap<(Key, TypeId), Weak<dyn Any + Send + Sync>>,
    /// The latest costly results, newest first. Each has its slot and whether it is a log.
    recent: VecDeque<(Key, bool, Shared)>,
}

impl Cache {
    pub(crate) fn get<T: Any + Send + Sync>(&self, key: Key) -> Option<Arc<T>> {
        self.entries().live.get(&(key, TypeId::of::<T>()))?.upgrade()?.downcast().ok()
    }

    pub(crate) fn insert<T: Any + Send + Sync>(&self, key: Key, value: &Arc<T>) {
        self.entries().live.insert((key, TypeId::of::<T>()), Arc::downgrade(value) as _);
    }

    /// Keeps `value` among the recent results, replacing the result that had the same `slot`.
    ///
    /// A learned result holds the traces that it came from. So replacing a log also evicts every
    /// recent result that is not a log. Otherwise every version of a growing log would stay in
    /// memory.
    pub(crate) fn keep(&self, slot: Key, is_log: bool, value: Shared) {
        let recent = &mut self.entries().recent;
        let replaces_log = is_log
            && recent.iter().any(|(other, _, old)| *other == slot && !Arc::ptr_eq(old, &value));
        recent.retain(|&(other, is_log, _)| other != slot && (is_log || !replaces_log));
        recent.push_front((slot, is_log, value));
        recent.truncate(RECENT);
    }

    pub(crate) fn sweep(&self) {
        self.entries().live.retain(|_, value| value.strong_count() > 0);
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_learned_from_a_log_goes_when_the_log_is_replaced() {
        let (cache, [log, other_log, learned]) = (Cache::default(), [1, 2, 3].map(Arc::new));
        cache.keep(Key(1), true, log.clone());
        cache.keep(Key(2), true, other_log.clone());
        cache.keep(Key(3), false, learned.clone());
        cache.keep(Key(1), true, log.clone());
        assert_eq!([&log, &other_log, &learned].map(Arc::strong_count), [2, 2, 2]);
        cache.keep(Key(1), true, Arc::new(4));
        assert_eq!([&log, &other_log, &learned].map(Arc::strong_count), [1, 2, 1]);
    }
}
