//! A closed pipe, a full disk, a change under `--watch`, Ctrl-C and other signals all end cleanly.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::thread::sleep;
use std::time::Duration;

use spoor_model::rng::Rng;

use crate::sandbox::{CommandOutput, Sandbox};

fn many_traces() -> Sandbox {
    let rows: String = (0..50_000).map(|case| format!("c{case},a\nc{case},b\n")).collect();
    Sandbox::with(&[("log.csv", &format!("case,activity\n{rows}"))])
}

fn interrupt(sandbox: &Sandbox, child: Child) -> CommandOutput {
    sandbox.run(&format!("kill -INT {}", child.id())).ends_with(0);
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_closed_pipe_is_no_error() {
    let ran = many_traces().run("spoor convert log.csv --to xes | head -n 1").ends_with(0);
    assert_eq!(ran.stderr, "");
}

#[test]
fn a_full_disk_is_an_error_that_says_so() {
    let sandbox = many_traces();
    for line in ["convert log.csv --to csv", "stats log.csv", "man", "completions bash"] {
        sandbox.run(&format!("spoor {line} > /dev/full")).ends_with(2).says("space");
    }
}

#[test]
fn a_failed_write_keeps_the_old_file_and_leaves_no_draft() {
    let sandbox = many_traces();
    sandbox.write("out.xes", "old");
    sandbox
        .run("trap '' XFSZ; ulimit -f 64; spoor convert log.csv out.xes")
        .ends_with(2)
        .says("out.xes");
    assert_eq!(sandbox.read("out.xes"), "old");
    assert_eq!(sandbox.files(), ["log.csv", "out.xes"]);
}

/// Sends `signal` to a conversion while it writes. `launcher` is the command that starts it.
fn signal_while_writing(sandbox: &Sandbox, launcher: &str, signal: &str) -> ExitStatus {
    let is_writing = || {
        let mut entries = std::fs::read_dir(sandbox.path("")).unwrap().flatten();
        entries.any(|entry| {
            entry.file_name().to_string_lossy().starts_with(".tmp")
                && entry.metadata().is_ok_and(|draft| draft.len() > 0)
        })
    };
    // On a busy machine the write can finish before it is noticed, so the test tries again.
    for _ in 0..20 {
        sandbox.write("out.xes", "old");
        let line = format!("exec {launcher} spoor convert log.csv out.xes");
        let mut child = sandbox.command(&line).spawn().unwrap();
        while !is_writing() && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(1));
        }
        if is_writing() {
            sandbox.run(&format!("kill -{signal} {}", child.id())).ends_with(0);
        }
        let was_in_time = sandbox.read("out.xes") == "old";
        let status = child.wait().unwrap();
        if was_in_time {
            return status;
        }
    }
    panic!("no signal arrived while the file was being written");
}

#[test]
fn a_signal_keeps_the_old_file_and_leaves_no_draft() {
    let sandbox = many_traces();
    for (signal, ending) in
        [("TERM", (Some(15), None)), ("HUP", (Some(1), None)), ("INT", (None, Some(130)))]
    {
        let status = signal_while_writing(&sandbox, "env --default-signal", signal);
        assert_eq!((status.signal(), status.code()), ending);
        assert_eq!(sandbox.read("out.xes"), "old");
        assert_eq!(sandbox.files(), ["log.csv", "out.xes"]);
    }
}

#[test]
fn a_hangup_stays_ignored_under_nohup() {
    let sandbox = many_traces();
    assert!(signal_while_writing(&sandbox, "nohup", "HUP").success());
    assert!(sandbox.read("out.xes").ends_with("</log>\n"));
}

#[test]
fn ctrl_c_gives_the_best_formula_so_far() {
    let mut rng = Rng::new(1);
    let traces: String = (0..400)
        .map(|_| {
            let steps: Vec<_> = (0..20).map(|_| format!("p{}", rng.below(6))).collect();
            format!("{} {}\n", ["+", "-"][rng.below(2)], steps.join("; "))
        })
        .collect();
    let sandbox = Sandbox::with(&[("t.spoor", &format!("traces t {{\n{traces}}}"))]);
    let line = "exec spoor learn formula t.spoor --minimal --timeout 1h --format json";
    let child = sandbox.command(line).spawn().unwrap();
    // Reading takes milliseconds of CPU time, so after half a second the command is learning.
    let ticks = || {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse::<u64>().unwrap()
    };
    while ticks() < 50 {
        sleep(Duration::from_millis(20));
    }
    let answer = interrupt(&sandbox, child).ends_with(130).json();
    assert_eq!(answer["stopped"], "cancelled");
    assert!(answer["accuracy"].as_f64().unwrap() >= 0.5);
}

#[test]
fn watch_follows_the_spec_and_its_data() {
    let spec = |count| format!("traces t = load(\"log.csv\")\nassert count(t) == {count}\n");
    let sandbox = Sandbox::with(&[("log.csv", "case,activity\n1,a\n"), ("spec.spoor", &spec(1))]);
    let mut child = sandbox.command("exec timeout 300 spoor run --watch").spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut expect = |text| assert!(lines.any(|line| line.unwrap().contains(text)), "no {text}");
    expect("1 assertion passed");
    sandbox.write("log.csv", "case,activity\n1,a\n2,a\n");
    expect("1 failed");
    sandbox.write("spec.spoor", spec(2));
    expect("1 assertion passed");
    assert!(!interrupt(&sandbox, child).stderr.contains("panic"));
}
