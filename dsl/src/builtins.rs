//! The built-in functions: what they take, what they give, and a line on each.

use crate::{Number, Type, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Load,
    LoadRules,
    Positives,
    Negatives,
    Ongoing,
    Sample,
    Outliers,
    Count,
    Share,
    Size,
    Accuracy,
    States,
    Kl,
    Probability,
    LearnFormula,
    LearnAutomaton,
    Mine,
}

#[derive(Debug)]
pub struct Builtin {
    pub function: Function,
    pub name: &'static str,
    pub doc: &'static str,
    pub returns: Type,
    /// All are required.
    pub positional: Vec<Parameter>,
    /// Given by name. All are optional.
    pub options: Vec<Parameter>,
}

/// A parameter of a built-in. The command line's options are described by the same rows.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    pub doc: &'static str,
}

/// What a parameter accepts. All but the first two are written out and never looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Value(Type),
    /// A list of names of formulae with parameters.
    Templates,
    Text,
    /// One text or a list.
    Texts,
    /// A list of texts that each have a name. Each is given as `name=text`.
    NamedTexts,
    Word(&'static [&'static str]),
    Flag,
    /// A whole number.
    Count,
    /// Any number from 0 up.
    Amount,
    /// A number from 0 to 1.
    Share,
    ShareOrAuto,
    Duration,
}

/// The options of the built-ins that other crates carry out.
pub struct OptionTables {
    pub load: Vec<Parameter>,
    pub learn_formula: Vec<Parameter>,
    pub learn_automaton: Vec<Parameter>,
    pub mine: Vec<Parameter>,
}

#[derive(Debug)]
pub struct Builtins(Vec<Builtin>);

