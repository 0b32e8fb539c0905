//! Every limit on size and nesting. Input past one of them is refused with an error.

/// Nesting depth of brackets in a spec, or in another tool's formula or file. It also limits how
/// many named steps are in scope at once.
pub const NESTING: usize = 256;

/// Files in a chain of imports.
pub const IMPORT_DEPTH: usize = 32;

/// Bytes in a `.spoor` file.
pub const SPEC_BYTES: usize = 64 << 20;

/// Bytes in one message from an editor to the language server.
pub const MESSAGE_BYTES: usize = 256 << 20;

/// Names, numbers and operators in one statement, apart from the lines of a block.
pub const STATEMENT_TOKENS: usize = 10_000_000;

/// New subformulae that one statement makes, after formulae with parameters are expanded.
pub const FORMULA_NODES: usize = 1_000_000;

/// Distinct subformulae in a spec and its imports.
pub const SPEC_NODES: usize = 5_000_000;

/// Operators and operands in one term, or in the part of a rule that reads a named step.
pub const TERM_NODES: usize = 1_000;

/// Operators and operands in a formula that `follow` monitors, counting each use of a named
/// formula.
pub const FOLLOWED_NODES: usize = 2_000;

/// Distinct events of a followed log, and text values of each attribute, that are searched for
/// similar names.
pub const FOLLOWED_NAMES: usize = 5_000;

/// Megabytes of memory that `follow` may use by default.
pub const FOLLOW_MEGABYTES: usize = 2_000;

/// Characters in a number. A longer value is treated as text.
pub const NUMBER_DIGITS: usize = 10_000;

/// Bytes of a formula that are printed. A formula can be exponentially longer than its definition.
pub const PRINTED_BYTES: usize = 4 << 20;

/// Steps in one trace set.
pub const STEPS: usize = 200_000_000;

/// Attribute values on all the steps and traces of a log.
pub const ATTRIBUTE_VALUES: usize = 2_000_000_000;

/// Files and folders that one data folder or glob pattern includes.
pub const FOLDER_ENTRIES: usize = 1_000_000;

/// Bytes in one data file, after decompression.
pub const DATA_BYTES: u64 = 16 << 30;

/// Bytes in one line, row, XML tag or other record of a data file.
pub const RECORD_BYTES: usize = 128 << 20;

/// Nesting depth of archives and compressed files.
pub const ARCHIVE_DEPTH: usize = 3;

/// Columns of a table, distinct keys of a log, or cells in one row.
pub const COLUMNS: usize = 100_000;

/// Bytes in the name of a column or key.
pub const COLUMN_NAME_BYTES: usize = 4_096;

/// Steps that `sample` draws, counting the end of each trace as a step.
pub const SAMPLE_STEPS: usize = 20_000_000;

/// Runs that a user can ask a simulation to draw for one answer.
pub const SIMULATED_RUNS: usize = 10_000_000;

/// Steps that one simulation is expected to draw.
pub const SIMULATED_STEPS: usize = 500_000_000;

/// Steps on which one simulation is expected to check a formula. Steps that several cases share
/// count for less.
pub const CHECKED_STEPS: usize = 1_000_000_000;

/// Next events that a prediction lists.
pub const NEXT_EVENTS: usize = 100;

/// States of a timed automaton.
pub const AUTOMATON_STATES: usize = 100_000;

/// Components in a mixture distribution of waiting times.
pub const MIXTURE_PARTS: usize = 16;

/// Reachable pairs of states that `kl` and `probability` explore.
pub const STATE_PAIRS: usize = 2_000_000;

/// States of a formula's automaton. Beyond this limit, reasoning answers "cannot decide".
pub const REASONING_STATES: usize = 100_000;

/// Decision-diagram nodes in one query about formulae. Beyond this limit, reasoning answers "cannot
/// decide".
pub const REASONING_NODES: usize = 4_000_000;

/// Operations on decision diagrams in one query about formulae, which take a few seconds.
pub const REASONING_WORK: u64 = 60_000_000;

/// The longest step bound on a past operator that reasoning models exactly.
pub const REASONING_PAST_STEPS: i64 = 12;

/// Instances, of all templates together, that the miner tries.
pub const TEMPLATE_INSTANCES: usize = 20_000_000;

/// Rows of a table that `by:` makes.
pub const TABLE_ROWS: usize = 1_000_000;

/// Rules in one list.
pub const RULES: usize = 100_000;

/// Propositions of one step that `changes` pairs with the propositions of other steps. If a step
/// has more, `changes` only counts them.
pub const PAIRED_PROPOSITIONS: usize = 8;

/// Steps that `changes` looks ahead for the event that usually responds to another event.
pub const PARTNER_STEPS: usize = 32;

/// Inputs of a neural network, and its trainable rows.
pub const NETWORK_ROWS: usize = 256;

/// Threads that a user can ask a learner to use.
pub const THREADS: usize = 256;

/// Nanoseconds in a duration: 10,000 years.
pub const NANOS: i128 = 10_000 * 366 * 86_400 * 1_000_000_000;

/// Bytes in one line of a followed log. A longer line is reported as a bad line.
pub const FOLLOWED_LINE_BYTES: usize = 16 << 20;

/// Bytes for which a quoted field in a followed table can stay open, once it has passed the end of
/// its line.
pub const FOLLOWED_QUOTE_BYTES: usize = 1 << 20;

/// Lines at the start of a followed file within which its format and columns must be detected.
pub const FOLLOWED_HEAD_LINES: usize = 100;

/// Files of one followed log that are kept open. The others are reopened when they change.
pub const FOLLOWED_OPEN_FILES: usize = 64;

/// Recent case ids that are remembered for a followed log. They are used to detect a case that
/// appears in two files, or a span that arrives after its trace was completed.
pub const FOLLOWED_CASE_IDS: usize = 100_000;

/// Bytes that the spans of a followed log can take while they wait for the rest of their traces.
pub const FOLLOWED_SPAN_BYTES: usize = 256 << 20;
