//! Evaluates one statement: a single pass over its expressions, operands first.

mod assertions;
mod blocks;
mod calls;
mod decl;
mod loads;
mod nodes;
mod operands;
mod predictions;
mod questions;
mod selections;
mod statements;

use std::sync::Arc;

use selections::Selection;
use spoor_dsl::syntax::{Body, ExprId, ExprKind, Statement};
use spoor_dsl::{Diagnostic, Function, Meaning, Number, Program, StatementId, Type};
use spoor_model::{Node, Role, Term, limits};
pub use statements::Outcome;
pub(crate) use statements::{Evaluation, evaluation_order};

use crate::assertion::Assertion;
use crate::session::{Halt, Session};
use crate::store::{Slot, Store};
use crate::{Comparison, Fault, Quantity, Rule, Rules, Template, Truth, Value};

/// The result of evaluating a statement.
pub(crate) enum StatementResult {
    Value(Slot),
    Assertion(Assertion),
    Nothing,
}

pub(crate) struct Evaluator<'a, 's> {
    pub(crate) session: &'a mut Session<'s>,
    pub(crate) program: &'a Program,
    pub(crate) id: StatementId,
    /// The store already has the result of every declaration that the statement refers to.
    pub(crate) store: &'a mut Store,
    /// The values of the statement's expressions so far.
    pub(crate) slots: Vec<Slot>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl<'a> Evaluator<'a, '_> {
    pub(crate) fn run(&mut self) -> Result<StatementResult, Halt> {
        let (statement, earlier_nodes) = (self.statement(), self.store.arena.nodes().len());
        for (id, expr) in statement.exprs.iter().enumerate() {
            let slot = self.slot(id).map_err(|halt| match halt {
                Halt::Fault(fault) => Halt::Errors(vec![fault.at(expr.span)]),
                other => other,
            })?;
            self.slots.push(slot);
            self.check_size(earlier_nodes)?;
        }
        if let Some(Value::Truth(truth)) = self.slots.last().and_then(Slot::held) {
            truth.require_values()?;
        }
        Ok(StatementResult::Value(match &statement.body {
            Body::Broken | Body::Import(_) | Body::Known(_) => return Ok(StatementResult::Nothing),
            &Body::Assert { left, right } => {
                return assertions::decide(self, left, right).map(StatementResult::Assertion);
            }
            Body::Traces(block) => {
                Value::Traces(blocks::traces(self.session, self.program.name(self.id), block))
                    .into()
            }
            Body::Automaton(lines) => {
                let model = blocks::automaton(self.session, statement, lines, &mut self.warnings)?;
                Value::Automaton(model).into()
            }
            &Body::Value(value) => match Type::declared_by(statement) {
                Some(Type::Rules) => Value::Rules(self.rules(value)).into(),
                Some(Type::Formula) => self.declare_formula(value, None),
                _ => self.slots[value].clone(),
            },
            &Body::Formula { body, when, .. } => self.declare_formula(body, when),
        }))
    }

    fn check_size(&self, earlier_nodes: usize) -> Result<(), Fault> {
        let (nodes, own, all) =
            (self.store.arena.nodes().len(), limits::FORMULA_NODES, limits::SPEC_NODES);
        match nodes - earlier_nodes {
            new if new > own => {
                Err(Fault::new(format!("this is past the limit of {own} subformulae")))
            }
            1.. if nodes > all => {
                Err(Fault::new(format!("the spec is past the limit of {all} subformulae")))
            }
            _ => Ok(()),
        }
    }

    fn declare_formula(&mut self, body: ExprId, when: Option<ExprId>) -> Slot {
        let is_template = !self.statement().parameters().is_empty();
        // A learned formula keeps the learner's result attached.
        if let Some(Value::Formula(rule)) = self.slots[body].held().filter(|_| !is_template) {
            let trigger = when.map(|when| self.formula(when)).or_else(|| rule.trigger.clone());
            return Value::Formula(Rule { trigger, ..rule.clone() }).into();
        }
        let mut rule = self.stored(body);
        if let Some(when) = when.map(|when| self.node(when)) {
            rule.trigger = Some(when);
            self.store.whens.insert(rule.root, when);
        }
        if is_template { Slot::Template(self.id, rule) } else { Slot::Formula(rule) }
    }

