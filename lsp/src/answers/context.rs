//! Works out what is expected at a cursor, by applying the checker's rules to the tokens before it.

use spoor_dsl::{
    Callee, FileId, Function, Keyword, Kind, Parameter, Program, Sort, StepFunction, Takes, Type,
    Usage,
};
use spoor_model::Binary;

use super::cursor::Cursor;

pub(super) struct Context<'a> {
    /// The innermost call.
    pub(super) call: Option<Call<'a>>,
    /// The expected type of an operand, if only one type makes sense. A number also fits where a
    /// table is expected.
    pub(super) wanted: Option<Type>,
    /// Whether an operand here is read at a step, as in a formula.
    pub(super) is_at_step: bool,
    /// The last `where`, `without` or `by` before the cursor, within the same brackets.
    pub(super) filter: Option<Kind>,
    pub(super) is_bound: bool,
    /// The step names in scope, innermost first, as indices into the cursor's tokens.
    pub(super) steps: Vec<usize>,
}

/// A call whose brackets are around the cursor.
pub(super) struct Call<'a> {
    pub(super) callee: Callee,
    /// How many arguments without a name come before the one at the cursor.
    pub(super) position: usize,
    /// The name of the argument at the cursor.
    pub(super) option: Option<&'a str>,
    /// The names of the named arguments before the cursor.
    pub(super) given: Vec<&'a str>,
    /// Whether the cursor is where the argument, or the value after its name, starts.
    pub(super) at_start: bool,
}

/// One level of nesting: the statement itself, or a bracket that is still open.
#[derive(Default)]
struct Level<'a> {
    call: Option<Call<'a>>,
    /// The expected type of each comma-separated item.
    item: Option<Type>,
    wanted: Option<Type>,
    is_at_step: bool,
    filter: Option<Kind>,
    is_bound: bool,
    scope: Scope,
    /// The token before the opening bracket.
    follows: Option<Kind>,
}

/// The names that `as` has given within one level.
#[derive(Default)]
struct Scope {
    /// The names bound on the left of a `->`.
    implied: Vec<usize>,
    /// The names bound in the current chain of `&`.
    chain: Vec<usize>,
    /// The names bound in a chain whose bracket has just closed. They stay in scope only if a `->`
    /// follows.
    closed: Vec<usize>,
    /// Whether there was a `|` since the last `->`, so that the chain is not the whole left side.
    has_or: bool,
    /// Whether this level has had a `->` or a `<->`, and whether it has had a `&`.
    has_arrow: bool,
    has_and: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(cursor: &Cursor<'a>, program: &Program) -> Self {
        let wanted =
            cursor.declared_type().map(|it| if it == Type::Template { Type::Formula } else { it });
        let is_at_step = matches!(wanted, Some(Type::Formula | Type::Rules));
        let (mut level, mut outer) = (Level { wanted, is_at_step, ..Level::default() }, Vec::new());
        let count = if cursor.in_block() { 0 } else { cursor.before.len() };
        for (index, &(kind, _)) in cursor.before.iter().enumerate().take(count) {
            if kind.closer().is_some() {
                let inner = level.open(cursor, index, program);
                outer.push(std::mem::replace(&mut level, inner));
            } else if let Some(around) = outer.pop_if(|_| kind.is_closer()) {
                let Level { scope, follows, .. } = std::mem::replace(&mut level, around);
                level.scope.close(scope, follows);
            } else {
                level.read(cursor, index, program);
            }
        }
        let Level { wanted, is_at_step, filter, is_bound, .. } = level;
        outer.push(level);
        let steps = outer.iter().flat_map(|it| it.scope.implied.iter().chain(&it.scope.chain));
        let steps = steps.rev().copied().collect();
        let call = outer.into_iter().rev().find_map(|level| level.call);
        Self { call, wanted, is_at_step, filter, is_bound, steps }
    }
}

