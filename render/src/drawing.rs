//! A picture that can go into a page or into a file of its own.

use maud::{Markup, html};

use crate::text::round;

pub(crate) struct Drawing {
    /// Picks its styles in `assets/picture.css`.
    pub(crate) class: &'static str,
    pub(crate) width: f64,
    pub(crate) height: f64,
    /// For those who cannot see it.
    pub(crate) description: String,
    /// Sentences on how to read it and on what it leaves out. It may have none.
    pub(crate) note: String,
    pub(crate) content: Markup,
}

impl Drawing {
    /// As an element of a page, where it shrinks to no less than the `smallest` share of its size.
    pub(crate) fn inline(&self, smallest: Option<f64>) -> Markup {
        let least = smallest.map(|share| format!("min-width:{}px", round(self.width * share)));
        html! {
            svg class=(self.class) viewBox={ "0 0 " (self.width) " " (self.height) } width=(self.width) style=[least]
                role="img" aria-label=(self.description) { (self.content) }
        }
    }
}
