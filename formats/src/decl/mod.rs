//! Declare models in `.decl` files, as RuM and Declare4Py keep them.
//!
//! ```
//! let text = "activity Pay\nactivity Ship\nChain Response[Pay, Ship] |A.amount > 9 | |\n";
//! let source = spoor_formats::decl::read(text)?;
//! assert_eq!(source, "\n\nchain_response(Pay & amount > 9, Ship)\n");
//! # Ok::<(), spoor_formats::Error>(())
//! ```

mod condition;
mod constraint;
mod rule;
mod templates;
mod window;

use std::fmt::Write;

use hashbrown::HashSet;
use spoor_model::{limits, spelling};

use crate::error::Error;
use constraint::Constraint;
use templates::Template;

/// Translates the constraints to Spoor source. Each formula is on the same line as its constraint
/// in `text`. A constraint that Spoor cannot express is an error.
pub fn read(text: &str) -> Result<String, Error> {
    let text = text.trim_start_matches('\u{feff}');
    let lines = || text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    let activities: HashSet<&str> = lines().filter_map(|line| keyword("activity", line)).collect();
    let (mut source, mut count) = (String::new(), 0);
    for (number, line) in (1..).zip(lines()) {
        if !is_declaration(line) {
            let formula = Constraint::parse(line, &activities).and_then(|found| found.source());
            source += &formula.map_err(|error| error.at(number))?;
            count += 1;
        }
        if count > limits::RULES {
            let message = format!("there are more constraints than the limit of {}", limits::RULES);
            return Err(Error::new(message).at(number));
        }
        source.push('\n');
    }
    Ok(source)
}

/// Writes a `.decl` file. Each rule is a template's name in Spoor and its events. The format has no
/// quotes, so a name that other tools would split is an error.
pub fn write(rules: &[(String, Vec<String>)]) -> Result<String, Error> {
    let (mut text, mut activities) = (String::new(), HashSet::new());
    for event in rules.iter().flat_map(|(_, events)| events) {
        check_name(event)?;
        if activities.insert(event.as_str()) {
            _ = writeln!(text, "activity {event}");
        }
    }
    for (name, events) in rules {
        let template = Template::all().find(|template| template.name() == *name);
        let template = template.filter(|template| template.arity() == events.len());
        let Some(template) = template else {
            return Err(Error::new(format!("`{name}` is not one of Declare's templates")).hint(
                "a `.decl` file cannot define templates: save the rules as a `.spoor` file",
            ));
        };
        _ = writeln!(text, "{template}[{}]{}", events.join(", "), " |".repeat(events.len() + 1));
    }
    Ok(text)
}

/// Rejects names that Declare4Py would misread. It splits a constraint at every comma, bracket and
/// bar, and reads an `activity` line with a colon as an attribute's values.
fn check_name(name: &str) -> Result<(), Error> {
    let is_syntax = |c| ",[]|:".contains(c) || spelling::is_control(c);
    if name.is_empty() || name.trim() != name || name.contains(is_syntax) {
        return Err(Error::new(format!("a `.decl` file cannot spell {}", spelling::quoted(name))).hint(
            "the format has no quotes, and `,`, `:`, `|`, `[` and `]` are its syntax: save the rules as a `.spoor` file",
        ));
    }
    Ok(())
}

/// Whether a line is empty, a comment, or declares an activity, an attribute or its range.
fn is_declaration(line: &str) -> bool {
    let is_range = line.split_once(": ").is_some_and(|(names, _)| !names.contains(['[', '(', '|']));
    line.is_empty()
        || line.starts_with('#')
        || keyword("activity", line).or(keyword("bind", line)).is_some()
        || is_range
}

/// If `line` starts with `word`, returns the rest of the line.
fn keyword<'a>(word: &str, line: &'a str) -> Option<&'a str> {
    let (first, rest) = line.split_once(char::is_whitespace)?;
    first.eq_ignore_ascii_case(word).then(|| rest.trim())
}
