//! Typed access to evaluated operands. The checker has already verified each operand's type.

use spoor_dsl::syntax::{ExprId, ExprKind};
use spoor_dsl::{Diagnostic, Type};
use spoor_model::{Binary, Formula, Node, NodeId, Role};

use super::Evaluator;
use crate::session::Halt;
use crate::store::{Slot, StoredRule};
use crate::{Model, Quantity, Rule, Rules, Table, Traces, Value};

impl Evaluator<'_, '_> {
    pub(crate) fn value(&self, id: ExprId) -> Value {
        self.store.value(&self.slots[id]).expect("a checked operand has a value")
    }

    pub(super) fn node(&mut self, id: ExprId) -> NodeId {
        self.stored(id).root
    }

    /// The operand as a formula in the arena. A list of rules becomes their conjunction.
    pub(super) fn stored(&mut self, id: ExprId) -> StoredRule {
        if let Slot::Formula(stored) = &self.slots[id] {
            return stored.clone();
        }
        let parts: Vec<_> =
            self.rules(id).rules.iter().map(|it| self.store.import(it).root).collect();
        let arena = &mut self.store.arena;
        let all = parts.into_iter().reduce(|left, right| arena.binary(Binary::And, left, right));
        all.unwrap_or_else(|| arena.add(Node::True)).into()
    }

    pub(crate) fn formula(&self, id: ExprId) -> Formula {
        self.rule(id).formula
    }

    /// The operand as a standalone term, which is not part of any formula.
    pub(super) fn lone_term(&mut self, id: ExprId) -> Result<Formula, Halt> {
        let term = self.term(id, Role::Term)?;
        self.slots[id] = Slot::Term(term);
        Ok(self.store.arena.extract(term))
    }

    /// The terms and formulae that follow a `by`.
    pub(super) fn keys(&mut self, id: ExprId) -> Result<Vec<Formula>, Halt> {
        let (items, key) = (self.statement().items(id), |key: ExprId| {
            match self.program.checked(self.id).types[key] {
                Some(Type::Formula | Type::Rules) => Ok(self.formula(key)),
                _ => self.lone_term(key),
            }
        });
        items.into_iter().map(key).collect()
    }

    pub(crate) fn rule(&self, id: ExprId) -> Rule {
        match self.value(id) {
            Value::Formula(rule) => rule,
            _ => {
                Rule::new(Formula::all(self.rules(id).rules.iter().map(|rule| &rule.formula)), None)
            }
        }
    }

    /// The operand as a list of rules. A single formula becomes a list of one rule, which is
    /// labelled with its source text if it is a name or a call.
    pub(crate) fn rules(&self, id: ExprId) -> Rules {
        let expr = &self.statement().exprs[id];
        match (self.value(id), &expr.kind) {
            (Value::Rules(rules), _) => rules,
            (Value::Formula(rule), ExprKind::Name(_) | ExprKind::Call(..)) => {
                let written = self.program.module(self.id.file).file.slice(expr.span);
                let label = Some(crate::text::one_line(written, 200));
                Rules { rules: [Rule { label, ..rule }].into(), mined: None }
            }
            (Value::Formula(rule), _) => Rules { rules: [rule].into(), mined: None },
            _ => unreachable!("checked as a formula"),
        }
    }

    pub(crate) fn traces(&self, id: ExprId) -> Traces {
        if let Value::Traces(traces) = self.value(id) {
            traces
        } else {
            unreachable!("checked as a trace set")
        }
    }

    pub(super) fn number(&self, id: ExprId) -> Quantity {
        if let Value::Number(number) = self.value(id) {
            number
        } else {
            unreachable!("checked as a number")
        }
    }

    /// The operand as a table. A number becomes a table without keys.
    pub(super) fn table(&self, id: ExprId) -> Table<Quantity> {
        if let Value::Table(table) = self.value(id) {
            table
        } else {
            Table::of_one(self.number(id))
        }
    }

    pub(super) fn literal(&self, id: ExprId) -> Vec<String> {
        self.program.module(self.id.file).file.literal(self.statement(), id).unwrap_or_default()
    }

    pub(super) fn model(&self, id: ExprId) -> Model {
        if let Value::Automaton(model) = self.value(id) {
            model
        } else {
            unreachable!("checked as an automaton")
        }
    }

    pub(super) fn whole_number(&self, id: ExprId) -> Result<usize, Halt> {
        let Quantity { value, style, .. } = self.number(id);
        let is_whole = style == crate::Style::Plain && value >= 0.0 && value.fract() == 0.0;
        let error = || {
            Diagnostic::error(self.statement().exprs[id].span, "expected a whole number of traces")
        };
        is_whole.then_some(value as usize).ok_or_else(|| Halt::Errors(vec![error()]))
    }
}
