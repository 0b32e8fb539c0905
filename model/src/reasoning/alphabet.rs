//! The alphabet: which atoms can be true together at one step, and a concrete step for each such
//! combination.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::diagrams::{Bdd, TRUE, Variable};
use super::machine::{Machine, Meaning};
use super::undecided::Decided;
use crate::{Bound, Comparison, Direction, Literal, Nanos, TraceSetBuilder};

/// The atoms that are true at a step, in ascending order.
pub(super) type Letter = Vec<Variable>;

/// A trace as a sequence of letters.
pub(super) struct Run {
    pub(super) letters: Vec<Letter>,
    /// For each variable, its value at the first step: that step's atoms, and the bits about the
    /// later steps.
    pub(super) first: Vec<bool>,
}

/// A step without its time.
#[derive(Clone, Debug)]
pub(super) struct Content {
    pub(super) propositions: Vec<String>,
    pub(super) attributes: Vec<(String, String)>,
}

impl Content {
    pub(super) fn push(&self, builder: &mut TraceSetBuilder, gap: Option<Nanos>) {
        let symbol = builder.symbol_of(&self.propositions);
        let attributes: Vec<_> =
            self.attributes.iter().map(|(name, value)| builder.attribute(name, value)).collect();
        builder.step(symbol, gap, 0, &attributes);
    }
}

type Tests = Vec<(Variable, Comparison)>;

impl Machine {
    /// The letters that a step can have. With time bounds or comparisons, this is an
    /// over-approximation.
    pub(super) fn alphabet(&mut self) -> Decided<Bdd> {
        if let Some(alphabet) = self.alphabet {
            return Ok(alphabet);
        }
        let mut alphabet = if self.one_event_per_step { self.at_most_one_event()? } else { TRUE };
        alphabet = self.nested_windows().and_then(|it| self.diagrams.and(alphabet, it))?;
        for tests in self.tests_by_attribute().values() {
            // Representative values cover every outcome only among tests whose literals are of the
            // same kind.
            let mut kinds: Vec<Tests> = Vec::new();
            for test in tests {
                let is_kin = |it: &&mut Tests| {
                    discriminant(&it[0].1.literal) == discriminant(&test.1.literal)
                };
                match kinds.iter_mut().find(is_kin) {
                    Some(kin) => kin.push(test.clone()),
                    None => kinds.push(vec![test.clone()]),
                }
            }
            for kin in kinds {
                alphabet = self.one_value(&kin).and_then(|it| self.diagrams.and(alphabet, it))?;
            }
        }
        Ok(*self.alphabet.insert(alphabet))
    }

    /// The letters for which a concrete value of each attribute is known.
    pub(super) fn single_values(&mut self) -> Decided<Bdd> {
        self.tests_by_attribute().values().try_fold(TRUE, |all, tests| {
            self.one_value(tests).and_then(|it| self.diagrams.and(all, it))
        })
    }

    /// Concrete steps with these letters, or `None` if for some letter no value was found that
    /// passes exactly its tests.
    pub(super) fn contents(&self, letters: &[Letter]) -> Option<Vec<Content>> {
        let attributes = self.tests_by_attribute();
        let names: BTreeMap<Variable, &str> = (self.atoms())
            .filter_map(|(atom, meaning)| match meaning {
                Meaning::Proposition(name) => Some((atom, &**name)),
                _ => None,
            })
            .collect();
        let content = |letter: &Letter| {
            let is_true = |atom: &Variable| letter.binary_search(atom).is_ok();
            let value = |(name, tests): (&String, &Tests)| {
                let fits = |value: &String| {
                    tests.iter().all(|(atom, test)| test.accepts(value) == is_true(atom))
                };
                Some((name.clone(), representative_values(tests).into_iter().find(fits)?))
            };
            let present =
                attributes.iter().filter(|(_, tests)| tests.iter().any(|(atom, _)| is_true(atom)));
            let propositions = letter.iter().filter_map(|atom| Some(names.get(atom)?.to_string()));
            Some(Content {
                propositions: propositions.collect(),
                attributes: present.map(value).collect::<Option<_>>()?,
            })
        };
        letters.iter().map(content).collect()
    }

