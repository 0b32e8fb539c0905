//! Rephrases rules about times and values as people would write them, where the searches give
//! terser forms.

use spoor_model::{
    Arena, Binary, Comparison, Direction, Formula, Literal, Node, NodeId, Predicate, Relation,
    Unary,
};

use super::atoms;
use super::data::Data;
use super::meter::Meter;
use super::operators::Operators;
use super::tidy::tidy;

/// A formula with more nodes than this is only tidied. Others get at most [`CHANGES`] changes.
const LARGEST: usize = 60;
const CHANGES: usize = 12;

/// Returns a formula that is easier to read, and has the same verdicts on the data. A formula on
/// the order of events alone is only tidied, as its size may be proven minimal.
pub(super) fn rephrase(
    formula: &Formula,
    data: &Data,
    operators: &Operators,
    meter: &mut Meter<'_>,
) -> Formula {
    let mut formula = tidy(formula, operators);
    if atoms::is_plain(&formula) || formula.nodes().len() > LARGEST {
        return formula;
    }
    let mut data = data.clone();
    let mut verdicts = |formula: &Formula| {
        let has_time = meter.budget.has_time_for(data.work(formula) + data.preparation(formula));
        (has_time && data.prepare(formula, meter).is_ok())
            .then(|| data.traces.verdicts(formula).ok())?
    };
    let Some(wanted) = verdicts(&formula) else { return formula };
    for _ in 0..CHANGES {
        let next = (0..=formula.root()).rev().find_map(|id| {
            // A fresh arena numbers the nodes as the formula does.
            let mut arena = Arena::new();
            arena.import(&formula);
            let new = plainer(&formula, id, &mut arena)?;
            let root = arena.substitute(&formula, |node| (*node == formula[id]).then_some(new));
            let next = tidy(&arena.extract(root), operators);
            (next != formula && operators.allow(&next) && verdicts(&next)? == wanted)
                .then_some(next)
        });
        let Some(next) = next else { break };
        formula = next;
    }
    formula
}

/// A more readable form of one node, which may not be equivalent. The caller checks its verdicts.
fn plainer(formula: &Formula, id: NodeId, arena: &mut Arena) -> Option<NodeId> {
    let is_local = |id| {
        !formula.subformula(id).nodes().iter().any(|it| it.direction() == Some(Direction::Future))
    };
    Some(match formula[id] {
        // `x <= 5` for `!(x > 5)`. The two differ only at steps where `x` has no value.
        Node::Unary(Unary::Not, test) => match formula[test] {
            Node::Predicate(Predicate::Compare(relation, a, b)) => {
                arena.add(Node::Predicate(Predicate::Compare(relation.opposite(), a, b)))
            }
            _ => arena.import(&atoms::opposite(&formula.subformula(test))?),
        },
        // `vip == true` for `vip != false`.
        Node::Comparison(ref test) => {
            let (Relation::Unequal, &Literal::Truth(truth)) = (test.relation, &test.literal) else {
                return None;
            };
            let (relation, literal) = (Relation::Equal, Literal::Truth(!truth));
            arena.add(Node::Comparison(Comparison { relation, literal, ..(**test).clone() }.into()))
        }
        // `G(pay -> O approve)` for `!pay W approve`.
        Node::Binary(Binary::WeakUntil, hold, goal) | Node::Binary(Binary::Release, goal, hold)
            if is_local(goal) =>
        {
            let (lapse, before) = (arena.unary(Unary::Not, hold), arena.unary(Unary::Once, goal));
            let rule = arena.binary(Binary::Implies, lapse, before);
            arena.unary(Unary::Always, rule)
        }
        // Splits `G(a & b)` or `F(a | b)` into two rules.
        Node::Unary(op @ (Unary::Always | Unary::Eventually), body) => {
            let Node::Binary(join, a, b) = formula[body] else { return None };
            let is_simple = |id| formula[id].operands().next().is_none();
            let splits = join == if op == Unary::Always { Binary::And } else { Binary::Or };
            if !splits || is_simple(a) && is_simple(b) {
                return None;
            }
            let (a, b) = (arena.unary(op, a), arena.unary(op, b));
            arena.binary(join, a, b)
        }
        _ => return None,
    })
}
