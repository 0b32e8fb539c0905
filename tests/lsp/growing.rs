//! Results on a log that is being written.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::json;
use spoor_model::rng::Rng;

use crate::editor::{Editor, SPEC};
use crate::live::progress;

const CHECKS: &str = "\
traces log = load(\"log.csv\")
show count(log)
assert log satisfies G(req -> F grant)
assert log satisfies G(grant -> elapsed() <= 1h)
";

/// Adds a case to a log every few milliseconds.
struct Writer(Sender<()>, JoinHandle<usize>);

impl Writer {
    /// Starts writing. `case` returns the lines of the case with a given number, and numbers start
    /// at `first`.
    fn start(path: PathBuf, first: usize, case: fn(usize) -> String) -> Self {
        let (stop, stopped) = channel();
        let write = move || {
            let mut next = first;
            while stopped.recv_timeout(Duration::from_millis(2)) == Err(RecvTimeoutError::Timeout) {
                append(&path, &case(next));
                next += 1;
            }
            next
        };
        Self(stop, thread::spawn(write))
    }

    /// Stops writing, and returns the number of cases in the log.
    fn stop(self) -> usize {
        drop(self.0);
        self.1.join().unwrap()
    }
}

fn append(path: &PathBuf, text: &str) {
    File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

fn log(cases: usize, case: fn(usize) -> String) -> String {
    "case,activity,time\n".to_owned() + &(0..cases).map(case).collect::<String>()
}

fn served(case: usize) -> String {
    format!("{case},req,2024-03-01T09:00:00Z\n{case},grant,2024-03-01T09:00:05Z\n")
}

/// A random case, so that no small formula separates the cases by their numbers.
fn random(case: usize) -> String {
    let (mut rng, side) = (Rng::new(case as u64), ["even", "odd"][case % 2]);
    let events = (0..12).map(|_| rng.pick(&["a", "b", "c", "d"])).chain([side]);
    events.map(|event| format!("{case},{event},2024-03-01T09:00:00Z\n")).collect()
}

impl Editor {
    fn count(&mut self) -> usize {
        self.hint("show count").parse().unwrap_or(0)
    }

    /// Waits until the count has risen a few times, and checks that no result is missing meanwhile.
    fn see_it_grow(&mut self) {
        for _ in 0..3 {
            let before = self.count();
            self.wait_until(|editor| {
                ["traces log", "assert"]
                    .iter()
                    .for_each(|it| assert!(!editor.hint(it).contains('…')));
                editor.count() > before
            });
        }
    }
}

#[test]
fn verdicts_keep_coming_while_the_writer_is_busy() {
    for spec in [CHECKS.into(), CHECKS.replace("log.csv", "*.csv")] {
        let mut editor = Editor::new(&[("log.csv", &log(40_000, served))]);
        let writer = Writer::start(editor.path("log.csv"), 40_000, served);
        editor.open(SPEC, &spec);
        editor.wait_for_status(|status| status["passed"] == 2);
        editor.see_it_grow();
        append(&editor.path("log.csv"), "late,req,2024-03-01T09:00:00Z\n");
        editor.wait_for_status(|status| status["failed"] == 1);
        editor.replace("F grant", "F req");
        editor.wait_for_status(|status| status["passed"] == 2);
        let cases = writer.stop() + 1;
        editor.wait_until(|editor| editor.count() == cases);
        assert_eq!(editor.hint("assert"), format!("✓ {cases} of {cases} pass"));
    }
}

#[test]
fn a_learner_gives_results_meanwhile_and_ends_on_the_whole_log() {
    let spec = format!("{CHECKS}rules found = mine(log)\nassert log satisfies found\n");
    let mut editor = Editor::new(&[("log.csv", &log(10, served))]);
    let writer = Writer::start(editor.path("log.csv"), 10, served);
    editor.open(SPEC, &spec);
    editor.wait_until(|editor| editor.hint("found =").ends_with(" · mining found again"));
    editor.wait_for_status(|status| status["passed"] == 3);
    editor.see_it_grow();
    let cases = writer.stop() + 1;
    append(&editor.path("log.csv"), "late,grant,2024-03-01T09:00:00Z\n");
    editor
        .wait_until(|editor| editor.count() == cases && !editor.hint("found =").ends_with("again"));
    let mut fresh = Editor::with_files(&[("log.csv", &editor.read("log.csv"))], &spec);
    assert_eq!(editor.hinted(), fresh.hinted());
}

const ENDLESS: &str = "\
traces log = load(\"log.csv\")
show count(log)
assert log satisfies F a | F b | F c
traces evens = (log where F even) without even
traces odds = (log where F odd) without odd
formula why = learn(evens, against: odds, noise: 0, minimal: true, timeout: 1h)
";

fn learners_begun(editor: &Editor) -> usize {
    progress(editor, "begin").iter().filter(|it| it["value"]["title"] == "learning why").count()
}

#[test]
fn a_slow_learner_is_not_restarted_and_holds_up_no_verdict() {
    let mut editor = Editor::new(&[("log.csv", &log(600, random))]);
    let writer = Writer::start(editor.path("log.csv"), 600, random);
    editor.open(SPEC, ENDLESS);
    editor.wait_until(|editor| editor.hint("why =").contains("best so far"));
    editor.see_it_grow();
    editor.replace("F a | F b | F c", "F a");
    editor.wait_for_status(|status| status["failed"] == 1);
    editor.see_it_grow();
    assert_eq!(learners_begun(&editor), 1);

    let stop = json!({ "command": "spoor.cancel", "arguments": [{ "uri": editor.uri(SPEC) }] });
    editor.execute(&stop);
    editor.wait_until(|editor| editor.hint("why =").ends_with("cancelled"));
    editor.see_it_grow();
    assert!(editor.hint("why =").ends_with("cancelled"));

    // A longer log that overwrites the file counts as a new log, and not as growth.
    let cases = writer.stop() + 100;
    let mut file = File::options().write(true).open(editor.path("log.csv")).unwrap();
    file.write_all(log(cases, |case| random(case + 7)).as_bytes()).unwrap();
    editor.wait_until(|editor| learners_begun(editor) == 2);
    assert!(editor.hint("why =").starts_with("… learning why"));
}

#[test]
fn standard_input_has_no_data_and_is_no_error() {
    let mut editor = Editor::with(&CHECKS.replace("log.csv", "-"));
    let problems = editor.problems();
    assert!(
        problems.starts_with("warning at ⟨load(\"-\")⟩: standard input has no data"),
        "{problems}"
    );
    assert!(problems.contains("`spoor follow`") && !problems.contains("error"), "{problems}");
    assert_eq!(editor.buffer().status["errors"], 0);
    assert_eq!(editor.hint("assert"), "");
}
