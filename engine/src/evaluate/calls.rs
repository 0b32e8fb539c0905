//! The built-in functions.

use std::sync::Arc;

use spoor_dsl::syntax::{Argument, ExprId};
use spoor_dsl::{Diagnostic, FileId, Function, Takes};
use spoor_model::automaton::Divergence;
use spoor_model::spelling::rough_number;
use spoor_model::{Budget, Formula, TraceSet};

use super::Evaluator;
use super::selections::Selection;
use crate::figures::{Basis, Effect};
use crate::outliers::Request;
use crate::session::{Halt, Task};
use crate::{
    Fault, JobKind, Key, LabelledTraces, Options, Quantity, Rule, Search, Simulation, Template,
    Traces, Value,
};

/// A checked call's arguments, sorted by how they are read.
#[derive(Default)]
struct Call {
    positional: Vec<ExprId>,
    against: Option<Traces>,
    from: Option<Formula>,
    rule: Option<Formula>,
    templates: Option<ExprId>,
    options: Options,
}

impl Evaluator<'_, '_> {
    pub(super) fn call(
        &mut self,
        id: ExprId,
        function: Function,
        arguments: &[Argument],
    ) -> Result<Value, Halt> {
        let call = self.sort(function, arguments);
        let first = call.positional[0];
        let number = |value: f64| Value::Number(Quantity::plain(value));
        Ok(match function {
            Function::Load => Value::Traces(match self.session.given.get(&(self.id, id)) {
                Some(traces) => traces.clone(),
                None => self.load(id, first, call.options)?,
            }),
            Function::LoadRules => Value::Rules(self.load_rules(id, first)?),
            Function::Positives => Value::Traces(self.labelled(id, first, true)),
            Function::Negatives => Value::Traces(self.labelled(id, first, false)),
            Function::Ongoing => Value::Traces(Traces { ongoing: true, ..self.traces(first) }),
            Function::Sample => Value::Traces(self.sample(&call)?),
            Function::Outliers => Value::Traces(self.outliers(&call)?),
            Function::Before => self.select(first, Selection::Before, call.positional[1])?,
            Function::Statistic(statistic) => self.statistic(statistic, &call.positional)?,
            Function::Changes => self.changes(call)?,
            Function::Size => number(self.formula(first).size() as f64),
            Function::Accuracy => Value::Number(self.accuracy(&call)?),
            Function::States => number(self.model(first).automaton.state_count() as f64),
            Function::Kl => Value::Number(self.kl(&call)?),
            Function::Probability => Value::Number(self.probability(&call)?),
            Function::Predict => self.predict(id, &call.positional, call.rule, &call.options)?,
            Function::LearnFormula | Function::LearnAutomaton | Function::Mine => {
                self.learn(function, call)?
            }
            Function::Count
            | Function::Share
            | Function::Values
            | Function::Delays
            | Function::Durations => self.ask(id, function, arguments)?,
            Function::OfStep(_) => unreachable!("it makes a node"),
        })
    }

    fn sort(&self, function: Function, arguments: &[Argument]) -> Call {
        let mut call = Call::default();
        for Argument { name, value } in arguments {
            match name
                .as_ref()
                .and_then(|name| self.program.builtins.get(function).option(&name.text))
            {
                None => call.positional.push(*value),
                Some(option) if option.name == "against" => {
                    call.against = Some(self.traces(*value))
                }
                Some(option) if option.name == "from" => call.from = Some(self.formula(*value)),
                Some(option) if option.name == "rule" => call.rule = Some(self.formula(*value)),
                Some(option) if option.takes == Takes::Templates => call.templates = Some(*value),
                Some(option) => call.options.set(option.name, self.literal(*value)),
            }
        }
        call
    }

    fn labelled(&mut self, id: ExprId, argument: ExprId, label: bool) -> Traces {
        let traces = self.traces(argument);
        let key = Key::of(("labelled", traces.key, label));
        let set = TraceSet::clone(&self.session.memo(key, || traces.set.labelled(label)));
        if set.is_empty()
            && !traces.set.is_empty()
            && traces.set.iter().all(|trace| trace.label().is_none())
        {
            let warning = Diagnostic::warning(
                self.statement().exprs[id].span,
                "none of these traces has a label",
            );
            self.warnings.push(
                warning.hint("start a trace with `+` or `-`, or give `load` the `label` option"),
            );
        }
        traces.derive(key, set)
    }

    fn sample(&mut self, call: &Call) -> Result<Traces, Halt> {
        let (model, count) =
            (self.model(call.positional[0]), self.whole_number(call.positional[1])?);
        let seed = call.options.count("seed").unwrap_or(0) as u64;
        let key = Key::of(("sample", model.key, count, seed));
        self.compute("sampling", key, move |_| {
            Ok(Traces::new(key, model.automaton.sample(count, seed)?))
        })
    }

    fn outliers(&mut self, call: &Call) -> Result<Traces, Halt> {
        let (traces, model) = (self.traces(call.positional[0]), self.model(call.positional[1]));
        let count = call.positional.get(2).map_or(Ok(usize::MAX), |&id| self.whole_number(id))?;
        let (against, false_alarms) = (call.against.clone(), call.options.number("false_alarms"));
        let request = Request { traces, model, count, against, false_alarms };
        request.require_times()?;
        let calibration = false_alarms.map(|rate| {
            let (key, request) = (request.calibration_key(), request.clone());
            self.compute("measuring normal traces", key, move |budget| {
                request.calibrate(rate, &budget)
            })
        });
        let calibration = calibration.transpose()?;
        self.compute("finding outliers", request.key(), move |_| Ok(request.rank(calibration)))
    }

