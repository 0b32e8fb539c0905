//! The syntax tree. Expressions are stored in a flat list, operands first, so no pass needs
//! recursion.

use std::sync::{Arc, OnceLock};

use spoor_model::automaton::Distribution;
use spoor_model::{Arithmetic, Binary, Nanos, Relation, Unary};

use crate::{Diagnostic, Distance, Keyword, Number, Span, Token, Verb};

/// A parsed spec. Parsing always returns a `File`, even if the text has errors.
#[derive(Debug)]
pub struct File {
    pub text: Arc<str>,
    pub(crate) tokens: OnceLock<Vec<Token>>,
    /// The soft keywords, in order: names that are keywords or operators in their context.
    pub(crate) soft_words: Vec<Token>,
    pub statements: Vec<Statement>,
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) line_starts: Vec<usize>,
}

#[derive(Debug)]
pub struct Statement {
    pub keyword: Keyword,
    pub span: Span,
    /// The declared name. A statement with a syntax error still declares its name.
    pub name: Option<Name>,
    pub body: Body,
    pub exprs: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// The statement has a syntax error.
    Broken,
    /// `traces t = …`, `automaton a = …`, `rules r = …`, `let x = …` or `show …`
    Value(ExprId),
    Formula {
        parameters: Vec<Name>,
        body: ExprId,
        when: Option<ExprId>,
    },
    Traces(TraceBlock),
    Automaton(Vec<AutomatonLine>),
    Assert {
        left: ExprId,
        right: Option<(Verb, ExprId)>,
    },
    Import(Name),
    Known(Vec<Name>),
}

/// A name or a string, with its escapes decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// An index into [`Statement::exprs`].
pub type ExprId = usize;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Name(String),
    String(String),
    Number(Number),
    Constant(bool),
    Last,
    Unary(Unary, Option<Window>, ExprId),
    Binary(Binary, Option<Window>, ExprId, ExprId),
    Compare(Relation, ExprId, ExprId),
    Arithmetic(Arithmetic, ExprId, ExprId),
    /// `s.amount`: a step's name, or `this`, and an attribute.
    Field(Name, Name),
    /// `open as o`
    As(ExprId, Name),
    Where(ExprId, ExprId),
    Without(ExprId, ExprId),
    By(ExprId, ExprId),
    Call(Name, Vec<Argument>),
    List(Vec<ExprId>),
    /// An item of a list that has a name: `failed: 'Failed password'`.
    Labelled(Name, ExprId),
}

/// A bound as it is written: its two ends, of which either can be left out.
pub type Window = [Option<End>; 2];

#[derive(Clone, Copy, Debug)]
pub enum End {
    Distance(Distance),
    /// A name, which has to be a parameter or a `let`.
    Name(ExprId),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: ExprId,
}

/// The lines of a `traces` block, all free of errors. Their trees would take many times the memory
/// of their text, so the lines are parsed again on demand.
#[derive(Clone, Debug)]
pub struct TraceBlock {
    pub(crate) text: Arc<str>,
    /// The span of each line.
    pub spans: Vec<Span>,
    pub(crate) lines: OnceLock<Vec<TraceLine>>,
}

/// One trace of a `traces` block.
#[derive(Clone, Debug)]
pub struct TraceLine {
    pub span: Span,
    pub label: Option<bool>,
    pub name: Option<Name>,
    pub attributes: Box<[Attribute]>,
    /// The steps, without the closing `ends`.
    pub steps: Vec<Step>,
    pub end_gap: Option<Nanos>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub span: Span,
    pub propositions: Vec<Name>,
    pub attributes: Box<[Attribute]>,
    pub gap: Option<Nanos>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Name,
    pub value: String,
}

/// One line of an `automaton` block.
#[derive(Clone, Debug)]
pub struct AutomatonLine {
    pub span: Span,
    pub kind: AutomatonLineKind,
}

#[derive(Clone, Debug)]
pub enum AutomatonLineKind {
    Start(Name),
    /// Each symbol is the propositions of one step.
    Symbols(Vec<Vec<Name>>),
    /// The length of a clock tick.
    Clock(Nanos),
    Edge {
        from: Name,
        target: Target,
        prob: f64,
        wait: Option<Distribution>,
    },
    /// `count symbol == 2 * other + 1 prob 0.99`. Each term is a factor, and a symbol unless it is a number.
    Count {
        symbol: Vec<Name>,
        relation: Relation,
        terms: Vec<(u32, Option<Vec<Name>>)>,
        prob: f64,
    },
}

