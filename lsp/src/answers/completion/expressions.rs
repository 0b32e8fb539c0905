//! Completion in an expression: operators after an operand, and elsewhere what the place can take.

use std::collections::{BTreeMap, BTreeSet};

use spoor_dsl::{Builtin, Callee, FileId, Keyword, Kind, Program, StatementId, Takes, Type, Verb};
use spoor_engine::{Outcome, Value};
use spoor_model::{Binary, Unary, spelling};

use super::Completion;
use crate::answers::Class;
use crate::answers::cursor::{Call, Cursor};
use crate::answers::symbols::{self, Role, Symbol};
use crate::workspace::View;

pub(super) fn complete(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    let has = |wanted: Kind| cursor.before.iter().any(|&(kind, _)| kind == wanted);
    let is_naming = cursor.keyword().is_some_and(Keyword::declares) && !has(Kind::Equals);
    let in_bound = cursor.open.last().is_some_and(|&index| opens_bound(cursor, index));
    if is_naming
        || in_bound
        || cursor.file.slice(cursor.word).starts_with(|c: char| c.is_ascii_digit())
    {
        return Vec::new();
    } else if follows_operand(cursor) {
        return connectives(cursor);
    }
    let program = view.program();
    let Some(Call { callee: Callee::Builtin(builtin), position, option, given, at_start }) =
        cursor.call(program)
    else {
        return operands(view, cursor, wanted(cursor));
    };
    let parameter = option.map_or(builtin.positional.get(position), |name| builtin.option(name));
    let words = |words: &[&str]| {
        words.iter().map(|&word| Completion::new(spelling::name(word), Class::Member)).collect()
    };
    match parameter.map(|parameter| parameter.takes) {
        None if option.is_none() && at_start => options(builtin, &given),
        Some(Takes::Value(of)) => {
            operands(view, cursor, Some(if at_start { of } else { Type::Formula }))
        }
        Some(Takes::Word(choices)) => words(choices),
        Some(Takes::ShareOrAuto) => words(&["auto"]),
        Some(Takes::Flag) => [Kind::True, Kind::False].map(Completion::word).into(),
        Some(Takes::Templates) => (declarations(program, cursor))
            .filter(|&id| !program.statement(id).parameters().is_empty())
            .map(|id| Completion { class: Some(Class::Formula), ..declaration(program, id) })
            .collect(),
        Some(Takes::Texts) if option == Some("attributes") => attributes(view, cursor),
        _ => Vec::new(),
    }
}

fn opens_bound(cursor: &Cursor<'_>, index: usize) -> bool {
    cursor.before[index].0 == Kind::OpenBracket
        && cursor.before[..index].last().is_some_and(|(kind, _)| kind.takes_bound())
}

fn follows_operand(cursor: &Cursor<'_>) -> bool {
    let mut kinds = cursor.before.iter().rev().map(|&(kind, _)| kind);
    match kinds.next() {
        Some(Kind::CloseBracket) => kinds.take(2).all(|kind| kind != Kind::Range),
        Some(Kind::Name | Kind::String | Kind::Number | Kind::CloseParen) => true,
        last => matches!(last, Some(Kind::True | Kind::False | Kind::Last)),
    }
}

fn has_verb(cursor: &Cursor<'_>) -> bool {
    cursor.before.iter().any(|(kind, _)| matches!(kind, Kind::Verb(_)))
}

fn connectives(cursor: &Cursor<'_>) -> Vec<Completion> {
    let mut kinds = Vec::new();
    match cursor.keyword().filter(|_| cursor.open.is_empty()) {
        Some(Keyword::Assert) if !has_verb(cursor) => kinds.extend(Verb::ALL.map(Kind::Verb)),
        Some(Keyword::Formula) => kinds.push(Kind::When),
        _ => {}
    }
    if !cursor.open.is_empty() || (cursor.keyword() != Some(Keyword::Formula) && !has_verb(cursor))
    {
        kinds.extend([Kind::Where, Kind::Without]);
    }
    kinds.extend([Binary::Until, Binary::WeakUntil, Binary::Release].map(Kind::Binary));
    kinds.into_iter().map(Completion::word).collect()
}

