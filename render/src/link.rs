//! Links from a picture to a spec or a log.

use serde::Serialize;

/// A location that the editor can open. Its line and character count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Link {
    pub uri: String,
    pub line: u32,
    pub character: u32,
}

/// Makes an element with the data attributes that let the editor open `link`, if there is a link.
macro_rules! linked {
    ($tag:ident, $link:expr, [$($attribute:tt)*], $($content:tt)*) => {{
        let link: Option<$crate::link::Link> = $link;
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
