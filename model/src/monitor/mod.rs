//! Runtime verification: checks rules on a log whose events arrive one at a time. Memory grows with
//! the number of pending obligations.
//!
//! | Files | Job |
//! |---|---|
//! | `plan`, `compile`, `retention` | Compile a formula to tests and terms, and decide what to keep
//! |
//! | `evaluate`, `progress`, `residual` | Evaluate a test to true, false or a pending residual |
//! | `summary`, `memory`, `agenda` | Store one trace's past and its pending obligations |
//! | `rule`, `stage`, `track`, `table` | Run a rule and its selections on each open case |
//! | `stream`, `relevance` | Keep the log's clock, reorder late events and skip irrelevant ones |
//! | `blame`, `wording`, `reason` | Explain a violation in words |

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
mod track;
mod violation;
mod wording;

pub use event::{Event, Location, OwnedValue, Signature, Symbol};
pub use plan::Growth;
pub use stage::{GrowthWarning, Selection};
pub use stream::{Clock, Monitor, Stream};
pub use violation::{Load, TimeSpeller, Violation};