fn options(builtin: &Builtin, given: &[&str]) -> Vec<Completion> {
    let open = builtin.options.iter().filter(|option| !given.contains(&option.name));
    open.map(|option| Completion {
        text: format!("{}: ", option.name),
        ..Completion::new(option.name, Class::Parameter).documented(Some(option.doc))
    })
    .collect()
}

/// The type of an operand outside any built-in's call, if only one makes sense.
fn wanted(cursor: &Cursor<'_>) -> Option<Type> {
    let filters = cursor.before.iter().any(|(kind, _)| matches!(kind, Kind::Where | Kind::Without));
    match (cursor.previous(), cursor.declared_type()) {
        (Some(Kind::Relation(_)), _) => Some(Type::Number),
        _ if filters || has_verb(cursor) => Some(Type::Formula),
        (_, Some(Type::Template)) => Some(Type::Formula),
        (_, declared) => declared,
    }
}

fn operands(view: &View, cursor: &Cursor<'_>, wanted: Option<Type>) -> Vec<Completion> {
    let program = view.program();
    let is_formula = |of| matches!(of, Type::Formula | Type::Rules | Type::Template);
    let fits = |of: Type| {
        wanted.is_none_or(|wanted| wanted == of || (is_formula(wanted) && is_formula(of)))
    };
    let (prelude, own): (Vec<_>, Vec<_>) = declarations(program, cursor)
        .filter(|&id| Type::declared_by(program.statement(id)).is_some_and(fits))
        .partition(|id| id.file == FileId::PRELUDE);
    let mut entries: Vec<_> =
        parameters(cursor).map(|name| Completion::new(name, Class::Parameter)).collect();
    entries.extend(own.into_iter().map(|id| declaration(program, id)));
    if fits(Type::Formula) {
        let (names, taken) =
            (propositions(view).into_iter(), |name: &str| parameters(cursor).any(|it| it == name));
        entries.extend(names.map(|name| {
            let written = if taken(name) { spelling::quoted(name) } else { program.spell(name) };
            Completion::datum(cursor, name, written, Class::Proposition).detail("proposition")
        }));
        entries.extend(attributes(view, cursor));
        let operators =
            [Unary::Always, Unary::Eventually, Unary::Next, Unary::WeakNext].map(Kind::Unary);
        entries.extend(
            operators
                .into_iter()
                .chain([Kind::Last, Kind::True, Kind::False])
                .map(Completion::word),
        );
    }
    let is_chosen = |it: &&Builtin| {
        program.builtins.find(it.name, wanted).is_some_and(|found| found.function == it.function)
    };
    entries.extend(program.builtins.iter().filter(is_chosen).filter(|it| fits(it.returns)).map(
        |it| {
            Completion::new(it.name, Class::Function)
                .detail(it.signature())
                .documented(Some(it.doc))
        },
    ));
    entries.extend(prelude.into_iter().map(|id| declaration(program, id)));
    entries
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

/// The names between `formula f` and its `=`.
fn parameters<'a>(cursor: &'a Cursor<'_>) -> impl Iterator<Item = &'a str> {
    let head = cursor.before.iter().skip(2).take_while(|(kind, _)| *kind != Kind::Equals);
    let names =
        head.filter(|(kind, _)| *kind == Kind::Name && cursor.keyword() == Some(Keyword::Formula));
    names.map(|&(_, span)| cursor.file.slice(span))
}

/// Those of the data that has been read, and of what is typed in.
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

/// After `known` or a comma: the events and attributes that the spec's formulae name.
pub(super) fn named(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    if !matches!(cursor.previous(), Some(Kind::Keyword(_) | Kind::Comma)) {
        return Vec::new();
    }
    let used =
        symbols::in_file(view.program(), FileId::ROOT).filter(|it| it.role == Role::Reference);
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

pub(super) fn attributes(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    let sets = view.latest_run.iter().flat_map(|run| &run.sets);
    let names: BTreeSet<_> = sets.flat_map(|(_, traces)| traces.set.attribute_names()).collect();
    let entry =
        |name| Completion::datum(cursor, name, view.program().spell(name), Class::Attribute);
    names.into_iter().map(|name| entry(name).detail("attribute")).collect()
}