    fn at_most_one_event(&mut self) -> Decided<Bdd> {
        let events = self.atoms().filter(|(_, meaning)| matches!(meaning, Meaning::Proposition(_)));
        let (mut none, mut at_most_one) = (TRUE, TRUE);
        for event in events.map(|(atom, _)| atom).rev().collect::<Vec<_>>() {
            let event = self.diagrams.variable(event)?;
            at_most_one = self.diagrams.ite(event, none, at_most_one)?;
            none = self.diagrams.minus(none, event)?;
        }
        Ok(at_most_one)
    }

    /// The constraints between timed atoms: a goal that is met within a window is also met within a
    /// wider window, and so is any weaker goal.
    fn nested_windows(&mut self) -> Decided<Bdd> {
        let timed: Vec<_> = (self.atoms())
            .filter_map(|(atom, meaning)| match *meaning {
                Meaning::Timed { direction, bound, hold, goal } => {
                    Some((atom, (direction, bound), hold, goal))
                }
                _ => None,
            })
            .collect();
        let covers = |(one_way, wide): (Direction, Bound),
                      (other_way, narrow): (Direction, Bound)| {
            one_way == other_way && wide.covers(narrow)
        };
        let (diagrams, mut all) = (&mut self.diagrams, TRUE);
        diagrams.spend(timed.len() * timed.len())?;
        for &(atom, narrow, hold, goal) in &timed {
            for &(other, wide, other_hold, other_goal) in &timed {
                if covers(wide, narrow)
                    && diagrams.implies(hold, other_hold)?
                    && diagrams.implies(goal, other_goal)?
                {
                    let (atom, other) = (diagrams.variable(atom)?, diagrams.variable(other)?);
                    all = diagrams
                        .minus(atom, other)
                        .and_then(|broken| diagrams.minus(all, broken))?;
                }
            }
        }
        Ok(all)
    }

    /// The possible outcomes of `tests`, on each of their representative values and on a missing
    /// value.
    fn one_value(&mut self, tests: &Tests) -> Decided<Bdd> {
        let mut ways = self.diagrams.cube(tests.iter().map(|&(atom, _)| (atom, false)))?;
        for value in representative_values(tests) {
            self.diagrams.spend(tests.len())?;
            let passes = tests.iter().map(|(atom, test)| (*atom, test.accepts(&value)));
            ways = self.diagrams.cube(passes).and_then(|it| self.diagrams.or(ways, it))?;
        }
        Ok(ways)
    }

    fn tests_by_attribute(&self) -> BTreeMap<String, Tests> {
        let mut groups: BTreeMap<String, Tests> = BTreeMap::new();
        for (atom, meaning) in self.atoms() {
            if let Meaning::Comparison(test) = meaning {
                groups.entry(test.attribute.clone()).or_default().push((atom, (**test).clone()));
            }
        }
        groups
    }
}

/// A value that passes `test`.
pub(super) fn passing_value(test: &Comparison) -> Option<String> {
    representative_values(&vec![(0, test.clone())]).into_iter().find(|value| test.accepts(value))
}

/// A value at each literal and in each gap between literals, with the most readable values first.
fn representative_values(tests: &Tests) -> Vec<String> {
    let (mut plain, mut extreme, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for (_, test) in tests {
        match &test.literal {
            Literal::Number(n) | Literal::Seconds(n) | Literal::Share(n) => {
                plain.extend([0, 1, -1].map(|step| n.plus(step).to_string()));
                numbers.push(n);
            }
            Literal::Text(text) => {
                plain.extend([text.clone(), format!("{text}2")]);
                extreme.extend([String::new(), format!("{text}\0")]);
            }
            Literal::Truth(_) => plain.extend(["true".into(), "false".into()]),
        }
    }
    numbers.sort_unstable();
    plain.extend(numbers.windows(2).map(|pair| pair[0].midpoint(pair[1]).to_string()));
    plain.extend(extreme);
    plain
}
