//! The built-ins that measure a log, and the statistics of their results.

use spoor_dsl::syntax::{Argument, ExprId};
use spoor_dsl::{Diagnostic, Fix, Function, Span};
use spoor_formats::Topic;
use spoor_model::measure::{Question, Statistic};
use spoor_model::{Decimal, Formula, Trace};

use super::Evaluator;
use crate::figures::{Basis, Effect};
use crate::session::Halt;
use crate::{Counts, Fault, Key, List, Quantity, Rule, Style, Table, Traces, Value, Verdict};

/// A step attribute must be constant within at least this many traces before that is taken to be
/// more than chance.
const REPEATING: usize = 10;

impl Evaluator<'_, '_> {
    /// Evaluates `count` of traces, `share`, `values`, `delays` and `durations`.
    pub(super) fn ask(
        &mut self,
        id: ExprId,
        function: Function,
        arguments: &[Argument],
    ) -> Result<Value, Halt> {
        let builtin = self.program.builtins.get(function);
        let given = |name| builtin.argument(arguments, name);
        let required = |name| given(name).expect("a checked call has it");
        let traces = self.traces(required("traces"));
        let keys = given("by").map(|keys| self.keys(keys)).transpose()?.unwrap_or_default();
        let at = given("at").map(|at| self.formula(at));
        let question = match (function, at) {
            (Function::Count, _) => return self.count(traces, keys),
            (Function::Share, None) => {
                return self.share(traces, self.rule(required("formula")), keys);
            }
            (Function::Share, Some(at)) => {
                let formula = self.formula(required("formula"));
                let lists = self.measure(traces, Question::Truths { formula, at }, keys)?;
                let shares = lists.map(List::share);
                shares.only().map(|share| share.clone().or_no_share("steps")).transpose()?;
                return Ok(shares.into());
            }
            (Function::Values, at) => {
                let term = self.lone_term(required("value"))?;
                // The check for repeated values reads the column, so the column must be decoded
                // first.
                traces.require(&term)?;
                let repeats = at.is_none().then(|| self.repeats(id, &traces, &term));
                self.warnings.extend(repeats.flatten());
                Question::Values { term, at: at.unwrap_or_else(|| Formula::constant(true)) }
            }
            (Function::Delays, _) => Question::Delays {
                from: self.formula(required("from")),
                to: self.formula(required("to")),
                skips_unanswered: given("unanswered")
                    .is_some_and(|it| self.literal(it) == ["skip"]),
            },
            _ => Question::Durations,
        };
        Ok(self.measure(traces, question, keys)?.into())
    }

    /// Evaluates a statistic. The `arguments` are its input and, for a percentile, the rank.
    pub(super) fn statistic(
        &mut self,
        statistic: Statistic,
        arguments: &[ExprId],
    ) -> Result<Value, Halt> {
        let rank = arguments.get(1).map(|&id| self.rank(id)).transpose()?;
        let lists = match self.value(arguments[0]) {
            Value::Table(table) => {
                return Ok(Value::Number(table.statistic(statistic, rank.as_ref())?));
            }
            Value::Changes(changes) => return Ok(Value::Number(changes.count())),
            Value::List(list) => Table::of_one(list),
            Value::Lists(lists) => lists,
            _ => unreachable!("checked as a list"),
        };
        let table = lists.try_map(|list| list.statistic(statistic, rank.as_ref()))?;
        if let Some(list) = lists.only().filter(|it| it.is_empty() && statistic != Statistic::Count)
        {
            return Err(list.source.emptiness().into());
        }
        Ok(if statistic == Statistic::Count { table.of_counts() } else { table }.into())
    }

    fn rank(&self, id: ExprId) -> Result<Decimal, Halt> {
        let rank = self.number(id);
        let is_share = rank.style != Style::Seconds && (0.0..=1.0).contains(&rank.value);
        // A bare 1 could be meant as 1% or as 100%.
        let is_clear = rank.style == Style::Percent || rank.value < 1.0;
        let decimal = rank.literal().and_then(|it| it.number().cloned());
        decimal.filter(|_| is_share && is_clear).ok_or_else(|| {
            let span = self.statement().exprs[id].span;
            let meant = (rank.style == Style::Plain && (1.0..=100.0).contains(&rank.value))
                .then(|| format!("{}%", rank.value));
            Halt::Errors(vec![
                Diagnostic::error(span, "expected a share from 0% to 100%").suggest(meant),
            ])
        })
    }

