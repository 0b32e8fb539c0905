//! Builds the arena nodes for the formulae and terms that are written in a statement.

use spoor_dsl::syntax::{self, End, ExprId, ExprKind, Window};
use spoor_dsl::{Distance, Function, Meaning, Number, StatementId, StepFunction};
use spoor_model::{
    Binary, Bound, Comparison, Literal, Node, NodeId, Predicate, Relation, Role, Scopes, Term,
};

use super::Evaluator;
use crate::fault::Fault;
use crate::rule::Template;
use crate::session::Halt;
use crate::store::{Slot, StoredRule};
use crate::template::{self, Argument, Written};
use crate::value::Value;

impl Evaluator<'_, '_> {
    /// Converts an operand to a term for use in this `role`.
    pub(super) fn term(&mut self, id: ExprId, role: Role) -> Result<NodeId, Halt> {
        let node = match &self.slots[id] {
            Slot::Term(node) | Slot::Formula(StoredRule { root: node, .. }) => return Ok(*node),
            Slot::Empty if self.meaning(id) == Meaning::Attribute => {
                Node::Term(Term::Attribute { step: None, name: self.literal(id).concat().into() })
            }
            _ => match self.constant(id)? {
                Some(Literal::Text(text)) => {
                    template::text(&text, role).map_err(|fault| self.at(id, &fault))?
                }
                literal => Node::Term(Term::Literal(literal.expect("checked as a term").into())),
            },
        };
        Ok(self.store.arena.add(node))
    }

    pub(super) fn comparison(
        &mut self,
        relation: Relation,
        left: ExprId,
        right: ExprId,
    ) -> Result<Node, Halt> {
        Ok(match self.constant(right)? {
            Some(literal) if self.meaning(left) == Meaning::Attribute => {
                let attribute = self.literal(left).concat();
                Node::Comparison(Comparison { attribute, relation, literal }.into())
            }
            _ => {
                let (a, b) = (self.term(left, Role::Term)?, self.term(right, Role::Compared)?);
                Node::Predicate(Predicate::Compare(relation, a, b))
            }
        })
    }

    pub(super) fn bound(&self, window: Option<Window>) -> Result<Option<Bound>, Fault> {
        let Some(window) = window else { return Ok(None) };
        let [low, high] = window.map(|end| match end? {
            End::Distance(distance) => Some(Ok(distance)),
            End::Name(id) => Some(self.distance(id)),
        });
        template::bound(low.transpose()?, high.transpose()?).map(Some).map_err(Fault::new)
    }

    pub(super) fn step_function(
        &mut self,
        function: StepFunction,
        arguments: &[syntax::Argument],
    ) -> Result<Node, Halt> {
        let given: Vec<_> =
            arguments.iter().filter(|it| it.name.is_none()).map(|it| it.value).collect();
        let builtin = self.program.builtins.get(Function::OfStep(function));
        let option = |name| builtin.argument(arguments, name);
        let within = self.bound(option("within").map(|id| [None, Some(End::Name(id))]))?;
        let at = option("at").map(|id| self.node(id));
        let at = at.unwrap_or_else(|| self.store.arena.add(Node::True));
        Ok(Node::Term(match function {
            StepFunction::Past(op) => return Ok(Node::Unary(op, self.node(given[0]))),
            StepFunction::Has => {
                return Ok(Node::Predicate(Predicate::Has(self.term(given[0], Role::Term)?)));
            }
            StepFunction::Matches => {
                let (value, pattern) =
                    (self.term(given[0], Role::Term)?, self.term(given[1], Role::Pattern)?);
                return Ok(Node::Predicate(Predicate::Matches(value, pattern)));
            }
            StepFunction::Previous => {
                Term::Previous { value: self.term(given[0], Role::Term)?, at }
            }
            StepFunction::Count => Term::Count { at: self.node(given[0]), within },
            StepFunction::Fold(fold) => {
                Term::Fold { fold, value: self.term(given[0], Role::Term)?, at, within }
            }
            StepFunction::Since => Term::Since(self.node(given[0])),
            StepFunction::Elapsed => Term::Elapsed,
            StepFunction::Time => Term::Time,
            StepFunction::Date => Term::Date(self.term(given[0], Role::Date)?),
            StepFunction::Calendar(part) => Term::Calendar(part, self.term(given[0], Role::Term)?),
            StepFunction::Activity => Term::Activity,
            StepFunction::Case => Term::Case,
        }))
    }

