//! Hoists tests of trace-level attributes out from under temporal operators.
//!
//! Such a test has the same value at every step, so `G(Amount > 5000 & !review)` is just an obscure
//! way to write `Amount > 5000 & G !review`.

use spoor_model::{Arena, Binary, Formula, Node, NodeId, Unary};

use super::atoms;

/// A formula with more nodes than this is left unchanged. At most [`TESTS`] tests are hoisted from
/// one subformula.
const LARGEST: usize = 80;
const TESTS: usize = 3;

/// An equivalent formula, given which attributes never change within a trace.
pub(super) fn hoist(formula: &Formula, of_traces: &[String]) -> Formula {
    let is_of_trace = |name: &str| of_traces.iter().any(|it| it == name);
    if formula.nodes().len() > LARGEST || !formula.attributes().any(is_of_trace) {
        return formula.clone();
    }
    let is_constant = |atom: &Formula| {
        let reads_steps = |node: &Node| node.is_temporal() || matches!(node, Node::Proposition(_));
        let is_test = matches!(atom[atom.root()], Node::Comparison(_) | Node::Predicate(_));
        is_test && atom.attributes().all(is_of_trace) && !atom.nodes().iter().any(reads_steps)
    };
    let mut hoister = Hoister { arena: Arena::new(), is_constant: &is_constant };
    let root = hoister.arena.import(formula);
    let root = hoister.hoist(root, TESTS);
    hoister.arena.extract(root)
}

/// Whether a test of one of these attributes is under an operator about order, such as `X` or `U`.
/// If the attribute describes the whole case, such a formula is right only by accident, and is hard
/// to read.
pub(super) fn has_nested_case_test(formula: &Formula, of_cases: &[String]) -> bool {
    let mut has_test: Vec<bool> = Vec::new();
    formula.nodes().iter().any(|node| {
        let below = node.operands().any(|id| has_test[id as usize]);
        has_test.push(
            below || node.attribute().is_some_and(|name| of_cases.iter().any(|it| it == name)),
        );
        let is_about_order = matches!(node, Node::Unary(Unary::Next | Unary::WeakNext, _))
            || matches!(node, Node::Binary(..)) && node.is_temporal();
        below && is_about_order
    })
}

struct Hoister<'a> {
    arena: Arena,
    is_constant: &'a dyn Fn(&Formula) -> bool,
}

impl Hoister<'_> {
    fn hoist(&mut self, id: NodeId, tests: usize) -> NodeId {
        let node = self.arena[id].clone();
        if !node.is_temporal() && !atoms::is_atom(&node) {
            let node = node.map(|operand| self.hoist(operand, tests));
            return self.fold(node);
        }
        let part = self.arena.extract(id);
        let test = atoms::of(&part).into_iter().find(self.is_constant);
        let Some(test) = test.filter(|test| tests > 0 && *test != part) else { return id };
        let test = self.arena.import(&test);
        let [with, without] = [Node::True, Node::False].map(|truth| {
            let rest = self.assume(id, test, &truth);
            self.hoist(rest, tests - 1)
        });
        let denial = self.arena.unary(Unary::Not, test);
        match (self.truth(with), self.truth(without)) {
            (Some(true), _) => self.fold(Node::Binary(Binary::Or, test, without)),
            (_, Some(true)) => self.fold(Node::Binary(Binary::Or, denial, with)),
            _ => {
                let [with, without] = [(test, with), (denial, without)]
                    .map(|(test, rest)| self.fold(Node::Binary(Binary::And, test, rest)));
                self.fold(Node::Binary(Binary::Or, with, without))
            }
        }
    }

    /// The subformula at `id` with `test` replaced by `truth`, except inside other atoms.
    fn assume(&mut self, id: NodeId, test: NodeId, truth: &Node) -> NodeId {
        match self.arena[id].clone() {
            _ if id == test => self.arena.add(truth.clone()),
            node if atoms::is_atom(&node) => id,
            node => {
                let node = node.map(|operand| self.assume(operand, test, truth));
                self.fold(node)
            }
        }
    }

    fn truth(&self, id: NodeId) -> Option<bool> {
        matches!(self.arena[id], Node::True | Node::False).then(|| self.arena[id] == Node::True)
    }

    /// Adds an LTLf operator, folding away any constant operand.
    fn fold(&mut self, node: Node) -> NodeId {
        use {Binary::*, Unary::*};
        let node = match node {
            Node::Unary(op, a) => match (op, self.truth(a)) {
                (_, None) => node,
                (Not, Some(true)) => Node::False,
                (Not, Some(false)) => Node::True,
                (Next, Some(true)) => Node::Unary(Not, self.arena.add(Node::Last)),
                (WeakNext, Some(false)) => Node::Last,
                _ => return a,
            },
            Node::Binary(op, a, b) => match (op, self.truth(a), self.truth(b)) {
                (_, None, None) => node,
                (Implies | Iff, _, Some(false)) => return self.fold(Node::Unary(Not, a)),
                (Iff, Some(false), _) => return self.fold(Node::Unary(Not, b)),
                (Implies, Some(false), _) => Node::True,
                (And, Some(false), _) | (Or | WeakUntil, Some(true), _) => return a,
                (And | Iff, _, Some(true)) | (Or, _, Some(false)) => return a,
                (WeakUntil, _, Some(false)) => return self.fold(Node::Unary(Always, a)),
                (Until, Some(true), None) => Node::Unary(Eventually, b),
                (Release, Some(false), None) => Node::Unary(Always, b),
                _ => return b,
            },
            _ => node,
        };
        self.arena.add(node)
    }
}

#[cfg(test)]
mod tests {
    use spoor_model::rng::Rng;
    use spoor_model::testing::random_formula;
    use spoor_model::{Comparison, Literal, Relation, TraceInfo, TraceSetBuilder};

    use super::*;

    #[test]
    fn the_meaning_stays_and_no_test_is_left_under_a_temporal_operator() {
        let mut rng = Rng::new(1);
        let mut builder = TraceSetBuilder::new();
        for _ in 0..200 {
            for _ in 0..rng.below(5) {
                let symbol = builder.event(rng.pick(&["a", "b"]));
                builder.step(symbol, None, 0, &[]);
            }
            let values = ["x", "y"].map(|name| builder.attribute(name, rng.pick(&["0", "9"])));
            builder.end_trace(TraceInfo::default(), &values);
        }
        let (traces, names) = (builder.build(), ["x", "y"].map(String::from));
        for _ in 0..500 {
            let mut arena = Arena::new();
            let tests = names.clone().map(|attribute| {
                let literal = Literal::from_f64(5.0);
                arena.add(Node::Comparison(
                    Comparison { attribute, relation: Relation::Less, literal }.into(),
                ))
            });
            let is_named = |node: &Node| {
                ["x", "y"].iter().position(|&it| *node == Node::Proposition(it.into()))
            };
            let formula = random_formula(&mut rng, &["a", "b", "x", "y"], 4);
            let root = arena.substitute(&formula, |node| is_named(node).map(|at| tests[at]));
            let formula = arena.extract(root);

            let hoisted = hoist(&formula, &names);
            assert_eq!(
                traces.verdicts(&hoisted),
                traces.verdicts(&formula),
                "{formula} became {hoisted}"
            );
            for id in (0..=hoisted.root()).filter(|&id| hoisted[id].is_temporal()) {
                assert_eq!(hoisted.subformula(id).attributes().count(), 0, "{hoisted}");
            }
        }
    }
}
