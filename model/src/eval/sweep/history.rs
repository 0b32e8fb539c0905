//! The terms that look back. Asked at one step after another, each reads a step only once.

use super::frame::Frame;
use super::scalar::Scalar;
use super::tree::union;
use super::{FEW_STEPS, Latest, Progress, Running, Search, Value};
use crate::formula::{Bound, Direction, Fold};
use crate::number::Exact;

impl Progress {
    fn new(at: &Search<'_>, value: Option<&Value<'_>>) -> Self {
        let registers = [at.registers.clone()].into_iter().chain(value.map(Value::registers));
        Self { registers: union(registers), ..Self::default() }
    }

    /// Whether what it has seen is of use for the steps before `end`.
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
        Self { at, fold, within, progress, members: [].into(), count: 0, sum: Exact::ZERO }
    }

    pub(super) fn at(&mut self, frame: &mut Frame<'a>, step: usize) -> Option<Exact> {
        let can_resume = self.progress.can_resume(frame, step + 1);
        if !can_resume || step > self.progress.next + FEW_STEPS {
            let start = frame.window(step, Direction::Past, self.within).start;
            if !can_resume || start > self.progress.next {
                self.members.clear();
                (self.progress.next, self.count, self.sum) = (start, 0, Exact::ZERO);
            }
        }
        let mut unseen = std::mem::replace(&mut self.progress.next, step + 1)..step + 1;
        while let Some(at) = self.at.nearest(frame, Direction::Future, unseen.clone()) {
            self.add(frame, at);
            unseen.start = at + 1;
        }
        if let Some(Bound { measure, high: Some(high), .. }) = self.within {
            while let Some((at, number)) = self.members.front()
                && frame.distance(measure, *at, step) > high.into()
            {
                self.count -= 1;
                if let Some((Fold::Sum | Fold::Mean, _)) = self.fold {
                    self.sum = self.sum.minus(number);
                }
                self.members.pop_front();
            }
        }
        let count = Exact::new(self.count as i128, 0);
        match self.fold {
            None => Some(count),
            Some((Fold::Sum, _)) => Some(self.sum.clone()),
            Some((Fold::Mean, _)) => self.sum.over(&count),
            Some((Fold::Min | Fold::Max, _)) => Some(self.members.front()?.1.clone()),
        }
    }

    #[inline]
    fn add(&mut self, frame: &mut Frame<'a>, step: usize) {
        let (mut number, mut is_kept) = (Exact::ZERO, self.within.is_some());
        if let Some((fold, value)) = &mut self.fold {
            let Some(Scalar::Number(found)) = value.at(frame, step) else { return };
            number = found;
            if let Fold::Min | Fold::Max = fold {
                let is_beaten = |it: &(_, Exact)| (number < it.1) == (*fold == Fold::Min);
                while self.members.back().is_some_and(is_beaten) {
                    self.members.pop_back();
                }
                is_kept |= self.members.is_empty();
            } else {
                self.sum = self.sum.plus(&number);
            }
        }
        self.count += 1;
        if is_kept {
            self.members.push_back((step, number));
        }
    }
}
