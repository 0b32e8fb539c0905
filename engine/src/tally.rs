//! Counts how many traces of each set satisfy a formula.

use std::cell::LazyCell;

use hashbrown::HashMap;
use spoor_dsl::StatementId;
use spoor_model::{Arena, Formula, Node, NodeId, TraceSet, Unary, explain};

use crate::cache::Key;
use crate::fault::Fault;
use crate::rule::Rule;
use crate::session::{Halt, Session};
use crate::store::{Store, StoredRule};
use crate::traces::Traces;

/// On how many sets each declared formula is counted in advance. This is one more than a summary
/// lists, so that the summary can show that there are more.
pub(crate) const FIRST_SETS: usize = 7;

/// Limits how many verdicts are in memory at once when many formulae are counted together.
const BATCH_VERDICTS: usize = 1 << 24;

/// A formula's counts on one trace set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub total: usize,
    pub satisfied: usize,
    /// How many of the satisfying traces never fire the rule.
    pub vacuous: usize,
    /// The index of the shortest trace that does not satisfy the formula.
    pub shortest_failing: Option<usize>,
}

/// [`Counts`] with the trace set that was counted.
#[derive(Clone, Debug)]
pub struct Tally {
    pub name: String,
    pub traces: Traces,
    pub counts: Counts,
}

impl Counts {
    pub fn of(rule: &Rule, traces: &Traces) -> Result<Self, Fault> {
        Ok(Self::with_verdicts(rule, traces)?.0)
    }

    pub(crate) fn with_verdicts(rule: &Rule, traces: &Traces) -> Result<(Self, Vec<bool>), Fault> {
        let mut all = verdicts_and_firing(rule, traces)?;
        Ok((Self::new(&traces.set, &all[0], all.get(1)), all.swap_remove(0)))
    }

    fn new(set: &TraceSet, verdicts: &[bool], fired: Option<&Vec<bool>>) -> Self {
        let failing = (0..set.len()).filter(|&index| !verdicts[index]);
        Self {
            total: set.len(),
            satisfied: verdicts.iter().filter(|&&holds| holds).count(),
            vacuous: fired.map_or(0, |fired| {
                verdicts.iter().zip(fired).filter(|&(&holds, &fired)| holds && !fired).count()
            }),
            shortest_failing: failing.min_by_key(|&index| set.trace(index).len()),
        }
    }
}

/// Returns a list of each trace's verdict on `rule`. If the rule has a trigger, a second list says
/// whether the rule fires in each trace.
pub(crate) fn verdicts_and_firing(rule: &Rule, traces: &Traces) -> Result<Vec<Vec<bool>>, Fault> {
    let fires = rule.trigger.as_ref().map(|trigger| trigger.unary(Unary::Eventually));
    let formulae: Vec<_> = [rule.formula.clone()].into_iter().chain(fires).collect();
    formulae.iter().try_for_each(|formula| traces.require(formula))?;
    Ok(traces.set.verdicts_of_each(&formulae)?)
}

/// Groups a spec's trace sets: sets that share a proposition, directly or through other sets, are
/// in one group. A formula is about the groups that have one of its names. If no group has any, the
/// formula is about all sets.
#[derive(Default)]
pub(crate) struct SetGroups {
    /// For each set, the index of the first set in its group. That index identifies the group.
    group_of: Vec<usize>,
    /// For each group, the indices of its sets, in order.
    members: Vec<Vec<usize>>,
    /// For each proposition, the index of the first set that has it.
    first_with: HashMap<String, usize>,
}

impl SetGroups {
    pub(crate) fn new(sets: &[(String, Traces)]) -> Self {
        fn find(parents: &mut [usize], mut set: usize) -> usize {
            while parents[set] != set {
                parents[set] = parents[parents[set]];
                set = parents[set];
            }
            set
        }
        let (mut parents, mut first_with) = (Vec::from_iter(0..sets.len()), HashMap::new());
        for (index, (_, traces)) in sets.iter().enumerate() {
            for name in traces.set.propositions() {
                let first = *first_with.entry_ref(name).or_insert(index);
                let (theirs, ours) = (find(&mut parents, first), find(&mut parents, index));
                parents[theirs.max(ours)] = theirs.min(ours);
            }
        }
        let group_of: Vec<_> = (0..sets.len()).map(|set| find(&mut parents, set)).collect();
        let mut members = vec![Vec::new(); sets.len()];
        group_of.iter().enumerate().for_each(|(set, &group)| members[group].push(set));
        Self { group_of, members, first_with }
    }

    /// The indices of the sets that `formula` is about.
    pub(crate) fn relevant(&self, formula: &Formula, sets: &[(String, Traces)]) -> Vec<usize> {
        let groups =
            sorted(formula.nodes().iter().flat_map(|node| self.groups_with_name(node, sets)));
        match sorted(groups.into_iter().flat_map(|group| &self.members[group]).copied()) {
            found if found.is_empty() => (0..sets.len()).collect(),
            found => found,
        }
    }

    /// The groups that have the proposition or attribute that `node` names.
    fn groups_with_name(&self, node: &Node, sets: &[(String, Traces)]) -> Vec<usize> {
        let those = |knows: &dyn Fn(&TraceSet) -> bool| {
            let all = sets.iter().zip(&self.group_of);
            sorted(all.filter(|((_, traces), _)| knows(&traces.set)).map(|(_, &group)| group))
        };
        match node {
            Node::Proposition(name) => match self.first_with.get(&**name) {
                Some(&set) => vec![self.group_of[set]],
                // A set that ignores letter case may have the name in another spelling.
                None => those(&|set| set.find_proposition(name).is_some()),
            },
            _ => node
                .attribute()
                .map_or_else(Vec::new, |name| those(&|set| set.column(name).is_some())),
        }
    }
}

