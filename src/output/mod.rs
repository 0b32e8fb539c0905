//! Where results go: standard output, or a file.

mod endings;
mod file;
pub(crate) mod guard;
mod results;
mod sheet;
mod stdout;

pub(crate) use endings::Endings;
pub(crate) use file::OutputFile;
pub(crate) use results::{ResultFlags, ResultFormat};
pub(crate) use sheet::write_sheet;
pub(crate) use stdout::Stdout;
