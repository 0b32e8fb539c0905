//! The data and the events that a search works on. If not all the events or attributes fit, the
//! search gets those that are most informative about the labels.

use hashbrown::HashSet;
use spoor_model::{Formula, Stop, TraceSet};

use super::capacity::{Capacity, attribute_values};
use super::data::{Data, Reads};
use super::matcher::most_informative;
use super::meter::Meter;
use super::scout::Scout;
use super::{Error, Options, attributes};

/// This many attributes are kept however large the log is, if they say something about the labels.
const FEWEST_ATTRIBUTES: usize = 3;

pub(super) struct Problem {
    pub data: Data,
    pub events: Vec<Formula>,
    /// The limit that left some events or attributes out, if one did.
    pub narrowed_by: Option<Stop>,
}

impl Problem {
    pub(super) fn new(
        classes: [&TraceSet; 2],
        options: &Options,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let capacity = Capacity::new(classes, options.memory, meter.budget);
        let mut reads = reads(classes, options)?;
        let wanted = reads.attributes.len();
        narrow(classes, &mut reads, &capacity, options, meter);
        let lacks_attributes = reads.attributes.len() < wanted;

        let mut data = Data::new(classes, reads, options.from.as_ref(), options.memory);
        let mut narrowed_by =
            data.is_partial.then_some(Stop::Memory).or(lacks_attributes.then(|| meter.limit()));
        data.is_partial |= lacks_attributes && data.reads.are_named;

        let mut events = data.propositions();
        let (in_memory, in_budget) = (capacity.atoms_in_memory(), capacity.atoms_in_budget());
        if events.len() > in_memory.min(in_budget) {
            let mut ranked = most_informative(&data.traces, &events);
            let given: HashSet<_> = options.from.iter().flat_map(Formula::nodes).collect();
            ranked.sort_by_key(|&at| !given.contains(&events[at][0]));
            ranked.truncate(in_memory.min(in_budget));
            events = ranked.into_iter().map(|at| events[at].clone()).collect();
            let limit = if in_memory < in_budget { Stop::Memory } else { meter.limit() };
            narrowed_by = narrowed_by.or(Some(limit));
        }
        Ok(Self { data, events, narrowed_by })
    }
}

fn reads(classes: [&TraceSet; 2], options: &Options) -> Result<Reads, Error> {
    let attributes = match &options.attributes {
        Some(names) => attributes::named(names, classes)?,
        None => attributes::by_default(classes),
    };
    Ok(Reads {
        attributes,
        are_named: options.attributes.is_some(),
        times: options.timing == Some(true),
    })
}

/// If there is no time to copy all the attributes, keeps those that are most informative on a
/// subsample of the traces.
fn narrow(
    classes: [&TraceSet; 2],
    reads: &mut Reads,
    capacity: &Capacity,
    options: &Options,
    meter: &mut Meter<'_>,
) {
    let is_read =
        |name: &str| reads.attributes.binary_search_by(|it| it.as_str().cmp(name)).is_ok();
    let values = classes.map(|set| attribute_values(&set.with_attributes(is_read)));
    let share = capacity.copied_values() as f64 / (values[0] + values[1]).max(1) as f64;
    if share >= 1.0 {
        return;
    }
    let [positives, negatives] = [0, 1].map(|class| {
        let stride = values[class].div_ceil(capacity.copied_values() / 8).max(1);
        classes[class].select((0..classes[class].len()).step_by(stride))
    });
    let some = Data::new([&positives, &negatives], reads.clone(), None, options.memory);
    let proposals = Scout::new(&some, options, meter).propose(capacity.work / 8, meter);

    let (affordable, mut kept) = ((share * reads.attributes.len() as f64) as usize, HashSet::new());
    for proposal in &proposals {
        let most = if proposal.net > (proposals[0].net / 2.0).max(0.0) {
            affordable.max(FEWEST_ATTRIBUTES)
        } else {
            affordable
        };
        if kept.len() < most {
            kept.extend(proposal.formula.attributes());
        }
    }
    reads.attributes.retain(|name| kept.contains(name.as_str()));
}
