//! Results as JSON. Steps and lines count from 1, and an infinite number is `null`.

use serde_json::{Map, Value as Json, json};
use spoor_dsl::{Program, Severity, StatementId};
use spoor_engine::wording::{TraceNote, counterexample};
use spoor_engine::{
    Assertion, Counts, Doubt, Evidence, Outcome, Rule, RuleCheck, Rules, Run, Table, Traces, Value,
};
use spoor_model::Formula;
use spoor_model::automaton::Cause;
use spoor_model::reasoning::Outlook;

pub(crate) use super::automata::automaton;
pub(crate) use super::learning::learning;
use super::parts::trace_note;
pub(crate) use super::parts::{merge, name};
use super::{LocatedDiagnostic, Spec, changes, figures, predictions};

/// The most traces that are listed as evidence against a claim about a number.
const WITNESSES: usize = 10;

pub(crate) fn diagnostics(specs: &[Spec]) -> Json {
    let one = |LocatedDiagnostic { path, start, end, diagnostic }| {
        json!({
            "severity": if diagnostic.severity == Severity::Warning { "warning" } else { "error" },
            "file": path,
            "line": start.0,
            "column": start.1,
            "end_line": end.0,
            "end_column": end.1,
            "message": diagnostic.message, "hint": diagnostic.hint,
        })
    };
    json!({ "diagnostics": specs.iter().flat_map(Spec::diagnostics).map(one).collect::<Json>() })
}