impl Call<'_> {
    /// The built-in's parameter for the argument at the cursor.
    pub(super) fn parameter(&self) -> Option<&'static Parameter> {
        let Callee::Builtin(builtin) = self.callee else { return None };
        self.option.map_or(builtin.positional.get(self.position), |name| builtin.option(name))
    }
}

impl<'a> Level<'a> {
    /// The level that the bracket at `index` starts.
    fn open(&mut self, cursor: &Cursor<'a>, index: usize, program: &Program) -> Self {
        self.call.iter_mut().for_each(|call| call.at_start = false);
        let (wanted, is_at_step) = (self.wanted, self.is_at_step);
        let follows = cursor.before[..index].last().map(|&(kind, _)| kind);
        let mut inner = Self { item: wanted, wanted, is_at_step, follows, ..Self::default() };
        let declares = index == 2 && cursor.keyword().is_some_and(Keyword::declares);
        match cursor.before[..=index] {
            [.., (Kind::Name, _), (Kind::OpenParen, _)] if !declares => {
                match self.callee(cursor, index, program) {
                    // `O(a)` is an operator and a bracket, as `F(a)` is.
                    Some(Callee::Builtin(it))
                        if matches!(it.function, Function::OfStep(StepFunction::Past(_))) =>
                    {
                        inner.expect(Some(Type::Formula))
                    }
                    Some(callee) => {
                        inner.call = Some(Call {
                            callee,
                            position: 0,
                            option: None,
                            given: Vec::new(),
                            at_start: true,
                        });
                        inner.start_argument();
                        self.is_at_step |=
                            matches!(callee, Callee::Builtin(it) if it.function.is_of_step());
                    }
                    None => {}
                }
            }
            [.., (operator, _), (Kind::OpenBracket, _)] => inner.is_bound = operator.takes_bound(),
            _ => {}
        }
        inner
    }

    /// The function that the name before the bracket at `index` calls.
    fn callee(&self, cursor: &Cursor<'_>, index: usize, program: &Program) -> Option<Callee> {
        let first = self.first_argument(cursor, index, program);
        let usage = Usage { wanted: self.wanted, first, is_at_step: self.is_at_step };
        program.callee(FileId::ROOT, cursor.text(index - 1), usage)
    }

    /// Guesses [`Usage::first`] for the call whose bracket is at `index`, from the first name in
    /// its arguments.
    fn first_argument(&self, cursor: &Cursor<'_>, index: usize, program: &Program) -> Option<Type> {
        let tokens = cursor.tokens_from(cursor.before[index].1.end);
        let mut tokens = tokens.skip_while(|&(kind, _)| kind == Kind::OpenParen);
        let name = cursor.file.slice(tokens.next()?.1);
        let found = match tokens.next() {
            Some((Kind::OpenParen, _)) => {
                let usage = Usage { wanted: Some(Type::Traces), ..Usage::default() };
                match program.builtins.find(name, usage)?.returns {
                    // Outside a formula, such a call is an argument only if `by:` makes it a table.
                    Type::Number if !self.is_at_step => Type::Table,
                    returns => returns,
                }
            }
            _ => declared(name, program)?,
        };
        match found {
            Type::Traces => Some(Type::Traces),
            _ => (found.fits(Type::List) || found == Type::Changes).then_some(Type::List),
        }
    }

