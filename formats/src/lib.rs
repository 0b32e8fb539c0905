//! Read and write event logs and trace files.
//!
//! [`read()`] detects a file's format from its content and infers what it can. Where a file is
//! ambiguous, the [`Error`] names the option in [`OPTIONS`] that resolves it.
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

mod assemble;
mod bookmark;
mod builder;
mod calendar;
mod captures;
mod cells;
mod decimal;
mod decode;
mod deferred;
mod error;
mod format;
mod json;
mod load;
mod notes;
mod open;
mod options;
mod panics;
mod pipeline;
mod read;
mod readers;
mod schema;
mod settings;
mod survey;
mod table;
mod time;
mod write;

pub mod decl;
pub mod dialect;
pub mod live;

pub use bookmark::Bookmark;
pub use error::{Error, Question, Topic, Warning};
pub use format::Format;
pub use open::{Excerpt, Stamp, excerpt, files, is_binary};
pub use options::Options;
pub use panics::is_catching_panics;
pub use read::{Log, read, read_from};
pub use settings::{OPTIONS, OptionInfo};
pub use survey::{LineTemplate, Survey};
pub use write::{Sheet, SheetFormat, write, write_sheet};
