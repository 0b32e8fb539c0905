//! What is kept of a mined rule.

use spoor_learner::mining::{self, Kind};
use spoor_model::spelling;

/// A mined rule.
#[derive(Debug)]
pub struct Finding {
    /// The name of its template, or of its kind if it has none.
    pub template: String,
    pub mined: mining::Rule,
    pub english: String,
}

impl Finding {
    /// How a spec writes it, with quotes around the names that are taken: as a template's call, with its
    /// deadline if that is a part of it, or else as a formula.
    pub fn source(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let mined = &self.mined;
        let clause = mined.deadline.as_ref().filter(|_| mined.is_bounded()).map(|it| &it.clause);
        if !matches!(mined.kind, Kind::Template(_)) || clause == Some(&mined.formula) {
            return mined.formula.to_string_avoiding(is_taken);
        }
        let spell = |name: &String| {
            if is_taken(name) { spelling::quoted(name) } else { spelling::name(name).into() }
        };
        let arguments = mined.arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
        let bound = clause.map(|it| format!(" & {}", it.to_string_avoiding(&is_taken)));
        format!("{}({arguments}){}", self.template, bound.unwrap_or_default())
    }
}
