//! What is kept of a mined rule.

use spoor_learner::mining;
use spoor_model::spelling;

/// A mined rule.
#[derive(Debug)]
pub struct Finding {
    pub template: String,
    pub mined: mining::Rule,
    pub english: String,
}

impl Finding {
    /// The template's call, with quotes around the names that are taken.
    pub fn call(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let spell = |name: &String| {
            if is_taken(name) { spelling::quoted(name) } else { spelling::name(name).into() }
        };
        format!(
            "{}({})",
            self.template,
            self.mined.arguments.iter().map(spell).collect::<Vec<_>>().join(", ")
        )
    }
}
