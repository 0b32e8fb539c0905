//! Quick fixes for the mistakes in a selection.

use spoor_dsl::{BracketFixes, FileId, Fix, Span, bracket_fixes};

use super::offer::{Effect, Offer, Purpose};
use crate::answers::{Edit, overlaps};
use crate::workspace::View;

/// The most fixes that are offered for one wrong bracket.
const BRACKET_FIXES: usize = 3;

/// The fixes for the mistakes in the selection, and for what kept an assertion there from being checked.
pub(super) fn fixes(view: &View, selection: Span) -> Vec<Offer> {
    let diagnostics = view.run.as_ref().map_or(&view.program().diagnostics, |run| &run.diagnostics);
    let id = view.program().statement_at(selection.start);
    let failure = view.run.as_ref().zip(id).and_then(|(run, id)| run.failure(id));
    let here = (diagnostics.iter().chain(&failure))
        .filter(|it| it.file == FileId::ROOT && overlaps(it.span, selection));
    let of_diagnostics = here.flat_map(|diagnostic| {
        diagnostic.fixes.iter().map(|fix| {
            // An editor may apply a correction automatically, so an insertion that only silences a
            // warning does not count as a correction.
            let is_sure = !fix.span.range().is_empty();
            offer(fix.clone(), diagnostic.span, is_sure)
        })
    });
    let mut offers: Vec<Offer> = Vec::new();
    for offer in of_diagnostics.chain(brackets(view, selection.start)) {
        if offers.iter().all(|other| other.title != offer.title) {
            offers.push(offer);
        }
    }
    offers
}

/// The bracket fixes that parse and that leave the fewest name and type errors.
fn brackets(view: &View, offset: usize) -> Vec<Offer> {
    let Some(BracketFixes { error, fixes }) = bracket_fixes(view.file(), offset) else {
        return Vec::new();
    };
    let buffer = &view.snapshot.buffer;
    let errors_after = |fix: &Fix| {
        let edit = Edit { span: fix.span, text: fix.replacement.clone() };
        view.buffers.check(&buffer.path, edit.apply(&buffer.text).into()).diagnostics.len()
    };
    let errors: Vec<_> = fixes.iter().map(errors_after).collect();
    let fewest = errors.iter().min();
    let best = fixes.into_iter().zip(&errors).filter(|&(_, count)| Some(count) == fewest);
    let best: Vec<_> = best.take(BRACKET_FIXES).collect();
    let is_sure = best.len() == 1;
    best.into_iter().map(|(fix, _)| offer(fix, error, is_sure)).collect()
}

fn offer(Fix { title, span, replacement }: Fix, mistake: Span, is_sure: bool) -> Offer {
    Offer {
        title,
        span: mistake,
        purpose: if is_sure { Purpose::Correction } else { Purpose::Remedy },
        effect: Effect::Edit(Edit { span, text: replacement }),
    }
}
