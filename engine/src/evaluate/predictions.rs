//! The built-in `predict`.

use std::sync::Arc;

use spoor_dsl::Diagnostic;
use spoor_dsl::syntax::ExprId;
use spoor_model::Formula;

use super::Evaluator;
use crate::session::Halt;
use crate::{Key, Measure, Options, Simulation, Table, Value};

impl Evaluator<'_, '_> {
    /// Evaluates `predict`. The `arguments` are the traces and the automaton.
    pub(super) fn predict(
        &mut self,
        id: ExprId,
        arguments: &[ExprId],
        rule: Option<Formula>,
        options: &Options,
    ) -> Result<Value, Halt> {
        let (traces, model) = (self.traces(arguments[0]), self.model(arguments[1]));
        let asked =
            Measure::REMAINING.into_iter().find(|it| options.text("remaining") == Some(it.name()));
        let measure =
            asked.unwrap_or(if rule.is_some() { Measure::Probability } else { Measure::Median });
        let (key, predictions) =
            self.session.predict(traces, model, rule, Simulation::of(options))?;
        let warning = predictions.mismatch_warning().map(|(message, hint)| {
            Diagnostic::warning(self.statement().exprs[id].span, message).hint(hint)
        });
        self.warnings.extend(warning);
        let table = || Table::of_predictions(Arc::clone(&predictions), measure);
        Ok(Value::Table(Table::clone(&self.session.memo(Key::of((key, measure)), table))))
    }
}
