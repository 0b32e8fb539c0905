//! One thing that changed, and by how much.

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    pub subject: Subject,
    pub difference: Difference,
    /// Related subjects that changed together with this one, and are not listed separately.
    pub also: Vec<Subject>,
}

/// What was compared.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// How often an event occurs.
    Event(String),
    /// How often the step after `from` is `to`.
    Order { from: String, to: String },
    /// The time from `from` to the next `to`. If `adjacent`, only where no step is between them.
    Wait { from: String, to: String, adjacent: bool },
    /// The time from a trace's first step to its last.
    Duration,
    /// The time between any two steps. For stretches, it takes the place of the duration.
    Gap,
    /// Whether the steps have times at all.
    Times,
    /// The share of a log's lines that match no pattern, and so are no events.
    Unmatched,
    /// Whether an attribute is there at all.
    Attribute(String),
    /// A numeric attribute, at the steps of one event or at all steps.
    Number { attribute: String, event: Option<String>, scale: Scale },
    /// How often an attribute has one value, at the steps of one event or at all steps.
    Value { attribute: String, event: Option<String>, value: String },
}

/// The unit of an attribute's numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scale {
    Plain,
    Seconds,
    Bytes,
    /// A currency or a unit, as the log writes it.
    Unit(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The statistic that `before` and `now` measure.
    pub figure: Figure,
    pub before: f64,
    pub now: f64,
    /// From 0 to 1: the share of units that are affected, times the relative size of the change.
    pub effect: f64,
    /// The p-value. In a final result, it is corrected for the number of tests.
    pub p_value: f64,
    /// A step that shows the change. It is `None` for unmatched lines, which are in no trace.
    pub example: Option<Example>,
}

/// A statistic that describes one side. It leaves out units where the subject cannot occur, such as
/// traces without the first event of a pair. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// The share of units that have the subject.
    Units,
    /// The mean share of a unit's steps that have the subject. For a burst or for unmatched lines,
    /// the share in the whole log.
    Steps,
    /// The mean number of occurrences in a trace.
    Mean,
    /// The median of all the subject's values.
    Median,
    /// The share of units where the subject's count or mean value exceeds this number.
    Over(f64),
}

/// A typical step, on the side that has more of the subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example {
    /// Whether the step is in the newer set.
    pub is_now: bool,
    pub trace: usize,
    pub step: usize,
}

/// Why an attribute was not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftOut {
    Date,
    Identifier,
    Counter,
    MixedUnits,
}

impl Change {
    pub(super) fn new(subject: Subject, difference: Difference) -> Self {
        Self { subject, difference, also: Vec::new() }
    }

    /// The word that JSON output uses.
    pub fn kind(&self) -> &'static str {
        let is_over = matches!(self.difference.figure, Figure::Over(_));
        match self.subject {
            Subject::Event(_) if self.difference.before == 0.0 && !is_over => "new",
            Subject::Event(_) if self.difference.now == 0.0 && !is_over => "gone",
            Subject::Event(_) => "frequency",
            Subject::Order { .. } => "order",
            Subject::Wait { .. } => "wait",
            Subject::Duration => "duration",
            Subject::Gap => "gap",
            Subject::Times => "times",
            Subject::Unmatched => "unmatched",
            Subject::Attribute(_) => "attribute",
            Subject::Number { .. } => "number",
            Subject::Value { .. } => "value",
        }
    }
}

impl Difference {
    pub fn is_rise(&self) -> bool {
        self.now > self.before
    }
}

impl LeftOut {
    /// The word that JSON output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::Identifier => "id",
            Self::Counter => "counter",
            Self::MixedUnits => "mixed units",
        }
    }
}
