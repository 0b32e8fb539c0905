//! The report: one self-contained HTML page.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use spoor_dsl::{Keyword, Severity, StatementId};
use spoor_engine::wording::{UNCHECKED, mark};
use spoor_engine::{Outcome, Run, Score};
use spoor_model::spelling::{counted, visible};

use crate::prose::prose;
use crate::statement::{Status, View, anchor};
use crate::text::file_name;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const HEADING_WIDTH: usize = 160;

/// The most statements with problems that the summary lists. The others are collapsed.
const PROBLEMS: usize = 20;

/// The page's JavaScript modules, each after the modules that it imports.
const SCRIPTS: [&str; 8] = [
    include_str!("../assets/dom.js"),
    include_str!("../assets/timeline.js"),
    include_str!("../assets/sorting.js"),
    include_str!("../assets/graph.js"),
    include_str!("../assets/explorer.js"),
    include_str!("../assets/listing.js"),
    include_str!("../assets/list.js"),
    include_str!("../assets/report.js"),
];

const PAGE_STYLE: &str =
    concat!(include_str!("../assets/report.css"), include_str!("../assets/list.css"));

/// A page with a summary, and each statement of the root file with its result and pictures.
pub fn report(run: &Run) -> String {
    let view = View::report(run);
    let name = file_name(&run.program.root().path);
    let ids: Vec<_> = run.results().map(|(id, _)| id).collect();
    // Failed statements are rendered first, so they get the page's size budgets first.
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
                title { @if let Some(holds) = verdict(run) { (mark(holds)) " " } (name) " · Spoor" }
                style { (PreEscaped(crate::STYLE)) (PreEscaped(PAGE_STYLE)) }
            }
            body.spoor {
                a.skip href="#summary" { "Skip to the summary" }
                (contents(&view, &ids))
                main {
                    header #summary tabindex="-1" {
                        h1 { (name) }
                        (summary(&view, &ids))
                    }
                    @for (id, section) in sections { (view.commentary(Some(id))) (section) }
                    (view.commentary(None))
                    footer { "Written by Spoor " (env!("CARGO_PKG_VERSION")) }
                }
                (view.directory())
                script type="module" { (PreEscaped(script())) }
            }
        }
    };
    page.into_string()
}

/// Joins the modules into one, as a script inside a page cannot import another.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

fn has_assertions(run: &Run) -> bool {
    run.program.root().file.statements.iter().any(|it| it.keyword == Keyword::Assert)
}

/// Whether the run passed. A spec with no assertions and no errors gets no verdict.
fn verdict(run: &Run) -> Option<bool> {
    let holds = run.score().is_clean() && !run.has_errors();
    (!holds || has_assertions(run)).then_some(holds)
}

fn contents(view: &View<'_>, ids: &[StatementId]) -> Markup {
    html! {
        nav aria-label="Statements" {
            a.brand href="#summary" { "Spoor report" }
            // A narrow page has no room beside the statements, so this button opens the contents.
            button type="button" popovertarget="contents" { "Contents" }
            ol #contents popover {
                @for &id in ids {
                    @let heading = view.run.heading(id, HEADING_WIDTH);
                    @let (keyword, rest) = heading.split_once(' ').unwrap_or(("", &heading));
                    li { a href={ "#" (anchor(id)) } {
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
    let verdicts = [
        (passed, Status::Passed, "passed"),
        (failed, Status::Failed, "failed"),
        (unchecked, Status::Unchecked, "not checked"),
    ];
    let total = |(index, (count, status, verdict))| match index {
        0 => (status, format!("{} {verdict}", counted(count, "assertion"))),
        _ => (status, format!("{count} {verdict}")),
    };
    let totals = verdicts.into_iter().filter(|it| it.0 > 0).enumerate().map(total);
    let others = [
        (!has_assertions(run)).then(|| (Status::Plain, "No assertions".into())),
        (errors > 0).then(|| (Status::Broken, counted(errors, "error"))),
        (warnings > 0).then(|| (Status::Warned, counted(warnings, "warning"))),
    ];
    let is_problem = |&&id: &&StatementId| {
        matches!(
            view.status(id),
            Status::Failed | Status::Unchecked | Status::Broken | Status::Warned
        )
    };
    let mut problems: Vec<_> = ids.iter().filter(is_problem).collect();
    problems.sort_by_key(|&&id| view.status(id) == Status::Warned);
    let (first, rest) = problems.split_at(problems.len().min(PROBLEMS));
    let links = |ids: &[&StatementId]| {
        html! {
            ul.problems {
                @for &&id in ids {
                    li { a href={ "#" (anchor(id)) } {
                        (view.status(id).badge())
                        span { code { (run.heading(id, HEADING_WIDTH)) } " " span.faint { (problem(view, id)) } }
                    } }
                }
            }
        }
    };
    html! {
        ul.totals {
            @for (status, text) in totals.chain(others.into_iter().flatten()) {
                li class=(status.class()) { @if status != Status::Plain { (status.badge()) } (text) }
            }
        }
        @if !first.is_empty() { (links(first)) }
        @if !rest.is_empty() {
            details.more { summary { (counted(rest.len(), "more statement")) } (links(rest)) }
        }
        (view.stray_diagnostics())
    }
}

fn problem(view: &View<'_>, id: StatementId) -> Markup {
    let summary = || view.run.summary(id).unwrap_or_default();
    match (&view.run.outcomes[id.index], view.diagnostics(id).first()) {
        (Outcome::Unchecked(..), _) => prose(summary().trim_start_matches(UNCHECKED)),
        (outcome, _) if outcome.passed() == Some(false) => {
            html! { (summary().trim_start_matches(mark(false))) }
        }
        (_, Some(diagnostic)) => prose(&visible(&diagnostic.message)),
        (Outcome::Broken, None) => html! { "not run" },
        _ => html! {},
    }
}