#[derive(Clone, Debug)]
pub enum Target {
    Ends,
    /// `symbol` is `None` for `on _`.
    State {
        to: Name,
        symbol: Option<Vec<Name>>,
    },
}

impl File {
    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The line and the column, in characters, of a byte offset. Both count from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line(offset);
        (line, self.text[self.line_starts[line - 1]..offset].chars().count() + 1)
    }

    /// The line of a byte offset, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The byte offset at which a line starts. Lines count from 1.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts[line - 1]
    }

    /// The text of a word, string, number or truth value, or of each item in a list of such
    /// literals.
    pub fn literal(&self, statement: &Statement, id: ExprId) -> Option<Vec<String>> {
        let single = |id: ExprId| match &statement.exprs[id].kind {
            ExprKind::Name(text) | ExprKind::String(text) => Some(text.clone()),
            ExprKind::Number(_) | ExprKind::Constant(_) => {
                Some(self.slice(statement.exprs[id].span).split_whitespace().collect())
            }
            _ => None,
        };
        let item = |&id: &ExprId| match &statement.exprs[id].kind {
            ExprKind::Labelled(name, value) => Some(format!("{}={}", name.text, single(*value)?)),
            _ => single(id),
        };
        match &statement.exprs[id].kind {
            ExprKind::List(items) => items.iter().map(item).collect(),
            _ => Some(vec![single(id)?]),
        }
    }

    /// The comment lines directly above a statement, without their `#`.
    pub fn documentation(&self, statement: &Statement) -> Option<String> {
        let above = self.text[..statement.span.start].trim_end_matches([' ', '\t']).lines().rev();
        let mut lines: Vec<_> =
            above.map_while(|line| Some(line.trim().strip_prefix('#')?.trim())).collect();
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join(" "))
    }
}

impl TraceBlock {
    /// The text of each line.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|span| &self.text[span.range()])
    }
}

impl Statement {
    /// The parameters of a `formula`.
    pub fn parameters(&self) -> &[Name] {
        match &self.body {
            Body::Formula { parameters, .. } => parameters,
            _ => &[],
        }
    }

    /// The operands of the chain of `&` at `id`, from left to right. A chain in brackets counts as
    /// one operand. Any other expression is its own only operand.
    pub fn conjuncts(&self, id: ExprId) -> Vec<ExprId> {
        let (mut parts, mut rest) = (Vec::new(), id);
        while let ExprKind::Binary(Binary::And, _, left, right) = self.exprs[rest].kind
            && self.exprs[rest].span.start == self.exprs[id].span.start
        {
            parts.push(right);
            rest = left;
        }
        parts.push(rest);
        parts.reverse();
        parts
    }

    /// The items of the expression `id` if it is a list, or else `id` alone.
    pub fn items(&self, id: ExprId) -> Vec<ExprId> {
        if let ExprKind::List(items) = &self.exprs[id].kind { items.clone() } else { vec![id] }
    }

    /// What a `known` statement lists.
    pub fn known(&self) -> &[Name] {
        if let Body::Known(names) = &self.body { names } else { &[] }
    }
}

impl ExprKind {
    /// The operands, from left to right.
    pub fn operands(&self) -> Vec<ExprId> {
        match *self {
            Self::Name(_)
            | Self::String(_)
            | Self::Number(_)
            | Self::Constant(_)
            | Self::Last
            | Self::Field(..) => Vec::new(),
            Self::Unary(.., a) => self.bound_names().chain([a]).collect(),
            Self::Binary(.., a, b) => {
                [a].into_iter().chain(self.bound_names()).chain([b]).collect()
            }
            Self::Labelled(_, a) | Self::As(a, _) => vec![a],
            Self::Compare(_, a, b)
            | Self::Arithmetic(_, a, b)
            | Self::Where(a, b)
            | Self::Without(a, b)
            | Self::By(a, b) => vec![a, b],
            Self::Call(_, ref arguments) => arguments.iter().map(|it| it.value).collect(),
            Self::List(ref items) => items.clone(),
        }
    }

    /// The names in an operator's bound.
    pub fn bound_names(&self) -> impl Iterator<Item = ExprId> + use<> {
        let window = match *self {
            Self::Unary(_, window, _) | Self::Binary(_, window, ..) => window,
            _ => None,
        };
        let name = |end| if let Some(End::Name(id)) = end { Some(id) } else { None };
        window.into_iter().flatten().filter_map(name)
    }
}