    /// Processes the token at `index`, which is not a bracket.
    fn read(&mut self, cursor: &Cursor<'a>, index: usize, program: &Program) {
        let kind = cursor.before[index].0;
        let closed = std::mem::take(&mut self.scope.closed);
        self.call
            .iter_mut()
            .for_each(|call| call.at_start = matches!(kind, Kind::Comma | Kind::Colon));
        match (kind, &mut self.call) {
            (Kind::Comma, Some(call)) => {
                match call.option.take() {
                    Some(option) => call.given.push(option),
                    None => call.position += 1,
                }
                self.start_argument();
            }
            (Kind::Colon, Some(call)) => {
                call.option = Some(cursor.text(index - 1));
                self.start_argument();
            }
            (Kind::Comma, None) => self.expect(self.item),
            (Kind::Verb(_) | Kind::When, _) => self.expect(Some(Type::Formula)),
            (Kind::Where | Kind::Without | Kind::By, _) => {
                self.expect(Some(if kind == Kind::By {
                    Type::Term(Sort::Any)
                } else {
                    Type::Formula
                }));
                self.filter = Some(kind);
            }
            (Kind::Relation(_), _) => self.expect_value(Sort::Any),
            _ if kind.arithmetic().is_some() => self.expect_value(Sort::Number),
            (Kind::Unary(op), _) => self.expect_operand(op.direction().is_some()),
            (Kind::Binary(op), _) => {
                self.scope.join(op, closed);
                self.expect_operand(op.direction().is_some());
            }
            (Kind::Name, _) if index > 0 && cursor.before[index - 1].0 == Kind::As => {
                self.scope.chain.push(index);
            }
            // If no type is expected, an event or an attribute shows that the expression is a
            // formula.
            (Kind::Name | Kind::String, _) if self.wanted.is_none() => {
                let is_called =
                    cursor.before.get(index + 1).is_some_and(|it| it.0 == Kind::OpenParen);
                let name = cursor.text(index);
                self.is_at_step |= !is_called
                    && (!program.declares(name) || declared(name, program) == Some(Type::Formula));
            }
            _ => {}
        }
    }

    fn start_argument(&mut self) {
        let Some(call) = &self.call else { return };
        self.expect(match (call.callee, call.parameter().map(|it| it.takes)) {
            (Callee::Template(_), _) => Some(Type::Formula),
            (_, Some(Takes::Value(of))) => Some(of),
            (_, Some(Takes::Keys)) => Some(Type::Term(Sort::Any)),
            _ => None,
        });
    }

    /// Starts a separate expression, with a new scope.
    fn expect(&mut self, wanted: Option<Type>) {
        self.is_at_step = matches!(wanted, Some(Type::Formula | Type::Rules | Type::Term(_)));
        (self.wanted, self.filter, self.scope) = (wanted, None, Scope::default());
    }

    fn expect_value(&mut self, sort: Sort) {
        self.wanted = Some(if self.is_at_step { Type::Term(sort) } else { Type::Table });
    }

    /// Outside a formula, `&` and `!` can join comparisons of numbers too.
    fn expect_operand(&mut self, is_temporal: bool) {
        self.is_at_step |= is_temporal;
        self.wanted = self.is_at_step.then_some(Type::Formula);
    }
}

impl Scope {
    /// Keeps the names that stay in scope after a bracket closes. `inner` is the bracket's scope,
    /// and `follows` is the token before the bracket.
    fn close(&mut self, inner: Self, follows: Option<Kind>) {
        match follows {
            _ if inner.has_or || inner.has_arrow => {}
            Some(Kind::Name | Kind::Unary(_) | Kind::CloseBracket) => {}
            Some(Kind::Binary(op)) if op.direction().is_some() => {}
            _ if !inner.has_and => self.chain.extend(inner.chain),
            Some(Kind::Binary(Binary::And)) => {}
            _ => self.closed = inner.chain,
        }
    }

    /// Updates the scope for the operator `op`. `closed` holds the names from a bracket just before
    /// `op`.
    fn join(&mut self, op: Binary, closed: Vec<usize>) {
        match op {
            Binary::Or => (self.chain, self.has_or) = (Vec::new(), true),
            Binary::Implies => {
                let names = std::mem::take(&mut self.chain).into_iter().chain(closed);
                self.implied.extend(names.filter(|_| !self.has_or));
                (self.has_or, self.has_arrow) = (false, true);
            }
            Binary::Iff => *self = Self { has_arrow: true, ..Self::default() },
            Binary::And => self.has_and = true,
            Binary::Until | Binary::WeakUntil | Binary::Release | Binary::Since => {}
        }
    }
}

/// The type of the declaration of this name.
pub(super) fn declared(name: &str, program: &Program) -> Option<Type> {
    program.declared_type(program.lookup(FileId::ROOT, name)?)
}
