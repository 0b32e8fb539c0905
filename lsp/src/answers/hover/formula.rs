//! The hover for a formula: its reading in English, its results on the data, and its shortest
//! example traces.

use spoor_dsl::syntax::ExprId;
use spoor_dsl::{StatementId, Type};
use spoor_engine::wording::{self, learning_details, mark, one_line, passes_or_failures};
use spoor_engine::{Learning, Outcome, Rule, Run, Tally, Value};
use spoor_model::explain::english;
use spoor_model::reasoning::Reasoner;
use spoor_model::spelling::percent;
use spoor_model::{Formula, Scopes, Trace, Unary};
use spoor_render::text_timeline;

use super::{LISTED, WIDTH, notes};
use crate::answers::{Page, tallies};

/// The most rows in a timeline.
const ROWS: usize = 8;

/// The hover for `rule`, which occurs in statement `id`. If `is_named`, the hover already shows its
/// definition.
pub(super) fn formula(run: &Run, id: StatementId, rule: &Rule, is_named: bool) -> Page {
    let (mut page, formula) = (Page::default(), &rule.formula);
    if let Some(learning) = rule.learning.as_ref().filter(|it| !it.found_rule()) {
        learned(&mut page, learning);
        return page;
    }
    let tallies = tallies::tallies(run, id, rule);
    let drawn = tallies::failing_trace(run, id, rule, &tallies).and_then(|it| draw(formula, it));
    // VS Code shows only about twelve lines, so as little as possible goes above the timeline.
    let text = formula.brief(formula.root(), 4 * WIDTH);
    let is_drawn = drawn.iter().flat_map(|(_, rows)| rows).any(|row| row.starts_with(&text));
    if rule.learning.is_some() || !(is_named || is_drawn) {
        page.code(text);
    }
    match &rule.learning {
        Some(learning) => learned(&mut page, learning),
        None => page.say(format!("In words: {}", english(formula))),
    }
    match wording::tallies(&tallies) {
        Some(line) if matches!(tallies.len(), 2 | 3) && line.chars().count() <= WIDTH => {
            page.lines(&[line])
        }
        _ => page.table(tallies.iter().take(LISTED).map(row)),
    }
    if let Some((verdict, rows)) = drawn {
        page.say(verdict);
        page.lines(&rows);
    }
    page.append(witnesses(formula));
    page
}

/// The hover for a subformula that uses step names which are bound outside it.
pub(super) fn open(formula: &Formula) -> Page {
    let (mut page, scopes) = (Page::default(), Scopes::of(formula.nodes()));
    let names: Vec<_> = scopes.free(formula.root()).iter().map(|it| format!("`{it}`")).collect();
    page.document(format!(
        "This part reads {}, so it has no verdict on its own.",
        names.join(" and ")
    ));
    page
}

/// The hover for a term or another expression without a verdict: a timeline of the enclosing rule.
pub(super) fn around(run: &Run, id: StatementId, expr: ExprId) -> Option<Page> {
    let statement = run.program.statement(id);
    if !statement.parameters().is_empty()
        || matches!(run.outcomes[id.index], Outcome::Waiting { .. })
    {
        return None;
    }
    let (types, start) = (&run.program.checked(id).types, statement.exprs[expr].span.start);
    let outwards =
        (expr..types.len()).filter(|&it| statement.exprs[it].span.range().contains(&start));
    let is_at_step = |&it: &ExprId| matches!(types[it], None | Some(Type::Formula | Type::Term(_)));
    let Value::Formula(rule) = run.expression(id, outwards.take_while(is_at_step).last()?)? else {
        return None;
    };
    let tallies = tallies::tallies(run, id, &rule);
    let (verdict, rows) = draw(&rule.formula, tallies::example(run, id, &rule, &tallies)?)?;
    let mut page = Page::default();
    page.say(format!("The whole rule: {verdict}"));
    page.lines(&rows);
    Some(page)
}

/// A trace's verdict, and its timeline.
fn draw(formula: &Formula, (tally, trace): (&Tally, Trace<'_>)) -> Option<(String, Vec<String>)> {
    let verdict = tallies::verdict(formula, &tally.name, trace)?;
    Some((verdict, text_timeline(formula, trace, WIDTH, ROWS)))
}

fn row(Tally { name, counts, .. }: &Tally) -> [String; 4] {
    let failing = counts.total - counts.satisfied;
    let share =
        (failing > 0).then(|| format!("({})", percent(failing as f64 / counts.total as f64)));
    [
        format!("{} {name}", mark(counts.satisfied == counts.total)),
        passes_or_failures(counts.satisfied, counts.total),
        share.unwrap_or_default(),
        if counts.vacuous > 0 { format!("{} vacuous", counts.vacuous) } else { String::new() },
    ]
}

fn learned(page: &mut Page, learning: &Learning) {
    page.say(learning.quality());
    notes::details(page, learning_details(learning, &Formula::to_string));
    let Some(network) = &learning.learned.network else { return };
    page.say(format!(
        "The network's rows, and how each was read. The formula comes from r{}.",
        network.source
    ));
    let header = ["row", "read as", "similarity", "weights"].map(String::from);
    let rows = network.rows.iter().skip(network.rows.len().saturating_sub(2 * LISTED)).map(|row| {
        [
            format!("r{}", row.number),
            row.reading.clone(),
            format!("{:.2}", row.similarity),
            row.weights.clone(),
        ]
    });
    page.table([header].into_iter().chain(rows));
}

/// A shortest possible trace that satisfies `formula`, and a shortest possible trace that violates
/// it.
pub(super) fn witnesses(formula: &Formula) -> Page {
    let sides = [
        ("Shortest that satisfies it:", formula.clone()),
        ("Shortest that violates it:", formula.unary(Unary::Not)),
    ];
    let rows = sides.into_iter().filter_map(|(label, formula)| {
        let witness = Reasoner::quick().witness(&formula).ok()?;
        let text = witness.map(|it| one_line(&it.to_string(), WIDTH));
        Some([label.into(), text.unwrap_or("(there is none)".into())])
    });
    let mut page = Page::default();
    page.table(rows);
    page
}
