//! Compiles the nodes of formulae into a [`Plan`].

use std::sync::Arc;

use hashbrown::HashMap;

use super::event::Signature;
use super::plan::{
    Kind, Lookback, LookbackId, NEIGHBOUR, NameId, Order, Plan, Search, Signed, Test, Traits,
    Until, Value, ValueId,
};
use super::retention;
use crate::eval::{Coercion, Compared, EvalError, Scalar, Unit, regex};
use crate::formula::{
    Binary, Bound, Direction, Formula, Logic, Node, NodeId, Predicate, Relation, Term,
};
use crate::limits;

type Compiled<T> = Result<T, EvalError>;

const TRUE: Signed = Signed { id: 0, is_negated: false };

pub(super) struct Compiler<'a> {
    plan: Plan,
    signature: &'a mut Signature,
    nodes: &'a [Node],
    units: Vec<Unit>,
    values: HashMap<(NodeId, Coercion), ValueId>,
    /// The operator that is being compiled.
    node: NodeId,
}

/// Returns an error if a formula is too large to be processed recursively.
pub(super) fn check_size(formula: &Formula) -> Compiled<()> {
    (formula.size() <= limits::FOLLOWED_NODES as u64)
        .then_some(())
        .ok_or(EvalError::TooLargeToFollow)
}

impl<'a> Compiler<'a> {
    /// Compiles every formula among `nodes`.
    pub(super) fn new(nodes: &'a [Node], signature: &'a mut Signature) -> Compiled<Self> {
        let (plan, values) = Default::default();
        let mut compiler =
            Self { plan, signature, nodes, units: Unit::of_each(nodes), values, node: 0 };
        compiler.add(Test::All(Vec::new()));
        for (id, node) in (0..).zip(nodes).filter(|it| !matches!(it.1, Node::Term(_))) {
            let test = compiler.formula(id, node)?;
            // The definition of `W` uses its right side twice, so a plan can be larger than its
            // formula.
            if compiler.plan.traits(test.id).size > 4 * limits::FOLLOWED_NODES {
                return Err(EvalError::TooLargeToFollow);
            }
            compiler.plan.test_of.insert(id, test);
        }
        Ok(compiler)
    }

    /// The test that passes where the formula `id` has this truth value.
    pub(super) fn test(&self, id: NodeId, truth: bool) -> Compiled<Signed> {
        let test = *self.plan.test_of.get(&id).ok_or(EvalError::Misplaced)?;
        Ok(if truth { test } else { !test })
    }

    /// Builds the plan for evaluating these tests and terms at each step as it arrives.
    pub(super) fn finish(mut self, tests: &[Signed], values: &[ValueId]) -> Compiled<Plan> {
        let plan = &self.plan;
        let of_tests = tests.iter().map(|it| plan.traits(it.id));
        let mut traits = of_tests.chain(values.iter().map(|&it| &plan.values[it].1));
        if let Some(&name) = traits.find_map(|it| it.free.first()) {
            return Err(EvalError::Unnamed(plan.names[name as usize].to_string()));
        }
        retention::analyse(&mut self.plan, tests, values);
        Ok(self.plan)
    }

    fn formula(&mut self, id: NodeId, node: &Node) -> Compiled<Signed> {
        let test = match *node {
            Node::Proposition(ref name) => {
                Test::Proposition(self.signature.propositions.intern(name) as usize)
            }
            Node::Comparison(ref test) => Test::Comparison(
                self.signature.attributes.intern(&test.attribute) as usize,
                Arc::clone(test),
            ),
            Node::Predicate(predicate) => self.predicate(predicate)?,
            Node::Named(ref name, op, a, b) => {
                let (name, a, b) = (self.name(name), self.test(a, true)?, self.test(b, true)?);
                let b = self.named(name, b, op == Binary::And);
                return Ok(op.apply(self, a, b));
            }
            _ => {
                let operands = node.operands().rev().map(|it| self.test(it, true));
                let mut operands = operands.collect::<Compiled<Vec<_>>>()?;
                self.node = id;
                let test = node.apply(self, |_| operands.pop().expect("each was compiled"));
                return test.ok_or(EvalError::Misplaced);
            }
        };
        Ok(self.add(test))
    }

    /// Binds `name` in `body`. If `is_conjunct`, the conjuncts that do not use the name stay
    /// outside the binding, where a search can use them.
    fn named(&mut self, name: NameId, body: Signed, is_conjunct: bool) -> Signed {
        let stays_out = |it: &Signed| is_conjunct && !self.plan.traits(it.id).free.contains(&name);
        let (mut outside, inside): (Vec<_>, Vec<_>) =
            self.conjuncts(body).into_iter().partition(stays_out);
        let inside = self.all(inside);
        outside.push(self.add(Test::Name(name, inside)));
        self.all(outside)
    }

