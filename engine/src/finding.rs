//! A mined rule, with the details that are shown to users.

use spoor_learner::mining::{self, Kind};
use spoor_model::spelling;

/// A mined rule.
#[derive(Debug)]
pub struct Finding {
    /// The name of the rule's template, or of the rule's kind if it has no template.
    pub template: String,
    pub mined: mining::Rule,
    pub english: String,
}

impl Finding {
    /// The rule as spec source, with quotes around each name that `is_taken`. A rule from a
    /// template is written as a call, followed by its deadline if the formula includes that. Any
    /// other rule is written as a formula.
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
