//! Turns the parser's errors into readable diagnostics, with a guess at what was meant.

use chumsky::error::{RichPattern, RichReason};
use spoor_model::spelling::visible;
use spoor_model::{Binary, Unary};

use super::atoms::ParseError;
use crate::{Diagnostic, Keyword, Kind, Span, Token, Verb, nearest};

/// Describes a parse error. `tokens` holds the statement, or the line of a block, that failed to
/// parse.
pub(super) fn describe(
    text: &str,
    tokens: &[Token],
    in_block: bool,
    mistake: &ParseError<'_>,
) -> Diagnostic {
    if let RichReason::Custom(message) = mistake.reason() {
        return Diagnostic::error(*mistake.span(), message.clone());
    }
    let at = match mistake.found() {
        Some(_) => tokens.partition_point(|(_, span)| span.start < mistake.span().start),
        None => tokens.len(),
    };
    let site = ErrorSite { text, tokens, at, in_block };
    let (span, found) = match tokens.get(at) {
        Some(&(_, span)) => (span, shown(text, span)),
        None => {
            (tokens.last().map_or(*mistake.span(), |(_, span)| *span), "the end of the line".into())
        }
    };
    let expected = expected(mistake);
    let message = match expected.split_last() {
        None => format!("unexpected {found}"),
        Some((only, [])) => format!("expected {only}, found {found}"),
        Some((last, others)) => format!("expected {} or {last}, found {found}", others.join(", ")),
    };
    site.guess(Diagnostic::error(span, message))
}

/// The error for a line that does not start with a keyword.
pub(super) fn no_statement(text: &str, tokens: &[Token]) -> Diagnostic {
    let (kind, span) = tokens[0];
    let error =
        Diagnostic::error(span, format!("expected a statement, found {}", shown(text, span)));
    let error = error.hint(
        "a statement starts with traces, formula, automaton, rules, let, assert, show, known or import",
    );
    match kind {
        Kind::Name => error.suggest(nearest(&text[span.range()], Keyword::ALL.map(Keyword::word))),
        _ if kind.is_infix() => {
            error.hint("to go on with a statement, put the operator at the end of the line before")
        }
        Kind::OpenBrace => error.hint("put the `{` on the line of its `traces` or `automaton`"),
        _ => error,
    }
}

/// Quotes the text at `span` for a message, in backticks and shortened.
pub(crate) fn shown(text: &str, span: Span) -> String {
    let token = &text[span.range()];
    let cut = token.char_indices().nth(40).map_or(token.len(), |(index, _)| index);
    format!("`{}{}`", visible(&token[..cut]), if cut < token.len() { "…" } else { "" })
}

/// The tokens that the parser expected, except those that could follow almost anything.
fn expected(mistake: &ParseError<'_>) -> Vec<String> {
    let mut words = Vec::new();
    for pattern in mistake.expected() {
        let word = match pattern {
            RichPattern::Label(label) => label.to_string(),
            RichPattern::EndOfInput => "the end of the line".into(),
            RichPattern::Token(kind) => match **kind {
                Kind::Binary(Binary::Iff) => "an operator".into(),
                Kind::Binary(Binary::And | Binary::Or)
                | Kind::Where
                | Kind::Without
                | Kind::By
                | Kind::When
                | Kind::OpenBracket => continue,
                Kind::OpenParen | Kind::Keyword(_) | Kind::Ends | Kind::Minus => continue,
                kind => format!("`{}`", kind.spelling().unwrap_or("a name")),
            },
            _ => continue,
        };
        if !words.contains(&word) {
            words.push(word);
        }
    }
    if words.iter().any(|word| word == "an operator") {
        words.retain(|word| word != "`->`" && word != "`:`");
    }
    if words.iter().any(|word| word == "an expression" || word == "a step") {
        words.retain(|word| word != "a name");
    }
    words.sort_by_key(|word| (word.starts_with("the "), word.starts_with('`'), word.clone()));
    words
}

