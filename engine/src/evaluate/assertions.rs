//! Evaluates assertions.

use std::sync::Arc;

use spoor_dsl::syntax::ExprId;
use spoor_dsl::{Diagnostic, Verb};

use super::Evaluator;
use crate::session::{Halt, Task};
use crate::{Assertion, Check, JobKind, Key, Reasoned, Rule, Value, evidence};

pub(super) fn decide(
    evaluator: &mut Evaluator<'_, '_>,
    left: ExprId,
    right: Option<(Verb, ExprId)>,
) -> Result<Assertion, Halt> {
    match right {
        None => match evaluator.value(left) {
            Value::Truth(truth) => {
                let evidence = evidence::against(evaluator.session, &truth);
                Ok(Assertion::Truth(truth, evidence))
            }
            _ => unreachable!("checked as a truth"),
        },
        Some((verb @ (Verb::Implies | Verb::Equivalent), right)) => {
            let (left, right) = (evaluator.formula(left), evaluator.formula(right));
            let task = Task::new(JobKind::Compute, "reasoning", Key::of((verb, &left, &right)));
            evaluator.session.job(task, move |budget| {
                Ok(Assertion::Reasoned(Reasoned::new(verb, left, right, budget)?))
            })
        }
        Some((verb, right)) => {
            let wanted = verb == Verb::Satisfies;
            let rules =
                if wanted { evaluator.rules(right).rules } else { [evaluator.rule(right)].into() };
            let mut traces = evaluator.traces(left);
            traces.ongoing |= evaluator.session.engine.settings.allow_pending;
            // Do not warn about a log without events: the assertion does not pass, and the audit
            // gives the reason.
            let lacks_traces = traces.set.is_empty() && !traces.origin.is_empty_log();
            for (is_empty, side, what) in
                [(lacks_traces, left, "traces"), (rules.is_empty(), right, "rules")]
            {
                let warning = || {
                    Diagnostic::warning(
                        evaluator.statement().exprs[side].span,
                        format!("there are no {what} here, so the assertion passes"),
                    )
                };
                evaluator.warnings.extend(is_empty.then(warning));
            }
            for rule in rules.iter() {
                traces = evaluator.session.prepare_rule(traces, rule)?;
            }
            let keys: Vec<_> = rules.iter().map(Rule::identity).collect();
            let key = Key::of((traces.key, traces.ongoing, wanted, keys));
            let check =
                evaluator.session.memo(key, || Check::new(traces, &rules, wanted).map(Arc::new));
            Ok(Assertion::Traces(Result::clone(&check)?))
        }
    }
}
