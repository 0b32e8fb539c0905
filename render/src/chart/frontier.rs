//! A chart of accuracy against formula size, for the formulae that the learner found.

use maud::{Markup, html};
use spoor_engine::{Fit, Group};
use spoor_learner::formula::{Candidate, Learned};
use spoor_model::spelling::{counted, percent};

use super::parts::{self, Frame};
use crate::text::round;

const WIDTH: f64 = 400.0;
const FRAME: Frame = Frame { left: 48.0, right: WIDTH - 16.0, top: 26.0, bottom: 170.0 };
const FORMULA_WIDTH: usize = 120;

/// Draws the chart, with a table of the same points. Returns `None` if there is only one point.
pub(crate) fn chart(learned: &Learned) -> Option<Markup> {
    let mut points: Vec<_> = learned.frontier.iter().filter(|&it| *it != learned.best).collect();
    points.push(&learned.best);
    points.sort_by_key(|point| (point.formula.size(), point.confusion.errors()));
    if points.len() < 2 {
        return None;
    }
    let brief = |point: &Candidate| point.formula.brief(point.formula.root(), FORMULA_WIDTH);
    let rate = |group: Group| group.rate().map(percent).unwrap_or_default();
    Some(html! {
        figure.frontier {
            figcaption { b { "Accuracy against size" } " " (caption(&points, learned)) }
            .beside {
                (plot(&points, &learned.best))
                table {
                    thead { tr {
                        th.number { "Size" } th.number { "Accuracy" }
                        th.number { "Positive if" br; "it holds" } th.number { "If not" } th { "Formula" }
                    } }
                    tbody {
                        @for &point in &points {
                            @let (is_best, fit) = (*point == learned.best, Fit::of(&point.confusion));
                            tr {
                                td.number { (point.formula.size()) }
                                td.number { (percent(point.confusion.accuracy())) }
                                td.number { (rate(fit.matching)) }
                                td.number { (rate(fit.rest)) }
                                td { code { (brief(point)) } @if is_best { " " span.tag { "chosen" } } }
                            }
                        }
                    }
                }
            }
        }
    })
}

fn caption(points: &[&Candidate], learned: &Learned) -> String {
    let Group { positives, total } = Fit::of(&learned.best.confusion).all;
    let mut text = format!(
        "The line gives the best accuracy that was found up to each size, on the {} that the \
         formulae were learned from. Giving all cases the commoner label would be {} accurate.",
        counted(total, "case"),
        percent(positives.max(total - positives) as f64 / total as f64),
    );
    if points.iter().any(|point| point.confusion.errors() < learned.best.confusion.errors()) {
        text += " The chosen formula is not the most accurate. The learner prefers the formula \
                 that says most about the labels for its size.";
    }
    text
}

fn plot(points: &[&Candidate], best: &Candidate) -> Markup {
    let largest = points.iter().map(|point| point.formula.size()).fold(2, u64::max);
    let worst = points.iter().map(|point| point.confusion.accuracy()).fold(1.0, f64::min);
    // The gridlines are at whole percentages, counting down from 100.
    let interval = [1, 2, 5, 10]
        .into_iter()
        .find(|&interval| worst * 100.0 >= f64::from(100 - 5 * interval))
        .unwrap_or(25);
    let intervals = (((1.0 - worst) * 100.0 / f64::from(interval)).ceil() as u32).max(1);
    let Frame { left, right, top, bottom } = FRAME;
    let x = |size: u64| {
        round(
            left + 12.0
                + (right - left - 24.0) * size.saturating_sub(1) as f64 / (largest - 1) as f64,
        )
    };
    let y = |accuracy: f64| {
        round(top + (bottom - top) * (1.0 - accuracy) * 100.0 / f64::from(interval * intervals))
    };
    let at = |point: &Candidate| (x(point.formula.size()), y(point.confusion.accuracy()));
    let (first, chosen) = (at(points[0]), at(best));
    // The line never falls, although the chosen formula can be less accurate than a smaller one.
    let stair = |highest: &mut f64, (x, y): (f64, f64)| {
        *highest = highest.min(y);
        Some(format!("H{x}V{highest}"))
    };
    let stairs: String = points.iter().map(|point| at(point)).scan(first.1, stair).collect();
    let content = html! {
        @for share in (0..=intervals).map(|index| f64::from(100 - index * interval) / 100.0) {
            (FRAME.gridline(y(share), &percent(share)))
        }
        @for size in (1..=largest).step_by(largest.div_ceil(12) as usize) {
            (FRAME.tick(x(size), &size.to_string()))
        }
        (FRAME.title("size"))
        path.stairs d={ "M" (first.0) " " (first.1) (stairs) } {}
        circle.ring cx=(chosen.0) cy=(chosen.1) r="8" {}
        text x=(chosen.0) y=(chosen.1 - 13.0) text-anchor="middle" { "chosen" }
        @for point in points {
            circle.point cx=(at(point).0) cy=(at(point).1) r="4" {
                title { (point.formula.brief(point.formula.root(), FORMULA_WIDTH)) }
            }
        }
    };
    let description = "Accuracy against size, as in the table".into();
    parts::chart(WIDTH, FRAME.height(), description, content).inline(None)
}
