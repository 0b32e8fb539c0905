//! One constraint: `Response[Pay, Ship] |A.amount > 9 |T.site is north |0,2,h`.

use hashbrown::HashSet;
use spoor_model::{Arena, Binary, Bound, Direction, Node, NodeId, Scopes, Term, Unary};

use super::condition::{self, ACTIVATION, Subject};
use super::rule::{Rule, within};
use super::templates::{Activation, Reach, Template};
use super::window;
use crate::error::{Error, shown};

pub(super) struct Constraint<'a> {
    template: Template,
    events: Vec<&'a str>,
    activation: &'a str,
    target: &'a str,
    time: &'a str,
}

/// An activation and its target, each an activity with its condition.
#[derive(Clone, Copy)]
struct Pair {
    activation: NodeId,
    target: NodeId,
    /// Whether the target comes after or before the activation.
    direction: Direction,
}

impl<'a> Constraint<'a> {
    pub(super) fn parse(line: &'a str, activities: &HashSet<&str>) -> Result<Self, Error> {
        let mut fields = line.split('|').map(str::trim);
        let head = fields.next().and_then(|head| head.strip_suffix(']')?.split_once('['));
        let (title, arguments) = head.ok_or_else(|| {
            Error::new(format!("expected a constraint, found {}", shown(line)))
                .hint("a constraint looks like `Response[Pay, Ship] | | |`")
        })?;
        let template = Template::parse(title.trim())?;
        let events = split_events(arguments, template, activities)?;

        let mut conditions: Vec<&str> = fields.collect();
        // A template with one activity has no target condition, though some files have an empty
        // field for it.
        if template.arity() == 1 && conditions.get(1).is_some_and(|time| !time.is_empty()) {
            conditions.insert(1, "");
        }
        if let Some(extra) = conditions.iter().skip(3).find(|field| !field.is_empty()) {
            return Err(Error::new(format!("{} is one condition too many", shown(extra)))
                .hint("the conditions are `|activation |target |time`"));
        }
        let [activation, target, time] =
            std::array::from_fn(|index| conditions.get(index).copied().unwrap_or(""));
        Ok(Self { template, events, activation, target, time })
    }

    /// Translates the constraint to the source of a Spoor formula.
    pub(super) fn source(&self) -> Result<String, Error> {
        let arena = &mut Arena::new();
        let window = (!self.time.is_empty()).then(|| window::parse(self.time)).transpose()?;
        let (reach, directions): (_, &[_]) = match self.template.activation {
            Activation::Only | Activation::Both => return self.without_target(arena, window),
            Activation::First(reach) => (reach, &[Direction::Future]),
            Activation::Second(reach) => (reach, &[Direction::Past]),
            Activation::Mutual(reach) => (reach, &[Direction::Future, Direction::Past]),
        };
        let pairs = directions.iter().map(|&direction| self.pair(arena, direction));
        let pairs = pairs.collect::<Result<Vec<_>, _>>()?;
        let is_related = !Scopes::of(arena.nodes()).is_closed(pairs[0].target);
        if window.is_none() && !is_related {
            let Pair { activation, target, direction } = pairs[0];
            let is_past = direction == Direction::Past;
            return Ok(self
                .call(arena, &if is_past { [target, activation] } else { [activation, target] }));
        }

        let (fires, owed) = match *pairs {
            [first, second] => {
                let [a, b] = [first, second].map(|pair| {
                    let owed = self.owed(arena, pair, reach, window);
                    arena.binary(Binary::Implies, pair.activation, owed)
                });
                let either = arena.binary(Binary::Or, first.activation, second.activation);
                (either, arena.binary(Binary::And, a, b))
            }
            _ => (pairs[0].activation, self.owed(arena, pairs[0], reach, window)),
        };
        let body = arena.add(match is_related {
            true => Node::Named(ACTIVATION.into(), Binary::Implies, fires, owed),
            false => Node::Binary(Binary::Implies, fires, owed),
        });
        let root = arena.unary(Unary::Always, body);
        Ok(arena.extract(root).to_string())
    }

    /// The activation and target when the target lies in `direction`.
    fn pair(&self, arena: &mut Arena, direction: Direction) -> Result<Pair, Error> {
        let own = usize::from(direction == Direction::Past);
        let (own, other) = (self.events[own], self.events[1 - own]);
        let activation = self.event(arena, own, self.activation, Subject::Activation)?;
        let target = self.event(arena, other, self.target, Subject::Target(own))?;
        Ok(Pair { activation, target, direction })
    }

