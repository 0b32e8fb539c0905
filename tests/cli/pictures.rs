//! Process maps as files.

use crate::sandbox::Sandbox;

#[test]
fn a_log_and_a_specs_traces_give_the_same_process_map() {
    let spec = "traces t = load(\"log.csv\")\nautomaton m = learn(t)";
    let log = "case,activity,time\n1,open,2024-01-01 10:00\n1,close,2024-01-01 12:00\n";
    let sandbox = Sandbox::with(&[("a.spoor", spec), ("log.csv", log)]);
    let graph = |input: &str| {
        let file = sandbox.run(&format!("spoor convert {input} --to svg")).ends_with(0).stdout;
        file.split_once("<g class=\"edge").unwrap().1.to_owned()
    };
    assert!(graph("log.csv").contains("1 · 2h"));
    assert_eq!(graph("log.csv"), graph("a.spoor:t"));
    // Without a name, the spec's traces do not compete with its automaton.
    assert_eq!(graph("a.spoor"), graph("a.spoor:m"));
}
