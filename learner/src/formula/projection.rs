//! Copies the two classes into one labelled set that has only what formulae will read.

use hashbrown::HashSet;
use spoor_model::{AttributeId, Formula, Node, TraceInfo, TraceSet, TraceSetBuilder};

/// What the copy keeps.
pub(super) struct Projection<'a> {
    /// `None` keeps them all.
    propositions: Option<HashSet<&'a str>>,
    /// `None` keeps them all.
    attributes: Option<HashSet<&'a str>>,
    has_times: bool,
    /// A longer trace loses the steps after this many.
    longest: usize,
}

impl<'a> Projection<'a> {
    /// Keeps every proposition, these `attributes`, and whatever else `formula` reads.
    pub(super) fn new(attributes: &'a [String], formula: Option<&Formula>) -> Self {
        let nodes = formula.map_or(&[][..], Formula::nodes);
        let compares = nodes.iter().any(|node| matches!(node, Node::Comparison(_)));
        Self {
            propositions: None,
            attributes: (!compares).then(|| attributes.iter().map(String::as_str).collect()),
            has_times: nodes.iter().any(|node| node.bound().is_some()),
            longest: usize::MAX,
        }
    }

    /// Keeps only these propositions.
    pub(super) fn with_propositions(self, names: HashSet<&'a str>) -> Self {
        Self { propositions: Some(names), ..self }
    }

    pub(super) fn with_longest(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    /// The positive traces, then the negative ones. The set has only the symbols of its own steps.
    pub(super) fn apply(&self, classes: [&TraceSet; 2]) -> TraceSet {
        let mut builder = TraceSetBuilder::new();
        if classes.iter().any(|set| set.ignores_case()) {
            builder.ignore_case();
        }
        self.copy(classes[0], true, &mut builder);
        self.copy(classes[1], false, &mut builder);
        builder.build()
    }

    fn copy(&self, set: &TraceSet, label: bool, builder: &mut TraceSetBuilder) {
        let propositions: Vec<_> = (set.propositions())
            .map(|name| keeps(&self.propositions, name).then(|| builder.proposition(name)))
            .collect();
        let mut symbols = vec![None; set.symbol_count()];
        // By value, once it has been met: its id in the copy, if it is kept.
        let mut copies: Vec<Option<Option<AttributeId>>> = Vec::new();
        let has_attributes = set.attribute_names().any(|name| keeps(&self.attributes, name));
        let mut copy_values =
            |ids: &[AttributeId], out: &mut Vec<_>, builder: &mut TraceSetBuilder| {
                out.clear();
                for &id in if has_attributes { ids } else { &[] } {
                    copies.resize(copies.len().max(id as usize + 1), None);
                    out.extend(*copies[id as usize].get_or_insert_with(|| {
                        let (name, value) = set.attribute(id);
                        keeps(&self.attributes, name).then(|| builder.attribute(name, value))
                    }));
                }
            };
        let mut values = Vec::new();
        for trace in set.iter() {
            for step in trace.steps().take(self.longest) {
                let symbol = *symbols[step.symbol() as usize].get_or_insert_with(|| {
                    let ids = set.symbol(step.symbol()).iter();
                    builder.symbol(
                        &ids.filter_map(|&id| propositions[id as usize]).collect::<Vec<_>>(),
                    )
                });
                copy_values(step.attribute_ids(), &mut values, builder);
                builder.step(symbol, step.gap().filter(|_| self.has_times), 0, &values);
            }
            copy_values(trace.attribute_ids(), &mut values, builder);
            builder.end_trace(TraceInfo { label: Some(label), ..TraceInfo::default() }, &values);
        }
    }
}

fn keeps(names: &Option<HashSet<&str>>, name: &str) -> bool {
    names.as_ref().is_none_or(|names| names.contains(name))
}
