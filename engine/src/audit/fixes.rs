//! Quick fixes that resolve a doubt by editing another part of the spec than the doubtful name.

use spoor_dsl::{FileId, Fix, Function, Meaning, Program, Span, StatementId};
use spoor_model::spelling;

use crate::cache::Key;
use crate::store::Store;
use crate::value::Value;

/// Adds `name` to the root file's last `known` statement, or to a new `known` statement above
/// `statement`.
pub(crate) fn make_known(program: &Program, statement: StatementId, name: &str) -> Fix {
    let (file, name) = (&program.root().file, spelling::name(name));
    let listed = file.statements.iter().rev().find_map(|it| it.known().last());
    let (offset, replacement) = match listed {
        Some(last) => (last.span.end, format!(", {name}")),
        None => {
            // Insert above the statement's comment, so that the comment stays with its statement.
            let mut line = program.line(statement);
            let starts = |line| file.line_start(line);
            while line > 1
                && file.text[starts(line - 1)..].trim_start_matches([' ', '\t']).starts_with('#')
            {
                line -= 1;
            }
            let newline = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
            (starts(line), format!("known {name}{newline}"))
        }
    };
    Fix { title: format!("Declare {name} as known"), span: Span::new(offset, offset), replacement }
}

/// Adds `ignore_case: true` to the root file's `load` of the log with this key.
pub(super) fn ignore_case(store: &Store, log: Key) -> Option<Fix> {
    store.program.statements(FileId::ROOT).find_map(|(id, statement)| {
        let is_it = |&expr: &usize| {
            let value = store.slot(id, expr).and_then(|slot| slot.held());
            store.program.checked(id).meanings[expr] == Meaning::Builtin(Function::Load)
                && matches!(value, Some(Value::Traces(traces)) if traces.key == log)
        };
        let call = (0..statement.exprs.len()).find(is_it)?;
        let end = statement.exprs[*statement.exprs[call].kind.operands().last()?].span.end;
        Some(Fix {
            title: "Ignore letter case in this log".into(),
            span: Span::new(end, end),
            replacement: ", ignore_case: true".into(),
        })
    })
}
