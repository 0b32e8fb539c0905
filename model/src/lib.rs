//! Traces, LTLf formulae, timed automata and their meaning.
//!
//! | To | Use |
//! |---|---|
//! | hold traces | [`TraceSet`], and [`TraceSetBuilder`] for times and attributes |
//! | build a formula | [`Formula`], and [`Arena`] for bounds, comparisons or many nodes |
//! | check a formula on traces | [`TraceSet::verdicts`] |
//! | put a formula or a verdict into words | [`explain`] |
//! | reason about all possible traces | [`reasoning`] |
//! | sample, score and compare timed automata | [`automaton`] |
//! | predict how open cases will continue | [`prediction`] |
//!
//! Nothing here reads a file or parses text.
//!
//! ```
//! use spoor_model::explain::explain;
//! use spoor_model::reasoning::{Outlook, Reasoner};
//! use spoor_model::{Binary, Formula, TraceSet, Unary};
//!
//! // Every `req` must be followed by a `grant`: eventually, or at the next step.
//! let rule = |when| {
//!     let owed = Formula::proposition("grant").unary(when);
//!     Formula::proposition("req").binary(Binary::Implies, &owed).unary(Unary::Always)
//! };
//! let (served, prompt) = (rule(Unary::Eventually), rule(Unary::Next));
//! assert_eq!(served.to_string(), "G(req -> F grant)");
//!
//! // The second trace fails, and the explanation says where.
//! let traces = TraceSet::from_events([["req", "grant"], ["req", "busy"]]);
//! assert_eq!(traces.verdicts(&served)?, [true, false]);
//! assert_eq!(explain(&served, traces.trace(1))?.text, "req at step 1 is never followed by grant");
//!
//! // More steps could still satisfy `served`. For `prompt` it is too late.
//! let reasoner = Reasoner::default();
//! assert_eq!(reasoner.outlooks(&served, &traces, &[1])?, [Outlook::Pending]);
//! assert_eq!(reasoner.outlooks(&prompt, &traces, &[1])?, [Outlook::Final { step: 1 }]);
//!
//! // One rule implies the other on all traces, and a shortest trace refutes the converse.
//! assert!(reasoner.counterexample(&prompt, &served)?.is_none());
//! let witness = reasoner.counterexample(&served, &prompt)?.expect("a counterexample");
//! assert_eq!(witness.to_string(), "{req, grant}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod budget;
mod calendar;
mod eval;
mod formula;
mod layout;
mod time;
mod traces;
mod value;

pub mod automaton;
pub mod explain;
pub mod limits;
pub mod prediction;
pub mod reasoning;

// Shared with Spoor's other crates, and of little use to others.
#[doc(hidden)]
pub mod bytes;
#[doc(hidden)]
pub mod measure;
#[doc(hidden)]
pub mod monitor;
#[doc(hidden)]
pub mod number;
#[doc(hidden)]
pub mod rng;
#[doc(hidden)]
pub mod spelling;
#[cfg(feature = "testing")]
pub mod testing;
#[doc(hidden)]
pub mod usage;

pub use budget::{Budget, Progress, Stop};
#[doc(hidden)]
pub use calendar::Calendar;
#[doc(hidden)]
pub use eval::{Block, BlockLogic, Packed, Unit, check_pattern};
pub use eval::{EvalError, Prepared};
pub use formula::{
    Arena, Arithmetic, Binary, Bound, Comparison, DatePart, Direction, Fold, Formula, Literal,
    Measure, Node, NodeId, Predicate, Relation, Term, Unary,
};
#[doc(hidden)]
pub use formula::{Logic, Role, Scopes, fresh_name};
#[doc(hidden)]
pub use layout::Layout;
pub use number::Decimal;
pub use time::Nanos;
#[doc(hidden)]
pub use time::Time;
pub use traces::{
    AttributeId, Column, PropositionId, Source, Step, SymbolId, Trace, TraceInfo, TraceSet,
    TraceSetBuilder,
};
#[doc(hidden)]
pub use traces::{Deferred, Names, StepValues, Steps, Values, ValuesBuilder, copy_with_room};
pub use value::Value;
