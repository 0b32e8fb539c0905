//! Compiles a formula's nodes into the tree that a sweep runs.

use super::frame::{Meter, Register};
use super::{Latest, Needs, Reads, Running, Search, Sweep, Terms, Test, Until, Value};
use crate::eval::error::EvalError;
use crate::eval::pattern::regex;
use crate::eval::scalar::{Coercion, Compared, Reader, Scalar};
use crate::eval::units::Unit;
use crate::formula::{
    Binary, Bound, Direction, Logic, NamedStep, Node, NodeId, Predicate, Relation, Scopes, Term,
};
use crate::limits;
use crate::traces::{Trace, TraceSet};

type Compiled<T> = Result<T, EvalError>;

/// The inputs for compiling a tree.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub(crate) set: &'a TraceSet,
    pub(crate) nodes: &'a [Node],
    pub(crate) scopes: &'a Scopes,
    pub(crate) units: &'a [Unit],
    /// For each node, its table, if it is a formula whose free step names are all `given`.
    pub(crate) tables: &'a [std::borrow::Cow<'a, [u64]>],
    /// Step names that the caller has bound, innermost last, and the trace that those steps are in.
    pub(crate) given: Option<(Trace<'a>, &'a [NamedStep])>,
    pub(crate) meter: Option<&'a Meter>,
}

struct Builder<'a> {
    source: Compiler<'a>,
    /// The steps that the tree names, innermost last, each with the attributes that are read there.
    steps: Vec<(&'a str, Reads<'a>)>,
    /// The bound of the operator that is being compiled.
    bound: Option<Bound>,
    size: usize,
    needs: Needs<'a>,
    /// The registers that searches depend on. `keys` lists those that are used for index lookups.
    searched: Vec<Register>,
    keys: Vec<Register>,
}

impl<'a> Compiler<'a> {
    /// The sweep of a predicate or an `as`.
    pub(in crate::eval) fn sweep(self, id: NodeId) -> Compiled<Sweep<'a>> {
        let mut builder = self.builder();
        let Node::Named(ref name, op, a, b) = self.nodes[id as usize] else {
            let test = builder.expand(id)?;
            return Ok(Sweep { test, guard: None, keys: Vec::new(), needs: builder.needs });
        };
        let (reads, body) = builder.named(name, b)?;
        let readers = |registers: &[Register]| -> Vec<_> {
            reads.iter().filter(|it| registers.contains(&it.0)).map(|it| it.1).collect()
        };
        let keys = Some(readers(&builder.keys)).filter(|keys| !keys.is_empty());
        Ok(Sweep {
            keys: keys.unwrap_or_else(|| readers(&builder.searched)),
            test: Test::Name(reads, body.into()),
            guard: Some((&self.tables[a as usize], op == Binary::Implies)),
            needs: builder.needs,
        })
    }

    pub(in crate::eval) fn terms(self, ids: &[NodeId], coercion: Coercion) -> Compiled<Terms<'a>> {
        let mut builder = self.builder();
        let values = ids.iter().map(|&id| builder.value(id, coercion));
        Ok(Terms { values: values.collect::<Compiled<_>>()?, needs: builder.needs, frame: None })
    }

    fn builder(self) -> Builder<'a> {
        let (steps, searched, keys) = Default::default();
        let needs = Needs { meter: self.meter, ..Needs::default() };
        Builder { source: self, steps, bound: None, size: 0, needs, searched, keys }
    }
}

