//! Picks a few propositions to focus on, and shortens the traces to the steps that matter for them.

use spoor_model::{Binary, Formula, PropositionId, TraceSet, Unary};

use crate::labels::{Counts, LabelCode};

/// The maximum number of propositions to focus on. Together they may hold at up to [`OCCURRENCES`]
/// steps per trace, on average.
const PROPOSITIONS: usize = 10;
const OCCURRENCES: usize = 12;
/// For this many of the best propositions, the ones that usually come just before and after are
/// included too.
const ESCORTED: usize = 3;
/// A run of steps at which no chosen proposition holds is shortened to this length.
const QUIET_STEPS: usize = 3;

/// Chooses propositions that are rare enough together: the `known` ones, those whose presence
/// separates the classes, their neighbours, and then those that occur in many traces but few steps.
pub(super) fn choose(traces: &TraceSet, labels: &[bool], known: &[&str]) -> Vec<Formula> {
    let classes = [true, false]
        .map(|label| traces.select((0..traces.len()).filter(|&trace| labels[trace] == label)));
    let code =
        LabelCode::new(Counts { positives: classes[0].len(), negatives: classes[1].len() }, None);
    let [positives, negatives] = classes.each_ref().map(TraceSet::proposition_counts);
    let steps = |id: PropositionId| positives[id as usize].0 + negatives[id as usize].0;
    let chance = 4.0 + libm::log2(positives.len().max(1) as f64);
    let rate = |id: usize| {
        let present = Counts { positives: positives[id].1, negatives: negatives[id].1 };
        let gain = code.plain_bits(code.all) - code.apart_bits(present) - chance;
        let spread = present.sum() as f64 * present.sum() as f64 / steps(id as u32).max(1) as f64;
        (gain.max(0.0), spread, id as PropositionId)
    };
    let mut rated: Vec<_> = (0..positives.len()).map(rate).collect();
    rated.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));

    let known = known.iter().filter_map(|name| traces.find_proposition(name));
    let escorted = rated.iter().take(ESCORTED).flat_map(|&(.., id)| {
        [id].into_iter().chain([-1, 1].into_iter().filter_map(move |by| neighbour(traces, id, by)))
    });
    let (mut chosen, mut room) = (Vec::new(), OCCURRENCES * traces.len());
    for id in known.chain(escorted).chain(rated.iter().map(|&(.., id)| id)) {
        if chosen.len() < PROPOSITIONS && (1..=room).contains(&steps(id)) && !chosen.contains(&id) {
            room -= steps(id);
            chosen.push(id);
        }
    }
    chosen.into_iter().map(|id| Formula::proposition(traces.proposition(id))).collect()
}

/// The proposition that most often holds `by` steps from `id`, if it does so over a quarter of the
/// time.
fn neighbour(traces: &TraceSet, id: PropositionId, by: isize) -> Option<PropositionId> {
    let (mut counts, mut occurrences) = (vec![0; traces.propositions().len()], 0);
    for symbols in traces.iter().map(|trace| trace.symbols()) {
        for step in (0..symbols.len()).filter(|&step| traces.symbol(symbols[step]).contains(&id)) {
            occurrences += 1;
            if let Some(&symbol) = symbols.get(step.wrapping_add_signed(by)) {
                traces.symbol(symbol).iter().for_each(|&other| counts[other as usize] += 1);
            }
        }
    }
    let (other, count) = (0..).zip(counts).max_by_key(|&(_, count)| count)?;
    (4 * count > occurrences).then_some(other)
}

/// Shortens each long run of steps at which none of the `atoms` holds. A formula over those atoms
/// can detect this only with `X` or `N` nested about [`QUIET_STEPS`] deep.
pub(super) fn squeeze(traces: &TraceSet, atoms: &[Formula]) -> TraceSet {
    let absent: Vec<_> = atoms.iter().map(|atom| atom.unary(Unary::Not)).collect();
    let quiet = Formula::all(&absent);
    let longer = |stretch: Formula, _| quiet.binary(Binary::And, &stretch.unary(Unary::Next));
    traces.without(&(0..QUIET_STEPS).fold(quiet.clone(), longer)).expect("there is no time bound")
}
