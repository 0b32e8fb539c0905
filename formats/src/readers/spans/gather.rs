//! Collects the spans of some files, and converts them to rows once all their parents are known.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{DurationNanosecondArray, Int64Array};
use hashbrown::HashMap;
use spoor_model::{Names, Nanos};

use super::span::{Signal, Span, normal_id};
use super::tree::{Node, positions};
use crate::builder::LogBuilder;
use crate::calendar::seconds;
use crate::error::{Error, Result};
use crate::json::{Kind, Object, each_value};
use crate::open::Input;
use crate::options::SpanSteps;
use crate::schema::Shape;
use crate::table::{RowKind, Table, TextColumn};

const TRACE: &str = "traceId";
const NAME: &str = "name";
const TIME: &str = "timeUnixNano";
const RANK: &str = "_sorting";

pub(crate) const RECORDS_LEFT_OUT: &str = "left out; set the `spans` option to `all` for them";

/// The columns that Spoor fills itself. A span attribute with such a name gets an `attributes.`
/// prefix.
const TAKEN: [&str; 13] = [
    TRACE,
    NAME,
    TIME,
    RANK,
    "kind",
    "status",
    "duration",
    "span",
    "span_id",
    "parent_id",
    "parent",
    "depth",
    "self_time",
];

/// A table, and the step for each of its rows.
type Rows = (Table, Vec<Step>);

#[derive(Default)]
pub(crate) struct Spans {
    files: Vec<(PathBuf, Vec<Rows>)>,
    nodes: Vec<Node>,
    /// The link of each node.
    links: Vec<Link>,
    /// Interned span names, and span ids combined with their trace ids.
    texts: Names,
    by_id: HashMap<u32, usize>,
    has_records: bool,
    is_one_table: bool,
}

struct Step {
    node: usize,
    is_end: bool,
    time: Nanos,
}

struct Link {
    name: u32,
    parent: Option<u32>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Span,
    /// The server half of a shared span, with its id. Its parent is the client half, if present.
    Shared(u32),
    Event,
    Record,
}

impl Spans {
    /// A collector that puts all rows in one table, for a small number of spans.
    pub(super) fn in_one_table() -> Self {
        let mut spans = Self { is_one_table: true, ..Self::default() };
        spans.start_file(PathBuf::new());
        spans
    }

    pub(crate) fn start_file(&mut self, path: PathBuf) {
        self.files.push((path, vec![Default::default()]));
    }

