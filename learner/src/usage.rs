//! Measures how differently the two classes use each proposition or comparison. This is a quick
//! guess at whether a formula will need it.

/// The features of an atom in a trace: whether it occurs, how often, how early and how late.
const FEATURES: usize = 4;

/// Sums over traces, for atoms that are numbered from 0.
pub(crate) struct Usage {
    /// The sums for each atom and feature.
    sums: Vec<[Sums; FEATURES]>,
    /// The number of negative traces and of positive ones.
    traces: [f64; 2],
    /// For each atom, its count and its first and last step in the current trace.
    current: Vec<(usize, usize, usize)>,
    /// The atoms that the current trace has.
    seen: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    /// The sum over the negative traces, and the sum over the positive traces.
    by_class: [f64; 2],
    squares: f64,
}

impl Usage {
    pub(crate) fn new(atoms: usize) -> Self {
        let (sums, current) = (vec![Default::default(); atoms], vec![(0, 0, 0); atoms]);
        Self { sums, traces: [0.0; 2], current, seen: Vec::new() }
    }

    /// Notes that `atom` holds at `step` of the current trace. Steps come in order.
    pub(crate) fn add(&mut self, atom: usize, step: usize) {
        let (count, first, last) = &mut self.current[atom];
        if *count == 0 {
            self.seen.push(atom);
            *first = step;
        }
        (*count, *last) = (*count + 1, step);
    }

    pub(crate) fn end_trace(&mut self, length: usize, is_positive: bool) {
        self.traces[usize::from(is_positive)] += 1.0;
        for atom in self.seen.drain(..) {
            let (count, first, last) = std::mem::take(&mut self.current[atom]);
            let (early, late) = (1.0 / (first + 1) as f64, 1.0 / (length.max(1) - last) as f64);
            for (sums, value) in self.sums[atom].iter_mut().zip([1.0, count as f64, early, late]) {
                sums.by_class[usize::from(is_positive)] += value;
                sums.squares += value * value;
            }
        }
    }

    pub(crate) fn occurs(&self, atom: usize) -> bool {
        self.sums[atom][0].squares > 0.0
    }

    /// The largest squared difference between the classes in any feature, divided by that feature's
    /// variance.
    pub(crate) fn contrast(&self, atom: usize) -> f64 {
        let all = self.traces[0] + self.traces[1];
        self.largest(atom, |sums, [negative, positive]| {
            let mean = (sums.by_class[0] + sums.by_class[1]) / all;
            let difference = positive - negative;
            difference * difference / (sums.squares / all - mean * mean).max(1e-9)
        })
    }

    /// The largest difference between the classes in a feature, from 0 to 1. Unlike
    /// [`Self::contrast`] it is small for a rare atom, which can decide only a few traces.
    pub(crate) fn difference(&self, atom: usize) -> f64 {
        self.largest(atom, |_, [negative, positive]| {
            (positive - negative).abs() / (positive + negative).max(1.0)
        })
    }

    /// The largest `score` of a feature, given its sums and its mean in each class.
    fn largest(&self, atom: usize, score: impl Fn(&Sums, [f64; 2]) -> f64) -> f64 {
        let means =
            |sums: &Sums| [0, 1].map(|class| sums.by_class[class] / self.traces[class].max(1.0));
        self.sums[atom].iter().map(|sums| score(sums, means(sums))).fold(0.0, f64::max)
    }
}
