//! Formats the engine's notes, and the "and 3 more" lines after lists, for a hover.

use spoor_dsl::Diagnostic;
use spoor_engine::wording::{Detail, Excerpt, TraceNote, one_line};
use spoor_model::spelling::counted;

use super::{LISTED, WIDTH};
use crate::answers::Page;

pub(super) fn details(page: &mut Page, details: Vec<Detail>) {
    for detail in details {
        match detail {
            Detail::Note(note) => page.say(capitalised(&note)),
            Detail::Code { code, note } => {
                page.code(one_line(&code, 4 * WIDTH));
                page.say(capitalised(&note));
            }
            Detail::Table(mut grid) => {
                grid.truncate(LISTED);
                page.lines(&grid.lines());
            }
            Detail::Histogram(histogram) => page.lines(&histogram.lines()),
            Detail::Trace(note) => {
                let Excerpt { before, marked, after } =
                    Excerpt::new(note.trace(), note.step, WIDTH / 2);
                page.say(match note.note.as_str() {
                    "" => format!("The steps of {}:", note.title()),
                    reason => format!("{}: {reason}", note.title()),
                });
                page.marked(&before, &marked, &after);
            }
        }
    }
}

/// The `details` that add to what the diagnostic of a `failure` says. The traces that it lists are
/// left out with their headings, except that the steps of the first one are still shown.
pub(super) fn not_in_diagnostic(failure: &Diagnostic, details: Vec<Detail>) -> Vec<Detail> {
    let is_listed = |note: &TraceNote| {
        let line = format!("{}: {}", note.title(), note.note);
        failure.message.ends_with(&line) || failure.related.iter().any(|it| it.message == line)
    };
    let (mut kept, mut is_first) = (Vec::new(), true);
    for detail in details {
        match detail {
            Detail::Trace(note) if is_listed(&note) => {
                kept.pop_if(|it| matches!(it, Detail::Note(heading) if heading.ends_with(':')));
                if std::mem::take(&mut is_first) {
                    kept.push(Detail::Trace(TraceNote { note: String::new(), ..note }));
                }
            }
            other => kept.push(other),
        }
    }
    kept
}

/// Capitalises a note. That is safe because a note never starts with a name from the data.
pub(super) fn capitalised(note: &str) -> String {
    let mut chars = note.chars();
    chars.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(chars).collect()
}

/// Says how many of `count` entries were left out.
pub(super) fn more(page: &mut Page, count: usize, noun: &str) {
    if count > LISTED {
        page.say(format!("and {}", counted(count - LISTED, &format!("more {noun}"))));
    }
}
