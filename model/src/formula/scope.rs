//! The free step names of each subformula: the names that it uses but does not bind with `as`.

use std::sync::Arc;

use super::NodeId;
use super::node::Node;
use super::term::Term;

/// A step's name and its index.
pub(crate) type NamedStep = (Arc<str>, usize);

/// The free step names of each node. A node is *closed* if it has none. Only a closed node can be
/// evaluated on its own.
#[derive(Debug)]
pub struct Scopes {
    /// The sorted free names of each node. Empty if no node has any.
    free: Vec<Arc<[Arc<str>]>>,
}

impl Scopes {
    pub fn of(nodes: &[Node]) -> Self {
        let (mut free, none) = (Vec::<Arc<[Arc<str>]>>::new(), Arc::<[_]>::from([]));
        if !nodes.iter().any(|node| step_read_by(node).is_some()) {
            return Self { free };
        }
        for node in nodes {
            let of = |id: NodeId| free[id as usize].iter().cloned();
            let mut names: Vec<_> = match *node {
                Node::Named(ref name, _, a, b) => {
                    of(a).chain(of(b).filter(|other| other != name)).collect()
                }
                _ => node.operands().flat_map(of).chain(step_read_by(node).cloned()).collect(),
            };
            names.sort_unstable();
            names.dedup();
            let known = node.operands().map(|id| &free[id as usize]).chain([&none]);
            let same = { known }.find(|it| ***it == *names).cloned();
            free.push(same.unwrap_or_else(|| names.into()));
        }
        Self { free }
    }

    pub fn free(&self, id: NodeId) -> &[Arc<str>] {
        self.free.get(id as usize).map_or(&[], |names| names)
    }

    pub fn is_closed(&self, id: NodeId) -> bool {
        self.free(id).is_empty()
    }
}

fn step_read_by(node: &Node) -> Option<&Arc<str>> {
    if let Node::Term(Term::Attribute { step, .. }) = node { step.as_ref() } else { None }
}

/// `name`, or else the first of `name2`, `name3` and so on that is not taken.
pub fn fresh_name(name: &str, is_taken: impl Fn(&str) -> bool) -> Arc<str> {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    let mut candidates = [name.to_owned()].into_iter().chain(numbered);
    candidates.find(|it| !is_taken(it)).expect("there is no end of numbers").into()
}
