//! Turns each row into an event, by the roles of its columns.

use spoor_model::spelling::attribute_in;
use spoor_model::{AttributeId, Events};

use super::cases::Cases;
use super::decimal::Decimals;
use super::names::{self, composed, is_among, plain};
use super::recent::Recent;
use super::{Roles, Row, Shape};
use crate::error::{Error, Result};
use crate::reading::Reading;
use crate::time::{Clock, scaled};
use crate::{Format, Options};

/// The kinds of text in [`Recent`], besides the numbers of columns.
const CASE: u32 = Recent::KINDS - 1;
const ACTIVITY: u32 = Recent::KINDS - 2;

pub(super) struct Collector<'a> {
    options: &'a Options,
    roles: Roles,
    /// By column, the attribute that it is.
    attributes: Vec<Option<Attribute>>,
    has_attributes: bool,
    /// The names under which a time column may yet turn up.
    time_names: &'static str,
    cases: Cases,
    events: Events,
    clock: Clock<'a>,
    decimals: Decimals,
    values: Vec<AttributeId>,
    rows: u64,
    recent: Recent,
    /// Room to join the case, the activity and the time in.
    buffers: [String; 3],
}

struct Attribute {
    name: String,
    /// Set at its first value, so that a blank column leaves no name behind.
    key: Option<u32>,
    is_of_trace: bool,
    /// The last row that had a value. Of two values in one row, the first counts.
    row: u64,
}

impl Attribute {
    fn new(column: &str) -> Option<Self> {
        let (name, is_of_trace) = attribute_in(column);
        (!column.is_empty()).then(|| Self {
            name: composed(name).into(),
            key: None,
            is_of_trace,
            row: 0,
        })
    }
}

impl<'a> Collector<'a> {
    pub(super) fn new(names: &[&str], roles: Roles, shape: &Shape, options: &'a Options) -> Self {
        let attributes: Vec<_> = (0..)
            .zip(names)
            .map(|(column, name)| Attribute::new(name).filter(|_| !roles.uses(column)))
            .collect();
        let is_typed_by_people = matches!(shape.format, Format::Csv | Format::Text);
        Self {
            options,
            has_attributes: attributes.iter().any(Option::is_some),
            attributes,
            time_names: if shape.format == Format::Xes { names::XES_TIME } else { names::TIME },
            cases: Cases::default(),
            events: Events::default(),
            clock: Clock::new(
                roles.time.first().map_or("", |&column| names[column as usize]),
                options,
            ),
            decimals: Decimals::new(
                shape.suggests_comma,
                is_typed_by_people || options.decimal.is_some(),
            ),
            roles,
            values: Vec::new(),
            rows: 0,
            recent: Recent::new(),
            buffers: Default::default(),
        }
    }

    /// Takes in a key that the first rows did not have.
    pub(super) fn add_column(&mut self, name: &str) {
        let column = self.attributes.len() as u32;
        let Roles { time, name: trace_name, case, .. } = &mut self.roles;
        let plain = plain(name);
        if time.is_empty() && self.options.time.is_empty() && is_among(&plain, self.time_names) {
            time.push(column);
            self.clock = Clock::new(name, self.options);
        } else if trace_name.is_empty() && case.is_empty() && plain == "caseconceptname" {
            trace_name.push(column);
        }
        self.attributes.push(Attribute::new(name).filter(|_| !self.roles.uses(column)));
        self.has_attributes = true;
    }

    #[inline(always)]
    pub(super) fn event(&mut self, row: &Row<'_>, reading: &mut Reading<'_>) -> Result<()> {
        let Self { roles, buffers: [case, activity, time], .. } = self;
        let name = row.joined(&roles.case, '+', case);
        let activity = row.joined(&roles.activity, '+', activity);
        if activity.is_empty() || name.is_empty() && !roles.case.is_empty() {
            let what = if activity.is_empty() { "activity" } else { "case" };
            return reading.bad_row(Error::new(format!("this event has no {what}")).at(row.line));
        }
        let is_kept = roles.only.is_none_or(|(column, wanted)| {
            let transition = row.get(column);
            transition.is_empty() || transition.eq_ignore_ascii_case(wanted)
        });
        let time = if is_kept && !roles.time.is_empty() {
            match self.clock.read(row.joined(&roles.time, ' ', time), self.events.count(), row.line)
            {
                Ok(time) => time,
                Err(error) => return reading.bad_row(error.at(row.line)),
            }
        } else {
            Events::NO_TIME
        };
        let case = if roles.case.is_empty() {
            self.cases.open()
        } else {
            self.recent.id(CASE, name, || self.cases.named(&composed(name), row.line, reading))?
        };
        let find = || Ok::<_, Error>(reading.event(&composed(activity)));
        let symbol = if is_kept { Some(self.recent.id(ACTIVITY, activity, find)?) } else { None };
        self.describe(case, row, reading)?;
        let Some(symbol) = symbol else { return Ok(()) };
        let rank = self.roles.sorting.map(|column| scaled(row.get(column), 1).unwrap_or(0));
        self.cases.assign(case, rank);
        self.events.push(symbol, time, row.line, &self.values);
        reading.count(self.values.len()).map_err(|error| error.at(row.line))
    }

    pub(super) fn end_trace(&mut self, row: Row<'_>, reading: &mut Reading<'_>) -> Result<()> {
        if !self.roles.case.is_empty() || self.roles.is_one_trace {
            return Ok(());
        }
        self.describe(self.cases.open(), &row, reading)?;
        self.cases.close(row.joined(&self.roles.name, '+', &mut self.buffers[0]), row.line, reading)
    }

    /// Gives the case its label and attributes, and leaves the event's own in `values`.
    #[inline(always)]
    fn describe(&mut self, case: u32, row: &Row<'_>, reading: &mut Reading<'_>) -> Result<()> {
        if let Some(label) =
            self.roles.label.map(|column| row.get(column)).filter(|label| !label.is_empty())
        {
            let is_positive = reading.is_positive(label).map_err(|error| error.at(row.line))?;
            self.cases.label(case, is_positive).map_err(|error| error.at(row.line))?;
        }
        self.values.clear();
        if !self.has_attributes {
            return Ok(());
        }
        self.rows += 1;
        for cell in row.cells {
            let Some(Some(attribute)) = self.attributes.get_mut(cell.column as usize) else {
                continue;
            };
            let value = row.value(cell);
            if value.is_empty() || std::mem::replace(&mut attribute.row, self.rows) == self.rows {
                continue;
            }
            let key = *attribute
                .key
                .get_or_insert_with(|| reading.builder.attribute_key(&attribute.name));
            let id = self.recent.id(cell.column, value, || {
                let id = reading.attribute(key, &composed(value));
                self.decimals.observe(key, id, value, row.line);
                Ok::<_, Error>(id)
            })?;
            if !attribute.is_of_trace {
                self.values.push(id);
            } else if !self.cases.describe(case, key, id, reading)? {
                self.cases.report_conflict(&attribute.name, row.line, reading);
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self, reading: &mut Reading<'_>) -> Result<()> {
        if self.roles.is_one_trace {
            self.cases.close(&reading.file_name(), 1, reading)?;
        }
        let timing = self.clock.finish(self.events.times(), reading)?;
        let respelt = self.decimals.finish(reading);
        if !respelt.is_empty() {
            for id in self.events.attributes().iter_mut().chain(self.cases.attributes()) {
                *id = respelt.get(id).copied().unwrap_or(*id);
            }
        }
        self.cases.finish(self.events, timing, reading);
        Ok(())
    }
}
