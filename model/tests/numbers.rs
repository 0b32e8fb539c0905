//! Comparisons on numbers, against integer arithmetic.

use spoor_model::rng::Rng;
use spoor_model::{Comparison, Decimal, Literal, Relation};

/// A number of thousandths, in one of its spellings.
fn spell(thousandths: i128, rng: &mut Rng) -> String {
    let (sign, size) = (if thousandths < 0 { "-" } else { "" }, thousandths.unsigned_abs());
    match rng.below(3) {
        0 => format!("{sign}{}.{:03}", size / 1000, size % 1000),
        1 => format!("{sign}00{size}e-3"),
        _ => format!("{sign}{}.{:03}000", size / 1000, size % 1000),
    }
}

#[test]
fn numbers_compare_exactly_however_close_they_are() {
    let mut rng = Rng::new(1);
    for _ in 0..20_000 {
        let base = (1i128 << rng.below(120)) * rng.pick(&[-1, 0, 1]);
        let [left, right] = [(); 2].map(|()| base + rng.below(5) as i128 - 2);
        let (value, written) = (spell(left, &mut rng), spell(right, &mut rng));
        let number = Decimal::parse(&written).unwrap();
        assert_eq!(Decimal::parse(&number.to_string()).as_ref(), Some(&number));
        let relation = rng.pick(&Relation::ALL);
        let test = Comparison { attribute: "x".into(), relation, literal: Literal::Number(number) };
        assert_eq!(test.accepts(&value), relation.accepts(left.cmp(&right)), "{value}: {test}");
    }
}

#[test]
fn words_and_vast_exponents_are_no_numbers() {
    for text in
        ["", ".", "inf", "-Infinity", "NaN", "1e999", "1e-999999999", "1_000", "0x10", "1 2"]
    {
        assert_eq!(Decimal::parse(text), None, "{text}");
    }
    for (text, plain) in [(".5", "0.5"), ("5.", "5"), ("+1E3", "1000"), ("-0.0", "0")] {
        assert_eq!(Decimal::parse(text).unwrap().to_string(), plain);
    }
}
