//! Completion in an expression: operators after an operand, and otherwise operands of the expected
//! type.

use std::collections::HashSet;

use spoor_dsl::{Builtin, Callee, Keyword, Kind, Program, Takes, Token, Type, Verb};
use spoor_model::{Binary, Unary, spelling};

use super::operands::{is_figure, operands, overload_arguments, parameters, templates};
use super::{Completion, data};
use crate::answers::Class;
use crate::answers::context::{self, Call, Context};
use crate::answers::cursor::Cursor;
use crate::answers::glossary::THIS;
use crate::answers::uses::takes_terms;
use crate::workspace::View;

pub(super) fn complete(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    let (program, previous) = (view.program(), cursor.previous());
    let mut context = Context::new(cursor, program);
    let has_equals = cursor.before.iter().any(|&(kind, _)| kind == Kind::Equals);
    let is_naming = (cursor.keyword().is_some_and(Keyword::declares) && !has_equals)
        || previous == Some(Kind::As);
    if is_naming || cursor.file.slice(cursor.word).starts_with(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    } else if context.is_bound {
        let starts_end = matches!(previous, Some(Kind::OpenBracket | Kind::Range));
        return if starts_end { parameters(cursor) } else { Vec::new() };
    } else if previous == Some(Kind::Dot) {
        return fields(view, cursor, &context);
    } else if follows_past_operator(view, cursor) {
        context.wanted = Some(Type::Formula);
    } else if follows_operand(&cursor.before) {
        return connectives(cursor, &context, program);
    }
    let Some(call @ Call { callee: Callee::Builtin(builtin), .. }) = &context.call else {
        return operands(view, cursor, &context);
    };
    let words = |words: &[&str]| {
        words.iter().map(|&word| Completion::new(spelling::name(word), Class::Member)).collect()
    };
    match call.parameter().map(|parameter| parameter.takes) {
        None if call.option.is_none() && call.at_start => options(builtin, &call.given),
        Some(Takes::Value(_) | Takes::Keys) => {
            let mut entries = operands(view, cursor, &context);
            if call.at_start && call.position == 0 && call.option.is_none() {
                entries.extend(overload_arguments(program, cursor, &context, builtin));
            }
            let mut seen = HashSet::new();
            entries.retain(|entry| seen.insert((entry.text.clone(), entry.detail.clone())));
            entries
        }
        Some(Takes::Quoted | Takes::Distance) => parameters(cursor),
        Some(Takes::Word(choices)) => words(choices),
        Some(Takes::ShareOrAuto) => words(&["auto"]),
        Some(Takes::Flag) => [Kind::True, Kind::False].map(Completion::word).into(),
        Some(Takes::Templates) => templates(program, cursor),
        Some(Takes::Texts) if call.option == Some("attributes") => data::attributes(view, cursor),
        _ => Vec::new(),
    }
}

fn follows_operand(tokens: &[Token]) -> bool {
    let mut kinds = tokens.iter().rev().map(|&(kind, _)| kind);
    match kinds.next() {
        Some(Kind::CloseBracket) => kinds.take(2).all(|kind| kind != Kind::Range),
        last => last.is_some_and(Kind::ends_operand),
    }
}

/// Whether the cursor follows `Y`, `O` or `H` as an operator. These parse as names until an operand
/// is typed, so they count as operators unless something has that name.
fn follows_past_operator(view: &View, cursor: &Cursor<'_>) -> bool {
    let [.., (earlier, _), (Kind::Name, span)] = cursor.before[..] else { return false };
    let word = cursor.file.slice(span);
    Unary::PAST.iter().any(|op| op.symbol() == word)
        && !matches!(earlier, Kind::Dot | Kind::As | Kind::By | Kind::Relation(_))
        && !(view.program().declares(word)
            || cursor.parameters().any(|it| it == word)
            || data::propositions(view).contains(word)
            || data::attribute_names(view).contains(word))
}

fn connectives(cursor: &Cursor<'_>, context: &Context<'_>, program: &Program) -> Vec<Completion> {
    let followed = context::declared(cursor.text(cursor.before.len() - 1), program);
    let parameter = context.call.as_ref().and_then(Call::parameter);
    // Only symbolic operators can follow a number, a list, a table, or a term outside a formula.
    if parameter.is_some_and(|it| takes_terms(it.takes))
        || (followed.is_some_and(is_figure) && !context.is_at_step)
        || (cursor.keyword() == Some(Keyword::Let) && cursor.open.is_empty())
    {
        return Vec::new();
    }
    let has_verb = cursor.before.iter().any(|(kind, _)| matches!(kind, Kind::Verb(_)));
    let mut kinds = Vec::new();
    match cursor.keyword().filter(|_| cursor.open.is_empty()) {
        Some(Keyword::Assert) if !has_verb => kinds.extend(Verb::ALL.map(Kind::Verb)),
        Some(Keyword::Formula) => kinds.push(Kind::When),
        _ => {}
    }
    let follows_traces = followed == Some(Type::Traces);
    if follows_traces || context.filter.is_some() || !context.is_at_step {
        kinds.extend([Kind::Where, Kind::Without, Kind::By]);
    }
    let follows_key = context.filter == Some(Kind::By);
    if !follows_traces && !follows_key && (context.is_at_step || context.wanted.is_none()) {
        let temporal = [Binary::Until, Binary::WeakUntil, Binary::Release, Binary::Since];
        kinds.extend(temporal.map(Kind::Binary).into_iter().chain([Kind::As]));
    }
    kinds.into_iter().map(Completion::word).collect()
}

/// The attributes to offer after a dot that follows a step's name or `this`.
fn fields(view: &View, cursor: &Cursor<'_>, context: &Context<'_>) -> Vec<Completion> {
    let [.., (Kind::Name, span), _] = cursor.before[..] else { return Vec::new() };
    let name = cursor.file.slice(span);
    match context.steps.iter().find(|&&step| cursor.text(step) == name) {
        _ if name == THIS => data::fields(view, cursor, None),
        Some(&step) => {
            data::fields(view, cursor, Some(cursor.text(step - 2).trim_matches(['"', '\''])))
        }
        None => Vec::new(),
    }
}

fn options(builtin: &Builtin, given: &[&str]) -> Vec<Completion> {
    let open = builtin.options.iter().filter(|option| !given.contains(&option.name));
    open.map(|option| Completion {
        text: format!("{}: ", option.name),
        ..Completion::new(option.name, Class::Parameter).documented(Some(option.doc))
    })
    .collect()
}