impl Builtins {
    pub fn new(tables: OptionTables) -> Self {
        let value = |name, of, doc| Parameter { name, takes: Takes::Value(of), doc };
        let traces = value("traces", Type::Traces, "A trace set");
        let formula = value("formula", Type::Formula, "A formula");
        let automaton = value("automaton", Type::Automaton, "An automaton");
        let path =
            Parameter { name: "path", takes: Takes::Text, doc: "A path, from this spec's folder" };
        let number = value("n", Type::Number, "The number of traces");
        let seed = Parameter {
            name: "seed",
            takes: Takes::Count,
            doc: "The same seed gives the same traces",
        };
        let against = value(
            "against",
            Type::Traces,
            "The negative traces; without it, the first set's labels decide",
        );
        let model = value("model", Type::Automaton, "The automaton to compare it with");
        let builtin = |function, name, positional: &[Parameter], options, returns, doc| Builtin {
            function,
            name,
            doc,
            returns,
            positional: positional.to_vec(),
            options,
        };
        let plain = |function, name, positional: &[Parameter], returns, doc| {
            builtin(function, name, positional, vec![], returns, doc)
        };
        let learner_options = [vec![against], tables.learn_formula].concat();
        Self(vec![
            builtin(
                Function::Load,
                "load",
                &[path],
                tables.load,
                Type::Traces,
                "The traces in a file, folder or glob.",
            ),
            plain(
                Function::LoadRules,
                "load",
                &[path],
                Type::Rules,
                "The rules in a `.decl` file.",
            ),
            plain(
                Function::Positives,
                "positives",
                &[traces],
                Type::Traces,
                "The traces labelled positive.",
            ),
            plain(
                Function::Negatives,
                "negatives",
                &[traces],
                Type::Traces,
                "The traces labelled negative.",
            ),
            plain(
                Function::Ongoing,
                "ongoing",
                &[traces],
                Type::Traces,
                "The same traces, taken as cut off in mid-run: pending ones pass.",
            ),
            builtin(
                Function::Sample,
                "sample",
                &[automaton, number],
                vec![seed],
                Type::Traces,
                "`n` random runs of an automaton.",
            ),
            plain(
                Function::Outliers,
                "outliers",
                &[traces, automaton, number],
                Type::Traces,
                "The `n` traces that fit an automaton worst.",
            ),
            plain(Function::Count, "count", &[traces], Type::Number, "The number of traces."),
            plain(
                Function::Share,
                "share",
                &[traces, formula],
                Type::Number,
                "The share of the traces that satisfy a formula.",
            ),
            plain(
                Function::Size,
                "size",
                &[formula],
                Type::Number,
                "The nodes in a formula's syntax tree; a negated proposition is one.",
            ),
            builtin(
                Function::Accuracy,
                "accuracy",
                &[formula, traces],
                vec![against],
                Type::Number,
                "The share of positive and negative traces that a formula classifies correctly.",
            ),
            plain(
                Function::States,
                "states",
                &[automaton],
                Type::Number,
                "The number of states, without a ground state.",
            ),
            plain(
                Function::Kl,
                "kl",
                &[automaton, model],
                Type::Number,
                "The exact Kullback-Leibler divergence, in nats a trace.",
            ),
            plain(
                Function::Probability,
                "probability",
                &[automaton, formula],
                Type::Number,
                "The exact probability that a run satisfies a formula.",
            ),
            builtin(
                Function::LearnFormula,
                "learn",
                &[traces],
                learner_options,
                Type::Formula,
                "A formula that tells positive traces from negative ones.",
            ),
            builtin(
                Function::LearnAutomaton,
                "learn",
                &[traces],
                tables.learn_automaton,
                Type::Automaton,
                "A timed automaton that fits the traces.",
            ),
            builtin(
                Function::Mine,
                "mine",
                &[traces],
                tables.mine,
                Type::Rules,
                "The rules that the traces follow.",
            ),
        ])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Builtin> {
        self.0.iter()
    }

    pub fn get(&self, function: Function) -> &Builtin {
        self.iter()
            .find(|builtin| builtin.function == function)
            .expect("every function is in the table")
    }

    /// The built-in of this name. Where there are two, the type that is `wanted` picks.
    pub fn find(&self, name: &str, wanted: Option<Type>) -> Option<&Builtin> {
        let named = || self.iter().filter(|builtin| builtin.name == name);
        named().find(|builtin| Some(builtin.returns) == wanted).or_else(|| named().next())
    }
}

impl Builtin {
    pub fn option(&self, name: &str) -> Option<&Parameter> {
        self.options.iter().find(|option| option.name == name)
    }

    /// `share(traces, formula)`
    pub fn signature(&self) -> String {
        let mut names: Vec<_> =
            self.positional.iter().map(|parameter| parameter.name.to_owned()).collect();
        names.extend(self.options.first().map(|option| format!("{}: …", option.name)));
        format!("{}({})", self.name, names.join(", "))
    }
}

impl Takes {
    /// Checks one written value, and says what is wanted if it does not fit.
    pub fn check(self, text: &str) -> Result<(), String> {
        let number = text.parse::<Number>().ok();
        let amount =
            number.filter(|number| !matches!(number.unit, Unit::Time(_)) && number.value >= 0.0);
        let is_share = amount.is_some_and(|number| number.value <= 1.0);
        let (fits, wanted) = match self {
            Self::Value(_) | Self::Templates | Self::Text | Self::Texts | Self::NamedTexts => {
                return Ok(());
            }
            Self::Word(words) => (words.contains(&text), &*format!("one of {}", words.join(", "))),
            Self::Flag => (matches!(text, "true" | "false"), "true or false"),
            Self::Count => (number.and_then(Number::count).is_some(), "a whole number"),
            Self::Amount => (amount.is_some(), "a number from 0 up"),
            Self::Share => (is_share, "a share such as 0.2 or 20%"),
            Self::ShareOrAuto => {
                (is_share || text == "auto", "auto, or a share such as 0.2 or 20%")
            }
            Self::Duration => (
                number.is_some_and(|number| number.nanos().is_ok()),
                "a duration such as 500ms or 5s",
            ),
        };
        if fits { Ok(()) } else { Err(format!("expected {wanted}")) }
    }
}
