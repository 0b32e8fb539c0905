//! The engine's notes, and the ends of lists, as a hover shows them.

use spoor_engine::wording::{Detail, Excerpt, one_line};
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
                page.say(format!("{}: {}", note.title(), note.note));
                page.marked(&before, &marked, &after);
            }
        }
    }
}

/// A note starts with the engine's own words, and never with a name.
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
