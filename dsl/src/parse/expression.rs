//! The grammar of expressions, and of the statements that are made of them.

use std::cell::RefCell;

use chumsky::prelude::*;
use spoor_model::{Arithmetic, Binary};

use super::atoms::{Rule, checked, listed, name, number, string, word};
use crate::syntax::{Argument, Body, End, Expr, ExprId, ExprKind, Name, Window};
use crate::{Keyword, Kind, Number, Span, bound_between};

/// Collects the expressions of the statement being parsed.
pub(super) type Exprs = RefCell<Vec<Expr>>;

/// Parses any statement except a `traces` or `automaton` block.
pub(super) fn statement<'a>(text: &'a str, exprs: &'a Exprs) -> Rule<'a, Body> {
    let (expr, formula) = expression(text, exprs);
    let keyword = |keyword| just(Kind::Keyword(keyword));
    let declaring = [Keyword::Traces, Keyword::Automaton, Keyword::Rules, Keyword::Let];
    let named = choice(declaring.map(keyword)).then(word(text));
    let verb = select! { Kind::Verb(verb) => verb }.labelled("a verb such as `satisfies`");
    let names = name(text).separated_by(just(Kind::Comma)).at_least(1).collect();
    choice((
        named.then(just(Kind::Equals)).ignore_then(expr.clone()).map(Body::Value),
        keyword(Keyword::Show).ignore_then(expr.clone()).map(Body::Value),
        keyword(Keyword::Import).ignore_then(string(text)).map(Body::Import),
        keyword(Keyword::Known).ignore_then(names).map(Body::Known),
        (keyword(Keyword::Assert).ignore_then(expr.clone()).then(verb.then(expr).or_not()))
            .map(|(left, right)| Body::Assert { left, right }),
        (keyword(Keyword::Formula).then(word(text)))
            .ignore_then(listed(Kind::OpenParen, word(text), Kind::CloseParen).or_not())
            .then_ignore(just(Kind::Equals))
            .then(formula.clone())
            .then(just(Kind::When).ignore_then(formula).or_not())
            .map(|((parameters, body), when)| Body::Formula {
                parameters: parameters.unwrap_or_default(),
                body,
                when,
            }),
    ))
    .boxed()
}

pub(super) fn bare_formula<'a>(text: &'a str, exprs: &'a Exprs) -> Rule<'a, Body> {
    expression(text, exprs).1.map(Body::Value).boxed()
}

/// The rules `expr` and `formula`.
fn expression<'a>(text: &'a str, exprs: &'a Exprs) -> (Rule<'a, ExprId>, Rule<'a, ExprId>) {
    let add = move |kind: ExprKind, span: Span| {
        let mut exprs = exprs.borrow_mut();
        exprs.push(Expr { kind, span });
        exprs.len() - 1
    };
    let filtered = move |formula: Rule<'a, ExprId>| {
        let filter = one_of([Kind::Where, Kind::Without, Kind::By]).then(formula.clone());
        let folded = formula.foldl_with(filter.repeated(), move |traces, (word, test), extra| {
            let kind = match word {
                Kind::Where => ExprKind::Where,
                Kind::Without => ExprKind::Without,
                _ => ExprKind::By,
            };
            add(kind(traces, test), extra.span())
        });
        folded.boxed()
    };
    let formula = recursive(|formula| {
        let primary = primary(text, filtered(formula.boxed()), add);
        operators(text, comparison(arithmetic(primary, add), add), add)
    })
    .boxed();
    (filtered(formula.clone()), formula)
}

/// Stores an expression and returns its index.
trait Add: Fn(ExprKind, Span) -> ExprId + Copy {}

impl<F: Fn(ExprKind, Span) -> ExprId + Copy> Add for F {}

/// An expression, and its span with any brackets around it.
type Operand = (ExprId, Span);

/// An operand, with the name that `as` gives its step.
type NamedOperand = (Operand, Option<Name>);

