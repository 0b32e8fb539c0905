//! Random rules with terms and named steps, and traces to try them on.

use crate::rng::Rng;
use crate::spelling::SECOND;
use crate::{
    Arena, Arithmetic, Binary, Bound, Fold, Formula, Literal, Measure, Nanos, Node, NodeId,
    Predicate, Relation, Term, TraceInfo, TraceSet, TraceSetBuilder, Unary,
};

const EVENTS: [&str; 3] = ["a", "b", "c"];

/// A formula with every operator, over the data of [`random_valued_traces`].
pub fn random_rule(rng: &mut Rng, depth: usize) -> Formula {
    let mut grower = Grower { rng, arena: Arena::new(), names: Vec::new() };
    let root = if grower.rng.chance(0.7) { grower.named(depth) } else { grower.formula(depth) };
    grower.arena.extract(root)
}

/// Traces with the events `a`, `b` and `c`, whole seconds apart. Most steps have the numbers `id`
/// and `size` and the text `who`, and some have an `id` that is a text.
pub fn random_valued_traces(rng: &mut Rng, count: usize, lengths: &[usize]) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..count {
        let (ids, is_rare) = (rng.pick(&[2, 4, 30]), rng.chance(0.3));
        let drift = rng.pick(&[3, 1_000]);
        for step in 0..rng.pick(lengths) {
            let event = if is_rare && rng.chance(0.9) { "a" } else { rng.pick(&EVENTS) };
            // Ids drift upwards, so that long stretches have only smaller or larger ones.
            let id = rng.below(ids) + step / drift;
            let id = format!("{id}{}", rng.pick(&["", "", "", "", ".0", "_"]));
            let who = rng.pick(&["ann", "bob", "cy"]).to_owned();
            let all = [("id", id), ("size", rng.below(6).to_string()), ("who", who)];
            let some = all.iter().filter(|_| rng.chance(0.8));
            let values: Vec<_> = some.map(|(name, value)| builder.attribute(name, value)).collect();
            let symbol = builder.event(event);
            builder.step(symbol, Some(rng.pick::<Nanos>(&[0, 1, 1, 2, 5]) * SECOND), 0, &values);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

struct Grower<'a> {
    rng: &'a mut Rng,
    arena: Arena,
    names: Vec<&'static str>,
}

impl Grower<'_> {
    fn formula(&mut self, depth: usize) -> NodeId {
        let unary = [&Unary::LTL[..], &Unary::PAST].concat();
        let binary = [&Binary::LTL[..], &[Binary::Since, Binary::And, Binary::And]].concat();
        let (unary, binary) = (self.rng.pick(&unary), self.rng.pick(&binary));
        let bound = self.bound(&[0, 0, 1, 3]);
        let shape = match self.rng.below(12) {
            _ if depth == 0 => return self.atom(),
            0 => return self.atom(),
            1 if self.names.len() < 2 => return self.named(depth),
            1..7 => Node::unary(unary, bound.filter(|_| unary.takes_bound()), 0),
            _ => Node::binary(binary, bound.filter(|_| binary.takes_bound()), 0, 0),
        };
        let node = shape.map(|_| self.formula(depth - 1));
        self.arena.add(node)
    }

    fn named(&mut self, depth: usize) -> NodeId {
        let (name, op) =
            (self.rng.pick(&["r", "s"]), self.rng.pick(&[Binary::And, Binary::Implies]));
        let a = self.event();
        self.names.push(name);
        let b = self.formula(depth.saturating_sub(1));
        self.names.pop();
        self.arena.add(Node::Named(name.into(), op, a, b))
    }

    fn atom(&mut self) -> NodeId {
        let (relation, small) = (self.rng.pick(&Relation::ALL), self.rng.below(6) as f64);
        let predicate = match self.rng.below(if self.names.is_empty() { 8 } else { 16 }) {
            ..3 => return self.event(),
            3 => Predicate::Has(self.number(1)),
            4 => Predicate::Compare(relation, self.number(2), self.number(1)),
            5 | 6 => {
                let literal = self.term(Term::Literal(Literal::from_f64(small).into()));
                Predicate::Compare(relation, self.number(2), literal)
            }
            7 => {
                let (value, at) = (self.attribute("who"), self.condition());
                Predicate::Compare(relation, value, self.term(Term::Previous { value, at }))
            }
            8..12 => return self.related(),
            _ => {
                let (event, count) = (self.event(), 1 + self.rng.below(2));
                return (0..count).fold(event, |all, _| {
                    let related = self.related();
                    self.arena.binary(Binary::And, all, related)
                });
            }
        };
        self.arena.add(Node::Predicate(predicate))
    }

    /// Compares an attribute with the same one at a named step.
    fn related(&mut self) -> NodeId {
        let (name, step) =
            (self.rng.pick(&["id", "id", "who", "size"]), self.rng.pick(&self.names));
        let mut sides = [None, Some(step.into())]
            .map(|step| self.term(Term::Attribute { step, name: name.into() }));
        self.rng.shuffle(&mut sides);
        let relation =
            if self.rng.chance(0.4) { Relation::Equal } else { self.rng.pick(&Relation::ALL) };
        self.arena.add(Node::Predicate(Predicate::Compare(relation, sides[0], sides[1])))
    }

    fn number(&mut self, depth: usize) -> NodeId {
        let within = self.bound(&[0]).filter(|bound| bound.high.is_some());
        let term = match self.rng.below(9) {
            choice if depth == 0 || choice < 2 => return self.attribute("size"),
            2 => Term::Previous { value: self.number(depth - 1), at: self.condition() },
            3 => Term::Count { at: self.condition(), within },
            4 => Term::Since(self.condition()),
            5 if self.rng.chance(0.3) => Term::Elapsed,
            5 | 6 => {
                let op = self.rng.pick(&Arithmetic::ALL[..3]);
                let name = self.rng.pick(&["id", "size"]);
                Term::Arithmetic(op, self.attribute(name), self.number(depth - 1))
            }
            _ => {
                let fold = self.rng.pick(&[Fold::Sum, Fold::Min, Fold::Max]);
                Term::Fold { fold, value: self.number(depth - 1), at: self.condition(), within }
            }
        };
        self.term(term)
    }

    fn condition(&mut self) -> NodeId {
        match self.rng.below(6) {
            0 => self.arena.add(Node::True),
            1 => {
                let event = self.event();
                self.arena.unary(self.rng.pick(&[Unary::Next, Unary::Eventually]), event)
            }
            2..5 if !self.names.is_empty() => self.related(),
            _ => self.event(),
        }
    }

    fn attribute(&mut self, name: &str) -> NodeId {
        let step = self.names.get(self.rng.below(2 * self.names.len() + 1)).map(|&it| it.into());
        self.term(Term::Attribute { step, name: name.into() })
    }

    fn bound(&mut self, lows: &[i64]) -> Option<Bound> {
        let (measure, unit) = self.rng.pick(&[(Measure::Steps, 1), (Measure::Time, SECOND as i64)]);
        let (low, width) =
            (self.rng.pick(lows), self.rng.pick(&[Some(0), Some(3), Some(70), None]));
        let high = width.map(|width| (low + width) * unit);
        self.rng.chance(0.4).then_some(Bound { measure, low: low * unit, high })
    }

    fn event(&mut self) -> NodeId {
        self.arena.proposition(self.rng.pick(&EVENTS))
    }

    fn term(&mut self, term: Term) -> NodeId {
        self.arena.add(Node::Term(term))
    }
}
