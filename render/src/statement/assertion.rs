//! The evidence for or against an assertion.

use maud::{Markup, html};
use spoor_dsl::{Function, Meaning, StatementId, Verb};
use spoor_engine::wording::TraceNote;
use spoor_engine::{Assertion, Reasoned, Value};
use spoor_model::Binary;
use spoor_model::explain::{english, explain};

use super::View;
use super::list::Disclosure;
use super::trace::legend;
use crate::timeline::Timeline;

impl View<'_> {
    pub(super) fn assertion(&self, id: StatementId, assertion: &Assertion) -> Markup {
        match assertion {
            Assertion::Traces(check) => match check.rules.as_slice() {
                [only] if only.failing > 0 || self.is_panel() => html! {
                    @if only.wanted { p { (english(&only.rule.formula)) } }
                    (self.check_examples(only, Disclosure::Open))
                },
                [_] if check.traces.set.is_empty() => html! {},
                [only] => {
                    html! { details.more { summary { "An example" } (self.check_examples(only, Disclosure::Open)) } }
                }
                _ => self.checked_rules(check),
            },
            Assertion::Reasoned(reasoned) => {
                html! { (self.details(&self.run.details(id))) (self.witness(reasoned).unwrap_or_default()) }
            }
            Assertion::Truth(truth, evidence) => self.claim(truth, evidence),
        }
    }

    /// For a statement that computes a `share`, shows the traces that fail the formula of its first
    /// `share` call. Only a panel shows these.
    pub(super) fn shown_share(&self, id: StatementId) -> Markup {
        if !self.is_panel() {
            return html! {};
        }
        let (exprs, meanings) =
            (&self.run.program.statement(id).exprs, &self.run.program.checked(id).meanings);
        let call = exprs
            .iter()
            .zip(meanings)
            .find(|(_, meaning)| **meaning == Meaning::Builtin(Function::Share));
        let operands = call.map(|(expr, _)| expr.kind.operands()).unwrap_or_default();
        let values: Vec<_> =
            operands.into_iter().filter_map(|operand| self.run.expression(id, operand)).collect();
        match values.as_slice() {
            [Value::Traces(traces), Value::Formula(rule)] => {
                self.rule_on_traces(rule, traces, Disclosure::Open)
            }
            _ => html! {},
        }
    }

    fn witness(&self, Reasoned { verb, left, right, witness, .. }: &Reasoned) -> Option<Markup> {
        let trace = witness.as_ref()?.trace();
        let claim =
            left.binary(if *verb == Verb::Implies { Binary::Implies } else { Binary::Iff }, right);
        let failing = if explain(left, trace).ok()?.holds { right } else { left };
        let why = explain(failing, trace).ok()?;
        let note = TraceNote::new(trace.set(), 0, why.step, String::new());
        let timeline = Timeline::for_page(Some(&claim), trace, why.step);
        Some(html! {
            .trace { p.caption { (why.text) } (self.timeline(timeline.as_ref(), &note)) }
            (legend())
        })
    }
}
