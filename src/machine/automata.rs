//! An automaton as JSON.

use serde_json::{Value as Json, json};
use spoor_engine::Model;
use spoor_model::automaton::{Edge, Family, Transition};

use super::parts::{merge, symbol};

pub(crate) fn automaton(Model { automaton, stop, holdout, .. }: &Model) -> Json {
    let (declaration, states) = (automaton.declaration(), automaton.states());
    // One `on _` can expand to thousands of transitions, so they refer to their wait by index.
    let mut waits: Vec<Json> = Vec::new();
    let figures = |edge: &Edge| {
        let wait = edge.wait.as_ref()?;
        waits.push(wait.parts().iter().map(wait_part).collect());
        Some((wait.mean(), wait.median(), waits.len() - 1))
    };
    let figures: Vec<_> = declaration.edges.iter().map(figures).collect();
    let transition = |it: Transition<'_>| {
        let wait = figures[it.edge];
        json!({
            "from": states[it.from],
            "on": it.symbol.map(|id| symbol(&automaton.symbols()[id])),
            "to": it.to.map(|to| &states[to]),
            "prob": it.probability,
            "mean": wait.map(|(mean, ..)| mean),
            "median": wait.map(|(_, median, _)| median),
            "wait": wait.map(|(.., index)| index),
        })
    };
    let counts = declaration.counts.iter();
    let counts = counts.map(|it| json!({ "rule": it.to_string(), "prob": it.probability }));
    let mut body = json!({
        "start": states[automaton.start()],
        "states": automaton.state_count(),
        "clock": automaton.clock(),
        "stopped": stop.map(|stop| stop.name()),
        "holdout": holdout,
        "counts": counts.collect::<Json>(),
    });
    // These are set outside `json!`, which would copy them.
    body["transitions"] = automaton.transitions().map(transition).collect();
    body["waits"] = Json::Array(waits);
    body
}

fn wait_part(&(share, family): &(f64, Family)) -> Json {
    let numbers = match family {
        Family::Exponential { mean } => json!({ "mean": mean }),
        Family::Gamma { mean, shape } => json!({ "mean": mean, "shape": shape }),
        Family::LogNormal { median, sigma } => json!({ "median": median, "sigma": sigma }),
        Family::Fixed(seconds) => json!({ "seconds": seconds }),
    };
    merge(json!({ "share": share, "family": family.name() }), numbers)
}
