//! Tarjan's strongly connected components, without recursion.

use super::Chain;

const UNSEEN: usize = usize::MAX;
const DONE: usize = usize::MAX - 1;

pub(super) struct Components {
    members: Vec<usize>,
    /// Where each component starts in `members`, and where the last ends. Sinks come first.
    bounds: Vec<usize>,
}

impl Components {
    /// No move leads to an earlier component. Members are in ascending order.
    pub(super) fn iter(&self) -> impl Iterator<Item = &[usize]> {
        self.bounds.windows(2).rev().map(|bounds| &self.members[bounds[0]..bounds[1]])
    }
}

pub(super) fn in_order(chain: &Chain) -> Components {
    let mut found = Components { members: Vec::with_capacity(chain.len()), bounds: vec![0] };
    // For each state, the lowest index in `open` that it is known to reach (Tarjan's lowlink).
    let mut lowest = vec![UNSEEN; chain.len()];
    let mut open = Vec::new();
    let mut path = Vec::new();
    for root in 0..chain.len() {
        let mut entering = (lowest[root] == UNSEEN).then_some(root);
        loop {
            if let Some(state) = entering.take() {
                lowest[state] = open.len();
                path.push((state, open.len(), chain.row(state)));
                open.push(state);
            }
            let Some((state, place, moves)) = path.last_mut() else { break };
            if moves.start < moves.end {
                let to = chain.targets[moves.start] as usize;
                if lowest[to] == UNSEEN {
                    entering = Some(to);
                } else {
                    lowest[*state] = lowest[*state].min(lowest[to]);
                    moves.start += 1;
                }
                continue;
            }
            if lowest[*state] == *place {
                open[*place..].sort_unstable();
                found.members.extend(open.drain(*place..).inspect(|&it| lowest[it] = DONE));
                found.bounds.push(found.members.len());
            }
            path.pop();
        }
    }
    found
}
