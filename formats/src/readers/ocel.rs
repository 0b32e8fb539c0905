//! Object-centric event logs, OCEL 1.0 and 2.0. The `case` option names a type of object. Each
//! object of that type is a case, with the events that refer to it.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use spoor_model::Nanos;
use spoor_model::number::is_missing;
use spoor_model::spelling::TRACE_PREFIX;

use super::csv::{self, Layout};
use super::head::{Fit, Head};
use crate::cells::plain;
use crate::error::{Error, Result, listed, shown};
use crate::json::{Kind, Object, Value, each_value, flatten, opens_json};
use crate::open::Input;
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::schema::is_case;
use crate::table::{Table, TextColumn};
use crate::time::instant;

/// The prefixes of the names of a table's object columns.
const PREFIXES: [&str; 2] = ["ocel:type:", "ot:"];

const ACTIVITY: &str = "ocel:activity";
const TIME: &str = "ocel:timestamp";

struct Event<'v> {
    line: u32,
    activity: Cow<'v, str>,
    time: Cow<'v, str>,
    /// The ids of the objects that the event refers to.
    objects: Vec<Cow<'v, str>>,
    attributes: Object<'v>,
}

/// One of the log's objects.
struct Entity<'v> {
    kind: Cow<'v, str>,
    /// Sorted by name, and then by time.
    attributes: Vec<Attribute<'v>>,
}

struct Attribute<'v> {
    name: Cow<'v, str>,
    /// The time from which the object has this value.
    since: Option<Nanos>,
    value: Value<'v>,
}

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let Head { object, options, .. } = head;
    let is_second = object.has("objects", Kind::Array)
        && ["objectTypes", "eventTypes"].iter().any(|it| object.get(it).is_some());
    let has_objects = || {
        let columns = Layout::find(head.text, options).cells;
        let types: Vec<_> = columns.iter().filter_map(|name| object_type(name)).collect();
        // If some other column is the case, the file is read as an ordinary table.
        let is_other = match &options.case[..] {
            [] => columns.iter().any(|name| is_case(name)),
            given => given.iter().any(|case| {
                case == "none" || columns.contains(case) && object_type(case).is_none()
            }),
        };
        !types.is_empty() && !is_other
    };
    Fit::sure_if(
        is_second || object.get("ocel:events").is_some() || object.0.is_empty() && has_objects(),
    )
}

pub(crate) fn read(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    if !opens_json(input.rest()) {
        return read_table(input, pipeline);
    }
    let mut table = Table::default();
    (pipeline.shape.activity, pipeline.shape.time) = (Some(ACTIVITY), Some(TIME));
    each_value(input, false, |value| read_document(&Object::new(value?)?, &mut table, pipeline))?;
    pipeline.take(&mut table)
}

fn object_type(column: &str) -> Option<&str> {
    PREFIXES.iter().find_map(|prefix| column.strip_prefix(prefix))
}

/// The object type among `types` that the `case` option names.
fn chosen_type<'t>(types: impl Iterator<Item = &'t str>, options: &Options) -> Result<&'t str> {
    let mut types: Vec<_> = types.collect();
    types.sort_unstable();
    types.dedup();
    let hint = format!("set the `case` option to one of {}", listed(&types));
    let [given] = &options.case[..] else {
        return Err(
            Error::new("this is an OCEL log, whose cases are the objects of one type").hint(hint)
        );
    };
    let given = object_type(given).unwrap_or(given);
    let found =
        types.iter().find(|&&it| it == given).or(types.iter().find(|it| plain(it) == plain(given)));
    found.copied().ok_or_else(|| {
        Error::new(format!("the log has no objects of the type {}", shown(given))).hint(hint)
    })
}

fn read_document(log: &Object<'_>, table: &mut Table, pipeline: &mut Pipeline) -> Result<()> {
    let (entities, options) = (entities(log)?, Arc::clone(&pipeline.log.options));
    let kind = chosen_type(entities.values().map(|entity| &*entity.kind), &options)?;
    each_event(log, |event| {
        let mut seen = HashSet::new();
        for id in event.objects.iter().filter(|&id| seen.insert(id)) {
            let Some(entity) = entities.get(&**id).filter(|it| it.kind == kind) else { continue };
            table.start_row(event.line);
            table.set(&options.case[0], id)?;
            table.set(ACTIVITY, &event.activity)?;
            table.set(TIME, &event.time)?;
            flatten("", &event.attributes.0, &mut |name, value| table.set(name, &value.text()))?;
            entity.describe(instant(&event.time), table)?;
            pipeline.take_if_full(table)?;
        }
        Ok(())
    })
}

/// Version 1.0 keeps its events in an object, and 2.0 in a list.
fn each_event<'v>(log: &Object<'v>, mut each: impl FnMut(Event<'v>) -> Result<()>) -> Result<()> {
    if let Some(events) = log.get("ocel:events") {
        return events.each_member(|_, event| {
            let (line, event) = (event.line(), Object::new(event)?);
            each(Event {
                line,
                activity: event.text(ACTIVITY),
                time: event.text(TIME),
                objects: event.get("ocel:omap").map_or(Ok(Vec::new()), texts)?,
                attributes: event.object("ocel:vmap")?,
            })
        });
    }
    log.each("events", |event, line| {
        let attributes = attributes(&event)?.into_iter().map(|it| (it.name, it.value));
        each(Event {
            line,
            activity: event.text("type"),
            time: event.text("time"),
            objects: event.list("relationships", |to, _| Ok(to.text("objectId")))?,
            attributes: Object(attributes.collect()),
        })
    })
}

