//! Drives the real binary, as a user or a script would.

mod automata;
mod changes;
mod commands;
mod declare;
mod endings;
mod english;
mod follow;
mod follow_live;
mod follow_state;
mod following;
mod limits;
mod manual;
mod mining;
mod network;
mod outputs;
mod questions;
mod reading;
mod reasoning;
mod report;
mod sandbox;
mod specs;
mod tables;
mod terms;
mod unchecked;
mod values;
mod watch;
