//! Finds assertions whose pass would be meaningless, because they depend on a probable mistake.
//!
//! Wherever a statement applies a formula to traces, the formula's names are compared with the
//! data. A statement also inherits the doubts of the declarations that it refers to. So an
//! assertion on `t where Sumbit` gets the same doubt as an assertion that names `Sumbit` itself.

mod causes;
mod data;
mod fixes;
mod mentions;
mod near;
mod requirements;
mod shapes;
mod units;
mod values;

use std::sync::Arc;

pub use causes::Doubt;
use causes::Inspector;
pub(crate) use data::Data;
pub(crate) use fixes::make_known;
use hashbrown::{HashMap, HashSet};
use spoor_dsl::syntax::{Body, ExprId, ExprKind};
use spoor_dsl::{
    Diagnostic, FileId, Fix, Function, Meaning, Severity, StatementId, Takes, Type, Verb,
};
use spoor_model::{Binary, Formula, spelling};

use crate::rule::Rule;
use crate::session::Session;
use crate::store::{Slot, Store};
use crate::traces::{Origin, Traces};
use crate::value::{Model, Value};

/// The maximum number of warnings from one audit. More would not help the user.
const WARNINGS: usize = 100;

/// Traces from outside a spec, on which each of its formulae will be checked.
pub struct Subject {
    pub traces: Vec<Traces>,
    /// Automata that predict how those traces continue. Their events count as events of the data.
    pub models: Vec<Model>,
    /// The names that are meant as written, in addition to those that the spec lists. `None` means
    /// that all names are.
    pub known: Option<Vec<String>>,
}

pub(crate) struct Audit {
    /// For each statement, the first doubt that its value depends on.
    pub(crate) doubts: HashMap<StatementId, Arc<Doubt>>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Every trace set and automaton that the spec has.
    pub(crate) all_data: Data,
    /// The names and values that are meant as written.
    pub(crate) known: HashSet<String>,
}

/// A formula that a statement applies to some traces, or to an automaton's runs.
struct Application<'a> {
    formula: ExprId,
    /// The formula that selects the steps for a measurement, such as the `at:` of `share`.
    trigger: Option<ExprId>,
    traces: Vec<&'a Traces>,
    models: Vec<&'a Model>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// The formula makes a claim about whole traces.
    Claim,
    /// The formula selects whole traces.
    Selection,
    /// The formula is evaluated at every step.
    Steps,
}

impl Audit {
    /// `order` lists the statements that were evaluated, each after its dependencies.
    pub(crate) fn new(
        session: &mut Session<'_>,
        store: &Store,
        order: &[StatementId],
        subject: Option<&Subject>,
    ) -> Self {
        let program = &store.program;
        let given = subject.iter().flat_map(|it| it.known.iter().flatten()).map(String::as_str);
        let known = program.known().chain(given).map(String::from).collect();
        let all_data = all_data(session, store, order, subject);
        let mut audit = Self { doubts: HashMap::new(), warnings: Vec::new(), all_data, known };
        let mut reported = HashSet::new();
        for &id in order.iter().filter(|id| id.file != FileId::PRELUDE) {
            let mut doubts = empty_logs(store, id, subject);
            doubts.extend(empty_models(store, id));
            doubts.extend(missing_rules(store, id, subject));
            for applied in applications(store, id, subject) {
                doubts.extend(audit.inspect(session, store, id, &applied));
            }
            let own: Vec<_> = doubts.into_iter().map(|it| with_known(store, it, subject)).collect();
            let new =
                own.iter().map(|it| &it.warning).filter(|it| reported.insert((it.file, it.span)));
            audit.warnings.extend(new.take(WARNINGS.saturating_sub(audit.warnings.len())).cloned());
            let mut named = program.checked(id).dependencies.iter();
            let inherited = named.find_map(|other| audit.doubts.get(other).cloned());
            audit
                .doubts
                .extend(inherited.or(own.into_iter().next().map(Arc::new)).map(|it| (id, it)));
        }
        audit
    }

