//! A picture that can go into a page or into a file of its own.

use maud::{Markup, html};

use crate::text::round;

pub(crate) struct Drawing {
    /// The CSS class that selects the drawing's styles in `assets/picture.css`.
    pub(crate) class: &'static str,
    pub(crate) width: f64,
    pub(crate) height: f64,
    /// The text alternative, for screen readers.
    pub(crate) description: String,
    /// A caption on how to read the drawing and what it leaves out. It may be empty.
    pub(crate) note: String,
    pub(crate) content: Markup,
}

impl Drawing {
    /// Makes an inline `<svg>` element, which shrinks to no less than `smallest` times its size.
    pub(crate) fn inline(&self, smallest: Option<f64>) -> Markup {
        let least = smallest.map(|share| format!("min-width:{}px", round(self.width * share)));
        html! {
            svg class=(self.class) viewBox={ "0 0 " (self.width) " " (self.height) } width=(self.width) style=[least]
                role="img" aria-label=(self.description) { (self.content) }
        }
    }
}
