//! Exit statuses, and the error type of commands.

use std::io;

use spoor_engine::{Fault, describe};

use crate::{signals, terminal};

/// The exit status. When there are several, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Status {
    Fine = 0,
    DoesNotHold = 1,
    BadInput = 2,
    Interrupted = signals::INTERRUPTED_STATUS,
}

pub(crate) enum Failure {
    Fault(Fault),
    /// The failure's diagnostics have already been printed.
    Reported,
}

pub(crate) type Result<T = Status> = std::result::Result<T, Failure>;

impl Status {
    pub(crate) fn holds(holds: bool) -> Self {
        if holds { Self::Fine } else { Self::DoesNotHold }
    }
}

impl Failure {
    /// Prints `fault` now. Unlike a fault in one spec, the result ends the whole command, even if
    /// it has more specs.
    pub(crate) fn stop(fault: &Fault) -> Self {
        terminal::error(fault);
        Self::Reported
    }

    pub(crate) fn report(self) -> Status {
        if let Self::Fault(fault) = self {
            terminal::error(&fault);
        }
        Status::BadInput
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Commands use `?` on I/O only where they write their results.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Fault(Fault::new(format!("cannot write the output: {}", describe(&error))))
    }
}
