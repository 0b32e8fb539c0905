//! Excel workbooks. One sheet is read, as a table.

use std::collections::BTreeMap;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use spoor_model::limits;

use super::header::{Header, TITLE_ROWS};
use crate::calendar::seconds;
use crate::cells::trimmed;
use crate::error::{Error, Result, listed, shown};
use crate::open::Seekable;
use crate::options::Options;
use crate::panics::catch_panic;
use crate::pipeline::Pipeline;
use crate::schema::Shape;

type Workbook = Xlsx<Box<dyn Seekable>>;

/// The most sheets that are searched for the log.
const SHEETS: usize = 100;

pub(crate) fn read(file: Box<dyn Seekable>, pipeline: &mut Pipeline) -> Result<()> {
    catch_panic(|| read_sheet(file, pipeline))
        .unwrap_or_else(|| Err(damaged("a cell cannot be read")))
}

fn read_sheet(file: Box<dyn Seekable>, pipeline: &mut Pipeline) -> Result<()> {
    let (mut workbook, options) = (Xlsx::new(file).map_err(refused)?, &pipeline.log.options);
    let sheet = choose_sheet(&mut workbook, options)?;
    let (lines, first_rows) = first_rows(&mut workbook, &sheet)?;
    let found =
        Header::find(&first_rows, options).ok_or_else(|| Error::new("the sheet is empty"))?;
    let (header, header_line) = match options.has_header {
        Some(false) => (Header::numbered(&first_rows)?, 0),
        _ => (Header::new(first_rows[found.index].clone())?, lines[found.index]),
    };
    pipeline.log.notes.detail("sheet", &sheet);
    if header_line > 1 {
        pipeline.log.notes.detail("header", format!("row {header_line}"));
    }
    pipeline.shape = Shape::sheet();
    let mut merged = workbook.merge_cells_by_sheet_name(&sheet).map_err(refused)?;
    merged.retain(|range| range.start.0 >= header_line && range.end.0 > range.start.0);
    merged.sort_by_key(|range| std::cmp::Reverse(range.start));
    // For each column with a vertically merged cell, the cell's last row and its value.
    let mut carried = BTreeMap::new();
    let mut rows = header.rows(&|_| true);
    each_row(&mut workbook, &sheet, |line, cells| {
        while let Some(Dimensions { start, end }) = merged.pop_if(|range| range.start.0 < line) {
            let value = cells.get(start.1 as usize).filter(|_| start.0 + 1 == line);
            carried.extend(value.map(|value| (start.1 as usize, (end.0, value.clone()))));
        }
        carried.retain(|_, (last, _)| *last >= line - 1);
        if line > header_line {
            // A sheet leaves out the blank cells at a row's end.
            cells.resize(cells.len().max(header.names.len()), String::new());
            let cell =
                |index| carried.get(&index).map_or(&cells[index], |(_, value)| value).as_str();
            rows.add(line, cells.len(), cell);
            pipeline.take_if_full(&mut rows.table)?;
        }
        Ok(true)
    })?;
    pipeline.take(&mut rows.table)
}

/// Picks the sheet that the options name. Otherwise it picks the only sheet whose header names
/// roles, or else the only sheet with rows.
fn choose_sheet(workbook: &mut Workbook, options: &Options) -> Result<String> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(name) = &options.sheet {
        let found = sheets.iter().find(|sheet| sheet.name.to_lowercase() == name.to_lowercase());
        return found.map(|sheet| sheet.name.clone()).ok_or_else(|| {
            Error::new(format!("the workbook has no sheet {}", shown(name)))
                .hint(format!("it has {}", listed(sheets.iter().map(|sheet| &sheet.name))))
        });
    }
    let mut filled = Vec::new();
    for sheet in
        sheets.into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible).take(SHEETS)
    {
        let header = Header::find(&first_rows(workbook, &sheet.name)?.1, options);
        filled.extend(header.map(|header| (sheet.name, header.score >= 2)));
    }
    if filled.iter().any(|(_, is_log)| *is_log) {
        filled.retain(|(_, is_log)| *is_log);
    }
    match &filled[..] {
        [] => Err(Error::new("the workbook is empty")),
        [(name, _)] => Ok(name.clone()),
        _ => Err(Error::new(format!(
            "cannot tell which of the sheets {} holds the log",
            listed(filled.iter().map(|it| &it.0))
        ))
        .hint("name it with the `sheet` option")),
    }
}

fn first_rows(workbook: &mut Workbook, sheet: &str) -> Result<(Vec<u32>, Vec<Vec<String>>)> {
    let (mut lines, mut rows) = (Vec::new(), Vec::new());
    each_row(workbook, sheet, |line, cells| {
        lines.push(line);
        rows.push(cells.clone());
        Ok(rows.len() < TITLE_ROWS)
    })?;
    Ok((lines, rows))
}

/// Calls `each` with the number and the cells of every non-empty row, until it returns false.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut each: impl FnMut(u32, &mut Vec<String>) -> Result<bool>,
) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(refused)?;
    let (mut row, mut cells) = (0, Vec::new());
    loop {
        let cell = reader.next_cell().map_err(refused)?;
        if !cells.is_empty() && cell.as_ref().is_none_or(|cell| cell.get_position().0 != row) {
            if !each(row.saturating_add(1), &mut cells)? {
                return Ok(());
            }
            cells.clear();
        }
        let Some(cell) = cell else { return Ok(()) };
        let ((number, column), text) = (cell.get_position(), text(cell.get_value()));
        if column as usize >= limits::COLUMNS {
            return Err(Error::too_many_columns());
        } else if !text.is_empty() {
            cells.resize(cells.len().max(column as usize + 1), String::new());
            (row, cells[column as usize]) = (number, text);
        }
    }
}

/// A cell's value, ignoring its display format. A duration is in seconds.
fn text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        // Excel keeps 15 digits, and any more are rounding noise.
        DataRef::Float(number) if number.fract() != 0.0 => {
            format!("{number:.14e}").parse().unwrap_or(*number).to_string()
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::SharedString(text) => trimmed(text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            trimmed(text).into()
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if time.is_duration() => {
            seconds(i128::from((time.as_f64() * 86_400_000.0).round() as i64) * 1_000_000)
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let clock = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
            match clock.trim_end_matches(".000") {
                clock if time.as_f64() < 1.0 => clock.into(),
                "00:00:00" => date,
                clock => format!("{date} {clock}"),
            }
        }
    }
}

fn refused(error: XlsxError) -> Error {
    damaged(&error.to_string())
}

fn damaged(reason: &str) -> Error {
    Error::new(format!("this workbook is damaged: {reason:.200}"))
}
