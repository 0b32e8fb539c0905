//! Completions for the names of events and attributes.

use std::collections::{BTreeMap, BTreeSet};

use spoor_dsl::{FileId, Kind};
use spoor_engine::{Outcome, Value};
use spoor_model::{Source, TraceSet, spelling};

use super::Completion;
use crate::answers::Class;
use crate::answers::cursor::Cursor;
use crate::answers::glossary::THIS;
use crate::answers::symbols::{self, Role, Symbol};
use crate::workspace::View;

/// The most steps that a set can have if it is to be searched for an event's attributes. The search
/// decodes all the set's columns.
const SEARCHED_STEPS: usize = 50_000;

/// How many of the event's steps are sampled for attributes.
const SAMPLED_STEPS: usize = 100;

/// The propositions in the loaded data and in the spec's own blocks.
pub(super) fn propositions(view: &View) -> BTreeSet<&str> {
    let typed_in =
        symbols::in_file(view.program(), FileId::ROOT).filter(|it| it.role == Role::Data);
    let mut names: BTreeSet<_> = typed_in
        .filter_map(|it| if let Symbol::Proposition(name) = it.symbol { Some(name) } else { None })
        .collect();
    let Some(run) = &view.latest_run else { return names };
    names.extend(run.sets.iter().flat_map(|(_, traces)| traces.set.propositions()));
    for outcome in &run.outcomes {
        if let Outcome::Value(Value::Automaton(model)) = outcome {
            let symbols = model.automaton.symbols().iter();
            names.extend(symbols.flat_map(|it| it.propositions()).map(String::as_str));
        }
    }
    names
}

/// Whether the word at the cursor, which is in a block, is also a step in another place in the spec
/// or in data that does not come from this block.
pub(super) fn is_step_elsewhere(view: &View, cursor: &Cursor<'_>) -> bool {
    let word = cursor.file.slice(cursor.word);
    let block = cursor.before.get(1).map(|&(_, span)| cursor.file.slice(span));
    let is_other = |set: &&TraceSet| {
        set.iter().next().is_some_and(|trace| {
            !matches!(trace.source(), Some(Source::Declaration { name, .. }) if block == Some(name))
        })
    };
    sets(view).filter(is_other).any(|set| set.find_proposition(word).is_some())
        || symbols::in_file(view.program(), FileId::ROOT).any(|it| {
            it.role == Role::Data
                && it.symbol == Symbol::Proposition(word)
                && it.span != cursor.word
        })
}

/// After `known` or a comma: the events and attributes that the spec's formulae name.
pub(super) fn named(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    if !matches!(cursor.previous(), Some(Kind::Keyword(_) | Kind::Comma)) {
        return Vec::new();
    }
    let used = symbols::in_file(view.program(), FileId::ROOT).filter(|it| it.role.is_read());
    let mut names: BTreeMap<_, _> = used
        .filter_map(|it| match it.symbol {
            Symbol::Proposition(name) => Some((name, Class::Proposition)),
            Symbol::Attribute(name) => Some((name, Class::Attribute)),
            _ => None,
        })
        .collect();
    view.program().known().for_each(|name| _ = names.remove(name));
    let entry = |(name, class)| Completion::datum(cursor, name, spelling::name(name).into(), class);
    names.into_iter().map(entry).collect()
}

/// The attributes, spelt as a term or a trace needs them.
pub(super) fn attributes(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    let entry = |name| Completion::datum(cursor, name, spell(view, cursor, name), Class::Attribute);
    attribute_names(view).into_iter().map(|name| entry(name).detail("attribute")).collect()
}

/// The attributes for the right side of a comparison. A string is a text there, so a quoted name
/// needs `this.`.
pub(super) fn compared_attributes(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    let mut entries = if cursor.in_string() { Vec::new() } else { attributes(view, cursor) };
    for entry in entries.iter_mut().filter(|entry| entry.text.starts_with('"')) {
        entry.text = format!("{THIS}.{}", entry.text);
    }
    entries
}

/// The attributes to offer after `s.`. The attributes of the step's `event` come first.
pub(super) fn fields(view: &View, cursor: &Cursor<'_>, event: Option<&str>) -> Vec<Completion> {
    let own: BTreeSet<_> = sets(view).filter_map(|set| of_event(set, event?)).flatten().collect();
    let entry = |name: &str, detail: &str| {
        Completion::datum(cursor, name, spelling::name(name).into(), Class::Attribute)
            .detail(detail)
    };
    let detail = format!("attribute of {}", spelling::name(event.unwrap_or_default()));
    let (first, others) = (own.iter().map(|name| entry(name, &detail)), attribute_names(view));
    first.chain(others.difference(&own).map(|name| entry(name, "attribute"))).collect()
}

/// An event or an attribute, in quotes if it needs them or would be taken for something else.
pub(super) fn spell(view: &View, cursor: &Cursor<'_>, name: &str) -> String {
    match cursor.parameters().any(|it| it == name) {
        true => spelling::quoted(name),
        false => view.program().spell(name),
    }
}

fn sets(view: &View) -> impl Iterator<Item = &TraceSet> {
    view.latest_run.iter().flat_map(|run| &run.sets).map(|(_, traces)| &traces.set)
}

pub(super) fn attribute_names(view: &View) -> BTreeSet<&str> {
    sets(view).flat_map(TraceSet::attribute_names).collect()
}

/// The attributes of the first steps with `event`, if the set is small.
fn of_event<'a>(set: &'a TraceSet, event: &str) -> Option<BTreeSet<&'a str>> {
    let id = set.find_proposition(event).filter(|_| set.step_count() <= SEARCHED_STEPS)?;
    let steps = set.iter().flat_map(|trace| trace.steps());
    let steps = steps.filter(|step| set.symbol(step.symbol()).contains(&id)).take(SAMPLED_STEPS);
    Some(steps.flat_map(|step| step.attributes()).map(|(name, _)| name).collect())
}
