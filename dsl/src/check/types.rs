//! Infers and checks the type of each expression, bottom-up.

use spoor_model::measure::Statistic;
use spoor_model::{Unary, spelling};

use super::{dates, guess, resolve};
use crate::syntax::{Argument, Body, ExprId, ExprKind, Statement};
use crate::{
    Diagnostic, FileId, Fix, Function, Keyword, Meaning, Program, Sort, StatementId, StepFunction,
    Takes, Type,
};

/// Returns the type of each expression. The statement's dependencies must have their types already.
pub(super) fn infer(
    program: &Program,
    id: StatementId,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Option<Type>> {
    let (statement, meanings) = (program.statement(id), &program.checked(id).meanings[..]);
    let (types, parametric) = (vec![None; statement.exprs.len()], Vec::new());
    let mut checker =
        TypeChecker { program, file: id.file, statement, meanings, types, diagnostics, parametric };
    for expr in 0..statement.exprs.len() {
        checker.track_parameters(expr);
        checker.types[expr] = checker.type_of(expr);
    }
    for (root, wanted) in resolve::roots(statement) {
        match wanted {
            Some(wanted) => checker.expect(root, wanted),
            None => checker.expect_value(root),
        }
    }
    checker.types
}

struct TypeChecker<'a> {
    program: &'a Program,
    file: FileId,
    statement: &'a Statement,
    meanings: &'a [Meaning],
    types: Vec<Option<Type>>,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// For each expression, whether it contains a parameter.
    parametric: Vec<bool>,
}

impl<'a> TypeChecker<'a> {
    fn type_of(&mut self, id: ExprId) -> Option<Type> {
        let is_truth = |operand: ExprId| self.types[operand] == Some(Type::Truth);
        match (&self.statement.exprs[id].kind, self.meanings[id]) {
            (_, Meaning::Literal | Meaning::Parameter(_)) => None,
            (_, Meaning::Attribute | Meaning::Field(_)) => Some(Type::Term(Sort::Any)),
            (ExprKind::Call(_, arguments), Meaning::Declaration(_)) => {
                // An argument is checked against the uses of its parameter only when it is
                // substituted.
                for value in arguments.iter().map(|argument| argument.value) {
                    if !self.types[value].is_some_and(|it| it.fits(Type::Term(Sort::Any))) {
                        self.expect(value, Type::Formula);
                    }
                }
                Some(Type::Formula)
            }
            (ExprKind::Call(_, arguments), Meaning::Builtin(function)) => {
                self.builtin(function, arguments)
            }
            (ExprKind::Name(_), Meaning::Declaration(declaration)) => {
                // A declaration with a syntax error may have parameters, so its uses get no errors.
                let is_broken = matches!(self.program.statement(declaration).body, Body::Broken);
                self.program.declared_type(declaration).filter(|_| !is_broken)
            }
            (ExprKind::Number(_), _) => Some(Type::Number),
            (&ExprKind::Unary(Unary::Not, _, a), _) if is_truth(a) => Some(Type::Truth),
            (&ExprKind::Binary(op, _, a, b), _) if op.direction().is_none() && is_truth(a) => {
                self.expect(b, Type::Truth);
                Some(Type::Truth)
            }
            (
                ExprKind::Unary(..)
                | ExprKind::Binary(..)
                | ExprKind::Compare(..)
                | ExprKind::Arithmetic(..),
                _,
            ) if self.has_unknown_operand(id) => None,
            (&ExprKind::Compare(_, left, right), _) => self.comparison(left, right),
            (&(ExprKind::Where(traces, formula) | ExprKind::Without(traces, formula)), _) => {
                self.expect(traces, Type::Traces);
                self.expect(formula, Type::Formula);
                Some(Type::Traces)
            }
            (&ExprKind::Arithmetic(_, a, b), _) => {
                self.diagnostics
                    .extend(dates::unquoted(self.written(id), self.statement.exprs[id].span));
                self.of_numbers(a, b).or_else(|| {
                    [a, b].into_iter().for_each(|it| self.expect(it, Type::Term(Sort::Number)));
                    Some(Type::Term(Sort::Number))
                })
            }
            (&ExprKind::By(traces, keys), _) => {
                self.expect(traces, Type::Traces);
                self.keys(keys).into_iter().for_each(|key| self.expect(key, Type::Term(Sort::Any)));
                Some(Type::Traces)
            }
            (ExprKind::List(items), _) => {
                let of_templates =
                    items.first().is_some_and(|&first| self.types[first] == Some(Type::Template));
                let wanted = if of_templates { Type::Template } else { Type::Rules };
                items.iter().for_each(|&item| self.expect(item, wanted));
                Some(wanted)
            }
            (kind, _) => {
                for operand in kind.operands() {
                    let is_end = kind.bound_names().any(|end| end == operand);
                    self.expect(operand, if is_end { Type::Number } else { Type::Formula });
                }
                Some(Type::Formula)
            }
        }
    }

