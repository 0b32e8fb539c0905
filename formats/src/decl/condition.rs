//! Data conditions: `T.amount > A.amount + 9 and (same site or T.tier not in (a, b))`.

use std::sync::LazyLock;

use regex::Regex;
use spoor_model::{
    Arena, Arithmetic, Binary, Decimal, Literal, Node, NodeId, Predicate, Relation, Term, Unary,
    limits,
};

use crate::error::{Error, shown};

/// The name that a rule gives to the step of its activation.
pub(super) const ACTIVATION: &str = "A";

/// The attribute that holds an event's activity.
const ACTIVITY: &str = "concept:name";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

const WORD_RELATION: &str = r"\s+(?i:(is\s+not|is)\s|(not\s+in|in)\s*\()";
static RELATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^(?:{WORD_RELATION}|\s*(<=|>=|==|!=|<|>|=))")));
/// Matches arithmetic. A name may contain `-` or `/`, so before a number these need a space.
const ARITHMETIC: &str = r"(?:\s[-/]|[+*])\s*-?\.?[0-9]|[-+*/]\s*(?:\(|[ABTabt]\.)";
static OPERATOR: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"^\s*(?:{ARITHMETIC})")));
static NAME_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{WORD_RELATION}|[<>=!()]|$")));
static OPERAND_END: LazyLock<Regex> = LazyLock::new(|| pattern(ARITHMETIC));
/// Matches the end of a comparison, which also ends an unquoted value.
static TEST_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\)|\s(?i:and|or)[\s(]|$"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?"));

/// The event at whose step a condition is evaluated.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Activation,
    /// The target. It holds the activity of the activation, whose step is named [`ACTIVATION`].
    Target(&'a str),
}

pub(super) struct Condition {
    pub(super) root: NodeId,
    /// Whether the condition has only `same` and `different`, so that its events can be swapped.
    pub(super) is_symmetric: bool,
}

pub(super) fn parse(arena: &mut Arena, text: &str, subject: Subject) -> Result<Condition, Error> {
    let mut parser = Parser { arena, subject, text, rest: text, depth: 0, is_symmetric: true };
    let root = parser.any()?;
    match parser.rest.trim() {
        "" => Ok(Condition { root, is_symmetric: parser.is_symmetric }),
        _ => Err(parser.unreadable()),
    }
}

struct Parser<'a> {
    arena: &'a mut Arena,
    subject: Subject<'a>,
    text: &'a str,
    rest: &'a str,
    depth: usize,
    is_symmetric: bool,
}

type Parsed = Result<NodeId, Error>;

/// The side of a comparison. An attribute's name on the left may hold `and` or `or`.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

impl<'a> Parser<'a> {
    fn any(&mut self) -> Parsed {
        self.chain("or", Binary::Or, |parser| parser.chain("and", Binary::And, Self::operand))
    }

