//! A monitor's rules, and the streams of events that it checks them on.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::evaluator::Decision;
use super::event::{Event, Signature, Symbol};
use super::memory::EvalContext;
use super::stage::{GrowthWarning, Selection, Stage};
use super::step::{Key, KeyPart};
use super::table::{Table, TableSpec};
use super::track::Track;
use super::violation::{Context, Load, TimeSpeller, Violation};
use crate::eval::EvalError;
use crate::formula::Formula;
use crate::time::Nanos;

/// The rules about one log.
pub struct Monitor {
    pub signature: Signature,
    /// The time without an event after which a case ends.
    pub idle: Option<Nanos>,
    /// How long an event is held back to wait for earlier events that arrive out of order.
    pub lateness: Nanos,
    pub spell_time: Box<TimeSpeller>,
    /// The violations that the caller has not taken yet, in the order found.
    pub violations: Vec<Violation>,
    /// The remembered attributes that some case first gave after its first row.
    pub late_attributes: BTreeSet<usize>,
    rules: Vec<TableSpec<Stage>>,
    decided: Vec<Decision>,
}

/// A monitor's state for a group of files that share their cases. It can be saved, and passed to
/// another monitor with the same rules.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Stream {
    /// One table for each rule.
    tables: Vec<Table<Track>>,
    /// The events that are held back, ordered by time and then by arrival.
    held: BTreeMap<(Nanos, u64), Rc<Event>>,
    arrivals: u64,
    /// The latest time of any event. `passed` is the watermark: the time up to which all events are
    /// assumed to have arrived.
    latest: Option<Nanos>,
    passed: Option<Nanos>,
}

/// How the events of a stream advance time.
#[derive(Clone, Copy, Debug)]
pub enum Clock {
    /// An event advances only the clock of its own case.
    OfEachCase,
    /// An event advances the clock of all cases, but not beyond the `horizon` up to which other
    /// files have been read.
    Shared { horizon: Option<Nanos> },
}

impl Default for Monitor {
    fn default() -> Self {
        let (signature, violations, late_attributes, rules, decided) = Default::default();
        Self {
            signature,
            idle: None,
            lateness: 0,
            spell_time: Box::new(|_| None),
            violations,
            late_attributes,
            rules,
            decided,
        }
    }
}

impl Monitor {
    /// Adds the rule that `formula` gets the `wanted` verdict on each trace that the `selections`
    /// produce. Returns what the rule's memory grows with, if it is more than pending obligations.
    pub fn add(
        &mut self,
        selections: &[Selection],
        formula: &Formula,
        wanted: bool,
    ) -> Result<Option<GrowthWarning>, EvalError> {
        let (plan, remembering) = Stage::new(selections, formula, wanted, &mut self.signature)?;
        let formulae = selections.iter().flat_map(Selection::formulae).chain([formula]);
        let slots = formulae
            .flat_map(Formula::attributes)
            .filter_map(|it| self.signature.attributes.find(it));
        let attributes = slots.map(|slot| slot as usize).collect();
        self.rules.push(TableSpec { plan, labels: Vec::new(), attributes });
        Ok(remembering)
    }

    /// The symbol of a step with these propositions, in a stream with this kind of clock.
    pub fn symbol(&self, names: &[String], clock: Clock) -> Rc<Symbol> {
        let mut symbol = self.signature.symbol(names);
        // With any other settings, every event can affect its case.
        if matches!(clock, Clock::Shared { .. })
            && self.idle.is_none()
            && self.signature.remembered.is_empty()
        {
            let matters = |&rule: &usize| !self.rules[rule].plan.ignores(&symbol);
            symbol.rules = Some((0..self.rules.len()).filter(matters).collect());
        }
        symbol.into()
    }

    /// Processes a stream's next event. If a later event has already been checked, this event is
    /// still checked, as the next step of its case, and the result says how late it is.
    #[inline]
    pub fn push(&mut self, stream: &mut Stream, event: &Rc<Event>, clock: Clock) -> Option<Nanos> {
        let Clock::Shared { horizon } = clock else { return self.deliver(stream, event) };
        let late =
            stream.passed.filter(|&passed| passed > event.time).map(|passed| passed - event.time);
        let due = self.due(event.time, horizon);
        if late.is_some() {
            self.deliver(stream, event);
        } else if stream.held.is_empty() && event.time <= due {
            self.pass(stream, event.time);
            self.deliver(stream, event);
        } else if event.symbol.as_ref().is_none_or(|it| it.matters()) {
            stream.arrivals += 1;
            stream.held.insert((event.time, stream.arrivals), Rc::clone(event));
        }
        self.tick(stream, event.time, clock);
        late
    }

