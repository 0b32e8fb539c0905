//! Which columns hold the case, the activity, the time and the label.

use spoor_model::spelling::TRACE_PREFIX;

use super::names::{self, is_among, plain};
use super::{Row, Shape};
use crate::error::{Error, Result, listed, nearest, shown};
use crate::options::{Lifecycle, Spans};
use crate::reading::Reading;
use crate::{Format, time};

/// The most columns that are joined, or weighed against each other, unasked.
const JOINED: usize = 16;

#[derive(Default)]
pub(super) struct Roles {
    /// Of events. If there is none, the file marks its traces or is one trace.
    pub(super) case: Vec<u32>,
    /// Of the traces of a nested file.
    pub(super) name: Vec<u32>,
    pub(super) activity: Vec<u32>,
    pub(super) time: Vec<u32>,
    pub(super) label: Option<u32>,
    pub(super) sorting: Option<u32>,
    /// The lifecycle's column, and the one transition to keep.
    pub(super) only: Option<(u32, &'static str)>,
    pub(super) is_one_trace: bool,
}

impl Roles {
    /// `sample` is the first rows.
    pub(super) fn choose(
        names: &[&str],
        sample: &[Row<'_>],
        has_events: bool,
        shape: &Shape,
        reading: &mut Reading<'_>,
    ) -> Result<Self> {
        let plain = names.iter().map(|name| plain(name)).collect();
        let mut first = vec![""; names.len()];
        for row in sample.iter().rev() {
            for cell in row.cells.iter().filter(|cell| !row.value(cell).is_empty()) {
                first[cell.column as usize] = row.value(cell);
            }
        }
        let columns = Columns { names, plain, first, sample, shape };
        let mut roles = Self::default();
        // Where only events bring keys, a file without events has none to choose from.
        let has_keys = has_events || matches!(shape.format, Format::Csv | Format::Parquet);
        if has_keys {
            roles.activity = columns.activity(reading)?;
        }
        columns.case(&mut roles, has_keys, reading)?;
        if has_keys {
            roles.time = columns.time(&roles, reading)?;
        }
        roles.label = columns.label(reading)?;
        roles.sorting = columns.best(names::SORTING);
        let case = if roles.case.is_empty() { &roles.name } else { &roles.case };
        let described = [
            ("case", case.as_slice()),
            ("activity", &roles.activity),
            ("time", &roles.time),
            ("label", roles.label.as_slice()),
        ];
        for (role, chosen) in described.into_iter().filter(|(_, chosen)| !chosen.is_empty()) {
            reading.detail(
                role,
                chosen.iter().map(|&column| columns.title(column)).collect::<Vec<_>>().join(" + "),
            );
        }
        if has_keys {
            columns.lifecycle(&mut roles, reading)?;
        }
        Ok(roles)
    }

    /// Whether a column is used up by its role, and so is no attribute.
    pub(super) fn uses(&self, column: u32) -> bool {
        self.activity.first() == Some(&column)
            || [&self.case, &self.name, &self.time].iter().any(|role| role.contains(&column))
            || [self.label, self.sorting].contains(&Some(column))
    }
}

struct Columns<'a> {
    names: &'a [&'a str],
    plain: Vec<String>,
    /// By column, its first value in the sample.
    first: Vec<&'a str>,
    sample: &'a [Row<'a>],
    shape: &'a Shape,
}

