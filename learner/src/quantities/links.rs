//! Finds the attributes that act as ids: those whose values recur within a trace.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::columns::Columns;

/// The minimum share of traces in which an attribute must repeat one of its own values.
/// [`OTHER_SHARE`] is the same for repeating another attribute's value.
const OWN_SHARE: f64 = 0.01;
const OTHER_SHARE: f64 = 0.1;
/// The maximum number of attributes in which one value is tracked within a trace.
const HOLDERS: usize = 4;

/// Two steps are linked if attribute `here` of the first equals attribute `there` of the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Link {
    pub here: usize,
    pub there: usize,
}

/// The links that occur often enough. Links of an attribute with itself come first, then those with
/// the most distinct values. An attribute that never changes within a trace does not link to
/// itself.
pub(crate) fn links(columns: &Columns) -> Vec<Link> {
    let varies = |&attribute: &usize| {
        !columns.attributes[attribute].is_of_trace
            && (0..columns.len()).any(|trace| {
                let codes = &columns.attributes[attribute].codes[columns.steps(trace)];
                let mut values = codes.iter().filter(|&&code| code > 0);
                values.next().is_some_and(|first| values.any(|code| code != first))
            })
    };
    let attributes: Vec<_> = (0..columns.attributes.len()).collect();
    let varying: HashSet<_> = attributes.iter().copied().filter(varies).collect();

    let mut traces: HashMap<Link, usize> = HashMap::new();
    let (mut holders, mut found) = (HashMap::<u32, Vec<usize>>::new(), HashSet::new());
    for trace in 0..columns.len() {
        holders.clear();
        for &here in attributes.iter().filter(|&&it| !columns.attributes[it].is_of_trace) {
            let codes = &columns.attributes[here].codes[columns.steps(trace)];
            for &code in codes.iter().filter(|&&code| code > 0) {
                let holders = holders.entry(code).or_default();
                found.extend(holders.iter().map(|&there| Link { here, there }));
                if holders.len() < HOLDERS && !holders.contains(&here) {
                    holders.push(here);
                }
            }
        }
        found.drain().for_each(|link| *traces.entry(link).or_default() += 1);
    }

    let is_common = |&(Link { here, there }, count): &(Link, usize)| match here == there {
        true => varying.contains(&here) && count as f64 >= OWN_SHARE * columns.len() as f64,
        false => count as f64 >= OTHER_SHARE * columns.len() as f64,
    };
    let mut common: Vec<_> = traces.into_iter().filter(is_common).collect();
    common.sort_by_key(|&(link, count)| {
        let values = columns.attributes[link.here].distinct.len();
        (link.here != link.there, Reverse(values), Reverse(count), link)
    });
    let both_ways = |(link, _): (Link, usize)| {
        let back = Link { here: link.there, there: link.here };
        [link].into_iter().chain((back != link).then_some(back))
    };
    common.into_iter().flat_map(both_ways).collect()
}
