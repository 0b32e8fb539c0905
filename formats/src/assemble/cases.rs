//! The cases of a log: their names, labels and attributes.

use hashbrown::HashMap;
use spoor_model::{Names, Nanos, Steps, Time, TraceInfo, ValuesBuilder};

use super::order::CaseExtent;
use crate::builder::LogBuilder;
use crate::cells::composed;
use crate::error::{Error, Result, shown};
use crate::table::NONE;

#[derive(Clone, Default)]
pub(super) struct CaseTable {
    /// In order of first appearance.
    cases: Vec<Case>,
    /// The extent of each case.
    extents: Vec<CaseExtent>,
    names: Names,
    /// For each name, the first case that has it.
    first_named: Vec<u32>,
    /// The trace for events that have no case, and its name.
    of_file: (Option<u32>, String),
    /// The last trace whose bounds the file marked: its number in the file, and its case.
    marked: Option<(String, u32)>,
    /// Maps an attribute and a case to the value's index in `texts`.
    attributes: HashMap<String, HashMap<u32, u32>>,
    texts: Names,
    source: u32,
}

#[derive(Clone, Copy)]
struct Case {
    name: u32,
    source: u32,
    line: u32,
    label: Option<bool>,
}

impl CaseTable {
    pub(super) fn new(file_name: String) -> Self {
        Self { of_file: (None, file_name), ..Self::default() }
    }

    pub(super) fn start_file(&mut self, source: u32) {
        (self.source, self.marked) = (source, None);
    }

    pub(super) fn reserve(&mut self, cases: usize) {
        _ = self.cases.try_reserve(cases);
        _ = self.extents.try_reserve(cases);
        _ = self.first_named.try_reserve(cases);
        self.names.reserve(cases);
    }

    /// Prefetches these names, so that looking them up is faster.
    pub(super) fn prefetch(&self, names: &Names) {
        self.names.prefetch(names.iter());
    }

    pub(super) fn named(&mut self, name: &str, line: u32, log: &mut LogBuilder) -> Result<u32> {
        let id = self.names.intern(name);
        match self.first_named.get(id as usize) {
            Some(&case) if case != NONE => Ok(case),
            _ if is_rounded(name) => Err(Error::new(format!(
                "the case id {} has been rounded, so several cases may share it",
                shown(name)
            ))
            .hint("a spreadsheet does that to long numbers; export the column as text")),
            _ => self.add(id, line, log),
        }
    }

    pub(super) fn of_file(&mut self, line: u32, log: &mut LogBuilder) -> Result<u32> {
        if self.of_file.0.is_none() {
            let id = self.names.intern(&self.of_file.1);
            self.of_file.0 = Some(self.push(id, line, log)?);
        }
        Ok(self.of_file.0.unwrap_or(NONE))
    }

    /// Returns the case of the trace with this `number` in its file. If an earlier file has a case
    /// with the same `name`, the trace continues that case.
    pub(super) fn marked(
        &mut self,
        number: &str,
        name: &str,
        line: u32,
        log: &mut LogBuilder,
    ) -> Result<u32> {
        let id = self.names.intern(&composed(name));
        let earlier = self.first_named.get(id as usize).copied().filter(|&case| {
            !name.is_empty()
                && self.cases.get(case as usize).is_some_and(|it| it.source != self.source)
        });
        let case = match (self.marked.take().filter(|(last, _)| last == number), earlier) {
            (Some((_, case)), _) if !name.is_empty() => {
                self.cases[case as usize].name = id;
                case
            }
            (Some((_, case)), _) | (None, Some(case)) => case,
            (None, None) => self.add(id, line, log)?,
        };
        self.marked = Some((number.into(), case));
        Ok(case)
    }

    /// Adds a case and indexes it by name.
    fn add(&mut self, name: u32, line: u32, log: &mut LogBuilder) -> Result<u32> {
        let case = self.push(name, line, log)?;
        self.first_named.resize(self.names.len(), NONE);
        self.first_named[name as usize] = self.first_named[name as usize].min(case);
        Ok(case)
    }