    fn predicate(&mut self, predicate: Predicate) -> Compiled<Test> {
        Ok(match predicate {
            Predicate::Compare(relation, a, b) => {
                match Compared::of(self.nodes, &self.units, relation, [a, b]) {
                    Compared::With(term, relation, literal) => {
                        Test::Is(self.value(term, Coercion::Verbatim)?, relation, literal.clone())
                    }
                    Compared::Terms(coercion) => Test::Compare(
                        relation,
                        coercion,
                        [self.value(a, coercion)?, self.value(b, coercion)?],
                    ),
                }
            }
            Predicate::Has(a) => Test::Has(self.value(a, Coercion::Verbatim)?),
            Predicate::Matches(a, pattern) => {
                Test::Matches(self.value(a, Coercion::Verbatim)?, regex(self.text(pattern)?)?)
            }
        })
    }

    pub(super) fn value(&mut self, id: NodeId, coercion: Coercion) -> Compiled<ValueId> {
        if let Some(&known) = self.values.get(&(id, coercion)) {
            return Ok(known);
        }
        let Node::Term(term) = &self.nodes[id as usize] else { return Err(EvalError::Misplaced) };
        let value = match *term {
            Term::Literal(ref literal) => Value::Constant(Scalar::of_literal(literal).into_owned()),
            Term::Attribute { ref step, ref name } => {
                let slot = self.signature.attributes.intern(name) as usize;
                Value::Attribute(step.as_ref().map(|step| self.name(step)), slot, coercion)
            }
            Term::Arithmetic(op, a, b) => Value::Arithmetic(
                op,
                [self.value(a, coercion.numeric())?, self.value(b, coercion.numeric())?],
            ),
            Term::Previous { value, at } => {
                let (at, value) = (self.test(at, true)?, Some(self.value(value, coercion)?));
                self.term(Lookback {
                    value,
                    is_strict: true,
                    ..self.lookback(id, Kind::Latest, at)
                })
            }
            Term::Count { at, .. } => {
                self.term(self.lookback(id, Kind::Total(None), self.test(at, true)?))
            }
            Term::Fold { fold, value, at, .. } => {
                let (at, value) =
                    (self.test(at, true)?, Some(self.value(value, coercion.numeric())?));
                self.term(Lookback { value, ..self.lookback(id, Kind::Total(Some(fold)), at) })
            }
            Term::Since(at) => self.term(self.lookback(id, Kind::Since, self.test(at, true)?)),
            Term::Elapsed => self.term(self.lookback(id, Kind::Elapsed, TRUE)),
            Term::Time => Value::Time,
            Term::Date(text) => Value::Constant(Scalar::of_date(
                self.text(text)?,
                self.signature.sample.calendar(),
            )?),
            Term::Calendar(part, a) => {
                Value::Calendar(part, coercion, self.value(a, Coercion::Measured)?)
            }
            Term::Activity => Value::Activity(coercion),
            Term::Case => Value::Case(coercion),
        };
        let mut traits = self.traits(self.plan.parts_of_value(&value));
        if let Value::Attribute(Some(name), ..) = value {
            traits.free.push(name);
        }
        let new = self.plan.values.len();
        self.plan.values.push((value, traits));
        self.plan.value_of.insert(id, new);
        self.values.insert((id, coercion), new);
        Ok(new)
    }

    fn add(&mut self, test: Test) -> Signed {
        let mut traits = self.traits(self.plan.parts_of_test(&test));
        match test {
            Test::Name(name, _) => traits.free.retain(|&other| other != name),
            Test::Until(_) => traits.looks_ahead = true,
            _ => {}
        }
        self.plan.tests.push((test, traits));
        Signed { id: self.plan.tests.len() as u32 - 1, is_negated: false }
    }

    fn traits(&self, (tests, values): (Vec<Signed>, Vec<ValueId>)) -> Traits {
        let mut all = Traits { size: 1, ..Traits::default() };
        let of_tests = tests.iter().map(|it| self.plan.traits(it.id));
        for part in of_tests.chain(values.iter().map(|&it| &self.plan.values[it].1)) {
            all.free.extend(&part.free);
            all.looks_ahead |= part.looks_ahead;
            all.size += part.size;
        }
        all.free.sort_unstable();
        all.free.dedup();
        all
    }

    fn all(&mut self, mut parts: Vec<Signed>) -> Signed {
        // Parts that are decided immediately go first, as they can short-circuit the rest.
        parts.sort_by_key(|it| self.plan.traits(it.id).looks_ahead);
        match parts[..] {
            [] => TRUE,
            [only] => only,
            _ => self.add(Test::All(parts)),
        }
    }

    fn conjuncts(&self, test: Signed) -> Vec<Signed> {
        match self.plan.test(test.id) {
            Test::All(parts) if !test.is_negated => parts.clone(),
            _ => vec![test],
        }
    }

