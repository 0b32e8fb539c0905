//! Finds the followed assertions whose pass would be meaningless, by running the spec on each log's
//! sample.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use hashbrown::HashMap;
use spoor_dsl::{Program, StatementId};
use spoor_formats::Topic as Question;
use spoor_model::spelling::name;
use spoor_model::{Formula, TraceSet};

use super::log::LiveLog;
use super::message::{Halt, Outbox, Topic};
use super::plan::{FollowedRule, LogPlan};
use super::routes::{Route, loads_under};
use crate::cache::Key;
use crate::engine::Engine;
use crate::fault::Fault;
use crate::job::{Inline, Scheduler};
use crate::run::{Part, Run};
use crate::traces::Traces;
use crate::value::Value;

/// The pause after an audit, as a multiple of the time that the audit took.
const PAUSE: u32 = 20;

pub(super) struct Auditor {
    engine: Engine,
    /// The followed assertions, and the traces that replace each of their `load` calls.
    part: Part,
    /// The latest run. Holding it keeps the learned rules cached.
    pub(super) run: Run,
    /// Why each unchecked assertion is not checked.
    doubts: BTreeMap<StatementId, UncheckedCause>,
    /// The number of audits so far, and the earliest time for the next audit.
    count: u64,
    next: Instant,
}

struct UncheckedCause {
    cause: Fault,
    is_reported: bool,
    /// Whether the cause is permanent, so that no later line of the log can remove it.
    is_final: bool,
}

impl Auditor {
    /// Runs the assertions of the `routes` on empty logs, in order to build their formulae.
    pub(super) fn new(
        program: Arc<Program>,
        routes: &[Route],
        scheduler: &mut dyn Scheduler,
    ) -> Result<Self, Halt> {
        let (engine, empty) =
            (Engine::default(), Traces::new(Key::of("a followed log"), TraceSet::default()));
        let mut part = Part {
            only: Some(routes.iter().map(|it| it.assertion).collect()),
            given: routes.iter().map(|it| (it.load, empty.clone())).collect(),
            ..Part::default()
        };
        let run = engine.run_part(program, &part, scheduler);
        Halt::on_errors(&run.diagnostics)?;
        // Read a log that rules are learned from only once, even if its files change later.
        for site in loads_under(&run.program, routes.iter().flat_map(Route::formulae).collect()) {
            if let Some(Value::Traces(traces)) = run.expression(site.0, site.1) {
                part.given.insert(site, traces);
            }
        }
        Ok(Self { engine, part, run, doubts: BTreeMap::new(), count: 0, next: Instant::now() })
    }

    pub(super) fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    pub(super) fn doubt(&self, id: StatementId) -> Option<&Fault> {
        self.doubts.get(&id).map(|doubt| &doubt.cause)
    }

    /// Records and reports that an assertion cannot be checked at all.
    pub(super) fn mark_uncheckable(&mut self, id: StatementId, cause: Fault, outbox: &mut Outbox) {
        let mut doubt = UncheckedCause { cause, is_reported: false, is_final: true };
        doubt.report(id, outbox);
        self.doubts.insert(id, doubt);
    }

    /// Runs the spec on the samples, if any sample has changed. A doubt is reported at once, unless
    /// it is only about something that has not yet appeared in the log.
    pub(super) fn audit(
        &mut self,
        logs: &mut [(LogPlan, LiveLog)],
        outbox: &mut Outbox,
    ) -> Result<(), Halt> {
        if !logs.iter().any(|(_, log)| log.is_unaudited) {
            return Ok(());
        }
        let (started, mut evident) = (Instant::now(), HashMap::new());
        self.count += 1;
        for (index, (plan, log)) in logs.iter_mut().enumerate() {
            log.require_times().map_err(|fault| plan.error(&self.run.program, &fault))?;
            let (key, mut sample) =
                (Key::of(("sample", index, self.count)), log.sample_log.clone());
            evident.extend(
                plan.rules.iter().filter_map(|it| Some((it.assertion, late_attribute(it, log)?))),
            );
            // Once events have been checked, an ambiguous number does not stop following. It only
            // marks the assertions that read it as not checked.
            if outbox.totals.events > 0 {
                let traces = Traces::read(key, sample.clone());
                let question = |rule: &FollowedRule| {
                    Some((rule.assertion, rule.formulae().find_map(|it| traces.require(it).err())?))
                };
                evident.extend(plan.rules.iter().filter_map(question));
                sample.dismiss(|topic| matches!(topic, Question::Numbers(_)));
            }
            let traces = Traces::read(key, sample);
            self.part.given.extend(plan.sites.iter().map(|&site| (site, traces.clone())));
            log.is_unaudited = false;
        }
        self.run =
            self.engine.run_part(Arc::clone(&self.run.program), &self.part, &mut Inline::default());
        Halt::on_errors(&self.run.diagnostics)?;
        for &id in self.part.only.iter().flatten() {
            let of_run = self.run.doubt(id).map(|it| {
                (Fault::new(it.cause()).maybe_hint(it.warning.hint.clone()), !it.rests_on_absence)
            });
            match (self.doubts.remove(&id), evident.remove(&id).zip(Some(true)).or(of_run)) {
                (Some(old), _) if old.is_final => _ = self.doubts.insert(id, old),
                (old, Some((cause, is_evident))) => {
                    let is_reported =
                        old.is_some_and(|it| it.is_reported && it.cause.message == cause.message);
                    let doubt = self.doubts.entry(id).or_insert(UncheckedCause {
                        cause,
                        is_reported,
                        is_final: false,
                    });
                    if is_evident {
                        doubt.report(id, outbox);
                    }
                }
                (_, None) => {}
            }
        }
        self.next = Instant::now() + PAUSE * started.elapsed();
        Ok(())
    }
}

impl UncheckedCause {
    fn report(&mut self, id: StatementId, outbox: &mut Outbox) {
        if !std::mem::replace(&mut self.is_reported, true) {
            let message = format!("not checked: {}", self.cause.message);
            outbox.notice(Topic::NotChecked, Some(id), Fault { message, ..self.cause.clone() });
        }
    }
}

/// The error for a rule that reads a case attribute which some case gave only after its first row.
fn late_attribute(rule: &FollowedRule, log: &LiveLog) -> Option<Fault> {
    let attributes = log.monitor.signature.attributes().enumerate();
    let mut late = attributes.filter(|it| log.progress.came_late.contains(&it.0)).map(|it| it.1);
    let attribute = name(
        late.find(|&it| rule.formulae().flat_map(Formula::attributes).any(|read| read == it))?,
    );
    let text = format!(
        "a case gives its `{attribute}` only after its first row, so earlier steps were checked without it"
    );
    Some(Fault::new(text).hint("`spoor run` reads a case's attributes from any of its rows"))
}
