//! The quantities that are worth measuring on some traces.

use spoor_model::{Direction, Fold};

use crate::quantities::{Columns, Link, Quantity, links};
use crate::tuner::{Scale, seconds};

/// The maximum numbers of links, and of numeric attributes and events that are compared in pairs.
const LINKS: usize = 12;
const PAIRED: usize = 6;
const PAIRED_EVENTS: usize = 16;
/// The maximum number of window lengths. Each is at least [`WINDOW_RATIO`] times the next.
const WINDOWS: usize = 6;
const WINDOW_RATIO: f64 = 2.5;

const DIRECTIONS: [Direction; 2] = [Direction::Future, Direction::Past];

struct Catalogue<'a> {
    columns: &'a Columns,
    /// The numeric attributes. `step_numbers` has those that are not trace-level.
    numbers: Vec<usize>,
    step_numbers: Vec<usize>,
    /// For each attribute, the marks whose steps have it.
    carriers: Vec<Vec<usize>>,
    links: Vec<Link>,
    windows: Vec<f64>,
    quantities: Vec<Quantity>,
}

/// The quantities, grouped into families that share a scan's work. Each family lists its most
/// promising quantities first, as there may be no time for all. Tests for a single value are not
/// included.
pub(super) fn catalogue(columns: &Columns) -> Vec<Vec<Quantity>> {
    let attributes = 0..columns.attributes.len();
    let numbers: Vec<_> =
        attributes.clone().filter(|&it| columns.attributes[it].scale.is_some()).collect();
    let step_numbers = numbers.iter().copied().filter(|&it| !columns.attributes[it].is_of_trace);
    let mut catalogue = Catalogue {
        columns,
        step_numbers: step_numbers.collect(),
        numbers,
        carriers: attributes.map(|attribute| columns.carriers(attribute)).collect(),
        links: links(columns).into_iter().take(LINKS).collect(),
        windows: windows(columns),
        quantities: Vec::new(),
    };
    let families = [
        Catalogue::values,
        Catalogue::waits,
        Catalogue::ids,
        Catalogue::changes,
        Catalogue::totals,
    ];
    let family = |fill: fn(&mut _)| {
        fill(&mut catalogue);
        std::mem::take(&mut catalogue.quantities)
    };
    families.into_iter().map(family).collect()
}

