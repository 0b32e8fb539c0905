//! A reader for each format. An event reader only finds cells, and the
//! [`Schema`](crate::schema::Schema) decides what they mean. To add a format, add its file here and
//! its row in [`format`](crate::format).

pub(crate) mod csv;
pub(crate) mod head;
mod header;
pub(crate) mod json;
pub(crate) mod logfmt;
pub(crate) mod ocel;
pub(crate) mod parquet;
pub(crate) mod samples;
pub(crate) mod spans;
mod splitter;
pub(crate) mod text;
pub(crate) mod xes;
pub(crate) mod xlsx;