    fn count(&mut self, traces: Traces, keys: Vec<Formula>) -> Result<Value, Halt> {
        let count =
            |count: usize, basis| Quantity::plain(count as f64).resting_on(basis, Effect::Raises);
        if keys.is_empty() {
            return Ok(Value::Number(count(traces.set.len(), Basis::traces(traces, None))));
        }
        let rows = self.measure(traces, Question::Traces, keys)?;
        Ok(rows.map(|row| count(row.len(), Basis::row(row, None))).of_counts().into())
    }

    fn share(&mut self, traces: Traces, rule: Rule, keys: Vec<Formula>) -> Result<Value, Halt> {
        let traces = self.session.prepare_rule(traces, &rule)?;
        let key = Key::of((rule.key(), traces.key));
        if keys.is_empty() {
            let counts = self.session.memo(key, || Counts::of(&rule, &traces));
            let Counts { satisfied, total, vacuous, .. } = Result::clone(&counts)?;
            let share =
                Quantity::share_of_traces(satisfied, total, vacuous).or_no_share("traces")?;
            return Ok(Value::Number(
                share.resting_on(Basis::traces(traces, Some(rule)), Effect::Raises),
            ));
        }
        let verdicts = self.session.memo(key, || Verdict::of_each(&rule, &traces));
        let verdicts = verdicts.as_ref().as_ref().map_err(Fault::clone)?;
        let (rows, rule) = (self.measure(traces, Question::Traces, keys)?, Some(rule.into()));
        let share = |row: &List| {
            let own = row.iter().map(|it| verdicts[it.trace()]);
            let satisfied = own.clone().filter(|it| it.is_satisfied()).count();
            let vacuous = own.filter(|&it| it == Verdict::Vacuous).count();
            Quantity::share_of_traces(satisfied, row.len(), vacuous)
                .resting_on(Basis::row(row, rule.clone()), Effect::Raises)
        };
        Ok(rows.map(share).into())
    }

    fn measure(
        &mut self,
        traces: Traces,
        question: Question,
        keys: Vec<Formula>,
    ) -> Result<Table<List>, Halt> {
        traces.require_answers(|topic| *topic == Topic::Times && question.needs_times())?;
        let traces =
            self.session.prepare_all(traces, question.formulae().into_iter().chain(&keys))?;
        let key = Key::of(("measure", traces.key, &question, &keys));
        self.compute("measuring", key, move |_| Table::measure(key, traces, question, &keys))
    }

    /// Warns if a value is constant within each trace, so that the list repeats it for every step.
    fn repeats(&mut self, call: ExprId, traces: &Traces, term: &Formula) -> Option<Diagnostic> {
        let column = traces.set.column(term[term.root()].attribute()?)?;
        let is_repeated = *self.session.memo(Key::of(("repeats", traces.key, term)), || {
            let mut long = traces.set.iter().filter(|trace| trace.len() > 1);
            let least = if column.is_on_steps() { REPEATING } else { 1 };
            let repeats = |trace: Trace<'_>| {
                (1..trace.len()).all(|step| column.at(trace, step) == column.at(trace, 0))
            };
            long.clone().filter(|&it| column.at(it, 0).is_some()).nth(least - 1).is_some()
                && long.all(repeats)
        });
        let exprs = &self.statement().exprs;
        let end = exprs[*exprs[call].kind.operands().last()?].span.end;
        let message = "this is the same throughout a trace, and the list has it once for each step";
        let (title, replacement) = ("Take it once a trace".into(), ", at: last".into());
        is_repeated.then(|| {
            Diagnostic::warning(exprs[call].span, message)
                .hint("to have it once for each trace, add `at: last`")
                .fix(Fix { title, span: Span::new(end, end), replacement })
        })
    }
}