    fn inspect(
        &self,
        session: &mut Session<'_>,
        store: &Store,
        id: StatementId,
        applied: &Application<'_>,
    ) -> Vec<Doubt> {
        let origins: Vec<_> = applied.traces.iter().map(|traces| &*traces.origin).collect();
        let value = applied.value(store, id);
        // Skip an empty log: it lacks every name, and already has its own doubt.
        let Some(value) = value.filter(|_| !origins.iter().any(|it| it.is_empty_log())) else {
            return Vec::new();
        };
        // Typed-in traces are only examples and may lack some names, so their formulae are compared
        // with all of the spec's data.
        let is_loaded = !origins.is_empty() && origins.iter().all(|origin| origin.log.is_some());
        let automata = Vec::from_iter(applied.models.iter().map(|it| (it.key, &it.automaton)));
        let logs = is_loaded.then(|| Data::new(session, &origins, &automata));
        let rules = value.rules();
        let formulae =
            Vec::from_iter(rules.iter().flat_map(|it| it.trigger.iter().chain([&it.formula])));
        let roots = [applied.formula]
            .into_iter()
            .chain(applied.trigger.filter(|&it| it != applied.formula));
        let mut mentions = mentions::mentions(store, id, roots, &formulae);
        // Skip a column that has an open question, because that is reported as a separate error.
        mentions.retain(|it| applied.traces.iter().all(|set| set.question(&it.node()).is_none()));
        let mut inspector = Inspector {
            session,
            program: &store.program,
            data: logs.as_ref().unwrap_or(&self.all_data),
            known: &self.known,
            mentions: &mentions,
        };
        let mut doubts = inspector.names();
        doubts.extend(inspector.shapes(
            rules,
            applied.purpose == Purpose::Claim,
            applied.trigger.is_some(),
        ));
        doubts.extend(rules.iter().find_map(|rule| inspector.incompatible_values(&rule.formula)));
        doubts.extend(
            inspector.dropped_by_split(applied.traces.iter().flat_map(|it| it.keys.iter())),
        );
        doubts.extend(looking_back(store, id, applied, rules));
        for doubt in
            doubts.iter_mut().filter(|it| it.is_letter_case && it.warning.file == FileId::ROOT)
        {
            let fix = origins.first().and_then(|origin| fixes::ignore_case(store, origin.key));
            doubt.warning.fixes.splice(..0, fix);
        }
        doubts
    }
}

impl Application<'_> {
    /// The formula, term or rules that are applied. If there is a trigger, the result is
    /// `trigger -> formula`.
    fn value(&self, store: &Store, id: StatementId) -> Option<Value> {
        let value = |expr| match *store.slot(id, expr)? {
            Slot::Term(term) => Some(Value::Formula(Rule::new(store.arena.extract(term), None))),
            ref slot => store.value(slot),
        };
        let Some(trigger) = self.trigger else { return value(self.formula) };
        let all = |value: Value| Formula::all(value.rules().iter().map(|rule| &rule.formula));
        let rule = all(value(trigger)?).binary(Binary::Implies, &all(value(self.formula)?));
        Some(Value::Formula(Rule::new(rule, None)))
    }
}

/// The doubt about a formula that looks into the past from a trace's first step, where there is no
/// past.
fn looking_back(
    store: &Store,
    id: StatementId,
    applied: &Application<'_>,
    rules: &[Rule],
) -> Option<Doubt> {
    let mut formulae =
        rules.iter().map(|rule| &rule.formula).filter(|_| applied.purpose != Purpose::Steps);
    let part = formulae.find_map(|it| Some(it.brief(shapes::looking_back_at_start(it)?, 60)))?;
    let span = store.program.statement(id).exprs[applied.formula].span;
    let cause = format!("`{part}` looks back from the first step, and so sees no other");
    let mut warning = Diagnostic::warning(span, cause)
        .hint("put the formula inside `G(…)` for every step, or `F(…)` for some step");
    let operators = if applied.purpose == Purpose::Claim { ["G", "F"] } else { ["F", "G"] };
    let written = store.program.module(id.file).file.slice(span);
    for op in operators.into_iter().filter(|_| rules.len() == 1) {
        let (title, replacement) = (format!("Put it inside {op}(…)"), format!("{op}({written})"));
        warning = warning.fix(Fix { title, span, replacement });
    }
    Some(Doubt::about(id, warning))
}

/// The diagnostic for the root file's assertion `id`, which was not checked because of `doubt`.
pub(crate) fn unchecked(store: &Store, id: StatementId, doubt: &Doubt) -> Diagnostic {
    let (span, warning) = (store.program.statement(id).span, &doubt.warning);
    let mut failure =
        Diagnostic::new(Severity::Failure, span, format!("not checked: {}", doubt.cause()));
    failure.fixes = match &doubt.name {
        _ if warning.file == FileId::ROOT => warning.fixes.clone(),
        Some(name) => vec![fixes::make_known(&store.program, id, name)],
        None => Vec::new(),
    };
    if doubt.statement != id {
        failure =
            failure.related(spoor_dsl::Location::Spec(warning.file, warning.span), doubt.cause());
    }
    failure.maybe_hint(warning.hint.clone())
}

