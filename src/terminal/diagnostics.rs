//! Errors and warnings, on standard error.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;

use anstyle::Style;
use ariadne::{Color, Config, IndexType, Label, Report, ReportKind, Source};
use spoor_dsl::syntax::File;
use spoor_dsl::{Diagnostic, Location, Program, Severity, Span, gravest};
use spoor_engine::{Fault, builtins};
use spoor_model::spelling::{counted, is_control, visible};

use super::{BAD, BOLD, WARNING};
use crate::arguments::flag_name;
use crate::ci_log;

const PRINTED: usize = 100;

/// A longer line is not quoted: it would fill the screen.
const LINE_BYTES: usize = 500;

pub(crate) fn note(text: &str) {
    // There is nowhere left to report that standard error is closed.
    _ = writeln!(anstream::stderr(), "{}", ci_log::escape(text));
}

pub(crate) fn error(fault: &Fault) {
    unquoted(BAD, "error", &as_flags(&fault.located()), fault.hint.as_deref().map(as_flags));
}

pub(crate) fn warning(fault: &Fault) {
    unquoted(WARNING, "warning", &as_flags(&fault.located()), fault.hint.as_deref().map(as_flags));
}

pub(super) fn unquoted(style: Style, kind: &str, message: &str, hint: Option<String>) {
    let hint =
        hint.map(|hint| format!("\n  {BOLD}hint:{BOLD:#} {}", visible(&hint))).unwrap_or_default();
    note(&format!("{style}{kind}:{style:#} {}{hint}", visible(message)));
}

/// Rewrites option names in a library's message as flags.
fn as_flags(text: &str) -> String {
    let options = builtins().iter().flat_map(|builtin| &builtin.options);
    options.fold(text.into(), |text, option| {
        text.replace(
            &format!("`{}` option", option.name),
            &format!("`--{}` option", flag_name(option.name)),
        )
    })
}

pub(crate) fn diagnostics(program: &Program, diagnostics: &[Diagnostic]) {
    let mut sources = HashMap::new();
    for diagnostic in gravest(diagnostics, PRINTED) {
        let module = program.module(diagnostic.file);
        let name = visible(&module.path.to_string_lossy());
        let (style, kind, color) = match diagnostic.severity {
            Severity::Warning => (WARNING, "warning", Color::Yellow),
            _ => (BAD, "error", Color::Red),
        };
        let Some(range) = quotable(&module.file, diagnostic.span) else {
            let (line, column) = module.file.position(diagnostic.span.start);
            unquoted(
                style,
                kind,
                &format!("{name}:{line}:{column}: {}", diagnostic.message),
                diagnostic.hint.clone(),
            );
            continue;
        };
        let label = Label::new((&name, range.clone()))
            .with_color(color)
            .with_message(visible(diagnostic.hint.as_deref().unwrap_or("here")));
        let mut report = Report::build(ReportKind::Custom(kind, color), (&name, range))
            .with_config(Config::new().with_index_type(IndexType::Byte))
            .with_message(visible(&diagnostic.message))
            .with_label(label);
        for related in &diagnostic.related {
            if let Location::Spec(file, span) = related.location {
                let other = program.module(file);
                report.add_note(visible(&format!(
                    "{}:{}: {}",
                    other.path.display(),
                    other.file.line(span.start),
                    related.message
                )));
            }
        }
        let source = sources
            .entry(diagnostic.file)
            .or_insert_with(|| Source::from(harmless(&module.file.text)));
        let mut text = Vec::new();
        _ = report.finish().write((&name, &*source), &mut text);
        note(String::from_utf8_lossy(&text).trim_end());
    }
    if diagnostics.len() > PRINTED {
        note(&format!("and {}", counted(diagnostics.len() - PRINTED, "more diagnostic")));
    }
}

/// The part of `span` on its first line, if that line is fit to quote.
fn quotable(file: &File, span: Span) -> Option<Range<usize>> {
    let is_break = |c| c == '\n' || c == '\r';
    let start = file.text[..span.start].rfind(is_break).map_or(0, |index| index + 1);
    let end =
        file.text[span.start..].find(is_break).map_or(file.text.len(), |index| span.start + index);
    (1..=LINE_BYTES).contains(&(end - start)).then(|| span.start..span.end.min(end))
}

/// Masks control characters with as many bytes as they had, so that spans stay valid.
fn harmless(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' => masked.push(c),
            _ if is_control(c) => masked.extend(std::iter::repeat_n('?', c.len_utf8())),
            _ => masked.push(c),
        }
    }
    masked
}
