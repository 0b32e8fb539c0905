//! Finds how each expression is used. An argument is used wherever its parameter occurs, so the
//! same word can be an event in one call and an attribute in another.

use std::collections::HashSet;

use spoor_dsl::syntax::{ExprId, ExprKind};
use spoor_dsl::{FileId, Meaning, Program, StatementId, Takes, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Formula,
    Term,
    /// The right side of a comparison: a term, in which a string is a text.
    Compared,
    /// A pattern, a date or an end of a bound.
    Constant,
}

/// How the enclosing expression uses an expression.
#[derive(Clone, Copy)]
enum UseSite {
    Used(Use),
    /// The expression is the argument at this index in a call of a formula with parameters.
    Passed(StatementId, usize),
}

/// For each expression of statement `id`, the ways in which it is used. Only names and strings have
/// uses.
pub(super) fn of_expressions(program: &Program, id: StatementId) -> Vec<Vec<Use>> {
    let is_datum = |meaning: &Meaning| matches!(meaning, Meaning::Proposition | Meaning::Attribute);
    let sites = sites(program, id).into_iter().zip(&program.checked(id).meanings);
    sites
        .map(|(site, meaning)| if is_datum(meaning) { follow(program, site) } else { Vec::new() })
        .collect()
}

/// Whether a parameter takes a term or a list of terms.
pub(super) fn takes_terms(takes: Takes) -> bool {
    matches!(takes, Takes::Value(Type::Term(_)) | Takes::Keys)
}

/// The uses that `site` leads to, through any number of calls.
fn follow(program: &Program, site: UseSite) -> Vec<Use> {
    let (mut uses, mut pending, mut seen) = (Vec::new(), vec![site], HashSet::new());
    while let Some(site) = pending.pop() {
        match site {
            UseSite::Used(used) => uses.push(used),
            // Declare's templates take only formulae, and a list of rules calls them thousands of times.
            UseSite::Passed(id, _) if id.file == FileId::PRELUDE => uses.push(Use::Formula),
            UseSite::Passed(id, index) if seen.insert((id, index)) => {
                let all = sites(program, id).into_iter().zip(&program.checked(id).meanings);
                pending.extend(all.filter(|it| *it.1 == Meaning::Parameter(index)).map(|it| it.0));
            }
            UseSite::Passed(..) => {}
        }
    }
    uses
}

fn sites(program: &Program, id: StatementId) -> Vec<UseSite> {
    let statement = program.statement(id);
    let mut sites = vec![UseSite::Used(Use::Formula); statement.exprs.len()];
    for (expr, meaning) in statement.exprs.iter().zip(&program.checked(id).meanings) {
        // Each key in a list is used in the same way as a single key.
        let mut set = |operand: ExprId, used| {
            statement.items(operand).into_iter().for_each(|it| sites[it] = UseSite::Used(used))
        };
        expr.kind.bound_names().for_each(|end| set(end, Use::Constant));
        match (&expr.kind, *meaning) {
            (&ExprKind::Compare(_, left, right), _) => {
                set(left, Use::Term);
                set(right, Use::Compared);
            }
            (&ExprKind::Arithmetic(_, left, right), _) => {
                [left, right].into_iter().for_each(|it| set(it, Use::Term))
            }
            (&ExprKind::By(_, keys), _) => set(keys, Use::Term),
            (ExprKind::Call(_, arguments), Meaning::Builtin(function)) => {
                for (parameter, argument) in program.builtins.get(function).bind(arguments) {
                    match parameter.takes {
                        takes if takes_terms(takes) => set(argument, Use::Term),
                        Takes::Quoted | Takes::Distance => set(argument, Use::Constant),
                        _ => {}
                    }
                }
            }
            (ExprKind::Call(_, arguments), Meaning::Declaration(template)) => {
                for (index, argument) in arguments.iter().enumerate() {
                    sites[argument.value] = UseSite::Passed(template, index);
                }
            }
            _ => {}
        }
    }
    sites
}
