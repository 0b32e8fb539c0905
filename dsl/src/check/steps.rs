//! The scopes of the names that `as` gives to steps.

use spoor_model::{Binary, limits, spelling};

use crate::syntax::{ExprId, ExprKind, Name, Statement};
use crate::{Diagnostic, Fix, Meaning, Span, nearest};

/// The name of the step at which a formula is evaluated.
const THIS: &str = "this";

/// The innermost name in scope, as an index into [`Steps::named`].
type Scope = Option<usize>;

/// Tracks the step names in scope while a statement's expressions are visited top-down.
pub(super) struct Steps<'a> {
    statement: &'a Statement,
    /// The scope of each expression. The list is empty if the statement names no step.
    scopes: Vec<Scope>,
    /// Each `as`, with its name, its enclosing scope and its nesting depth.
    named: Vec<(ExprId, &'a Name, Scope, usize)>,
    /// For each `&` whose chain has been processed, whether it is the root of a chain with an `as`.
    chains: Vec<Option<bool>>,
}

impl<'a> Steps<'a> {
    pub(super) fn new(statement: &'a Statement) -> Self {
        let has_names = statement.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::As(..)));
        let count = if has_names { statement.exprs.len() } else { 0 };
        Self { statement, scopes: vec![None; count], named: Vec::new(), chains: vec![None; count] }
    }

    /// Passes the scope of `id` down to its operands. Returns whether `id` is a
    /// [`Meaning::Naming`].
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

    /// Clears the scope of an operand that is evaluated on its own.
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

    /// Sets the scope of each operand of the chain `id`, and returns the scope after the last
    /// operand.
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

/// Adds a fix that quotes the text at `span`, so that it is read as one name.
fn whole_name(error: Diagnostic, span: Span, name: &str) -> Diagnostic {
    let quoted = spelling::quoted(name);
    let hint =
        format!("name a step with `as`, or write {quoted} for an event or attribute of that name");
    error.hint(hint).fix(Fix::replace(span, quoted))
}
