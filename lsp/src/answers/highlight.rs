//! Semantic highlighting. Unlike a grammar, it can distinguish a proposition from a declared name.

use spoor_dsl::syntax::{Body, Statement};
use spoor_dsl::{FileId, Function, Keyword, Kind, Program, Span, StepFunction};
use spoor_model::{Binary, Unary};

use super::glossary;
use super::symbols::{self, Occurrence, Role, Symbol};

/// What a piece of text is, for its colour and its icon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Comment,
    Keyword,
    Operator,
    Number,
    String,
    /// A trace set, an automaton, or what a `let` names.
    Data,
    /// A formula or a list of rules.
    Formula,
    /// A built-in, or a formula with parameters.
    Function,
    /// A parameter, an option or a step's name.
    Parameter,
    Proposition,
    Attribute,
    /// A state, or a trace's name.
    Member,
}

pub(crate) struct Highlight {
    pub(crate) span: Span,
    pub(crate) class: Class,
    pub(crate) is_definition: bool,
    pub(crate) is_built_in: bool,
}

impl Class {
    /// The class of the name that a statement declares.
    pub(super) fn of(statement: &Statement) -> Self {
        match statement.keyword {
            Keyword::Traces | Keyword::Automaton | Keyword::Let => Self::Data,
            _ if statement.parameters().is_empty() => Self::Formula,
            _ => Self::Function,
        }
    }
}

/// The highlights of the root file, in order. No highlight spans several lines.
pub(crate) fn highlights(program: &Program) -> Vec<Highlight> {
    let file = &program.root().file;
    let mut names = symbols::in_file(program, FileId::ROOT).peekable();
    let mut statements = file.statements.iter().peekable();
    let highlight = |&(kind, span): &(Kind, Span)| {
        while names.next_if(|name| name.span.start < span.start).is_some() {}
        while statements.next_if(|statement| statement.span.end <= span.start).is_some() {}
        if let Some(name) = names.next_if(|name| name.span == span) {
            return Some(of_name(program, name));
        }
        let in_automaton =
            statements.peek().is_some_and(|it| matches!(it.body, Body::Automaton(_)));
        let in_traces = statements.peek().is_some_and(|it| matches!(it.body, Body::Traces(_)));
        let class = match kind {
            Kind::Name if in_automaton && glossary::edge_word(file.slice(span)).is_some() => {
                Class::Keyword
            }
            _ if kind.arithmetic().is_some() && !in_traces => Class::Operator,
            _ => of_token(kind)?,
        };
        Some(Highlight { span, class, is_definition: false, is_built_in: false })
    };
    file.tokens().iter().filter_map(highlight).collect()
}

fn of_name(program: &Program, Occurrence { span, symbol, role }: Occurrence<'_>) -> Highlight {
    let class = match symbol {
        Symbol::Declaration(id) => Class::of(program.statement(id)),
        Symbol::Builtin(Function::OfStep(StepFunction::Past(_))) | Symbol::This => Class::Keyword,
        Symbol::Builtin(_) => Class::Function,
        Symbol::Parameter(..) | Symbol::Option(..) | Symbol::Step(..) => Class::Parameter,
        Symbol::Text => Class::String,
        Symbol::State(..) | Symbol::Trace(..) => Class::Member,
        Symbol::Proposition(_) => Class::Proposition,
        Symbol::Attribute(_) => Class::Attribute,
    };
    let is_built_in = match symbol {
        Symbol::Declaration(id) => id.file == FileId::PRELUDE,
        _ => matches!(symbol, Symbol::Builtin(_)) && class == Class::Function,
    };
    Highlight { span, class, is_definition: role == Role::Definition, is_built_in }
}

fn of_token(kind: Kind) -> Option<Class> {
    Some(match kind {
        Kind::Comment => Class::Comment,
        Kind::Number => Class::Number,
        Kind::String => Class::String,
        Kind::Unary(Unary::Not)
        | Kind::Binary(Binary::And | Binary::Or | Binary::Implies | Binary::Iff)
        | Kind::Relation(_) => Class::Operator,
        _ if kind.spelling()?.starts_with(char::is_alphabetic) => Class::Keyword,
        _ => return None,
    })
}
