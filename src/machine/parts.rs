//! The parts that many JSON objects have.

use serde_json::{Value as Json, json};
use spoor_dsl::{Location, Program};
use spoor_engine::wording::TraceNote;
use spoor_model::Trace;
use spoor_model::automaton::Symbol;

/// Merges the members of two objects.
pub(crate) fn merge(mut first: Json, second: Json) -> Json {
    if let (Json::Object(first), Json::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

/// A trace, a step in it, and the file and line of that step.
pub(super) fn trace_note(note: &TraceNote, program: Option<&Program>) -> Json {
    let (file, line) = match (note.location(program), program) {
        (Some(Location::Data(path, line)), _) => (Some(path), line.map(|line| line as usize)),
        (Some(Location::Spec(file, span)), Some(program)) => (
            Some(program.module(file).path.clone()),
            Some(program.module(file).file.line(span.start)),
        ),
        _ => (None, None),
    };
    json!({
        "trace": name(note.trace()),
        "step": note.step.map(|step| step + 1),
        "file": file.map(|path| path.to_string_lossy().into_owned()),
        "line": line,
    })
}

/// A trace's name as it is in the data, or `#3`.
pub(crate) fn name(trace: Trace<'_>) -> String {
    trace.name().map_or_else(|| trace.title(), Into::into)
}

/// An event's name, or a list of names for a step that does not have exactly one.
pub(super) fn symbol(symbol: &Symbol) -> Json {
    match symbol.propositions() {
        [only] => json!(only),
        all => json!(all),
    }
}
