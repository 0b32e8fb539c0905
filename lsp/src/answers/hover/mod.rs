//! Hovers, which describe the text under the pointer.

mod data;
pub(super) mod figures;
mod formula;
mod notes;
mod values;

use spoor_dsl::syntax::{Body, ExprKind};
use spoor_dsl::{FileId, Kind, Program, Span, StatementId};
use spoor_engine::wording::one_line;
use spoor_engine::{Assertion, Outcome, Run, Value};

use super::symbols::{self, Occurrence, Role, Symbol};
use super::{Page, glossary, hints};
use crate::workspace::View;

/// The width of a hover in columns. It is small enough for a narrow editor.
const WIDTH: usize = 72;

/// How many entries of a list are shown.
const LISTED: usize = 12;

/// How many lines of a declaration are shown.
const OPENING: usize = 4;

/// The hover at `offset` and the span that it describes. If the editor `shows_diagnostics` in the
/// same box, the hover leaves out the traces that a failure's diagnostic lists.
pub(crate) fn hover(view: &View, offset: usize, shows_diagnostics: bool) -> Option<(Span, Page)> {
    let (program, file) = (view.program(), view.file());
    let id = program.statement_at(offset)?;
    let token = file.tokens().get(file.tokens().partition_point(|(_, span)| span.end <= offset));
    let token = token.copied().filter(|(_, span)| span.start <= offset);
    if matches!(token, Some((Kind::Comment, _))) {
        return None;
    }
    let name = symbols::at(program, offset).filter(|name| offset < name.span.end);
    let (mut page, mut span) = (Page::default(), token.map(|(_, span)| span));
    if let Some(name) = name {
        page = definition(program, name.symbol);
    }
    if let Some((about, results)) =
        view.run.as_ref().and_then(|run| results(view, run, id, name, offset, shows_diagnostics))
    {
        span = Some(about);
        page.append(results);
    }
    let in_automaton = matches!(program.statement(id).body, Body::Automaton(_));
    let meaning = token.filter(|_| name.is_none()).and_then(|(kind, span)| match kind {
        Kind::Name if in_automaton => glossary::edge_word(file.slice(span)),
        Kind::Binary(_) if in_automaton => glossary::edge_word("on"),
        // In a block, `+` and `-` are labels and signs.
        Kind::Plus | Kind::Minus if program.statement(id).exprs.is_empty() => None,
        _ => glossary::meaning(kind),
    });
    page.append(meaning.map(Page::documenting).unwrap_or_default());
    Some((span?, page)).filter(|(_, page)| !page.is_empty())
}

/// Describes a name from the source alone, without any results.
fn definition(program: &Program, symbol: Symbol<'_>) -> Page {
    let mut page = Page::default();
    match symbol {
        Symbol::Declaration(id) => {
            let (statement, file) = (program.statement(id), &program.module(id.file).file);
            page.code(match statement.body {
                Body::Formula { .. } | Body::Value(_) => opening(file.slice(statement.span)),
                _ => format!("{} {}", statement.keyword.word(), program.name(id)),
            });
            if let Some(comment) = file.documentation(statement) {
                page.document(comment);
            }
        }
        Symbol::Parameter(id, index) => {
            let parameter = &program.statement(id).parameters()[index].text;
            page.document(format!("`{parameter}` is a parameter of `{}`.", program.name(id)));
        }
        Symbol::Step(id, named) => {
            let exprs = &program.statement(id).exprs;
            if let ExprKind::As(test, name) = &exprs[named].kind {
                let written = |span| one_line(program.root().file.slice(span), WIDTH);
                page.code(written(exprs[named].span));
                page.say(format!(
                    "{} is the step at which {} holds.",
                    name.text,
                    written(exprs[*test].span)
                ));
            }
        }
        Symbol::This => page.document(glossary::THIS_MEANING),
        Symbol::Builtin(function) => {
            let builtin = program.builtins.get(function);
            page.code(builtin.signature());
            page.document(builtin.doc);
        }
        Symbol::Option(function, name) => {
            if let Some(option) = program.builtins.get(function).option(name) {
                page.code(format!("{name}: …"));
                page.document(option.doc);
            }
        }
        _ => {}
    }
    page
}

/// The first lines of a declaration, as they are written.
fn opening(text: &str) -> String {
    let indented = |line: &str| {
        let indent = line.bytes().take(WIDTH).take_while(|&byte| byte == b' ').count();
        " ".repeat(indent) + &one_line(line, 4 * WIDTH)
    };
    let lines = text.lines().take(OPENING).map(indented);
    lines.chain(text.lines().nth(OPENING).map(|_| "  …".into())).collect::<Vec<_>>().join("\n")
}

