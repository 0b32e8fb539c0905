//! `spoor lsp`

use clap::Args;
use spoor_engine::{Fault, describe};

use crate::failure::{Result, Status};

#[derive(Args)]
pub(crate) struct Lsp {
    /// Use standard input and output, as the server always does. Some editors pass this flag
    #[arg(long = "stdio")]
    _stdio: bool,
}

impl Lsp {
    pub(crate) fn run(self) -> Result {
        let was_shut_down = spoor_lsp::serve()
            .map_err(|error| Fault::new(format!("cannot start: {}", describe(&error))))?;
        // The protocol asks for status 1 if the editor leaves without a `shutdown`.
        let status = Status::holds(was_shut_down);
        // Returning would flush standard output, which blocks if the editor has stopped reading.
        std::process::exit(status as i32)
    }
}
