//! Sorts statements by their dependencies, and reports circular definitions.

use hashbrown::HashMap;

use crate::{Diagnostic, FileId, Program, StatementId};

/// Returns all statements, each after its dependencies, except within a cycle.
pub(super) fn sort(program: &Program, diagnostics: &mut Vec<Diagnostic>) -> Vec<StatementId> {
    let files = (0..program.modules.len()).map(FileId);
    // For each visited statement, its depth on the current path, or `None` once it is finished.
    let mut depths: HashMap<StatementId, Option<usize>> = HashMap::new();
    let mut order = Vec::new();
    for (start, _) in files.flat_map(|file| program.statements(file)) {
        if depths.try_insert(start, Some(0)).is_err() {
            continue;
        }
        // Each statement on the path, with how many of its dependencies have been visited.
        let mut path = vec![(start, 0)];
        while let Some((id, visited)) = path.last_mut() {
            let Some(&next) = program.checked(*id).dependencies.get(*visited) else {
                depths.insert(*id, None);
                order.push(*id);
                path.pop();
                continue;
            };
            *visited += 1;
            match depths.get(&next) {
                None => {
                    depths.insert(next, Some(path.len()));
                    path.push((next, 0));
                }
                Some(&Some(depth)) => diagnostics.push(circular(program, &path[depth..])),
                Some(None) => {}
            }
        }
    }
    order
}

fn circular(program: &Program, cycle: &[(StatementId, usize)]) -> Diagnostic {
    const SHOWN: usize = 6;
    let first = cycle[0].0;
    let (statement, name) = (program.statement(first), program.name(first));
    let others: Vec<_> =
        cycle[1..].iter().take(SHOWN).map(|&(id, _)| format!("`{}`", program.name(id))).collect();
    let message = match others.len() {
        0 => format!("`{name}` refers to itself"),
        _ => format!(
            "`{name}` refers to itself through {}{}",
            others.join(", "),
            if cycle.len() > SHOWN + 1 { " and more" } else { "" }
        ),
    };
    let span = statement.name.as_ref().map_or(statement.span, |name| name.span);
    Diagnostic::error(span, message)
        .hint(format!("write \"{name}\" for an event of that name"))
        .in_file(first.file)
}
