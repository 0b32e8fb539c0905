//! Formulae and traces from text, for tests that must not depend on the language's parser.

use spoor_model::spelling::UNITS;
use spoor_model::{
    Arena, Binary, Bound, Comparison, Decimal, Formula, Literal, Measure, Node, NodeId, Relation,
    TraceInfo, TraceSet, TraceSetBuilder, Unary,
};

/// Prefix notation, with spaces between the words: `G -> req F[..1h] & grant load>5`.
pub(crate) fn formula(text: &str) -> Formula {
    let (mut arena, mut operands) = (Arena::new(), Vec::<NodeId>::new());
    for word in text.split_whitespace().rev() {
        let node = operator(word).map(|_| operands.pop().expect("an operand"));
        operands.push(arena.add(node));
    }
    assert_eq!(operands.len(), 1, "`{text}` is not one formula");
    arena.extract(operands[0])
}

/// One trace, such as `req load=7; busy grant +90m; ends +1h`.
pub(crate) fn trace(text: &str) -> TraceSet {
    let (mut builder, mut info) = (TraceSetBuilder::new(), TraceInfo::default());
    for step in text.split(';') {
        let words = || step.split_whitespace();
        let gap = words().find_map(|word| word.strip_prefix('+')).map(amount);
        if words().next() == Some("ends") {
            info.end_gap = gap;
            continue;
        }
        let symbol = builder.symbol_of(words().filter(|word| !word.contains(['+', '='])));
        let pairs = words().filter_map(|word| word.split_once('='));
        let attributes: Vec<_> =
            pairs.map(|(name, value)| builder.attribute(name, value)).collect();
        builder.step(symbol, gap, 0, &attributes);
    }
    builder.end_trace(info, &[]);
    builder.build()
}

fn operator(word: &str) -> Node {
    let unary = Unary::LTL.into_iter().find(|op| op.symbol() == word);
    let binary = Binary::LTL.into_iter().find(|op| op.symbol() == word);
    match (word, word.split_once('[')) {
        ("true", _) => Node::True,
        ("false", _) => Node::False,
        ("last", _) => Node::Last,
        (_, Some(("F", rest))) => Node::UnaryWithin(Unary::Eventually, bound(rest), 0),
        (_, Some(("G", rest))) => Node::UnaryWithin(Unary::Always, bound(rest), 0),
        (_, Some((_, rest))) => Node::BinaryWithin(Binary::Until, bound(rest), 0, 0),
        _ => (unary.map(|op| Node::Unary(op, 0)))
            .or(binary.map(|op| Node::Binary(op, 0, 0)))
            .or_else(|| comparison(word))
            .unwrap_or_else(|| Node::Proposition(word.into())),
    }
}

fn comparison(word: &str) -> Option<Node> {
    let present = Relation::ALL.into_iter().filter(|relation| word.contains(relation.symbol()));
    let relation = present.max_by_key(|relation| relation.symbol().len())?;
    let (attribute, value) = word.split_once(relation.symbol())?;
    let literal =
        Decimal::parse(value).map_or_else(|| Literal::Text(value.into()), Literal::Number);
    Some(Node::Comparison(Comparison { attribute: attribute.into(), relation, literal }.into()))
}

fn bound(text: &str) -> Bound {
    let (low, high) = text.trim_end_matches(']').split_once("..").expect("two ends");
    let measure = if text.contains(char::is_alphabetic) { Measure::Time } else { Measure::Steps };
    let end = |text: &str| (!text.is_empty()).then(|| amount(text) as i64);
    Bound { measure, low: end(low).unwrap_or(0), high: end(high) }
}

fn amount(text: &str) -> i128 {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = UNITS.iter().find(|(name, _)| *name == &text[digits.len()..]);
    digits.parse::<i128>().expect("a whole number") * unit.map_or(1, |unit| unit.1)
}