impl<'a> Builder<'a> {
    fn test(&mut self, id: NodeId) -> Compiled<Test<'a>> {
        match self.source.nodes[id as usize] {
            Node::True => Ok(self.truth()),
            _ if self.is_open(id) => self.expand(id),
            _ => Ok(Test::Table(&self.source.tables[id as usize], true)),
        }
    }

    fn expand(&mut self, id: NodeId) -> Compiled<Test<'a>> {
        let node = self.count(id)?;
        match *node {
            Node::Predicate(predicate) => return self.predicate(predicate),
            Node::Named(ref name, op, a, b) => {
                let (a, (reads, b)) = (self.test(a)?, self.named(name, b)?);
                return Ok(op.apply(self, a, Test::Name(reads, b.into())));
            }
            _ => {}
        }
        let (before, mut operands) = (self.size, Vec::new());
        for operand in node.operands().rev() {
            operands.push(self.test(operand)?);
            // The definition of `W` uses its right side twice, so that side counts double.
            if operands.len() == 1 && matches!(node, Node::Binary(Binary::WeakUntil, ..)) {
                self.size += self.size - before;
            }
        }
        self.bound = node.bound();
        node.apply(self, |_| operands.pop().expect("each was compiled")).ok_or(EvalError::Misplaced)
    }

    /// The attributes to read at a step that is given this name, and the formula that uses them.
    fn named(&mut self, name: &'a str, body: NodeId) -> Compiled<(Reads<'a>, Test<'a>)> {
        self.steps.push((name, Vec::new()));
        let body = self.test(body)?;
        Ok((self.steps.pop().unwrap_or_default().1, body))
    }

    fn predicate(&mut self, predicate: Predicate) -> Compiled<Test<'a>> {
        Ok(match predicate {
            Predicate::Compare(relation, a, b) => self.comparison(relation, a, b)?,
            Predicate::Has(a) => Test::Has(self.value(a, Coercion::Verbatim)?),
            Predicate::Matches(a, pattern) => {
                Test::Matches(self.value(a, Coercion::Verbatim)?, regex(self.text(pattern)?)?)
            }
        })
    }

    fn comparison(&mut self, relation: Relation, a: NodeId, b: NodeId) -> Compiled<Test<'a>> {
        Ok(match Compared::of(self.source.nodes, self.source.units, relation, [a, b]) {
            Compared::With(term, relation, literal) => {
                Test::Is(self.value(term, Coercion::Verbatim)?, relation, literal)
            }
            Compared::Terms(coercion) => {
                let sides = [self.value(a, coercion)?, self.value(b, coercion)?];
                Test::Compare(relation, coercion, sides.into())
            }
        })
    }

    fn value(&mut self, id: NodeId, coercion: Coercion) -> Compiled<Value<'a>> {
        let Node::Term(term) = &self.source.nodes[id as usize] else {
            return Err(EvalError::Misplaced);
        };
        // Inside an `as`, steps are visited in any order. A past term that does not depend on the
        // named step is therefore cached.
        if term.looks_back()
            && *term != Term::Elapsed
            && !self.steps.is_empty()
            && !self.is_open(id)
        {
            let steps = std::mem::take(&mut self.steps);
            let value = self.value(id, coercion);
            self.steps = steps;
            return Ok(Value::Stored(value?.into(), Vec::new(), 0));
        }
        self.count(id)?;
        let numeric = coercion.numeric();
        Ok(match *term {
            Term::Literal(ref literal) => Value::Constant(Some(Scalar::of_literal(literal))),
            Term::Attribute { ref step, ref name } => {
                self.attribute(step.as_deref(), name, coercion)?
            }
            Term::Arithmetic(op, a, b) => {
                Value::Arithmetic(op, [self.value(a, numeric)?, self.value(b, numeric)?].into())
            }
            Term::Previous { value, at } => {
                Value::Latest(Latest::new(self.at(at)?, Some(self.value(value, coercion)?)).into())
            }
            Term::Since(at) => Value::Latest(Latest::new(self.at(at)?, None).into()),
            Term::Count { at, within } => {
                Value::Running(Running::new(self.at(at)?, None, within).into())
            }
            Term::Fold { fold, value, at, within } => {
                let fold = Some((fold, self.value(value, numeric)?));
                Value::Running(Running::new(self.at(at)?, fold, within).into())
            }
            Term::Elapsed => Value::Elapsed,
            Term::Time => Value::Time,
            Term::Date(text) => Value::Constant(Some(Scalar::of_date(
                self.text(text)?,
                self.source.set.calendar(),
            )?)),
            Term::Calendar(part, a) => {
                Value::Calendar(part, coercion, self.value(a, Coercion::Measured)?.into())
            }
            Term::Activity => Value::Activity(coercion),
            Term::Case => Value::Case(coercion),
        })
    }

    fn attribute(
        &mut self,
        step: Option<&str>,
        name: &'a str,
        coercion: Coercion,
    ) -> Compiled<Value<'a>> {
        let reader = Reader::new(self.source.set.column(name), coercion);
        let Some(step) = step else { return Ok(Value::Attribute(reader)) };
        let Some((_, reads)) = self.steps.iter_mut().rfind(|it| it.0 == step) else {
            let given = self.source.given.and_then(|(trace, steps)| {
                Some(reader.at(trace, steps.iter().rfind(|it| *it.0 == *step)?.1))
            });
            return given.map(Value::Constant).ok_or_else(|| EvalError::Unnamed(step.into()));
        };
        let known = reads.iter().find(|it| it.1.is_same(reader)).map(|it| it.0);
        Ok(Value::Register(known.unwrap_or_else(|| {
            reads.push((self.needs.registers, reader));
            self.needs.registers += 1;
            self.needs.registers - 1
        })))
    }

    fn at(&mut self, id: NodeId) -> Compiled<Search<'a>> {
        self.test(id).map(|test| self.search(test))
    }

    fn search(&mut self, test: Test<'a>) -> Search<'a> {
        let search = Search::new(test);
        self.searched.extend(&search.registers);
        self.keys.extend(search.keys());
        search
    }

    /// Counts a node towards the size limit, which also limits the tree's depth, and records
    /// whether the node needs times or dates.
    fn count(&mut self, id: NodeId) -> Compiled<&'a Node> {
        let node = &self.source.nodes[id as usize];
        self.needs.times |= node.needs_times();
        self.needs.dates |= *node == Node::Term(Term::Time);
        self.size += 1;
        if self.size > limits::TERM_NODES { Err(EvalError::TooLarge) } else { Ok(node) }
    }

    fn is_open(&self, id: NodeId) -> bool {
        self.source.scopes.free(id).iter().any(|name| self.steps.iter().any(|it| *it.0 == **name))
    }

    fn text(&self, id: NodeId) -> Compiled<&'a str> {
        self.source.nodes[id as usize].text().ok_or(EvalError::Misplaced)
    }
}

