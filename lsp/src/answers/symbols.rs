//! Maps each name in a spec to the symbol that it refers to.

use spoor_dsl::syntax::{
    Attribute, AutomatonLine, AutomatonLineKind, Body, ExprId, ExprKind, Name, Target, TraceLine,
};
use spoor_dsl::{FileId, Function, Meaning, Program, Span, StatementId};

use super::uses::{self, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symbol<'a> {
    Declaration(StatementId),
    Parameter(StatementId, usize),
    /// The name that this `as` gives a step.
    Step(StatementId, ExprId),
    /// The `this` of `this.amount`.
    This,
    State(StatementId, &'a str),
    /// The line of a `traces` block.
    Trace(StatementId, usize),
    Proposition(&'a str),
    Attribute(&'a str),
    /// A string that a formula with parameters reads as a text.
    Text,
    Builtin(Function),
    Option(Function, &'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The occurrence defines the name. A state is defined at the start of each of its edges.
    Definition,
    /// In an expression, where a bare name is looked up.
    Reference,
    /// A reference on the right of a comparison, where a string would be a text.
    Compared,
    /// On either side of the dot in `s.amount`, where no declaration can hide it.
    Field,
    /// In a trace or an edge, where a name is not looked up either.
    Data,
}

impl Role {
    /// Whether the occurrence is a use of the name in an expression.
    pub(super) fn is_read(self) -> bool {
        matches!(self, Self::Reference | Self::Compared | Self::Field)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Occurrence<'a> {
    pub(super) span: Span,
    pub(super) symbol: Symbol<'a>,
    pub(super) role: Role,
}

/// The name at a cursor in the root file.
pub(super) fn at(program: &Program, offset: usize) -> Option<Occurrence<'_>> {
    let all = in_statement(program, program.statement_at(offset)?);
    all.into_iter().rfind(|occurrence| occurrence.span.touches(offset))
}

/// All the names in a file, in order. A statement with a syntax error gives only the name that it
/// declares. An argument appears once for each way in which it is used.
pub(super) fn in_file(program: &Program, file: FileId) -> impl Iterator<Item = Occurrence<'_>> {
    program.statements(file).flat_map(|(id, _)| in_statement(program, id))
}

pub(super) fn in_statement(program: &Program, id: StatementId) -> Vec<Occurrence<'_>> {
    let (statement, mut found) = (program.statement(id), OccurrenceCollector(Vec::new()));
    if let Some(name) = &statement.name {
        found.add(name.span, Symbol::Declaration(id), Role::Definition);
    }
    for (index, parameter) in statement.parameters().iter().enumerate() {
        found.add(parameter.span, Symbol::Parameter(id, index), Role::Definition);
    }
    match &statement.body {
        Body::Known(names) => found.propositions(names),
        Body::Traces(block) => {
            (0..).zip(block.lines()).for_each(|(index, line)| found.trace(id, index, line))
        }
        Body::Automaton(lines) => lines.iter().for_each(|line| found.edge(id, line)),
        _ => found.expressions(program, id),
    }
    found.0.sort_by_key(|occurrence| occurrence.span);
    found.0
}

struct OccurrenceCollector<'a>(Vec<Occurrence<'a>>);

impl<'a> OccurrenceCollector<'a> {
    fn add(&mut self, span: Span, symbol: Symbol<'a>, role: Role) {
        self.0.push(Occurrence { span, symbol, role });
    }

    fn expressions(&mut self, program: &'a Program, id: StatementId) {
        let (exprs, meanings) = (&program.statement(id).exprs, &program.checked(id).meanings);
        let uses = uses::of_expressions(program, id);
        for (index, (expr, &meaning)) in exprs.iter().zip(meanings).enumerate() {
            let (text, span) = match &expr.kind {
                ExprKind::Name(text) | ExprKind::String(text) => (text, expr.span),
                ExprKind::Call(name, _) => (&name.text, name.span),
                ExprKind::As(_, name) => {
                    self.add(name.span, Symbol::Step(id, index), Role::Definition);
                    continue;
                }
                ExprKind::Field(step, attribute) => {
                    if let Meaning::Field(named) = meaning {
                        let symbol = named.map_or(Symbol::This, |named| Symbol::Step(id, named));
                        self.add(step.span, symbol, Role::Field);
                    }
                    self.add(attribute.span, Symbol::Attribute(&attribute.text), Role::Field);
                    continue;
                }
                _ => continue,
            };
            let symbol = match meaning {
                Meaning::Plain | Meaning::Literal | Meaning::Field(_) | Meaning::Naming => continue,
                Meaning::Proposition | Meaning::Attribute => {
                    let is_string = matches!(expr.kind, ExprKind::String(_));
                    self.datum(span, text, is_string, &uses[index]);
                    continue;
                }
                Meaning::Parameter(index) => Symbol::Parameter(id, index),
                Meaning::Declaration(declaration) => Symbol::Declaration(declaration),
                Meaning::Builtin(function) => Symbol::Builtin(function),
            };
            self.add(span, symbol, Role::Reference);
            if let (ExprKind::Call(_, arguments), Meaning::Builtin(function)) =
                (&expr.kind, meaning)
            {
                for name in arguments.iter().filter_map(|argument| argument.name.as_ref()) {
                    self.add(name.span, Symbol::Option(function, &name.text), Role::Data);
                }
            }
        }
    }

    /// Records a word or a string that is not declared, once for each kind of use.
    fn datum(&mut self, span: Span, text: &'a str, is_string: bool, uses: &[Use]) {
        let has = |wanted| uses.contains(&wanted);
        if has(Use::Formula) || uses.is_empty() {
            self.add(span, Symbol::Proposition(text), Role::Reference);
        }
        if has(Use::Compared) && !is_string {
            self.add(span, Symbol::Attribute(text), Role::Compared);
        } else if has(Use::Term) {
            self.add(span, Symbol::Attribute(text), Role::Reference);
        }
        if is_string && (has(Use::Compared) || has(Use::Constant)) {
            self.add(span, Symbol::Text, Role::Reference);
        }
    }

    fn trace(&mut self, id: StatementId, index: usize, line: &'a TraceLine) {
        if let Some(name) = &line.name {
            self.add(name.span, Symbol::Trace(id, index), Role::Definition);
        }
        self.attributes(&line.attributes);
        for step in &line.steps {
            self.propositions(&step.propositions);
            self.attributes(&step.attributes);
        }
    }

    fn edge(&mut self, id: StatementId, line: &'a AutomatonLine) {
        let mut state =
            |name: &'a Name, role| self.add(name.span, Symbol::State(id, &name.text), role);
        match &line.kind {
            AutomatonLineKind::Start(name) => state(name, Role::Data),
            AutomatonLineKind::Clock(_) => {}
            AutomatonLineKind::Symbols(symbols) => {
                symbols.iter().for_each(|it| self.propositions(it))
            }
            AutomatonLineKind::Count { symbol, terms, .. } => {
                self.propositions(symbol);
                terms.iter().flat_map(|(_, symbol)| symbol).for_each(|it| self.propositions(it));
            }
            AutomatonLineKind::Edge { from, target, .. } => {
                state(from, Role::Definition);
                if let Target::State { to, symbol } = target {
                    state(to, Role::Data);
                    self.propositions(symbol.as_deref().unwrap_or_default());
                }
            }
        }
    }

    fn propositions(&mut self, names: &'a [Name]) {
        names
            .iter()
            .for_each(|name| self.add(name.span, Symbol::Proposition(&name.text), Role::Data));
    }

    fn attributes(&mut self, attributes: &'a [Attribute]) {
        for Attribute { name, .. } in attributes {
            self.add(name.span, Symbol::Attribute(&name.text), Role::Data);
        }
    }
}
