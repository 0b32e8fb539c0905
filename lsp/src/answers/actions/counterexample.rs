//! The action that copies a counterexample into the spec.

use spoor_model::Source;
use spoor_model::spelling::visible;

use super::patch::Patch;
use super::rewriter::Rewriter;
use super::targets::{self, Counterexample};

pub(super) fn copy_counterexample(rewriter: &Rewriter<'_>) -> Option<Patch> {
    let (origin, line) = match targets::counterexample(rewriter.run, rewriter.id)? {
        Counterexample::Witness(witness) => (None, witness.to_string()),
        Counterexample::Trace(set, index) => {
            let compared = targets::compared_attributes(rewriter.run, &set);
            let file = if let Some(Source::File(path)) = set.trace(index).source() {
                path.file_name()
            } else {
                None
            };
            (
                file.map(|name| format!("# From {}\n", visible(&name.to_string_lossy()))),
                set.with_attributes(|name| compared.contains(name)).trace(index).to_line(),
            )
        }
    };
    let name = rewriter.fresh("counterexample");
    Some(rewriter.below(&format!("{}traces {name} {{\n  {line}\n}}", origin.unwrap_or_default())))
}
