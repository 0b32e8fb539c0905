//! Chooses the network's inputs.

use spoor_model::{Formula, TraceSet};

use super::compile;
use crate::usage::Usage;

/// The network's inputs: up to `most` propositions of the labelled traces, whatever else `from`
/// needs, and `true`.
pub(super) fn choose(
    traces: &TraceSet,
    from: Option<&Formula>,
    most: usize,
) -> Result<Vec<Formula>, String> {
    let mut inputs = informative_propositions(traces, most);
    let mut leaves = from.map(compile::leaves).transpose()?.unwrap_or_default();
    leaves.retain(|leaf| !inputs.contains(leaf));
    inputs.extend(leaves.into_iter().chain([Formula::constant(true)]));
    Ok(inputs)
}

/// The `most` propositions whose use differs most between the classes, in order of name.
fn informative_propositions(traces: &TraceSet, most: usize) -> Vec<Formula> {
    let mut usage = Usage::new(traces.propositions().len());
    for trace in traces.iter() {
        for (step, &symbol) in trace.symbols().iter().enumerate() {
            traces.symbol(symbol).iter().for_each(|&id| usage.add(id as usize, step));
        }
        usage.end_trace(trace.len(), trace.label() == Some(true));
    }
    let mut ranked: Vec<_> = (traces.propositions().enumerate())
        .filter(|&(id, _)| usage.occurs(id))
        .map(|(id, name)| (name, usage.contrast(id)))
        .collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    ranked.truncate(most);
    ranked.sort_by_key(|&(name, _)| name);
    ranked.into_iter().map(|(name, _)| Formula::proposition(name)).collect()
}
