//! Predictions and simulated probabilities, in hints and hovers.

use insta::assert_snapshot;

use crate::editor::Editor;
use crate::hover::hovers_with;

const SPEC: &str = "automaton flow {
  start idle
  idle -> owed on req   prob 1
  owed -> owed on busy  prob 0.5 mean 1s
  owed -> done on grant prob 0.5 mean 1s
  done ends             prob 1
}
traces open {
  fresh: req
  slow: req; busy after 4s
  odd: req; crash after 1s
}
show predict(open, flow, rule: F[..5s] grant)
assert probability(flow, F[..5s] grant) > 90%
";

#[test]
fn each_shows_its_error() {
    let mut editor = Editor::with_files(&[], SPEC);
    let hovers = hovers_with(&[], SPEC, &["‸predict(", "‸probability("]);
    assert_snapshot!(format!("{}\n{}\n{hovers}", editor.hinted(), editor.problems()));
}
