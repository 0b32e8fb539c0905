//! Draws a picture with its caption, which says how to read it and what it leaves out.

use spoor_model::spelling::{counted, percent};

use super::path::Path;
use super::picture::{HIDDEN, Picture};
use crate::drawing::Drawing;
use crate::graph::Graph;

impl Picture<'_> {
    /// Draws the picture. `room` is the available width in pixels.
    pub(super) fn draw(&self, room: f64) -> Drawing {
        let kind = if self.network.is_map() { "A process map" } else { "A timed automaton" };
        let description = format!("{kind} with {}", counted(self.all_states(), self.noun()));
        let graph = self.graph();
        let mut note = match self.path {
            Some(path) => self.path_legend(path),
            None => self.legend(&graph) + &self.coverage(),
        };
        let mut lines = graph.nodes.iter().flat_map(|node| &node.lines);
        if lines.any(|line| line.figures.ends_with(HIDDEN)) {
            note += " “Hidden” is the share of the steps from a box that take no drawn edge.";
        }
        if graph.nodes.iter().any(|node| node.class == "rest") {
            note +=
                &format!(" Runs go on from the dashed box, which has all other {}s.", self.noun());
        }
        graph.draw(description, note, room)
    }

    fn legend(&self, graph: &Graph) -> String {
        let network = self.network;
        let is_timed = self
            .selection
            .moves
            .iter()
            .map(|&id| &network.moves[id])
            .any(|it| network.median(it).is_some());
        let wait = if is_timed { " and median wait" } else { "" };
        if network.is_map() {
            return format!(
                "A box is an event with its count, and an edge leads to the next event, with its count{wait}."
            );
        }
        let mut legend = format!("An edge has its probability{wait}, and a busier one is thicker.");
        if self.selection.states.iter().any(|&state| network.alias(state).is_some()) {
            legend += " A state is named after the event that leads to it.";
        }
        if graph.nodes.iter().any(|node| node.is_list) {
            legend += " The rows of a box follow one another.";
        }
        legend
    }

    /// Says how much of the network is drawn. It is empty if nothing is left out.
    fn coverage(&self) -> String {
        let drawn = self.selection.moves.iter().map(|&id| &self.network.moves[id]);
        let drawn: Vec<_> = drawn.filter(|it| it.is_step()).map(|it| it.flow).collect();
        let (edges, states) = (self.network.steps().count(), self.all_states());
        if drawn.len() == edges && self.shown_states() == states {
            return String::new();
        }
        let all: f64 = self.network.steps().map(|it| it.flow).sum();
        let share =
            if drawn.len() < edges && all > 0.0 { drawn.iter().sum::<f64>() / all } else { 1.0 };
        format!(
            " This shows {} of {} and {} of {}, which take {} of all steps.",
            self.shown_states(),
            counted(states, self.noun()),
            drawn.len(),
            counted(edges, "edge"),
            percent(share.min(1.0))
        )
    }

    fn path_legend(&self, path: &Path) -> String {
        let mut legend =
            "The trace takes the strong edges, at the steps that they name.".to_owned();
        match path.moves.iter().filter(|&&id| !self.selection.draws(id)).count() {
            0 => {}
            missing => legend += &format!(" There is no room for {missing} of its steps."),
        }
        legend
    }
}
