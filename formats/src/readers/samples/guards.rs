//! Checks that all sample formats share: for infinite traces, and for too many propositions.

use spoor_model::limits;

use crate::builder::LogBuilder;
use crate::error::{Error, Result};

/// Accepts a trace that loops for ever only if the user asked to cut such traces.
pub(super) fn cut_loop(line: u32, log: &mut LogBuilder) -> Result<()> {
    if !log.options.cut {
        return Err(Error::new("this trace is infinite: it ends in a loop").at(line).hint(
            "Spoor reads finite traces; the `cut` option keeps one round of each loop, which can make labels wrong",
        ));
    }
    if !log.notes.has_detail("infinite traces") {
        log.notes.detail("infinite traces", "cut after one round of the loop");
        log.notes.warn(
            Error::new("infinite traces were cut, so their labels may no longer hold").at(line),
        );
    }
    Ok(())
}

pub(super) fn too_many_names() -> Error {
    Error::new(format!("the sample is past the limit of {} propositions", limits::COLUMNS))
}
