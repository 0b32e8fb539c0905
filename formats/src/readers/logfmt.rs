//! logfmt: a line of `key=value` pairs for each event.

use std::borrow::Cow;

use super::head::{Fit, Head};
use crate::error::{Error, Result, shown};
use crate::open::{Chunk, Input, last_line_end};
use crate::pipeline::{Needs, Pipeline};
use crate::schema::Shape;
use crate::table::Table;

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    // Without a message key, the `events` option is meant for the raw lines instead.
    let has_message = || {
        head.options.events.is_none()
            || !head.options.activity.is_empty()
            || ["msg=", "message="].iter().any(|it| head.first_line().contains(it))
    };
    Fit::likely_if(
        2 * head.lines().filter(|it| is_pairs(it)).count() > head.lines().count() && has_message(),
    )
}

/// Whether `line` has several keys with values.
pub(crate) fn is_pairs(line: &str) -> bool {
    pairs(line).is_some_and(|pairs| pairs.iter().filter(|it| it.1.is_some()).count() > 1)
}

pub(crate) fn read(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    pipeline.shape = Shape::keyed(&pipeline.log.options);
    pipeline.submit_chunks(input, last_line_end, table)
}

pub(crate) fn table(chunk: &Chunk, needs: Needs<'_>) -> Result<Table> {
    let (mut table, mut kept) = (Table::new(chunk.unfinished), Vec::new());
    for (line, text) in chunk.lines()? {
        let Some(pairs) = pairs(text) else {
            let error = Error::new(format!("this line is not logfmt: {}", shown(text)));
            table.bad_rows.push(error.at(line));
            continue;
        };
        table.start_row(line);
        for (key, value) in pairs {
            if let Some(column) =
                table.needed_column(key, &mut kept, needs).map_err(|it| it.at(line))?
            {
                table.push(column, value.as_deref().unwrap_or("true"));
            }
        }
    }
    Ok(table)
}

/// A key and its value. A bare key has no value.
type Pair<'a> = (&'a str, Option<Cow<'a, str>>);

/// Parses a line's pairs. The first key must have a value.
fn pairs(line: &str) -> Option<Vec<Pair<'_>>> {
    let (mut pairs, mut rest) = (Vec::new(), line.trim_ascii());
    while !rest.is_empty() {
        let (key, after) = rest.split_at(rest.find([' ', '\t', '=', '"']).unwrap_or(rest.len()));
        let (value, after) = match after.strip_prefix('=') {
            _ if key.is_empty() => return None,
            Some(text) if text.starts_with('"') => {
                let (value, after) = quoted(text)?;
                (Some(value), after)
            }
            Some(bare) => {
                let (value, after) = bare.split_at(bare.find([' ', '\t']).unwrap_or(bare.len()));
                (Some(value.into()), after)
            }
            None if pairs.is_empty() => return None,
            None => (None, after),
        };
        pairs.push((key, value));
        rest = after.trim_ascii_start();
    }
    Some(pairs)
}

/// Parses the quoted value at the start of `text`, and returns it with the rest of the text.
fn quoted(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    let (value, after) = text.split_at(text.as_bytes()[1..].iter().position(closes)? + 2);
    // The escapes are JSON's, apart from a few rare ones, which stay as they are.
    let unescaped = value.contains('\\').then(|| serde_json::from_str(value).ok()).flatten();
    Some((unescaped.map_or(value[1..value.len() - 1].into(), Cow::Owned), after))
}
