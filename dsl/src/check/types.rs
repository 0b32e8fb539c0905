//! Gives each expression its type, from the leaves up.

use spoor_model::{Unary, spelling};

use super::{calls, dates, guess, resolve};
use crate::syntax::{Argument, Body, ExprId, ExprKind, Statement};
use crate::{
    Checked, Diagnostic, FileId, Fix, Function, Meaning, Program, Sort, StatementId, StepFunction,
    Takes, Type,
};

pub(super) fn infer(
    program: &Program,
    id: StatementId,
    checked: &mut Checked,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let statement = program.statement(id);
    let mut typer =
        Typer { program, file: id.file, statement, checked, diagnostics, parametric: Vec::new() };
    for expr in 0..statement.exprs.len() {
        typer.track_parameters(expr);
        typer.checked.types[expr] = typer.type_of(expr);
    }
    for (root, wanted) in resolve::roots(statement) {
        match (wanted, typer.checked.types[root]) {
            (Some(wanted), _) => typer.expect(root, wanted),
            (None, Some(Type::Term(_))) => {
                let span = statement.exprs[root].span;
                let error = Diagnostic::error(span, "a term has a value only at a step of a trace");
                typer
                    .diagnostics
                    .push(error.hint("compare it with something, or put it after `by`"));
            }
            (None, _) => {}
        }
    }
}

struct Typer<'a> {
    program: &'a Program,
    file: FileId,
    statement: &'a Statement,
    checked: &'a mut Checked,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// By expression, whether it holds a parameter.
    parametric: Vec<bool>,
}

impl<'a> Typer<'a> {
    fn type_of(&mut self, id: ExprId) -> Option<Type> {
        let is_truth = |operand: ExprId| self.checked.types[operand] == Some(Type::Truth);
        match (&self.statement.exprs[id].kind, self.checked.meanings[id]) {
            (_, Meaning::Literal | Meaning::Parameter(_)) => None,
            (_, Meaning::Attribute | Meaning::Field(_)) => Some(Type::Term(Sort::Any)),
            (ExprKind::Call(_, arguments), Meaning::Declaration(_)) => {
                // Whether it fits the places of its parameter shows when it is put in.
                for value in arguments.iter().map(|argument| argument.value) {
                    if !self.checked.types[value].is_some_and(|it| it.fits(Type::Term(Sort::Any))) {
                        self.expect(value, Type::Formula);
                    }
                }
                Some(Type::Formula)
            }
            (ExprKind::Call(_, arguments), Meaning::Builtin(function)) => {
                Some(self.builtin(function, arguments))
            }
            (ExprKind::Name(_), Meaning::Declaration(declaration)) => {
                // What a broken statement declares may have parameters; its users stay silent.
                let statement = self.program.statement(declaration);
                Type::declared_by(statement).filter(|_| !matches!(statement.body, Body::Broken))
            }
            (ExprKind::Number(_), _) => Some(Type::Number),
            (&ExprKind::Unary(Unary::Not, _, a), _) if is_truth(a) => Some(Type::Truth),
            (&ExprKind::Binary(op, _, a, b), _) if op.direction().is_none() && is_truth(a) => {
                self.expect(b, Type::Truth);
                Some(Type::Truth)
            }
            (&ExprKind::Compare(_, left, right), _) => Some(self.comparison(left, right)),
            (&(ExprKind::Where(traces, formula) | ExprKind::Without(traces, formula)), _) => {
                self.expect(traces, Type::Traces);
                self.expect(formula, Type::Formula);
                Some(Type::Traces)
            }
            (&ExprKind::Arithmetic(_, a, b), _) => {
                self.diagnostics
                    .extend(dates::unquoted(self.written(id), self.statement.exprs[id].span));
                [a, b]
                    .into_iter()
                    .for_each(|operand| self.expect(operand, Type::Term(Sort::Number)));
                Some(if self.are_numbers(a, b) { Type::Number } else { Type::Term(Sort::Number) })
            }
            (&ExprKind::By(traces, keys), _) => {
                self.expect(traces, Type::Traces);
                let is_list = self.checked.meanings[keys] == Meaning::Literal;
                let keys = if is_list { self.statement.items(keys) } else { vec![keys] };
                keys.into_iter().for_each(|key| self.expect(key, Type::Term(Sort::Any)));
                Some(Type::Traces)
            }
            (ExprKind::List(items), _) => {
                let of_templates = items
                    .first()
                    .is_some_and(|&first| self.checked.types[first] == Some(Type::Template));
                let wanted = if of_templates { Type::Template } else { Type::Rules };
                items.iter().for_each(|&item| self.expect(item, wanted));
                Some(wanted)
            }
            (kind, _) => {
                kind.operands().into_iter().for_each(|operand| self.expect(operand, Type::Formula));
                Some(Type::Formula)
            }
        }
    }

    fn builtin(&mut self, function: Function, arguments: &[Argument]) -> Type {
        for (argument, takes) in calls::parameters_of(self.program, function, arguments) {
            match takes {
                Takes::Value(wanted) => self.expect(argument, wanted),
                Takes::Templates => self.expect(argument, Type::Template),
                _ => {}
            }
        }
        let first =
            arguments.iter().find(|it| it.name.is_none()).map(|it| self.checked.types[it.value]);
        match (function, first.flatten()) {
            (Function::OfStep(StepFunction::Previous), Some(term @ Type::Term(_))) => term,
            _ => self.program.builtins.get(function).returns,
        }
    }