impl Columns<'_> {
    fn activity(&self, reading: &Reading<'_>) -> Result<Vec<u32>> {
        let given = reading.options.activity.as_slice();
        if !given.is_empty() {
            return self.find_all("activity", given);
        }
        let symbols = self.with_flexfringe_role("symb");
        let found = match self.shape.format {
            Format::Otlp => self.exact("name"),
            _ if !symbols.is_empty() => return Ok(symbols),
            _ => self.best(names::ACTIVITY).or_else(|| self.best(names::PAGE)),
        };
        found
            .map(|column| vec![column])
            .ok_or_else(|| self.missing("activity", "names the events", ""))
    }

    fn case(&self, roles: &mut Roles, has_keys: bool, reading: &Reading<'_>) -> Result<()> {
        let given = reading.options.case.as_slice();
        let is_nested = self.shape.is_nested;
        if self.is_none(given) {
            roles.is_one_trace = true;
        } else if !given.is_empty() {
            let found = self.find_all("case", given)?;
            let of_traces = is_nested && found.iter().all(|&column| self.is_of_traces(column));
            *(if of_traces { &mut roles.name } else { &mut roles.case }) = found;
        } else if self.shape.format == Format::Otlp {
            roles.case.extend(self.exact("traceId"));
        } else if is_nested {
            let of_traces = |known: &str| {
                known.split(' ').find_map(|name| {
                    self.position(|column| {
                        self.is_of_traces(column)
                            && self.plain[column as usize]["case".len()..] == *name
                    })
                })
            };
            match (of_traces(names::CASE), self.best(names::CASE)) {
                // The document only wraps a flat list of events.
                (None, Some(column))
                    if self.shape.format != Format::Xes && !self.is_of_traces(column) =>
                {
                    roles.case.push(column);
                }
                (_, _) if self.shape.format == Format::Xes => {
                    roles.name.extend(of_traces("conceptname"))
                }
                (name, _) => roles.name.extend(name.or_else(|| of_traces(names::TRACE_NAME))),
            }
        } else {
            roles.case.extend(self.best(names::CASE));
            if roles.case.is_empty() && !self.with_flexfringe_role("symb").is_empty() {
                roles.case = self.with_flexfringe_role("id");
            }
            roles.is_one_trace = roles.case.is_empty()
                && (reading.in_collection || self.shape.format == Format::Text);
            if roles.case.is_empty() && !roles.is_one_trace && has_keys {
                let none = ", or set it to `none` if the file is one trace";
                return Err(self.missing("case", "says which case an event belongs to", none));
            }
        }
        Ok(())
    }

    fn time(&self, roles: &Roles, reading: &mut Reading<'_>) -> Result<Vec<u32>> {
        let given = reading.options.time.as_slice();
        if self.is_none(given) {
            return Ok(Vec::new());
        } else if !given.is_empty() {
            return self.find_all("time", given);
        } else if self.shape.format == Format::Otlp {
            return Ok(Vec::from_iter(self.exact("timeUnixNano")));
        }
        let holds = |column: u32, test: fn(&str) -> bool| {
            !roles.uses(column) && test(self.first[column as usize])
        };
        let dates = || {
            self.all().filter(|&column| !self.is_of_traces(column) && holds(column, time::is_date))
        };
        let named = self.best(names::TIME).filter(|&column| !roles.uses(column));
        if let Some(standard) = self.best(names::XES_TIME) {
            return Ok(vec![standard]);
        } else if self.shape.format == Format::Xes {
            if let Some(column) = named {
                let message = format!(
                    "events have no time:timestamp, so {} is only an attribute",
                    shown(self.title(column))
                );
                reading.warn(Error::new(message).hint("name it with the `time` option to use it"));
            }
            return Ok(Vec::new());
        }
        let clock = match named {
            Some(column) if holds(column, time::is_time_of_day) => named,
            Some(column) if !is_among(&self.plain[column as usize], names::DATE) => {
                return Ok(vec![column]);
            }
            _ => self.position(|column| {
                holds(column, time::is_time_of_day)
                    && !self.plain[column as usize].contains("duration")
            }),
        };
        let date = self.best(names::DATE).filter(|&column| !roles.uses(column));
        let candidates: Vec<_> =
            date.map_or_else(|| dates().take(JOINED).collect(), |date| vec![date]);
        let title = |column: &u32| self.names[*column as usize];
        match candidates.as_slice() {
            [] => Ok(Vec::from_iter(named)),
            // A date that never changes within a case, such as a birthday, leaves the order as it is.
            &[only] => {
                if date.is_none()
                    && !["time", "date"].iter().any(|word| self.plain[only as usize].contains(word))
                {
                    let message = format!(
                        "the times are taken from {}, which holds dates",
                        shown(title(&only))
                    );
                    reading.warn(
                        Error::new(message)
                            .hint("name their column with the `time` option, or set it to `none`"),
                    );
                }
                let has_clock = self.values(only).any(|value| value.contains(':'));
                Ok([only].into_iter().chain(clock.filter(|_| !has_clock)).collect())
            }
            several => Err(Error::new(format!(
                "cannot tell which of {} holds the time",
                listed(several.iter().map(title))
            ))
            .hint("name it with the `time` option, or set that to `none`")),
        }
    }

    fn label(&self, reading: &Reading<'_>) -> Result<Option<u32>> {
        match reading.options.label.as_slice() {
            given if self.is_none(given) => Ok(None),
            [given, ..] => self.find("label", given).map(Some),
            [] => {
                let of_flexfringe =
                    self.with_flexfringe_role("symb").first().and_then(|_| self.exact("type"));
                let found = self.best("caselabel").or(of_flexfringe);
                Ok(found.filter(|&column| {
                    self.values(column).all(|label| reading.is_positive(label).is_ok())
                }))
            }
        }
    }

    fn lifecycle(&self, roles: &mut Roles, reading: &mut Reading<'_>) -> Result<()> {
        let wanted = match reading.options.lifecycle {
            Lifecycle::All
                if self.shape.format == Format::Otlp
                    && matches!(reading.options.spans, Spans::Both | Spans::All) =>
            {
                Lifecycle::Join
            }
            wanted => wanted,
        };
        match (self.best(names::LIFECYCLE), wanted) {
            (None, Lifecycle::All) => {}
            (None, _) => {
                return Err(Error::new(
                    "the `lifecycle` option needs a column named lifecycle:transition",
                ));
            }
            (Some(column), _) if roles.activity.contains(&column) && wanted == Lifecycle::All => {}
            (Some(_), Lifecycle::All) => reading.detail("lifecycle", "all events"),
            (Some(column), Lifecycle::Join) => {
                reading.detail("lifecycle", "joined to the activity");
                roles.activity.push(column);
            }
            (Some(column), Lifecycle::Only(transition)) => {
                reading.detail("lifecycle", format!("only {transition}"));
                roles.only = Some((column, transition));
            }
        }
        Ok(())
    }

    fn all(&self) -> std::ops::Range<u32> {
        0..self.names.len() as u32
    }

    fn position(&self, test: impl Fn(u32) -> bool) -> Option<u32> {
        self.all().find(|&column| test(column))
    }

    fn exact(&self, name: &str) -> Option<u32> {
        self.position(|column| self.names[column as usize] == name)
    }

    /// The column with the earliest of the `known` names, among those that are not all blank if any is.
    fn best(&self, known: &str) -> Option<u32> {
        let mut found = known
            .split(' ')
            .filter_map(|name| self.position(|column| self.plain[column as usize] == name));
        found
            .clone()
            .find(|&column| !self.first[column as usize].is_empty())
            .or_else(|| found.next())
    }

    fn values(&self, column: u32) -> impl Iterator<Item = &str> {
        self.sample.iter().map(move |row| row.get(column)).filter(|value| !value.is_empty())
    }

    fn is_of_traces(&self, column: u32) -> bool {
        self.names[column as usize].starts_with(TRACE_PREFIX)
    }

    /// A column's name as the file has it.
    fn title(&self, column: u32) -> &str {
        let name = self.names[column as usize];
        name.strip_prefix(TRACE_PREFIX).filter(|_| self.shape.is_nested).unwrap_or(name)
    }

    /// FlexFringe heads a column `role` or `role:name`.
    fn with_flexfringe_role(&self, role: &str) -> Vec<u32> {
        let has_role = |column: &u32| self.names[*column as usize].split(':').next() == Some(role);
        self.all().filter(has_role).take(JOINED).collect()
    }

    fn is_none(&self, given: &[String]) -> bool {
        given == ["none"] && self.exact("none").is_none()
    }

    fn find_all(&self, option: &str, given: &[String]) -> Result<Vec<u32>> {
        let classifier = self.shape.classifiers.iter().find(|(name, _)| given == [name.as_str()]);
        let names = classifier.map_or(given, |(_, keys)| keys);
        names.iter().map(|name| self.find(option, name)).collect()
    }

    fn find(&self, option: &str, name: &str) -> Result<u32> {
        let of_traces = format!("{TRACE_PREFIX}{name}");
        let mut spellings = [name, &of_traces];
        if self.shape.is_nested && matches!(option, "case" | "label") {
            spellings.reverse();
        }
        let loosely = |name: &&str| {
            let wanted = plain(name);
            self.position(|column| !wanted.is_empty() && self.plain[column as usize] == wanted)
        };
        let found = spellings.iter().find_map(|name| self.exact(name));
        found.or_else(|| spellings.iter().find_map(loosely)).ok_or_else(|| {
            let titles = self.all().map(|column| self.title(column));
            let titles = titles.chain(self.shape.classifiers.iter().map(|(name, _)| name.as_str()));
            let hint = match nearest(name, titles.clone()) {
                Some(near) => format!("did you mean {}?", shown(near)),
                None => format!("it has {}", listed(titles)),
            };
            Error::new(format!(
                "the `{option}` option names {}, which the log does not have",
                shown(name)
            ))
            .hint(hint)
        })
    }

    fn missing(&self, option: &str, purpose: &str, more: &str) -> Error {
        let noun = match self.shape.format {
            Format::Csv | Format::Parquet => "column",
            Format::Text => "group",
            _ => "key",
        };
        let titles = listed(self.all().map(|column| self.title(column)));
        let hint = match self.names {
            [] => format!("it has no {noun}s"),
            [_] if self.shape.format == Format::Csv && option == "activity" => {
                "for a table, give the `activity` option or the `separator` option; for raw text, the `pattern` option; for an event a line, set the `format` option to `texada`".into()
            }
            _ => format!("name one of {titles} with the `{option}` option{more}"),
        };
        Error::new(format!("cannot tell which {noun} {purpose}")).hint(hint)
    }
}