/// The run's results for the `name`, expression, trace or statement at the cursor.
fn results(
    view: &View,
    run: &Run,
    id: StatementId,
    name: Option<Occurrence<'_>>,
    offset: usize,
    shows_diagnostics: bool,
) -> Option<(Span, Page)> {
    let statement = run.program.statement(id);
    let whole = || whole(view, run, id, shows_diagnostics);
    let expr = statement.exprs.iter().position(|expr| expr.span.range().contains(&offset));
    let about_name = name.and_then(|Occurrence { span, symbol, role }| {
        let page = match symbol {
            Symbol::Proposition(name)
                if role == Role::Reference || !matches!(statement.body, Body::Traces(_)) =>
            {
                data::proposition(run, name)
            }
            Symbol::Attribute(name) => {
                let mut page = data::attribute(run, name);
                page.append(expr.and_then(|it| figures::around(run, id, it)).unwrap_or_default());
                page
            }
            Symbol::State(id, name) => values::state(&run.value(id)?, name)?,
            Symbol::Declaration(_) if role == Role::Definition => whole(),
            Symbol::Parameter(..) | Symbol::Option(..) | Symbol::This | Symbol::Text => {
                Page::default()
            }
            Symbol::Step(_, named) => formula::around(run, id, named).unwrap_or_default(),
            _ => return None,
        };
        Some((span, page))
    });
    if about_name.is_some() {
        return about_name;
    }
    if let Body::Traces(block) = &statement.body
        && let Some(index) = block.spans.iter().position(|line| line.touches(offset))
    {
        let line = &block.lines()[index];
        let step = line.steps.iter().position(|step| step.span.range().contains(&offset));
        let span = step.map_or(line.span, |step| line.steps[step].span);
        return Some((span, data::trace(run, id, index, step)?));
    }
    let Some(expr) = expr else {
        let keyword =
            Span::new(statement.span.start, statement.span.start + statement.keyword.word().len());
        let is_assertion = matches!(statement.body, Body::Assert { .. });
        let span = if keyword.touches(offset) {
            Some(keyword)
        } else {
            is_assertion.then_some(statement.span)
        };
        return Some((span?, whole()));
    };
    // A statement that is broken or waiting can still refer to a declaration that has a value.
    let named = || match name?.symbol {
        Symbol::Declaration(other) if other.file != FileId::PRELUDE => run.value(other),
        _ => None,
    };
    let is_waiting = matches!(run.outcomes[id.index], Outcome::Waiting { .. });
    let is_claim = matches!(statement.body, Body::Assert { left, right: None } if left == expr);
    let page = match (&statement.exprs[expr].kind, run.expression(id, expr).or_else(named)) {
        (ExprKind::Number(_), _) => return None,
        (ExprKind::As(..), _) => formula::around(run, id, expr).unwrap_or_default(),
        (_, Some(Value::Formula(rule))) if is_waiting && rule.formula.has_terms() => whole(),
        (_, Some(Value::Formula(rule))) if !rule.formula.is_closed() => {
            let mut page = formula::open(&rule.formula);
            page.append(formula::around(run, id, expr).unwrap_or_default());
            page
        }
        (_, Some(Value::Truth(_))) if is_claim => whole(),
        (_, Some(Value::Number(number))) => {
            let mut page = Page::default();
            page.say(number.to_string());
            page.extend(figures::among_values(&number, figures::limit(run, id, expr).as_ref()));
            page
        }
        (kind, Some(value)) => values::value(run, id, &value, matches!(kind, ExprKind::Name(_))),
        (_, None) if is_waiting => whole(),
        (_, None) => figures::around(run, id, expr).or_else(|| formula::around(run, id, expr))?,
    };
    Some((statement.exprs[expr].span, page))
}

/// The result of a statement, or its progress.
fn whole(view: &View, run: &Run, id: StatementId, shows_diagnostics: bool) -> Page {
    let mut page = Page::default();
    match &run.outcomes[id.index] {
        &Outcome::Waiting { job, own } => page.say(hints::waiting(&view.jobs(), job, own)),
        Outcome::Value(_) | Outcome::Written => {
            page = run.value(id).map(|value| values::value(run, id, &value, true)).unwrap_or(page);
        }
        Outcome::Unchecked(_, doubt) => {
            page.document(doubt.summary());
            doubt.warning.hint.iter().for_each(|hint| page.document(hint));
        }
        Outcome::Assertion(assertion) => {
            page.say(assertion.summary());
            let details = match run.failure(id).filter(|_| shows_diagnostics) {
                Some(failure) => notes::not_in_diagnostic(&failure, run.details(id)),
                None => run.details(id),
            };
            match assertion {
                Assertion::Truth(truth, _) => page.extend(figures::claim(truth, details)),
                _ => notes::details(&mut page, details),
            }
        }
        Outcome::Broken | Outcome::Nothing => {}
    }
    page
}