fn texts(list: Value<'_>) -> Result<Vec<Cow<'_, str>>> {
    let mut texts = Vec::new();
    list.each_element(|element| {
        texts.push(element.text());
        Ok(())
    })?;
    Ok(texts)
}

/// The objects, by id.
fn entities<'v>(log: &Object<'v>) -> Result<HashMap<Cow<'v, str>, Entity<'v>>> {
    let mut entities = HashMap::new();
    for (id, object) in log.object("ocel:objects")?.0 {
        let object = Object::new(object)?;
        let values = object.object("ocel:ovmap")?.0.into_iter();
        let attributes = values.map(|(name, value)| Attribute { name, since: None, value });
        let kind = object.text("ocel:type");
        entities.insert(id, Entity { kind, attributes: attributes.collect() });
    }
    log.each("objects", |object, _| {
        let mut attributes = attributes(&object)?;
        attributes.sort_by(|a, b| (&a.name, a.since).cmp(&(&b.name, b.since)));
        entities.insert(object.text("id"), Entity { kind: object.text("type"), attributes });
        Ok(())
    })?;
    Ok(entities)
}

/// The attributes of an event or an object in version 2.0.
fn attributes<'v>(owner: &Object<'v>) -> Result<Vec<Attribute<'v>>> {
    let listed = owner.list("attributes", |it, _| {
        let (name, since) = (it.text("name"), instant(&it.text("time")));
        Ok(it.get("value").map(|value| Attribute { name, since, value }))
    })?;
    Ok(listed.into_iter().flatten().collect())
}

impl Entity<'_> {
    /// Adds the object's attributes to the last row. An attribute's first value goes to the case.
    /// If it has changed by `now`, the current value goes to the step.
    fn describe(&self, now: Option<Nanos>, table: &mut Table) -> Result<()> {
        for values in self.attributes.chunk_by(|a, b| a.name == b.name) {
            let (first, later) = (&values[0], &values[1..]);
            table.set(&format!("{TRACE_PREFIX}{}", first.name), &first.value.text())?;
            if let Some(changed) = later[..later.partition_point(|it| it.since <= now)].last() {
                table.set(&changed.name, &changed.value.text())?;
            }
        }
        Ok(())
    }
}

fn read_table(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    let options = &pipeline.log.options;
    let columns = Layout::find(&String::from_utf8_lossy(input.rest()), options).cells;
    let kind = chosen_type(columns.iter().filter_map(|name| object_type(name)), options)?;
    let column =
        columns.iter().find(|name| object_type(name) == Some(kind)).cloned().unwrap_or_default();
    let case = options.case[0].clone();
    csv::read_with(input, pipeline, move |parser, chunk, _| {
        let table = parser.table(chunk, &|_| true)?;
        let (mut rows, mut ids) = (Vec::new(), TextColumn::default());
        let (cells, activities) = (table.texts(&[&column], ""), table.texts(&["activity"], ""));
        // In OCEL 2.0, rows without an activity, or with `o2o`, only describe objects.
        let is_event = |row: u32| {
            column.starts_with(PREFIXES[0]) || !matches!(activities.get(row), "" | "o2o")
        };
        for (row, cell) in cells.iter().filter(|&(row, _)| is_event(row)) {
            let (mut seen, all) = (HashSet::new(), object_ids(cell, &column));
            for id in all.into_iter().filter(|&id| !id.is_empty() && seen.insert(id)) {
                ids.push(rows.len() as u32, id);
                rows.push(row);
            }
        }
        let mut table = table.repeat_rows(&rows);
        table.set_texts(&case, ids)?;
        Ok(table)
    })
}

/// The ids in a cell such as `['i1', 'i2']`, or in OCEL 2.0 `i1#packed/i2{"weight": 2}`.
fn object_ids<'c>(cell: &'c str, column: &str) -> Vec<&'c str> {
    let (separator, inside) =
        match cell.strip_prefix(['[', '{']).and_then(|it| it.strip_suffix([']', '}'])) {
            Some(inside) => (',', inside),
            None if column.starts_with(PREFIXES[0]) => {
                return Vec::from_iter((!is_missing(cell)).then_some(cell));
            }
            None => ('/', cell),
        };
    let mut closer = None;
    let parts = inside.split(|c| {
        closer = match (closer, c) {
            (None, '\'' | '"') if separator == ',' => Some(c),
            (None, '{') => Some('}'),
            _ => closer.filter(|&closer| closer != c),
        };
        c == separator && closer.is_none()
    });
    let id = |part: &'c str| match separator {
        ',' => part.trim().trim_matches(['\'', '"']),
        _ => part.split(['#', '{']).next().unwrap_or(part).trim(),
    };
    parts.map(id).collect()
}
