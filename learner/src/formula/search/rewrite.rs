//! Rewriting: replace, wrap or drop one subformula, and re-evaluate only the path to the root.

use super::bank::Bank;
use super::context::{Fillers, PathStep, race};
use super::site::Site;
use super::term::{Hole, Term, Token};

/// The approximate number of word operations between two checks of the budget.
const STRIDE: usize = 4_000_000;

/// An operator to put above the filler, with the term and the table of its other operand.
#[derive(Clone, Copy)]
struct Layer<'a> {
    hole: Hole,
    term: &'a [Token],
    table: &'a [u64],
}

/// Tries the changes at `site` that use parts from the bank of up to `tier + 2` nodes, except those
/// that lower tiers try.
pub(super) fn rewrite(site: &mut Site<'_>, bank: &Bank, tier: usize) {
    let (parent, language) = (site.parent, site.scorer.language);
    let context = parent.context(site.node);
    let here = (parent.part(site.node), parent.table(site.node));
    let unary = language.operators.unary.iter();
    let unary: Vec<_> =
        unary.map(|&op| Layer { hole: Hole::Under(op), term: &[], table: here.1 }).collect();
    let from_bank = |site: &mut Site<'_>, layers: &[Layer<'_>], size: usize| {
        try_fillers(site, &context, layers, bank.level(size), size, |id| bank.term(id));
    };
    let join = |site: &mut Site<'_>,
                above: Option<Layer<'_>>,
                (term, table): (&[Token], &[u64]),
                size: usize| {
        for hole in language.binary_holes() {
            let layers: Vec<_> = above.into_iter().chain([Layer { hole, term, table }]).collect();
            from_bank(site, &layers, size);
        }
    };

    from_bank(site, &[], tier + 2);
    join(site, None, here, tier + 1);
    if tier == 0 {
        from_bank(site, &[], 1);
        return rearrange(site, &context, &unary);
    }
    for operand in parent.operands(site.node) {
        join(site, None, (parent.part(operand), parent.table(operand)), tier);
    }
    // A link in a chain takes a unary and a binary operator at once, as in `a & X here`.
    for layer in &unary {
        join(site, Some(*layer), here, tier);
        let term = layer.hole.fill(here.0, &[]);
        let table = site.through(&[PathStep { hole: layer.hole, side: here.1 }], here.1);
        join(site, None, (&term, &table), tier);
        for &above in unary.iter().filter(|_| tier > 1) {
            join(site, Some(above), (&term, &table), tier - 1);
        }
    }
}

/// Tries the changes that use only the subformula's own parts.
fn rearrange(site: &mut Site<'_>, context: &[PathStep<'_>], unary: &[Layer<'_>]) {
    let (parent, node) = (site.parent, site.node);
    let try_part = |site: &mut Site<'_>, layers: &[Layer<'_>], part: usize| {
        let fillers = Fillers { tables: &parent.tables, heads: &[], ids: &[part as u32] };
        try_fillers(site, context, layers, fillers, parent.part(part).len(), |_| {
            parent.part(part).to_vec()
        });
    };
    let operands = parent.operands(node);
    let mut level = operands.clone();
    for _ in 0..4 {
        level.iter().for_each(|&part| try_part(site, &[], part));
        level = level.iter().flat_map(|&part| parent.operands(part)).collect();
    }
    for &layer in unary {
        operands.iter().chain([&node]).for_each(|&part| try_part(site, &[layer], part));
    }
    if let [left, right] = operands[..] {
        for hole in site.scorer.language.binary_holes() {
            try_part(
                site,
                &[Layer { hole, term: parent.part(left), table: parent.table(left) }],
                right,
            );
        }
    }
}

/// Tries each filler, wrapped in `layers`, in place of the site's subformula. All the fillers have
/// this `size`.
fn try_fillers(
    site: &mut Site<'_>,
    context: &[PathStep<'_>],
    layers: &[Layer<'_>],
    fillers: Fillers<'_>,
    size: usize,
    term: impl Fn(u32) -> Term,
) {
    let limit = site.limit(layers.iter().fold(size, |size, layer| size + 1 + layer.term.len()));
    if limit <= 0.0 {
        return;
    }
    let added = layers.iter().map(|layer| PathStep { hole: layer.hole, side: layer.table });
    let steps: Vec<_> = context.iter().copied().chain(added).collect();
    let (sample, checkpoints) = (&site.scorer.sample, &site.scorer.checkpoints);
    let mut passed = Vec::new();
    for ids in fillers.ids.chunks(1 + STRIDE / (sample.words() * (steps.len() + 1))) {
        if site.is_out_of_time() {
            break;
        }
        passed.extend(race(
            sample,
            checkpoints,
            &steps,
            Fillers { ids, ..fillers },
            limit,
            &mut site.work,
        ));
    }
    site.keep(passed, |id| {
        layers.iter().rfold(term(id), |term, layer| layer.hole.fill(&term, layer.term))
    });
}
