//! Drives the real `spoor lsp` over standard input and output, as an editor would.

mod actions;
mod capabilities;
mod completion;
mod connection;
mod editor;
mod endurance;
mod fixes;
mod growing;
mod hover;
mod layout;
mod live;
mod log_views;
mod messages;
mod names;
mod predictions;
mod protocol;
mod questions;
mod repair;
mod screen;
mod terms;
mod text;

/// Two sets that `F grant` separates.
const SETS: &str = "\
traces good {
  quick: req; grant after 200ms
  slow: req; {req, busy} after 1s; grant after 2s
}
traces bad { stuck: req; busy; busy }
";

/// In case 2, a request on line 6 goes unanswered.
const LOG: &str = "\
case,activity,time,amount
1,req,2024-03-01T09:00:00Z,10
1,grant,2024-03-01T09:00:05Z,20
2,req,2024-03-01T10:00:00Z,10
2,grant,2024-03-01T10:00:01Z,30
2,req,2024-03-01T10:00:02Z,10
2,ER Triage,2024-03-01T10:00:09Z,10
";

/// Two sets of random traces, which no small formula separates.
fn hard_sets() -> String {
    let mut rng = spoor_model::rng::Rng::new(1);
    let mut trace =
        |_| (0..12).map(|_| rng.pick(&["a", "b", "c", "d"])).collect::<Vec<_>>().join("; ");
    let mut set = |name| {
        format!(
            "traces {name} {{\n{}\n}}\n",
            (0..300).map(&mut trace).collect::<Vec<_>>().join("\n")
        )
    };
    set("these") + &set("those")
}

/// A learner that must prove a formula minimal for [`hard_sets`], and so never finishes.
const ENDLESS: &str =
    "formula why = learn(these, against: those, noise: 0, minimal: true, timeout: 1h)\n";
