//! The changes that Spoor makes to a spec when it is asked to.

use serde::{Deserialize, Serialize};
use spoor_dsl::syntax::{Body, ExprId};
use spoor_dsl::{FileId, StatementId};
use spoor_engine::wording::{brief_fit, known_source, one_line, rules_source};
use spoor_engine::{Fault, Options, Outcome, Run, Search, Value, mine, repair};
use spoor_model::reasoning::Reasoner;
use spoor_model::spelling::{counted, visible};
use spoor_model::{Budget, Formula, Source, TraceSet};

use super::index::Index;
use super::patch::Patch;
use super::targets::{self, Counterexample, Fit};

const ALTERNATIVES: usize = 3;

/// A task for one statement. It goes to the editor and comes back, so it holds no position.
#[derive(Serialize, Deserialize)]
pub(crate) struct Deed {
    /// The statement's [`Run::heading`].
    statement: String,
    task: Task,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Task {
    /// Without another set, the labels part the traces.
    Separate {
        against: Option<String>,
    },
    Mine,
    LearnAutomaton,
    ReplaceWithResult,
    InsertAlternatives,
    /// An assertion says what to fit. A formula needs a `set`.
    Repair {
        set: Option<String>,
    },
    CopyCounterexample,
    Simplify,
}

impl Task {
    pub(super) fn title(&self, run: &Run, id: StatementId) -> String {
        let name = run.program.name(id);
        match self {
            Self::Separate { against: Some(other) } => {
                format!("Learn what separates {name} from {other}")
            }
            Self::Separate { against: None } => "Learn what separates + from -".into(),
            Self::Mine => "Mine rules".into(),
            Self::LearnAutomaton => "Learn an automaton".into(),
            Self::ReplaceWithResult => "Replace with the result".into(),
            Self::InsertAlternatives => "Insert alternatives".into(),
            Self::Repair { set: Some(set) } => format!("Repair the formula to fit {set}"),
            Self::Repair { set: None } => "Repair the formula".into(),
            Self::CopyCounterexample => "Copy a counterexample into the spec".into(),
            Self::Simplify => "Simplify the formula".into(),
        }
    }
}

impl Deed {
    pub(super) fn new(run: &Run, id: StatementId, task: Task) -> Self {
        Self { statement: run.heading(id, usize::MAX), task }
    }

    pub(crate) fn is_quick(&self) -> bool {
        self.activity().is_none()
    }

    /// What the user is told while it is being done, if it takes time.
    pub(crate) fn activity(&self) -> Option<String> {
        let verb = match self.task {
            Task::Mine => "mining",
            Task::InsertAlternatives => "finding alternatives to",
            Task::Repair { .. } => "repairing",
            _ => return None,
        };
        let (_, subject) = self.statement.split_once(' ').unwrap_or_default();
        Some(format!("{verb} {}", one_line(subject, 60)))
    }

    pub(crate) fn perform(&self, run: &Run, budget: Budget) -> Result<Patch, Fault> {
        let mut ids = run.results().map(|(id, _)| id);
        let id =
            ids.find(|&id| run.heading(id, usize::MAX) == self.statement).ok_or_else(changed)?;
        let (doer, name) = (Doer { run, id }, run.program.name(id));
        match &self.task {
            Task::Separate { against } => doer.separate(against.as_deref()).ok_or_else(changed),
            Task::LearnAutomaton => Ok(doer.below(&format!(
                "automaton {} = learn({name})",
                doer.fresh(&format!("{name}_model"))
            ))),
            Task::Mine => doer.mine(budget),
            Task::ReplaceWithResult => doer.replace_with_result().ok_or_else(changed),
            Task::InsertAlternatives => doer.insert_alternatives(budget),
            Task::Repair { set } => doer.repair(set.as_deref(), &budget),
            Task::CopyCounterexample => doer.copy_counterexample().ok_or_else(changed),
            Task::Simplify => {
                doer.simplify().ok_or_else(|| Fault::new("no simpler formula was found"))
            }
        }
    }
}

fn changed() -> Fault {
    Fault::new("the statement has changed since this was offered")
}

/// Works on one statement.
struct Doer<'a> {
    run: &'a Run,
    id: StatementId,
}

