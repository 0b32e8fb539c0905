//! Checks rules on a log whose events come one at a time, in memory that grows with what is owed.
//!
//! | Files | Job |
//! |---|---|
//! | `plan`, `compile`, `retention` | A formula as tests and terms, and what they keep of the past |
//! | `evaluate`, `progress`, `residual` | A test at a step is true, false, or a residual that later steps wear down |
//! | `summary`, `memory`, `agenda` | What one trace keeps of its past, and what it still owes |
//! | `rule`, `stage`, `track`, `table` | A rule on one trace, the selections before it, and the open cases |
//! | `stream`, `relevance` | The log's clock, events that come out of order, and those that a rule can ignore |
//! | `blame`, `teller`, `reason` | A violation in words |

mod agenda;
mod blame;
mod compile;
mod evaluate;
mod evaluator;
mod event;
mod memory;
mod plan;
mod progress;
mod reason;
mod relevance;
mod residual;
mod retention;
mod rule;
mod stage;
mod step;
mod stream;
mod summary;
mod table;
mod teller;
mod track;
mod violation;

pub use event::{Datum, Event, Place, Signature, Symbol};
pub use plan::Growth;
pub use stage::{Remembering, Selection};
pub use stream::{Clock, Monitor, Stream};
pub use violation::{Load, TimeSpeller, Violation};