    fn push(&mut self, name: u32, line: u32, log: &mut LogBuilder) -> Result<u32> {
        log.count_trace(self.names.get(name))?;
        self.cases.push(Case { name, source: self.source, line, label: None });
        self.extents.push(CaseExtent::default());
        Ok(self.cases.len() as u32 - 1)
    }

    /// Adds the rows that have a symbol to their cases' extents. Row numbers start at `first`.
    pub(super) fn count_steps(&mut self, first: u32, cases: &[u32], symbols: &[u32]) {
        for ((row, &case), _) in (first..).zip(cases).zip(symbols).filter(|it| *it.1 != NONE) {
            let extent = &mut self.extents[case as usize];
            *extent = CaseExtent { length: extent.length + 1, last_row: row };
        }
    }

    pub(super) fn extents(&self) -> &[CaseExtent] {
        &self.extents
    }

    pub(super) fn label(&mut self, case: u32, is_positive: bool) -> Result<()> {
        if *self.cases[case as usize].label.get_or_insert(is_positive) == is_positive {
            return Ok(());
        }
        Err(Error::new("this case is labelled both positive and negative")
            .hint("the `label` option must name a column with one value a case, or be `none`"))
    }

    /// Sets an attribute of a case. Returns false if it already has a different value.
    pub(super) fn describe(&mut self, case: u32, attribute: &str, value: &str) -> bool {
        let id = self.texts.intern(&composed(value));
        *self.attributes.entry_ref(attribute).or_default().entry(case).or_insert(id) == id
    }

    /// Ends the adding of cases. Fails if a case id is among the `ids` of other files, and
    /// otherwise adds the ids to them.
    pub(super) fn close(&mut self, ids: Option<&mut Names>, log: &LogBuilder) -> Result<()> {
        self.names.drop_index();
        let named = std::mem::take(&mut self.first_named).into_iter().zip(self.names.iter());
        let Some(ids) = ids else { return Ok(()) };
        let before = ids.len() as u32;
        for (case, name) in named.filter(|&(case, name)| case != NONE && !name.is_empty()) {
            if ids.intern(name) < before {
                let Case { source, line, .. } = self.cases[case as usize];
                let error = Error::new(format!("an earlier file has a case {} too", shown(name)))
                    .hint("set the `files` option to `join` if they are one case, or to `apart`");
                return Err(error.at_place((log.traces.source_numbered(source), line)));
            }
        }
        Ok(())
    }

    /// Appends the cases to `log` as traces. `ends` has the times of each case's first and last
    /// step, and `now` is the latest time in the log.
    pub(super) fn append(
        self,
        steps: Steps,
        ends: &[[Time; 2]],
        now: Option<Nanos>,
        log: &mut LogBuilder,
    ) -> Result<()> {
        let first = log.traces.trace_count();
        for (name, by_case) in self.attributes {
            let (mut by_case, mut values) = (Vec::from_iter(by_case), ValuesBuilder::default());
            by_case.sort_unstable();
            by_case.into_iter().for_each(|(case, id)| values.push(case, self.texts.get(id).into()));
            log.column(&name)?.of_traces.append(first, &values.build());
        }
        let traces = self.cases.iter().enumerate().map(|(index, case)| {
            let [origin, last] = ends.get(index).map_or([None; 2], |ends| ends.map(Time::get));
            let info = TraceInfo {
                name: Some(self.names.get(case.name)),
                label: case.label,
                place: case.line,
                origin,
                silence: now.zip(last).map_or(0, |(now, last)| now - last),
                ..TraceInfo::default()
            };
            (self.extents[index].length, case.source, info)
        });
        log.traces.append(steps, traces);
        Ok(())
    }
}

/// Whether `name` is a long number as a spreadsheet shortens it, such as `7.30002E+12`.
pub(crate) fn is_rounded(name: &str) -> bool {
    let Some(sign) = name.bytes().position(|byte| byte == b'+') else { return false };
    let (digits, exponent) = (name[..sign].strip_suffix(['E', 'e']).unwrap_or(""), &name[sign..]);
    let kept = digits.bytes().filter(u8::is_ascii_digit).count();
    digits.replace(',', ".").parse::<f64>().is_ok_and(|it| it < 10.0)
        && exponent.parse::<usize>().is_ok_and(|exponent| exponent >= kept.max(11))
}