    /// Calls `each` with every object of a JSON file, and with its line.
    pub(super) fn each_object(
        input: &mut Input<'_>,
        log: &mut LogBuilder,
        may_stay_open: bool,
        mut each: impl FnMut(Object<'_>, u32, &mut LogBuilder) -> Result<()>,
    ) -> Result<()> {
        let unfinished = each_value(input, may_stay_open, |value| match value {
            Ok(list) if list.kind() == Kind::Array => {
                list.each_element(|value| each(Object::new(value)?, value.line(), log))
            }
            Ok(value) => each(Object::new(value)?, value.line(), log),
            Err(error) => log.notes.bad_row(error),
        })?;
        unfinished.into_iter().for_each(|warning| log.notes.warn(warning));
        Ok(())
    }

    /// Adds a span in a format that requires a trace id.
    pub(super) fn add(&mut self, span: Span<'_>, log: &mut LogBuilder) -> Result<()> {
        match span.check_trace() {
            Ok(()) => self.add_in_any_trace(span, log),
            Err(error) => log.notes.bad_row(error),
        }
    }

    pub(super) fn add_in_any_trace(
        &mut self,
        mut span: Span<'_>,
        log: &mut LogBuilder,
    ) -> Result<()> {
        let wanted = log.options.spans;
        if span.name.trim().is_empty() {
            span.name = "unknown".into();
        }
        if span.end < span.start && span.end.is_some() {
            let message = "a span ends before it starts; it is taken to end at its start";
            log.notes.warn(Error::new(message).at(span.line));
            span.end = span.start;
        }
        if let Err(error) = span.check_times(wanted) {
            return log.notes.bad_row(error);
        }
        let edges = span.edges(wanted);
        let node = self.node(&span, Role::Span, log)?;
        let duration =
            span.end.zip(span.start).map_or(String::new(), |(end, start)| seconds(end - start));
        let has_both = edges.len() == 2;
        for (edge, time) in edges {
            let transition = if has_both { edge } else { "" };
            let cells = [
                ("kind", &*span.kind),
                ("status", &*span.status),
                ("duration", &duration),
                ("lifecycle:transition", transition),
            ];
            let step = Step { node, is_end: edge == "end", time: time.unwrap_or(0) };
            self.row(&span, step, &cells, log)?;
        }
        if wanted != SpanSteps::All && !span.events.is_empty() {
            log.notes.detail("span events", "left out; set the `spans` option to `all` for them");
            return Ok(());
        }
        for event in std::mem::take(&mut span.events) {
            let event = Span { trace: span.trace.clone(), ..event };
            if let Some(own) = self.moment(&event, Role::Event, &[("span", &span.name)], log)? {
                self.nodes[own].parent = Some(node);
            }
        }
        Ok(())
    }

    pub(super) fn add_signal(
        &mut self,
        signal: Signal,
        span: Span<'_>,
        log: &mut LogBuilder,
    ) -> Result<()> {
        if signal == Signal::Span {
            return self.add(span, log);
        }
        self.has_records = true;
        self.moment(&span, Role::Record, &[], log).map(drop)
    }

    /// Adds a span event or a log record, which has a time but no duration. Returns its node.
    fn moment(
        &mut self,
        span: &Span<'_>,
        role: Role,
        cells: &[(&str, &str)],
        log: &mut LogBuilder,
    ) -> Result<Option<usize>> {
        let time = match span.moment() {
            Ok(time) => time,
            Err(error) => return log.notes.bad_row(error).map(|()| None),
        };
        let node = self.node(span, role, log)?;
        self.row(span, Step { node, is_end: false, time }, cells, log).map(|()| Some(node))
    }

    fn node(&mut self, span: &Span<'_>, role: Role, log: &mut LogBuilder) -> Result<usize> {
        let mut key = |id: &str| {
            let id = Some(normal_id(id)).filter(|id| !id.is_empty())?;
            Some(self.texts.intern(&format!("{} {id}", normal_id(&span.trace))))
        };
        let (id, parent, node) = (key(&span.id), key(&span.parent), self.nodes.len());
        let role = id.filter(|_| span.is_shared).map_or(role, Role::Shared);
        if let Some(id) = id.filter(|_| !span.is_shared) {
            self.by_id.entry(id).or_insert(node);
        }
        self.links.push(Link { name: self.texts.intern(&span.name), parent, role });
        let start = span.start.or(span.end).unwrap_or(0);
        self.nodes.push(Node {
            parent: None,
            is_root: role == Role::Span && parent.is_none(),
            start,
            end: span.end.filter(|_| span.start.is_some()),
        });
        log.hold(300).map(|()| node)
    }

    fn row(
        &mut self,
        span: &Span<'_>,
        step: Step,
        cells: &[(&str, &str)],
        log: &mut LogBuilder,
    ) -> Result<()> {
        let tables = &mut self.files.last_mut().expect("a file was started").1;
        if !self.is_one_table && tables.last().is_some_and(|(table, _)| table.is_full()) {
            log.hold(2 << 20)?;
            tables.push(Default::default());
        }
        let (table, steps) = tables.last_mut().expect("a file has a table");
        steps.push(step);
        table.start_row(span.line);
        table.set(TRACE, &normal_id(&span.trace))?;
        table.set(NAME, &span.name)?;
        let ids = [("span_id", &*normal_id(&span.id)), ("parent_id", &*normal_id(&span.parent))];
        for (name, value) in cells.iter().chain(&ids).filter(|(_, value)| !value.is_empty()) {
            table.set(name, value)?;
        }
        span.attributes.0.iter().try_for_each(|(name, value)| match TAKEN.contains(&&**name) {
            true => table.set(&format!("attributes.{name}"), value),
            false => table.set(name, value),
        })
    }

    pub(crate) fn shape(log: &LogBuilder) -> Shape {
        Shape {
            case: Some(TRACE),
            activity: Some(NAME),
            time: Some(TIME),
            keeps_strays: true,
            joins_lifecycle: matches!(log.options.spans, SpanSteps::Both | SpanSteps::All),
            ..Shape::default()
        }
    }

    /// Links the spans, and returns each file with its rows.
    pub(crate) fn finish(mut self, log: &mut LogBuilder) -> Result<Vec<(PathBuf, Vec<Table>)>> {
        self.link();
        let has_spans = self.links.iter().any(|link| link.role != Role::Record);
        let keeps_records = !has_spans || log.options.spans == SpanSteps::All;
        if self.has_records && !keeps_records {
            log.notes.detail("log records", RECORDS_LEFT_OUT);
        }
        let (Self { files, nodes, links, texts, .. }, mut finished) = (self, Vec::new());
        let positions = positions(&nodes);
        let complete = |(mut table, steps): Rows| {
            let [mut parents, mut depths, mut self_times] = <[TextColumn; 3]>::default();
            for (row, &Step { node, .. }) in (0..).zip(&steps) {
                let parent = nodes[node].parent.map_or("", |parent| texts.get(links[parent].name));
                parents.push(row, parent);
                if let Role::Span | Role::Shared(_) = links[node].role {
                    depths.push(row, &positions[node].depth.to_string());
                    self_times.push(row, &positions[node].self_time.map_or(String::new(), seconds));
                } else if links[node].role == Role::Record && !keeps_records {
                    table.set_kind(row as usize, RowKind::Clock);
                }
            }
            let times = steps.iter().map(|step| i64::try_from(step.time).ok());
            let ranks =
                steps.iter().map(|step| positions[step.node].ranks[usize::from(step.is_end)]);
            table.set_array(TIME, Arc::new(DurationNanosecondArray::from_iter(times)))?;
            table.set_array(RANK, Arc::new(Int64Array::from_iter_values(ranks)))?;
            table.set_texts("parent", parents)?;
            table.set_texts("depth", depths)?;
            table.set_texts("self_time", self_times)?;
            Ok(table)
        };
        for (path, tables) in files {
            finished.push((path, tables.into_iter().map(complete).collect::<Result<_>>()?));
        }
        Ok(finished)
    }

    /// Finds each node's parent. The children of a shared span belong to its server half.
    fn link(&mut self) {
        let shared = self.links.iter().enumerate().filter_map(|(node, link)| match link.role {
            Role::Shared(id) => Some((id, node)),
            _ => None,
        });
        let servers: HashMap<_, _> = shared.collect();
        for (node, link) in self.nodes.iter_mut().zip(&self.links) {
            let client = if let Role::Shared(id) = link.role { self.by_id.get(&id) } else { None };
            let named = || link.parent.and_then(|id| servers.get(&id).or(self.by_id.get(&id)));
            node.parent = node.parent.or(client.or_else(named).copied());
        }
    }
}
