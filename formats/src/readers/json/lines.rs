//! JSON Lines with an event a line.

use super::layout::Layout;
use crate::error::Result;
use crate::json::{Document, Kind, Members, Value, flatten, without_mark};
use crate::open::Chunk;
use crate::pipeline::Needs;
use crate::table::Table;

/// How many recent layouts are tried on each line.
const LAYOUTS: usize = 8;

struct Events<'n> {
    table: Table,
    needs: Needs<'n>,
    /// Whether each column is needed.
    is_needed: Vec<bool>,
}

pub(crate) fn table(chunk: &Chunk, needs: Needs<'_>) -> Result<Table> {
    let mut events = Events { table: Table::new(chunk.unfinished), needs, is_needed: Vec::new() };
    let document = Document::new(chunk.text()?, chunk.line);
    // The layouts are kept with the most recently used first.
    let (mut layouts, mut cells, mut members) = (Vec::<Layout<'_>>::new(), Vec::new(), Vec::new());
    for (line, text) in chunk.lines_of(document.text()) {
        if let Some(index) =
            layouts.iter().position(|layout| layout.read(text, &mut cells).is_some())
        {
            if index > 0 {
                layouts[..=index].rotate_right(1);
            }
            events.table.start_row(line);
            cells.iter().for_each(|&(column, text)| events.table.push(column, text));
        } else if document.members(without_mark(text), &mut members).is_ok() {
            let layout = Layout::of(text, &events.add(line, &members)?);
            // A layout that cannot read its own line would only evict useful layouts.
            if layout.read(text, &mut cells).is_some() {
                layouts.truncate(LAYOUTS - 1);
                layouts.insert(0, layout);
            }
        } else {
            match Document::new(without_mark(text), line).whole() {
                Ok(list) if list.first_kind() == Some(Kind::Object) => {
                    list.each_element(|element| events.add_any(line, Ok(element)))?;
                }
                value => events.add_any(line, value)?,
            }
        }
    }
    Ok(events.table)
}

impl Events<'_> {
    /// Adds a row. Returns the source text of each value, with its column if the column is needed.
    fn add<'v>(&mut self, line: u32, members: &Members<'v>) -> Result<Vec<(&'v str, Option<u32>)>> {
        let mut values = Vec::with_capacity(members.len());
        self.table.start_row(line);
        let mut cell = |name: &str, value: Value<'v>| {
            let column = self.table.needed_column(name, &mut self.is_needed, self.needs)?;
            column.into_iter().for_each(|column| self.table.push(column, &value.text()));
            values.push((value.as_written(), column));
            Ok(())
        };
        flatten("", members, &mut cell).map_err(|error| error.at(line))?;
        Ok(values)
    }

    fn add_any(&mut self, line: u32, value: Result<Value<'_>>) -> Result<()> {
        match value.and_then(Value::members) {
            Ok(members) => _ = self.add(line, &members)?,
            Err(error) => self.table.bad_rows.push(error),
        }
        Ok(())
    }
}
