//! Learn LTLf formulae, Declare rules and timed automata from traces.
//!
//! ```
//! use spoor_learner::formula::{Options, learn};
//! use spoor_model::{Budget, TraceSet};
//!
//! let good = TraceSet::from_events([vec!["req", "grant"], vec!["req", "busy", "grant"]]);
//! let bad = TraceSet::from_events([vec!["req", "busy", "busy"], vec!["req"]]);
//!
//! let mut options = Options::default();
//! options.minimal = true;
//! let learned = learn(&good, &bad, &options, &Budget::default())?;
//!
//! assert_eq!(learned.best.formula.to_string(), "F grant");
//! assert_eq!(learned.best.confusion.accuracy(), 1.0);
//! assert!(learned.minimal);
//! # Ok::<(), spoor_learner::formula::Error>(())
//! ```

pub mod automaton;
pub mod changes;
pub mod formula;
pub mod gnn;
mod labels;
pub mod mining;
mod quantities;
mod tuner;
mod usage;
mod work;
