//! The steps at which a hole can change a verdict.

use spoor_model::{Binary, Layout, Unary};

use super::context::PathStep;
use super::term::Hole;

/// Changes `reach` from the steps at which the operator of `step` is read to those at which its
/// hole matters.
pub(super) fn narrow(layout: &Layout, step: PathStep<'_>, reach: &mut [u64]) {
    span(layout, step, reach);
    let decides = match step.hole {
        Hole::Left(Binary::And) | Hole::Right(Binary::And | Binary::Implies) => 0,
        Hole::Left(Binary::Or | Binary::Implies) | Hole::Right(Binary::Or) => !0,
        _ => return,
    };
    reach.iter_mut().zip(step.side).for_each(|(reach, side)| *reach &= side ^ decides);
}

/// Changes `reach` from the steps at which the operator of `step` is read to those at which it
/// reads either operand.
pub(super) fn span(layout: &Layout, step: PathStep<'_>, reach: &mut [u64]) {
    match step.hole {
        Hole::Under(Unary::Next | Unary::WeakNext) => {
            let mut above = 0;
            for (reach, inner) in reach.iter_mut().zip(layout.inner()).rev() {
                (*reach, above) = ((*reach & inner) >> 1 | above << 63, *reach & inner);
            }
        }
        Hole::Under(Unary::Eventually | Unary::Always) => spread(layout, layout.alive(), 0, reach),
        Hole::Right(Binary::Until | Binary::WeakUntil) | Hole::Left(Binary::Release) => {
            spread(layout, step.side, 0, reach);
        }
        Hole::Left(Binary::Until | Binary::WeakUntil) | Hole::Right(Binary::Release) => {
            spread(layout, step.side, !0, reach);
        }
        _ => {}
    }
}

/// Every step of the traces whose first steps are marked.
pub(super) fn whole_traces(layout: &Layout, firsts: &[u64]) -> Vec<u64> {
    let mut steps = firsts.to_vec();
    spread(layout, layout.alive(), 0, &mut steps);
    steps
}

/// Extends `reach` forward in time, past each step that is in `open ^ flip`.
fn spread(layout: &Layout, open: &[u64], flip: u64, reach: &mut [u64]) {
    let within_word = |mut reach: u64, mut open: u64| {
        for distance in [1, 2, 4, 8, 16, 32] {
            reach |= (reach & open) >> distance;
            open &= open << distance;
        }
        reach
    };
    let open = open.iter().zip(layout.inner()).map(|(open, inner)| (open ^ flip) & inner);
    let (short, long) = reach.split_at_mut(layout.short_words());
    short.iter_mut().zip(open.clone()).for_each(|(reach, open)| *reach = within_word(*reach, open));
    let mut above = 0;
    for (reach, open) in long.iter_mut().rev().zip(open.rev()) {
        *reach = within_word(*reach | above << 63, open);
        above = *reach & open;
    }
}
