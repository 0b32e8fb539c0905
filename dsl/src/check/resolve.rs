//! Name resolution. The meaning of a name depends on its context, so this pass works top-down.

use super::steps::Steps;
use super::{calls, guess};
use crate::syntax::{Argument, Body, ExprId, ExprKind, Name, Statement};
use crate::{
    Builtin, Callee, Checked, Diagnostic, FileId, Keyword, Meaning, Program, StatementId, Takes,
    Type, Usage, Verb,
};

/// The kind of expression that the parent expression expects.
#[derive(Clone, Copy)]
enum Expected {
    /// A value, of this type if that is known.
    Value(Option<Type>),
    Term,
    /// The right side of a comparison, where a string is a text.
    Compared,
    /// What follows `by`: a term, or a list of them.
    Keys,
    /// A string, or a parameter.
    Quoted,
    /// An end of a bound: a number, a `let` or a parameter.
    Distance,
    Literal,
    Template,
}

pub(super) fn resolve(
    program: &Program,
    id: StatementId,
    diagnostics: &mut Vec<Diagnostic>,
) -> Checked {
    let statement = program.statement(id);
    let count = statement.exprs.len();
    let mut resolver = Resolver {
        program,
        file: id.file,
        statement,
        expected: vec![Expected::Value(None); count],
        is_in_formula: vec![false; count],
        steps: Steps::new(statement),
        diagnostics,
    };
    for (root, wanted) in roots(statement) {
        resolver.is_in_formula[root] = matches!(wanted, Some(Type::Formula | Type::Rules));
        resolver.expected[root] = Expected::Value(wanted);
    }
    for (index, parameter) in statement.parameters().iter().enumerate() {
        if resolver.parameter(&parameter.text) != Some(index) {
            resolver.diagnostics.push(Diagnostic::error(
                parameter.span,
                format!("two parameters are named `{}`", parameter.text),
            ));
        }
    }
    let mut meanings: Vec<_> = (0..count).rev().map(|expr| resolver.meaning(expr)).collect();
    meanings.reverse();
    let declarations = meanings.iter().filter_map(|meaning| {
        if let Meaning::Declaration(id) = meaning { Some(*id) } else { None }
    });
    let mut dependencies: Vec<_> = declarations.collect();
    dependencies.sort();
    dependencies.dedup();
    let declared = Type::declared_by(statement);
    Checked { meanings, types: vec![None; count], declared, dependencies }
}

/// A statement's outermost expressions, each with the type that it must have.
pub(super) fn roots(statement: &Statement) -> Vec<(ExprId, Option<Type>)> {
    let formula = Some(Type::Formula);
    match statement.body {
        Body::Value(value) => vec![(value, Type::declared_by(statement))],
        Body::Formula { body, when, .. } => {
            [body].into_iter().chain(when).map(|root| (root, formula)).collect()
        }
        Body::Assert { left, right: None } => vec![(left, Some(Type::Truth))],
        Body::Assert { left, right: Some((Verb::Satisfies | Verb::Violates, right)) } => {
            vec![(left, Some(Type::Traces)), (right, Some(Type::Rules))]
        }
        Body::Assert { left, right: Some((_, right)) } => vec![(left, formula), (right, formula)],
        Body::Broken | Body::Traces(_) | Body::Automaton(_) | Body::Import(_) | Body::Known(_) => {
            Vec::new()
        }
    }
}

