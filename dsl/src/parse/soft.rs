//! Soft keywords. Each is an operator only where a name would be a syntax error.

use spoor_model::{Binary, Unary};

use crate::{Keyword, Kind, Token};

/// Finds the soft keywords in a statement, as its tokens arrive.
#[derive(Default)]
pub(super) struct SoftKeywordMarker {
    /// The number of tokens that have been processed.
    done: usize,
    follows_operand: bool,
    pub(super) marked: Vec<Token>,
}

impl SoftKeywordMarker {
    /// Changes the kind of each unprocessed name in `tokens` that is used as an operator.
    pub(super) fn mark(&mut self, text: &str, tokens: &mut [Token]) {
        for at in self.done..tokens.len() {
            let operator = match self.follows_operand {
                true => infix(text, tokens[at]),
                false => prefix(text, &tokens[at..]),
            };
            if let Some(kind) = operator {
                tokens[at].0 = kind;
                self.marked.push(tokens[at]);
            }
            let is_keyword = at == 0 && Keyword::unreserved(word(text, tokens[0])).is_some();
            self.follows_operand =
                tokens[at].0.ends_operand() && !is_keyword && !ends_bound(&tokens[..=at]);
        }
        self.done = tokens.len();
    }
}

/// Whether the last token closes a bound.
pub(super) fn ends_bound(tokens: &[Token]) -> bool {
    matches!(
        tokens,
        [.., (Kind::Range, _), (Kind::CloseBracket, _)]
            | [.., (Kind::Range, _), _, (Kind::CloseBracket, _)]
    )
}

fn word(text: &str, (kind, span): Token) -> &str {
    if kind == Kind::Name { &text[span.range()] } else { "" }
}

fn infix(text: &str, token: Token) -> Option<Kind> {
    let word = word(text, token);
    [Kind::Binary(Binary::Since), Kind::As, Kind::By]
        .into_iter()
        .find(|it| it.spelling() == Some(word))
}

/// The past operator that starts `tokens`, if any. `O(a)` stays a call, since a file may declare a
/// formula named `O`.
fn prefix(text: &str, tokens: &[Token]) -> Option<Kind> {
    let op = Unary::PAST.into_iter().find(|op| op.symbol() == word(text, tokens[0]))?;
    let starts_operand = |&(kind, _): &Token| {
        kind.starts_formula() || matches!(kind, Kind::Number | Kind::Minus | Kind::OpenBracket)
    };
    let is_operator = match *tokens.get(1)? {
        (Kind::OpenParen | Kind::Minus, _) => false,
        (Kind::OpenBracket, _) => op.takes_bound(),
        next if infix(text, next).is_some() => !tokens.get(2).is_some_and(starts_operand),
        next => starts_operand(&next),
    };
    is_operator.then_some(Kind::Unary(op))
}