    fn builtin(&mut self, function: Function, arguments: &[Argument]) -> Option<Type> {
        let builtin = self.program.builtins.get(function);
        let mut returns = builtin.returns;
        let first = arguments.iter().find(|it| it.name.is_none()).map(|it| self.types[it.value]);
        for (parameter, argument) in builtin.bind(arguments) {
            match (parameter.takes, self.types[argument]) {
                (_, Some(Type::Changes)) if function == Function::Statistic(Statistic::Count) => {}
                (Takes::Value(wanted), _) => self.expect(argument, wanted),
                (Takes::Templates, _) => self.expect(argument, Type::Template),
                (Takes::Distance, _) => self.expect(argument, Type::Number),
                (Takes::Keys, _) => {
                    for key in self.keys(argument) {
                        if !self.types[key].is_some_and(|it| it.fits(Type::Formula)) {
                            self.expect(key, Type::Term(Sort::Any));
                        }
                    }
                    returns = returns.grouped();
                }
                _ => {}
            }
        }
        Some(match (function, first.flatten()) {
            (Function::OfStep(StepFunction::Previous), Some(term @ Type::Term(_))) => term,
            (Function::Statistic(_), Some(Type::Lists)) => Type::Table,
            (Function::Statistic(_), None) => return None,
            _ => returns,
        })
    }

    /// The keys after a `by`, as a list.
    fn keys(&self, id: ExprId) -> Vec<ExprId> {
        if self.meanings[id] == Meaning::Literal { self.statement.items(id) } else { vec![id] }
    }

    /// Checks the value of a `show` or a `let`.
    fn expect_value(&mut self, id: ExprId) {
        let error = |message: String| Diagnostic::error(self.statement.exprs[id].span, message);
        let declared_with = |keyword: Keyword, found: Type| {
            error(format!("`let` names a number, a list or a table, and this is {}", found.noun()))
                .hint(format!("declare it with `{}`", keyword.word()))
        };
        self.diagnostics.push(match self.types[id] {
            Some(Type::Term(_)) => error("a term has a value only at a step of a trace".into())
                .hint("list its values with `values(TRACES, …)`, or compare it with something"),
            _ if self.statement.keyword != Keyword::Let => return,
            Some(found @ Type::Traces) => declared_with(Keyword::Traces, found),
            Some(found @ (Type::Formula | Type::Template)) => {
                declared_with(Keyword::Formula, found)
            }
            Some(found @ Type::Rules) => declared_with(Keyword::Rules, found),
            Some(found @ Type::Automaton) => declared_with(Keyword::Automaton, found),
            _ => return,
        });
    }

