//! Puts the cause of a violation into a sentence.

use super::blame::{Cause, CauseFinder, Fact};
use super::evaluator::Evaluator;
use super::plan::Test;
use super::rule::Part;
use super::step::{Bindings, Mark, Step};
use super::violation::{TimeSpeller, Violation};
use super::wording::ReasonWriter;
use crate::explain::phrases::{LINE, Parts, QUOTED, clip, elapsed};
use crate::formula::Binary::{And, Iff, Or, Release, Until, WeakUntil};
use crate::formula::Unary::{Always, Eventually, Next, Not, WeakNext};
use crate::formula::{Formula, Measure, Node, NodeId};
use crate::spelling;

/// How many times an explanation may branch to cover both operands of an operator.
const FORKS: usize = 2;

/// Two ways to describe a fact.
struct Statement {
    /// A predicate whose subject is the fact's trigger: `is never followed by grant`.
    predicate: Option<String>,
    /// A complete sentence.
    sentence: String,
}

impl Statement {
    fn new(predicate: String, sentence: String) -> Option<Self> {
        Some(Self { predicate: Some(predicate), sentence })
    }

    fn alone(sentence: String) -> Option<Self> {
        Some(Self { predicate: None, sentence })
    }
}

/// Explains why a `part` of `formula` fails at `step`. The caller fills in the trace and the rule.
#[cold]
pub(super) fn explain(
    evaluator: &mut Evaluator<'_>,
    formula: &Formula,
    part: &Part,
    step: &Step,
    spell_time: &TimeSpeller,
) -> Violation {
    let is_at_end = evaluator.next.is_none();
    let finder = CauseFinder { evaluator, parts: Parts::new(formula) };
    let mut writer = ReasonWriter::new(finder, spell_time, step);
    let fact =
        Fact { node: part.node, holds: !part.truth, step: step.clone(), named: Bindings::NONE };
    let mut reason = writer.explain_cause(Cause::of(fact), FORKS);
    if step.event.is_blank() {
        reason = format!("the selection leaves it no steps, and {reason}");
    } else if part.is_repeated && !writer.has_named_first.get() {
        reason = format!("read from {}: {reason}", writer.place(&step.mark(), &[]));
    }
    let Mark { position, place } = writer.latest;
    Violation {
        rule: 0,
        trace: String::new(),
        place,
        time: position.time,
        reason: clip(reason, LINE),
        is_at_end,
    }
}

impl ReasonWriter<'_, '_> {
    fn explain_cause(&mut self, cause: Cause, forks: usize) -> String {
        let cause = self.finder.follow(cause);
        let statement = self.state(&cause, forks);
        self.complete(cause.trigger, statement)
    }

    /// Prefixes a statement with its trigger, if it has one.
    fn complete(
        &mut self,
        trigger: Option<Fact>,
        Statement { predicate, sentence }: Statement,
    ) -> String {
        let Some(trigger) = trigger else { return sentence };
        if !self.parts().is_local(trigger.node) {
            return format!("{}, but {sentence}", self.explain_cause(Cause::of(trigger), 0));
        }
        let subject = self.subject(&trigger);
        match predicate {
            Some(predicate) => format!("{subject} {predicate}"),
            None => format!("{}, but {sentence}", subject.trim_end_matches(',')),
        }
    }

    fn state(&mut self, cause: &Cause, forks: usize) -> Statement {
        let (fact, parts) = (&cause.fact, self.parts());
        let node = &parts.formula[fact.node];
        let statement = match *node {
            Node::Comparison(_) | Node::Predicate(_) => {
                let (noun, values) = (parts.noun(fact.node), self.values(fact));
                let verb = if fact.holds { "has" } else { "does not have" };
                let sentence =
                    format!("{}{values}{}", self.verdict(fact), self.context_clause(cause));
                Statement::new(format!("{verb} {noun}{values}"), sentence)
            }
            _ if parts.is_event(fact.node) || parts.is_qualified_event(fact.node) => {
                return self.event(cause);
            }
            _ if node.looks_back() => self.past(fact),
            _ if node.is_temporal() => self.future(fact),
            Node::Last => {
                let at = self.at(&fact.step.mark());
                Statement::alone(format!(
                    "the trace {}{at}",
                    if fact.holds { "ends" } else { "does not end" }
                ))
            }
            Node::Binary(op @ (And | Or | Iff), a, b)
                if forks > 0 && !parts.is_local(fact.node) =>
            {
                self.both(cause, op == Iff, [a, b], forks)
            }
            _ => None,
        };
        let is_about_trigger = cause.watcher.is_none() || cause.is_prompt(self.parts());
        match statement {
            Some(it) => Statement { predicate: it.predicate.filter(|_| is_about_trigger), ..it },
            None => Statement {
                predicate: None,
                sentence: self.verdict(fact) + &self.context_clause(cause),
            },
        }
    }