type Infix = (Binary, Option<Window>);

/// Operators are read as a flat list and grouped afterwards, so a long chain needs no recursion.
fn operators<'a>(text: &'a str, operand: Rule<'a, ExprId>, add: impl Add + 'a) -> Rule<'a, ExprId> {
    let operator = |is_meant: fn(&Kind) -> bool| {
        let token = any().filter(is_meant);
        let bounded =
            token.filter(|kind: &Kind| kind.takes_bound()).then(bound(text, add).or_not());
        bounded.or(token.map(|kind| (kind, None))).boxed()
    };
    let prefix =
        operator(|kind| matches!(kind, Kind::Unary(_))).map_with(|it, extra| (it, extra.span()));
    let operand = operand.map_with(|id, extra| (id, extra.span()));
    let term =
        prefix.repeated().foldr(operand, move |((kind, bound), start): (_, Span), (a, end)| {
            let Kind::Unary(op) = kind else { unreachable!("only these are prefix") };
            (add(ExprKind::Unary(op, bound, a), start.to(end)), start.to(end))
        });
    let infix = operator(|kind| matches!(kind, Kind::Binary(_))).map(|(kind, bound)| {
        let Kind::Binary(op) = kind else { unreachable!("only these are infix") };
        (op, bound)
    });
    let term = term.then(select! { Kind::As => () }.ignore_then(word(text)).or_not());
    let chain = term.clone().then(infix.then(term).repeated().collect());
    chain.map(move |(first, rest)| by_precedence(first, rest, add)).boxed()
}

/// Groups a chain of binary operators. `&` and `|` group to the left, and the others to the right.
/// `as` binds just tighter than `&`.
fn by_precedence(first: NamedOperand, rest: Vec<(Infix, NamedOperand)>, add: impl Add) -> ExprId {
    // The operators that still wait for the end of their right side, each with its left side.
    type Waiting = Vec<(Operand, Infix)>;
    let join_from = |level: u8, waiting: &mut Waiting, mut right: Operand| {
        while let Some((left, (op, bound))) = waiting.pop_if(|(_, (op, _))| op.level() >= level) {
            let span = left.1.to(right.1);
            right = (add(ExprKind::Binary(op, bound, left.0, right.0), span), span);
        }
        right
    };
    let named = |waiting: &mut Waiting, (operand, name): NamedOperand| {
        let Some(name) = name else { return operand };
        let (operand, start) = join_from(Binary::And.level() + 1, waiting, operand);
        let span = start.to(name.span);
        (add(ExprKind::As(operand, name), span), span)
    };
    let mut waiting = Waiting::new();
    let mut latest = named(&mut waiting, first);
    for (infix @ (op, _), link) in rest {
        let left = join_from(op.level() + u8::from(!op.is_associative()), &mut waiting, latest);
        waiting.push((left, infix));
        latest = named(&mut waiting, link);
    }
    join_from(0, &mut waiting, latest).0
}

/// `*` and `/` bind tighter than `+` and `-`, and all group to the left.
fn arithmetic<'a>(operand: Rule<'a, ExprId>, add: impl Add + 'a) -> Rule<'a, ExprId> {
    let operator = any().filter(|kind: &Kind| kind.arithmetic().is_some());
    let operand = operand.map_with(|id, extra| (id, extra.span()));
    let join = move |left: Operand, op: Arithmetic, right: Operand| {
        let span = left.1.to(right.1);
        (add(ExprKind::Arithmetic(op, left.0, right.0), span), span)
    };
    let chain = operand.clone().then(operator.then(operand).repeated().collect());
    let grouped = chain.map(move |(mut product, rest): (Operand, Vec<(Kind, Operand)>)| {
        let mut sum = None;
        let with =
            |sum: Option<_>, product| sum.map_or(product, |(sum, op)| join(sum, op, product));
        for (op, operand) in rest.into_iter().filter_map(|it| Some((it.0.arithmetic()?, it.1))) {
            (sum, product) = match op.is_tight() {
                true => (sum, join(product, op, operand)),
                false => (Some((with(sum, product), op)), operand),
            };
        }
        with(sum, product).0
    });
    grouped.boxed()
}

