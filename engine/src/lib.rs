//! Runs a checked spec: loads data, calls the learners, caches results and words them.
//!
//! This crate is internal to Spoor and has no stable interface.

mod assertion;
mod audit;
mod cache;
mod changes;
mod check;
mod engine;
mod evaluate;
mod evidence;
mod fault;
mod figures;
mod files;
mod finding;
mod fit;
pub mod follow;
mod formulae;
mod job;
mod learned;
mod learning;
mod lints;
mod loader;
mod mining;
mod named;
mod needed;
mod options;
mod prepare;
mod reasoned;
mod rule;
mod run;
mod session;
mod statistics;
mod stdin;
mod store;
mod tally;
mod template;
mod text;
mod traces;
mod value;
mod verdicts;
mod watched;
pub mod wording;

pub use assertion::Assertion;
pub use audit::{Doubt, Subject};
pub use cache::Key;
pub use changes::{Changes, changes};
pub use check::{Check, Counterexample, RuleCheck};
pub use engine::{Engine, Settings};
pub use evidence::{Evidence, Witnesses};
pub use fault::Fault;
pub use figures::{Comparison, Histogram, List, Quantity, Sides, Style, Table, Truth};
pub use files::{
    Disk, NOT_A_SPEC, describe, is_spec, open_regular, project_files, read_spec, read_text,
};
pub use finding::Finding;
pub use fit::{Fit, Group};
pub use formulae::{compared_in, is_decl, run_formulae};
pub use job::{Finished, Inline, Job, JobKind, Scheduler};
pub use learned::{Learning, Sample};
pub use learning::{learn_automaton, learn_formula};
pub use mining::{Search, mine};
pub use named::named_paths;
pub use needed::Needed;
pub use options::{Options, builtins};
pub use reasoned::Reasoned;
pub use rule::{Rule, Rules, Template};
pub use run::{Outcome, Part, Run, Score};
pub use spoor_learner::formula::{can_repair, repair};
pub use statistics::{AttributeUse, Spread, Statistics};
pub use tally::{Counts, Tally};
pub use traces::Traces;
pub use value::{Model, Value};
pub use verdicts::{Reason, Reasons, Verdict};
pub use watched::{Change, Watched};
