//! Read a log while it is being written.
//!
//! A [`Tail`] returns the rows of a file, a folder, a glob or a pipe as they arrive, using the same
//! readers as [`read`](crate::read()). Its memory does not grow with the log. The spans of an
//! export are buffered, and emitted one complete trace at a time.
//!
//! ```
//! use std::time::Duration;
//!
//! use spoor_formats::Options;
//! use spoor_formats::live::{Tail, Update};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("orders.csv");
//! std::fs::write(&path, "case,activity\n7,pay\n7,sh")?;
//!
//! let mut tail = Tail::new(Some(&path), &Options::default(), false, None)?;
//! let Update::Rows(rows) = tail.poll(Duration::ZERO)? else { panic!("a row is complete") };
//! assert_eq!((rows.lines, rows.symbol_names), (vec![2], vec![vec!["pay".to_owned()]]));
//! assert!(matches!(tail.poll(Duration::ZERO)?, Update::Quiet));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod case_ids;
mod context;
mod export;
mod file;
mod fingerprint;
mod line_map;
mod listing;
mod output;
mod parquet;
mod parser;
mod pipe;
mod position;
mod reader;
mod rotation;
mod rows;
mod series;
mod source;
mod span_buffer;
mod span_rows;
mod tail;
mod text;
mod update;

pub use position::Position;
pub use tail::Tail;
pub use update::{Column, Rows, Update};
