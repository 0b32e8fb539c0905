//! Completions that start an operand: the declarations, data and built-ins of the expected type.

use std::collections::HashSet;

use spoor_dsl::{
    Builtin, Callee, FileId, Function, Keyword, Kind, Program, Sort, StatementId, StepFunction,
    Takes, Type, Usage,
};
use spoor_model::Unary;
use spoor_model::measure::Statistic;

use super::{Completion, data};
use crate::answers::Class;
use crate::answers::context::Context;
use crate::answers::cursor::Cursor;
use crate::answers::glossary::{THIS, THIS_MEANING};
use crate::workspace::View;

pub(super) fn parameters(cursor: &Cursor<'_>) -> Vec<Completion> {
    cursor.parameters().map(|name| Completion::new(name, Class::Parameter)).collect()
}

pub(super) fn operands(view: &View, cursor: &Cursor<'_>, context: &Context<'_>) -> Vec<Completion> {
    let next = cursor.tokens_from(cursor.word.end).next();
    let is_left_side =
        next.is_some_and(|(it, _)| matches!(it, Kind::Relation(_)) || it.arithmetic().is_some());
    let wanted = match context.wanted {
        Some(Type::Term(sort)) => return terms(view, cursor, context, sort),
        Some(Type::Formula) if is_left_side => return terms(view, cursor, context, Sort::Any),
        wanted => wanted,
    };
    let program = view.program();
    let fits = |of: Type| match (wanted, cursor.keyword()) {
        (Some(wanted), _) if is_formula(wanted) => is_formula(of),
        (Some(Type::Table), _) => matches!(of, Type::Number | Type::Table),
        (Some(wanted), _) => of.fits(wanted),
        (None, Some(Keyword::Let)) => is_figure(of),
        // A list is compared only through a statistic.
        (None, Some(Keyword::Assert)) => !matches!(of, Type::List | Type::Lists | Type::Changes),
        (None, _) => true,
    };
    let (prelude, own): (Vec<_>, Vec<_>) =
        fitting(program, cursor, fits).partition(|id| id.file == FileId::PRELUDE);
    let mut entries = parameters(cursor);
    entries.extend(own.into_iter().map(|id| declaration(program, id)));
    if fits(Type::Formula) {
        entries.extend(data::propositions(view).into_iter().map(|name| {
            let written = data::spell(view, cursor, name);
            Completion::datum(cursor, name, written, Class::Proposition).detail("proposition")
        }));
        entries.extend(data::attributes(view, cursor));
        entries.extend(steps(cursor, context));
        let future = [Unary::Always, Unary::Eventually, Unary::Next, Unary::WeakNext];
        let operators = future.into_iter().chain(Unary::PAST).map(Kind::Unary);
        entries
            .extend(operators.chain([Kind::Last, Kind::True, Kind::False]).map(Completion::word));
    }
    entries.extend(functions(program, wanted, |of| fits(of) && !matches!(of, Type::Term(_))));
    entries.extend(prelude.into_iter().map(|id| declaration(program, id)));
    if wanted.is_some_and(is_formula) {
        // A comparison can start here.
        let starts = computed_terms(program, cursor, Sort::Any).into_iter();
        entries.extend(starts.map(|entry| Completion { needs_letter: true, ..entry }));
    }
    entries
}

fn is_formula(of: Type) -> bool {
    matches!(of, Type::Formula | Type::Rules | Type::Template)
}

/// Whether a `let` can have this type.
pub(super) fn is_figure(of: Type) -> bool {
    matches!(of, Type::Number | Type::Changes | Type::Truth) || of.fits(Type::List)
}

/// The trace sets and lists that, as the first argument, would select another overload of
/// `builtin`.
pub(super) fn overload_arguments(
    program: &Program,
    cursor: &Cursor<'_>,
    context: &Context<'_>,
    builtin: &Builtin,
) -> Vec<Completion> {
    let namesakes = || program.builtins.iter().filter(|it| it.name == builtin.name);
    let takes = |of| namesakes().any(|it| it.positional[0].takes == Takes::Value(of));
    let counts = namesakes().any(|it| it.function == Function::Statistic(Statistic::Count));
    let fits = |of: Type| match of {
        Type::Traces => takes(Type::Traces),
        Type::Changes => counts,
        _ => of.fits(Type::List) && takes(Type::List),
    };
    let calls = functions(program, None, fits)
        .map(|entry| Completion { needs_letter: context.is_at_step, ..entry });
    fitting(program, cursor, fits).map(|id| declaration(program, id)).chain(calls).collect()
}

