//! Groups of traces that are equal in their events and in some attributes.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashSet, HashTable};
use spoor_model::{SymbolId, Trace, TraceSet, Value};

/// For each group of equal traces, returns (count, first trace) for its positives and then for its
/// negatives.
pub(super) fn equal_traces(traces: &TraceSet, attributes: &[String]) -> Vec<[(usize, usize); 2]> {
    let attributes: HashSet<_> = attributes.iter().map(String::as_str).collect();
    let (mut groups, hashing) = (Vec::<[(usize, usize); 2]>::new(), DefaultHashBuilder::default());
    // The hash of each group's traces, and the group's index.
    let mut known: HashTable<(u64, usize)> = HashTable::new();
    for trace in traces.iter() {
        let mut hasher = hashing.build_hasher();
        visible_symbols(trace).hash(&mut hasher);
        visible_values(trace, &attributes).for_each(|values| values.hash(&mut hasher));
        let hash = hasher.finish();
        let is_equal = |&(other_hash, group): &(u64, usize)| {
            let other = || traces.trace(groups[group][0].1);
            other_hash == hash
                && visible_symbols(trace) == visible_symbols(other())
                && visible_values(trace, &attributes).eq(visible_values(other(), &attributes))
        };
        let entry = known.entry(hash, is_equal, |&(hash, _)| hash).or_insert((hash, groups.len()));
        let (_, group) = *entry.get();
        groups.resize(groups.len().max(group + 1), [(0, trace.index()); 2]);
        let (count, first) = &mut groups[group][usize::from(trace.label() == Some(false))];
        if *count == 0 {
            *first = trace.index();
        }
        *count += 1;
    }
    groups
}

/// The symbols that a formula can see. One empty step looks like the empty trace.
fn visible_symbols(trace: Trace<'_>) -> &[SymbolId] {
    match trace.symbols() {
        &[only] if trace.set().symbol(only).is_empty() => &[],
        symbols => symbols,
    }
}

/// For each step, the values of these attributes that a formula can see there.
fn visible_values<'a>(
    trace: Trace<'a>,
    attributes: &HashSet<&str>,
) -> impl Iterator<Item = Vec<(&'a str, Value<'a>)>> {
    (0..trace.len().max(1)).take_while(|_| !attributes.is_empty()).map(move |step| {
        let own = (step < trace.len()).then(|| trace.step(step).attributes());
        let all = own.into_iter().flatten().chain(trace.attributes());
        let mut values: Vec<_> = all.filter(|(name, _)| attributes.contains(name)).collect();
        // The sort is stable, so a step's own value stays and hides its trace's.
        values.sort_by_key(|&(name, _)| name);
        values.dedup_by_key(|&mut (name, _)| name);
        values
    })
}
