//! Data conditions: `A.amount > 9 and (A.site is north or A.tier not in (a, b))`.

use std::sync::LazyLock;

use regex::Regex;
use spoor_model::{
    Arena, Binary, Comparison, Decimal, Formula, Literal, Node, NodeId, Relation, Unary, limits,
};

use crate::error::{Error, shown};

static TEST: LazyLock<Regex> = LazyLock::new(|| {
    let relation = r"\s*(<=|>=|==|!=|<|>|=)\s*|\s+((?i:is\s+not\s|is\s|not\s+in|in))\s*";
    Regex::new(&format!(r"^([ABTabt])\.([^<>=!()]+?)(?:{relation})")).expect("the pattern is valid")
});
/// What ends a value that is not in quotes.
static VALUE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\)|\s(?i:and|or)[\s(]|$").expect("the pattern is valid"));

/// The attribute that holds an event's activity.
const ACTIVITY: &str = "concept:name";

/// The alternatives of one open bracket so far, and the conjunction that is being read.
#[derive(Default)]
struct Group {
    any: Option<NodeId>,
    all: Option<NodeId>,
}

/// `subject` is the letter of the event that the condition is about: `A` or `T`.
pub(super) fn parse(text: &str, subject: char) -> Result<Formula, Error> {
    let mut arena = Arena::new();
    let (mut group, mut outer, mut rest) = (Group::default(), Vec::new(), text);
    loop {
        while let Some(inner) = rest.trim_start().strip_prefix('(') {
            outer.push(std::mem::take(&mut group));
            rest = inner;
            if outer.len() > limits::NESTING / 2 {
                return Err(Error::new("the condition's brackets nest deeper than the limit"));
            }
        }
        rest = rest.trim_start();
        let mut operand = test(&mut arena, &mut rest, subject)?;
        loop {
            let all = join(&mut arena, Binary::And, group.all, operand);
            let any = join(&mut arena, Binary::Or, group.any, all);
            rest = rest.trim_start();
            if let Some(after) = word("and", rest) {
                (group.all, rest) = (Some(all), after);
                break;
            } else if let Some(after) = word("or", rest) {
                (group, rest) = (Group { any: Some(any), all: None }, after);
                break;
            }
            match (outer.pop(), rest.strip_prefix(')')) {
                (Some(around), Some(after)) => (group, operand, rest) = (around, any, after),
                (None, _) if rest.is_empty() => return Ok(arena.extract(any)),
                _ => return Err(unreadable(text)),
            }
        }
    }
}

fn join(arena: &mut Arena, op: Binary, left: Option<NodeId>, right: NodeId) -> NodeId {
    left.map_or(right, |left| arena.binary(op, left, right))
}

fn word<'a>(word: &str, text: &'a str) -> Option<&'a str> {
    let (first, rest) = text.split_at_checked(word.len())?;
    (first.eq_ignore_ascii_case(word) && rest.starts_with([' ', '\t', '('])).then_some(rest)
}

/// Reads one test of an attribute from the start of `rest`.
fn test(arena: &mut Arena, rest: &mut &str, subject: char) -> Result<NodeId, Error> {
    let text = *rest;
    if word("same", text).or(word("different", text)).is_some() {
        return Err(correlation(text));
    }
    let found = TEST.captures(text).ok_or_else(|| unreadable(text))?;
    if found[1].eq_ignore_ascii_case("A") != (subject == 'A') {
        return Err(correlation(text));
    }
    let words = found.get(3).or(found.get(4)).map_or("", |relation| relation.as_str());
    let words = words.to_lowercase().replace(char::is_whitespace, "");
    let relation = match &*words {
        "=" | "is" | "in" => Relation::Equal,
        "isnot" | "notin" => Relation::Unequal,
        sign => (Relation::ALL.into_iter().find(|relation| relation.symbol() == sign))
            .ok_or_else(|| unreadable(text))?,
    };

    let after = &text[found[0].len()..];
    let values: Vec<&str> = if words.ends_with("in") {
        let list = after.strip_prefix('(').and_then(|list| list.split_once(')'));
        let (list, after) = list.ok_or_else(|| unreadable(text))?;
        *rest = after;
        list.split(',').collect()
    } else {
        let quoted = after.strip_prefix('"').and_then(|inner| inner.find('"')).map(|end| end + 2);
        let end = quoted.or(VALUE_END.find(after).map(|end| end.start())).unwrap_or(after.len());
        *rest = &after[end..];
        vec![&after[..end]]
    };
    // `is` and `in` compare text, and the signs compare numbers.
    let is_text = found.get(4).is_some();
    let mut result = None;
    for value in values {
        let id = match (&found[2], literal(value.trim(), relation, is_text, text)?) {
            (ACTIVITY, Literal::Text(name)) => activity(arena, &name, relation, text)?,
            (ACTIVITY, _) => activity(arena, value.trim(), relation, text)?,
            (attribute, literal) => {
                let comparison = Comparison { attribute: attribute.into(), relation, literal };
                arena.add(Node::Comparison(comparison.into()))
            }
        };
        let op = if relation == Relation::Equal { Binary::Or } else { Binary::And };
        result = Some(join(arena, op, result, id));
    }
    result.ok_or_else(|| unreadable(text))
}

/// Spoor holds an event's activity as a proposition, and not as an attribute.
fn activity(
    arena: &mut Arena,
    name: &str,
    relation: Relation,
    test: &str,
) -> Result<NodeId, Error> {
    let is_activity = arena.proposition(name);
    match relation {
        Relation::Equal => Ok(is_activity),
        Relation::Unequal => Ok(arena.unary(Unary::Not, is_activity)),
        _ => Err(Error::new(format!(
            "{} puts activities in an order, which Spoor cannot",
            shown(test)
        ))
        .hint("test `concept:name` with `is`, `is not`, `in` or `not in`")),
    }
}

fn literal(value: &str, relation: Relation, is_text: bool, test: &str) -> Result<Literal, Error> {
    let is_equality = matches!(relation, Relation::Equal | Relation::Unequal);
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    if !is_text && let Some(number) = Decimal::parse(value.trim()) {
        Ok(Literal::Number(number))
    } else if let Some(text) = inside('"').or(inside('\'')) {
        Ok(Literal::Text(text.into()))
    } else if ["A.", "B.", "T."].iter().any(|event| value.starts_with(event)) {
        Err(correlation(test))
    } else if !is_equality || value.is_empty() || value.contains(['<', '>', '=', '(']) {
        Err(unreadable(test))
    } else {
        Ok(value
            .to_lowercase()
            .parse()
            .map_or_else(|_| Literal::Text(value.into()), Literal::Truth))
    }
}

fn unreadable(text: &str) -> Error {
    Error::new(format!("cannot read the condition {}", shown(text)))
        .hint("conditions look like `A.amount > 9 and A.site is north` or `T.tier in (a, b)`")
}

fn correlation(text: &str) -> Error {
    Error::new(format!("{} relates two events or attributes, which Spoor cannot", shown(text)))
        .hint("the first condition can compare `A.` attributes with constants, and the second `T.`")
}
