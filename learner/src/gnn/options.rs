//! The hyperparameters, and the two recipes that fill in those left unset.

use spoor_model::limits;

use super::network::Entry;

/// The default recipe's epoch has this many traces of each class, whatever the sample's size.
pub(super) const EPOCH_CLASS: usize = 256;

/// Every option that [`Options::set`] takes, with one line of documentation.
pub const OPTIONS: &[(&str, &str)] = &[
    ("recipe", "How the network is trained and read: `default`, or `paper` for GLTLf as published"),
    ("rows", "Trainable rows of the network"),
    ("propositions", "The most propositions that the network is given"),
    ("epochs", "Passes over the traces in one training run; 0 reads untrained weights"),
    ("restarts", "Training runs; by default they go on until they stop finding better formulae"),
    ("batch", "Traces in one gradient step"),
    ("rate", "Adam's learning rate"),
    ("leak", "The slope of a row's activation outside 0 to 1 (the paper's alpha)"),
    ("sparsity", "The weight of the L1 penalty (the paper's beta)"),
    ("confinement", "The weight of the penalty on entries out of range (the paper's gamma)"),
    ("sharpness", "The slope of a sigmoid on the network's output; 0 for none"),
    ("spread", "The size of the random starting weights"),
    ("jitter", "The size of the noise on each row in training, which drives it to 0 or 1"),
    ("readings", "Times that a run is read; as published, readings kept of each row (theta)"),
];

/// How the network is trained and read. What is not set follows the recipe.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    recipe: Recipe,
    /// Checked values, in the order in which they were set.
    numbers: Vec<(String, f64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Recipe {
    #[default]
    Default,
    Paper,
}

/// [`Options`] with every value filled in.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub recipe: Recipe,
    pub rows: usize,
    pub propositions: usize,
    pub epochs: usize,
    /// The number of training runs. `None` keeps restarting for as long as that helps.
    pub restarts: Option<usize>,
    pub batch: usize,
    pub rate: f32,
    pub leak: f32,
    pub sparsity: f32,
    pub confinement: f32,
    pub sharpness: f32,
    pub spread: f32,
    pub jitter: f32,
    pub readings: usize,
    /// Whether a formula that misclassifies no trace ranks above every other.
    pub separating: bool,
}

impl Options {
    /// Sets one of [`OPTIONS`]. The error says what the option takes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        if name == "recipe" {
            self.recipe = match value {
                "default" => Recipe::Default,
                "paper" => Recipe::Paper,
                _ => return Err("`recipe` takes `default` or `paper`".into()),
            };
        } else {
            // Text that is not a number becomes NaN, which is outside every range.
            let number = value.parse().unwrap_or(f64::NAN);
            Settings::of(self.recipe).assign(name, number)?;
            self.numbers.push((name.into(), number));
        }
        Ok(())
    }

    pub(super) fn settings(&self) -> Result<Settings, String> {
        let mut settings = Settings::of(self.recipe);
        self.numbers.iter().try_for_each(|(name, number)| settings.assign(name, *number))?;
        Ok(settings)
    }
}

impl Settings {
    pub(super) fn of(recipe: Recipe) -> Self {
        let paper = Self {
            recipe,
            rows: 15,
            propositions: 32,
            epochs: 400,
            restarts: Some(1),
            batch: 10,
            rate: 1e-4,
            leak: 0.1,
            sparsity: 0.1,
            confinement: 10.0,
            sharpness: 0.0,
            spread: 0.3,
            jitter: 0.0,
            readings: 100,
            separating: false,
        };
        match recipe {
            Recipe::Paper => paper,
            Recipe::Default => Self {
                rows: 12,
                epochs: 40,
                restarts: None,
                batch: 32,
                rate: 0.03,
                sparsity: 1e-3,
                sharpness: 5.0,
                spread: 0.2,
                jitter: 0.3,
                readings: 8,
                ..paper
            },
        }
    }

    /// The number of traces in one epoch, if the training set has `sample` traces.
    pub(super) fn epoch_traces(&self, sample: usize) -> usize {
        match self.recipe {
            Recipe::Paper => sample,
            Recipe::Default => 2 * EPOCH_CLASS,
        }
    }

    /// The allowed range of one of this row's weights. The default recipe lets rows negate their
    /// operands.
    pub(super) fn range(&self, row: usize, entry: Entry) -> (f32, f32) {
        match (self.recipe, entry) {
            (_, Entry::Bias) => (f32::MIN, f32::MAX),
            (Recipe::Paper, Entry::Now(_)) => (-1.0, 2.0),
            (Recipe::Paper, Entry::Next(_)) => (0.0, 1.0),
            (Recipe::Default, Entry::Next(j)) if j == row => (0.0, 3.0),
            (Recipe::Default, _) => (-2.0, 2.0),
        }
    }

    fn assign(&mut self, name: &str, number: f64) -> Result<(), String> {
        let whole = |low: usize, high: usize| {
            (number.fract() == 0.0 && (low as f64..=high as f64).contains(&number))
                .then_some(number as usize)
                .ok_or_else(|| format!("`{name}` takes a whole number from {low} to {high}"))
        };
        let up_to = |high: f64| {
            ((0.0..=high).contains(&number).then_some(number as f32))
                .ok_or_else(|| format!("`{name}` takes a number from 0 to {high}"))
        };
        match name {
            "rows" => self.rows = whole(1, limits::NETWORK_ROWS)?,
            "propositions" => self.propositions = whole(1, limits::NETWORK_ROWS)?,
            "epochs" => self.epochs = whole(0, 1_000_000)?,
            "restarts" => self.restarts = Some(whole(1, 1_000_000)?),
            "batch" => self.batch = whole(1, 1_000_000)?,
            "rate" => self.rate = up_to(1.0)?,
            "leak" => self.leak = up_to(1.0)?,
            "sparsity" => self.sparsity = up_to(100.0)?,
            "confinement" => self.confinement = up_to(100.0)?,
            "sharpness" => self.sharpness = up_to(100.0)?,
            "spread" => self.spread = up_to(2.0)?,
            "jitter" => self.jitter = up_to(2.0)?,
            "readings" => self.readings = whole(1, 1000)?,
            _ => return Err(format!("the network has no option `{name}`")),
        }
        Ok(())
    }
}
