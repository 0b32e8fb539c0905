//! The fragment for an editor's panel.

use maud::{PreEscaped, html};
use spoor_dsl::{FileId, Location, StatementId};
use spoor_engine::{Outcome, Run};

use crate::statement::View;

const TITLE_WIDTH: usize = 40;

/// A place that the editor can open. Its line and character count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub uri: String,
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub title: String,
    /// A fragment with its own styles and no script.
    pub html: String,
}

/// For the statement of the root file under the cursor. Quick enough to follow typing.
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

/// An element that the editor makes go to `link`, if there is one.
macro_rules! linked {
    ($tag:ident, $link:expr, [$($attribute:tt)*], $($content:tt)*) => {{
        let link: Option<$crate::Link> = $link;
        let link = link.as_ref();
        maud::html! {
            $tag $($attribute)*
                data-uri=[link.map(|link| &link.uri)]
                data-line=[link.map(|link| link.line)]
                data-character=[link.map(|link| link.character)]
                role=[link.map(|_| "link")]
                tabindex=[link.map(|_| 0)]
            { $($content)* }
        }
    }};
}

pub(crate) use linked;