    fn search(&self, test: Signed) -> Search {
        let (guard, step_keys, named_keys) = Default::default();
        let mut search = Search { test, guard, step_keys, named_keys, is_exact: true, order: None };
        for part in self.conjuncts(test) {
            match self.relation(part) {
                _ if self.plan.traits(part.id).is_immediate() => search.guard.push(part),
                Some((of_step, Relation::Equal, named)) => {
                    let place = search.named_keys.partition_point(|&other| other < named);
                    search.step_keys.insert(place, of_step);
                    search.named_keys.insert(place, named);
                }
                Some((of_step, relation, named)) if relation != Relation::Unequal => {
                    let is_reversed = matches!(relation, Relation::Less | Relation::AtMost);
                    (search.is_exact, search.order) =
                        (false, Some(Order { of_step, named, is_reversed }));
                }
                _ => search.is_exact = false,
            }
        }
        search
    }

    /// If `test` is like `fd == o.fd`, returns the side that reads the current step, the relation,
    /// and the side that reads named steps.
    fn relation(&self, test: Signed) -> Option<(ValueId, Relation, ValueId)> {
        let &Test::Compare(relation, _, [a, b]) = self.plan.test(test.id) else { return None };
        let fits = |&(of_step, _, named): &(ValueId, Relation, ValueId)| {
            !test.is_negated && self.plan.values[of_step].1.is_immediate() && self.is_fixed(named)
        };
        [(a, relation, b), (b, relation.flipped(), a)].into_iter().find(fits)
    }

    /// Whether a term reads only constants and named steps.
    fn is_fixed(&self, id: ValueId) -> bool {
        match self.plan.values[id].0 {
            Value::Constant(_) | Value::Attribute(Some(_), ..) => true,
            Value::Arithmetic(_, sides) => sides.into_iter().all(|side| self.is_fixed(side)),
            Value::Calendar(.., value) => self.is_fixed(value),
            _ => false,
        }
    }

    fn lookback(&self, node: NodeId, kind: Kind, at: Signed) -> Lookback {
        let (at, bound) = (self.search(at), self.nodes[node as usize].bound());
        Lookback {
            kind,
            at,
            lapse: None,
            value: None,
            bound,
            is_strict: false,
            summary: None,
            node,
        }
    }

    fn keep(&mut self, lookback: Lookback) -> LookbackId {
        self.plan.lookbacks.push(lookback);
        self.plan.lookbacks.len() - 1
    }

    fn term(&mut self, lookback: Lookback) -> Value {
        Value::Lookback(self.keep(lookback))
    }

    fn since(&mut self, lookback: Lookback) -> Signed {
        let lookback = self.keep(lookback);
        self.add(Test::Since(lookback))
    }

    fn name(&mut self, name: &Arc<str>) -> NameId {
        self.plan.name(name).unwrap_or_else(|| {
            self.plan.names.push(Arc::clone(name));
            self.plan.names.len() as NameId - 1
        })
    }

    fn text(&self, id: NodeId) -> Compiled<&'a str> {
        self.nodes[id as usize].text().ok_or(EvalError::Misplaced)
    }
}

impl Logic for Compiler<'_> {
    type Truth = Signed;

    fn truth(&mut self) -> Signed {
        TRUE
    }

    fn not(&mut self, a: Signed) -> Signed {
        !a
    }

    fn and(&mut self, a: Signed, b: Signed) -> Signed {
        self.all([self.conjuncts(a), self.conjuncts(b)].concat())
    }

    fn iff(&mut self, a: Signed, b: Signed) -> Signed {
        self.add(Test::Iff([a, b]))
    }

    fn next(&mut self, direction: Direction, a: Signed) -> Signed {
        if direction == Direction::Future {
            return self.add(Test::Until(Until {
                bound: Some(NEIGHBOUR),
                goal: self.search(a),
                lapse: None,
            }));
        }
        let inner = match *self.plan.test(a.id) {
            Test::Since(inner) if !a.is_negated => Some(&self.plan.lookbacks[inner]),
            _ => None,
        };
        // `Y(a S b)` is the same `S` starting one step earlier, so a single summary can answer it.
        let lookback = match inner.filter(|it| it.bound.is_none() && !it.is_strict) {
            Some(inner) => inner.clone(),
            None => Lookback {
                bound: Some(Bound { low: 0, ..NEIGHBOUR }),
                ..self.lookback(self.node, Kind::Latest, a)
            },
        };
        self.since(Lookback { is_strict: true, ..lookback })
    }

    fn until(&mut self, direction: Direction, hold: Signed, goal: Signed) -> Signed {
        let lapse = (hold != TRUE).then(|| self.search(!hold));
        if direction == Direction::Past {
            return self.since(Lookback { lapse, ..self.lookback(self.node, Kind::Latest, goal) });
        }
        let bound = self.nodes[self.node as usize].bound();
        self.add(Test::Until(Until { bound, goal: self.search(goal), lapse }))
    }
}
