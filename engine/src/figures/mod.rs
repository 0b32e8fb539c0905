//! Numbers, the lists and tables that they are computed from, and comparisons between them.

mod basis;
mod comparison;
mod estimates;
mod histogram;
mod list;
mod quantity;
mod statistics;
mod table;
mod truth;

pub(crate) use basis::{Basis, Effect};
pub use comparison::{Comparison, Sides};
pub use histogram::Histogram;
pub use list::{List, Style};
pub use quantity::Quantity;
pub use table::Table;
pub(crate) use table::{KEY_WIDTH, key_text};
pub use truth::Truth;
