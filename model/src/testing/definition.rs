//! What formulae and terms mean, straight from their definitions. It is slow.

use std::cell::RefCell;
use std::cmp::Ordering;

use hashbrown::HashMap;

use crate::{
    Arithmetic, Binary, Bound, Direction, Fold, Formula, Literal, Measure, Node, NodeId, Predicate,
    Relation, Term, Trace, TraceSet, Unary,
};

/// Whether `formula` holds at each step of `trace`.
///
/// Supports terms only on texts and on plain numbers that a float holds exactly. Dates are not
/// supported.
pub fn truth_by_definition(formula: &Formula, trace: Trace<'_>) -> Vec<bool> {
    let definition =
        Definition { formula, trace, end: trace.len().max(1), known: RefCell::default() };
    (0..definition.end).map(|step| definition.holds(formula.root(), step, &[])).collect()
}

/// For each trace, whether it satisfies `formula` by [`truth_by_definition`].
pub fn verdicts_by_definition(formula: &Formula, traces: &TraceSet) -> Vec<bool> {
    traces.iter().map(|trace| truth_by_definition(formula, trace)[0]).collect()
}

/// The named steps, innermost last.
type Named<'a> = [(&'a str, usize)];

/// Whether a node holds at a step, with these steps named.
type Question<'a> = (NodeId, usize, Vec<(&'a str, usize)>);

struct Definition<'a> {
    formula: &'a Formula,
    trace: Trace<'a>,
    end: usize,
    known: RefCell<HashMap<Question<'a>, bool>>,
}

#[derive(Clone, PartialEq)]
enum Value {
    Number(f64),
    Text(String),
}

impl<'a> Definition<'a> {
    fn holds(&self, id: NodeId, now: usize, named: &Named<'a>) -> bool {
        let key = (id, now, named.to_vec());
        let known = self.known.borrow().get(&key).copied();
        let holds = known.unwrap_or_else(|| self.works_out(id, now, named));
        self.known.borrow_mut().insert(key, holds);
        holds
    }

    fn works_out(&self, id: NodeId, now: usize, named: &Named<'a>) -> bool {
        let node = &self.formula[id];
        let at = |id: NodeId, step: usize| self.holds(id, step, named);
        let way = || self.way(now, node.direction() == Some(Direction::Past));
        let window = || way().filter(|&step| self.is_within(node.bound(), now, step));
        let until = |a, b| {
            let reach = way().find(|&step| !at(a, step)).map_or(self.end, |it| it.abs_diff(now));
            window().take_while(|step| step.abs_diff(now) <= reach).any(|step| at(b, step))
        };
        match *node {
            Node::True => true,
            Node::False => false,
            Node::Last => now + 1 == self.end,
            Node::Proposition(ref name) => {
                now < self.trace.len()
                    && self.trace.step(now).propositions().any(|it| it == &**name)
            }
            Node::Comparison(ref test) => {
                self.attribute(&test.attribute, now).is_some_and(|value| test.accepts(&value))
            }
            Node::Predicate(Predicate::Compare(relation, a, b)) => {
                let is_data = |id| {
                    matches!(
                        self.formula[id],
                        Node::Term(Term::Attribute { .. } | Term::Previous { .. })
                    )
                };
                let order = match (self.value(a, now, named), self.value(b, now, named)) {
                    (Some(Value::Number(a)), Some(Value::Number(b))) => a.partial_cmp(&b),
                    (Some(Value::Text(a)), Some(Value::Text(b))) => Some(a.cmp(&b)),
                    (Some(_), Some(_))
                        if relation == Relation::Unequal && is_data(a) && is_data(b) =>
                    {
                        Some(Ordering::Less)
                    }
                    _ => None,
                };
                order.is_some_and(|order| relation.accepts(order))
            }
            Node::Predicate(Predicate::Has(a)) => self.value(a, now, named).is_some(),
            Node::Unary(op, a) | Node::UnaryWithin(op, _, a) => match op {
                Unary::Not => !at(a, now),
                Unary::Next | Unary::Yesterday => way().nth(1).is_some_and(|step| at(a, step)),
                Unary::WeakNext => way().nth(1).is_none_or(|step| at(a, step)),
                Unary::Eventually | Unary::Once => window().any(|step| at(a, step)),
                Unary::Always | Unary::Historically => window().all(|step| at(a, step)),
            },
            Node::Binary(op, a, b) | Node::BinaryWithin(op, _, a, b) => match op {
                Binary::And => at(a, now) && at(b, now),
                Binary::Or => at(a, now) || at(b, now),
                Binary::Implies => !at(a, now) || at(b, now),
                Binary::Iff => at(a, now) == at(b, now),
                Binary::Until | Binary::Since => until(a, b),
                Binary::WeakUntil => until(a, b) || way().all(|step| at(a, step)),
                Binary::Release => {
                    way().find(|&step| at(a, step) || !at(b, step)).is_none_or(|step| at(b, step))
                }
            },
            Node::Named(ref name, op, a, b) => match at(a, now) {
                true => self.holds(b, now, &[named, &[(&**name, now)]].concat()),
                false => op == Binary::Implies,
            },
            Node::Predicate(Predicate::Matches(..)) | Node::Term(_) => unimplemented!("{node:?}"),
        }
    }