    /// Describes a proposition, which may have conditions on its step's values.
    fn event(&mut self, cause: &Cause) -> Statement {
        let Cause { fact, trigger, watcher } = cause;
        let (noun, mark) = (self.parts().noun(fact.node), fact.step.mark());
        let (at, context_clause) = (self.at(&mark), self.context_clause(cause));
        let content =
            fact.step.event.symbol.as_ref().map(|it| clip(spelling::step(&it.names), QUOTED));
        let start = trigger.as_ref().map_or(0, |it| it.step.position.index);
        let predicate = match (watcher, fact.holds) {
            (_, holds) if mark.position.index == start => Some(format!(
                "comes {} {noun}{context_clause}",
                if holds { "with" } else { "without" }
            )),
            (Some(watcher), true) if watcher.step.position.index <= start + 1 => {
                let is_again = trigger.as_ref().is_some_and(|it| it.node == fact.node);
                let another = if is_again { "another " } else { "" };
                Some(format!("is followed by {another}{noun}{at}{context_clause}"))
            }
            (_, false) if cause.is_next_to_trigger(self.parts()) => {
                content.as_ref().map(|it| format!("is followed by {it}{at}, not by {noun}"))
            }
            _ => None,
        };
        let sentence = match content {
            _ if fact.holds => format!("{noun} occurs{at}{}{context_clause}", self.condition(fact)),
            Some(content) => {
                format!("{} has {content}, not {noun}{context_clause}", self.place(&mark, &[]))
            }
            None => format!("so no {noun}"),
        };
        Statement { predicate, sentence }
    }

    /// Describes a future operator that no single step has decided.
    fn future(&mut self, fact: &Fact) -> Option<Statement> {
        let (parts, from) = (self.parts(), self.place(&fact.step.mark(), &[]));
        let node = &parts.formula[fact.node];
        let has_run_out = self.finder.decision(fact).is_some();
        let goal = match (node.in_ltl(), fact.holds) {
            (Node::Unary(Next, a), false) if has_run_out => {
                let owed = parts.noun(parts.under(&[Eventually], a).unwrap_or(a));
                let sentence = format!("the trace ends at {from}, with no next step for {owed}");
                return Statement::new(format!("ends the trace, but {owed} must follow"), sentence);
            }
            (Node::Unary(Eventually, goal), false) => goal,
            (Node::Unary(Always, a), true) => match parts.under(&[Not], a) {
                Some(goal) => goal,
                None => {
                    return Statement::alone(format!(
                        "from {from} on, {}",
                        parts.sentence(fact.node)
                    ));
                }
            },
            (Node::Binary(Until, _, goal), false) if has_run_out => goal,
            _ => return None,
        };
        let (noun, verb, window) = (parts.noun(goal), parts.verb(goal), parts.window(fact.node));
        let Some(bound) = node.bound() else {
            let onward =
                if fact.step.event.is_blank() { String::new() } else { format!(" from {from} on") };
            return Statement::new(
                format!("is never followed by {noun}"),
                format!("{noun} never {verb}s{onward}"),
            );
        };
        let next = self.finder.evaluator.next.filter(|_| has_run_out);
        let miss = match next {
            Some(next) if bound.measure == Measure::Time => {
                format!(": {} has passed", elapsed(bound, next.distance(fact.step.position, bound)))
            }
            None if has_run_out => ": the trace ends without it".into(),
            _ => String::new(),
        };
        Statement::new(
            format!("is not followed by {noun} {window}{miss}"),
            format!("{noun} does not {verb} {window}, counted from {from}{miss}"),
        )
    }

    /// Describes a past operator.
    fn past(&mut self, fact: &Fact) -> Option<Statement> {
        let (found, from) = (self.found(fact), self.place(&fact.step.mark(), &[]));
        let parts = &self.finder.parts;
        let mut id = fact.node;
        // `Y O a` is described in the same way as `O a`.
        let is_directly = match parts.formula[id].in_ltl() {
            Node::Unary(Next, a)
                if matches!(
                    parts.formula[a].in_ltl(),
                    Node::Unary(Eventually, _) | Node::Binary(Until, ..)
                ) && parts.looks_back(a)
                    && parts.formula[a].bound().is_none() =>
            {
                id = a;
                false
            }
            node => matches!(node, Node::Unary(Next, _)),
        };
        let (sought, is_found, hold) = match parts.formula[id].in_ltl() {
            Node::Unary(Always, a) => (parts.under(&[Not], a).ok_or(a), !fact.holds, None),
            Node::Unary(_, a) => (Ok(a), fact.holds, None),
            Node::Binary(_, a, b) => (Ok(b), fact.holds, Some(a)),
            _ => return None,
        };
        let (noun, verb) = match sought {
            Ok(sought) => (parts.noun(sought), parts.verb(sought)),
            Err(kept) => (format!("a step without {}", parts.noun(kept)), "come"),
        };
        if is_found
            && found.as_ref().is_some_and(|it| it.position.index == fact.step.position.index)
        {
            return match sought {
                Ok(_) => Statement::new(
                    format!("comes with {noun}"),
                    format!("{noun} {verb}s at {from}"),
                ),
                Err(kept) => {
                    let kept = parts.noun(kept);
                    Statement::new(
                        format!("comes without {kept}"),
                        format!("{kept} does not hold at {from}"),
                    )
                }
            };
        }
        let directly = if is_directly { "directly " } else { "" };
        let mut rest = Some(parts.window(id))
            .filter(|it| !it.is_empty())
            .map_or_else(String::new, |it| format!(" {it}"));
        if let Some(found) = found.filter(|_| is_found) {
            rest = format!(" at {}", self.place(&found, &[]));
            let bound = parts.formula[id].bound();
            rest.extend(bound.map(|it| {
                format!(
                    ", {} earlier",
                    elapsed(it, fact.step.position.distance(found.position, it))
                )
            }));
        }
        rest.extend(hold.map(|hold| match (parts.under(&[Not], hold), is_found) {
            (Some(lapse), true) => format!(", with no {} since", parts.noun(lapse)),
            (Some(lapse), false) => format!(", or {} has come since", parts.noun(lapse)),
            (None, true) => format!(", with {} ever since", parts.noun(hold)),
            (None, false) => format!(", or {} has not held ever since", parts.noun(hold)),
        }));
        let predicate =
            format!("is {}{directly}preceded by {noun}{rest}", if is_found { "" } else { "not " });
        let sentence = match !is_found && !is_directly && rest.is_empty() {
            true => format!("{noun} never {verb}s up to {from}"),
            false => format!("{from} {predicate}"),
        };
        Statement::new(predicate, sentence)
    }