/// The tokens of a statement, and the index of the token at which parsing failed.
struct ErrorSite<'a> {
    text: &'a str,
    tokens: &'a [Token],
    at: usize,
    in_block: bool,
}

impl ErrorSite<'_> {
    /// The kind and text of the token that is `distance` tokens before the failing token.
    fn back(&self, distance: usize) -> Option<(Kind, &str)> {
        let &(kind, span) = self.tokens.get(self.at.checked_sub(distance)?)?;
        Some((kind, &self.text[span.range()]))
    }

    fn guess(&self, error: Diagnostic) -> Diagnostic {
        let is_word = |text: &str| text.starts_with(char::is_alphabetic);
        let starts_operand = self.back(0).is_some_and(|(kind, _)| kind.starts_formula());
        let after_header = self.at == 2
            && matches!(self.back(2), Some((Kind::Keyword(keyword), _)) if keyword.declares());
        if let Some((Kind::Name, word)) =
            self.back(1).filter(|_| starts_operand && !self.in_block && !after_header)
            && let Some(operator) = meant_operator(word)
        {
            let error = Diagnostic::error(
                self.tokens[self.at - 1].1,
                format!("`{word}` is a name, not an operator"),
            );
            return error.suggest(Some(operator));
        }
        if let [
            ..,
            (op, _),
            (Kind::OpenBracket, open),
            (Kind::Number, low),
            (Kind::Comma, _),
            (Kind::Number, high),
            (Kind::CloseBracket, close),
        ] = self.tokens[..self.at]
            && op.takes_bound()
        {
            let bound = format!("[{}..{}]", &self.text[low.range()], &self.text[high.range()]);
            let error = Diagnostic::error(open.to(close), "a bound has `..` between its ends");
            return error.suggest(Some(bound));
        }
        match (self.back(1), self.back(0)) {
            _ if after_header => error,
            (Some((Kind::Keyword(Keyword::Import), _)), _) => {
                error.hint("write `import \"other.spoor\"`")
            }
            (_, None | Some((Kind::Number, _)))
                if self.tokens[0].0 == Kind::Keyword(Keyword::Known) =>
            {
                error.hint("list names and values: `known timeout, \"Audit finding\"`")
            }
            (Some((Kind::Semicolon, _)), None) => {
                error.hint("a trace takes one line, and its last step has no `;`")
            }
            (_, Some((Kind::Comma, _))) if self.in_block => {
                error.hint("`;` parts steps, and `{a, b}` is one step with two propositions")
            }
            (Some((Kind::Name | Kind::String, _)), Some((Kind::Comma, _)))
            | (_, Some((Kind::OpenBrace, _)))
                if self.lists_steps_to_drop() =>
            {
                error.hint("to drop several events, join them with `|`: `without a | b`")
            }
            (_, Some((Kind::Number, _))) if self.in_block && self.at == 0 => {
                error.hint("put a name like this in quotes")
            }
            (Some((Kind::Number, _)), Some((Kind::Name, word)))
                if format!("1{word}").parse::<crate::Number>().is_ok() =>
            {
                error.hint("a unit follows its number with no space")
            }
            (Some((Kind::Name, _)), Some((Kind::Equals, _))) if self.at > 2 => {
                error.hint("`==` compares, and `:` gives an option its value")
            }
            (Some((Kind::Name, _)), Some((Kind::Minus, _))) => {
                error.hint("put a name with a `-` in quotes")
            }
            (_, Some((Kind::Dot | Kind::Star | Kind::Slash, _)))
                if self.back(1).is_some_and(|it| it.0 == Kind::Name) =>
            {
                error
                    .hint("put a name with other characters than letters, digits and `_` in quotes")
            }
            (Some((Kind::Minus, _)), Some((Kind::Name | Kind::OpenParen, _))) if !self.in_block => {
                error.hint("to negate a term, subtract it from 0")
            }
            (Some((Kind::As, _)), _) => error.hint("give the step a name: `open as o`"),
            (Some((Kind::OpenBracket | Kind::Number, _)), _) if self.follows_bounded_operator() => {
                error.hint("a bound looks like `[..5]`, `[2..5]` or `[1h..]`")
            }
            (_, Some((Kind::Relation(_), _)))
                if matches!(self.back(2), Some((Kind::Relation(_), _))) =>
            {
                error.hint("join two comparisons with `&`")
            }
            (_, Some((Kind::Name, word))) if !self.in_block => match meant_infix(word) {
                Some(operator) => error.suggest(Some(operator)),
                None => error.maybe_hint(self.two_names()),
            },
            (_, Some((Kind::Name, _))) => error.maybe_hint(self.two_names()),
            (Some((Kind::Keyword(keyword), _)), Some((_, word)))
                if keyword.declares() && is_word(word) =>
            {
                error.hint(format!("`{word}` is reserved: choose another name"))
            }
            (before, Some((kind, word)))
                if is_word(word) && !kind.starts_formula() | self.in_block =>
            {
                let wants_name = before.is_none_or(|(kind, _)| {
                    !matches!(kind, Kind::Name | Kind::String) && !kind.is_closer()
                });
                error.maybe_hint(wants_name.then(|| {
                    format!("`{word}` is reserved: write \"{word}\" for an event of that name")
                }))
            }
            (Some((Kind::Unary(op), _)), _) if op != Unary::Not => error.hint(format!(
                "`{0}` needs an operand; write \"{0}\" for an event of that name",
                op.symbol()
            )),
            _ => error,
        }
    }

    fn two_names(&self) -> Option<&'static str> {
        // A name after a number is a word of an edge, as in `prob 1 wait`.
        let is_word = matches!(self.back(2), Some((Kind::Number, _)));
        (matches!(self.back(1), Some((Kind::Name, _))) && !is_word)
            .then_some("put a name with spaces in quotes")
    }

    /// Whether there are only names and `(` between a `without` and the failing token.
    fn lists_steps_to_drop(&self) -> bool {
        let mut before = self.tokens[..self.at].iter().rev().map(|&(kind, _)| kind);
        before.find(|kind| !matches!(kind, Kind::Name | Kind::String | Kind::OpenParen))
            == Some(Kind::Without)
    }

    fn follows_bounded_operator(&self) -> bool {
        let is_bound = |distance| {
            matches!(self.back(distance), Some((Kind::OpenBracket, _)))
                && self.back(distance + 1).is_some_and(|(kind, _)| kind.takes_bound())
        };
        (1..=4).any(is_bound)
    }
}

/// The prefix operators that the user may have meant by a name before an operand.
pub(crate) fn meant_operator(word: &str) -> Option<String> {
    let operator = match word.to_lowercase().as_str() {
        _ if word.chars().all(|c| "XNFG".contains(c)) => {
            return Some(word.chars().map(String::from).collect::<Vec<_>>().join(" "));
        }
        "not" => "!",
        "g" | "always" | "globally" => "G",
        "f" | "eventually" | "finally" => "F",
        "x" | "next" => "X",
        "wx" => "N",
        "once" => "O",
        "historically" => "H",
        "yesterday" | "previously" => "Y",
        _ => return None,
    };
    Some(operator.into())
}

fn meant_infix(word: &str) -> Option<&'static str> {
    match word.to_lowercase().as_str() {
        "and" => Some("&"),
        "or" => Some("|"),
        "until" | "u" => Some("U"),
        "since" => Some("S"),
        "release" | "v" => Some("R"),
        "iff" => Some("<->"),
        "satisfy" => Some("satisfies"),
        "imply" => Some("implies"),
        _ => {
            nearest(word, Verb::ALL.map(Verb::word).into_iter().chain(["where", "without", "when"]))
        }
    }
}
