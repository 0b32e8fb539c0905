//! Follows the logs of a spec, and checks its assertions on them as lines arrive.
//!
//! The spec is first run with those logs empty, which builds its formulae and learns its rules.
//! Later it is run on a [sample](sample) of each log, to find assertions whose pass would be
//! meaningless.

mod audit;
mod feed;
mod log;
mod message;
mod routes;
mod sample;
mod state;
mod tasks;
mod times;
mod watch;

pub use message::{Halt, Message, Notice, Topic, Totals, Violation};
pub use watch::{Follow, FollowSettings};