    /// Builds the formula for an activity and its condition.
    fn event(
        &self,
        arena: &mut Arena,
        activity: &str,
        text: &str,
        subject: Subject,
    ) -> Result<NodeId, Error> {
        let activity = arena.proposition(activity);
        if text.is_empty() {
            return Ok(activity);
        }
        let condition = condition::parse(arena, text, subject)?;
        if matches!(self.template.activation, Activation::Mutual(_)) && !condition.is_symmetric {
            return Err(self.unsupported("data", "tools disagree on what activates it").hint(
                "use only `same` and `different`, or write its two directions apart, such as `Response` and `Precedence`",
            ));
        }
        Ok(arena.binary(Binary::And, activity, condition.root))
    }

    /// Builds the formula that must hold at an activation.
    fn owed(&self, arena: &mut Arena, pair: Pair, reach: Reach, window: Option<Bound>) -> NodeId {
        let Pair { activation, target, direction } = pair;
        let overlaps = self.events[0] == self.events[1];
        let mut rule = Rule { arena, activation, target, overlaps, window };
        match self.template.is_negative() {
            true => rule.forbidden(reach, direction),
            false => rule.required(reach, direction),
        }
    }

    /// Translates a template that has no target. Its time window starts at the trace's first event.
    fn without_target(&self, arena: &mut Arena, window: Option<Bound>) -> Result<String, Error> {
        if !self.target.is_empty() {
            return Err(self.unsupported("target", "it has no target"));
        }
        let events = (self.events.iter())
            .map(|activity| self.event(arena, activity, self.activation, Subject::Activation));
        let mut events = events.collect::<Result<Vec<_>, _>>()?;
        let Some(window) = window else { return Ok(self.call(arena, &events)) };
        let (op, operand) = match (self.template.title, self.template.count) {
            ("Existence", Some(1)) => (Unary::Eventually, events[0]),
            ("Absence", Some(1)) => (Unary::Always, arena.unary(Unary::Not, events[0])),
            ("Init" | "End", _) => {
                return Err(self
                    .unsupported("time", "Declare4Py would ignore it")
                    .hint("leave it out"));
            }
            _ => {
                let elapsed = arena.add(Node::Term(Term::Elapsed));
                let in_time = within(arena, elapsed, window);
                events.iter_mut().for_each(|it| *it = arena.binary(Binary::And, *it, in_time));
                return Ok(self.call(arena, &events));
            }
        };
        let root = arena.add(Node::UnaryWithin(op, window, operand));
        Ok(arena.extract(root).to_string())
    }

    fn call(&self, arena: &Arena, events: &[NodeId]) -> String {
        let events: Vec<_> = events.iter().map(|&id| arena.extract(id).to_string()).collect();
        let Template { title, count, .. } = self.template;
        let is_named = Template::all().any(|known| (known.title, known.count) == (title, count));
        match count.filter(|_| !is_named) {
            None => format!("{}({})", self.template.name(), events.join(", ")),
            Some(count) => occurrences(title, &events[0], count),
        }
    }

    fn unsupported(&self, kind: &str, reason: &str) -> Error {
        Error::new(format!("`{}` cannot take this {kind} condition: {reason}", self.template))
    }
}

/// Splits the list of activities. Names may contain commas, so the declared activities decide where
/// to split.
fn split_events<'a>(
    text: &'a str,
    template: Template,
    activities: &HashSet<&str>,
) -> Result<Vec<&'a str>, Error> {
    let cut = |(at, _)| vec![text[..at].trim(), text[at + 1..].trim()];
    let mut readings: Vec<Vec<&str>> = match template.arity() {
        1 => vec![vec![text.trim()]],
        _ => text.match_indices(',').take(MOST_COMMAS).map(cut).collect(),
    };
    if text.matches(',').count() >= template.arity() {
        readings.retain(|events| events.iter().all(|event| activities.contains(event)));
    }
    match readings.pop() {
        Some(events) if readings.is_empty() && !events.contains(&"") => Ok(events),
        _ => {
            let wanted = if template.arity() == 1 { "one activity" } else { "two activities" };
            Err(Error::new(format!("`{template}` takes {wanted}, not {}", shown(text)))
                .hint("a name with a comma needs an `activity` line, and must leave one reading"))
        }
    }
}

/// How many commas are tried as the separator between two activities.
const MOST_COMMAS: usize = 32;

/// `Existence`, `Absence` or `Exactly` with any count.
fn occurrences(title: &str, event: &str, count: usize) -> String {
    let at_least = |count: usize| {
        format!(
            "{}existence({event}){}",
            format!("F({event} & X ").repeat(count - 1),
            ")".repeat(count - 1)
        )
    };
    match title {
        "Existence" => at_least(count),
        "Absence" => format!("!{}", at_least(count)),
        _ => format!("{} & !{}", at_least(count), at_least(count + 1)),
    }
}
