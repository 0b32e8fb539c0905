//! Workflow commands, which GitHub shows as annotations on a spec's lines.

use std::path::{Path, PathBuf};

use spoor_dsl::Severity;

use super::{LocatedDiagnostic, Spec};
use crate::{ci_log, specs};

pub(crate) fn annotations(specs: &[Spec]) -> String {
    let failures = |spec: &Spec| {
        spec.run()
            .map(|run| LocatedDiagnostic::all(&run.program, &run.failures()))
            .unwrap_or_default()
    };
    specs
        .iter()
        .flat_map(|spec| spec.diagnostics().into_iter().chain(failures(spec)))
        .map(|placed| annotation(&placed))
        .collect()
}

fn annotation(placed: &LocatedDiagnostic) -> String {
    let (command, title) = match placed.diagnostic.severity {
        Severity::Error => ("error", "Spoor error"),
        Severity::Failure => ("error", "Spoor assertion failed"),
        Severity::Warning => ("warning", "Spoor warning"),
    };
    let LocatedDiagnostic { start: (line, column), end: (end_line, end_column), .. } = placed;
    // GitHub accepts columns only if the range is within one line.
    let columns = if line == end_line {
        format!(",col={column},endColumn={end_column}")
    } else {
        String::new()
    };
    let file = escape(&in_workspace(&placed.path)).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{command} file={file},line={line},endLine={end_line}{columns},title={title}::{}\n",
        escape(&ci_log::escape(&placed.text()))
    )
}

/// Makes a path relative to the top of the checkout, where GitHub looks for it whatever folder the
/// step runs in. A file outside the checkout gets its absolute path, to avoid any confusion.
fn in_workspace(path: &str) -> String {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").filter(|folder| !folder.is_empty());
    let Some(workspace) = workspace.filter(|_| !specs::is_stdin(path.as_ref())) else {
        return path.into();
    };
    let file = resolved(path.as_ref());
    match file.strip_prefix(resolved(workspace.as_ref())) {
        Ok(inside) => inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        Err(_) => file.to_string_lossy().into(),
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
