//! The HTML fragment for an editor's panel.

use maud::{PreEscaped, html};
use spoor_dsl::{FileId, Location, StatementId};
use spoor_engine::{Outcome, Run};

use crate::link::Link;
use crate::statement::View;

const TITLE_WIDTH: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub title: String,
    /// A fragment with its own styles and no script.
    pub html: String,
}

/// Renders one statement of the root file. It is fast enough to run while the user types.
pub fn panel(
    run: &Run,
    id: StatementId,
    link: &dyn Fn(&Location) -> Option<Link>,
) -> Option<Picture> {
    if id.file != FileId::ROOT || matches!(run.outcomes.get(id.index)?, Outcome::Nothing) {
        return None;
    }
    let fragment = html! {
        style { (PreEscaped(crate::STYLE)) (PreEscaped(include_str!("../assets/panel.css"))) }
        .spoor { (View::panel(run, link).statement(id)) }
    };
    Some(Picture { title: run.heading(id, TITLE_WIDTH), html: fragment.into_string() })
}
