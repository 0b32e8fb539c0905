//! Follows the logs of a spec, and checks its assertions on them as lines come.
//!
//! The spec is first run with those logs empty, which gives its formulae and learns its rules. Later
//! it is run on a [sample](sample) of each log, which finds the passes that mean nothing.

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