    fn comparison(&mut self, left: ExprId, right: ExprId) -> Option<Type> {
        if self.of_numbers(left, right).is_some() {
            return Some(Type::Truth);
        }
        let before = self.diagnostics.len();
        [left, right].into_iter().for_each(|side| self.expect(side, Type::Term(Sort::Any)));
        if self.diagnostics.len() > before {
            return None;
        }
        let sort = |id: ExprId| match self.types[id] {
            _ if self.meanings[id] == Meaning::Literal => Sort::Text,
            Some(Type::Number) => Sort::Number,
            Some(Type::Term(sort)) => sort,
            _ => Sort::Any,
        };
        let expr = &self.statement.exprs[right];
        if let Meaning::Builtin(Function::OfStep(StepFunction::Calendar(part))) =
            self.meanings[left]
            && let Some(error) = dates::impossible(part, expr)
        {
            self.diagnostics.push(error);
            return Some(Type::Formula);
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
        Some(Type::Formula)
    }

    fn written(&self, id: ExprId) -> &'a str {
        self.program.module(self.file).file.slice(self.statement.exprs[id].span)
    }

    /// The type of arithmetic on two numbers, either of which may be a table of them.
    fn of_numbers(&self, a: ExprId, b: ExprId) -> Option<Type> {
        match (self.types[a]?, self.types[b]?) {
            (Type::Number, Type::Number) => Some(Type::Number),
            (Type::Number | Type::Table, Type::Number | Type::Table) => Some(Type::Table),
            _ => None,
        }
    }

    /// Whether an error elsewhere hides the type of an operand, and so that of the operator.
    fn has_unknown_operand(&self, id: ExprId) -> bool {
        let is_unknown = |operand: ExprId| {
            self.types[operand].is_none()
                && !matches!(self.meanings[operand], Meaning::Literal | Meaning::Parameter(_))
        };
        self.statement.exprs[id].kind.operands().into_iter().any(is_unknown)
    }

    /// Reports a misplaced parameter. Parameters are substituted after evaluation, so only
    /// operators, functions of a step and other formulae can take them.
    fn track_parameters(&mut self, id: ExprId) {
        let expr = &self.statement.exprs[id];
        let inherited = expr.kind.operands().into_iter().any(|operand| self.parametric[operand]);
        let needs_values = match self.meanings[id] {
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
        self.parametric
            .push(inherited && !needs_values || matches!(self.meanings[id], Meaning::Parameter(_)));
    }

    fn expect(&mut self, id: ExprId, wanted: Type) {
        let Some(found) = self.types[id].filter(|found| !found.fits(wanted)) else {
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
        let error = match (&expr.kind, self.meanings[id], wanted) {
            (_, _, Type::Truth) if found == Type::Formula => {
                mismatch.hint("say what it is checked on: `assert TRACES satisfies FORMULA`")
            }
            (_, _, Type::Truth) if found == Type::Traces => {
                mismatch.hint("add `satisfies FORMULA` or `violates FORMULA`")
            }
            (_, _, Type::Truth | Type::Number | Type::Term(_)) if found == Type::Changes => {
                mismatch.hint("count them, as in `count(…) == 0`")
            }
            (_, _, Type::Truth | Type::Number | Type::Term(_))
                if matches!(found, Type::List | Type::Lists) =>
            {
                mismatch.hint("take a statistic of it, such as `max(…)` or `percentile(…, 99%)`")
            }
            (_, _, Type::Term(_)) if found == Type::Table => {
                mismatch.hint("a table is compared with a number, or with another table")
            }
            (ExprKind::Name(_) | ExprKind::String(_), Meaning::Proposition, Type::List) => {
                Diagnostic::error(expr.span, format!("expected {}", wanted.noun()))
                    .hint(format!("list an attribute's values with `values(TRACES, {written})`"))
            }
            (_, _, Type::List) => {
                mismatch.hint("make a list with `values`, `delays` or `durations`")
            }
            (_, _, Type::Truth) if matches!(found, Type::Number | Type::Table) => {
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
                let fits = |&id: &StatementId| program.declared_type(id) == Some(wanted);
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
