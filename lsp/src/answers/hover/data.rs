//! Hovers for trace sets and their traces, steps, propositions and attributes.

use std::cmp::Reverse;
use std::collections::HashMap;

use spoor_dsl::StatementId;
use spoor_engine::wording::{mark, one_line, reading};
use spoor_engine::{Rule, Run, Spread, Statistics, Traces, Value};
use spoor_model::explain::{explain, timeline};
use spoor_model::spelling::{
    self, counted, percent, rough_duration, rough_number, spoken_duration,
};
use spoor_model::{Column, Node, Trace};

use super::notes::{capitalised, more};
use super::{LISTED, WIDTH};
use crate::answers::Page;
use crate::answers::tallies::formulae_about;

/// How many of an attribute's commonest values are shown.
const VALUES: usize = 4;

pub(super) fn traces(page: &mut Page, traces: &Traces) {
    let Statistics { variants, length, seconds, propositions, .. } = Statistics::of(&traces.set);
    let spread = |Spread { min, median, max }, spell: &dyn Fn(f64) -> String| match min == max {
        true => spell(min),
        false => format!("{} to {}, median {}", spell(min), spell(max), spell(median)),
    };
    let mut figures = vec![counted(variants, "variant")];
    figures.extend(
        length.map(|it| format!("steps a trace: {}", spread(it, &|steps| steps.to_string()))),
    );
    figures.extend(seconds.map(|it| format!("duration: {}", spread(it, &rough_duration))));
    page.say(figures.join(" · "));
    page.table(propositions.iter().take(LISTED).map(|(name, steps, within)| {
        let name = one_line(&spelling::name(name), WIDTH / 2);
        [name, counted(*steps, "step"), format!("in {}", counted(*within, "trace"))]
    }));
    more(page, propositions.len(), "proposition");
    if let Some(outliers) = &traces.outliers {
        let rows = traces.set.iter().zip(outliers.iter()).take(LISTED);
        page.table(rows.map(|(trace, why)| [one_line(&trace.title(), WIDTH / 3), why.to_string()]));
    }
    if let Some(log) = &traces.log {
        page.say(capitalised(&reading(log)));
    }
}

pub(super) fn proposition(run: &Run, name: &str) -> Page {
    let mut page = Page::default();
    page.say(format!("Proposition {}", one_line(&spelling::name(name), 4 * WIDTH)));
    let rows = run.sets.iter().filter_map(|(set, Traces { set: traces, .. })| {
        let id = traces.find_proposition(name)? as usize;
        let ((steps, within), total) = (traces.proposition_counts()[id], traces.len());
        let share = percent(within as f64 / total.max(1) as f64);
        Some([
            set.clone(),
            counted(steps, "step"),
            format!("in {within} of {}", counted(total, "trace")),
            share,
        ])
    });
    let rows: Vec<_> = rows.take(LISTED).collect();
    if rows.is_empty() && !run.sets.is_empty() {
        page.say("No trace set has it.");
    }
    page.table(rows);
    page
}

pub(super) fn attribute(run: &Run, name: &str) -> Page {
    let mut page = Page::default();
    page.say(format!("Attribute {}", one_line(&spelling::name(name), 4 * WIDTH)));
    let knowing = run.sets.iter().filter_map(|(set, traces)| Some((set, traces.set.column(name)?)));
    page.table(knowing.take(LISTED).filter_map(|(set, column)| {
        let values = values(column);
        let total = values.iter().map(|(_, count)| count).sum();
        (total > 0).then(|| [set.clone(), counted(total, "value"), describe(column, &values)])
    }));
    page
}

/// Each value of an attribute with how often it occurs, the commonest first.
fn values(column: Column<'_>) -> Vec<(spoor_model::Value<'_>, usize)> {
    let mut counts = HashMap::new();
    column.occurrences().for_each(|value| *counts.entry(value).or_insert(0) += 1);
    let mut values: Vec<_> = counts.into_iter().collect();
    values.sort_by_cached_key(|&(value, count)| (Reverse(count), value.text()));
    values
}

/// Describes an attribute by its range if it has many values and all are numbers, or else by its
/// commonest values.
fn describe(column: Column<'_>, values: &[(spoor_model::Value<'_>, usize)]) -> String {
    let numbers: Option<Vec<_>> = values.iter().map(|&(value, _)| column.float(value)).collect();
    if let Some(numbers) = numbers.filter(|numbers| numbers.len() > VALUES) {
        let end = |pick: fn(f64, f64) -> f64| {
            rough_number(numbers.iter().copied().fold(f64::NAN, pick), 6)
        };
        return format!("from {} to {}", end(f64::min), end(f64::max));
    }
    let shown = values.iter().take(VALUES).map(|(value, count)| {
        format!("{} ×{count}", one_line(&spelling::quoted(&value.text()), WIDTH / 3))
    });
    shown.chain((values.len() > VALUES).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}

/// The hover for a trace in the block `id`: the trace's verdict under each formula, and what holds
/// at `step`.
pub(super) fn trace(run: &Run, id: StatementId, index: usize, step: Option<usize>) -> Option<Page> {
    let Value::Traces(traces) = run.value(id)? else { return None };
    let (trace, formulae) = (traces.set.trace(index), formulae_about(run, id));
    let title = one_line(&trace.title(), WIDTH);
    let mut whole = Page::default();
    whole.say(format!("Trace {title} · {}", counted(trace.len(), "step")));
    whole.table(formulae.iter().take(LISTED).filter_map(|&(id, ref rule)| {
        let why = explain(&rule.formula, trace).ok()?;
        let name = match run.program.statement(id).name.as_ref() {
            Some(name) => name.text.clone(),
            None => rule.title(WIDTH / 2),
        };
        Some([format!("{} {name}", mark(why.holds)), why.text])
    }));
    more(&mut whole, formulae.len(), "rule");
    let mut page = step.map(|step| at_step(trace, step, &formulae)).unwrap_or_default();
    page.append(whole);
    Some(page)
}

fn at_step(trace: Trace<'_>, step: usize, formulae: &[(StatementId, Rule)]) -> Page {
    let mut page = Page::default();
    let elapsed = trace.steps().take(step + 1).filter_map(|step| step.gap()).sum();
    let time = trace.step(step).gap().map(|_| format!(" · at {}", spoken_duration(elapsed)));
    let written = one_line(&trace.step(step).to_string(), WIDTH);
    page.say(format!("Step {}: {written}{}", step + 1, time.unwrap_or_default()));
    let mut rows = Vec::new();
    for (_, Rule { formula, .. }) in formulae.iter().take(LISTED) {
        let parts = timeline(formula, trace, LISTED).unwrap_or_default().into_iter();
        for part in
            parts.filter(|part| !matches!(formula[part.node], Node::Proposition(_) | Node::True))
        {
            let mut row = format!("{} {}", mark(part.holds[step]), formula.brief(part.node, WIDTH));
            row.extend(
                part.named.iter().map(|(name, step)| format!(", if {name} = step {}", step + 1)),
            );
            if !rows.contains(&row) && rows.len() < LISTED {
                rows.push(row);
            }
        }
    }
    page.lines(&rows);
    page
}