/// The completions for a term of this `sort`.
fn terms(view: &View, cursor: &Cursor<'_>, context: &Context<'_>, sort: Sort) -> Vec<Completion> {
    let mut kinds = cursor.before.iter().rev().map(|&(kind, _)| kind);
    let is_compared =
        matches!(kinds.find(|&kind| kind != Kind::OpenParen), Some(Kind::Relation(_)));
    let mut entries = parameters(cursor);
    entries.extend(steps(cursor, context));
    entries.extend(if is_compared {
        data::compared_attributes(view, cursor)
    } else {
        data::attributes(view, cursor)
    });
    entries.extend(computed_terms(view.program(), cursor, sort));
    entries.extend(
        [Kind::True, Kind::False].into_iter().filter(|_| is_compared).map(Completion::word),
    );
    entries
}

/// The formulae with parameters, by name.
pub(super) fn templates(program: &Program, cursor: &Cursor<'_>) -> Vec<Completion> {
    let entry = |id| Completion { class: Some(Class::Formula), ..declaration(program, id) };
    fitting(program, cursor, |of| of == Type::Template).map(entry).collect()
}

/// The steps' names in scope, each once.
fn steps(cursor: &Cursor<'_>, context: &Context<'_>) -> impl Iterator<Item = Completion> {
    let mut seen = HashSet::new();
    let names =
        context.steps.iter().map(|&step| cursor.text(step)).filter(move |&name| seen.insert(name));
    names.map(|name| Completion::new(name, Class::Parameter).detail("named step"))
}

/// The declared numbers, the functions that give a term of this `sort`, and `this`.
fn computed_terms(program: &Program, cursor: &Cursor<'_>, sort: Sort) -> Vec<Completion> {
    let fits = |of: Type| of.fits(Type::Term(sort));
    let numbers = fitting(program, cursor, fits).map(|id| declaration(program, id));
    let calls = functions(program, Some(Type::Term(sort)), |of| of != Type::Number && fits(of));
    let this = Completion::new(THIS, Class::Keyword).documented(Some(THIS_MEANING));
    numbers.chain(calls).chain([this]).collect()
}

/// The built-ins whose return type `fits`, and then the built-ins that fit if `by:` makes them
/// return a table. `wanted` selects among overloads, and a spec's own formula shadows a built-in.
fn functions(
    program: &Program,
    wanted: Option<Type>,
    fits: impl Fn(Type) -> bool,
) -> impl Iterator<Item = Completion> {
    let usage = Usage { wanted, first: None, is_at_step: matches!(wanted, Some(Type::Term(_))) };
    let is_offered = |it: &&Builtin| {
        let callee = program.callee(FileId::ROOT, it.name, usage);
        // `Y`, `O` and `H` are offered as operators.
        !matches!(it.function, Function::OfStep(StepFunction::Past(_)))
            && matches!(callee, Some(Callee::Builtin(found)) if found.function == it.function)
    };
    let (plain, others): (Vec<_>, Vec<_>) =
        program.builtins.iter().filter(is_offered).partition(|it| fits(it.returns));
    let tables = others.into_iter().filter(move |it| {
        it.returns == Type::Number && it.option("by").is_some() && fits(Type::Table)
    });
    plain.into_iter().chain(tables).map(|it| {
        Completion::new(it.name, Class::Function).detail(it.signature()).documented(Some(it.doc))
    })
}

/// The declarations in scope whose type `fits`, except the current statement and shadowed templates
/// of the prelude.
fn fitting(
    program: &Program,
    cursor: &Cursor<'_>,
    fits: impl Fn(Type) -> bool,
) -> impl Iterator<Item = StatementId> {
    let own = cursor.before.first().and_then(|(_, span)| program.statement_at(span.end));
    let prelude = program.visible(FileId::PRELUDE).into_iter();
    let prelude = prelude.filter(|&id| !program.declares(program.name(id)));
    let all = program.visible(FileId::ROOT).into_iter().chain(prelude);
    all.filter(move |&id| Some(id) != own && program.declared_type(id).is_some_and(&fits))
}

fn declaration(program: &Program, id: StatementId) -> Completion {
    let (statement, name) = (program.statement(id), program.name(id));
    let parameters: Vec<_> = statement.parameters().iter().map(|it| it.text.as_str()).collect();
    let detail = match program.declared_type(id) {
        Some(Type::Template) => format!("{name}({})", parameters.join(", ")),
        Some(of) if statement.keyword == Keyword::Let => of.noun().into(),
        _ => statement.keyword.word().into(),
    };
    let documentation = program.module(id.file).file.documentation(statement);
    Completion::new(name, Class::of(statement)).detail(detail).documented(documentation)
}
