//! Reads a log from standard input, which can be read only once.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use spoor_formats::{Log, Options, read_from};
use spoor_model::{Budget, limits};

use crate::fault::Fault;
use crate::files::describe;

/// The name of standard input in messages.
const NAME: &str = "stdin";

#[derive(Default)]
pub(crate) struct Stdin(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    Unread,
    Kept(Result<Vec<u8>, Fault>),
    UsedUp,
}

impl Stdin {
    /// Reads the log. If the input `is_shared`, its bytes are kept, so that it can be loaded again
    /// with other options.
    pub(crate) fn load(
        &self,
        is_shared: bool,
        options: &Options,
        budget: &Budget,
    ) -> Result<Log, Fault> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if is_shared && matches!(*state, State::Unread) {
            *state = State::Kept(all_bytes());
        }
        match &*state {
            State::Unread => {
                *state = State::UsedUp;
                Ok(read_from(io::stdin().lock(), NAME, options, budget)?)
            }
            State::Kept(bytes) => {
                Ok(read_from(bytes.as_deref().map_err(Fault::clone)?, NAME, options, budget)?)
            }
            State::UsedUp => Err(Fault::new("standard input has been read already")
                .hint("save it to a file, and load that")),
        }
    }
}

fn all_bytes() -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    match io::stdin().lock().take(limits::DATA_BYTES + 1).read_to_end(&mut bytes) {
        Ok(count) if count as u64 <= limits::DATA_BYTES => Ok(bytes),
        Err(error) if error.kind() != io::ErrorKind::OutOfMemory => {
            Err(Fault::new(describe(&error)).in_file(NAME.as_ref()))
        }
        _ => Err(Fault::new("standard input is too long to keep for several loads").hint(
            "load it only once; `spoor follow --until-end` checks a log in time order of any length",
        )),
    }
}
