//! The best formulae so far.

use std::sync::Arc;

use spoor_model::{Formula, TraceSet};

use super::network::Network;
use super::options::{Recipe, Settings};
use super::score::LabelFit;

/// The number of candidates to keep.
const KEPT: usize = 20;

#[derive(Clone)]
pub(super) struct ExtractedFormula {
    pub formula: Formula,
    pub fit: LabelFit,
    pub origin: Origin,
}

/// The data needed to repeat a candidate's read-out, for the report.
#[derive(Clone)]
pub(super) struct Origin {
    pub network: Arc<Network>,
    pub read_out: ReadOut,
    /// The training loss. Of several networks that give the same formula, the one with the lowest
    /// loss is reported.
    pub loss: f32,
}

#[derive(Clone)]
pub(super) enum ReadOut {
    /// The paper's read-out, using the last row's interpretation of this rank.
    Nearest { rank: usize },
    /// The default read-out, using these thresholds for the free rows, and this row or its
    /// negation.
    Threshold { levels: Vec<f32>, row: usize },
}

pub(super) struct BestFormulae {
    recipe: Recipe,
    separating: bool,
    /// The candidates, best first. There is always at least one.
    candidates: Vec<ExtractedFormula>,
    /// Whether the only candidate is a placeholder, to be dropped as soon as there is another.
    is_stopgap: bool,
}

impl BestFormulae {
    /// Starts a pool with `first`. The paper's recipe always answers with a formula from the
    /// network, even if the constant `true` would do better, so there `true` is only a placeholder.
    pub(super) fn new(
        &Settings { recipe, separating, .. }: &Settings,
        first: ExtractedFormula,
    ) -> Self {
        let is_stopgap = recipe == Recipe::Paper && first.formula == Formula::constant(true);
        Self { recipe, separating, candidates: vec![first], is_stopgap }
    }

    pub(super) fn best(&self) -> &ExtractedFormula {
        &self.candidates[0]
    }

    /// The best formula, then those that do better than a constant.
    pub(super) fn formulae(self) -> Vec<Formula> {
        let ranked = self.candidates.into_iter().enumerate();
        let kept = ranked.filter(|(rank, c)| *rank == 0 || c.fit.pays(c.formula.size() as f64));
        kept.map(|(_, candidate)| candidate.formula).collect()
    }

    /// Adds candidates. Ties keep their order, which for the paper's read-out is by similarity.
    pub(super) fn extend(&mut self, candidates: Vec<ExtractedFormula>) {
        for candidate in candidates {
            if std::mem::take(&mut self.is_stopgap) {
                self.candidates.clear();
            }
            match self.candidates.iter_mut().find(|known| known.formula == candidate.formula) {
                Some(known) if candidate.origin.loss < known.origin.loss => *known = candidate,
                Some(_) => {}
                None => self.candidates.push(candidate),
            }
        }
        self.rank();
    }

    /// Ranks the candidates again, on these positives and negatives.
    pub(super) fn refit(&mut self, classes: [&TraceSet; 2]) -> Result<(), String> {
        let formulae: Vec<_> = self.candidates.iter().map(|known| known.formula.clone()).collect();
        for (known, fit) in self.candidates.iter_mut().zip(LabelFit::of_each(&formulae, classes)?) {
            known.fit = fit;
        }
        self.rank();
        Ok(())
    }

    fn rank(&mut self) {
        let key = |ExtractedFormula { formula, fit, .. }: &ExtractedFormula| match self.recipe {
            Recipe::Paper => [-fit.accuracy, formula.size() as f64],
            Recipe::Default => {
                [fit.penalised_cost(formula.size() as f64, self.separating), -fit.accuracy]
            }
        };
        self.candidates.sort_by(|a, b| {
            let (a, b) = (key(a), key(b));
            a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1]))
        });
        self.candidates.truncate(KEPT);
    }
}
