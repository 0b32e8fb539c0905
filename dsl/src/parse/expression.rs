//! The grammar of expressions, and of the statements that are made of them.

use std::cell::RefCell;

use chumsky::prelude::*;
use spoor_model::{Binary, Bound, Measure};

use super::atoms::{Rule, checked, listed, name, number, string, word};
use crate::syntax::{Argument, Body, Expr, ExprId, ExprKind};
use crate::{Keyword, Kind, Number, Span, Unit};

/// Collects the expressions of the statement being parsed.
pub(super) type Exprs = RefCell<Vec<Expr>>;

/// Every statement but the two with a block.
pub(super) fn statement<'a>(text: &'a str, exprs: &'a Exprs) -> Rule<'a, Body> {
    let (expr, formula) = expression(text, exprs);
    let keyword = |keyword| just(Kind::Keyword(keyword));
    let named =
        choice([Keyword::Traces, Keyword::Automaton, Keyword::Rules].map(keyword)).then(word(text));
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
        let filter = one_of([Kind::Where, Kind::Without]).then(formula.clone());
        let folded = formula.foldl_with(filter.repeated(), move |traces, (word, test), extra| {
            let kind = if word == Kind::Where { ExprKind::Where } else { ExprKind::Without };
            add(kind(traces, test), extra.span())
        });
        folded.boxed()
    };
    let formula = recursive(|formula| {
        let primary = primary(text, filtered(formula.boxed()), add);
        operators(text, comparison(primary, add), add)
    })
    .boxed();
    (filtered(formula.clone()), formula)
}

/// Stores an expression, and gives its index.
trait Add: Fn(ExprKind, Span) -> ExprId + Copy {}

impl<F: Fn(ExprKind, Span) -> ExprId + Copy> Add for F {}

/// An expression, and its span with any brackets around it.
type Operand = (ExprId, Span);

type Infix = (Binary, Option<Bound>);

/// Operators are read as a flat list and grouped afterwards, so a long chain needs no recursion.
fn operators<'a>(text: &'a str, operand: Rule<'a, ExprId>, add: impl Add + 'a) -> Rule<'a, ExprId> {
    let operator = |is_meant: fn(&Kind) -> bool| {
        let token = any().filter(is_meant);
        let bounded = token.filter(|kind: &Kind| kind.takes_bound()).then(bound(text).or_not());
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
    let chain = term.clone().then(infix.then(term).repeated().collect());
    chain.map(move |(first, rest)| by_precedence(first, rest, add)).boxed()
}

/// Groups a chain of binary operators. `&` and `|` group to the left, and the others to the right.
fn by_precedence(first: Operand, rest: Vec<(Infix, Operand)>, add: impl Add) -> ExprId {
    let join = |right: Operand, (left, (op, bound)): (Operand, Infix)| {
        let span = left.1.to(right.1);
        (add(ExprKind::Binary(op, bound, left.0, right.0), span), span)
    };
    // The operators that still wait for the end of their right side, each with its left side.
    let (mut waiting, mut latest) = (Vec::<(Operand, Infix)>::new(), first);
    for (infix @ (op, _), operand) in rest {
        let level = op.level() + u8::from(!matches!(op, Binary::And | Binary::Or));
        while let Some(tighter) = waiting.pop_if(|(_, (earlier, _))| earlier.level() >= level) {
            latest = join(latest, tighter);
        }
        waiting.push((latest, infix));
        latest = operand;
    }
    waiting.into_iter().rfold(latest, join).0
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
    let leaf = choice((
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
    // The stand-in for a broken group is never looked at: its statement has an error.
    let group = expr
        .delimited_by(just(Kind::OpenParen), just(Kind::CloseParen))
        .recover_with(via_parser(parenthesised().to(0)));
    leaf.map_with(move |kind, extra| add(kind, extra.span()))
        .or(group)
        .labelled("an expression")
        .boxed()
}

/// Skips from a `(` to its partner. Brackets are known to pair up, so this takes linear time.
fn parenthesised<'a>() -> Rule<'a, ()> {
    recursive(|group| {
        let other = none_of([Kind::OpenParen, Kind::CloseParen]).ignored();
        other.or(group).repeated().delimited_by(just(Kind::OpenParen), just(Kind::CloseParen))
    })
    .boxed()
}

fn bound(text: &str) -> Rule<'_, Bound> {
    let ends = number(text).or_not().then_ignore(just(Kind::Range)).then(number(text).or_not());
    let bound = checked(
        ends.delimited_by(just(Kind::OpenBracket), just(Kind::CloseBracket)),
        |(low, high)| {
            let (low, high) = (low.map(distance).transpose()?, high.map(distance).transpose()?);
            let measure = match (low, high) {
                (Some((one, _)), Some((other, _))) if one != other => {
                    return Err(
                        "a bound counts either steps or time: give both ends a unit, or neither",
                    );
                }
                (Some((_, low)), Some((_, high))) if low > high => {
                    return Err("this bound is empty: it starts after it ends");
                }
                _ => low.or(high).map_or(Measure::Steps, |(measure, _)| measure),
            };
            Ok(Some(Bound {
                measure,
                low: low.map_or(0, |(_, low)| low),
                high: high.map(|(_, high)| high),
            }))
        },
    );
    bound
        .map(|bound| bound.unwrap_or(Bound { measure: Measure::Steps, low: 0, high: None }))
        .boxed()
}

fn distance(number: Number) -> Result<(Measure, i64), &'static str> {
    match (number.unit, number.count()) {
        (Unit::Time(_), _) => {
            let nanos = number.nanos()?.try_into().or(Err("a bound is at most 292 years"))?;
            Ok((Measure::Time, nanos))
        }
        (_, Some(steps)) => Ok((Measure::Steps, i64::try_from(steps).unwrap_or(i64::MAX))),
        _ => Err("a bound is a whole number of steps, or a duration such as 1.5h"),
    }
}
