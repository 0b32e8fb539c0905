//! The second stage of reading: the role of each column. It is inferred from the first rows of a
//! file, and does not change after that.

mod columns;
mod names;
mod reshape;
mod roles;
mod shape;
mod time;

use std::sync::Arc;

use columns::Columns;
pub(crate) use columns::not_found;
pub(crate) use names::{has_role, header_score, is_activity, is_case, is_time};
use reshape::{Edges, Matcher};
pub(crate) use roles::{Activity, Cases};
pub(crate) use shape::{MESSAGE, Shape};

use crate::error::Result;
use crate::notes::Notes;
use crate::options::{Lifecycle, Options};
use crate::table::Table;
use crate::time::TimeParser;

pub(crate) struct Schema {
    pub(crate) options: Arc<Options>,
    pub(crate) shape: Shape,
    pub(crate) cases: Cases,
    pub(crate) activity: Activity,
    pub(crate) clock: TimeParser,
    pub(crate) label: Option<String>,
    /// The column that breaks ties in time.
    pub(crate) sorting: Option<String>,
    /// The lifecycle column, and the only transition to keep.
    pub(crate) only: Option<(String, &'static str)>,
    /// The keys that an option names but the first rows lack, each with the option's name.
    pub(crate) unseen: Vec<(&'static str, String)>,
    matcher: Option<Matcher>,
    edges: Option<Edges>,
}

impl Schema {
    /// Infers the schema from the `first` rows, and returns it with them [reshaped](Self::reshape).
    pub(crate) fn choose(
        first: Table,
        shape: Shape,
        options: &Arc<Options>,
        in_collection: bool,
        notes: &mut Notes,
    ) -> Result<(Self, Table)> {
        let matcher = Matcher::choose(&first, &shape, options)?;
        let table = Matcher::apply(matcher.as_ref(), first, options)?;
        let columns = Columns::new(&table, &shape, options);
        let mut activity = match &matcher {
            Some(_) => Activity::Columns(vec![Matcher::COLUMN.into()]),
            None => roles::activity(&columns)?,
        };
        let is_signals = matches!(activity, Activity::Signals(_));
        let cases = roles::cases(&columns, in_collection || is_signals)?;
        let taken: Vec<_> =
            cases.columns().iter().chain(activity.columns().first()).cloned().collect();
        let mut times = time::choose(&columns, &taken, notes)?;
        let label = roles::label(&columns)?;
        let (mut only, mut edges) = (None, None);
        let lifecycle = match options.lifecycle {
            Lifecycle::All if shape.joins_lifecycle => Lifecycle::Join,
            wanted => wanted,
        };
        let mut transitions = columns.best(names::LIFECYCLE).map(String::from);
        if transitions.is_none() && lifecycle != Lifecycle::All && columns.are_known() {
            edges = Some(Edges::new(time::start_and_end(&columns, &taken, &times)?));
            transitions = Some(Edges::TRANSITION.into());
        }
        let described = [
            ("case", cases.columns()),
            ("activity", activity.columns()),
            ("time", edges.as_ref().map_or(&times[..], Edges::columns)),
            ("label", label.as_slice()),
        ];
        for (role, chosen) in described.into_iter().filter(|(_, chosen)| !chosen.is_empty()) {
            let titles: Vec<_> = chosen.iter().map(|name| columns.title(name)).collect();
            notes.detail(role, titles.join(" + "));
        }
        let is_in_name = transitions.as_ref().is_some_and(|it| activity.columns().contains(it));
        match (transitions, lifecycle, &mut activity) {
            (Some(column), Lifecycle::Join, Activity::Columns(names)) => {
                notes.detail("lifecycle", "joined to the activity");
                names.push(column);
            }
            (Some(column), Lifecycle::Only(transition), _) => {
                notes.detail("lifecycle", format!("only {transition}"));
                only = Some((column, transition));
            }
            (Some(_), ..) if !is_in_name => {
                notes.detail("lifecycle", "all events");
            }
            _ => {}
        }
        let (sorting, unseen) =
            (columns.best(names::SORTING).map(String::from), columns.into_unseen());
        let table = Edges::apply(edges.as_ref(), table)?;
        if let Some(edges) = &edges {
            times = vec![edges.time().into()];
        }
        let clock = TimeParser::new(times, &table, options);
        let options = Arc::clone(options);
        let schema = Self {
            options,
            shape,
            cases,
            activity,
            clock,
            label,
            sorting,
            only,
            unseen,
            matcher,
            edges,
        };
        Ok((schema, table))
    }

    /// Makes a row for each step, with the columns that the roles name.
    pub(crate) fn reshape(&self, table: Table) -> Result<Table> {
        Edges::apply(
            self.edges.as_ref(),
            Matcher::apply(self.matcher.as_ref(), table, &self.options)?,
        )
    }

    /// Whether [`Self::reshape`] reads this column.
    pub(crate) fn reshapes_by(&self, column: &str) -> bool {
        let matched = self.matcher.iter().flat_map(Matcher::columns);
        matched.chain(self.edges.iter().flat_map(Edges::columns)).any(|name| name == column)
    }

    /// Whether a column is consumed by a role, and so is not an attribute.
    pub(crate) fn uses(&self, column: &str) -> bool {
        let roles = [
            self.cases.columns(),
            &self.clock.columns,
            self.label.as_slice(),
            self.sorting.as_slice(),
        ];
        let mut used = roles.into_iter().flatten().chain(self.activity.columns().first());
        column.is_empty()
            || used.any(|name| name == column)
            || self.is_late_time(column)
            || self.shape.is_raw && column == MESSAGE
    }

    /// Whether steps are made from this column.
    pub(crate) fn reads(&self, column: &str) -> bool {
        let is_activity = match &self.activity {
            Activity::Columns(names) => names.iter().any(|name| name == column),
            Activity::Signals(_) => true,
        };
        is_activity || self.uses(column) || self.only.as_ref().is_some_and(|it| it.0 == column)
    }

    /// Whether `key` holds the times of a log whose first events had none.
    pub(crate) fn is_late_time(&self, key: &str) -> bool {
        let may_come = !self.shape.has_header && self.clock.columns.is_empty();
        may_come
            && self.options.time.is_empty()
            && self.shape.time.map_or(is_time(key), |it| it == key)
    }
}
