//! Works out from an evaluated spec which logs to follow, and which rules to check on each log.

use std::fmt::Write;

use hashbrown::HashSet;
use spoor_dsl::syntax::ExprKind;
use spoor_dsl::{Function, Program, StatementId};
use spoor_model::monitor::Selection;
use spoor_model::{Formula, Node};

use super::log::LogSource;
use super::message::Halt;
use super::routes::{Route, SelectionKind, Site};
use crate::fault::Fault;
use crate::named::STDIN;
use crate::options::Options;
use crate::run::Run;
use crate::text::one_line;
use crate::value::Value;

/// The maximum number of characters in a rule's title.
const TITLE: usize = 200;

/// One rule of one assertion.
pub(super) struct FollowedRule {
    pub(super) assertion: StatementId,
    pub(super) title: String,
    pub(super) selections: Vec<Selection>,
    pub(super) formula: Formula,
    pub(super) wanted: bool,
    pub(super) is_ongoing: bool,
}

/// A log to follow, with all the rules to check on it.
pub(super) struct LogPlan {
    /// The path as it is written, and the options.
    written: (String, Options),
    /// The `load` calls that read this log.
    pub(super) sites: Vec<Site>,
    pub(super) source: LogSource,
    pub(super) rules: Vec<FollowedRule>,
}

/// Groups the rules of the `routes` by log. The `run` must have evaluated their assertions.
pub(super) fn plans(run: &Run, routes: &[Route]) -> Result<Vec<LogPlan>, Fault> {
    let mut plans: Vec<LogPlan> = Vec::new();
    for route in routes {
        let new = LogPlan::new(&run.program, route.load)?;
        let index = plans
            .iter()
            .position(|it| it.source.path == new.source.path && it.written.1 == new.written.1);
        if index.is_none()
            && new.source.path.is_none()
            && plans.iter().any(|it| it.source.path.is_none())
        {
            return Err(Fault::new("standard input is loaded twice, with different options")
                .hint("load it once, and make the other sets from that one"));
        }
        let index = index.unwrap_or_else(|| {
            plans.push(new);
            plans.len() - 1
        });
        plans[index].sites.push(route.load);
        plans[index].rules.extend(rules(run, route).ok_or_else(Fault::bug)?);
    }
    for plan in &mut plans {
        let attributes =
            Vec::from_iter(plan.formulae().flat_map(Formula::attributes).map(String::from));
        plan.source.options.decode_only(attributes);
    }
    Ok(plans)
}

/// Describes, as text, everything that a saved state depends on.
pub(super) fn description(plans: &[LogPlan]) -> String {
    let mut text = String::new();
    for LogPlan { written: (path, options), rules, .. } in plans {
        _ = writeln!(text, "load {path}{}", options.as_arguments());
        for rule in rules {
            for selection in &rule.selections {
                let word = match selection {
                    Selection::Where(_) => "where",
                    Selection::Without(_) => "without",
                    Selection::Before(_) => "before",
                    Selection::By(_) => "by",
                };
                let formulae = Vec::from_iter(selection.formulae().iter().map(Formula::to_string));
                _ = writeln!(text, "{word} {}", formulae.join(", "));
            }
            _ = writeln!(text, "{} {}", rule.wanted, rule.formula);
        }
    }
    text
}

impl LogPlan {
    fn new(program: &Program, (id, expr): Site) -> Result<Self, Fault> {
        let (module, statement) = (program.module(id.file), program.statement(id));
        let ExprKind::Call(_, arguments) = &statement.exprs[expr].kind else {
            return Err(Fault::bug());
        };
        let (mut path, mut options, load) =
            (String::new(), Options::default(), program.builtins.get(Function::Load));
        for (parameter, argument) in load.bind(arguments) {
            let values = module.file.literal(statement, argument).unwrap_or_default();
            match load.option(parameter.name) {
                Some(_) => options.set(parameter.name, values),
                None => path = values.concat(),
            }
        }
        let source = LogSource {
            path: (path != STDIN).then(|| module.resolve(&path)),
            options: options.for_reading()?,
        };
        Ok(Self { written: (path, options), sites: Vec::new(), source, rules: Vec::new() })
    }

    /// Turns a fault in the log into an error at the log's first `load`.
    pub(super) fn error(&self, program: &Program, fault: &Fault) -> Halt {
        let (id, expr) = self.sites[0];
        Halt::Errors(vec![fault.at(program.statement(id).exprs[expr].span).in_file(id.file)])
    }

    pub(super) fn formulae(&self) -> impl Iterator<Item = &Formula> {
        self.rules.iter().flat_map(FollowedRule::formulae)
    }

    /// The events and text values that the log's rules name.
    pub(super) fn names(&self) -> HashSet<String> {
        let names = self.formulae().flat_map(Formula::nodes).filter_map(|node| match node {
            Node::Proposition(name) => Some(&**name),
            Node::Comparison(test) => test.literal.text(),
            _ => node.text(),
        });
        names.map(String::from).collect()
    }
}

impl FollowedRule {
    pub(super) fn formulae(&self) -> impl Iterator<Item = &Formula> {
        self.selections.iter().flat_map(Selection::formulae).chain([&self.formula])
    }
}

fn rules(run: &Run, route: &Route) -> Option<Vec<FollowedRule>> {
    let &Route { assertion, wanted, is_ongoing, .. } = route;
    let selection = |&(kind, (id, expr)): &(SelectionKind, Site)| {
        let formula = || Some(run.expression(id, expr)?.rules().first()?.formula.clone());
        Some(match kind {
            SelectionKind::Where => Selection::Where(formula()?),
            SelectionKind::Without => Selection::Without(formula()?),
            SelectionKind::Before => Selection::Before(formula()?),
            SelectionKind::By => Selection::By(run.store.keys.get(&(id, expr))?.clone()),
        })
    };
    let selections = route.selections.iter().map(selection).collect::<Option<Vec<_>>>()?;
    let value = run.expression(assertion, route.rules)?;
    let written =
        run.program.root().file.slice(run.program.statement(assertion).exprs[route.rules].span);
    let rule = |title, formula| FollowedRule {
        assertion,
        title,
        selections: selections.clone(),
        formula,
        wanted,
        is_ongoing,
    };
    Some(match &value {
        Value::Rules(list) if wanted => {
            list.rules.iter().map(|it| rule(it.title(TITLE), it.formula.clone())).collect()
        }
        // A trace violates a list if it breaks any of its rules.
        _ => vec![rule(
            one_line(written, TITLE),
            Formula::all(value.rules().iter().map(|it| &it.formula)),
        )],
    })
}