fn comparison<'a>(side: Rule<'a, ExprId>, add: impl Add + 'a) -> Rule<'a, ExprId> {
    let relation = select! { Kind::Relation(relation) => relation };
    let sides = side.clone().then(relation.then(side).or_not());
    let compared = sides.map_with(move |(left, rest), extra| match rest {
        Some((relation, right)) => add(ExprKind::Compare(relation, left, right), extra.span()),
        None => left,
    });
    compared.boxed()
}

fn primary<'a>(text: &'a str, expr: Rule<'a, ExprId>, add: impl Add + 'a) -> Rule<'a, ExprId> {
    let argument = word(text).then_ignore(just(Kind::Colon)).or_not().then(expr.clone());
    let arguments = listed(
        Kind::OpenParen,
        argument.map(|(name, value)| Argument { name, value }),
        Kind::CloseParen,
    );
    let call = word(text)
        .then(arguments.recover_with(via_parser(parenthesised().to(Vec::new()))).or_not());
    let label = name(text).then_ignore(just(Kind::Colon));
    let item =
        label.or_not().then(expr.clone()).map_with(move |(label, value), extra| match label {
            Some(label) => add(ExprKind::Labelled(label, value), extra.span()),
            None => value,
        });
    let field = word(text).then_ignore(select! { Kind::Dot => () }).then(name(text));
    let leaf = choice((
        field.map(|(step, attribute)| ExprKind::Field(step, attribute)),
        call.map(|(name, arguments)| match arguments {
            Some(arguments) => ExprKind::Call(name, arguments),
            None => ExprKind::Name(name.text),
        }),
        string(text).map(|name| ExprKind::String(name.text)),
        number(text).map(ExprKind::Number),
        select! {
            Kind::True => ExprKind::Constant(true),
            Kind::False => ExprKind::Constant(false),
            Kind::Last => ExprKind::Last,
        },
        listed(Kind::OpenBracket, item, Kind::CloseBracket).map(ExprKind::List),
    ));
    // The placeholder for a group with an error is never read, because its statement is discarded.
    let group = expr
        .delimited_by(just(Kind::OpenParen), just(Kind::CloseParen))
        .recover_with(via_parser(parenthesised().to(0)));
    leaf.map_with(move |kind, extra| add(kind, extra.span()))
        .or(group)
        .labelled("an expression")
        .boxed()
}

/// Skips from a `(` to the matching `)`. Brackets are known to be balanced, so this takes linear
/// time.
fn parenthesised<'a>() -> Rule<'a, ()> {
    recursive(|group| {
        let other = none_of([Kind::OpenParen, Kind::CloseParen]).ignored();
        other.or(group).repeated().delimited_by(just(Kind::OpenParen), just(Kind::CloseParen))
    })
    .boxed()
}

fn bound<'a>(text: &'a str, add: impl Add + 'a) -> Rule<'a, Window> {
    let name = word(text).map(move |name| add(ExprKind::Name(name.text), name.span));
    let end = number(text).map(Ok).or(name.map(Err)).labelled("a number").or_not();
    let ends = end.clone().then_ignore(just(Kind::Range)).then(end);
    checked(ends.delimited_by(just(Kind::OpenBracket), just(Kind::CloseBracket)), |(low, high)| {
        let end = |end: Result<Number, ExprId>| match end {
            Ok(number) => number.distance().map(End::Distance),
            Err(name) => Ok(End::Name(name)),
        };
        let window = [low.map(end).transpose()?, high.map(end).transpose()?];
        if let [Some(End::Distance(low)), Some(End::Distance(high))] = window {
            bound_between(Some(low), Some(high))?;
        }
        Ok(window)
    })
}