fn sorted(indices: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut indices: Vec<_> = indices.into_iter().collect();
    indices.sort_unstable();
    indices.dedup();
    indices
}

/// Counts each of `rules` on the first few sets that it is about. The statements `ids` declare the
/// rules. Shared subformulae are evaluated once. For a rule that waits for a job, the result is
/// `Err` with that job's key.
pub(crate) fn count_first(
    session: &mut Session<'_>,
    store: &mut Store,
    ids: &[StatementId],
    rules: &[StoredRule],
    sets: &[(String, Traces)],
    groups: &SetGroups,
) -> Vec<Result<Vec<Tally>, Key>> {
    let arena = &mut store.arena;
    // Each rule has two roots: its formula, and a formula that holds if the rule ever fires.
    let roots_of = |rule: &StoredRule| {
        let trigger = rule.trigger.or(explain::trigger_in(arena.nodes(), rule.root));
        let trigger = trigger.unwrap_or_else(|| arena.add(Node::True));
        [rule.root, arena.unary(Unary::Eventually, trigger)]
    };
    let roots: Vec<_> = rules.iter().map(roots_of).collect();

    // For each node, compute a structural hash, the first sets that the node is about, and whether
    // it contains terms.
    let (mut keys, mut about): (Vec<Key>, Vec<Vec<usize>>) = (Vec::new(), Vec::new());
    let mut has_terms: Vec<bool> = Vec::new();
    for node in arena.nodes() {
        let operands = || node.operands().map(|id| id as usize);
        has_terms.push(node.is_about_terms() || operands().any(|id| has_terms[id]));
        keys.push(Key::of((node.map(|_| 0), operands().map(|id| keys[id]).collect::<Vec<_>>())));
        let own = groups.groups_with_name(node, sets).into_iter().take(FIRST_SETS);
        let own = own.flat_map(|group| groups.members[group].iter().take(FIRST_SETS));
        let mut first = sorted(own.chain(operands().flat_map(|id| &about[id])).copied());
        first.truncate(FIRST_SETS);
        about.push(first);
    }
    let mut by_set = vec![Vec::new(); sets.len()];
    for (rule, &[formula, _]) in roots.iter().enumerate() {
        match about[formula as usize].as_slice() {
            [] => by_set.iter_mut().take(FIRST_SETS).for_each(|rules| rules.push(rule)),
            first => first.iter().for_each(|&set| by_set[set].push(rule)),
        }
    }

    let mut tallies = vec![Ok(Vec::new()); rules.len()];
    for ((name, traces), about) in sets.iter().zip(by_set) {
        let key = |rule: usize| Key::of((traces.key, roots[rule].map(|id| keys[id as usize])));
        let (slow, quick): (Vec<_>, Vec<_>) = about
            .into_iter()
            .partition(|&rule| roots[rule].iter().any(|&id| has_terms[id as usize]));
        let is_new = |&rule: &usize| session.cached::<Option<Counts>>(key(rule)).is_none();
        let new: Vec<_> = quick.iter().copied().filter(is_new).collect();
        for batch in new.chunks((BATCH_VERDICTS / traces.set.len().max(1)).max(1)) {
            let wanted: Vec<_> = batch.iter().flat_map(|&rule| roots[rule]).collect();
            let all = count_together(&store.arena, &wanted, traces);
            batch
                .iter()
                .zip(all)
                .for_each(|(&rule, counts)| _ = session.memo(key(rule), || counts));
        }
        let mut counted: Vec<_> = quick.into_iter().map(|rule| (rule, traces.clone())).collect();
        for index in slow {
            session.statement = ids[index];
            let rule = store.rule(&rules[index]);
            match session.prepare_rule(traces.clone(), &rule) {
                Ok(traces) => {
                    session.memo(key(index), || Counts::of(&rule, &traces).ok());
                    counted.push((index, traces));
                }
                Err(Halt::Waiting(job)) => tallies[index] = Err(job),
                Err(_) => {}
            }
        }
        for (rule, traces) in counted {
            let counts = session.cached::<Option<Counts>>(key(rule)).and_then(|counts| *counts);
            let tally = counts.map(|counts| Tally { name: name.clone(), traces, counts });
            tallies[rule].iter_mut().for_each(|all| all.extend(tally.clone()));
        }
    }
    tallies
}

/// Counts several rules in one pass. The `roots` come in pairs, as in [`count_first`]. A pair gets
/// `None` if it needs data that is missing or ambiguous in `traces`.
fn count_together(arena: &Arena, roots: &[NodeId], traces: &Traces) -> Vec<Option<Counts>> {
    let (mut nodes, roots) = arena.extract_all(roots);
    let has_times = LazyCell::new(|| traces.set.has_all_times());
    let mut is_blocked: Vec<bool> = Vec::with_capacity(nodes.len());
    for node in &mut nodes {
        let blocked = traces.question(node).is_some()
            || node.needs_times() && !*has_times
            || node.operands().any(|id| is_blocked[id as usize]);
        is_blocked.push(blocked);
        if blocked {
            *node = Node::False;
        }
    }
    let verdicts = traces.set.verdicts_at(&nodes, &roots).expect("no time is missing");
    let pairs = roots.chunks(2).zip(verdicts.chunks(2));
    let counts = pairs.map(|(roots, verdicts)| {
        let is_known = !roots.iter().any(|&id| is_blocked[id as usize]);
        is_known.then(|| Counts::new(&traces.set, &verdicts[0], verdicts.get(1)))
    });
    counts.collect()
}
