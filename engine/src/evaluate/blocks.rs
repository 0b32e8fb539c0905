//! Builds the trace sets and automata that are written in braces in a spec.

use spoor_dsl::syntax::{
    Attribute, AutomatonLine, AutomatonLineKind, Name, Statement, Target, TraceBlock,
};
use spoor_dsl::{Diagnostic, Severity, Span};
use spoor_model::automaton::{
    self, Automaton, CountRule, CountTerm, Declaration, Edge, FaultLine, Symbol,
};
use spoor_model::{AttributeId, Source, TraceInfo, TraceSet, TraceSetBuilder};

use crate::session::{Halt, Session};
use crate::traces::digest;
use crate::{Key, Model, Traces};

pub(super) fn traces(session: &mut Session<'_>, name: &str, block: &TraceBlock) -> Traces {
    let digest = digest(block);
    let key = Key::of(("block", name, digest));
    Traces::new(key, TraceSet::clone(&session.memo(key, || build(name, digest, block))))
}

fn build(name: &str, digest: u128, block: &TraceBlock) -> TraceSet {
    let intern = |builder: &mut TraceSetBuilder, attributes: &[Attribute]| -> Vec<AttributeId> {
        attributes
            .iter()
            .map(|attribute| builder.attribute(&attribute.name.text, &attribute.value))
            .collect()
    };
    let mut builder = TraceSetBuilder::new();
    builder.source(Source::Declaration { name: name.into(), digest });
    for (line, place) in (0..block.spans.len()).map(|index| block.line(index)).zip(0..) {
        for (step, place) in line.steps.iter().zip(0..) {
            let symbol = builder.symbol_of(step.propositions.iter().map(|name| &name.text));
            let attributes = intern(&mut builder, &step.attributes);
            builder.step(symbol, step.gap, place, &attributes);
        }
        let attributes = intern(&mut builder, &line.attributes);
        let name = line.name.as_ref().map(|name| name.text.as_str());
        builder.end_trace(
            TraceInfo {
                name,
                label: line.label,
                place,
                end_gap: line.end_gap,
                ..TraceInfo::default()
            },
            &attributes,
        );
    }
    builder.build()
}

pub(super) fn automaton(
    session: &mut Session<'_>,
    statement: &Statement,
    lines: &[AutomatonLine],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Model, Halt> {
    let symbol = |names: &Vec<Name>| Symbol::new(names.iter().map(|name| &name.text));
    let (mut declaration, mut edges, mut counts) = (Declaration::default(), Vec::new(), Vec::new());
    let (mut start, mut clock) = (None, None);
    let once = |seen: &mut Option<Span>, line: &AutomatonLine, word: &str| {
        seen.replace(line.span).map_or(Ok(()), |_| {
            let error = Diagnostic::error(line.span, format!("an automaton has one {word}"));
            Err(Halt::Errors(vec![error.hint(format!("remove one of the `{word}` lines"))]))
        })
    };
    for line in lines {
        match &line.kind {
            AutomatonLineKind::Start(state) => {
                once(&mut start, line, "start")?;
                declaration.start = Some(state.text.clone());
            }
            AutomatonLineKind::Clock(tick) => {
                once(&mut clock, line, "clock")?;
                declaration.clock = Some(*tick);
            }
            AutomatonLineKind::Symbols(symbols) => {
                declaration.symbols.extend(symbols.iter().map(symbol))
            }
            AutomatonLineKind::Edge { from, target, prob, wait } => {
                let edge = match target {
                    Target::Ends => Edge::ends(&from.text, *prob),
                    Target::State { to, symbol: None } => {
                        Edge::on_other(&from.text, &to.text, *prob)
                    }
                    Target::State { to, symbol: Some(names) } => {
                        Edge::on(&from.text, &to.text, symbol(names), *prob)
                    }
                };
                declaration.edges.push(edge.with_wait(wait.clone()));
                edges.push(line.span);
            }
            &AutomatonLineKind::Count { symbol: ref left, relation, ref terms, prob } => {
                let term = |(factor, names): &(u32, Option<_>)| CountTerm {
                    factor: *factor,
                    symbol: names.as_ref().map(symbol),
                };
                let (symbol, terms) = (symbol(left), terms.iter().map(term).collect());
                declaration.counts.push(CountRule { symbol, relation, terms, probability: prob });
                counts.push(line.span);
            }
        }
    }
    let report = |severity, fault: &automaton::Fault| {
        let span = match fault.place {
            FaultLine::Start => {
                start.or(statement.name.as_ref().map(|name| name.span)).unwrap_or(statement.span)
            }
            FaultLine::Clock => clock.unwrap_or(statement.span),
            FaultLine::Edge(index) => edges[index],
            FaultLine::Count(index) => counts[index],
        };
        Diagnostic::new(severity, span, &fault.message).hint(&fault.hint)
    };
    let built = session.memo(Key::of(format!("{declaration:?}")), || {
        Automaton::new(declaration).map(|automaton| Model::new(automaton, None))
    });
    match &*built {
        Ok(model) => {
            warnings.extend(
                model.automaton.warnings().iter().map(|fault| report(Severity::Warning, fault)),
            );
            Ok(model.clone())
        }
        Err(faults) => {
            Err(Halt::Errors(faults.iter().map(|fault| report(Severity::Error, fault)).collect()))
        }
    }
}
