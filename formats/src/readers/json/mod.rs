//! JSON and JSON Lines: their values, and the logs that are no special format.

mod events;
mod layout;
mod lines;
mod object;
mod stream;
mod value;

pub(crate) use events::{fit, read};
pub(crate) use object::{Object, flatten};
pub(crate) use stream::{each_value, first_value, opens_json};
pub(crate) use value::{Document, Kind, Text, Value};
