//! The terms that read earlier steps. When evaluated in step order, each term reads a step only
//! once.

use super::frame::Frame;
use super::tree::union;
use super::{FEW_STEPS, Latest, Progress, Running, Search, Value};
use crate::eval::scalar::Scalar;
use crate::eval::total::Total;
use crate::formula::{Bound, Direction, Fold};
use crate::number::Exact;

impl Progress {
    fn new(at: &Search<'_>, value: Option<&Value<'_>>) -> Self {
        let registers = [at.registers.clone()].into_iter().chain(value.map(Value::registers));
        Self { registers: union(registers), ..Self::default() }
    }

    /// Whether the work so far can be reused to evaluate the steps before `end`.
    #[inline]
    fn can_resume(&mut self, frame: &Frame<'_>, end: usize) -> bool {
        let version = frame.version(&self.registers);
        std::mem::replace(&mut self.version, version) == version && self.next <= end
    }
}

impl<'a> Latest<'a> {
    pub(super) fn new(at: Search<'a>, value: Option<Value<'a>>) -> Self {
        Self { progress: Progress::new(&at, value.as_ref()), at, value, found: None }
    }

    pub(super) fn at(&mut self, frame: &mut Frame<'a>, step: usize) -> Option<Scalar<'a>> {
        let end = step + usize::from(self.value.is_none());
        if !self.progress.can_resume(frame, end) {
            (self.progress.next, self.found) = (0, None);
        }
        let mut unseen = std::mem::replace(&mut self.progress.next, end)..end;
        while let Some(at) = self.at.nearest(frame, Direction::Past, unseen.clone()) {
            let value = self.value.as_mut().map(|value| value.at(frame, at));
            if value != Some(None) {
                self.found = Some((at, value.flatten()));
                break;
            }
            unseen.end = at;
        }
        let (at, value) = self.found.clone()?;
        value.or_else(|| Some(Scalar::Number(Exact::seconds(frame.clock[step] - frame.clock[at]))))
    }
}

impl<'a> Running<'a> {
    pub(super) fn new(
        at: Search<'a>,
        fold: Option<(Fold, Value<'a>)>,
        within: Option<Bound>,
    ) -> Self {
        let progress = Progress::new(&at, fold.as_ref().map(|it| &it.1));
        Self { at, fold, within, progress, total: Total::default() }
    }

    pub(super) fn at(&mut self, frame: &mut Frame<'a>, step: usize) -> Option<Exact> {
        let can_resume = self.progress.can_resume(frame, step + 1);
        if !can_resume || step > self.progress.next + FEW_STEPS {
            let start = frame.window(step, Direction::Past, self.within).start;
            if !can_resume || start > self.progress.next {
                self.total.clear();
                self.progress.next = start;
            }
        }
        let mut unseen = std::mem::replace(&mut self.progress.next, step + 1)..step + 1;
        while let Some(at) = self.at.nearest(frame, Direction::Future, unseen.clone()) {
            self.add(frame, at);
            unseen.start = at + 1;
        }
        let fold = self.fold.as_ref().map(|it| it.0);
        if let Some(Bound { measure, high: Some(high), .. }) = self.within {
            self.total.expire(fold, |&at| frame.distance(measure, at, step) > high.into());
        }
        self.total.value(fold)
    }

    #[inline]
    fn add(&mut self, frame: &mut Frame<'a>, step: usize) {
        let (fold, number) = match &mut self.fold {
            Some((fold, value)) => (Some(*fold), value.at(frame, step).and_then(Scalar::number)),
            None => (None, Some(Exact::ZERO)),
        };
        if let Some(number) = number {
            self.total.add(fold, self.within.is_some(), step, number);
        }
    }
}
