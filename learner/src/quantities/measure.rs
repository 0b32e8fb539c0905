//! Computes a quantity at each step of a trace, in one pass. NaN means no value.

use hashbrown::HashMap;
use spoor_model::{Direction, Fold};

use super::columns::Columns;
use super::links::Link;
use super::quantity::Quantity;
use crate::tuner::{nanos, seconds};

/// One trace of the columns. Its steps count from 0.
#[derive(Clone, Copy)]
struct View<'a> {
    columns: &'a Columns,
    trace: usize,
    start: usize,
}

impl Quantity {
    /// Writes the quantity's values to `out`, which has one entry for each step of the trace.
    pub(crate) fn measure(&self, columns: &Columns, trace: usize, out: &mut [f64]) {
        let view = View { columns, trace, start: columns.steps(trace).start };
        match *self {
            Self::Attribute(_) | Self::Previous { .. } => {
                view.codes(self, out, |_, code| columns.number(code))
            }
            Self::Count { at, key: None, window } => {
                view.sum(window, out, |step| truth(view.holds(at, step)))
            }
            Self::Count { at, key: Some(key), window } => view.count_by(at, key, window, out),
            Self::Total { fold, attribute, at, window } => {
                let value = |step| match view.holds(at, step) {
                    true => columns.number(view.code(attribute, step)),
                    false => f64::NAN,
                };
                view.fold(fold, window, out, value)
            }
            Self::Elapsed => fill(out, |step| seconds(view.time(step))),
            Self::Gap(at) => {
                let mut latest = None;
                fill(out, |step| {
                    let before = latest;
                    latest = view.holds(at, step).then(|| view.time(step)).or(latest);
                    before.map_or(f64::NAN, |before| seconds(view.time(step) - before))
                })
            }
            Self::Wait { direction, to, link } => {
                view.nearest(direction, to, link, out, |here, there| {
                    there.map_or(f64::NAN, |there| {
                        seconds((view.time(here) - view.time(there)).abs())
                    })
                })
            }
            Self::Finds { direction, to, link } => {
                view.nearest(direction, to, link, out, |_, there| truth(there.is_some()))
            }
            Self::Difference(ref sides) => {
                let mut right = vec![0.0; out.len()];
                sides[0].measure(columns, trace, out);
                sides[1].measure(columns, trace, &mut right);
                out.iter_mut().zip(right).for_each(|(left, right)| *left -= right);
            }
            Self::Is { attribute, code } => {
                fill(out, |step| equal(view.code(attribute, step), code))
            }
            Self::Has(attribute) => fill(out, |step| truth(view.code(attribute, step) > 0)),
            Self::Equals(attribute, ref other) => {
                view.codes(other, out, |step, code| equal(view.code(attribute, step), code))
            }
        }
    }
}

impl View<'_> {
    #[inline]
    fn code(self, attribute: usize, step: usize) -> u32 {
        self.columns.code(attribute, self.trace, self.start + step)
    }

    #[inline]
    fn holds(self, mark: Option<usize>, step: usize) -> bool {
        mark.is_none_or(|mark| self.columns.marks[mark].holds[self.start + step])
    }

    #[inline]
    fn time(self, step: usize) -> i64 {
        self.columns.times[self.start + step]
    }

    /// Fills `out` with `value(step, code)`, where `code` is that of the attribute or previous
    /// value that `quantity` names.
    fn codes(self, quantity: &Quantity, out: &mut [f64], value: impl Fn(usize, u32) -> f64) {
        let mut latest = 0;
        match *quantity {
            Quantity::Previous { attribute, at } => fill(out, |step| {
                let (before, code) = (latest, self.code(attribute, step));
                latest = if code > 0 && self.holds(at, step) { code } else { latest };
                value(step, before)
            }),
            Quantity::Attribute(attribute) => {
                fill(out, |step| value(step, self.code(attribute, step)))
            }
            _ => unreachable!("only attributes have codes"),
        }
    }

    /// Slides a time window forward to `step`, and returns the steps that drop out of it. Without a
    /// window, none do.
    fn leaving(
        self,
        window: Option<i64>,
        oldest: &mut usize,
        step: usize,
    ) -> std::ops::Range<usize> {
        let from = *oldest;
        while window.is_some_and(|window| self.time(step) - self.time(*oldest) > window) {
            *oldest += 1;
        }
        from..*oldest
    }

    fn sum(self, window: Option<f64>, out: &mut [f64], value: impl Fn(usize) -> f64) {
        let (window, mut oldest, mut sum) = (window.map(nanos), 0, 0.0);
        fill(out, |step| {
            sum += value(step) - self.leaving(window, &mut oldest, step).map(&value).sum::<f64>();
            sum
        });
    }

    fn fold(self, fold: Fold, window: Option<f64>, out: &mut [f64], value: impl Fn(usize) -> f64) {
        let number = |step| Some(value(step)).filter(|it| !it.is_nan());
        let (mut so_far, mut sum, mut count) = (f64::NAN, 0.0, 0.0);
        match fold {
            Fold::Sum => self.sum(window, out, |step| number(step).unwrap_or(0.0)),
            Fold::Min | Fold::Max => fill(out, |step| {
                let pick = if fold == Fold::Min { f64::min } else { f64::max };
                so_far = pick(so_far, value(step));
                so_far
            }),
            Fold::Mean => fill(out, |step| {
                number(step).into_iter().for_each(|it| (sum, count) = (sum + it, count + 1.0));
                sum / count
            }),
        }
    }

    fn count_by(self, at: Option<usize>, key: usize, window: Option<f64>, out: &mut [f64]) {
        let counted =
            |step| Some(self.code(key, step)).filter(|&it| it > 0 && self.holds(at, step));
        let (window, mut oldest, mut counts) = (window.map(nanos), 0, HashMap::<u32, f64>::new());
        fill(out, |step| {
            counted(step).into_iter().for_each(|code| *counts.entry(code).or_default() += 1.0);
            for code in self.leaving(window, &mut oldest, step).filter_map(counted) {
                *counts.entry(code).or_default() -= 1.0;
            }
            counts.get(&self.code(key, step)).copied().unwrap_or(0.0)
        });
    }

    /// Fills `out` with `value(step, nearest)`, where `nearest` is the nearest step in `direction`
    /// that has the mark `to` and is linked to `step`.
    fn nearest(
        self,
        direction: Direction,
        to: usize,
        link: Option<Link>,
        out: &mut [f64],
        value: impl Fn(usize, Option<usize>) -> f64,
    ) {
        let (mut nearest, mut by_id, last) = (None, HashMap::new(), out.len() - 1);
        for step in (0..=last).map(|it| if direction == Direction::Past { it } else { last - it }) {
            if self.holds(Some(to), step) {
                nearest = Some(step);
                let id = link.map(|link| self.code(link.there, step)).filter(|&id| id > 0);
                by_id.extend(id.map(|id| (id, step)));
            }
            let linked = |link: Link| by_id.get(&self.code(link.here, step)).copied();
            out[step] = value(step, link.map_or(nearest, linked));
        }
    }
}

#[inline]
fn fill(out: &mut [f64], mut value: impl FnMut(usize) -> f64) {
    out.iter_mut().enumerate().for_each(|(step, out)| *out = value(step));
}

#[inline]
fn truth(holds: bool) -> f64 {
    f64::from(u8::from(holds))
}

/// Whether two codes are equal, or NaN if either has no value.
#[inline]
fn equal(a: u32, b: u32) -> f64 {
    if a > 0 && b > 0 { truth(a == b) } else { f64::NAN }
}
