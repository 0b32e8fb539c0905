//! The tokens of the language.

use spoor_model::{Arithmetic, Binary, Relation, Unary};

use crate::Span;

pub type Token = (Kind, Span);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    String,
    Number,
    Keyword(Keyword),
    Verb(Verb),
    Where,
    Without,
    /// A soft keyword, like `as`, `Y`, `O`, `H` and `S`: it is a name wherever a name is allowed.
    By,
    As,
    When,
    After,
    Ends,
    True,
    False,
    Last,
    Underscore,
    Unary(Unary),
    /// `->` is also the arrow of an edge.
    Binary(Binary),
    Relation(Relation),
    Equals,
    Comma,
    Colon,
    Semicolon,
    Range,
    Plus,
    Minus,
    Star,
    Slash,
    Dot,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comment,
    Newline,
    /// Text for which the lexer has reported an error.
    Invalid,
}

/// A keyword that starts a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Traces,
    Automaton,
    Formula,
    Rules,
    Assert,
    Show,
    Import,
    Known,
    Let,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Satisfies,
    Violates,
    Implies,
    Equivalent,
}

impl Keyword {
    pub const ALL: [Self; 9] = [
        Self::Traces,
        Self::Automaton,
        Self::Formula,
        Self::Rules,
        Self::Assert,
        Self::Show,
        Self::Import,
        Self::Known,
        Self::Let,
    ];

    /// These keywords are ordinary names except at the start of a statement.
    const UNRESERVED: [Self; 2] = [Self::Known, Self::Let];

    pub fn word(self) -> &'static str {
        match self {
            Self::Traces => "traces",
            Self::Automaton => "automaton",
            Self::Formula => "formula",
            Self::Rules => "rules",
            Self::Assert => "assert",
            Self::Show => "show",
            Self::Import => "import",
            Self::Known => "known",
            Self::Let => "let",
        }
    }

    /// Whether a statement with this keyword declares a name.
    pub fn declares(self) -> bool {
        matches!(self, Self::Traces | Self::Automaton | Self::Formula | Self::Rules | Self::Let)
    }

    /// The keyword in [`Self::UNRESERVED`] that is spelt `word`.
    pub(crate) fn unreserved(word: &str) -> Option<Self> {
        Self::UNRESERVED.into_iter().find(|keyword| keyword.word() == word)
    }
}

impl Verb {
    pub const ALL: [Self; 4] = [Self::Satisfies, Self::Violates, Self::Implies, Self::Equivalent];

    pub fn word(self) -> &'static str {
        match self {
            Self::Satisfies => "satisfies",
            Self::Violates => "violates",
            Self::Implies => "implies",
            Self::Equivalent => "equivalent",
        }
    }
}

impl Kind {
    /// All the reserved words and punctuation.
    pub(crate) fn fixed() -> impl Iterator<Item = Self> {
        use Kind::{
            After, CloseBrace, CloseBracket, CloseParen, Colon, Comma, Ends, Equals, False, Last,
            Minus, OpenBrace, OpenBracket, OpenParen, Plus, Range, Semicolon, True, Underscore,
            When, Where, Without,
        };
        [
            Where, Without, When, After, Ends, True, False, Last, Underscore, Equals, Comma, Colon,
            Semicolon, Range, Plus, Minus,
        ]
        .into_iter()
        .chain([OpenParen, CloseParen, OpenBracket, CloseBracket, OpenBrace, CloseBrace])
        .chain([Self::Star, Self::Slash, Self::Dot])
        .chain(
            Keyword::ALL
                .into_iter()
                .filter(|it| !Keyword::UNRESERVED.contains(it))
                .map(Self::Keyword),
        )
        .chain(Verb::ALL.map(Self::Verb))
        .chain(Unary::LTL.map(Self::Unary))
        .chain(Binary::LTL.map(Self::Binary))
        .chain(Relation::ALL.map(Self::Relation))
    }

    /// The token's fixed spelling, or an empty string if its text varies.
    pub fn text(self) -> &'static str {
        self.spelling().unwrap_or_default()
    }

    /// The token's fixed spelling, or `None` if its text varies.
    pub fn spelling(self) -> Option<&'static str> {
        Some(match self {
            Self::Name
            | Self::String
            | Self::Number
            | Self::Comment
            | Self::Newline
            | Self::Invalid => return None,
            Self::Keyword(keyword) => keyword.word(),
            Self::Verb(verb) => verb.word(),
            Self::Unary(op) => op.symbol(),
            Self::Binary(op) => op.symbol(),
            Self::Relation(relation) => relation.symbol(),
            Self::Where => "where",
            Self::Without => "without",
            Self::By => "by",
            Self::As => "as",
            Self::When => "when",
            Self::After => "after",
            Self::Ends => "ends",
            Self::True => "true",
            Self::False => "false",
            Self::Last => "last",
            Self::Underscore => "_",
            Self::Equals => "=",
            Self::Comma => ",",
            Self::Colon => ":",
            Self::Semicolon => ";",
            Self::Range => "..",
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Star => "*",
            Self::Slash => "/",
            Self::Dot => ".",
            Self::OpenParen => "(",
            Self::CloseParen => ")",
            Self::OpenBracket => "[",
            Self::CloseBracket => "]",
            Self::OpenBrace => "{",
            Self::CloseBrace => "}",
        })
    }

    /// The closing bracket that matches this opening bracket.
    pub fn closer(self) -> Option<Self> {
        match self {
            Self::OpenParen => Some(Self::CloseParen),
            Self::OpenBracket => Some(Self::CloseBracket),
            Self::OpenBrace => Some(Self::CloseBrace),
            _ => None,
        }
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace)
    }

    /// Whether the token goes between two operands, so that a line break after it is ignored.
    pub fn is_infix(self) -> bool {
        use Kind::{Binary, By, Comma, Equals, Relation, Verb, When, Where, Without};
        matches!(
            self,
            Binary(_) | Relation(_) | Verb(_) | Where | Without | By | When | Equals | Comma
        ) || self.arithmetic().is_some()
    }

    pub fn arithmetic(self) -> Option<Arithmetic> {
        Arithmetic::ALL.into_iter().find(|op| self.spelling() == Some(op.symbol()))
    }

    /// Whether an infix operator can follow this token. A `]` that closes a bound is an exception,
    /// which callers must check.
    pub fn ends_operand(self) -> bool {
        use Kind::{False, Last, Name, Number, String, True};
        matches!(self, Name | String | Number | True | False | Last) || self.is_closer()
    }

    pub(crate) fn starts_formula(self) -> bool {
        use Kind::{False, Last, Name, OpenParen, String, True, Unary};
        matches!(self, Name | String | True | False | Last | Unary(_) | OpenParen)
    }

    /// Whether a `[` after this token opens a bound.
    pub fn takes_bound(self) -> bool {
        match self {
            Self::Unary(op) => op.takes_bound(),
            Self::Binary(op) => op.takes_bound(),
            _ => false,
        }
    }
}