/// Adds a hint and a fix that show how to declare the doubt's name as known.
fn with_known(store: &Store, mut doubt: Doubt, subject: Option<&Subject>) -> Doubt {
    let Some(name) = &doubt.name else { return doubt };
    let how = match subject {
        Some(_) => format!("give `--known {}`", spelling::name(name)),
        None => format!("add `known {}`", spelling::name(name)),
    };
    doubt.warning.hint = Some(match doubt.warning.hint {
        Some(hint) if hint.ends_with('?') => format!("{hint} If it is meant as written, {how}"),
        Some(hint) => format!("{hint}. If it is meant as written, {how}"),
        None => format!("if it is meant as written, {how}"),
    });
    if doubt.warning.file == FileId::ROOT {
        doubt.warning.fixes.push(fixes::make_known(&store.program, doubt.statement, name));
    }
    doubt
}

fn all_data(
    session: &mut Session<'_>,
    store: &Store,
    order: &[StatementId],
    subject: Option<&Subject>,
) -> Data {
    let slots = order.iter().flat_map(|id| {
        store.expressions.get(id).into_iter().flatten().chain(store.results.get(id))
    });
    let (mut origins, mut automata, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    origins.extend(subject.iter().flat_map(|it| &it.traces).map(|traces| &*traces.origin));
    automata.extend(subject.iter().flat_map(|it| &it.models).map(|it| (it.key, &it.automaton)));
    for value in slots.filter_map(Slot::held) {
        match value {
            Value::Traces(traces) if seen.insert(traces.origin.key) => origins.push(&traces.origin),
            Value::Automaton(model) if seen.insert(model.key) => {
                automata.push((model.key, &model.automaton))
            }
            _ => {}
        }
    }
    Data::new(session, &origins, &automata)
}

fn traces_at(store: &Store, id: StatementId, expr: ExprId) -> Option<&Traces> {
    if let Value::Traces(traces) = store.slot(id, expr)?.held()? { Some(traces) } else { None }
}

/// The statement's formula and the subject, if the formula will be checked on that subject.
fn on_subject<'a>(
    store: &Store,
    id: StatementId,
    subject: Option<&'a Subject>,
) -> Option<(ExprId, &'a Subject)> {
    match (&store.program.statement(id).body, store.results.get(&id)?) {
        (_, Slot::Template(..)) => None,
        (&(Body::Value(root) | Body::Formula { body: root, .. }), _) if id.file == FileId::ROOT => {
            Some((root, subject?))
        }
        _ => None,
    }
}

fn applications<'a>(
    store: &'a Store,
    id: StatementId,
    subject: Option<&'a Subject>,
) -> Vec<Application<'a>> {
    let (statement, mut applications) = (store.program.statement(id), Vec::new());
    let mut add = |formula, trigger, sets: &[ExprId], purpose| {
        let (mut traces, mut models) = (Vec::new(), Vec::new());
        for &set in sets {
            match store.slot(id, set).and_then(Slot::held) {
                Some(Value::Traces(set)) => traces.push(set),
                Some(Value::Automaton(model)) => models.push(model),
                _ => return,
            }
        }
        applications.push(Application { formula, trigger, traces, models, purpose });
    };
    for (expr, meaning) in statement.exprs.iter().zip(&store.program.checked(id).meanings) {
        match (&expr.kind, *meaning) {
            (&ExprKind::Where(set, formula), _) => add(formula, None, &[set], Purpose::Selection),
            (&ExprKind::Without(set, formula), _) => add(formula, None, &[set], Purpose::Steps),
            (&ExprKind::By(set, keys), _) => statement
                .items(keys)
                .into_iter()
                .for_each(|it| add(it, None, &[set], Purpose::Steps)),
            // These calls make no claim about the data. A learner's starting formula is an example.
            (
                _,
                Meaning::Builtin(Function::LearnFormula | Function::Size | Function::OfStep(_)),
            ) => {}
            (ExprKind::Call(_, arguments), Meaning::Builtin(function)) => {
                let builtin = store.program.builtins.get(function);
                let is_data = |takes| matches!(takes, Takes::Value(Type::Traces | Type::Automaton));
                let sets = builtin.bind(arguments).filter(|it| is_data(it.0.takes));
                let (sets, at) =
                    (Vec::from_iter(sets.map(|it| it.1)), builtin.argument(arguments, "at"));
                for (parameter, it) in
                    builtin.bind(arguments).filter(|it| it.0.takes.is_read_at_steps())
                {
                    match (function, parameter.name) {
                        (Function::Before, _) | (_, "value") => {
                            add(it, None, &sets, Purpose::Steps)
                        }
                        (_, "by") => (statement.items(it).into_iter())
                            .for_each(|key| add(key, None, &sets, Purpose::Steps)),
                        (_, "formula" | "rule") if at.is_none() => {
                            add(it, None, &sets, Purpose::Claim)
                        }
                        (_, "formula") => add(it, at, &sets, Purpose::Steps),
                        _ => add(it, Some(it), &sets, Purpose::Steps),
                    }
                }
            }
            _ => {}
        }
    }
    if let Body::Assert { left, right: Some((Verb::Satisfies | Verb::Violates, right)) } =
        statement.body
    {
        add(right, None, &[left], Purpose::Claim);
    }
    let checked = on_subject(store, id, subject).filter(|(_, subject)| subject.known.is_some());
    applications.extend(checked.map(|(formula, it)| Application {
        formula,
        trigger: None,
        traces: it.traces.iter().collect(),
        models: it.models.iter().collect(),
        purpose: Purpose::Claim,
    }));
    applications
}

