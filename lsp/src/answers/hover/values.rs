//! The hover for a value of any type.

use spoor_dsl::StatementId;
use spoor_engine::wording::one_line;
use spoor_engine::{Model, Rules, Run, Tally, Value};
use spoor_model::explain::english;
use spoor_model::spelling::{self, percent, rough_duration};

use super::notes::more;
use super::{LISTED, WIDTH, data, figures, formula};
use crate::answers::{Page, hints, tallies};

/// The hover for `value`, which occurs in statement `id`. If `is_named`, the hover already shows
/// its definition.
pub(super) fn value(run: &Run, id: StatementId, value: &Value, is_named: bool) -> Page {
    let mut page = Page::default();
    match value {
        // A part of a formula with parameters depends on the arguments, so it has no counts.
        Value::Formula(rule) if !run.program.statement(id).parameters().is_empty() => {
            let template = run.value(id).and_then(|value| value.template());
            if let Some(formula) = template.and_then(|it| it.with_names(&rule.formula)) {
                page.say(format!("In words: {}", english(&formula)));
            }
        }
        Value::Formula(rule) => return formula::formula(run, id, rule, is_named),
        Value::Template(template) => {
            if let Some(formula) = template.formula() {
                page.say(format!("In words: {}", english(&formula)));
                page.append(formula::witnesses(&formula));
            }
        }
        Value::Traces(traces) => {
            page.say(value.summary());
            data::traces(&mut page, traces);
        }
        Value::Rules(list) => {
            page.say(value.summary());
            rules(&mut page, run, id, list);
        }
        Value::Automaton(model) => {
            page.say(value.summary());
            states(&mut page, model);
        }
        Value::Number(_)
        | Value::List(_)
        | Value::Table(_)
        | Value::Lists(_)
        | Value::Changes(_)
        | Value::Truth(_) => {
            page.say(value.summary());
            page.extend(figures::of(value));
        }
    }
    page
}

/// Lists the rules, each with its count on the first trace set that it applies to.
fn rules(page: &mut Page, run: &Run, id: StatementId, Rules { rules, .. }: &Rules) {
    page.table(rules.iter().take(LISTED).map(|rule| {
        let tally = tallies::tallies(run, id, rule).into_iter().next();
        [tally.as_ref().map(Tally::summary).unwrap_or_default(), rule.title(WIDTH)]
    }));
    more(page, rules.len(), "rule");
}

/// Lists the states, the most visited first.
fn states(page: &mut Page, Model { automaton, .. }: &Model) {
    let figures = hints::state_figures(automaton).unwrap_or_default();
    let mut states: Vec<_> = automaton.states().iter().zip(figures).collect();
    states.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
    let rows = states.into_iter().take(LISTED);
    page.table(
        rows.map(|(name, (_, figures))| [one_line(&spelling::name(name), WIDTH / 2), figures]),
    );
    more(page, automaton.states().len(), "state");
}

/// A state of the automaton `value`, with its likeliest edges.
pub(super) fn state(value: &Value, name: &str) -> Option<Page> {
    let Value::Automaton(Model { automaton, .. }) = value else { return None };
    let (mut page, state) = (Page::default(), automaton.states().iter().position(|it| it == name)?);
    page.say(format!("State {}", spelling::name(name)));
    if let Some(mut figures) = hints::state_figures(automaton) {
        page.say(figures.swap_remove(state).1);
    }
    let mut edges: Vec<_> = automaton.transitions_from(state).collect();
    edges.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    page.table(edges.iter().take(LISTED).map(|edge| {
        let step = edge.symbol.zip(edge.to).map_or("ends".into(), |(symbol, to)| {
            format!(
                "-> {} on {}",
                spelling::name(&automaton.states()[to]),
                automaton.symbols()[symbol]
            )
        });
        let wait = edge.wait.map(|wait| {
            let [median, mean] = [wait.median(), wait.mean()].map(rough_duration);
            format!("median {median}, mean {mean}")
        });
        [one_line(&step, WIDTH), percent(edge.probability), wait.unwrap_or_default()]
    }));
    more(&mut page, edges.len(), "edge");
    Some(page)
}