    fn changes(&mut self, call: Call) -> Result<Value, Halt> {
        let (now, against) =
            (self.traces(call.positional[0]), call.against.expect("it is required"));
        self.compute(
            "comparing traces",
            Key::of(("changes", now.key, against.key)),
            move |budget| crate::changes(&now, &against, budget).map(Value::Changes),
        )
    }

    fn accuracy(&mut self, call: &Call) -> Result<Quantity, Halt> {
        let formula = self.formula(call.positional[0]);
        let traces = self.session.prepare(self.traces(call.positional[1]), &formula)?;
        let against =
            call.against.clone().map(|it| self.session.prepare(it, &formula)).transpose()?;
        let key = Key::of(("accuracy", &formula, traces.key, against.as_ref().map(|it| it.key)));
        let accuracy = self.session.memo(key, || {
            let LabelledTraces { positives, negatives, .. } =
                LabelledTraces::new(&traces, against.as_ref())?;
            let right = |set: &TraceSet, label| {
                set.verdicts(&formula)
                    .map(|all| all.into_iter().filter(|&holds| holds == label).count())
            };
            let share = Quantity::share(
                right(&positives, true)? + right(&negatives, false)?,
                positives.len() + negatives.len(),
                "trace",
            );
            let basis = |set, effect| {
                let traces = traces.derive(Key::of((key, effect)), set);
                (Basis::traces(traces, Some(Rule::new(formula.clone(), None))), effect)
            };
            let basis = vec![basis(positives, Effect::Raises), basis(negatives, Effect::Lowers)];
            Quantity { basis, ..share }.or_no_share("traces")
        });
        Ok(Result::clone(&accuracy)?)
    }

    fn kl(&mut self, call: &Call) -> Result<Quantity, Halt> {
        let (first, second) = (self.model(call.positional[0]), self.model(call.positional[1]));
        let allows_unseen = call.options.flag("allow_unseen").unwrap_or(false);
        let key = Key::of(("kl", first.key, second.key, allows_unseen));
        self.compute("comparing automata", key, move |_| {
            let allowed = first.automaton.symbols().iter().filter(|_| allows_unseen);
            let second = second.automaton.allowing(allowed);
            let divergence = first.automaton.kl(&second)?;
            let Divergence { structure, timing, error, .. } = divergence;
            let note = match &divergence.unmatched {
                Some(unmatched) if unmatched.symbol.as_ref().is_some_and(|it| !second.has_symbol(it)) => {
                    format!("{unmatched}; it never saw that event, and `allow_unseen: true` makes room for it")
                }
                Some(unmatched) => unmatched.to_string(),
                None => format!(
                    "structure {} + timing {}{}",
                    rough_number(structure, 3),
                    rough_number(timing, 3),
                    if error > 0.0 {
                        format!(" ± {}", rough_number(error, 1))
                    } else {
                        String::new()
                    }
                ),
            };
            Ok(Quantity {
                note: Some(note),
                parts: vec![("structure", structure), ("timing", timing), ("error", error)],
                ..Quantity::plain(divergence.total())
            })
        })
    }

    fn probability(&mut self, call: &Call) -> Result<Quantity, Halt> {
        let (model, formula) = (self.model(call.positional[0]), self.formula(call.positional[1]));
        self.session.probability(model, formula, Simulation::of(&call.options))
    }

    fn learn(&mut self, function: Function, call: Call) -> Result<Value, Halt> {
        let traces = self.traces(call.positional[0]);
        let templates =
            if function == Function::Mine { self.templates(call.templates) } else { Vec::new() };
        let search = if call.templates.is_some() { Search::Templates } else { Search::AllKinds };
        let Call { against, from, options, .. } = call;
        let shapes: Vec<_> = templates
            .iter()
            .map(|it| (&it.name, &it.parameters, &it.documentation, it.rule.key()))
            .collect();
        let key = Key::of((
            function,
            traces.key,
            against.as_ref().map(|against| against.key),
            &from,
            (shapes, search),
            &options,
        ));
        let verb = if function == Function::Mine { "mining" } else { "learning" };
        let title = self
            .statement()
            .name
            .as_ref()
            .map_or(verb.into(), |name| format!("{verb} {}", name.text));
        self.session.job(Task::new(JobKind::Learn, title, key), move |budget| match function {
            Function::Mine => {
                crate::mine(&traces, &templates, search, &options, budget).map(Value::Rules)
            }
            Function::LearnAutomaton => {
                crate::learn_automaton(&traces, &options, budget).map(Value::Automaton)
            }
            _ => crate::learn_formula(
                LabelledTraces::new(&traces, against.as_ref())?,
                from,
                &options,
                budget,
            )
            .map(|learning| Value::Formula(learning.into())),
        })
    }

    /// Those that the `templates` option lists, or else the prelude's.
    fn templates(&self, listed: Option<ExprId>) -> Vec<Arc<Template>> {
        let values: Vec<Value> = match listed {
            Some(id) => self.statement().items(id).into_iter().map(|it| self.value(it)).collect(),
            None => self
                .program
                .statements(FileId::PRELUDE)
                .filter_map(|(id, _)| self.store.value(self.store.results.get(&id)?))
                .collect(),
        };
        values.iter().filter_map(Value::template).collect()
    }

    pub(super) fn compute<T: Clone + Send + Sync + 'static>(
        &mut self,
        title: &str,
        key: Key,
        work: impl FnOnce(Budget) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Halt> {
        self.session.job(Task::new(JobKind::Compute, title, key), work)
    }
}
