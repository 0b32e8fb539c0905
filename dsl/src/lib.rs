//! The Spoor language: text to syntax, names and types, and the formatter.
//!
//! This crate is internal to Spoor and has no stable interface. It reads no files.

mod brackets;
mod builtins;
mod check;
mod diagnostic;
mod format;
mod number;
mod parse;
mod program;
mod span;
pub mod syntax;
mod token;
mod types;

pub use brackets::{BracketFixes, bracket_fixes};
pub use builtins::{
    Builtin, Builtins, Function, OptionTables, Parameter, StepFunction, Takes, Usage,
};
pub use check::{Loader, check};
pub use diagnostic::{Diagnostic, Fix, Location, Related, Severity, gravest, nearest};
pub use format::format;
pub use number::{Distance, Number, Unit, bound_between};
pub use parse::{parse, parse_formulae};
pub use program::{Callee, Checked, Meaning, Module, Program, StatementId};
pub use span::{FileId, Span};
pub use token::{Keyword, Kind, Token, Verb};
pub use types::{Sort, Type};
