//! Copies the two classes into one labelled set that has only what formulae will read.

use hashbrown::HashSet;
use spoor_model::{Formula, Node, TraceInfo, TraceSet, TraceSetBuilder};

/// What the copy keeps.
pub(super) struct Projection<'a> {
    /// The propositions to keep, or `None` for all.
    propositions: Option<HashSet<&'a str>>,
    attributes: HashSet<&'a str>,
    /// A formula whose attributes are kept too.
    formula: Option<&'a Formula>,
    has_times: bool,
}

impl<'a> Projection<'a> {
    /// Keeps every proposition, these `attributes`, the `times` if asked, and whatever `formula`
    /// reads.
    pub(super) fn new(attributes: &'a [String], times: bool, formula: Option<&'a Formula>) -> Self {
        let nodes = formula.map_or(&[][..], Formula::nodes);
        Self {
            propositions: None,
            attributes: attributes.iter().map(String::as_str).collect(),
            formula,
            has_times: times || nodes.iter().any(Node::needs_times),
        }
    }

    /// Keeps only these propositions.
    pub(super) fn with_propositions(self, names: HashSet<&'a str>) -> Self {
        Self { propositions: Some(names), ..self }
    }

    /// The positive traces, then the negative ones. The set has only the symbols of its own steps.
    pub(super) fn apply(&self, classes: [&TraceSet; 2]) -> TraceSet {
        let mut builder = TraceSetBuilder::new();
        if classes.iter().any(|set| set.ignores_case()) {
            builder.ignore_case();
        }
        self.copy(classes[0], true, &mut builder);
        self.copy(classes[1], false, &mut builder);
        builder.build().with_calendar(classes[0].calendar().clone())
    }

    fn copy(&self, set: &TraceSet, label: bool, builder: &mut TraceSetBuilder) {
        let keeps = |name| self.propositions.as_ref().is_none_or(|names| names.contains(name));
        let propositions: Vec<_> = (set.propositions())
            .map(|name| keeps(name).then(|| builder.proposition(name)))
            .collect();
        let mut symbols = vec![None; set.symbol_count()];
        let compared = set.with_attributes_of(self.formula);
        let kept = self.attributes.iter().copied().chain(compared.attribute_names());
        let kept: HashSet<_> = kept.collect();
        let set = set.with_attributes(|name| kept.contains(name));
        for trace in set.iter() {
            for step in trace.steps() {
                let symbol = *symbols[step.symbol() as usize].get_or_insert_with(|| {
                    let ids = set.symbol(step.symbol()).iter();
                    builder.symbol(
                        &ids.filter_map(|&id| propositions[id as usize]).collect::<Vec<_>>(),
                    )
                });
                let values = builder.attributes(step.attributes());
                builder.step(symbol, step.gap().filter(|_| self.has_times), 0, &values);
            }
            let values = builder.attributes(trace.attributes());
            let name = trace.name().filter(|_| self.formula.is_some());
            let info = TraceInfo {
                name,
                label: Some(label),
                origin: trace.origin(),
                ..TraceInfo::default()
            };
            builder.end_trace(info, &values);
        }
    }
}
