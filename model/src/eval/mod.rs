//! The evaluator. Every operator is word arithmetic on packed tables. The table of a predicate or a
//! named step is computed by a [`sweep`] over the steps.

mod clock;
mod cursor;
mod error;
mod kernels;
mod packed;
mod pattern;
mod program;
mod scalar;
mod selections;
mod sweep;
mod total;
mod units;
mod verdicts;
mod window;

pub(crate) use clock::{gaps, read_clock};
pub(crate) use cursor::Cursor;
pub use error::EvalError;
pub use kernels::{Block, BlockLogic};
pub use packed::Packed;
pub use pattern::check_pattern;
pub(crate) use pattern::regex;
pub(crate) use scalar::{Coercion, Compared, Profile, Scalar};
pub(crate) use total::Total;
pub use units::Unit;
pub use verdicts::Prepared;
