//! Where the name that `as` gives a step can be used.

use spoor_model::{Binary, limits, spelling};

use crate::syntax::{ExprId, ExprKind, Name, Statement};
use crate::{Diagnostic, Fix, Meaning, Span, nearest};

/// The step that a formula is read at.
const THIS: &str = "this";

/// An index into [`Steps::named`]: the innermost of the names that can be used.
type Scope = Option<usize>;

/// Takes a statement's expressions from the root down.
pub(super) struct Steps<'a> {
    statement: &'a Statement,
    /// By expression. Empty if the statement names no step.
    scopes: Vec<Scope>,
    /// Each `as`, with the scope around it and how many names that has.
    named: Vec<(ExprId, &'a Name, Scope, usize)>,
    /// By expression, whether it is a chain of `&` that has been seen to, and whether that has an `as`.
    chains: Vec<Option<bool>>,
}

impl<'a> Steps<'a> {
    pub(super) fn new(statement: &'a Statement) -> Self {
        let has_names = statement.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::As(..)));
        let count = if has_names { statement.exprs.len() } else { 0 };
        Self { statement, scopes: vec![None; count], named: Vec::new(), chains: vec![None; count] }
    }

    /// Hands the scope of `id` on to its operands. Says whether it is a [`Meaning::Naming`].
    pub(super) fn enter(&mut self, id: ExprId, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let (kind, Some(&scope)) = (&self.statement.exprs[id].kind, self.scopes.get(id)) else {
            return false;
        };
        match (kind, self.chains[id]) {
            (ExprKind::Binary(Binary::And, ..), Some(is_naming)) => is_naming,
            (ExprKind::Binary(Binary::And, ..), None) => {
                self.chain(id, scope, diagnostics) != scope
            }
            (&ExprKind::Binary(Binary::Implies, _, left, right), _) => {
                self.scopes[right] = self.chain(left, scope, diagnostics);
                self.scopes[right] != scope
            }
            _ => {
                kind.operands().into_iter().for_each(|operand| self.scopes[operand] = scope);
                false
            }
        }
    }

    /// Takes the names away from an operand that is evaluated on its own.
    pub(super) fn isolate(&mut self, id: ExprId) {
        if let Some(scope) = self.scopes.get_mut(id) {
            *scope = None;
        }
    }

    /// The meaning of `step.attribute`, which is the expression `id`.
    pub(super) fn field(
        &self,
        id: ExprId,
        step: &Name,
        attribute: &Name,
    ) -> Result<Meaning, Box<Diagnostic>> {
        let outer = |&index: &usize| self.named[index].2;
        let visible = std::iter::successors(self.scopes.get(id).copied().flatten(), outer);
        let mut visible = visible.map(|index| self.named[index]);
        match visible.clone().find(|it| it.1.text == step.text) {
            _ if step.text == THIS => return Ok(Meaning::Field(None)),
            Some((named, ..)) => return Ok(Meaning::Field(Some(named))),
            None => {}
        }
        let (name, span) = (&step.text, step.span.to(attribute.span));
        let error = Diagnostic::error(step.span, format!("no step is named `{name}` here"));
        let is_named = |kind: &ExprKind| matches!(kind, ExprKind::As(_, it) if it.text == *name);
        let is_elsewhere = self.statement.exprs.iter().any(|it| is_named(&it.kind));
        let error = if is_elsewhere {
            let rule = "a name lasts to the end of its chain of `&`, and through a `->` after that";
            error.hint(format!("{rule}: `a as {name} & b -> c`"))
        } else if let Some(near) = nearest(name, visible.by_ref().map(|it| &*it.1.text)) {
            error.suggest(Some(near))
        } else {
            whole_name(error, span, &format!("{name}.{}", attribute.text))
        };
        Err(Box::new(error))
    }

    /// Gives each operand of the chain `id` its scope. The result is the scope after the last.
    fn chain(&mut self, id: ExprId, outer: Scope, diagnostics: &mut Vec<Diagnostic>) -> Scope {
        let (statement, mut scope) = (self.statement, outer);
        let parts = statement.conjuncts(id);
        for &part in &parts {
            self.scopes[part] = scope;
            let ExprKind::As(_, name) = &statement.exprs[part].kind else { continue };
            let depth = scope.map_or(0, |index| self.named[index].3) + 1;
            if name.text == THIS {
                let error = Diagnostic::error(name.span, "`this` always names the current step");
                diagnostics.push(error.hint("choose another name"));
            } else if depth > limits::NESTING {
                let message = format!("this is past the limit of {} named steps", limits::NESTING);
                diagnostics.push(Diagnostic::error(name.span, message));
                break;
            }
            self.named.push((part, name, scope, depth));
            scope = Some(self.named.len() - 1);
        }
        let mut inner = id;
        for _ in 1..parts.len() {
            self.chains[inner] = Some(inner == id && scope != outer);
            inner = statement.exprs[inner].kind.operands()[0];
        }
        scope
    }
}

/// Offers to read the text at `span` as one name.
fn whole_name(error: Diagnostic, span: Span, name: &str) -> Diagnostic {
    let quoted = spelling::quoted(name);
    let hint =
        format!("name a step with `as`, or write {quoted} for an event or attribute of that name");
    error.hint(hint).fix(Fix::replace(span, quoted))
}
