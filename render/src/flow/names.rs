//! Names and labels for states and moves.

use std::collections::BTreeMap;

use spoor_model::spelling::{SECOND, UNITS, percent, rough_number};

use super::network::{Move, Network, START};
use crate::text::clip;

/// The maximum width of a name in a picture, in columns.
pub(super) const COLUMNS: usize = 30;

/// A state counts as the end of the process if runs end there with at least this probability.
pub(super) const FINAL: f64 = 0.9;

/// A state's title mentions an event only if its move has this share of the state's visits.
const NOTABLE: f64 = 0.1;

pub(super) enum Name<'a> {
    /// The only event that leads to the state. The incoming edges then need not repeat it.
    Event(&'a str),
    /// Phrases that list the events that lead to the state, if there are several.
    Events(Vec<String>),
    Given(&'a str),
}

impl Name<'_> {
    pub(super) fn text(&self) -> String {
        match self {
            Self::Event(text) | Self::Given(text) => (*text).into(),
            Self::Events(phrases) => phrases.join(" "),
        }
    }
}

impl Network<'_> {
    /// The name that the user gave `state`, or else a name made from the events of its incoming
    /// moves. Only the moves that `counts` accepts are used.
    pub(super) fn name(&self, state: usize, counts: impl Fn(usize) -> bool) -> Name<'_> {
        if self.states[state].is_named {
            return Name::Given(&self.states[state].declared);
        } else if state == START {
            return Name::Given("start");
        }
        let mut flows = BTreeMap::new();
        for it in self.entering[state].iter().filter(|&&id| counts(id)).map(|&id| &self.moves[id]) {
            flows.entry(it.event).or_insert((0.0, self.event(it))).0 += it.flow;
        }
        let mut events: Vec<(f64, &str)> = flows.into_values().collect();
        events.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut leaving = self.leaving[state].iter().map(|&id| &self.moves[id]);
        let is_final = leaving.any(|it| it.to.is_none() && it.probability >= FINAL);
        let names: Vec<_> = events.iter().take(3).map(|it| clip(it.1, COLUMNS)).collect();
        Name::Events(match &names[..] {
            [] => return Name::Given(&self.states[state].declared),
            [_] => return Name::Event(events[0].1),
            _ if is_final => return Name::Given("end"),
            [a, b] => vec![format!("after {a}"), format!("or {b}")],
            [a, b, c] if events.len() == 3 => {
                vec![format!("after {a},"), b.clone(), format!("or {c}")]
            }
            [a, ..] => vec![format!("after {a}"), format!("or {} others", events.len() - 1)],
        })
    }

    /// A name for `state` that does not depend on which moves are drawn.
    pub(super) fn title(&self, state: usize) -> String {
        let least = NOTABLE * self.visits(state);
        let flows = self.entering[state].iter().map(|&id| self.moves[id].flow);
        let least = if flows.fold(0.0, f64::max) < least { 0.0 } else { least };
        self.name(state, |id| self.moves[id].flow >= least).text()
    }

    /// The name that the learner gave `state`, such as `q27`. It is shown beside the title.
    pub(super) fn alias(&self, state: usize) -> Option<&str> {
        let state = &self.states[state];
        Some(state.declared.as_str()).filter(|name| !state.is_named && !name.is_empty())
    }

    /// The alias of `state`, if it has one, and its title.
    pub(super) fn full_name(&self, state: usize) -> String {
        let alias = self.alias(state).map(|alias| format!("{alias}: "));
        alias.unwrap_or_default() + &self.title(state)
    }

    /// The event that labels a move.
    pub(super) fn event(&self, it: &Move<'_>) -> &str {
        match (it.event, it.to) {
            (Some(event), _) => &self.events[event],
            (None, Some(_)) => "any other",
            (None, None) => "ends",
        }
    }

    /// A move's median wait: the observed one in a process map, and the model's in an automaton.
    /// The model's median is rounded to the clock's resolution.
    pub(super) fn median(&self, it: &Move<'_>) -> Option<f64> {
        if self.is_map() {
            return it.usage.as_ref()?.median();
        }
        let median = it.wait?.median();
        Some(if self.tick > 0.0 { (median / self.tick).round() * self.tick } else { median })
    }

    /// The numbers on a move's label: its count in a process map or its probability in an
    /// automaton, and its median wait.
    pub(super) fn figures(&self, it: &Move<'_>) -> String {
        let steps = it.steps().filter(|_| self.is_map()).map(|steps| steps.to_string());
        let median = self.median(it).map(|median| format!(" · {}", brief_duration(median)));
        steps.unwrap_or_else(|| rough_chance(it.probability)) + &median.unwrap_or_default()
    }
}

/// A wait in one unit and about two digits, to keep a label narrow: `28s`, `4.4m`, `1.9d`.
pub(super) fn brief_duration(seconds: f64) -> String {
    let from_days =
        UNITS[1..].iter().map(|&(suffix, unit)| (suffix, seconds * SECOND as f64 / unit as f64));
    let mut amounts = from_days.filter(|&(_, amount)| amount >= 0.995);
    amounts.next().map_or("0s".into(), |(suffix, amount)| rough_number(amount, 2) + suffix)
}

/// A probability in whole percents, unless it is near 0 or 1.
pub(super) fn rough_chance(probability: f64) -> String {
    let is_middling = (0.1..0.99).contains(&probability);
    chance(if is_middling { (probability * 100.0).round() / 100.0 } else { probability })
}

pub(super) fn chance(probability: f64) -> String {
    if probability < 0.001 { "<0.1%".into() } else { percent(probability) }
}