impl<'a> Logic for Builder<'a> {
    type Truth = Test<'a>;

    fn truth(&mut self) -> Test<'a> {
        Test::All(Vec::new())
    }

    fn not(&mut self, a: Test<'a>) -> Test<'a> {
        a.negated()
    }

    fn and(&mut self, a: Test<'a>, b: Test<'a>) -> Test<'a> {
        let parts = |test| if let Test::All(parts) = test { parts } else { vec![test] };
        let mut all: Vec<_> = parts(a).into_iter().chain(parts(b)).collect();
        all.sort_by_key(|part| !matches!(part, Test::Table(..)));
        Test::All(all)
    }

    fn iff(&mut self, a: Test<'a>, b: Test<'a>) -> Test<'a> {
        Test::Iff([a, b].into())
    }

    fn next(&mut self, direction: Direction, a: Test<'a>) -> Test<'a> {
        Test::Next(direction, a.into())
    }

    fn until(&mut self, direction: Direction, hold: Test<'a>, goal: Test<'a>) -> Test<'a> {
        let can_lapse = !matches!(&hold, Test::All(parts) if parts.is_empty());
        let (lapse, goal) = (can_lapse.then(|| self.search(hold.negated())), self.search(goal));
        Test::Until(Until { direction, bound: self.bound, lapse, goal }.into())
    }
}