    fn value(&self, id: NodeId, now: usize, named: &Named<'a>) -> Option<Value> {
        let Node::Term(term) = &self.formula[id] else { unimplemented!("a formula has no value") };
        let chosen = |at: NodeId| {
            let window = self
                .way(now, true)
                .filter(|&step| self.is_within(self.formula[id].bound(), now, step));
            window.filter(move |&step| self.holds(at, step, named))
        };
        let number = |id, step| match self.value(id, step, named)? {
            Value::Number(number) => Some(number),
            Value::Text(_) => None,
        };
        let seconds = |from| self.distance(Measure::Time, from, now) as f64 / 1e9;
        Some(Value::Number(match *term {
            Term::Literal(ref literal) => match &**literal {
                Literal::Text(text) => return Some(Value::Text(text.clone())),
                other => other.number()?.to_f64(),
            },
            Term::Attribute { ref step, ref name } => {
                let step = step
                    .as_ref()
                    .map_or(Some(now), |step| Some(named.iter().rfind(|it| *it.0 == **step)?.1));
                let text = self.attribute(name, step?)?;
                return Some(text.parse().map_or(Value::Text(text), Value::Number));
            }
            Term::Arithmetic(op, a, b) => match (number(a, now)?, op, number(b, now)?) {
                (a, Arithmetic::Add, b) => a + b,
                (a, Arithmetic::Subtract, b) => a - b,
                (a, Arithmetic::Multiply, b) => a * b,
                (a, Arithmetic::Divide, b) => (b != 0.0).then(|| a / b)?,
            },
            Term::Previous { value, at } => {
                return chosen(at)
                    .filter(|&step| step < now)
                    .find_map(|step| self.value(value, step, named));
            }
            Term::Count { at, .. } => chosen(at).count() as f64,
            Term::Fold { fold, value, at, .. } => {
                let numbers = || chosen(at).filter_map(|step| number(value, step));
                match fold {
                    Fold::Sum => numbers().sum(),
                    Fold::Min => numbers().reduce(f64::min)?,
                    Fold::Max => numbers().reduce(f64::max)?,
                    Fold::Mean => numbers().reduce(|a, b| a + b)? / numbers().count() as f64,
                }
            }
            Term::Since(at) => seconds(chosen(at).next()?),
            Term::Elapsed => seconds(0),
            Term::Time | Term::Date(_) | Term::Calendar(..) | Term::Activity | Term::Case => {
                unimplemented!("{term:?}")
            }
        }))
    }

    fn attribute(&self, name: &str, step: usize) -> Option<String> {
        let own = (step < self.trace.len()).then(|| self.trace.step(step).attributes());
        let mut all = own.into_iter().flatten().chain(self.trace.attributes());
        all.find(|it| it.0 == name).map(|it| it.1.to_string())
    }

    /// The steps from `now` on, nearest first.
    fn way(&self, now: usize, is_past: bool) -> impl Iterator<Item = usize> + use<> {
        let count = if is_past { now + 1 } else { self.end - now };
        (0..count).map(move |moves| if is_past { now - moves } else { now + moves })
    }

    fn is_within(&self, bound: Option<Bound>, one: usize, other: usize) -> bool {
        bound.is_none_or(|bound| bound.contains(self.distance(bound.measure, one, other)))
    }

    fn distance(&self, measure: Measure, one: usize, other: usize) -> i64 {
        let between = one.min(other) + 1..=one.max(other);
        match measure {
            Measure::Steps => between.count() as i64,
            Measure::Time => {
                between.filter_map(|it| self.trace.step(it).gap()).sum::<crate::Nanos>() as i64
            }
        }
    }
}
