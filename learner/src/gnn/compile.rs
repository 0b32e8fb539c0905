//! Compiles a formula into the rows of a network.

use hashbrown::HashMap;
use spoor_model::{Binary, Direction, Formula, Logic, Node, limits};

use super::gate::Gate;

/// The formula's parts that are inputs: propositions, and also comparisons and bounded operators,
/// which look at attributes and clocks that the network does not see.
pub(super) fn leaves(formula: &Formula) -> Result<Vec<Formula>, String> {
    if formula.nodes().len() > limits::NETWORK_ROWS {
        return Err(too_large());
    }
    let leaves = rewritten(formula).filter(|&id| is_leaf(&formula[id]));
    Ok(leaves.map(|id| formula.subformula(id)).collect())
}

/// Gates that compute a formula. They occupy the rows after the inputs.
#[derive(Clone, Debug)]
pub(super) struct Compiled {
    pub gates: Vec<Gate>,
    /// The row that holds the whole formula.
    pub root: usize,
}

/// Compiles `formula`. `inputs` must contain `true` and the formula's [`leaves`].
pub(super) fn compile(formula: &Formula, inputs: &[Formula]) -> Result<Compiled, String> {
    let input = |leaf: Formula| {
        (inputs.iter().position(|input| *input == leaf))
            .ok_or_else(|| format!("`{leaf}` is not an input of the network"))
    };
    let truth = input(Formula::constant(true))?;
    let (gates, rows) = Default::default();
    let mut builder = Builder { inputs: inputs.len(), truth, gates, rows };
    let mut rows = vec![0; formula.nodes().len()];
    for id in rewritten(formula) {
        let operator = Some(&formula[id]).filter(|node| !is_leaf(node));
        let row = operator.and_then(|node| node.apply(&mut builder, |id| rows[id as usize]));
        rows[id as usize] = row.map_or_else(|| input(formula.subformula(id)), Ok)?;
    }
    if builder.gates.len() > limits::NETWORK_ROWS {
        return Err(too_large());
    }
    Ok(Compiled { gates: builder.gates, root: rows[formula.root() as usize] })
}

fn too_large() -> String {
    let rows = limits::NETWORK_ROWS;
    format!("the formula to start from needs more than {rows} rows: refine one part at a time")
}

fn is_leaf(node: &Node) -> bool {
    matches!(node, Node::Proposition(_)) || !node.is_ltl()
}

/// The nodes that are not inside a leaf, operands first.
fn rewritten(formula: &Formula) -> impl Iterator<Item = u32> {
    let mut used = vec![false; formula.nodes().len()];
    used[formula.root() as usize] = true;
    for (id, node) in formula.nodes().iter().enumerate().rev() {
        if used[id] && !is_leaf(node) {
            node.operands().for_each(|operand| used[operand as usize] = true);
        }
    }
    (0..=formula.root()).filter(move |&id| used[id as usize])
}

/// Rewrites operators to the four gates. Equal gates share a row.
struct Builder {
    inputs: usize,
    /// The row of `true`.
    truth: usize,
    gates: Vec<Gate>,
    rows: HashMap<Gate, usize>,
}

impl Builder {
    fn add(&mut self, gate: Gate) -> usize {
        *self.rows.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.inputs + self.gates.len() - 1
        })
    }
}

/// Past operators are leaves, so the direction here is always the future.
impl Logic for Builder {
    type Truth = usize;

    fn truth(&mut self) -> usize {
        self.truth
    }

    fn not(&mut self, row: usize) -> usize {
        match row.checked_sub(self.inputs).map(|index| self.gates[index]) {
            Some(Gate::Not(operand)) => operand,
            _ => self.add(Gate::Not(row)),
        }
    }

    fn and(&mut self, a: usize, b: usize) -> usize {
        self.add(Gate::And(a, b))
    }

    fn iff(&mut self, a: usize, b: usize) -> usize {
        let (there, back) = (Binary::Implies.apply(self, a, b), Binary::Implies.apply(self, b, a));
        self.and(there, back)
    }

    fn next(&mut self, _: Direction, a: usize) -> usize {
        self.add(Gate::Next(a))
    }

    fn until(&mut self, _: Direction, hold: usize, goal: usize) -> usize {
        self.add(Gate::Until(hold, goal))
    }
}
