//! Lists of rules, in words and as source.

use hashbrown::HashSet;
use spoor_model::spelling::{self, counted, percent};
use spoor_model::{Formula, Node};

use super::detail::Detail;
use crate::finding::Finding;
use crate::rule::{Rule, Rules};

/// The most characters of a rule's title.
pub(super) const TITLE_WIDTH: usize = 200;

/// The line length, in bytes, at which a list of names wraps.
const SOURCE_WIDTH: usize = 96;

pub(super) fn rules_details(rules: &Rules) -> Vec<Detail> {
    let detail = |rule: &Rule| {
        let note = rule.finding.as_ref().map_or_else(
            || rule.english(),
            |finding| format!("{}\n{}", finding.english, finding_figures(finding).join("\n")),
        );
        Detail::Code { code: rule.title(TITLE_WIDTH), note }
    };
    rules.rules.iter().map(detail).collect()
}

/// A line with a mined rule's support and confidence. A second line gives its deadline, if it has
/// one that is not part of the formula.
fn finding_figures(Finding { mined, .. }: &Finding) -> Vec<String> {
    let held = mined.fired_and_satisfied;
    let support =
        format!("{} ({held} of all {})", percent(mined.support()), counted(mined.total, "trace"));
    let figures = if mined.fired == mined.total {
        format!("support and confidence {support}")
    } else {
        let confidence = percent(mined.confidence());
        format!(
            "support {support} · confidence {confidence} (of the {} where it fires)",
            mined.fired
        )
    };
    let deadline = mined.deadline.as_ref().filter(|_| !mined.is_bounded()).map(|deadline| {
        let within = spelling::spoken_duration(deadline.within);
        format!("within {within} in {} of those {held}", percent(deadline.share))
    });
    [figures].into_iter().chain(deadline).collect()
}

/// Writes a declaration of `rules`. An event's name is quoted if it `is_taken`.
pub fn rules_source(name: &str, rules: &Rules, is_taken: impl Fn(&str) -> bool) -> String {
    let entry = |rule: &Rule| match &rule.finding {
        Some(finding) => {
            let comments: String = [finding.english.clone()]
                .into_iter()
                .chain(finding_figures(finding))
                .map(|line| format!("  # {line}\n"))
                .collect();
            format!("{comments}  {},\n", finding.source(&is_taken))
        }
        None => format!("  {},\n", rule.formula.to_string_avoiding(&is_taken)),
    };
    match rules.rules.iter().map(entry).collect::<Vec<_>>().join("\n") {
        entries if entries.is_empty() => format!("rules {name} = []\n"),
        entries => format!("rules {name} = [\n{entries}]\n"),
    }
}

/// Writes a `known` statement for the events, attributes and texts in `formulae`, except those
/// already `listed`. These names came from data, so they are not typos even if later data lacks
/// them.
pub fn known_source<'a>(
    formulae: impl IntoIterator<Item = &'a Formula>,
    listed: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let names = formulae.into_iter().flat_map(Formula::nodes).flat_map(|node| match node {
        Node::Proposition(name) => vec![&**name],
        Node::Comparison(test) => test.names().collect(),
        _ => node.attribute().into_iter().collect(),
    });
    let mut seen: HashSet<_> = listed.into_iter().collect();
    let (mut text, mut line_start) = (String::new(), 0);
    for name in names.filter(|&name| seen.insert(name)).map(spelling::name) {
        match text.len() - line_start + name.len() {
            _ if text.is_empty() => text += "known ",
            ..SOURCE_WIDTH => text += ", ",
            _ => {
                line_start = text.len();
                text += ",\n  ";
            }
        }
        text += &name;
    }
    (!text.is_empty()).then(|| text + "\n")
}
