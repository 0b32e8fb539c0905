//! Evaluates one statement: a single pass over its expressions, operands first.

pub(crate) mod blocks;
mod calls;
mod loads;
mod operands;

use std::sync::Arc;

use spoor_dsl::syntax::{Body, ExprId, ExprKind, Statement};
use spoor_dsl::{Diagnostic, Meaning, Number, Program, StatementId, Type};
use spoor_model::{Binary, Comparison, Literal, Node, NodeId, Relation, Unary, limits};

use crate::assertion::{self, Assertion};
use crate::session::{Halt, Session};
use crate::store::{Slot, Store, StoredRule};
use crate::{Fault, Key, Quantity, Rule, Rules, Template, Truth, Value};

/// What a statement evaluates to.
pub(crate) enum Product {
    Value(Slot),
    Assertion(Assertion),
    Nothing,
}

pub(crate) struct Evaluator<'a, 's> {
    pub(crate) session: &'a mut Session<'s>,
    pub(crate) program: &'a Program,
    pub(crate) id: StatementId,
    /// It has the result of every declaration that the statement names.
    pub(crate) store: &'a mut Store,
    /// The values of the statement's expressions so far.
    pub(crate) slots: Vec<Slot>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl<'a> Evaluator<'a, '_> {
    pub(crate) fn run(&mut self) -> Result<Product, Halt> {
        let (statement, earlier_nodes) = (self.statement(), self.store.arena.nodes().len());
        for (id, expr) in statement.exprs.iter().enumerate() {
            let slot = self.slot(id).map_err(|halt| match halt {
                Halt::Fault(fault) => Halt::Errors(vec![fault.at(expr.span)]),
                other => other,
            })?;
            self.slots.push(slot);
            self.check_size(earlier_nodes)?;
        }
        Ok(Product::Value(match &statement.body {
            Body::Broken | Body::Import(_) | Body::Known(_) => return Ok(Product::Nothing),
            &Body::Assert { left, right } => {
                return assertion::decide(self, left, right).map(Product::Assertion);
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
        // A learned formula keeps what the learner said of it.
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
                let arguments: Vec<_> =
                    arguments.iter().map(|argument| self.node(argument.value)).collect();
                return Ok(Slot::Formula(self.instantiate(template, &arguments)));
            }
            (_, Meaning::Declaration(declaration)) => {
                return Ok(self.store.results[&declaration].clone());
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
                return Ok(Value::Number(Quantity { exact, ..number.into() }).into());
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
                return Ok(Value::Truth(self.truth(kind)).into());
            }
            (&ExprKind::Unary(op, None, a), _) => Node::Unary(op, self.node(a)),
            (&ExprKind::Unary(Unary::Always, Some(bound), a), _) => {
                Node::AlwaysWithin(bound, self.node(a))
            }
            (&ExprKind::Unary(_, Some(bound), a), _) => Node::EventuallyWithin(bound, self.node(a)),
            (&ExprKind::Binary(op, None, a, b), _) => Node::Binary(op, self.node(a), self.node(b)),
            (&ExprKind::Binary(_, Some(bound), a, b), _) => {
                Node::UntilWithin(bound, self.node(a), self.node(b))
            }
            (&ExprKind::Compare(relation, left, right), _) => {
                Node::Comparison(self.comparison(relation, left, right)?.into())
            }
            (&ExprKind::Where(traces, formula), _) => return self.filter(traces, formula, true),
            (&ExprKind::Without(traces, formula), _) => return self.filter(traces, formula, false),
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
        Ok(Slot::Formula(self.store.arena.add(node).into()))
    }

    fn instantiate(&mut self, template: StatementId, arguments: &[NodeId]) -> StoredRule {
        let Slot::Template(id, stored) = &self.store.results[&template] else {
            unreachable!("only templates are called")
        };
        let template = self.store.template(*id, stored);
        let arena = &mut self.store.arena;
        let (root, trigger) = template.instantiate(arena, arguments);
        self.store.whens.extend(trigger.map(|trigger| (root, trigger)));
        let event = |&id: &NodeId| {
            if let Node::Proposition(name) = &arena[id] { Some(&**name) } else { None }
        };
        let events = arguments.iter().map(event).collect::<Option<Vec<_>>>();
        let reading = events.and_then(|events| template.reading_of(&events));
        StoredRule { root, trigger, reading: reading.map(Into::into) }
    }

    fn comparison(
        &self,
        relation: Relation,
        left: ExprId,
        right: ExprId,
    ) -> Result<Comparison, Fault> {
        let literal = match &self.statement().exprs[right].kind {
            ExprKind::String(text) => Literal::Text(text.clone()),
            &ExprKind::Constant(truth) => Literal::Truth(truth),
            _ => self.number(right).literal().ok_or_else(|| {
                Fault::new("an attribute cannot be compared with an infinite number")
            })?,
        };
        Ok(Comparison { attribute: self.literal(left).concat(), relation, literal })
    }

    fn truth(&self, kind: &ExprKind) -> Truth {
        let operand = |id| {
            if let Value::Truth(truth) = self.value(id) {
                truth
            } else {
                unreachable!("checked as a truth")
            }
        };
        match *kind {
            ExprKind::Compare(relation, left, right) => {
                Truth::compare(self.number(left), relation, self.number(right))
            }
            ExprKind::Unary(_, _, a) => Truth { holds: !operand(a).holds, ..operand(a) },
            ExprKind::Binary(op, _, a, b) => {
                let (a, b) = (operand(a), operand(b));
                let holds = match op {
                    Binary::And => a.holds && b.holds,
                    Binary::Or => a.holds || b.holds,
                    Binary::Implies => !a.holds || b.holds,
                    _ => a.holds == b.holds,
                };
                Truth::join(holds, a, b)
            }
            _ => unreachable!("only comparisons and connectives give a truth"),
        }
    }

    fn filter(
        &mut self,
        traces: ExprId,
        formula: ExprId,
        whole_traces: bool,
    ) -> Result<Slot, Halt> {
        let (traces, formula) = (self.traces(traces), self.formula(formula));
        traces.require(&formula)?;
        let key = Key::of(("filter", traces.key, &formula, whole_traces));
        let set = self.session.memo(key, || {
            if whole_traces {
                traces.set.satisfying(&formula)
            } else {
                traces.set.without(&formula)
            }
        });
        Ok(Value::Traces(traces.derive(key, Result::clone(&set)?)).into())
    }

    pub(crate) fn statement(&self) -> &'a Statement {
        self.program.statement(self.id)
    }
}
