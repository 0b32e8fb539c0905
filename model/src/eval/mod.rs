//! The evaluator. Every operator is word arithmetic on packed tables, and a [`sweep`] makes the
//! table of a predicate or a named step.

mod clock;
mod cursor;
mod error;
mod kernels;
mod packed;
mod program;
mod selections;
mod sweep;
mod units;
mod verdicts;
mod window;

pub(crate) use clock::read_clock;
pub(crate) use cursor::Cursor;
pub use error::EvalError;
pub use kernels::{Block, BlockLogic};
pub use packed::Packed;
pub use sweep::check_pattern;
pub(crate) use sweep::{Reading, Scalar};
pub use units::Unit;
pub use verdicts::Prepared;
