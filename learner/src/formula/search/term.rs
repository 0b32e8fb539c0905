//! The searches' representation of formulae: flat lists of operators and numbered literals.

use hashbrown::HashMap;
use spoor_model::{Arena, Binary, Formula, Node, NodeId, Unary};

use crate::formula::atoms::{is_atom, is_plain};
use crate::formula::operators::Operators;
use crate::formula::score::FormulaCode;
use crate::work;

/// Terms past this size are not worth rewriting node by node.
pub(super) const LARGEST: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Literal(u32),
    Unary(Unary),
    Binary(Binary),
}

/// A formula in postfix order. Its length is its size, and a subformula is a slice.
pub(super) type Term = Vec<Token>;

/// The position of one operand of an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hole {
    Under(Unary),
    Left(Binary),
    Right(Binary),
}

impl Hole {
    /// The operator with `operand` in the hole, and `side` as its other operand if it takes two.
    pub(super) fn fill(self, operand: &[Token], side: &[Token]) -> Term {
        match self {
            Self::Under(op) => [operand, &[Token::Unary(op)]].concat(),
            Self::Left(op) => [operand, side, &[Token::Binary(op)]].concat(),
            Self::Right(op) => [side, operand, &[Token::Binary(op)]].concat(),
        }
    }

    /// The position of the other operand.
    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Left(op) => Self::Right(op),
            Self::Right(op) => Self::Left(op),
            Self::Under(_) => self,
        }
    }

    /// Whether the operator reads only the current step.
    pub(super) fn is_boolean(self) -> bool {
        match self {
            Self::Under(op) => op == Unary::Not,
            Self::Left(op) | Self::Right(op) => commutes(op) || op == Binary::Implies,
        }
    }
}

pub(super) fn commutes(op: Binary) -> bool {
    matches!(op, Binary::And | Binary::Or | Binary::Iff)
}

/// The literals and operators that terms are made of, with their costs in bits.
pub(in crate::formula) struct Language {
    /// Atom `i` is literal `2i` and its negation `2i + 1`. Then comes `last`, if it is allowed.
    pub(super) literals: Vec<Formula>,
    pub(super) atoms: usize,
    pub(super) operators: Operators,
    code: FormulaCode,
    literal_bits: Vec<f64>,
    /// The index of each literal that is not a negation.
    leaves: HashMap<Formula, u32>,
}

impl Language {
    pub(in crate::formula) fn new(
        atoms: &[Formula],
        operators: Operators,
        code: FormulaCode,
    ) -> Self {
        let mut literals: Vec<_> =
            atoms.iter().flat_map(|atom| [atom.clone(), atom.unary(Unary::Not)]).collect();
        literals.extend(operators.unrestricted.then(Formula::last));
        let literal_bits = literals.iter().map(|literal| code.bits(literal)).collect();
        let leaves = (0..).zip(&literals).step_by(2).map(|(id, leaf)| (leaf.clone(), id)).collect();
        Self { literals, atoms: atoms.len(), operators, code, literal_bits, leaves }
    }

    /// The same operators and code, over other atoms.
    pub(super) fn over(&self, atoms: &[Formula]) -> Self {
        Self::new(atoms, self.operators.clone(), self.code.clone())
    }

    pub(super) fn atoms(&self) -> impl Iterator<Item = &Formula> {
        self.literals.iter().step_by(2).take(self.atoms)
    }

    /// The work per step of evaluating the atoms that are not events.
    pub(super) fn step_work(&self) -> u64 {
        work::STEP_WORK * self.atoms().filter(|atom| !is_plain(atom)).count() as u64
    }

    /// The operand positions of the binary operators. A commutative operator needs only one.
    pub(super) fn binary_holes(&self) -> impl Iterator<Item = Hole> {
        self.operators.binary.iter().flat_map(|&op| {
            [Some(Hole::Right(op)), (!commutes(op)).then_some(Hole::Left(op))].into_iter().flatten()
        })
    }

    pub(super) fn bits(&self, term: &[Token]) -> f64 {
        let bits = |token: &Token| match *token {
            Token::Literal(literal) => self.literal_bits[literal as usize],
            Token::Unary(op) => self.code.unary(op),
            Token::Binary(op) => self.code.binary(op),
        };
        term.iter().map(bits).sum()
    }

