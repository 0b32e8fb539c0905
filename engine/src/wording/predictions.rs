//! Predictions as cells and sentences.

use spoor_model::prediction::Prediction;
use spoor_model::spelling::{self, counted, percent, rough_duration};

use super::detail::{Detail, LISTED, more};
use super::trace_note::TraceNote;
use crate::figures::KEY_WIDTH;
use crate::text::one_line;
use crate::{Measure, Predictions, Quantity};

/// The most next events that a cell names, and the least probability that an event needs to be
/// named. The likeliest event is always named.
const NEXT_EVENTS: usize = 3;
const LEAST_CHANCE: f64 = 0.1;

/// The columns of a table of predictions. The text columns come before the numeric ones.
pub(super) struct Columns {
    has_unexpected: bool,
    measures: Vec<Measure>,
}

impl Columns {
    pub(super) fn heading(&self) -> Vec<String> {
        let texts = self.has_unexpected.then_some("unexpected").into_iter().chain(["next"]);
        texts.chain(self.measures.iter().map(|it| it.name())).map(Into::into).collect()
    }

    /// The number of text columns.
    pub(super) fn texts(&self) -> usize {
        1 + usize::from(self.has_unexpected)
    }
}

impl Predictions {
    /// `12 open cases · median remaining time from 2h to 9d 4h`
    pub fn summary(&self) -> String {
        let range = |measure: Measure, what: &str| {
            let valued = self.each.iter().filter_map(|it| Some((measure.of(it)?, it)));
            let least = valued.clone().min_by(|a, b| a.0.total_cmp(&b.0))?;
            let most = valued.max_by(|a, b| a.0.total_cmp(&b.0))?;
            let [low, high] = [least, most].map(|(_, it)| cell(it, measure).0);
            Some(if low == high {
                format!(" · {what} {low}")
            } else {
                format!(" · {what} from {low} to {high}")
            })
        };
        let ranges = [
            range(Measure::Median, "median remaining time"),
            range(Measure::Probability, "probability"),
        ];
        counted(self.each.len(), "open case") + &ranges.into_iter().flatten().collect::<String>()
    }

    /// Lists the rule's events that the model lacks, and the cases with a step that the model
    /// cannot take.
    pub fn caveats(&self) -> Vec<Detail> {
        let unknown = self.unknown_events().into_iter().take(LISTED).map(|name| {
            let name = spelling::name(name);
            Detail::Note(format!(
                "the model has no event `{name}`, so it gives that no chance to come"
            ))
        });
        let examples = self.mismatches().take(LISTED).map(|(case, mismatch)| {
            Detail::Trace(TraceNote::new(
                &self.cases,
                case.index(),
                Some(mismatch.step),
                mismatch.to_string(),
            ))
        });
        let lead = self.mismatch_count().map(|count| Detail::Note(count + ":"));
        unknown.chain(lead).chain(examples).chain(more(self.mismatches().count(), "case")).collect()
    }

    /// A message and a hint, if the automaton cannot take some step.
    pub(crate) fn mismatch_warning(&self) -> Option<(String, String)> {
        let (case, mismatch) = self.mismatches().next()?;
        Some((self.mismatch_count()?, format!("in {}, {mismatch}", case.title())))
    }

    fn mismatch_count(&self) -> Option<String> {
        let count = self.mismatches().count();
        let verb = if count == 1 { "has" } else { "have" };
        (count > 0)
            .then(|| format!("{} {verb} a step that the model cannot take", counted(count, "case")))
    }

    pub(super) fn columns(&self) -> Columns {
        let times = Measure::REMAINING.into_iter().filter(|_| self.automaton.is_timed());
        let measures = times.chain(self.rule.as_ref().map(|_| Measure::Probability)).collect();
        Columns { has_unexpected: self.mismatches().next().is_some(), measures }
    }

    /// A case's cells, each with the number that it sorts by.
    pub(super) fn cells(&self, case: usize, columns: &Columns) -> Vec<(String, f64)> {
        let prediction = &self.each[case];
        let event =
            prediction.mismatch.as_ref().map(|it| one_line(&it.symbol.to_string(), KEY_WIDTH));
        let unexpected = columns.has_unexpected.then(|| event.unwrap_or_default());
        let texts = unexpected.into_iter().chain([self.next_events(prediction)]);
        let figures = columns.measures.iter().map(|&measure| cell(prediction, measure));
        texts.map(|text| (text, f64::NAN)).chain(figures).collect()
    }

    /// `Pay 62%, Reject 30%`
    fn next_events(&self, prediction: &Prediction) -> String {
        let likeliest = prediction.forecast.next.iter().take(NEXT_EVENTS).enumerate();
        let named = likeliest.filter(|(rank, it)| *rank == 0 || it.1 >= LEAST_CHANCE).map(
            |(_, &(symbol, chance))| {
                let event =
                    symbol.map_or("ends".into(), |it| self.automaton.symbols()[it].to_string());
                format!("{} {}", one_line(&event, KEY_WIDTH), percent(chance))
            },
        );
        named.collect::<Vec<_>>().join(", ")
    }
}

fn cell(prediction: &Prediction, measure: Measure) -> (String, f64) {
    let number = Quantity::predicted(prediction, measure);
    let text = if measure == Measure::Probability {
        number.figure()
    } else {
        rough_duration(number.value)
    };
    (text, number.value)
}