    /// Advances the clock to the time of a stream's next line, whether or not that line is an
    /// event.
    #[inline]
    pub fn tick(&mut self, stream: &mut Stream, time: Nanos, clock: Clock) {
        if let Clock::Shared { horizon } = clock {
            stream.latest = stream.latest.max(Some(time));
            self.release(stream, self.due(time, horizon));
        }
    }

    /// Reports that no more events have arrived for the duration `silence`. That time counts
    /// towards the allowed lateness. With `wall_clock` it also counts towards deadlines, but it
    /// never makes an event late.
    pub fn wait(&mut self, stream: &mut Stream, silence: Nanos, wall_clock: bool) {
        let Some(latest) = stream.latest else { return };
        let now = (latest - self.lateness).saturating_add(silence);
        self.release(stream, now.min(latest));
        if wall_clock && now > latest {
            self.pause(stream, Some(now));
        }
    }

    /// Ends every case, which decides all pending obligations.
    pub fn end(&mut self, stream: &mut Stream) {
        self.wait(stream, self.lateness, false);
        self.pause(stream, None);
    }

    /// The watermark once a file has reached `time`: all events up to it have arrived.
    #[inline]
    fn due(&self, time: Nanos, horizon: Option<Nanos>) -> Nanos {
        horizon.map_or(time, |horizon| horizon.min(time)) - self.lateness
    }

    /// Checks the held events up to the time `due`, and advances the clock to it.
    #[inline]
    fn release(&mut self, stream: &mut Stream, due: Nanos) {
        while let Some(first) = stream.held.first_entry().filter(|it| it.key().0 <= due) {
            let event = first.remove();
            self.pass(stream, event.time);
            self.deliver(stream, &event);
        }
        self.pass(stream, due);
    }

    #[inline]
    fn pass(&mut self, stream: &mut Stream, time: Nanos) {
        if stream.passed < Some(time) {
            stream.passed = Some(time);
            if stream.tables.iter().any(|table| table.alarm() <= time) {
                self.pause(stream, Some(time));
            }
        }
    }

    fn pause(&mut self, stream: &mut Stream, clock: Option<Nanos>) {
        let all = 0..self.rules.len();
        self.each_rule(stream, all, |table, spec, context| table.pause(spec, context, clock));
    }

    #[inline]
    fn deliver(&mut self, stream: &mut Stream, event: &Rc<Event>) -> Option<Nanos> {
        let step =
            |table: &mut Table<Track>, spec: &TableSpec<Stage>, context: &mut Context<'_>| {
                table.step(spec, context, Key([KeyPart::Text(event.case.clone())].into()), event)
            };
        match event.symbol.as_ref().and_then(|it| it.rules.as_deref()) {
            Some([]) => None,
            Some(rules) => self.each_rule(stream, rules.iter().copied(), step),
            None => self.each_rule(stream, 0..self.rules.len(), step),
        }
    }

    /// Calls `visit` with the table of each of the `rules`, and returns the [`Context::setback`].
    #[inline]
    fn each_rule(
        &mut self,
        stream: &mut Stream,
        rules: impl Iterator<Item = usize>,
        mut visit: impl FnMut(&mut Table<Track>, &TableSpec<Stage>, &mut Context<'_>),
    ) -> Option<Nanos> {
        if stream.tables.len() < self.rules.len() {
            stream.tables.resize_with(self.rules.len(), Table::default);
        }
        let mut context = Context {
            eval_context: EvalContext { signature: &self.signature, decided: &mut self.decided },
            idle: self.idle,
            spell_time: &*self.spell_time,
            violations: &mut self.violations,
            late_attributes: &mut self.late_attributes,
            setback: None,
        };
        for rule in rules {
            let first_new = context.violations.len();
            visit(&mut stream.tables[rule], &self.rules[rule], &mut context);
            context.violations[first_new..].iter_mut().for_each(|violation| violation.rule = rule);
        }
        context.setback
    }
}

impl Stream {
    /// The amount of state that each rule holds. This visits every case.
    pub fn loads(&self) -> impl Iterator<Item = Load> {
        self.tables.iter().map(Table::load)
    }

    /// The number of events that are held back.
    pub fn held(&self) -> usize {
        self.held.len()
    }

    /// Call this before passing the stream to a monitor with a different [`Monitor::idle`].
    pub fn reset_alarms(&mut self) {
        self.tables.iter_mut().for_each(Table::reset_alarms);
    }
}