/// A doubt for each log without events that the statement loads or will be checked on.
fn empty_logs(store: &Store, id: StatementId, subject: Option<&Subject>) -> Vec<Doubt> {
    let logs = calls(store, id, Function::Load)
        .filter_map(|expr| Some((expr, traces_at(store, id, expr)?)));
    let given = on_subject(store, id, subject).into_iter();
    let logs =
        logs.chain(given.flat_map(|(expr, it)| it.traces.iter().map(move |traces| (expr, traces))));
    let doubt = |(expr, origin): (ExprId, &Origin)| {
        let mut details = origin.log.iter().flat_map(|log| &log.details);
        let (cause, hint) = match details.any(|(name, _)| name == "skipped rows") {
            true => (
                "every row of the log was skipped",
                "take away `bad_rows` to see what is wrong with them",
            ),
            false => ("the log has no events", "check the path, and the job that writes the log"),
        };
        let span = store.program.statement(id).exprs[expr].span;
        Doubt::about(id, Diagnostic::warning(span, cause).hint(hint)).of_absence()
    };
    logs.map(|(expr, traces)| (expr, &*traces.origin))
        .filter(|it| it.1.is_empty_log())
        .map(doubt)
        .collect()
}

/// A doubt for each Declare model without constraints that the statement loads.
fn empty_models(store: &Store, id: StatementId) -> impl Iterator<Item = Doubt> {
    let is_empty = move |&expr: &ExprId| {
        let value = store.slot(id, expr).and_then(Slot::held);
        matches!(value, Some(Value::Rules(it)) if it.rules.is_empty())
    };
    calls(store, id, Function::LoadRules).filter(is_empty).map(move |expr| {
        let span = store.program.statement(id).exprs[expr].span;
        let warning = Diagnostic::warning(span, "the model has no constraints");
        Doubt::about(id, warning.hint("check the path, and the job that writes the file"))
    })
}

/// A doubt for each use of a learned formula for which the learner found no rule. Declaring or
/// showing such a formula does not count as a use.
fn missing_rules(store: &Store, id: StatementId, subject: Option<&Subject>) -> Vec<Doubt> {
    let statement = store.program.statement(id);
    let named = match statement.body {
        Body::Value(root) | Body::Formula { body: root, .. } => Some(root),
        _ => None,
    };
    let named = named.filter(|_| on_subject(store, id, subject).is_none());
    let is_missing = |&expr: &ExprId| matches!(store.slot(id, expr).and_then(Slot::held), Some(Value::Formula(it)) if it.is_missing());
    let doubt = |expr: ExprId| {
        let warning = Diagnostic::warning(statement.exprs[expr].span, "the learner found no rule");
        let hint = "this stands for a formula that does no better than chance; \
                    give `learn` more traces, `attributes` or a `timeout`";
        Doubt::about(id, warning.hint(hint))
    };
    (0..statement.exprs.len())
        .filter(|&it| Some(it) != named)
        .filter(is_missing)
        .map(doubt)
        .collect()
}

fn calls(store: &Store, id: StatementId, function: Function) -> impl Iterator<Item = ExprId> {
    let meanings = store.program.checked(id).meanings.iter().enumerate();
    meanings.filter(move |it| *it.1 == Meaning::Builtin(function)).map(|it| it.0)
}
