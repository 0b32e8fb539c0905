//! The data and the atoms that a search works on. Where there is no room for all the atoms, it gets
//! those whose use differs most between the classes.

use hashbrown::HashSet;
use spoor_model::{Formula, Node, Stop, TraceSet};

use super::capacity::{Capacity, GUESS_WORK, attribute_values};
use super::data::Data;
use super::matcher::most_telling;
use super::meter::Meter;
use super::projection::Projection;
use super::{Error, Options, attributes};

pub(super) struct Problem {
    pub data: Data,
    /// The propositions and comparisons to start with.
    pub atoms: Vec<Formula>,
    /// The limit that left some atoms out, if one did.
    pub narrowed_by: Option<Stop>,
}

impl Problem {
    pub(super) fn new(
        classes: [&TraceSet; 2],
        options: &Options,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let capacity = Capacity::new(classes, options.memory, meter.budget);
        let mut names = attributes::named(&options.attributes, classes[0], classes[1])?;
        let named = names.len();
        let read = classes.map(|set| {
            set.with_attributes(|name| names.binary_search_by(|it| it.as_str().cmp(name)).is_ok())
        });
        let comparisons = first_comparisons(read.each_ref(), &mut names, &capacity, meter);
        let lacks_attributes = names.len() < named;

        let mut data = Data::new(classes, names, options.from.as_ref(), options.memory);
        let mut narrowed_by =
            data.is_partial.then_some(Stop::Memory).or(lacks_attributes.then(|| meter.limit()));
        data.is_partial |= lacks_attributes;

        let mut atoms = [data.propositions(), comparisons].concat();
        let (in_memory, in_budget) = (capacity.atoms_in_memory(), capacity.atoms_in_budget());
        if atoms.len() > in_memory.min(in_budget) {
            let mut ranked = most_telling(&data.traces, &atoms);
            let given: HashSet<_> = options.from.iter().flat_map(Formula::nodes).collect();
            ranked.sort_by_key(|&at| !given.contains(&atoms[at][0]));
            ranked.truncate(in_memory.min(in_budget));
            atoms = ranked.into_iter().map(|at| atoms[at].clone()).collect();
            narrowed_by = narrowed_by.or(Some(if in_memory < in_budget {
                Stop::Memory
            } else {
                meter.limit()
            }));
        }
        Ok(Self { data, atoms, narrowed_by })
    }
}

/// The comparisons to start with. If there is no time to test all the attributes in `names`, the least
/// telling ones are taken out of it.
fn first_comparisons(
    classes: [&TraceSet; 2],
    names: &mut Vec<String>,
    capacity: &Capacity,
    meter: &mut Meter<'_>,
) -> Vec<Formula> {
    if names.is_empty() {
        return Vec::new();
    }
    let values =
        classes.map(|set| attribute_values(set).min(names.len() * (set.step_count() + set.len())));
    let excerpt = excerpt(classes, values, names, capacity.guessed_values());
    meter.work += GUESS_WORK * attribute_values(&excerpt) as u64;
    let mut comparisons = attributes::comparisons(&excerpt, names, meter);

    let most = capacity.attributes(names.len(), values[0] + values[1]);
    if names.len() > most {
        let mut kept = HashSet::new();
        for at in most_telling(&excerpt, &comparisons) {
            if kept.len() < most {
                kept.extend(attribute(&comparisons[at]).map(str::to_owned));
            }
        }
        comparisons.retain(|atom| attribute(atom).is_some_and(|name| kept.contains(name)));
        names.retain(|name| kept.contains(name));
    }
    comparisons
}

/// Evenly spaced traces, cut short if need be, with about `most` of the classes' `values` in all.
fn excerpt(classes: [&TraceSet; 2], values: [usize; 2], names: &[String], most: usize) -> TraceSet {
    let projection = Projection::new(names, None).with_propositions(HashSet::new());
    let all = values[0] + values[1];
    if all <= most {
        return projection.apply(classes);
    }
    let [positives, negatives] = [0, 1].map(|class| {
        let stride = values[class].div_ceil(most / 2).max(1);
        classes[class].select((0..classes[class].len()).step_by(stride))
    });
    let steps = classes[0].step_count() + classes[1].step_count();
    projection.with_longest((most / 2 * steps / all).max(1)).apply([&positives, &negatives])
}

fn attribute(atom: &Formula) -> Option<&str> {
    match &atom[0] {
        Node::Comparison(test) => Some(&test.attribute),
        _ => None,
    }
}
