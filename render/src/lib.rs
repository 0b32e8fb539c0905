//! Pictures of results: timelines, graphs and charts, in an HTML report, an editor's panel or a file.
//!
//! This crate is internal to Spoor and has no stable interface. All markup goes through `maud`,
//! which escapes what it is given, and the wording of results comes from the engine.

mod chart;
mod drawing;
mod flow;
mod graph;
mod link;
mod pack;
mod panel;
mod plot;
mod prose;
mod report;
mod standalone;
mod statement;
mod text;
mod timeline;

pub use link::Link;
pub use panel::{Picture, panel};
pub use report::report;
pub use standalone::{process_map_svg, svg};
pub use timeline::text_timeline;

/// The styles that the report and the panel share.
const STYLE: &str = concat!(
    include_str!("../assets/statement.css"),
    include_str!("../assets/timeline.css"),
    include_str!("../assets/picture.css"),
    include_str!("../assets/explorer.css")
);

/// The part of [`STYLE`] that a standalone SVG file needs.
const PICTURE_STYLE: &str = include_str!("../assets/picture.css");
