//! Derives a trace set from another with `where`, `without`, `before` or `by`.

use spoor_dsl::syntax::ExprId;

use super::Evaluator;
use crate::session::Halt;
use crate::{Key, Value};

#[derive(Clone, Copy, Hash)]
pub(super) enum Selection {
    Where,
    Without,
    Before,
}

impl Evaluator<'_, '_> {
    pub(super) fn select(
        &mut self,
        traces: ExprId,
        selection: Selection,
        formula: ExprId,
    ) -> Result<Value, Halt> {
        let formula = self.formula(formula);
        let traces = self.session.prepare(self.traces(traces), &formula)?;
        let key = Key::of(("select", traces.key, &formula, selection));
        let set = self.session.memo(key, || match selection {
            Selection::Where => traces.set.satisfying(&formula),
            Selection::Without => traces.set.without(&formula),
            Selection::Before => traces.set.before(&formula),
        });
        Ok(Value::Traces(traces.derive(key, Result::clone(&set)?)))
    }

    pub(super) fn split(&mut self, traces: ExprId, keys: ExprId) -> Result<Value, Halt> {
        let terms = self.keys(keys)?;
        self.store.keys.insert((self.id, keys), terms.clone());
        let mut traces = self.session.prepare_all(self.traces(traces), &terms)?;
        let key = Key::of(("split", traces.key, &terms));
        let attributes =
            terms.iter().filter_map(|term| term[term.root()].attribute().map(String::from));
        traces.keys = traces.keys.iter().cloned().chain(attributes).collect();
        let set = traces.set.clone();
        let parts = self.compute("splitting traces", key, move |_| Ok(set.split_by(&terms)?))?;
        Ok(Value::Traces(traces.derive(key, parts)))
    }
}
