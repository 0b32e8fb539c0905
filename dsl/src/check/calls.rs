//! Resolves the function of a call, and pairs the arguments with its parameters.

use spoor_model::spelling::counted;

use super::guess;
use crate::parse::meant_operator;
use crate::syntax::{Argument, Body, ExprId, ExprKind, Name, Statement};
use crate::{
    Callee, Diagnostic, FileId, Function, Keyword, Module, Program, Takes, Type, Usage, nearest,
};

/// Resolves a called name. A formula with a syntax error is assumed to have parameters, so that its
/// callers get no errors of their own.
pub(super) fn callee(program: &Program, file: FileId, name: &str, usage: Usage) -> Option<Callee> {
    let broken = program.lookup(file, name).filter(|&id| is_broken_formula(program.statement(id)));
    broken.map(Callee::Template).or_else(|| program.callee(file, name, usage))
}

/// The error for a call that has no [`callee`]. `earlier` holds the errors reported so far.
pub(super) fn uncallable(
    program: &Program,
    file: FileId,
    name: &Name,
    earlier: &[Diagnostic],
) -> Diagnostic {
    let Name { text, span } = name;
    let declared = program.lookup(file, text).map(|id| program.statement(id));
    if let Some(noun) = declared.and_then(Type::declared_by).map(Type::noun) {
        return Diagnostic::error(*span, format!("`{text}` is {noun}, and takes no arguments"));
    }
    let builtins = program.builtins.iter().map(|builtin| builtin.name);
    let near = guess(text, earlier, || template_names(program, file).chain(builtins));
    Diagnostic::error(*span, format!("there is no function `{text}`"))
        .hint(format!("declare it: `formula {text}(a, b) = ...`"))
        .suggest(meant_operator(text).or(near.map(Into::into)))
}

fn is_broken_formula(statement: &Statement) -> bool {
    statement.keyword == Keyword::Formula && matches!(statement.body, Body::Broken)
}

pub(super) fn template_names(program: &Program, file: FileId) -> impl Iterator<Item = &str> {
    let is_template = |it: &Statement| !it.parameters().is_empty() || is_broken_formula(it);
    let ids = program.visible(file).into_iter().chain(program.visible(FileId::PRELUDE));
    ids.filter(move |&id| is_template(program.statement(id))).map(|id| program.name(id))
}

/// Pairs each argument with what its parameter accepts. That is `None` in a call of a formula with
/// parameters, where it is not known yet. Arguments that match no parameter are reported and left
/// out.
pub(super) fn bind(
    program: &Program,
    callee: Callee,
    name: &Name,
    arguments: &[Argument],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(ExprId, Option<Takes>)> {
    let (positional, options, required, signature): (Vec<_>, &[_], _, _) = match callee {
        Callee::Builtin(builtin) => (
            builtin.positional.iter().map(|parameter| Some(parameter.takes)).collect(),
            &builtin.options,
            builtin.required,
            builtin.signature(),
        ),
        Callee::Template(id) if matches!(program.statement(id).body, Body::Broken) => {
            return Vec::new();
        }
        Callee::Template(id) => {
            let names: Vec<_> =
                program.statement(id).parameters().iter().map(|name| name.text.as_str()).collect();
            (vec![None; names.len()], &[], 0, format!("{}({})", name.text, names.join(", ")))
        }
    };
    let given: Vec<_> = arguments
        .iter()
        .filter(|argument| argument.name.is_none())
        .map(|argument| argument.value)
        .collect();
    let before = diagnostics.len();
    let stand_in = if let Callee::Builtin(builtin) = callee { builtin.replaces_last } else { None };
    let is_given =
        |option| arguments.iter().filter_map(|it| it.name.as_ref()).any(|it| it.text == option);
    let is_replaced = given.len() + 1 == positional.len() && stand_in.is_some_and(is_given);
    if given.len() != positional.len() && !is_replaced {
        let message = format!(
            "`{}` takes {}, not {}",
            name.text,
            counted(positional.len(), "argument"),
            given.len()
        );
        let or =
            stand_in.map(|option| format!("; with `{option}`, the last argument can be left out"));
        let hint = format!("write `{signature}`{}", or.unwrap_or_default());
        diagnostics.push(Diagnostic::error(name.span, message).hint(hint));
    }
    let mut bound: Vec<_> = given.into_iter().zip(positional).collect();
    let mut seen = hashbrown::HashSet::new();
    for (option, value) in
        arguments.iter().filter_map(|argument| Some((argument.name.as_ref()?, argument.value)))
    {
        match options.iter().find(|known| known.name == option.text) {
            Some(known) if seen.insert(known.name) => bound.push((value, Some(known.takes))),
            Some(_) => diagnostics
                .push(Diagnostic::error(option.span, format!("`{}` is given twice", option.text))),
            None => {
                let names: Vec<_> = options.iter().map(|known| known.name).collect();
                let is_statistic = matches!(callee, Callee::Builtin(it) if matches!(it.function, Function::Statistic(_)));
                let hint = if is_statistic && matches!(&*option.text, "by" | "at") {
                    "give it to the `values`, `delays` or `durations` that makes the list".into()
                } else if names.is_empty() {
                    format!("write `{signature}`")
                } else {
                    format!("its options are {}", names.join(", "))
                };
                let error = Diagnostic::error(
                    option.span,
                    format!("`{}` has no option `{}`", name.text, option.text),
                );
                diagnostics.push(error.hint(hint).suggest(nearest(&option.text, names)));
            }
        }
    }
    let missing = options[..required].iter().find(|option| !seen.contains(option.name));
    if let Some(option) = missing.filter(|_| diagnostics.len() == before) {
        let message = format!("`{}` needs `{}:`", name.text, option.name);
        diagnostics
            .push(Diagnostic::error(name.span, message).hint(format!("write `{signature}`")));
    }
    bound
}

pub(super) fn check_literal(
    module: &Module,
    statement: &Statement,
    id: ExprId,
    takes: Takes,
) -> Option<Diagnostic> {
    let expr = &statement.exprs[id];
    let is_list = matches!(expr.kind, ExprKind::List(_));
    let mut items = statement.items(id).into_iter().map(|id| &statement.exprs[id]);
    let misfit = items.find_map(|item| match (&item.kind, takes) {
        (ExprKind::Labelled(name, _), Takes::NamedTexts) => name
            .text
            .contains('=')
            .then(|| Diagnostic::error(name.span, "an event's name cannot have `=` here")),
        (_, Takes::NamedTexts) => Some(
            Diagnostic::error(item.span, "expected a list of names, each with its expression")
                .hint("write it like `[failed: 'Failed password', accepted: 'Accepted']`"),
        ),
        (ExprKind::Labelled(name, _), _) => {
            Some(Diagnostic::error(name.span, "the items of this option have no names"))
        }
        _ => None,
    });
    if misfit.is_some() {
        return misfit;
    }
    let Some(texts) = module
        .file
        .literal(statement, id)
        .filter(|_| !is_list || matches!(takes, Takes::Texts | Takes::NamedTexts))
    else {
        let wanted = takes.check("").err().unwrap_or_else(|| "expected a word or a string".into());
        return Some(
            Diagnostic::error(expr.span, wanted)
                .hint("this value is written out, not computed; put other text in quotes"),
        );
    };
    let (text, wanted) = texts.iter().find_map(|text| Some((text, takes.check(text).err()?)))?;
    let words = if let Takes::Word(words) = takes { words } else { &[] };
    Some(Diagnostic::error(expr.span, wanted).suggest(nearest(text, words.iter().copied())))
}
