//! Stores the values of a run's statements and expressions.
//!
//! All written formulae share one arena, so a formula that refers to another does not copy it. A
//! standalone [`Formula`] is extracted only where it is needed.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use spoor_dsl::syntax::{Body, ExprId};
use spoor_dsl::{FileId, Program, StatementId};
use spoor_model::{Arena, Binary, Formula, Node, NodeId, Unary, limits};

use crate::rule::{Rule, Template};
use crate::text::one_line;
use crate::value::Value;

pub(crate) struct Store {
    pub(crate) program: Arc<Program>,
    pub(crate) arena: Arena,
    /// Maps each formula that has a `when` clause to that clause.
    pub(crate) whens: HashMap<NodeId, NodeId>,
    /// For each statement, the values of the expressions that were evaluated.
    pub(crate) expressions: HashMap<StatementId, Vec<Slot>>,
    /// The terms after each `by`, keyed by the expression that lists them.
    pub(crate) keys: HashMap<(StatementId, ExprId), Vec<Formula>>,
    /// The value of each declaration and `show` that was evaluated successfully.
    pub(crate) results: HashMap<StatementId, Slot>,
}

#[derive(Clone)]
pub(crate) enum Slot {
    /// A literal or an attribute's name. The parent expression reads it from the syntax tree.
    Empty,
    Formula(StoredRule),
    Term(NodeId),
    /// A template, with the statement that declares it.
    Template(StatementId, StoredRule),
    Value(Box<Value>),
}

/// A [`Rule`] in the arena.
#[derive(Clone)]
pub(crate) struct StoredRule {
    pub(crate) root: NodeId,
    pub(crate) trigger: Option<NodeId>,
    pub(crate) reading: Option<Arc<str>>,
}

impl From<Value> for Slot {
    fn from(value: Value) -> Self {
        Self::Value(Box::new(value))
    }
}

impl From<NodeId> for StoredRule {
    fn from(root: NodeId) -> Self {
        Self { root, trigger: None, reading: None }
    }
}

impl Slot {
    /// The value in this slot, or `None` if the slot is empty or refers to the arena.
    pub(crate) fn held(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl Store {
    pub(crate) fn new(program: Arc<Program>) -> Self {
        Self {
            program,
            arena: Arena::new(),
            whens: HashMap::new(),
            expressions: HashMap::new(),
            keys: HashMap::new(),
            results: HashMap::new(),
        }
    }

    pub(crate) fn slot(&self, statement: StatementId, expr: ExprId) -> Option<&Slot> {
        self.expressions.get(&statement)?.get(expr)
    }

    /// The value in `slot`. A written formula is copied out of the arena, in time proportional to
    /// its size.
    pub(crate) fn value(&self, slot: &Slot) -> Option<Value> {
        match slot {
            Slot::Empty | Slot::Term(_) => None,
            Slot::Formula(stored) => Some(Value::Formula(self.rule(stored))),
            Slot::Template(id, stored) => Some(Value::Template(self.template(*id, stored).into())),
            Slot::Value(value) => Some(Value::clone(value)),
        }
    }

    /// The root file's formulae, each labelled with its source text.
    pub(crate) fn root_formulae(&self) -> impl Iterator<Item = (StatementId, Rule)> {
        self.program.statements(FileId::ROOT).filter_map(|(id, statement)| {
            let Value::Formula(rule) = self.value(self.results.get(&id)?)? else { return None };
            let written = self.program.root().file.slice(statement.span);
            Some((id, Rule { label: Some(one_line(written, 200)), ..rule }))
        })
    }

    pub(crate) fn import(&mut self, rule: &Rule) -> StoredRule {
        let root = self.arena.import(&rule.formula);
        let trigger = rule.trigger.as_ref().map(|trigger| self.arena.import(trigger));
        self.whens.extend(trigger.map(|trigger| (root, trigger)));
        StoredRule { root, trigger, reading: rule.reading.clone() }
    }

    pub(crate) fn template(&self, id: StatementId, stored: &StoredRule) -> Template {
        let statement = self.program.statement(id);
        let (file, Body::Formula { body, .. }) =
            (&self.program.module(id.file).file, &statement.body)
        else {
            unreachable!("a template is declared with `formula`")
        };
        Template {
            source: one_line(file.slice(statement.exprs[*body].span), limits::PRINTED_BYTES),
            name: self.program.name(id).into(),
            parameters: statement.parameters().iter().map(|name| name.text.clone()).collect(),
            documentation: file.documentation(statement),
            rule: self.rule(stored),
        }
    }

    pub(crate) fn rule(&self, StoredRule { root, trigger, reading }: &StoredRule) -> Rule {
        let extract = |id| self.arena.extract(id);
        Rule {
            reading: reading.clone(),
            inner_triggers: self.whens_of_parts(*root).map(extract).collect(),
            ..Rule::new(extract(*root), trigger.map(extract))
        }
    }

    fn whens_of_parts(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![root], HashSet::new());
        while let Some(id) = pending.pop() {
            if let node @ (Node::Binary(Binary::And, ..) | Node::Unary(Unary::Not, _)) =
                &self.arena[id]
            {
                let parts = node.operands().filter(|&part| seen.insert(part));
                pending.extend(parts.inspect(|part| found.extend(self.whens.get(part))));
            }
        }
        found.into_iter()
    }
}
