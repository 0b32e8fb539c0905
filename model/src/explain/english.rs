//! Describes a formula in plain English.

use super::phrases::{LINE, Parts, clip, listed};
use super::simplify::simplified;
use crate::Binary::{And, Iff, Implies, Or, Release, Since, Until, WeakUntil};
use crate::Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext, Yesterday};
use crate::spelling::counted;
use crate::{Binary, Formula, Node, NodeId};

/// Operators deeper than this are left as symbols: words would be no easier to follow.
const DEPTH: usize = 5;
/// The most parts of a conjunction or a disjunction that are listed.
const LISTED: usize = 4;
/// An operator's phrase must not be repeated within this many words.
const SOON: usize = 16;

/// What `formula` asks of a trace: "every req is eventually followed by grant".
pub fn english(formula: &Formula) -> String {
    let formula = simplified(formula);
    clip(Parts::new(&formula).read(formula.root(), Position { depth: 0, at_start: true }), LINE)
}

#[derive(Clone, Copy)]
struct Position {
    depth: usize,
    /// Whether the subformula is evaluated only at the trace's first step.
    at_start: bool,
}

impl Position {
    /// The position of an operand that is evaluated at the same step.
    fn here(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    /// The position of an operand that is evaluated at other steps, or at a step that the sentence
    /// has already mentioned.
    fn later(self) -> Self {
        Self { at_start: false, ..self.here() }
    }
}

/// Parts of a conjunction or a disjunction that one clause can list.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// What holds at this step.
    Here,
    /// Events that occur.
    Present,
    /// Events that never occur.
    Absent,
}

