//! Pictures of how a process flows: a timed automaton's graph, and a trace set's process map.
//!
//! Both are converted to a [`Network`], whose transitions are called moves. A `Selection` chooses
//! the moves of one level of detail, `chains` merges sequences of states, and `picture` makes a
//! labelled graph of them. `explorer` puts the levels into a page, with a table for each state.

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