    fn slot(&mut self, id: ExprId) -> Result<Slot, Halt> {
        let checked = self.program.checked(self.id);
        let node = match (&self.statement().exprs[id].kind, checked.meanings[id]) {
            (_, Meaning::Literal | Meaning::Attribute) | (ExprKind::Labelled(..), _) => {
                return Ok(Slot::Empty);
            }
            (_, Meaning::Parameter(index)) => {
                Node::Proposition(Template::placeholder(index).into())
            }
            (ExprKind::Call(_, arguments), Meaning::Declaration(template)) => {
                return self.instantiate(template, arguments).map(Slot::Formula);
            }
            (_, Meaning::Declaration(declaration)) => {
                return Ok(self.store.results[&declaration].clone());
            }
            (ExprKind::Call(_, arguments), Meaning::Builtin(Function::OfStep(function))) => {
                self.step_function(function, arguments)?
            }
            (ExprKind::Call(_, arguments), Meaning::Builtin(function)) => {
                return self.call(id, function, arguments).map(Slot::from);
            }
            (ExprKind::Call(..), _) => {
                unreachable!("a checked call names a template or a built-in")
            }
            (ExprKind::Name(name) | ExprKind::String(name), _) => {
                Node::Proposition(name.as_str().into())
            }
            (&ExprKind::Number(number), _) => {
                let exact = Number::exact(&self.literal(id).concat());
                return Ok(Value::Number(Quantity::written(number, exact)).into());
            }
            (&ExprKind::Constant(truth), _) => {
                if truth {
                    Node::True
                } else {
                    Node::False
                }
            }
            (ExprKind::Last, _) => Node::Last,
            (kind, _) if checked.types[id] == Some(Type::Truth) => {
                return Ok(Value::Truth(self.truth(kind)?).into());
            }
            (_, Meaning::Naming) => return Ok(Slot::Formula(self.naming(id).into())),
            (&ExprKind::As(a, _), _) => return Ok(Slot::Formula(self.node(a).into())),
            (&ExprKind::Unary(op, window, a), _) => {
                Node::unary(op, self.bound(window)?, self.node(a))
            }
            (&ExprKind::Binary(op, window, a, b), _) => {
                Node::binary(op, self.bound(window)?, self.node(a), self.node(b))
            }
            (&ExprKind::Compare(relation, left, right), _) => {
                self.comparison(relation, left, right)?
            }
            (&ExprKind::Arithmetic(op, a, b), _)
                if matches!(checked.types[id], Some(Type::Number | Type::Table)) =>
            {
                return Ok(Value::from(self.table(a).combined(op, &self.table(b))?).into());
            }
            (&ExprKind::Arithmetic(op, a, b), _) => Node::Term(Term::Arithmetic(
                op,
                self.term(a, Role::Term)?,
                self.term(b, Role::Term)?,
            )),
            (ExprKind::Field(step, attribute), meaning) => {
                let step = (meaning != Meaning::Field(None)).then(|| step.text.as_str().into());
                Node::Term(Term::Attribute { step, name: attribute.text.as_str().into() })
            }
            (&ExprKind::By(traces, keys), _) => return self.split(traces, keys).map(Slot::from),
            (&ExprKind::Where(traces, formula), _) => {
                return self.select(traces, Selection::Where, formula).map(Slot::from);
            }
            (&ExprKind::Without(traces, formula), _) => {
                return self.select(traces, Selection::Without, formula).map(Slot::from);
            }
            (ExprKind::List(_), _) if checked.types[id] == Some(Type::Template) => {
                return Ok(Slot::Empty);
            }
            (ExprKind::List(items), _) => {
                let rules = items
                    .iter()
                    .flat_map(|&item| self.rules(item).rules.to_vec())
                    .take(limits::RULES + 1)
                    .collect::<Arc<_>>();
                if rules.len() > limits::RULES {
                    return Err(Fault::new(format!(
                        "this list is longer than the limit of {} rules",
                        limits::RULES
                    ))
                    .into());
                }
                return Ok(Value::Rules(Rules { rules, mined: None }).into());
            }
        };
        let (is_term, node) = (matches!(node, Node::Term(_)), self.store.arena.add(node));
        Ok(if is_term { Slot::Term(node) } else { Slot::Formula(node.into()) })
    }

    fn truth(&self, kind: &ExprKind) -> Result<Truth, Fault> {
        let operand = |id| {
            let Value::Truth(truth) = self.value(id) else { unreachable!("checked as a truth") };
            truth
        };
        Ok(match *kind {
            ExprKind::Compare(relation, left, right) => {
                Comparison::new(&self.table(left), relation, &self.table(right))?.into()
            }
            ExprKind::Unary(_, _, a) => operand(a).negated()?,
            ExprKind::Binary(op, _, a, b) => Truth::join(op, operand(a), operand(b))?,
            _ => unreachable!("only comparisons and connectives give a truth"),
        })
    }

    fn meaning(&self, id: ExprId) -> Meaning {
        self.program.checked(self.id).meanings[id]
    }

    /// Turns a fault into an error at the expression `id`.
    fn at(&self, id: ExprId, fault: &Fault) -> Halt {
        Halt::Errors(vec![fault.at(self.statement().exprs[id].span)])
    }

    pub(crate) fn statement(&self) -> &'a Statement {
        self.program.statement(self.id)
    }
}
