//! Follows the logs of a spec, and checks its assertions on them as lines arrive.
//!
//! The spec is first run with those logs empty, which builds its formulae and learns its rules.
//! Later it is run on a [sample](sample) of each log, to find assertions whose pass would be
//! meaningless.

mod audit;
mod driver;
mod feed;
mod log;
mod message;
mod plan;
mod routes;
mod sample;
mod state;
mod times;

pub use driver::{Follow, FollowSettings};
pub use message::{Halt, Message, Notice, Topic, Totals, Violation};
