//! Warns about names that the data lacks, and about events that a declaration shadows.

use hashbrown::HashSet;
use spoor_dsl::syntax::{Body, ExprKind, Statement};
use spoor_dsl::{
    Diagnostic, FileId, Function, Keyword, Meaning, Program, Span, StatementId, StepFunction, Type,
    Verb, nearest,
};
use spoor_model::spelling;

use crate::audit::{Audit, Data};
use crate::store::{Slot, Store};
use crate::value::Value;

/// The maximum number of warnings about unknown names. More would not help the user.
const UNKNOWN_NAMES: usize = 100;

pub(super) fn warnings(store: &Store, audit: &Audit) -> Vec<Diagnostic> {
    let (program, data) = (&*store.program, &audit.all_data);
    if data.events().next().is_none() || lacks_data(store) {
        return Vec::new();
    }
    let names = Names {
        store,
        data,
        known: &audit.known,
        audited: audit.warnings.iter().map(|it| (it.file, it.span)).collect(),
    };
    let statements = program.statements(FileId::ROOT);
    let about_data = statements.filter(|(_, statement)| !is_pure_reasoning(statement));
    let unknown = about_data.flat_map(|(id, _)| names.unknown(id));
    shadowed_propositions(program, data).chain(unknown.take(UNKNOWN_NAMES)).collect()
}

fn is_pure_reasoning(statement: &Statement) -> bool {
    matches!(
        statement.body,
        Body::Assert { right: Some((Verb::Implies | Verb::Equivalent, _)), .. }
    )
}

/// Whether some data is not loaded. That data could contain any name.
fn lacks_data(store: &Store) -> bool {
    let program = &store.program;
    let own = program.statements(FileId::ROOT).map(|(id, _)| id);
    let imported = program.visible(FileId::ROOT).into_iter();
    let sets = imported.filter(|&id| program.statement(id).keyword == Keyword::Traces);
    own.chain(sets).any(|id| match (&program.statement(id).body, program.statement(id).keyword) {
        (
            Body::Broken | Body::Traces(_) | Body::Automaton(_),
            Keyword::Traces | Keyword::Automaton,
        ) => !store.results.contains_key(&id),
        _ => program.checked(id).meanings.iter().enumerate().any(|(expr, meaning)| {
            *meaning == Meaning::Builtin(Function::Load) && store.slot(id, expr).is_none()
        }),
    })
}

fn shadowed_propositions(program: &Program, data: &Data) -> impl Iterator<Item = Diagnostic> {
    let hiding =
        program.visible(FileId::ROOT).into_iter().filter(|&id| data.has_event(program.name(id)));
    hiding.filter_map(|id| {
        let name = program.statement(id).name.as_ref()?;
        let warning = Diagnostic::warning(
            name.span,
            format!("the declaration `{}` hides a proposition of the data", name.text),
        );
        Some(
            warning.in_file(id.file).hint(format!(
                "rename it, or write \"{}\" in quotes for the proposition",
                name.text
            )),
        )
    })
}

struct Names<'a> {
    store: &'a Store,
    data: &'a Data,
    known: &'a HashSet<String>,
    /// The positions that already have a warning from the audit.
    audited: HashSet<(FileId, Span)>,
}

impl Names<'_> {
    fn unknown(&self, id: StatementId) -> impl Iterator<Item = Diagnostic> {
        let (program, is_sound) = (&self.store.program, self.store.expressions.contains_key(&id));
        let exprs = program.statement(id).exprs.iter().enumerate();
        let is_has =
            |it: &(_, &Meaning)| *it.1 == Meaning::Builtin(Function::OfStep(StepFunction::Has));
        let calls =
            program.statement(id).exprs.iter().zip(&program.checked(id).meanings).filter(is_has);
        // `has(x)` is valid even if the data has no attribute `x`.
        let tested: HashSet<_> = calls.flat_map(|(call, _)| call.kind.operands()).collect();
        let open =
            exprs.filter(move |(_, it)| is_sound && !self.audited.contains(&(id.file, it.span)));
        open.filter_map(move |(index, expr)| {
            match (&expr.kind, program.checked(id).meanings[index]) {
                (ExprKind::Name(name) | ExprKind::String(name), Meaning::Proposition) => {
                    // A template argument that was used as an attribute or a text has an empty
                    // slot.
                    let is_event = !matches!(self.store.slot(id, index), Some(Slot::Empty));
                    (is_event && self.lacks_event(name))
                        .then(|| self.unknown_proposition(id, name, expr.span))
                }
                _ if tested.contains(&index) => None,
                (ExprKind::Name(name) | ExprKind::String(name), Meaning::Attribute) => {
                    self.unknown_attribute(name, expr.span)
                }
                (ExprKind::Field(_, name), _) if !self.audited.contains(&(id.file, name.span)) => {
                    self.unknown_attribute(&name.text, name.span)
                }
                (
                    ExprKind::Name(_),
                    Meaning::Declaration(StatementId { file: FileId(1..), .. }),
                )
                | (_, Meaning::Builtin(Function::LoadRules)) => {
                    self.foreign_name(&self.store.value(self.store.slot(id, index)?)?, expr.span)
                }
                _ => None,
            }
        })
    }

    fn lacks_event(&self, name: &str) -> bool {
        !self.known.contains(name) && !self.data.has_event(name)
    }

    fn unknown_proposition(&self, id: StatementId, name: &str, span: Span) -> Diagnostic {
        let (program, spelt) = (&self.store.program, spelling::name(name));
        let warning = Diagnostic::warning(span, format!("no trace has the proposition `{spelt}`"));
        if self.data.has_attribute(name) {
            return warning.hint("there is an attribute of that name: compare it with a value");
        }
        let is_formula = |&other: &StatementId| {
            let declared = program.declared_type(other);
            other != id && matches!(declared, Some(Type::Formula | Type::Rules))
        };
        let formulae = program.visible(FileId::ROOT).into_iter().filter(is_formula);
        let near = nearest(name, self.data.events())
            .map(|near| program.spell(near))
            .or_else(|| nearest(name, formulae.map(|id| program.name(id))).map(Into::into));
        let hint =
            format!("it is false at every step. If that is as it should be, add `known {spelt}`");
        warning.hint(hint).suggest(near).fix(crate::audit::make_known(program, id, name))
    }

    fn unknown_attribute(&self, name: &str, span: Span) -> Option<Diagnostic> {
        (!self.known.contains(name) && !self.data.has_attribute(name)).then(|| {
            let near = nearest(name, self.data.attributes()).map(|it| self.store.program.spell(it));
            Diagnostic::warning(
                span,
                format!("no trace has the attribute `{}`", spelling::name(name)),
            )
            .hint("the comparison is false at every step")
            .suggest(near)
        })
    }

    /// Warns about the first unknown proposition in formulae that come from another file.
    fn foreign_name(&self, value: &Value, span: Span) -> Option<Diagnostic> {
        let mut names = value.rules().iter().flat_map(|rule| rule.formula.propositions());
        let name = names.find(|name| self.lacks_event(name))?;
        let warning = Diagnostic::warning(
            span,
            format!("this names the proposition `{}`, which no trace has", spelling::name(name)),
        );
        let near = nearest(name, self.data.events());
        Some(
            warning.maybe_hint(near.map(|near| format!("the data has `{}`", spelling::name(near)))),
        )
    }
}