    pub(super) fn formula(&self, term: &[Token]) -> Formula {
        let mut arena = Arena::new();
        let (starts, mut ids) = (starts(term), Vec::with_capacity(term.len()));
        for (at, token) in term.iter().enumerate() {
            ids.push(match *token {
                Token::Literal(literal) => arena.import(&self.literals[literal as usize]),
                Token::Unary(op) => arena.unary(op, ids[at - 1]),
                Token::Binary(op) => arena.binary(op, ids[starts[at - 1] - 1], ids[at - 1]),
            });
        }
        arena.extract(ids[term.len() - 1])
    }

    /// The term for `formula`, if it is in this language and not too large.
    pub(super) fn term(&self, formula: &Formula) -> Option<Term> {
        if formula.size() > LARGEST as u64 {
            return None;
        }
        // What is inside an atom need not be in the language.
        let mut terms: Vec<Option<Term>> = Vec::new();
        for id in 0..=formula.root() {
            terms.push(self.term_at(formula, id, &terms));
        }
        terms.pop()?
    }

    /// The term for one node, given those for the nodes before it.
    fn term_at(&self, formula: &Formula, id: NodeId, terms: &[Option<Term>]) -> Option<Term> {
        let term = |id: NodeId| terms[id as usize].as_deref();
        let operators = &self.operators;
        match formula[id] {
            Node::Unary(Unary::Not, a) if is_atom(&formula[a]) => self.dual(term(a)?),
            ref node if is_atom(node) || *node == Node::Last => {
                Some(vec![Token::Literal(*self.leaves.get(&formula.subformula(id))?)])
            }
            Node::Unary(op, a) if operators.unary.contains(&op) => {
                Some(Hole::Under(op).fill(term(a)?, &[]))
            }
            Node::Binary(op, a, b) if operators.binary.contains(&op) => {
                Some(Hole::Left(op).fill(term(a)?, term(b)?))
            }
            // `a -> b` is how `!a | b` is usually written.
            Node::Binary(Binary::Implies, a, b) if operators.unrestricted => {
                Some(Hole::Left(Binary::Or).fill(&self.dual(term(a)?)?, term(b)?))
            }
            Node::Unary(Unary::Not, a) if operators.unrestricted => self.dual(term(a)?),
            _ => None,
        }
    }

    /// The negation of `term`, with `!` on atoms only. If `N` is not allowed, `X` replaces it, so
    /// the result can differ near the end of a trace.
    pub(super) fn dual(&self, term: &[Token]) -> Option<Term> {
        let unary = |choices: &[Unary]| {
            choices.iter().find(|op| self.operators.unary.contains(op)).map(|&op| Token::Unary(op))
        };
        let binary = |op: Binary| self.operators.binary.contains(&op).then_some(Token::Binary(op));
        let dual = |token: &Token| match *token {
            Token::Literal(literal) => {
                ((literal as usize) < 2 * self.atoms).then_some(Token::Literal(literal ^ 1))
            }
            Token::Unary(Unary::Next) => unary(&[Unary::WeakNext, Unary::Next]),
            Token::Unary(Unary::Eventually) => unary(&[Unary::Always]),
            Token::Unary(Unary::WeakNext) => unary(&[Unary::Next]),
            Token::Unary(Unary::Always) => unary(&[Unary::Eventually]),
            Token::Binary(Binary::And) => binary(Binary::Or),
            Token::Binary(Binary::Or) => binary(Binary::And),
            Token::Binary(Binary::Until) => binary(Binary::Release),
            Token::Binary(Binary::Release) => binary(Binary::Until),
            _ => None,
        };
        term.iter().map(dual).collect()
    }

    pub(super) fn allows(&self, term: &[Token]) -> bool {
        term.iter().all(|token| match token {
            Token::Literal(_) => true,
            Token::Unary(op) => self.operators.unary.contains(op),
            Token::Binary(op) => self.operators.binary.contains(op),
        })
    }
}

/// For each token, where the subformula that ends with it starts.
pub(super) fn starts(term: &[Token]) -> Vec<usize> {
    let mut starts: Vec<usize> = Vec::with_capacity(term.len());
    for (at, token) in term.iter().enumerate() {
        starts.push(match token {
            Token::Literal(_) => at,
            Token::Unary(_) => starts[at - 1],
            Token::Binary(_) => starts[starts[at - 1] - 1],
        });
    }
    starts
}
