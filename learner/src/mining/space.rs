//! Every instance of every template, numbered.

use std::ops::Range;

use spoor_model::{PropositionId, TraceSet, limits};

use super::counts::{Instance, share};
use super::error::Error;
use super::template::Template;

/// An index into the events that arguments range over.
pub(super) type Event = usize;

pub(super) struct Space<'a> {
    pub(super) templates: &'a [Template],
    /// The frequent events, in the order in which they tend to occur.
    names: Vec<&'a str>,
    /// For each template, the events that it mentions by name, which are never its arguments.
    constants: Vec<Vec<Event>>,
    /// The first instance of each template, followed by the total number of instances.
    starts: Vec<Instance>,
    /// Whether no step has two propositions.
    pub(super) one_event_per_step: bool,
}

impl<'a> Space<'a> {
    pub(super) fn new(
        traces: &'a TraceSet,
        templates: &'a [Template],
        support: f64,
    ) -> Result<Self, Error> {
        let (names, one_event_per_step) = frequent_events(traces, support);
        let (mut starts, mut end) = (vec![0], 0usize);
        for template in templates {
            let arity = u32::try_from(template.arity()).unwrap_or(u32::MAX);
            end = end.saturating_add(names.len().saturating_pow(arity));
            if end > limits::TEMPLATE_INSTANCES {
                let template = template.name.clone();
                return Err(Error::TooManyInstances { template, events: names.len() });
            }
            starts.push(end as Instance);
        }
        let find = |name| names.iter().position(|&known| known == name);
        let constants =
            templates.iter().map(|template| template.constants().filter_map(find).collect());
        Ok(Self { templates, constants: constants.collect(), names, starts, one_event_per_step })
    }

    /// One past the last instance.
    pub(super) fn len(&self) -> usize {
        self.starts[self.templates.len()] as usize
    }

    pub(super) fn events(&self) -> Range<Event> {
        0..self.names.len()
    }

    pub(super) fn name(&self, event: Event) -> &'a str {
        self.names[event]
    }

    /// Whether some template mentions this event by name.
    pub(super) fn is_named(&self, event: Event) -> bool {
        self.constants.iter().any(|events| events.contains(&event))
    }

    /// For each event, its proposition id in `traces`.
    pub(super) fn propositions(&self, traces: &TraceSet) -> Vec<Option<PropositionId>> {
        self.names.iter().map(|name| traces.find_proposition(name)).collect()
    }

    /// The instances of a template in which no event is named twice.
    pub(super) fn instances(&self, template: usize) -> impl Iterator<Item = Instance> {
        let mut events = vec![0; self.templates[template].arity()];
        (self.starts[template]..self.starts[template + 1]).filter(move |&instance| {
            self.arguments(template, instance, &mut events);
            events.iter().enumerate().all(|(index, event)| {
                !events[..index].contains(event) && !self.constants[template].contains(event)
            })
        })
    }

    pub(super) fn encode(&self, template: usize, events: impl Iterator<Item = Event>) -> Instance {
        let number = events.fold(0, |number, event| number * self.names.len() + event);
        self.starts[template] + number as Instance
    }

    pub(super) fn template(&self, instance: Instance) -> usize {
        self.starts.partition_point(|&start| start <= instance) - 1
    }

    pub(super) fn decode(&self, instance: Instance) -> (usize, Vec<Event>) {
        let template = self.template(instance);
        let mut events = vec![0; self.templates[template].arity()];
        self.arguments(template, instance, &mut events);
        (template, events)
    }

    pub(super) fn arguments(&self, template: usize, instance: Instance, events: &mut [Event]) {
        let mut number = (instance - self.starts[template]) as usize;
        for event in events.iter_mut().rev() {
            (*event, number) = (number % self.names.len(), number / self.names.len());
        }
    }
}

/// Returns the events that occur in at least `support` of the traces, sorted by the mean step of
/// their first occurrence, and whether each step has at most one event.
fn frequent_events(traces: &TraceSet, support: f64) -> (Vec<&str>, bool) {
    #[derive(Clone, Default)]
    struct Seen {
        traces: usize,
        first_steps: usize,
        /// One past the index of the last trace that had the event.
        until: usize,
    }
    let mut seen = vec![Seen::default(); traces.propositions().len()];
    let mut one_event_per_step = true;
    for trace in traces.iter() {
        for (step, &symbol) in trace.symbols().iter().enumerate() {
            let ids = traces.symbol(symbol);
            one_event_per_step &= ids.len() <= 1;
            for &id in ids {
                let seen = &mut seen[id as usize];
                if seen.until <= trace.index() {
                    seen.traces += 1;
                    seen.first_steps += step;
                    seen.until = trace.index() + 1;
                }
            }
        }
    }
    let mut events: Vec<(f64, &str)> = (seen.iter().zip(traces.propositions()))
        .filter(|(seen, _)| seen.traces > 0 && share(seen.traces, traces.len()) >= support)
        .map(|(seen, name)| (share(seen.first_steps, seen.traces), name))
        .collect();
    events.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    (events.into_iter().map(|(_, name)| name).collect(), one_event_per_step)
}
