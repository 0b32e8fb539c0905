//! An edit re-runs only what it changed, and gives what a fresh start would.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use spoor_dsl::{check, parse};
use spoor_engine::{
    Assertion, Disk, Engine, Finished, Job, JobKind, Outcome, Run, Scheduler, builtins,
};
use spoor_model::Budget;

const SPEC: &str = r#"traces log = load("log.csv")
traces good = log where F ok without ok
traces bad = log where G !ok
formula why = learn(good, against: bad)
assert good satisfies why
assert log satisfies F a
"#;

const LOG: &str = "case,activity\n1,a\n1,b\n1,ok\n2,a\n3,b\n3,ok\n";

/// Runs jobs at once and notes the costly ones; learners get `learners` for a budget.
#[derive(Default)]
struct Recorder {
    ran: Vec<JobKind>,
    learners: Budget,
}

impl Scheduler for Recorder {
    fn schedule(&mut self, job: Job) -> Option<Finished> {
        self.ran.extend(Some(job.kind).filter(|&kind| kind != JobKind::Compute));
        let is_learner = job.kind == JobKind::Learn;
        Some(job.run(if is_learner { self.learners.clone() } else { Budget::default() }))
    }
}

struct Project {
    folder: tempfile::TempDir,
    engine: Engine,
    last: Option<Run>,
}

impl Project {
    fn new() -> Self {
        let project =
            Self { folder: tempfile::tempdir().unwrap(), engine: Engine::default(), last: None };
        project.write_log(LOG);
        project
    }

    fn write_log(&self, text: &str) {
        fs::write(self.folder.path().join("log.csv"), text).unwrap();
    }

    fn run_on(&self, engine: &Engine, spec: &str, scheduler: &mut dyn Scheduler) -> Run {
        let program = check(&self.folder.path().join("spec.spoor"), parse(spec), &Disk, builtins());
        engine.run(Arc::new(program), scheduler)
    }

    /// The costly jobs that this text needs now.
    fn edit(&mut self, spec: &str) -> Vec<JobKind> {
        let shown = |run: &Run| {
            let summaries: Vec<_> = run.results().map(|(id, _)| run.summary(id)).collect();
            (summaries, run.diagnostics.iter().map(|it| it.span).collect::<Vec<_>>())
        };
        let mut recorder = Recorder::default();
        let run = self.run_on(&self.engine, spec, &mut recorder);
        assert_eq!(
            shown(&run),
            shown(&self.run_on(&Engine::default(), spec, &mut Recorder::default()))
        );
        self.last = Some(run);
        recorder.ran
    }
}

#[test]
fn a_newly_named_attribute_does_not_read_the_log_anew() {
    let mut project = Project::new();
    project.write_log("case,activity,size\n1,a,7\n2,a,1\n");
    let spec = "traces log = load(\"log.csv\")\nassert log satisfies a";
    assert_eq!(project.edit(spec), [JobKind::Read]);
    assert_eq!(project.edit(&format!("{spec} & size > 0")), []);
    let run = project.last.as_ref().unwrap();
    assert_eq!(run.summary(run.results().last().unwrap().0).unwrap(), "✓ 2 of 2 pass");
}

#[test]
fn what_keeps_its_meaning_does_not_run_again() {
    let mut project = Project::new();
    assert_eq!(project.edit(SPEC), [JobKind::Read, JobKind::Learn]);
    for spec in [
        format!("# a comment\n\n{SPEC}"),
        SPEC.replace("why", "reason"),
        SPEC.replace("F a", "F b"),
        SPEC.replace("G !ok", "[] (~ok)"),
        SPEC.lines().rev().map(|line| format!("{line}\n")).collect(),
    ] {
        assert_eq!(project.edit(&spec), [], "{spec}");
    }
}

#[test]
fn a_slip_in_typing_loses_nothing() {
    let mut project = Project::new();
    project.edit(SPEC);
    assert_eq!(project.edit(&SPEC.replace("load(", "load((")), []);
    assert_eq!(project.edit(SPEC), []);
}

#[test]
fn a_changed_input_runs_again() {
    let mut project = Project::new();
    project.edit(SPEC);
    assert_eq!(project.edit(&SPEC.replace("bad)", "bad, seed: 2)")), [JobKind::Learn]);
    assert!(!project.last.as_ref().unwrap().is_stale());
    project.write_log(&format!("{LOG}4,c\n"));
    assert!(project.last.as_ref().unwrap().is_stale());
    assert_eq!(project.edit(SPEC), [JobKind::Read, JobKind::Learn]);
}

#[test]
fn a_cancelled_result_is_not_cached() {
    let mut project = Project::new();
    let mut cancelled = Recorder::default();
    cancelled.learners.cancel();
    project.last = Some(project.run_on(&project.engine, SPEC, &mut cancelled));
    assert_eq!(project.edit(SPEC), [JobKind::Learn]);
}

#[test]
#[cfg(unix)]
fn another_file_of_the_same_size_and_age_is_read() {
    let mut project = Project::new();
    project.edit(SPEC);
    let [log, other] = ["log.csv", "other.csv"].map(|name| project.folder.path().join(name));
    fs::write(&other, LOG.replace("2,a", "2,b")).unwrap();
    let age = log.metadata().unwrap().modified().unwrap();
    fs::File::open(&other).unwrap().set_modified(age).unwrap();
    fs::rename(other, log).unwrap();
    assert_eq!(project.edit(SPEC), [JobKind::Read, JobKind::Learn]);
}

#[test]
fn an_import_that_changes_during_a_run_makes_it_stale() {
    struct ImportEditor(PathBuf);
    impl Scheduler for ImportEditor {
        fn schedule(&mut self, job: Job) -> Option<Finished> {
            fs::write(&self.0, "formula rule = F changed").unwrap();
            Some(job.run(Budget::default()))
        }
    }
    let project = Project::new();
    let import = project.folder.path().join("lib.spoor");
    fs::write(&import, "formula rule = F a").unwrap();
    let spec = format!("import \"lib.spoor\"\n{SPEC}");
    assert!(project.run_on(&project.engine, &spec, &mut ImportEditor(import)).is_stale());
}

#[test]
fn a_checked_rule_follows_its_documentation() {
    let mut project = Project::new();
    for words in ["comes", "occurs"] {
        project.edit(&format!(
            "traces t {{ b }}\n# `p` {words}\nformula has(p) = F p\nassert t satisfies has(a)"
        ));
        let outcome = &project.last.as_ref().unwrap().outcomes[2];
        let Outcome::Assertion(Assertion::Traces(check)) = outcome else { panic!("{outcome:?}") };
        assert_eq!(check.rules[0].rule.english(), format!("a {words}"));
    }
}
