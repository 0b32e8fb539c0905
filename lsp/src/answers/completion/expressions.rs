//! Completion in an expression: operators after an operand, and elsewhere what the place can take.

use std::collections::HashSet;

use spoor_dsl::{
    Builtin, Callee, FileId, Function, Keyword, Kind, Program, Sort, StatementId, StepFunction,
    Takes, Token, Type, Usage, Verb,
};
use spoor_model::{Binary, Unary, spelling};

use super::{Completion, data};
use crate::answers::Class;
use crate::answers::context::{self, Call, Context};
use crate::answers::cursor::Cursor;
use crate::answers::glossary::{THIS, THIS_MEANING};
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
        Some(Takes::Value(_)) => operands(view, cursor, &context),
        Some(Takes::Quoted | Takes::Distance) => parameters(cursor),
        Some(Takes::Word(choices)) => words(choices),
        Some(Takes::ShareOrAuto) => words(&["auto"]),
        Some(Takes::Flag) => [Kind::True, Kind::False].map(Completion::word).into(),
        Some(Takes::Templates) => (declarations(program, cursor))
            .filter(|&id| !program.statement(id).parameters().is_empty())
            .map(|id| Completion { class: Some(Class::Formula), ..declaration(program, id) })
            .collect(),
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

/// Until its operand is typed, `O` parses as a name. It is taken for one only if something has that name.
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
    let has_verb = cursor.before.iter().any(|(kind, _)| matches!(kind, Kind::Verb(_)));
    let mut kinds = Vec::new();
    match cursor.keyword().filter(|_| cursor.open.is_empty()) {
        Some(Keyword::Assert) if !has_verb => kinds.extend(Verb::ALL.map(Kind::Verb)),
        Some(Keyword::Formula) => kinds.push(Kind::When),
        _ => {}
    }
    let follows_traces =
        context::declared(cursor.text(cursor.before.len() - 1), program) == Some(Type::Traces);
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

/// The attributes after a dot, if a step's name or `this` stands before it.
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

fn parameters(cursor: &Cursor<'_>) -> Vec<Completion> {
    cursor.parameters().map(|name| Completion::new(name, Class::Parameter)).collect()
}

fn operands(view: &View, cursor: &Cursor<'_>, context: &Context<'_>) -> Vec<Completion> {
    let is_left_side = cursor
        .token_from(cursor.word.end)
        .is_some_and(|(it, _)| matches!(it, Kind::Relation(_)) || it.arithmetic().is_some());
    let wanted = match context.wanted {
        Some(Type::Term(sort)) => return terms(view, cursor, context, sort),
        Some(Type::Formula) if is_left_side => return terms(view, cursor, context, Sort::Any),
        wanted => wanted,
    };
    let program = view.program();
    let is_formula = |of| matches!(of, Type::Formula | Type::Rules | Type::Template);
    let fits = |of: Type| {
        wanted.is_none_or(|wanted| wanted == of || (is_formula(wanted) && is_formula(of)))
    };
    let (prelude, own): (Vec<_>, Vec<_>) = declarations(program, cursor)
        .filter(|&id| Type::declared_by(program.statement(id)).is_some_and(fits))
        .partition(|id| id.file == FileId::PRELUDE);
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
        let starts = term_functions(program, Sort::Any).chain([this()]);
        entries.extend(starts.map(|entry| Completion { needs_letter: true, ..entry }));
    }
    entries
}

/// What has a value of this `sort` at a step.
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
    entries.extend(term_functions(view.program(), sort).chain([this()]));
    entries.extend(
        [Kind::True, Kind::False].into_iter().filter(|_| is_compared).map(Completion::word),
    );
    entries
}

/// The steps' names in scope, each once.
fn steps(cursor: &Cursor<'_>, context: &Context<'_>) -> impl Iterator<Item = Completion> {
    let mut seen = HashSet::new();
    let names =
        context.steps.iter().map(|&step| cursor.text(step)).filter(move |&name| seen.insert(name));
    names.map(|name| Completion::new(name, Class::Parameter).detail("named step"))
}

fn this() -> Completion {
    Completion::new(THIS, Class::Keyword).documented(Some(THIS_MEANING))
}

fn term_functions(program: &Program, sort: Sort) -> impl Iterator<Item = Completion> {
    let fits = move |of| matches!(of, Type::Term(own) if sort != Sort::Number || own != Sort::Text);
    functions(program, Some(Type::Term(Sort::Number)), fits)
}

/// The built-ins whose result `fits`. Of two with one name, `wanted` picks, and the spec's own formula hides both.
fn functions(
    program: &Program,
    wanted: Option<Type>,
    fits: impl Fn(Type) -> bool,
) -> impl Iterator<Item = Completion> {
    let is_offered = move |it: &&Builtin| {
        let callee = program.callee(
            FileId::ROOT,
            it.name,
            Usage { wanted, first: None, is_at_step: matches!(wanted, Some(Type::Term(_))) },
        );
        // `Y`, `O` and `H` are offered as operators.
        !matches!(it.function, Function::OfStep(StepFunction::Past(_)))
            && matches!(callee, Some(Callee::Builtin(found)) if found.function == it.function)
            && fits(it.returns)
    };
    program.builtins.iter().filter(is_offered).map(|it| {
        Completion::new(it.name, Class::Function).detail(it.signature()).documented(Some(it.doc))
    })
}

/// Those that the statement can name: not itself, and not a template of the prelude that is hidden.
fn declarations<'a>(
    program: &'a Program,
    cursor: &Cursor<'_>,
) -> impl Iterator<Item = StatementId> + 'a {
    let own = cursor.before.first().and_then(|(_, span)| program.statement_at(span.end));
    let prelude = program.visible(FileId::PRELUDE).into_iter();
    let prelude = prelude.filter(|&id| !program.declares(program.name(id)));
    program.visible(FileId::ROOT).into_iter().filter(move |&id| Some(id) != own).chain(prelude)
}

fn declaration(program: &Program, id: StatementId) -> Completion {
    let (statement, name) = (program.statement(id), program.name(id));
    let parameters: Vec<_> = statement.parameters().iter().map(|it| it.text.as_str()).collect();
    let detail = match parameters.is_empty() {
        true => statement.keyword.word().into(),
        false => format!("{name}({})", parameters.join(", ")),
    };
    let documentation = program.module(id.file).file.documentation(statement);
    Completion::new(name, Class::of(Type::declared_by(statement)))
        .detail(detail)
        .documented(documentation)
}
