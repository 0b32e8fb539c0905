//! Converts spans and log records to [`Rows`], in the order of their steps.

use std::sync::Arc;

use spoor_model::Budget;

use super::context::Context;
use super::line_map::LineMap;
use super::output::Parsed;
use super::position::{Progress, SeriesState};
use super::rows::RowsBuilder;
use super::span_buffer::BufferedItem;
use super::update::Rows;
use crate::builder::LogBuilder;
use crate::error::{Error, Result, shown};
use crate::notes::Notes;
use crate::options::Options;
use crate::readers::spans::{Spans, table_of};
use crate::schema::Schema;
use crate::table::Table;

pub(super) fn rows_of(
    entries: Vec<BufferedItem>,
    series: &mut SeriesState,
    context: &mut Context,
) -> Result<Rows> {
    if entries.is_empty() {
        return Ok(Rows::default());
    }
    let (items, origins): (Vec<_>, Vec<_>) =
        entries.into_iter().map(|entry| (entry.item, entry.origin)).unzip();
    let (place, options) = (LineMap::Scattered(&origins), Arc::clone(&context.options));
    let mut log = LogBuilder::new(Arc::clone(&options), Budget::default());
    log.notes = Notes::new(true);
    let mut table = table_of(items, &mut log).map_err(|error| place.locate(error))?;
    add_named_keys(&mut table, &options, &mut log.notes)?;
    // The format fixes the columns' roles, so every batch of spans gets the same schema.
    let (schema, table) =
        Schema::choose(table, Spans::shape(&log), &options, context.is_collection, &mut log.notes)
            .map_err(|error| place.locate(error))?;
    context.shared.convention.observe(&table, &schema, &mut log.notes);
    log.notes.finish();
    log.notes.details.retain(|(name, _)| name != "skipped rows");
    context.note_details(std::mem::take(&mut log.notes.details));
    log.notes.warnings.into_iter().for_each(|warning| context.warn(place.locate(warning)));
    let parsed = Parsed { table, schema: &schema, header: None, separators: 0, place };
    RowsBuilder { series, progress: &mut Progress::default(), context }.sorted_rows(parsed)
}

/// Whether two keys differ only in letter case and punctuation.
pub(super) fn is_same_key(one: &str, other: &str) -> bool {
    let plain = |key: &str| key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    plain(one) == plain(other)
}

/// Adds a blank column for each key that an option names and these rows lack, as other rows may
/// have the key.
fn add_named_keys(table: &mut Table, options: &Options, notes: &mut Notes) -> Result<()> {
    let from_patterns = options.events.iter().flat_map(|kinds| &kinds.patterns);
    let groups: Vec<_> = from_patterns.flat_map(|it| it.1.capture_names().flatten()).collect();
    for key in options.case.iter().chain(&options.activity).filter(|key| *key != "none") {
        if !table.names().iter().chain(groups.iter().copied()).any(|it| is_same_key(it, key)) {
            table.column(key)?;
            notes.warn(Error::new(format!("some events have no key {}", shown(key))).at(1));
        }
    }
    Ok(())
}
