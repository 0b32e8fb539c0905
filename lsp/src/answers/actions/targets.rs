//! Finds, in a statement and its result, the things that an action works on.

use hashbrown::HashSet;
use spoor_dsl::syntax::{Body, ExprId, ExprKind};
use spoor_dsl::{FileId, Function, Meaning, Program, StatementId, Verb};
use spoor_engine::{Assertion, Outcome, Rule, RuleCheck, Run, Tally, Value, Witnesses};
use spoor_model::reasoning::Witness;
use spoor_model::{Formula, Node, Source, Term, TraceSet, Unary};

use super::index::Index;

/// How many of a spec's trace sets are automatically compared with the others, for a lens or a
/// completion. Each set costs one pass over the spec.
pub(in crate::answers) const CONTRASTED_SETS: usize = 100;

/// The longest trace that is offered to be copied into a spec.
const COPIED_STEPS: usize = 10_000;

/// A formula to repair, and the traces that it should accept and reject.
pub(super) struct Repair<'a> {
    pub(super) statement: StatementId,
    pub(super) expr: ExprId,
    pub(super) formula: Formula,
    pub(super) fit: Fit<'a>,
}

pub(super) enum Fit<'a> {
    /// The formula should accept the positive traces of the set, and reject the negative ones.
    Labels(&'a Tally),
    /// The formula should accept all the traces of the set.
    All(&'a Tally),
    /// The check should pass. For `violates`, the second field holds traces that the formula must
    /// still accept.
    Assertion(&'a RuleCheck, Option<&'a TraceSet>),
}

pub(super) enum Counterexample<'a> {
    /// The trace at this index.
    Trace(TraceSet, usize),
    Witness(&'a Witness),
}

/// The sets that a learner could separate the set at `index` from. `None` means the set's own
/// negative traces. Another set qualifies if the two share an event and neither is derived from the
/// other.
pub(in crate::answers) fn contrasts(run: &Run, index: usize) -> Vec<Option<usize>> {
    let (name, traces) = &run.sets[index];
    let id = |name| run.program.lookup(FileId::ROOT, name);
    let related = id(name).map(|id| related_statements(&run.program, id)).unwrap_or_default();
    let others = run.sets.iter().enumerate().filter(|(_, (other_name, other))| {
        other.key != traces.key
            && !(other.set.is_empty() || traces.set.is_empty())
            && other.set.propositions().any(|name| traces.set.find_proposition(name).is_some())
            && id(other_name).is_none_or(|other| !related.contains(&other))
    });
    has_both_labels(&traces.set)
        .then_some(None)
        .into_iter()
        .chain(others.map(|(other, _)| Some(other)))
        .collect()
}

/// The statements that `id` depends on and the statements that depend on `id`, directly or
/// indirectly.
fn related_statements(program: &Program, id: StatementId) -> HashSet<StatementId> {
    let mut sources: HashSet<_> = [id].into();
    let mut products = sources.clone();
    let needs = |id| &program.checked(id).dependencies;
    let place = program.order.iter().position(|&other| other == id).unwrap_or(0);
    for &earlier in program.order[..=place].iter().rev() {
        if sources.contains(&earlier) {
            sources.extend(needs(earlier));
        }
    }
    for &later in &program.order[place..] {
        if needs(later).iter().any(|needed| products.contains(needed)) {
            products.insert(later);
        }
    }
    sources.extend(products);
    sources
}

fn has_both_labels(set: &TraceSet) -> bool {
    let has = |label| set.iter().any(|trace| trace.label() == label);
    !has(None) && has(Some(true)) && has(Some(false))
}

/// The text of `x`, if the set is declared as `t where F x`. A learner would trivially separate the
/// set by that event.
pub(super) fn defining_event(program: &Program, id: StatementId) -> Option<&str> {
    let statement = program.statement(id);
    let Body::Value(root) = statement.body else { return None };
    let ExprKind::Where(_, filter) = statement.exprs[root].kind else { return None };
    let ExprKind::Unary(Unary::Eventually, None, event) = statement.exprs[filter].kind else {
        return None;
    };
    (id.file == FileId::ROOT && program.checked(id).meanings[event] == Meaning::Proposition)
        .then(|| program.root().file.slice(statement.exprs[event].span))
}

/// The attributes of `set` that the spec compares, as the set spells them.
pub(super) fn compared_attributes<'a>(run: &Run, set: &'a TraceSet) -> HashSet<&'a str> {
    run.attributes().filter_map(|name| Some(set.column(name)?.name())).collect()
}

/// The outermost call of `learn` or `mine` in a statement.
pub(super) fn learner(program: &Program, id: StatementId) -> Option<ExprId> {
    program.checked(id).meanings.iter().rposition(|meaning| {
        matches!(
            meaning,
            Meaning::Builtin(Function::LearnFormula | Function::LearnAutomaton | Function::Mine)
        )
    })
}

