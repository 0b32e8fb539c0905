//! The actions that start a learner or the miner, or write its result into the spec.

use spoor_dsl::FileId;
use spoor_engine::wording::{brief_fit, rules_source};
use spoor_engine::{Fault, Options, Outcome, Search, Value};
use spoor_model::Budget;

use super::patch::Patch;
use super::rewriter::{Rewriter, changed};
use super::targets;

const ALTERNATIVES: usize = 3;

pub(super) fn learn_automaton(rewriter: &Rewriter<'_>) -> Patch {
    let set = rewriter.run.program.name(rewriter.id);
    let name = rewriter.fresh(&format!("{set}_model"));
    rewriter.below(&format!("automaton {name} = learn({set})"))
}

pub(super) fn separate(rewriter: &Rewriter<'_>, against: Option<&str>) -> Option<Patch> {
    let program = &rewriter.run.program;
    let set = |id| match targets::defining_event(program, id) {
        Some(event) if against.is_some() => format!("{} without {event}", program.name(id)),
        _ => program.name(id).to_owned(),
    };
    let (mut arguments, mut last) = (set(rewriter.id), rewriter.id);
    if let Some(against) = against {
        let other = program.lookup(FileId::ROOT, against)?;
        arguments += &format!(", against: {}", set(other));
        if other.file == FileId::ROOT && other.index > last.index {
            last = other;
        }
    }
    let name = rewriter.fresh(&format!("why_{}", program.name(rewriter.id)));
    Some(
        Rewriter { run: rewriter.run, id: last }
            .below(&format!("formula {name} = learn({arguments})")),
    )
}

pub(super) fn mine(rewriter: &Rewriter<'_>, budget: Budget) -> Result<Patch, Fault> {
    let Outcome::Value(Value::Traces(traces)) = &rewriter.run.outcomes[rewriter.id.index] else {
        return Err(changed());
    };
    let rules = spoor_engine::mine(
        traces,
        &rewriter.run.prelude(),
        Search::AllKinds,
        &Options::default(),
        budget,
    )?;
    let set = rewriter.run.program.name(rewriter.id);
    if rules.rules.is_empty() {
        let hint = format!("lower the bar: `rules r = mine({set}, support: 70%, confidence: 70%)`");
        return Err(Fault::new(format!("no rule stands out in `{set}`")).hint(hint));
    }
    let source =
        rules_source(&rewriter.fresh(&format!("{set}_rules")), &rules, |it| rewriter.is_taken(it));
    Ok(rewriter.below(&(source + &rewriter.known(rules.rules.iter().map(|rule| &rule.formula)))))
}

pub(super) fn replace_with_result(rewriter: &Rewriter<'_>) -> Option<Patch> {
    let (expr, value) = targets::learned(rewriter.run, rewriter.id)?;
    let (statement, name) =
        (rewriter.run.program.statement(rewriter.id), rewriter.run.program.name(rewriter.id));
    let declaration = match value {
        Value::Formula(rule) => {
            return Some(
                rewriter.rewrite(expr, &rule.formula).then(&rewriter.known([&rule.formula])),
            );
        }
        Value::Automaton(model) => model.automaton.to_source(name),
        Value::Rules(rules) => {
            let known = rewriter.known(rules.rules.iter().map(|rule| &rule.formula));
            rules_source(name, &rules, |it| rewriter.is_taken(it)) + &known
        }
        _ => return None,
    };
    Some(Patch::replace(&rewriter.run.program.root().file, statement, statement.span, &declaration))
}

pub(super) fn insert_alternatives(rewriter: &Rewriter<'_>, budget: Budget) -> Result<Patch, Fault> {
    let Some((_, Value::Formula(rule))) = targets::learned(rewriter.run, rewriter.id) else {
        return Err(changed());
    };
    let found = rule.learning.ok_or_else(changed)?.alternatives(ALTERNATIVES, budget)?;
    if found.is_empty() {
        return Err(Fault::new("no other formula comes close"));
    }
    let stem = rewriter
        .run
        .program
        .statement(rewriter.id)
        .name
        .as_ref()
        .map_or("alternative", |name| &name.text);
    let names =
        (2..).map(|number| format!("{stem}_{number}")).filter(|name| rewriter.is_free(name));
    let lines = found.iter().zip(names).map(|(other, name)| {
        let (fit, size) = (brief_fit(&other.confusion), other.formula.size());
        format!("# {fit}, size {size}\nformula {name} = {}\n", rewriter.spell(&other.formula))
    });
    Ok(rewriter
        .below(&(lines.collect::<String>() + &rewriter.known(found.iter().map(|it| &it.formula)))))
}
