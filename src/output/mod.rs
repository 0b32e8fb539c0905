//! Where results go: standard output, or a file.

mod endings;
mod file;
pub(crate) mod guard;
mod results;
mod stdout;
mod write;

pub(crate) use endings::Endings;
pub(crate) use file::OutputFile;
pub(crate) use results::{ResultFlags, ResultFormat};
pub(crate) use stdout::Stdout;
pub(crate) use write::{write_data, write_sheet, write_text};
