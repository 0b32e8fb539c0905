//! Pictures of results: timelines, graphs and charts, in an HTML report or an editor's panel.
//!
//! This crate is internal to Spoor and has no stable interface. All markup goes through `maud`,
//! which escapes what it is given, and the wording of results comes from the engine.

mod frontier;
mod graph;
mod link;
mod panel;
mod report;
mod statement;
mod text;
mod timeline;

pub use link::Link;
pub use panel::{Picture, panel};
pub use report::report;
pub use timeline::text_timeline;

/// The styles that the report and the panel share.
const STYLE: &str = include_str!("../assets/statement.css");