    /// The step that a past operator matched, if that is still known.
    fn found(&mut self, fact: &Fact) -> Option<Mark> {
        let plan = self.finder.evaluator.plan;
        let test = plan.test_of[&fact.node];
        let &Test::Since(lookback) = plan.test(test.id) else { return None };
        self.finder.can_evaluate(&fact.step, (vec![test], Vec::new())).then_some(())?;
        self.finder
            .evaluator
            .look_back(&plan.lookbacks[lookback], &fact.step, &fact.named)
            .ok()?
            .found
    }

    /// Describes an operator whose two `operands` both matter.
    fn both(
        &mut self,
        cause: &Cause,
        is_iff: bool,
        operands: [NodeId; 2],
        forks: usize,
    ) -> Option<Statement> {
        let fact = &cause.fact;
        let truths = match operands.map(|it| self.finder.truth(&fact.with(it, true))) {
            _ if !is_iff => [fact.holds; 2],
            [Some(left), _] => [left, left == fact.holds],
            [_, Some(right)] => [right == fact.holds, right],
            [None, None] => return None,
        };
        let [left, right] = [0, 1].map(|side| {
            let part = self
                .finder
                .follow(Cause { fact: fact.with(operands[side], truths[side]), ..cause.clone() });
            let statement = self.state(&part, forks - 1);
            let [outer, inner] = [cause, &part]
                .map(|it| it.trigger.as_ref().map(|it| (it.node, it.step.position.index)));
            if outer == inner {
                statement
            } else {
                Statement { predicate: None, sentence: self.complete(part.trigger, statement) }
            }
        });
        let link = if is_iff && !fact.holds { "but" } else { "and" };
        let join = |left: String, right: String| {
            if left == right { left } else { format!("{left}, {link} {right}") }
        };
        Some(Statement {
            predicate: left.predicate.zip(right.predicate).map(|(left, right)| join(left, right)),
            sentence: join(left.sentence, right.sentence),
        })
    }

    /// The end of a sentence that says why the cause's step matters to its temporal operator, such
    /// as `, before any grant`.
    fn context_clause(&self, Cause { fact, watcher, .. }: &Cause) -> String {
        let (Some(watcher), parts) = (watcher, self.parts()) else { return String::new() };
        let node = &parts.formula[watcher.node];
        match (node.in_ltl(), node.bound()) {
            (Node::Unary(..), Some(bound)) => {
                format!(
                    ", after {}",
                    elapsed(bound, fact.step.position.distance(watcher.step.position, bound))
                )
            }
            _ if watcher.holds => String::new(),
            (Node::Binary(Until | WeakUntil, _, goal) | Node::Binary(Release, goal, _), None) => {
                format!(", before any {}", parts.noun(goal))
            }
            (Node::Binary(Until, _, goal), Some(_)) => {
                format!(", before {} comes {}", parts.noun(goal), parts.window(watcher.node))
            }
            _ => String::new(),
        }
    }
}

impl Cause {
    /// Whether the fact was reached through an `X` or `N` at the trigger's step.
    fn is_next_to_trigger(&self, parts: &Parts<'_>) -> bool {
        self.watcher.as_ref().zip(self.trigger.as_ref()).is_some_and(|(watcher, trigger)| {
            matches!(parts.formula[watcher.node], Node::Unary(Next | WeakNext, _))
                && watcher.step.position.index == trigger.step.position.index
        })
    }

    /// Whether the fact is an `F` or a `U` at the step after the trigger. The trigger can then be
    /// the subject of its sentence.
    fn is_prompt(&self, parts: &Parts<'_>) -> bool {
        let node = &parts.formula[self.fact.node];
        matches!(node, Node::Unary(Eventually, _) | Node::Binary(Until, ..))
            && self.is_next_to_trigger(parts)
    }
}