    /// Builds a chain of `&` that contains an `as`, or an implication whose left side is such a
    /// chain.
    pub(super) fn naming(&mut self, id: ExprId) -> NodeId {
        let statement = self.statement();
        let (op, parts, consequent) = match statement.exprs[id].kind {
            ExprKind::Binary(Binary::Implies, _, left, right) => {
                (Binary::Implies, statement.conjuncts(left), Some(self.node(right)))
            }
            _ => (Binary::And, statement.conjuncts(id), None),
        };
        let nodes: Vec<_> = parts.iter().map(|&part| self.node(part)).collect();
        let (copy, copied) = self.store.arena.extract_all(&nodes);
        let scopes = Scopes::of(&copy);

        // Group the conjuncts into runs, each with the step name that it binds. A conjunct that
        // does not use that name joins the run before it, so that it becomes part of the rule's
        // trigger.
        let mut runs: Vec<(NodeId, Option<&str>)> = Vec::new();
        for ((&part, node), copied) in parts.iter().zip(nodes).zip(copied) {
            let name = match &statement.exprs[part].kind {
                ExprKind::As(_, name) => Some(name.text.as_str()),
                _ => None,
            };
            let is_used = |given: &str| scopes.free(copied).iter().any(|it| **it == *given);
            match runs.last_mut() {
                Some((run, given))
                    if given.is_none_or(|given| name.is_none() && !is_used(given)) =>
                {
                    (*run, *given) =
                        (self.store.arena.binary(Binary::And, *run, node), given.or(name));
                }
                _ => runs.push((node, name)),
            }
        }
        let arena = &mut self.store.arena;
        let inside = runs.into_iter().rfold(consequent, |rest, (run, name)| {
            Some(rest.map_or(run, |rest| match name {
                Some(name) => arena.add(Node::Named(name.into(), op, run, rest)),
                None => arena.binary(op, run, rest),
            }))
        });
        inside.expect("a chain has an operand")
    }

    pub(super) fn instantiate(
        &mut self,
        template: StatementId,
        given: &[syntax::Argument],
    ) -> Result<StoredRule, Halt> {
        let arguments =
            given.iter().map(|it| self.argument(it.value)).collect::<Result<Vec<_>, _>>()?;
        let Slot::Template(id, stored) = &self.store.results[&template] else {
            unreachable!("only templates are called")
        };
        let template = self.store.template(*id, stored);
        let instance = template.instantiate(&mut self.store.arena, &arguments);
        let instance = instance.map_err(|(index, fault)| self.at(given[index].value, &fault))?;
        let (root, trigger) = (instance.root, instance.trigger);
        self.store.whens.extend(trigger.map(|trigger| (root, trigger)));
        for (index, _) in instance.are_formulae.iter().enumerate().filter(|it| !it.1) {
            if arguments[index].written != Written::Other {
                self.slots[given[index].value] = Slot::Empty;
            }
        }
        let event = |argument: &Argument| match &self.store.arena[argument.node] {
            Node::Proposition(name) => Some(&**name),
            _ => None,
        };
        let events = arguments.iter().map(event).collect::<Option<Vec<_>>>();
        let reading = events.and_then(|events| template.reading_of(&events));
        Ok(StoredRule { root, trigger, reading: reading.map(Into::into) })
    }

    fn argument(&mut self, id: ExprId) -> Result<Argument, Halt> {
        let written = match (&self.statement().exprs[id].kind, self.meaning(id)) {
            (ExprKind::Name(_), Meaning::Proposition) => Written::Word,
            (ExprKind::String(_), _) => Written::String,
            _ => Written::Other,
        };
        let is_term = matches!(self.slots[id], Slot::Term(_))
            || matches!(self.slots[id].held(), Some(Value::Number(_)));
        let node = if is_term { self.term(id, Role::Term)? } else { self.node(id) };
        Ok(Argument { node, written })
    }

    /// The operand as a literal, if it is a number, or a text or truth value that is written
    /// directly.
    fn constant(&self, id: ExprId) -> Result<Option<Literal>, Halt> {
        Ok(Some(match (&self.statement().exprs[id].kind, self.slots[id].held()) {
            (_, Some(Value::Number(number))) => number.literal().ok_or_else(|| {
                self.at(id, &Fault::new("a value cannot be compared with an infinite number"))
            })?,
            _ if self.meaning(id) != Meaning::Literal => return Ok(None),
            (&ExprKind::Constant(truth), _) => Literal::Truth(truth),
            _ => Literal::Text(self.literal(id).concat()),
        }))
    }

    /// Evaluates one end of a bound, which is a number, a `let` or a parameter.
    fn distance(&self, id: ExprId) -> Result<Distance, Fault> {
        let number = match (&self.statement().exprs[id].kind, self.meaning(id)) {
            (_, Meaning::Parameter(index)) => return Ok(Template::open_end(index)),
            (&ExprKind::Number(number), _) => Some(number),
            _ => self.number(id).literal().and_then(|it| it.to_string().parse().ok()),
        };
        number.ok_or("a bound cannot be infinite").and_then(Number::distance).map_err(Fault::new)
    }
}
