//! Lazy parsing of JSON and JSON Lines: one value at a time, and one level of nesting at a time.

mod object;
mod stream;
mod value;

pub(crate) use object::{Object, flatten};
pub(crate) use stream::{each_value, first_value, has_a_value_a_line, opens_json, without_mark};
pub(crate) use value::{Document, Kind, Members, Text, Value};