impl Doer<'_> {
    fn separate(&self, against: Option<&str>) -> Option<Patch> {
        let program = &self.run.program;
        let set = |id| match targets::giveaway(program, id) {
            Some(event) if against.is_some() => format!("{} without {event}", program.name(id)),
            _ => program.name(id).to_owned(),
        };
        let (mut arguments, mut last) = (set(self.id), self.id);
        if let Some(against) = against {
            let other = program.lookup(FileId::ROOT, against)?;
            arguments += &format!(", against: {}", set(other));
            if other.file == FileId::ROOT && other.index > last.index {
                last = other;
            }
        }
        let name = self.fresh(&format!("why_{}", program.name(self.id)));
        Some(
            Self { run: self.run, id: last }.below(&format!("formula {name} = learn({arguments})")),
        )
    }

    fn mine(&self, budget: Budget) -> Result<Patch, Fault> {
        let Outcome::Value(Value::Traces(traces)) = &self.run.outcomes[self.id.index] else {
            return Err(changed());
        };
        let rules =
            mine(traces, &self.run.prelude(), Search::AllKinds, &Options::default(), budget)?;
        let set = self.run.program.name(self.id);
        if rules.rules.is_empty() {
            let hint =
                format!("lower the bar: `rules r = mine({set}, support: 70%, confidence: 70%)`");
            return Err(Fault::new(format!("no rule stands out in `{set}`")).hint(hint));
        }
        let source =
            rules_source(&self.fresh(&format!("{set}_rules")), &rules, |it| self.is_taken(it));
        Ok(self.below(&(source + &self.known(rules.rules.iter().map(|rule| &rule.formula)))))
    }

    fn replace_with_result(&self) -> Option<Patch> {
        let (expr, value) = targets::learned(self.run, self.id)?;
        let (statement, name) =
            (self.run.program.statement(self.id), self.run.program.name(self.id));
        let declaration = match value {
            Value::Formula(rule) => {
                return Some(self.rewrite(expr, &rule.formula).then(&self.known([&rule.formula])));
            }
            Value::Automaton(model) => model.automaton.to_source(name),
            Value::Rules(rules) => {
                let known = self.known(rules.rules.iter().map(|rule| &rule.formula));
                rules_source(name, &rules, |it| self.is_taken(it)) + &known
            }
            _ => return None,
        };
        Some(Patch::replace(&self.run.program.root().file, statement, statement.span, &declaration))
    }

    fn insert_alternatives(&self, budget: Budget) -> Result<Patch, Fault> {
        let Some((_, Value::Formula(rule))) = targets::learned(self.run, self.id) else {
            return Err(changed());
        };
        let found = rule.learning.ok_or_else(changed)?.alternatives(ALTERNATIVES, budget)?;
        if found.is_empty() {
            return Err(Fault::new("no other formula comes close"));
        }
        let stem = self
            .run
            .program
            .statement(self.id)
            .name
            .as_ref()
            .map_or("alternative", |name| &name.text);
        let names =
            (2..).map(|number| format!("{stem}_{number}")).filter(|name| self.is_free(name));
        let lines = found.iter().zip(names).map(|(other, name)| {
            let (fit, size) = (brief_fit(&other.confusion), other.formula.size());
            format!("# {fit}, size {size}\nformula {name} = {}\n", self.spell(&other.formula))
        });
        Ok(self
            .below(&(lines.collect::<String>() + &self.known(found.iter().map(|it| &it.formula)))))
    }

    fn repair(&self, set: Option<&str>, budget: &Budget) -> Result<Patch, Fault> {
        let target = match set {
            None => targets::assertion_repair(&Index::new(self.run), self.id),
            Some(set) => (self.run.first_tallies(self.id).iter())
                .find(|tally| tally.name == set)
                .and_then(|tally| targets::formula_repair(self.run, self.id, tally)),
        };
        let target = target.ok_or_else(changed)?;
        let (accept, reject) = match target.fit {
            Fit::Labels(set) => (set.labelled(true), set.labelled(false)),
            Fit::Sets { accept, reject } => {
                (accept.clone(), reject.map_or_else(TraceSet::default, TraceSet::clone))
            }
        };
        let best = repair(&target.formula, &accept, &reject, budget).into_iter().next();
        let best = best
            .ok_or_else(|| Fault::new("no small change makes the formula fit the traces better"))?;
        let mut patch =
            Self { run: self.run, id: target.statement }.rewrite(target.expr, &best.formula);
        let errors = best.confusion.errors();
        patch.remark = (errors > 0).then(|| {
            format!("the best small change is still wrong on {}", counted(errors, "trace"))
        });
        Ok(patch)
    }

    fn copy_counterexample(&self) -> Option<Patch> {
        let (origin, line) = match targets::counterexample(self.run, self.id)? {
            Counterexample::Witness(witness) => (None, witness.to_string()),
            Counterexample::Trace(set, index) => {
                let compared = targets::compared_attributes(self.run, &set);
                let file = if let Some(Source::File(path)) = set.trace(index).source() {
                    path.file_name()
                } else {
                    None
                };
                (
                    file.map(|name| format!("# From {}\n", visible(&name.to_string_lossy()))),
                    set.with_attributes(|name| compared.contains(name)).trace(index).to_line(),
                )
            }
        };
        let name = self.fresh("counterexample");
        Some(self.below(&format!("{}traces {name} {{\n  {line}\n}}", origin.unwrap_or_default())))
    }

    /// A formula that names others is only replaced by one that is shorter to write, too.
    fn simplify(&self) -> Option<Patch> {
        let (expr, formula) = targets::written_formula(self.run, self.id)?;
        let simpler = Reasoner::quick().simplify(&formula);
        let written = self.run.program.statement(self.id).exprs[expr].span.range().len();
        let stands_alone = self.run.program.checked(self.id).dependencies.iter().all(|&id| {
            id.file != FileId::PRELUDE && matches!(self.run.value(id), Some(Value::Traces(_)))
        });
        let is_better = simpler.size() < formula.size()
            && (stands_alone || simpler.brief(simpler.root(), written + 1).len() < written);
        is_better.then(|| self.rewrite(expr, &simpler))
    }

    /// Puts `formula` in place of `expr`, in brackets if that is an operator's operand.
    fn rewrite(&self, expr: ExprId, formula: &Formula) -> Patch {
        let statement = self.run.program.statement(self.id);
        let is_whole = match statement.body {
            Body::Value(root)
            | Body::Formula { body: root, .. }
            | Body::Assert { right: Some((_, root)), .. } => root == expr,
            _ => false,
        };
        let is_tight = formula[formula.root()].operands().count() < 2;
        let text = if is_whole || is_tight {
            self.spell(formula)
        } else {
            format!("({})", self.spell(formula))
        };
        Patch::replace(&self.run.program.root().file, statement, statement.exprs[expr].span, &text)
    }

    /// The `known` line for formulae that were learned or mined, if they have a name that needs one.
    fn known<'f>(&'f self, formulae: impl IntoIterator<Item = &'f Formula>) -> String {
        known_source(formulae, self.run.program.known()).unwrap_or_default()
    }

    fn below(&self, text: &str) -> Patch {
        Patch::below(&self.run.program.root().file, self.run.program.statement(self.id), text)
    }

    fn spell(&self, formula: &Formula) -> String {
        formula.to_string_avoiding(|name| self.is_taken(name))
    }

    fn is_taken(&self, name: &str) -> bool {
        let parameters = self.run.program.statement(self.id).parameters();
        self.run.program.declares(name) || parameters.iter().any(|it| it.text == name)
    }

    /// Whether a new declaration could have this name, and hide nothing.
    fn is_free(&self, name: &str) -> bool {
        !self.is_taken(name)
            && self.run.sets.iter().all(|(_, traces)| traces.set.find_proposition(name).is_none())
    }

    fn fresh(&self, stem: &str) -> String {
        let mut names =
            [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| self.is_free(name)).unwrap_or_default()
    }
}
