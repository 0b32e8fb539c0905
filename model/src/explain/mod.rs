//! Describes formulae and their verdicts in English. Every text is one short line that is safe to
//! print, and numbers steps from 1.
//!
//! ```
//! use spoor_model::explain::{english, explain};
//! use spoor_model::{Binary, Formula, TraceSet, Unary};
//!
//! let granted = Formula::proposition("grant").unary(Unary::Eventually);
//! let served = Formula::proposition("req").binary(Binary::Implies, &granted).unary(Unary::Always);
//! let traces = TraceSet::from_events([["req", "grant", "req"]]);
//!
//! assert_eq!(english(&served), "every req is eventually followed by grant");
//! assert_eq!(explain(&served, traces.trace(0))?.text, "req at step 3 is never followed by grant");
//! # Ok::<(), spoor_model::EvalError>(())
//! ```

mod cause;
mod conditions;
mod details;
mod english;
mod idioms;
pub(crate) mod phrases;
mod responses;
mod sequences;
mod simplify;
mod timeline;
mod wording;

pub use english::english;
pub use timeline::{Row, TermValues, timeline, values};

use crate::{Binary, EvalError, Formula, Node, NodeId, Trace, Unary};

/// Why a trace satisfies a formula, or why it does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    pub holds: bool,
    /// The index, from 0, of the step that causes the verdict. `None` if no single step does.
    pub step: Option<usize>,
    pub text: String,
}

/// Why `formula` fails on `trace`, or why it holds.
pub fn explain(formula: &Formula, trace: Trace<'_>) -> Result<Explanation, EvalError> {
    explain_at(formula, trace, 0)
}

/// Like [`explain`], but evaluates `formula` at the step with index `start`.
#[doc(hidden)]
pub fn explain_at(
    formula: &Formula,
    trace: Trace<'_>,
    start: usize,
) -> Result<Explanation, EvalError> {
    let evidence = cause::Evidence::new(formula, trace, Vec::new())?;
    let (step, text) = wording::explain(&evidence, start);
    Ok(Explanation {
        holds: evidence.holds(formula.root(), start),
        step: step.filter(|_| !trace.is_empty()),
        text: phrases::clip(text, phrases::LINE),
    })
}

/// A rule's default trigger: `a` for `G(a -> ...)`.
pub fn trigger(formula: &Formula) -> Option<Formula> {
    trigger_in(formula.nodes(), formula.root()).map(|trigger| formula.subformula(trigger))
}

/// [`trigger`] for the formula at `root` among `nodes`.
pub fn trigger_in(nodes: &[Node], root: NodeId) -> Option<NodeId> {
    let Node::Unary(Unary::Always, body) = nodes[root as usize] else { return None };
    let Node::Binary(Binary::Implies, trigger, _) = nodes[body as usize].in_ltl() else {
        return None;
    };
    Some(trigger)
}
