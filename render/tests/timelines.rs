//! Timelines in text.

use spoor_model::rng::Rng;
use spoor_model::testing::{
    random_rich_formula, random_rule, random_traces, random_valued_traces, truth_by_definition,
};
use spoor_model::{Binary, Formula, TraceSet, Unary};
use spoor_render::text_timeline;
use unicode_width::UnicodeWidthStr;

fn response(a: &str, b: &str) -> Formula {
    let answered = Formula::proposition(b).unary(Unary::Eventually);
    Formula::proposition(a).binary(Binary::Implies, &answered).unary(Unary::Always)
}

#[test]
fn timelines_of_short_long_and_empty_traces() {
    let long = [vec!["idle"; 500], vec!["req"], vec!["busy"; 500]].concat();
    let set =
        TraceSet::from_events([vec!["req", "grant", "req", "請求", "a\u{1b}[2J"], long, vec![]]);
    let drawn = set
        .iter()
        .zip([9, 3, 1])
        .map(|(trace, rows)| text_timeline(&response("req", "grant"), trace, 72, rows).join("\n"));
    insta::assert_snapshot!(drawn.collect::<Vec<_>>().join("\n\n"));
}

#[test]
fn the_first_row_is_the_truth_by_definition() {
    let mut rng = Rng::new(1);
    for trace in random_traces(&mut rng, &["a", "b"], 200, &[1, 2, 7, 20]).iter() {
        let formula = random_rich_formula(&mut rng, &["a", "b"], 4);
        let lines = text_timeline(&formula, trace, 1_000, 5);
        let drawn: Vec<_> = lines[2].matches(['●', '·']).map(|cell| cell == "●").collect();
        assert_eq!(drawn, truth_by_definition(&formula, trace), "{formula} on {trace}");
    }
}

#[test]
fn any_rule_with_terms_is_drawn_within_its_width() {
    let mut rng = Rng::new(3);
    for (width, trace) in random_valued_traces(&mut rng, 200, &[0, 1, 5, 40]).iter().enumerate() {
        let formula = random_rule(&mut rng, 3);
        let lines = text_timeline(&formula, trace, width, 12);
        assert_eq!(lines.is_empty(), trace.set().verdicts(&formula).is_err(), "{formula}");
        assert!(lines.iter().all(|line| line.width() <= width), "{lines:#?}");
    }
}

#[test]
fn no_line_is_too_wide_or_acts_on_a_terminal() {
    let names =
        ["請求を受け取りました", "👩‍👩‍👧‍👦❤️", "a\n\u{1b}[2J", "e\u{301}\u{301}", &"x".repeat(300), " "];
    let mut rng = Rng::new(2);
    for (width, trace) in random_traces(&mut rng, &names, 120, &[0, 1, 5, 70]).iter().enumerate() {
        let lines =
            text_timeline(&random_rich_formula(&mut rng, &names, 3), trace, width, width % 7);
        assert!(lines.len() >= 3);
        for line in lines {
            assert!(
                line.width() <= width && !line.contains(char::is_control),
                "{line:?} in {width}"
            );
        }
    }
}