/// The [`learner`] call and its result, if the result can be written in place of the call.
pub(super) fn learned(run: &Run, id: StatementId) -> Option<(ExprId, Value)> {
    let (expr, statement) = (learner(&run.program, id)?, run.program.statement(id));
    let is_declared =
        statement.name.is_some() && matches!(statement.body, Body::Value(root) if root == expr);
    let value = run
        .expression(id, expr)
        .filter(|value| is_declared || matches!(value, Value::Formula(_)))?;
    (!matches!(&value, Value::Formula(rule) if rule.is_missing())).then_some((expr, value))
}

/// The formula that a statement declares or asserts, if it is spelled out there.
pub(super) fn written_formula(run: &Run, id: StatementId) -> Option<(ExprId, Formula)> {
    let statement = run.program.statement(id);
    let expr = match statement.body {
        Body::Formula { ref parameters, body, .. } if parameters.is_empty() => body,
        Body::Assert { right: Some((Verb::Satisfies | Verb::Violates, right)), .. } => right,
        _ => return None,
    };
    let is_name = matches!(statement.exprs[expr].kind, ExprKind::Name(_))
        && matches!(run.program.checked(id).meanings[expr], Meaning::Declaration(_));
    let Value::Formula(rule) = run.expression(id, expr)? else { return None };
    (!is_name && learner(&run.program, id).is_none()).then_some((expr, rule.formula))
}

/// Like [`written_formula`], but `None` if the formula has nothing that a repair can change.
fn repairable(run: &Run, id: StatementId) -> Option<(ExprId, Formula)> {
    written_formula(run, id).filter(|(_, formula)| spoor_engine::can_repair(formula))
}

/// The repair of a formula to fit a set that has both labels, or that the formula accepts only in
/// part.
pub(super) fn formula_repair<'a>(
    run: &Run,
    id: StatementId,
    tally: &'a Tally,
) -> Option<Repair<'a>> {
    let fit = if has_both_labels(&tally.traces.set) {
        Fit::Labels(tally)
    } else if (1..tally.counts.total).contains(&tally.counts.satisfied) {
        Fit::All(tally)
    } else {
        return None;
    };
    let (expr, formula) = repairable(run, id)?;
    Some(Repair { statement: id, expr, formula, fit })
}

/// The repair for a failed assertion of one formula. If the assertion names a formula, the repair
/// edits that declaration.
pub(super) fn assertion_repair<'a>(index: &Index<'a>, id: StatementId) -> Option<Repair<'a>> {
    let (run, assertion) = (index.run, index.run.program.statement(id));
    let Outcome::Assertion(Assertion::Traces(check)) = &run.outcomes[id.index] else { return None };
    let Body::Assert { right: Some((_, right)), .. } = assertion.body else { return None };
    let [failed] = check.rules.as_slice() else { return None };
    let statement = match (&assertion.exprs[right].kind, run.program.checked(id).meanings[right]) {
        (ExprKind::Name(_), Meaning::Declaration(declaration)) => declaration,
        _ => id,
    };
    if failed.failing == 0 || statement.file != FileId::ROOT {
        return None;
    }
    let accepted = if failed.wanted { None } else { Some(index.satisfying(&failed.rule.formula)?) };
    let fit = Fit::Assertion(failed, accepted);
    let (expr, formula) = repairable(run, statement)?;
    Some(Repair { statement, expr, formula, fit })
}

/// The shortest trace that breaks an assertion or fails a formula, or the first trace of the
/// evidence against a claim. Traces that are already typed into a spec are skipped. So are formulae
/// that read `time()`, as a typed-in trace has no dates.
pub(super) fn counterexample(run: &Run, id: StatementId) -> Option<Counterexample<'_>> {
    let copy = |set: &TraceSet, index: usize| {
        let trace = set.trace(index);
        let is_typed_in = matches!(trace.source(), Some(Source::Declaration { .. }));
        (trace.len() <= COPIED_STEPS && !is_typed_in)
            .then(|| Counterexample::Trace(set.clone(), index))
    };
    let needs_dates = |rule: &Rule| rule.formula.nodes().contains(&Node::Term(Term::Time));
    match &run.outcomes[id.index] {
        Outcome::Assertion(Assertion::Reasoned(it)) => {
            it.witness.as_ref().map(Counterexample::Witness)
        }
        Outcome::Assertion(Assertion::Traces(check)) => {
            let broken = check.broken_rules().find(|it| !needs_dates(&it.rule))?;
            copy(&broken.set, broken.examples().first()?.index)
        }
        Outcome::Assertion(Assertion::Truth(_, evidence)) => {
            let first = evidence.iter().find(
                |it| !matches!(&it.witnesses, Witnesses::Verdicts(it) if needs_dates(&it.rule)),
            )?;
            first.notes(1).first().and_then(|note| copy(&note.set, note.index))
        }
        _ => (run.first_tallies(id).iter())
            .find_map(|tally| copy(&tally.traces.set, tally.counts.shortest_failing?))
            .filter(|_| !matches!(run.value(id), Some(Value::Formula(rule)) if needs_dates(&rule))),
    }
}