impl Parts<'_> {
    /// Describes a subformula that is evaluated at an arbitrary step.
    pub(crate) fn sentence(&self, id: NodeId) -> String {
        self.read(id, Position { depth: 0, at_start: false })
    }

    fn read(&self, id: NodeId, position: Position) -> String {
        if position.depth > DEPTH {
            return self.in_symbols(id);
        }
        if self.is_simple(id) {
            return self.read_simple(id, position.at_start);
        }
        if let Some(sentence) = self.idiom(id, position.at_start) {
            return sentence;
        }
        let (here, later) = (position.here(), position.later());
        let part = |id| bracketed(self.read(id, here));
        let clause = |id| bracketed(self.read(id, later));
        let lead = |words: &str, id| self.lead(words, id, self.read(id, later));
        if let Some(a) = self.at_last_step(id) {
            return lead("at the last step", a);
        }
        if let Some(a) = self.never(id) {
            return lead("there is no step where", a);
        }
        match self.formula[id] {
            Node::Unary(Not, a) => self.lead("it is not so that", a, part(a)),
            Node::Unary(Next | WeakNext | Yesterday, _) => self.read_shifted(id, position),
            Node::Unary(Eventually, a) => lead("at some step", a),
            Node::Unary(Once, a) => lead("at some step so far", a),
            Node::Unary(op @ (Always | Historically), body) => {
                let so_far = if op == Always { "" } else { " so far" };
                let Some((a, b)) = self.implication(body) else {
                    return lead(&format!("at every step{so_far}"), body);
                };
                let owed = self.read(b, later);
                let when = self.lead(&format!("whenever{so_far}"), a, clause(a));
                let then = if self.is_local(a) { "" } else { "then " };
                format!("{}, {then}{owed}", self.named(body, when, &owed))
            }
            Node::UnaryWithin(op, _, a) => {
                let which = if op.forward() == Always { "every" } else { "some" };
                let window = self.window_from(id, position.at_start);
                self.lead(&format!("at {which} step {window}"), a, clause(a))
            }
            Node::BinaryWithin(op, _, a, b) => {
                let until = if op == Since { "ever since" } else { "until" };
                let goal = self.lead(&format!("{until}, {},", self.window(id)), b, clause(b));
                format!("{} {goal}", clause(a))
            }
            Node::Named(_, op, a, b) => {
                let b = part(b);
                let a = self.named(id, part(a), &b);
                if op == Implies { format!("if {a}, then {b}") } else { format!("{a}, and {b}") }
            }
            Node::Binary(Since, a, b) => format!("{} ever since {}", clause(a), clause(b)),
            Node::Binary(op @ (And | Or), ..) => self.read_chain(op, id, position),
            Node::Binary(Implies, a, b) => format!("if {}, then {}", part(a), part(b)),
            Node::Binary(Iff, a, b) => format!("{} if and only if {}", part(a), part(b)),
            Node::Binary(Until, a, b) => format!("{} until finally {}", clause(a), clause(b)),
            Node::Binary(WeakUntil, a, b) => format!("{} until, if ever, {}", clause(a), clause(b)),
            Node::Binary(Release, a, b) => {
                let (a, b) = (clause(a), clause(b));
                format!("{b} up to and including the first step, if any, where {a}")
            }
            _ => self.in_symbols(id),
        }
    }

    /// Joins an operator's `words` and the `reading` of its operand `id`. The operand is left as
    /// symbols if its description would soon repeat those words.
    fn lead(&self, words: &str, id: NodeId, reading: String) -> String {
        let [said, next] = [words, &reading].map(|text| {
            let words = text.split([' ', ',', '(']).filter(|word| !word.is_empty());
            words.collect::<Vec<_>>()
        });
        let opening = &said[..said.len().min(3)];
        let repeats = next.windows(opening.len()).take(SOON).any(|it| it == opening)
            || (0..said.len() - 1).any(|start| next.starts_with(&said[start..]));
        match repeats {
            true => format!("{words} {}", self.in_symbols(id)),
            // Without brackets, "from" would seem to go with the words before it.
            false if reading.starts_with("from ") => format!("{words} ({reading})"),
            false => format!("{words} {reading}"),
        }
    }

    fn in_symbols(&self, id: NodeId) -> String {
        format!("{} holds", self.noun(id))
    }

    /// Describes a run of `X` and `N`, or of `Y`, as a single distance.
    fn read_shifted(&self, id: NodeId, position: Position) -> String {
        // `weak` has the distances at which the trace may end early.
        let (mut operand, mut steps, mut weak) = (id, 0, Vec::new());
        while let Node::Unary(op @ (Next | WeakNext | Yesterday), a) = self.formula[operand]
            && self.looks_back(operand) == self.looks_back(id)
        {
            weak.extend((op == WeakNext).then_some(steps));
            (operand, steps) = (a, steps + 1);
        }
        let (is_numbered, may_end) =
            (position.at_start && !self.looks_back(id), weak.len() == steps);
        let length = match (&self.formula[operand], may_end) {
            (Node::True, _) if weak.is_empty() => Some(("at least", steps + 1)),
            (Node::Last, _) if weak.is_empty() => Some(("exactly", steps + 1)),
            (Node::Last, true) => Some(("at most", steps + 1)),
            (Node::False, true) => Some(("at most", steps)),
            _ => None,
        };
        if let Some((limit, length)) = length.filter(|_| is_numbered) {
            return format!("the trace has {limit} {}", counted(length, "step"));
        }
        let at = match (steps, self.looks_back(id)) {
            _ if is_numbered => format!("at step {}", steps + 1),
            (1, false) => "at the next step".into(),
            (1, true) => "at the step before".into(),
            (_, false) => format!("{steps} steps later"),
            (_, true) => format!("{steps} steps earlier"),
        };
        let from = format!("from {} on", at.trim_start_matches("at "));
        let looks_on = !self.looks_back(operand)
            && (self.never(operand).is_some()
                || matches!(
                    self.formula[operand],
                    Node::Unary(Eventually | Always, _)
                        | Node::Binary(Until | WeakUntil | Release, ..)
                ));
        let place = match (looks_on, may_end) {
            (false, false) => at,
            (false, true) => format!("{at}, if any,"),
            (true, true) => format!("{from}, if any,"),
            (true, false) if self.present(operand).is_some() => from,
            (true, false) => format!("the trace is long enough, and {from}"),
        };
        let text = self.lead(&place, operand, bracketed(self.read(operand, position.later())));
        if may_end || weak.is_empty() {
            return text;
        }
        let ending = |&left: &usize| match left {
            _ if is_numbered => format!("at step {}", left + 1),
            0 => "there".into(),
            _ => format!("after {}", counted(left, "more step")),
        };
        let endings = listed(weak.iter().take(LINE).map(ending).collect(), "or");
        format!("unless the trace ends {endings}, {text}")
    }

    /// Describes a conjunction or a disjunction. Parts of the same kind share a clause.
    fn read_chain(&self, op: Binary, id: NodeId, position: Position) -> String {
        let word = if op == And { "and" } else { "or" };
        let mut groups: Vec<(Option<Group>, Vec<NodeId>)> = Vec::new();
        let parts = self.formula.chain(op, id);
        for &part in &parts {
            let group = self.group(op, part);
            match groups.iter_mut().find(|it| group.is_some() && it.0 == group) {
                Some((_, members)) if members.len() < LISTED => members.push(part),
                _ => groups.push((group, vec![part])),
            }
            if groups.len() > LISTED {
                groups.pop();
                break;
            }
        }
        let read = |(group, members): &(Option<Group>, Vec<NodeId>)| {
            let events = members.iter().filter_map(|&id| self.present(id).or(self.never(id)));
            let events = || listed(events.clone().map(|id| self.noun(id)).collect(), "and");
            match group.filter(|_| members.len() > 1) {
                None => self.read(members[0], position.here()),
                Some(Group::Here) => {
                    let states = members.iter().map(|&id| self.state(id, false)).collect();
                    let place = if position.at_start { "at the first step " } else { "" };
                    format!("{place}{}", listed(states, word))
                }
                Some(Group::Present) if op == And => format!("{} eventually occur", events()),
                Some(Group::Present) => format!("at least one of {} occurs", events()),
                Some(Group::Absent) => format!("{} never occur", events()),
            }
        };
        let mut clauses: Vec<_> = groups.iter().map(read).collect();
        let left_out = parts.len() - groups.iter().map(|it| it.1.len()).sum::<usize>();
        clauses.extend((left_out > 0).then(|| counted(left_out, "more condition")));
        // With semicolons, the outermost clauses need no brackets.
        let has_list = groups.iter().any(|it| it.1.len() > 1);
        if position.depth == 0 && (has_list || clauses.iter().any(|clause| is_compound(clause))) {
            return clip(clauses.join(&format!("; {word} ")), LINE);
        }
        if clauses.len() > 1 {
            clauses = clauses.into_iter().map(bracketed).collect();
        }
        clip(clauses.join(&format!(", {word} ")), LINE)
    }

    fn group(&self, op: Binary, id: NodeId) -> Option<Group> {
        let is_name = |id| self.is_name(id);
        let groups = [
            (Group::Here, self.is_simple(id)),
            (Group::Present, self.present(id).is_some_and(is_name)),
            (Group::Absent, op == And && self.never(id).is_some_and(is_name)),
        ];
        groups.into_iter().find_map(|(group, fits)| fits.then_some(group))
    }

    /// Whether `id` reads only the current step and can be described in one clause.
    pub(super) fn is_simple(&self, id: NodeId) -> bool {
        let id = self.under(&[Not], id).unwrap_or(id);
        match self.formula[id] {
            Node::Binary(And, ..) if self.is_qualified_event(id) => !self.computes(id),
            Node::Binary(And, a, b) => {
                let is_without = self.under(&[Not], b).is_some_and(|b| self.is_name(b));
                self.is_name(a) && (is_without || self.formula[b] == Node::Last)
            }
            Node::Binary(..) => self.is_event(id),
            Node::Unary(..) | Node::Named(..) => false,
            _ => self.is_local(id),
        }
    }

    pub(super) fn read_simple(&self, id: NodeId, at_start: bool) -> String {
        match self.formula[id] {
            _ if !at_start => self.state(id, false),
            Node::True | Node::False => self.state(id, false),
            Node::Last => "the trace has just one step".into(),
            Node::Unary(Not, a) if self.formula[a] == Node::Last => {
                "the trace has more than one step".into()
            }
            Node::Proposition(_) => format!("the trace starts with {}", self.noun(id)),
            _ => format!("{} at the first step", self.state(id, false)),
        }
    }

    /// Says that a simple formula holds at a step, or that it does not if `is_denied`.
    pub(super) fn state(&self, id: NodeId, is_denied: bool) -> String {
        let (id, is_denied) = self.under(&[Not], id).map_or((id, is_denied), |a| (a, !is_denied));
        if let Some(condition) = self.condition(id) {
            return condition.with(if is_denied { "is not" } else { "is" });
        }
        match (&self.formula[id], is_denied) {
            (Node::True, false) | (Node::False, true) => "anything goes".into(),
            (Node::True | Node::False, _) => "the impossible holds".into(),
            (Node::Last, false) => "the trace ends".into(),
            (Node::Last, true) => "another step follows".into(),
            (_, false) => format!("{} {}s", self.noun(id), self.verb(id)),
            (_, true) => format!("{} does not {}", self.noun(id), self.verb(id)),
        }
    }
}

/// Whether a description has several clauses.
fn is_compound(text: &str) -> bool {
    [", ", " if and only if ", " until finally ", " ever since "].iter().any(|it| text.contains(it))
}

/// Puts a compound description in brackets, so that the sentence is unambiguous.
fn bracketed(text: String) -> String {
    if is_compound(&text) { format!("({text})") } else { text }
}