    fn comparison(&mut self, left: ExprId, right: ExprId) -> Type {
        if self.are_numbers(left, right) {
            return Type::Truth;
        }
        [left, right].into_iter().for_each(|side| self.expect(side, Type::Term(Sort::Any)));
        let sort = |id: ExprId| match self.checked.types[id] {
            _ if self.checked.meanings[id] == Meaning::Literal => Sort::Text,
            Some(Type::Number) => Sort::Number,
            Some(Type::Term(sort)) => sort,
            _ => Sort::Any,
        };
        let expr = &self.statement.exprs[right];
        if let Meaning::Builtin(Function::OfStep(StepFunction::Calendar(part))) =
            self.checked.meanings[left]
            && let Some(error) = dates::impossible(part, expr)
        {
            self.diagnostics.push(error);
            return Type::Formula;
        }
        let written = self.written(right);
        let error = |message| Diagnostic::error(expr.span, message);
        self.diagnostics.extend(match (sort(left), sort(right), &expr.kind) {
            (Sort::Number, Sort::Text, ExprKind::String(text)) => {
                let is_date = spoor_model::Calendar::default().instant(text).is_some();
                let meant = match text.parse::<crate::Number>() {
                    Ok(_) => text.clone(),
                    Err(_) if is_date => format!("date({written})"),
                    Err(_) => format!("this.{written}"),
                };
                Some(error("expected a number, found a text").suggest(Some(meant)))
            }
            (Sort::Number, Sort::Text, _) => Some(error("expected a number")),
            (Sort::Text, Sort::Number, _) => Some(
                error("expected a text, found a number")
                    .hint("the left side is a text, such as \"17\""),
            ),
            _ => None,
        });
        Type::Formula
    }

    fn written(&self, id: ExprId) -> &'a str {
        self.program.module(self.file).file.slice(self.statement.exprs[id].span)
    }

    fn are_numbers(&self, a: ExprId, b: ExprId) -> bool {
        [a, b].iter().all(|&id| self.checked.types[id] == Some(Type::Number))
    }

    /// Parameters are filled in after evaluation, so only operators and other formulae can take them.
    fn track_parameters(&mut self, id: ExprId) {
        let expr = &self.statement.exprs[id];
        let inherited = expr.kind.operands().into_iter().any(|operand| self.parametric[operand]);
        let needs_values = match self.checked.meanings[id] {
            Meaning::Builtin(function) => !function.is_of_step(),
            _ => {
                matches!(expr.kind, ExprKind::Where(..) | ExprKind::Without(..) | ExprKind::By(..))
            }
        };
        if inherited && needs_values {
            let error = Diagnostic::error(expr.span, "a parameter cannot be used here");
            self.diagnostics
                .push(error.hint(
                    "parameters go under operators, into terms and bounds, and into other formulae with parameters",
                ));
        }
        self.parametric.push(
            inherited && !needs_values
                || matches!(self.checked.meanings[id], Meaning::Parameter(_)),
        );
    }

    fn expect(&mut self, id: ExprId, wanted: Type) {
        let Some(found) = self.checked.types[id].filter(|found| !found.fits(wanted)) else {
            return;
        };
        let expr = &self.statement.exprs[id];
        let wanted = if wanted == Type::Rules { Type::Formula } else { wanted };
        let mismatch = Diagnostic::error(
            expr.span,
            format!("expected {}, found {}", wanted.noun(), found.noun()),
        );
        let written = self.written(id);
        let is_one_word = !written.contains([' ', '(', '"']);
        let error = match (&expr.kind, self.checked.meanings[id], wanted) {
            (_, _, Type::Truth) if found == Type::Formula => {
                mismatch.hint("say what it is checked on: `assert TRACES satisfies FORMULA`")
            }
            (_, _, Type::Truth) if found == Type::Traces => {
                mismatch.hint("add `satisfies FORMULA` or `violates FORMULA`")
            }
            (_, _, Type::Truth) if found == Type::Number => {
                mismatch.hint("compare it with a number, as in `>= 90%`")
            }
            (ExprKind::Arithmetic(..), _, Type::Formula) if is_one_word => {
                let quoted = spelling::quoted(written);
                mismatch
                    .hint(format!("write {quoted} for an event of that name"))
                    .fix(Fix::replace(expr.span, quoted))
            }
            (_, _, Type::Formula) if matches!(found, Type::Term(_)) => mismatch
                .hint("compare it with something, or ask whether it has a value with `has(…)`"),
            (_, _, Type::Term(_)) if found == Type::Term(Sort::Text) => {
                mismatch.hint("a text can be compared, and searched with `matches`")
            }
            (ExprKind::Name(name), Meaning::Proposition, _) => {
                let program = self.program;
                let fits =
                    |&id: &StatementId| Type::declared_by(program.statement(id)) == Some(wanted);
                let fitting = || {
                    program.visible(self.file).into_iter().filter(fits).map(|id| program.name(id))
                };
                let error = Diagnostic::error(
                    expr.span,
                    format!("expected {}, but `{name}` is not declared", wanted.noun()),
                );
                error.suggest(guess(name, self.diagnostics, fitting))
            }
            (ExprKind::String(_), _, Type::Traces) => {
                mismatch.hint("read a file with `load(\"...\")`")
            }
            (ExprKind::Name(name), _, _) if found == Type::Template => {
                mismatch.hint(format!("give it arguments: `{name}(...)`"))
            }
            (
                ExprKind::Name(name),
                Meaning::Declaration(_),
                Type::Formula | Type::Number | Type::Term(_),
            ) => mismatch.hint(format!(
                "`{name}` is declared; write \"{name}\" for the event or attribute of that name"
            )),
            (_, _, Type::Formula) if found == Type::Number => {
                mismatch.hint("put an event's name in quotes if it starts with a digit")
            }
            (_, _, Type::Term(_)) if found == Type::Formula => {
                mismatch.hint("a formula has no value; `count(…)` counts the steps where it holds")
            }
            _ => mismatch,
        };
        self.diagnostics.push(error);
    }
}
