//! Read and write event logs and trace files.
//!
//! [`read()`] tells a file's format from its content and works out what it can. Where a file is
//! ambiguous, the [`Error`] names the one of the [`OPTIONS`] that settles it.
//!
//! ```
//! use spoor_formats::{Format, Options, read_from, write};
//! use spoor_model::Budget;
//!
//! let csv = "Order;Activity;Time\n7;ship;01/02/2024 09:30\n7;pay;01/02/2024 09:00\n";
//! let mut options = Options::default();
//! options.set("case", &["Order".into()])?;
//! options.set("date_order", &["day_first".into()])?;
//!
//! let log = read_from(csv.as_bytes(), "orders.csv", &options, &Budget::default())?;
//! assert_eq!(log.format, Format::Csv);
//! assert_eq!(log.traces.trace(0).to_string(), "pay; ship after 30m");
//!
//! let mut xes = Vec::new();
//! let warnings = write(&log.traces, Format::Xes, &mut xes)?;
//! assert!(warnings.is_empty());
//! # Ok::<(), spoor_formats::Error>(())
//! ```

mod detect;
mod error;
mod events;
mod files;
mod format;
mod input;
mod json;
mod options;
mod read;
mod reading;
mod samples;
mod table;
mod time;
mod write;

pub mod decl;
pub mod dialect;

pub use error::{Error, Question, Topic, Warning};
pub use files::files;
pub use format::Format;
pub use options::{OPTIONS, OptionInfo, Options};
pub use read::{Log, read, read_from};
pub use write::write;