/// All results as one JSON object. Each result is serialised at once, as its text is many times
/// smaller than its tree.
pub(crate) fn results(specs: &[Spec]) -> String {
    let runs = specs.iter().filter_map(Spec::run);
    let results: Vec<_> =
        runs.flat_map(|run| run.results().map(move |(id, it)| statement(run, id, it))).collect();
    let diagnostics = &diagnostics(specs)["diagnostics"];
    format!(r#"{{"results":[{}],"diagnostics":{diagnostics}}}"#, results.join(","))
}

/// An object with the `unchecked` key if there is a doubt, and otherwise null.
pub(crate) fn unchecked(doubt: Option<&Doubt>) -> Json {
    doubt.map_or(Json::Null, |doubt| json!({ "unchecked": doubt.cause() }))
}

fn statement(run: &Run, id: StatementId, outcome: &Outcome) -> String {
    let (module, statement) = (run.program.root(), run.program.statement(id));
    let head = json!({
        "file": module.path.to_string_lossy(),
        "line": run.program.line(id),
        "kind": statement.keyword.word(),
        "name": statement.name.as_ref().map(|name| &name.text),
        "ran": !matches!(outcome, Outcome::Broken),
        "summary": run.summary(id),
    });
    let decided = |it| merge(json!({ "passed": outcome.passed() }), assertion(it, &run.program));
    let body = match outcome {
        Outcome::Assertion(it) => decided(it),
        Outcome::Unchecked(it, doubt) => merge(decided(it), unchecked(Some(doubt))),
        _ if statement.keyword == spoor_dsl::Keyword::Assert => json!({ "passed": null }),
        _ => run.value(id).map_or(Json::Null, |it| value(run, &it)),
    };
    match outcome {
        Outcome::Value(Value::Table(Table { predictions: Some((all, _)), .. })) => {
            predictions::added_to(merge(head, body), all)
        }
        _ => merge(head, body).to_string(),
    }
}

fn value(run: &Run, value: &Value) -> Json {
    match value {
        Value::Formula(rule) => {
            let tallies = run.tallies(rule).into_iter();
            let counts = tallies.map(|it| merge(json!({ "traces": it.name }), counts(&it.counts)));
            merge(formula(rule), json!({ "counts": counts.collect::<Json>() }))
        }
        Value::Traces(set) => traces(set),
        Value::Template(template) => {
            json!({ "formula": template.text(), "parameters": template.parameters })
        }
        Value::Rules(rules) => {
            json!({ "rules": rules.rules.iter().map(formula).collect::<Json>() })
        }
        Value::Automaton(model) => automaton(model),
        Value::Number(number) => figures::quantity(number),
        Value::List(list) => figures::list(list),
        Value::Table(table) => figures::table(table, figures::quantity),
        Value::Lists(lists) => figures::table(lists, figures::figures),
        Value::Changes(found) => changes::changes(found, Some(&run.program)),
        Value::Truth(truth) => json!({ "value": truth.holds }),
    }
}

fn assertion(assertion: &Assertion, program: &Program) -> Json {
    match assertion {
        Assertion::Traces(check) => {
            let rules: Json =
                check.rules.iter().map(|rule| rule_check(rule, Some(program))).collect();
            json!({ "passing": check.passing, "total": check.traces.set.len(), "rules": rules })
        }
        Assertion::Reasoned(reasoned) => reasoned.witness.as_ref().map_or(
            Json::Null,
            |witness| json!({ "witness": witness.steps, "trace": witness.to_string() }),
        ),
        Assertion::Truth(truth, against) => json!({
            "comparisons": truth.comparisons.iter().map(figures::comparison).collect::<Json>(),
            "evidence": against.iter().map(|it| evidence(it, program)).collect::<Json>(),
        }),
    }
}

fn evidence(evidence: &Evidence, program: &Program) -> Json {
    let note =
        |note: &TraceNote| merge(trace_note(note, Some(program)), json!({ "reason": note.note }));
    json!({
        "key": evidence.row.as_ref().map(|(key, _)| figures::key(key)),
        "count": evidence.witnesses.count(),
        "examples": evidence.notes(WITNESSES).iter().map(note).collect::<Json>(),
    })
}

pub(crate) fn rule_check(check: &RuleCheck, program: Option<&Program>) -> Json {
    let examples = check.examples().iter().map(|example| {
        let (outlook, from) = match example.outlook {
            Outlook::Final { step } => ("final", Some(step + 1)),
            Outlook::Pending => ("pending", None),
            _ => ("unknown", None),
        };
        let place = trace_note(&counterexample(&check.set, example), program);
        merge(
            place,
            json!({ "reason": example.explanation.text, "outlook": outlook, "final_from": from }),
        )
    });
    let head = merge(json!({ "formula": check.rule.formula.to_string() }), counts(&check.counts));
    let failures = json!({
        "failing": check.failing,
        "pending": check.pending(),
        "counterexamples": examples.collect::<Json>(),
    });
    merge(head, failures)
}

fn counts(counts: &Counts) -> Json {
    json!({ "satisfied": counts.satisfied, "total": counts.total, "vacuous": counts.vacuous })
}

pub(crate) fn traces(traces: &Traces) -> Json {
    let mut body = json!({ "traces": traces.set.len(), "steps": traces.set.step_count() });
    if let Some(log) = &traces.log {
        let details: Map<_, _> =
            log.details.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        body = merge(body, json!({ "format": log.format.name(), "reading": details }));
    }
    if let Some(outliers) = &traces.outliers {
        let outliers = outliers.iter().zip(traces.set.iter()).map(|(outlier, trace)| {
            json!({
                "trace": name(trace),
                "surprise": outlier.surprise.total(),
                "surprise_of_rest": outlier.surprise.rest,
                "unseen": outlier.cause == Cause::Unseen,
                "step": outlier.step + 1,
                "cause": outlier.cause.name(),
                "reason": outlier.to_string(),
            })
        });
        body["outliers"] = outliers.collect();
    }
    body
}

pub(crate) fn formula(rule: &Rule) -> Json {
    let head = json!({ "formula": rule.formula.to_string(), "size": rule.formula.size() });
    match (&rule.learning, &rule.finding) {
        (Some(learned), _) => learning(learned, &Formula::to_string),
        (_, Some(finding)) => {
            let mined = &finding.mined;
            let deadline = mined.deadline.as_ref().map(|deadline| {
                json!({
                    "seconds": deadline.within as f64 / 1e9,
                    "share": deadline.share,
                    "formula": deadline.formula.to_string(),
                })
            });
            let figures = json!({
                "template": finding.template,
                "arguments": mined.arguments,
                "attributes": mined.attributes,
                "english": finding.english,
                "support": mined.support(),
                "confidence": mined.confidence(),
                "total": mined.total,
                "satisfied": mined.satisfied,
                "fired": mined.fired,
                "fired_and_satisfied": mined.fired_and_satisfied,
                "deadline": deadline,
            });
            merge(head, figures)
        }
        _ => head,
    }
}

pub(crate) fn mined(rules: &Rules) -> Json {
    let (found, stop) = rules.mined.unzip();
    json!({
        "rules": rules.rules.iter().map(formula).collect::<Json>(),
        "found": found,
        "stopped": stop.map(|stop| stop.name()),
    })
}