    fn chain(&mut self, word: &str, op: Binary, part: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = part(self)?;
        while self.eat_word(word) {
            let right = part(self)?;
            left = self.arena.binary(op, left, right);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed {
        if self.eat_word("not") {
            let denied = self.nested(Self::operand)?;
            return Ok(self.arena.unary(Unary::Not, denied));
        }
        for (word, relation) in [("same", Relation::Equal), ("different", Relation::Unequal)] {
            if self.eat_word(word) {
                let name = self.take(start_of(&TEST_END, self.rest));
                let (target, activation) = (self.attribute('T', name)?, self.attribute('A', name)?);
                return self.compare(target, relation, activation);
            }
        }
        // A bracket opens either an arithmetic expression or a condition.
        let (start, was_symmetric) = (self.rest.trim_start(), self.is_symmetric);
        self.test().or_else(|error| {
            (self.rest, self.is_symmetric) = (start.strip_prefix('(').ok_or(error)?, was_symmetric);
            self.bracketed(Self::any)
        })
    }

    /// Parses one comparison.
    fn test(&mut self) -> Parsed {
        let is_lower_case = self.rest.trim_start().starts_with(char::is_lowercase);
        let left = self.sum(Side::Left)?;
        self.is_symmetric = false;
        let found = RELATION.captures(self.rest).ok_or_else(|| self.unreadable())?;
        let word = self.take(found[0].len()).to_lowercase();
        let relation = (Relation::ALL.into_iter().find(|relation| relation.symbol() == word))
            .unwrap_or(if word.contains("not") { Relation::Unequal } else { Relation::Equal });
        let (is_list, is_sign) = (found.get(2).is_some(), found.get(3).is_some());

        // The right side is text in `A.file = a.txt`, and whenever it is not wholly arithmetic.
        let start = self.rest.trim_start();
        let may_be_text = relation.is_equality() && !is_lower_case;
        if is_sign && !(may_be_text && start.starts_with(char::is_lowercase)) {
            match self.sum(Side::Right) {
                Ok(right)
                    if self.rest[..start_of(&TEST_END, self.rest)].trim().is_empty()
                        && !(self.is_activity(left) && NUMBER.is_match(start)) =>
                {
                    return self.compare(left, relation, right);
                }
                right if event_letter(start).is_some() => return right.and(Err(self.unreadable())),
                _ => self.rest = start,
            }
        }
        let values = if is_list {
            let (list, rest) = self.rest.split_once(')').ok_or_else(|| self.unreadable())?;
            self.rest = rest;
            list.split(',').map(str::trim).collect()
        } else {
            self.rest = start;
            let quoted = start.strip_prefix('"').and_then(|inner| inner.find('"'));
            vec![self.take(quoted.map_or_else(|| start_of(&TEST_END, start), |end| end + 2))]
        };
        let op = if relation == Relation::Equal { Binary::Or } else { Binary::And };
        let mut tests = Vec::new();
        for value in values {
            let right = self.value(value, relation, left)?;
            tests.push(self.compare(left, relation, right)?);
        }
        Ok(tests.into_iter().reduce(|a, b| self.arena.binary(op, a, b)).expect("there is a value"))
    }

    /// Parses the value that `left` is compared with, when that value is not arithmetic.
    fn value(&mut self, value: &str, relation: Relation, left: NodeId) -> Parsed {
        let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        let literal = if let Some(text) = inside('"').or(inside('\'')) {
            Literal::Text(text.into())
        } else if value.is_empty() || value.contains(['<', '>', '=', '(']) {
            return Err(self.unreadable());
        } else if let Some(letter) = event_letter(value).filter(char::is_ascii_uppercase) {
            return self.attribute(letter, &value[2..]);
        } else if self.is_activity(left) {
            Literal::Text(value.into())
        } else if relation.is_equality() {
            let truth = value.to_lowercase().parse();
            truth.map_or_else(|_| Literal::Text(value.into()), Literal::Truth)
        } else {
            return Err(self.unreadable());
        };
        Ok(self.term(Term::Literal(literal.into())))
    }

    fn compare(&mut self, left: NodeId, relation: Relation, right: NodeId) -> Parsed {
        if self.is_activity(left) && !relation.is_equality() {
            let text = shown(self.text);
            return Err(Error::new(format!(
                "{text} puts activities in an order, which Spoor cannot"
            ))
            .hint("test `concept:name` with `is`, `is not`, `in` or `not in`"));
        }
        let is_equal = match (self.text_of(left), self.text_of(right)) {
            (Some(a), Some(b)) => self.arena.add(if a == b { Node::True } else { Node::False }),
            // A spec allows a text only on the right side.
            (Some(_), None) => return self.compare(right, relation, left),
            // Spoor represents an event's activity as a proposition.
            (None, Some(name)) if self.is_activity(left) => self.arena.proposition(&name),
            (None, _) => {
                return Ok(self
                    .arena
                    .add(Node::Predicate(Predicate::Compare(relation, left, right))));
            }
        };
        Ok(if relation == Relation::Equal {
            is_equal
        } else {
            self.arena.unary(Unary::Not, is_equal)
        })
    }

    fn sum(&mut self, side: Side) -> Parsed {
        self.arithmetic(false, |parser| parser.arithmetic(true, |parser| parser.factor(side)))
    }

    fn arithmetic(&mut self, is_tight: bool, part: impl Fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = part(self)?;
        while OPERATOR.is_match(self.rest)
            && let Some(op) = (Arithmetic::ALL.into_iter())
                .find(|op| op.is_tight() == is_tight && self.eat(op.symbol()))
        {
            let right = part(self)?;
            left = self.term(Term::Arithmetic(op, left, right));
        }
        Ok(left)
    }

    fn factor(&mut self, side: Side) -> Parsed {
        if self.eat("(") {
            return self.bracketed(|parser| parser.sum(side));
        }
        self.rest = self.rest.trim_start();
        let Some(letter) = event_letter(self.rest) else {
            let digits = self.take(NUMBER.find(self.rest).map_or(0, |found| found.end()));
            let number = Decimal::parse(digits).ok_or_else(|| self.unreadable())?;
            return Ok(self.term(Term::Literal(Literal::Number(number).into())));
        };
        self.rest = &self.rest[2..];
        let mut end = start_of(&NAME_END, self.rest);
        if side == Side::Right {
            end = end.min(start_of(&TEST_END, self.rest));
        }
        // A name before `is` or `in` never contains arithmetic.
        if RELATION.captures(&self.rest[end..]).is_none_or(|found| found.get(3).is_some()) {
            end = end.min(start_of(&OPERAND_END, self.rest));
        }
        let name = self.take(end);
        self.attribute(letter, name)
    }

    /// `letter` is `A` for the activation, and `T` or `B` for the target.
    fn attribute(&mut self, letter: char, name: &str) -> Parsed {
        let activation = match (self.subject, letter.eq_ignore_ascii_case(&'A')) {
            _ if name.is_empty() => return Err(self.unreadable()),
            (Subject::Target(activity), true) => Some(activity),
            (Subject::Target(_), false) | (Subject::Activation, true) => None,
            (Subject::Activation, false) => {
                let text = shown(self.text);
                return Err(Error::new(format!("the activation condition {text} reads a target"))
                    .hint("`T.`, `same` and `different` belong in the second condition of a template that has a target"));
            }
        };
        Ok(self.term(match (name, activation) {
            (ACTIVITY, None) => Term::Activity,
            (ACTIVITY, Some(activity)) => Term::Literal(Literal::Text(activity.into()).into()),
            _ => Term::Attribute { step: activation.map(|_| ACTIVATION.into()), name: name.into() },
        }))
    }

    fn is_activity(&self, left: NodeId) -> bool {
        self.arena[left] == Node::Term(Term::Activity) || self.text_of(left).is_some()
    }

    fn text_of(&self, id: NodeId) -> Option<String> {
        let Node::Term(Term::Literal(literal)) = &self.arena[id] else { return None };
        if let Literal::Text(text) = &**literal { Some(text.clone()) } else { None }
    }

    fn term(&mut self, term: Term) -> NodeId {
        self.arena.add(Node::Term(term))
    }

    /// Parses `part` and the closing bracket, after an opening bracket.
    fn bracketed(&mut self, part: impl Fn(&mut Self) -> Parsed) -> Parsed {
        let inside = self.nested(part)?;
        if self.eat(")") { Ok(inside) } else { Err(self.unreadable()) }
    }

    fn nested(&mut self, part: impl Fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == limits::NESTING / 2 {
            return Err(Error::new("the condition's brackets nest deeper than the limit"));
        }
        self.depth += 1;
        let inside = part(self);
        self.depth -= 1;
        inside
    }

    /// Consumes `length` bytes, except for trailing spaces.
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest[..length].trim_end().len());
        self.rest = rest;
        taken.trim_start()
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let split = self.rest.trim_start().split_at_checked(word.len());
        let is_word = |(first, rest): &(&str, &str)| {
            first.eq_ignore_ascii_case(word) && rest.starts_with([' ', '\t', '('])
        };
        split.filter(is_word).map(|(_, rest)| self.rest = rest).is_some()
    }

    fn unreadable(&self) -> Error {
        Error::new(format!("cannot read the condition {}", shown(self.text))).hint(
            "conditions look like `A.amount > 9 and A.site is north`, `T.tier in (a, b)`, `T.paid >= A.due - 5` or `same owner`",
        )
    }
}

/// The letter of the `A.` or `T.` that `text` starts with.
fn event_letter(text: &str) -> Option<char> {
    text.chars().next().filter(|&letter| "ABTabt".contains(letter) && text[1..].starts_with('.'))
}

fn start_of(pattern: &Regex, text: &str) -> usize {
    pattern.find(text).map_or(text.len(), |found| found.start())
}
