//! The stages that a case passes through before it reaches a rule: each `where`, `without`,
//! `before` and `by` in turn.

use super::compile::{Compiler, check_size};
use super::event::Signature;
use super::plan::{Growth, Plan, Signed, ValueId};
use super::rule::Rule;
use super::table::TableSpec;
use crate::eval::{Coercion, EvalError};
use crate::formula::{Arena, Formula};

/// Bytes of a subformula that a notice quotes.
const QUOTED: usize = 60;

/// An operation that derives traces from other traces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Where(Formula),
    Without(Formula),
    Before(Formula),
    By(Vec<Formula>),
}

pub(super) enum Stage {
    Check(Rule),
    Where(Rule, Box<Stage>),
    Filter(Filter),
    Split(Split),
}

/// `without` or `before`.
pub(super) struct Filter {
    pub(super) plan: Plan,
    pub(super) test: Signed,
    /// True for `before`, where the first matching step ends the trace. False for `without`, where
    /// matching steps are dropped.
    pub(super) cuts: bool,
    pub(super) inner: Box<Stage>,
}

pub(super) struct Split {
    pub(super) plan: Plan,
    pub(super) keys: Vec<ValueId>,
    pub(super) parts: Box<TableSpec<Stage>>,
}

/// A reason why memory grows even when no obligations are pending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrowthWarning {
    pub growth: Growth,
    /// The subformula or the selection that causes the growth.
    pub cause: String,
}

impl Stage {
    /// Builds the stages that apply `selections` and then check that `formula` gets the `wanted`
    /// verdict.
    pub(super) fn new(
        selections: &[Selection],
        formula: &Formula,
        wanted: bool,
        signature: &mut Signature,
    ) -> Result<(Self, Option<GrowthWarning>), EvalError> {
        let rule = Rule::new(formula, wanted, true, signature)?;
        let quote = |formula: &Formula, (growth, node)| GrowthWarning {
            growth,
            cause: formula.brief(node, QUOTED),
        };
        let mut causes = Vec::from_iter(rule.growth().map(|it| quote(formula, it)));
        let mut stage = Self::Check(rule);
        for selection in selections.iter().rev() {
            stage = match selection {
                Selection::Where(formula) => {
                    let rule = Rule::new(formula, true, false, signature)?;
                    causes.extend(rule.growth().map(|it| quote(formula, it)));
                    Self::Where(rule, stage.into())
                }
                Selection::Without(formula) | Selection::Before(formula) => {
                    check_size(formula)?;
                    let compiler = Compiler::new(formula.nodes(), signature)?;
                    let test = compiler.test(formula.root(), true)?;
                    let (plan, cuts) =
                        (compiler.finish(&[test], &[])?, matches!(selection, Selection::Before(_)));
                    causes.extend(plan.retention.growth.map(|it| quote(formula, it)));
                    causes.extend(
                        cuts.then(|| GrowthWarning {
                            growth: Growth::Cases,
                            cause: "before".into(),
                        }),
                    );
                    Self::Filter(Filter { plan, test, cuts, inner: stage.into() })
                }
                Selection::By(keys) => {
                    let (split, arena) = Split::new(keys, stage, signature)?;
                    causes.extend(split.plan.retention.growth.map(|(growth, node)| {
                        let term = arena.extract(node);
                        quote(&term, (growth, term.root()))
                    }));
                    Self::Split(split)
                }
            };
        }
        Ok((stage, causes.into_iter().rev().max_by_key(|it| it.growth)))
    }
}

impl Split {
    fn new(
        terms: &[Formula],
        inner: Stage,
        signature: &mut Signature,
    ) -> Result<(Self, Arena), EvalError> {
        terms.iter().try_for_each(check_size)?;
        let mut arena = Arena::new();
        let roots: Vec<_> = terms.iter().map(|term| arena.import(term)).collect();
        let mut compiler = Compiler::new(arena.nodes(), signature)?;
        let keys = roots.into_iter().map(|root| compiler.value(root, Coercion::Verbatim));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        let plan = compiler.finish(&[], &keys)?;
        if keys.iter().any(|&key| plan.values[key].1.looks_ahead) {
            return Err(EvalError::KeyLooksAhead);
        }
        let labels = terms.iter().map(|term| format!("/{}=", term.label())).collect();
        let parts = TableSpec { plan: inner, labels, attributes: Vec::new() }.into();
        Ok((Self { plan, keys, parts }, arena))
    }
}

impl Selection {
    pub fn formulae(&self) -> &[Formula] {
        match self {
            Self::Where(formula) | Self::Without(formula) | Self::Before(formula) => {
                std::slice::from_ref(formula)
            }
            Self::By(keys) => keys,
        }
    }
}
