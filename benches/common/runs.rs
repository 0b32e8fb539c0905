//! Runs a program under GNU `time`.

use std::path::Path;
use std::process::Command;

pub(crate) const TIMEOUT: &str = "50";

pub(crate) struct Run {
    pub(crate) seconds: f64,
    pub(crate) megabytes: u64,
    pub(crate) is_finished: bool,
    pub(crate) output: String,
}

/// Runs `statement` on `log.csv`, which is loaded as `t` with these `options`.
pub(crate) fn spoor(folder: &Path, options: &str, statement: &str) -> Run {
    let spec = format!("traces t = load(\"log.csv\"{options})\n{statement}\n");
    write(folder, "spec.spoor", &spec);
    run(folder, env!("CARGO_BIN_EXE_spoor"), "run spec.spoor --format json")
}

pub(crate) fn run(folder: &Path, program: &str, arguments: &str) -> Run {
    let mut command = Command::new("time");
    command.args(["-f", "%U %S %M", "timeout", TIMEOUT, program]).args(arguments.split(' '));
    let done = command.current_dir(folder).output().expect("GNU time is installed");
    let errors = String::from_utf8_lossy(&done.stderr);
    assert!(matches!(done.status.code(), Some(0 | 1 | 124)), "{program} failed: {errors}");
    let last = errors.lines().last().unwrap_or_default().split(' ');
    let figures: Vec<f64> = last.map(|it| it.parse().expect("a figure")).collect();
    Run {
        seconds: figures[0] + figures[1],
        megabytes: figures[2] as u64 >> 10,
        is_finished: done.status.code() != Some(124),
        output: String::from_utf8_lossy(&done.stdout).into(),
    }
}

pub(crate) fn write(folder: &Path, name: &str, text: &str) {
    std::fs::write(folder.join(name), text).expect("the folder takes a file");
}