impl Catalogue<'_> {
    /// Adds attribute values, event counts and trace lengths.
    fn values(&mut self) {
        self.quantities.push(count(None, None, None));
        self.timed([Quantity::Elapsed]);
        self.quantities.extend(self.numbers.iter().copied().map(Quantity::Attribute));
        self.quantities.extend((0..self.columns.marks.len()).map(|at| count(Some(at), None, None)));
        let attributes = self.columns.attributes.iter().enumerate();
        let partial = attributes.filter(|(_, attribute)| attribute.codes.contains(&0));
        self.quantities.extend(partial.map(|(attribute, _)| Quantity::Has(attribute)));
    }

    fn waits(&mut self) {
        let marks = 0..self.columns.marks.len();
        self.timed([Quantity::Gap(None)]);
        self.timed(marks.clone().flat_map(|to| waits(to, None)));
        self.timed(marks.clone().map(|at| Quantity::Gap(Some(at))));
        self.quantities.extend(marks.map(|to| Quantity::Finds {
            direction: Direction::Past,
            to,
            link: None,
        }));
    }

    /// Adds quantities about whether other steps have this step's value, and when.
    fn ids(&mut self) {
        for link @ Link { here, there } in self.links.clone() {
            let (carriers, link) = (self.carriers[there].clone(), Some(link));
            for &to in &carriers {
                self.quantities.extend(DIRECTIONS.map(|direction| Quantity::Finds {
                    direction,
                    to,
                    link,
                }));
            }
            let earlier = self
                .places(there)
                .into_iter()
                .map(|at| Quantity::Previous { attribute: there, at });
            let others = earlier.chain((here < there).then_some(Quantity::Attribute(there)));
            self.quantities.extend(others.map(|other| Quantity::Equals(here, other.into())));
            self.timed(carriers.iter().flat_map(|&to| waits(to, link)));
            let counts = carriers.iter().map(|&at| count(Some(at), Some(here), None));
            self.quantities.extend(counts.filter(|_| here == there));
        }
    }

    /// Adds comparisons of a number with its earlier values, and with other numbers.
    fn changes(&mut self) {
        let change =
            |attribute, at| (Quantity::Attribute(attribute), Quantity::Previous { attribute, at });
        let mut differences = Vec::from_iter(self.step_numbers.iter().map(|&it| change(it, None)));
        for &attribute in &self.step_numbers {
            let records = [Fold::Min, Fold::Max].map(|fold| total(fold, attribute, None, None));
            differences.extend(records.map(|record| (Quantity::Attribute(attribute), record)));
            differences
                .extend(self.places(attribute).into_iter().skip(1).map(|at| change(attribute, at)));
        }
        differences.into_iter().for_each(|(left, right)| self.difference(left, right));
        self.pairs();
    }

    /// Adds running sums and means, and counts and sums in windows.
    fn totals(&mut self) {
        let lengths = Vec::from_iter(self.windows.iter().copied().map(Some));
        let sum = |attribute, at, window| total(Fold::Sum, attribute, at, window);
        for &attribute in &self.step_numbers {
            self.quantities
                .extend([sum(attribute, None, None), total(Fold::Mean, attribute, None, None)]);
        }
        for at in [None].into_iter().chain((0..self.columns.marks.len()).map(Some)) {
            self.quantities.extend(lengths.iter().map(|&window| count(at, None, window)));
        }
        for &attribute in &self.step_numbers {
            self.quantities.extend(lengths.iter().map(|&window| sum(attribute, None, window)));
        }
        for key in self.keys() {
            for &at in &self.carriers[key] {
                self.quantities.extend(lengths.iter().map(|&it| count(Some(at), Some(key), it)));
            }
        }
        for window in [None].into_iter().chain(lengths) {
            for &attribute in &self.step_numbers {
                let places = self.places(attribute).into_iter().skip(1);
                self.quantities.extend(places.map(|at| sum(attribute, at, window)));
            }
        }
    }

    /// Adds the differences between two attributes, and between two counts.
    fn pairs(&mut self) {
        let numbers: Vec<_> = self.numbers.iter().copied().take(PAIRED).collect();
        for (a, b) in pairs(&numbers).flat_map(|(a, b)| [(a, b), (b, a)]) {
            let [left, right] = [a, b].map(|it| &self.columns.attributes[it]);
            if left.scale != right.scale || left.is_of_trace && !right.is_of_trace {
                continue;
            }
            let sum = |attribute| total(Fold::Sum, attribute, None, None);
            if a < b || left.is_of_trace != right.is_of_trace {
                self.difference(Quantity::Attribute(a), Quantity::Attribute(b));
            }
            match (left.is_of_trace, right.is_of_trace) {
                (true, _) => {}
                (_, true) => self.difference(sum(a), Quantity::Attribute(b)),
                _ => {
                    self.difference(
                        Quantity::Attribute(a),
                        Quantity::Previous { attribute: b, at: None },
                    );
                    self.difference(sum(a), total(Fold::Max, b, None, None));
                    if a < b {
                        self.difference(sum(a), sum(b));
                    }
                }
            }
        }
        let events = Vec::from_iter(0..self.columns.marks.len().min(PAIRED_EVENTS));
        let keyed = self.keys().into_iter().map(|key| (Some(key), self.carriers[key].clone()));
        for (key, marks) in
            keyed.filter(|it| it.1.len() <= PAIRED).chain([(None, events)]).collect::<Vec<_>>()
        {
            for (a, b) in pairs(&marks) {
                self.difference(count(Some(a), key, None), count(Some(b), key, None));
            }
        }
    }

    /// The marks at which to read an attribute: `None` for every step that has it, and each mark
    /// that carries it if there are several.
    fn places(&self, attribute: usize) -> Vec<Option<usize>> {
        let carriers = &self.carriers[attribute];
        let each = carriers.iter().copied().map(Some).filter(|_| carriers.len() > 1);
        [None].into_iter().chain(each).collect()
    }

    /// The attributes that repeat their own values.
    fn keys(&self) -> Vec<usize> {
        self.links.iter().filter(|link| link.here == link.there).map(|link| link.here).collect()
    }

    fn timed(&mut self, quantities: impl IntoIterator<Item = Quantity>) {
        self.quantities.extend(quantities.into_iter().filter(|_| self.columns.is_timed()));
    }

    fn difference(&mut self, left: Quantity, right: Quantity) {
        self.quantities.push(Quantity::Difference([left, right].into()));
    }
}

fn waits(to: usize, link: Option<Link>) -> [Quantity; 2] {
    DIRECTIONS.map(|direction| Quantity::Wait { direction, to, link })
}

fn count(at: Option<usize>, key: Option<usize>, window: Option<f64>) -> Quantity {
    Quantity::Count { at, key, window }
}

fn total(fold: Fold, attribute: usize, at: Option<usize>, window: Option<f64>) -> Quantity {
    Quantity::Total { fold, attribute, at, window }
}

fn pairs(all: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    (0..all.len()).flat_map(move |at| all[at + 1..].iter().map(move |&other| (all[at], other)))
}

/// Round window lengths, from a short gap between two steps to half of a median trace.
fn windows(columns: &Columns) -> Vec<f64> {
    let gaps = columns.times.windows(2).map(|pair| pair[1] - pair[0]);
    let traces = (0..columns.len()).filter(|_| columns.is_timed());
    let lengths = traces.map(|trace| columns.times[columns.steps(trace).end - 1]);
    let Some((shortest, usual)) = quantile(gaps, 4).zip(quantile(lengths, 2)) else {
        return Vec::new();
    };
    let longest = (usual / 2.0).max(shortest);
    let ratio = libm::pow(longest / shortest, 1.0 / (WINDOWS - 1) as f64).max(WINDOW_RATIO);
    let lengths = std::iter::successors(Some(longest), |length| Some(length / ratio));
    let lengths = lengths.take(WINDOWS).take_while(|&length| length >= shortest / 1.1);
    lengths.filter_map(|length| Scale::Time.roundest(0.8 * length, 1.25 * length)).collect()
}

/// The `1 / parts` quantile of the positive durations, in seconds.
fn quantile(nanos: impl Iterator<Item = i64>, parts: usize) -> Option<f64> {
    let mut positive: Vec<_> = nanos.filter(|&it| it > 0).collect();
    let rank = positive.len().checked_sub(1)? / parts;
    Some(seconds(*positive.select_nth_unstable(rank).1))
}
