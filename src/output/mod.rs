//! Where results go: standard output, or a file.

mod endings;
mod file;
pub(crate) mod guard;
mod stdout;

pub(crate) use endings::Endings;
pub(crate) use file::OutputFile;
pub(crate) use stdout::Stdout;
