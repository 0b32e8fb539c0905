//! Formulae over the network's inputs, stored with their truth tables so that a change is cheap to
//! score.

use spoor_model::{Arena, Binary, Formula, Node, Unary};

use super::score::LabelFit;
use super::training_set::TrainingSet;

/// A term's index in its [`Circuit`]. Operands come before their users.
pub(super) type Id = usize;

pub(super) const FALSE: Id = 0;
pub(super) const TRUE: Id = 1;

/// A node in negation normal form. Only inputs are negated, so a term and its negation have the
/// same size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Constant(bool),
    /// An input, and the value that it must have.
    Input(usize, bool),
    /// `X`, `N`, `F` or `G`.
    Unary(Unary, Id),
    /// `&`, `|`, `U` or `R`.
    Binary(Binary, Id, Id),
}

impl Term {
    pub(super) fn operands(self) -> impl Iterator<Item = Id> {
        match self {
            Self::Unary(_, a) => [Some(a), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    pub(super) fn map(self, mut replace: impl FnMut(Id) -> Id) -> Self {
        match self {
            Self::Unary(op, a) => Self::Unary(op, replace(a)),
            Self::Binary(op, a, b) => Self::Binary(op, replace(a), replace(b)),
            leaf => leaf,
        }
    }

    /// The dual operator, which is the term's negation once its operands are negated too.
    pub(super) fn dual(self) -> Self {
        match self {
            Self::Constant(truth) => Self::Constant(!truth),
            Self::Input(input, value) => Self::Input(input, !value),
            Self::Unary(Unary::Next, a) => Self::Unary(Unary::WeakNext, a),
            Self::Unary(Unary::WeakNext, a) => Self::Unary(Unary::Next, a),
            Self::Unary(Unary::Eventually, a) => Self::Unary(Unary::Always, a),
            Self::Unary(_, a) => Self::Unary(Unary::Eventually, a),
            Self::Binary(Binary::And, a, b) => Self::Binary(Binary::Or, a, b),
            Self::Binary(Binary::Or, a, b) => Self::Binary(Binary::And, a, b),
            Self::Binary(Binary::Until, a, b) => Self::Binary(Binary::Release, a, b),
            Self::Binary(_, a, b) => Self::Binary(Binary::Until, a, b),
        }
    }
}

pub(super) struct Circuit<'a> {
    pub sample: &'a TrainingSet,
    terms: Vec<Term>,
    sizes: Vec<f64>,
    /// The terms' truth tables, concatenated. Any tables past the last term are stale.
    tables: Vec<u64>,
    /// Units of work so far.
    pub work: u64,
}

impl<'a> Circuit<'a> {
    pub(super) fn new(sample: &'a TrainingSet) -> Self {
        let mut circuit = Self { sample, terms: vec![], sizes: vec![], tables: vec![], work: 0 };
        circuit.push(Term::Constant(false));
        circuit.push(Term::Constant(true));
        circuit
    }

    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.terms.truncate(len);
        self.sizes.truncate(len);
    }

    pub(super) fn term(&self, id: Id) -> Term {
        self.terms[id]
    }

    /// The number of nodes in the term's syntax tree, which can be exponentially large.
    pub(super) fn size(&self, id: Id) -> f64 {
        self.sizes[id]
    }

    pub(super) fn table(&self, id: Id) -> &[u64] {
        let words = self.sample.layout.words();
        &self.tables[id * words..][..words]
    }

    pub(super) fn fit(&self, id: Id) -> LabelFit {
        self.sample.fit(self.table(id))
    }

    /// Adds the term, or something smaller that means the same.
    pub(super) fn add(&mut self, term: Term) -> Id {
        use Binary::{And, Or, Release, Until};
        use Unary::{Always, Eventually, Next, WeakNext};
        match term {
            Term::Constant(truth) => Id::from(truth),
            Term::Input(input, value) if self.sample.inputs[input].nodes() == [Node::True] => {
                Id::from(value)
            }
            Term::Unary(Next, a @ FALSE)
            | Term::Unary(WeakNext, a @ TRUE)
            | Term::Unary(Eventually | Always, a @ (FALSE | TRUE))
            | Term::Binary(And, a, TRUE)
            | Term::Binary(Or, a, FALSE)
            | Term::Binary(And | Release, TRUE, a)
            | Term::Binary(Or | Until, FALSE, a)
            | Term::Binary(And, a @ FALSE, _)
            | Term::Binary(Or, a @ TRUE, _)
            | Term::Binary(_, _, a @ (FALSE | TRUE)) => a,
            Term::Binary(Until, TRUE, a) => self.push(Term::Unary(Eventually, a)),
            Term::Binary(Release, FALSE, a) => self.push(Term::Unary(Always, a)),
            Term::Binary(_, a, b) if a == b => a,
            Term::Binary(op @ (And | Or), a, b) => match (self.terms[a], self.terms[b]) {
                // Factors out the next operator. The recursion is bounded, as each level needs a
                // network row.
                (
                    Term::Unary(left @ (Next | WeakNext), a),
                    Term::Unary(right @ (Next | WeakNext), b),
                ) => {
                    let prevailing = if op == And { Next } else { WeakNext };
                    let joined = self.add(Term::Binary(op, a, b));
                    self.add(Term::Unary(if left == right { left } else { prevailing }, joined))
                }
                _ => self.push(term),
            },
            _ => self.push(term),
        }
    }

    fn push(&mut self, term: Term) -> Id {
        let (id, layout) = (self.len(), &self.sample.layout);
        let words = layout.words();
        self.tables.resize(self.tables.len().max((id + 1) * words), 0);
        let (earlier, rest) = self.tables.split_at_mut(id * words);
        let (table, out) = (|id: Id| &earlier[id * words..][..words], &mut rest[..words]);
        match term {
            Term::Constant(false) => out.fill(0),
            Term::Constant(true) => out.copy_from_slice(layout.alive()),
            Term::Input(input, true) => out.copy_from_slice(&self.sample.tables[input]),
            Term::Input(input, false) => layout.unary(Unary::Not, &self.sample.tables[input], out),
            Term::Unary(op, a) => layout.unary(op, table(a), out),
            Term::Binary(op, a, b) => layout.binary(op, table(a), table(b), out),
        }
        self.sizes.push(match term {
            Term::Input(input, _) => self.sample.inputs[input].size() as f64,
            _ => term.operands().fold(1.0, |size, operand| size + self.sizes[operand]),
        });
        self.terms.push(term);
        self.work += 30 + words as u64;
        id
    }

    /// The terms that `root` is made of, operands first.
    pub(super) fn parts(&self, root: Id) -> Vec<Id> {
        let mut used = vec![false; root + 1];
        used[root] = true;
        for id in (0..=root).rev() {
            if used[id] {
                self.terms[id].operands().for_each(|operand| used[operand] = true);
            }
        }
        (0..=root).filter(|&id| used[id]).collect()
    }

    pub(super) fn formula(&self, root: Id) -> Formula {
        self.formula_with(root, |_| None)
    }

    /// The formula of `root`, with each term for which `name` returns a formula replaced by that.
    pub(super) fn formula_with(&self, root: Id, name: impl Fn(Id) -> Option<Formula>) -> Formula {
        let (mut arena, mut nodes) = (Arena::new(), vec![0; root + 1]);
        for id in self.parts(root) {
            if let Some(name) = name(id).filter(|_| id > TRUE) {
                nodes[id] = arena.import(&name);
                continue;
            }
            nodes[id] = match self.terms[id] {
                Term::Constant(truth) => arena.import(&Formula::constant(truth)),
                Term::Input(input, true) => arena.import(&self.sample.inputs[input]),
                Term::Input(input, false) => {
                    arena.import(&self.sample.inputs[input].unary(Unary::Not))
                }
                Term::Unary(Unary::WeakNext, FALSE) => arena.add(Node::Last),
                Term::Unary(op, a) => arena.unary(op, nodes[a]),
                Term::Binary(op, a, b) => arena.binary(op, nodes[a], nodes[b]),
            };
        }
        arena.extract(nodes[root])
    }
}
