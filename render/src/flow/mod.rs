//! Pictures of how a process flows: a timed automaton's graph, and a trace set's process map.
//!
//! Either is made into a [`Network`]. A `Selection` chooses the moves of one level of detail,
//! `chains` folds them, and `picture` words them as a graph. `explorer` puts the levels into a
//! page, with a table for each state.

mod caption;
mod chains;
mod explorer;
mod names;
mod network;
mod path;
mod picture;
mod selection;
mod sources;
mod table;

pub(crate) use network::Network;
