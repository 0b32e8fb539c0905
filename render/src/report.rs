//! The report: one page that needs no other file.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use spoor_dsl::{Severity, StatementId};
use spoor_engine::wording::{UNCHECKED, mark};
use spoor_engine::{Outcome, Run, Score};
use spoor_model::spelling::{counted, visible};

use crate::statement::{Status, View, anchor, prose};
use crate::text::file_name;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const HEADING_WIDTH: usize = 100;

/// The statements that the summary lists as needing a look.
const PROBLEMS: usize = 20;

/// A page with a summary, and each statement of the root file with its result and pictures.
pub fn report(run: &Run) -> String {
    let view = View::report(run);
    let name = file_name(&run.program.root().path);
    let ids: Vec<_> = run.results().map(|(id, _)| id).collect();
    // Failures get first claim on the page's room.
    let mut by_need = ids.clone();
    by_need.sort_by_key(|&id| view.status(id) != Status::Failed);
    let mut sections: Vec<_> = by_need.into_iter().map(|id| (id, view.statement(id))).collect();
    sections.sort_by_key(|&(id, _)| id);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (mark(holds(run))) " " (name) " · Spoor" }
                style { (PreEscaped(crate::STYLE)) (PreEscaped(include_str!("../assets/report.css"))) }
            }
            body.spoor {
                a.skip href="#summary" { "Skip to the summary" }
                (contents(&view, &ids))
                main {
                    header #summary tabindex="-1" {
                        h1 { (name) }
                        (summary(&view, &ids))
                    }
                    @for (id, section) in sections { (view.commentary(id)) (section) }
                    footer { "Written by Spoor " (env!("CARGO_PKG_VERSION")) }
                }
                script type="module" { (PreEscaped(include_str!("../assets/report.js"))) }
                script type="module" { (PreEscaped(include_str!("../assets/sorting.js"))) "makeSortable();" }
                script type="module" { (PreEscaped(include_str!("../assets/explorer.js"))) "makeExplorable();" }
            }
        }
    };
    page.into_string()
}

fn holds(run: &Run) -> bool {
    run.score().is_clean() && !run.has_errors()
}

fn contents(view: &View<'_>, ids: &[StatementId]) -> Markup {
    html! {
        nav aria-label="Statements" {
            a.brand href="#summary" { "Spoor report" }
            ol {
                @for &id in ids {
                    @let heading = view.run.heading(id, HEADING_WIDTH);
                    @let (keyword, rest) = heading.split_once(' ').unwrap_or(("", &heading));
                    li { a href={ "#" (anchor(id)) } title=(heading) {
                        (view.status(id).badge())
                        span { span.faint { (keyword) } " " (rest) }
                    } }
                }
            }
        }
    }
}

fn summary(view: &View<'_>, ids: &[StatementId]) -> Markup {
    let run = view.run;
    let Score { passed, failed, unchecked } = run.score();
    let count = |severity| run.diagnostics.iter().filter(|it| it.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    let totals = [
        (true, Status::Passed, format!("{} passed", counted(passed, "assertion"))),
        (failed > 0, Status::Failed, format!("{failed} failed")),
        (unchecked > 0, Status::Unchecked, format!("{unchecked} not checked")),
        (errors > 0, Status::Broken, counted(errors, "error")),
        (warnings > 0, Status::Warned, counted(warnings, "warning")),
    ];
    let is_problem = |&&id: &&StatementId| {
        matches!(
            view.status(id),
            Status::Failed | Status::Unchecked | Status::Broken | Status::Warned
        )
    };
    let mut problems: Vec<_> = ids.iter().filter(is_problem).collect();
    problems.sort_by_key(|&&id| view.status(id) == Status::Warned);
    html! {
        ul.totals {
            @for (_, status, text) in totals.iter().filter(|total| total.0) {
                @let status = if *status == Status::Passed && passed == 0 { Status::Plain } else { *status };
                li class=(status.class()) { @if status != Status::Plain { (status.badge()) } (text) }
            }
        }
        @if !problems.is_empty() {
            ul.problems {
                @for &&id in problems.iter().take(PROBLEMS) {
                    li { a href={ "#" (anchor(id)) } {
                        (view.status(id).badge())
                        code { (run.heading(id, HEADING_WIDTH)) }
                        span { (prose(&problem(view, id))) }
                    } }
                }
            }
            @if problems.len() > PROBLEMS {
                p.faint { "and " (counted(problems.len() - PROBLEMS, "more statement")) }
            }
        }
        (view.stray_diagnostics())
    }
}

fn problem(view: &View<'_>, id: StatementId) -> String {
    match (&view.run.outcomes[id.index], view.diagnostics(id).first()) {
        (outcome, _) if outcome.passed() == Some(false) => view
            .run
            .summary(id)
            .unwrap_or_default()
            .trim_start_matches(mark(false))
            .trim_start_matches(UNCHECKED)
            .into(),
        (_, Some(diagnostic)) => visible(&diagnostic.message),
        (Outcome::Broken, None) => "not run".into(),
        _ => String::new(),
    }
}
