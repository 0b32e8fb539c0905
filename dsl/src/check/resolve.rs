//! Decides what each name means. That depends on its place, so this pass goes from the root down.

use super::{calls, guess};
use crate::syntax::{Argument, Body, ExprId, ExprKind, Name, Statement};
use crate::{
    Callee, Checked, Diagnostic, FileId, Meaning, Program, StatementId, Takes, Type, Verb,
};

/// What a place asks of the expression in it.
#[derive(Clone, Copy)]
enum Place {
    /// A value, of this type if that is known.
    Value(Option<Type>),
    /// The left side of a comparison.
    Compared,
    /// What an attribute is compared with.
    Operand,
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
        places: vec![Place::Value(None); count],
        diagnostics,
    };
    for (root, wanted) in roots(statement) {
        resolver.places[root] = Place::Value(wanted);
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
    Checked { meanings, types: vec![None; count], dependencies }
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
    places: Vec<Place>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Resolver<'_> {
    /// The meaning of one expression, whose place is known. Sets the places of its operands.
    fn meaning(&mut self, id: ExprId) -> Meaning {
        let (kind, place) = (&self.statement.exprs[id].kind, self.places[id]);
        match (kind, place) {
            (ExprKind::Name(name), Place::Template) => return self.template(id, name),
            (_, Place::Literal) | (ExprKind::String(_) | ExprKind::Constant(_), Place::Operand) => {
                kind.operands()
                    .into_iter()
                    .for_each(|operand| self.places[operand] = Place::Literal);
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
            (ExprKind::List(items), Place::Template) => {
                items.iter().for_each(|&item| self.places[item] = Place::Template)
            }
            (ExprKind::List(items), _) => {
                items.iter().for_each(|&item| self.places[item] = Place::Value(Some(Type::Rules)))
            }
            (ExprKind::String(_), Place::Compared) => return Meaning::Attribute,
            (ExprKind::String(_), _) => return Meaning::Proposition,
            (ExprKind::Name(name), _) => {
                let undeclared = if matches!(place, Place::Compared) {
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
                (self.places[left], self.places[right]) = (Place::Compared, Place::Operand)
            }
            (&(ExprKind::Where(traces, _) | ExprKind::Without(traces, _)), _) => {
                self.places[traces] = Place::Value(Some(Type::Traces))
            }
            (ExprKind::Call(name, arguments), _) => {
                return self.call(
                    name,
                    arguments,
                    if let Place::Value(wanted) = place { wanted } else { None },
                );
            }
            _ => {}
        }
        Meaning::Plain
    }

    fn call(&mut self, name: &Name, arguments: &[Argument], wanted: Option<Type>) -> Meaning {
        let Some(callee) = calls::callee(self.program, self.file, &name.text, wanted) else {
            let error = calls::uncallable(self.program, self.file, name, self.diagnostics);
            self.diagnostics.push(error);
            return Meaning::Plain;
        };
        for (argument, takes) in
            calls::bind(self.program, callee, name, arguments, self.diagnostics)
        {
            self.places[argument] = match takes {
                Takes::Value(wanted) => Place::Value(Some(wanted)),
                Takes::Templates => Place::Template,
                _ => {
                    self.diagnostics.extend(calls::check_literal(
                        self.program.module(self.file),
                        self.statement,
                        argument,
                        takes,
                    ));
                    Place::Literal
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