struct Resolver<'a> {
    program: &'a Program,
    file: FileId,
    statement: &'a Statement,
    expected: Vec<Expected>,
    /// For each expression, whether it is evaluated at a step, where `count` and `sum` can range
    /// over steps.
    is_in_formula: Vec<bool>,
    steps: Steps<'a>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Resolver<'_> {
    /// Resolves one expression, and records what is expected of its operands.
    fn meaning(&mut self, id: ExprId) -> Meaning {
        let (kind, expected) = (&self.statement.exprs[id].kind, self.expected[id]);
        let is_naming = self.steps.enter(id, self.diagnostics);
        let is_in_formula = self.is_in_formula[id]
            || matches!(kind, ExprKind::Unary(op, ..) if op.direction().is_some())
            || matches!(kind, ExprKind::Binary(op, ..) if op.direction().is_some());
        kind.operands().into_iter().for_each(|operand| self.is_in_formula[operand] = is_in_formula);
        kind.bound_names().for_each(|end| self.expected[end] = Expected::Distance);
        match (kind, expected) {
            (ExprKind::Name(name), Expected::Template) => return self.template(id, name),
            (_, Expected::Quoted | Expected::Distance) => return self.constant(id, expected),
            (_, Expected::Literal)
            | (ExprKind::String(_) | ExprKind::Constant(_), Expected::Compared) => {
                kind.operands()
                    .into_iter()
                    .for_each(|operand| self.expected[operand] = Expected::Literal);
                return Meaning::Literal;
            }
            (ExprKind::Labelled(name, _), _) => {
                let error = Diagnostic::error(
                    name.span,
                    "only the items of the `events` option have names",
                );
                self.diagnostics
                    .push(error.hint("declare a rule with `formula`, and list its name"));
            }
            (ExprKind::List(items), Expected::Template) => {
                items.iter().for_each(|&item| self.expected[item] = Expected::Template)
            }
            (ExprKind::List(items), Expected::Keys) if !items.is_empty() => {
                items.iter().for_each(|&item| self.expected[item] = Expected::Term);
                return Meaning::Literal;
            }
            (ExprKind::List(items), _) => items
                .iter()
                .for_each(|&item| self.expected[item] = Expected::Value(Some(Type::Rules))),
            (ExprKind::String(_), Expected::Term | Expected::Keys) => return Meaning::Attribute,
            (ExprKind::String(_), _) => return Meaning::Proposition,
            (ExprKind::Name(name), _) => {
                let undeclared =
                    if matches!(expected, Expected::Term | Expected::Compared | Expected::Keys) {
                        Meaning::Attribute
                    } else {
                        Meaning::Proposition
                    };
                let declared = || self.program.lookup(self.file, name).map(Meaning::Declaration);
                return self
                    .parameter(name)
                    .map(Meaning::Parameter)
                    .or_else(declared)
                    .unwrap_or(undeclared);
            }
            (&ExprKind::Compare(_, left, right), _) => {
                (self.expected[left], self.expected[right]) = (Expected::Term, Expected::Compared)
            }
            (&ExprKind::Arithmetic(_, left, right), _) => {
                (self.expected[left], self.expected[right]) = (Expected::Term, Expected::Term)
            }
            (ExprKind::Field(step, attribute), _) => match self.steps.field(id, step, attribute) {
                Ok(meaning) => return meaning,
                Err(error) => self.diagnostics.push(*error),
            },
            (
                &(ExprKind::Where(set, by) | ExprKind::Without(set, by) | ExprKind::By(set, by)),
                _,
            ) => {
                self.expected[set] = Expected::Value(Some(Type::Traces));
                if let ExprKind::By(..) = kind {
                    self.expected[by] = Expected::Keys;
                }
                (self.is_in_formula[set], self.is_in_formula[by]) = (false, true);
                [set, by].into_iter().for_each(|operand| self.steps.isolate(operand));
            }
            (ExprKind::Call(name, arguments), _) => {
                let first = arguments.iter().find(|it| it.name.is_none());
                let usage = Usage {
                    wanted: if let Expected::Value(wanted) = expected { wanted } else { None },
                    first: first.and_then(|first| self.outermost(first.value)),
                    is_at_step: is_in_formula,
                };
                return self.call(name, arguments, usage);
            }
            _ => {}
        }
        if is_naming { Meaning::Naming } else { Meaning::Plain }
    }

    /// Resolves an expression that must be a literal, a parameter or, in a bound, a `let`.
    fn constant(&mut self, id: ExprId, expected: Expected) -> Meaning {
        let expr = &self.statement.exprs[id];
        if let ExprKind::Name(name) = &expr.kind
            && let Some(index) = self.parameter(name)
        {
            return Meaning::Parameter(index);
        }
        if let (ExprKind::Name(name), Expected::Distance) = (&expr.kind, expected)
            && let Some(named) = self.program.lookup(self.file, name)
            && self.program.statement(named).keyword == Keyword::Let
        {
            return Meaning::Declaration(named);
        }
        let unwritten = |wanted: &str| {
            Diagnostic::error(expr.span, format!("expected {wanted}"))
                .hint("write it out, or make it a parameter of the formula")
        };
        self.diagnostics.extend(match (&expr.kind, expected) {
            (ExprKind::String(_), Expected::Quoted) => None,
            (_, Expected::Quoted) => Some(unwritten("a string")),
            (ExprKind::Number(it), _) => {
                it.distance().err().map(|it| Diagnostic::error(expr.span, it))
            }
            _ => Some(unwritten("a bound such as 5 or 1.5h")),
        });
        expr.kind
            .operands()
            .into_iter()
            .for_each(|operand| self.expected[operand] = Expected::Literal);
        Meaning::Literal
    }

    /// Guesses a type from the outermost node of an expression: [`Type::Traces`] for a trace set,
    /// and [`Type::List`] for anything that a statistic can be taken of.
    fn outermost(&self, id: ExprId) -> Option<Type> {
        let found = match &self.statement.exprs[id].kind {
            ExprKind::Where(..) | ExprKind::Without(..) | ExprKind::By(..) => Type::Traces,
            ExprKind::Name(name) if self.parameter(name).is_none() => {
                match self.program.statement(self.program.lookup(self.file, name)?) {
                    Statement { keyword: Keyword::Let, .. } => Type::List,
                    other => Type::declared_by(other)?,
                }
            }
            ExprKind::Call(name, arguments) => {
                let builtin = self.builtin(name)?;
                // A statistic of a table of lists is a table too.
                let inner =
                    arguments.first().and_then(|it| match &self.statement.exprs[it.value].kind {
                        ExprKind::Call(name, inner)
                            if self.builtin(name)?.returns == Type::List =>
                        {
                            Some(inner)
                        }
                        _ => None,
                    });
                let all = arguments.iter().chain(inner.into_iter().flatten());
                let has_keys = all.filter_map(|it| it.name.as_ref()).any(|it| it.text == "by");
                if has_keys { Type::List } else { builtin.returns }
            }
            _ => return None,
        };
        match found {
            Type::Traces => Some(Type::Traces),
            Type::List | Type::Table | Type::Changes => Some(Type::List),
            _ => None,
        }
    }

    /// The built-in that `name` calls. An overload that returns traces is preferred.
    fn builtin(&self, name: &Name) -> Option<&Builtin> {
        let usage = Usage { wanted: Some(Type::Traces), ..Usage::default() };
        let callee = self.program.callee(self.file, &name.text, usage)?;
        if let Callee::Builtin(builtin) = callee { Some(builtin) } else { None }
    }

    fn call(&mut self, name: &Name, arguments: &[Argument], usage: Usage) -> Meaning {
        let Some(callee) = calls::callee(self.program, self.file, &name.text, usage) else {
            let error = calls::uncallable(self.program, self.file, name, self.diagnostics);
            self.diagnostics.push(error);
            return Meaning::Plain;
        };
        for (argument, takes) in
            calls::bind(self.program, callee, name, arguments, self.diagnostics)
        {
            let is_of_step = match callee {
                Callee::Builtin(builtin) => builtin.function.is_of_step(),
                Callee::Template(_) => true,
            };
            self.is_in_formula[argument] = is_of_step || takes.is_some_and(Takes::is_read_at_steps);
            if !is_of_step {
                self.steps.isolate(argument);
            }
            self.expected[argument] = match takes {
                None => Expected::Value(Some(Type::Formula)),
                Some(Takes::Value(Type::Term(_))) => Expected::Term,
                Some(Takes::Value(wanted)) => Expected::Value(Some(wanted)),
                Some(Takes::Keys) => Expected::Keys,
                Some(Takes::Templates) => Expected::Template,
                Some(Takes::Quoted) => Expected::Quoted,
                Some(Takes::Distance) => Expected::Distance,
                Some(takes) => {
                    self.diagnostics.extend(calls::check_literal(
                        self.program.module(self.file),
                        self.statement,
                        argument,
                        takes,
                    ));
                    Expected::Literal
                }
            };
        }
        match callee {
            Callee::Template(id) => Meaning::Declaration(id),
            Callee::Builtin(builtin) => Meaning::Builtin(builtin.function),
        }
    }

    fn template(&mut self, id: ExprId, name: &str) -> Meaning {
        let found = self
            .program
            .lookup(self.file, name)
            .or_else(|| self.program.lookup(FileId::PRELUDE, name));
        found.map(Meaning::Declaration).unwrap_or_else(|| {
            let error = Diagnostic::error(
                self.statement.exprs[id].span,
                format!("there is no template `{name}`"),
            );
            let templates = || calls::template_names(self.program, self.file);
            let near = guess(name, self.diagnostics, templates);
            self.diagnostics.push(error.suggest(near));
            Meaning::Literal
        })
    }

    fn parameter(&self, name: &str) -> Option<usize> {
        self.statement.parameters().iter().position(|parameter| parameter.text == name)
    }
}
