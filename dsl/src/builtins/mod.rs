//! The built-in functions: their parameters, their return types and overload resolution.

mod table;

use spoor_model::measure::Statistic;
use spoor_model::{DatePart, Fold, Unary};

use crate::syntax::{Argument, ExprId};
use crate::{Number, Type, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Load,
    LoadRules,
    Positives,
    Negatives,
    Ongoing,
    Sample,
    Outliers,
    Before,
    Count,
    Share,
    Values,
    Delays,
    Durations,
    Statistic(Statistic),
    Changes,
    Size,
    Accuracy,
    States,
    Kl,
    Probability,
    Predict,
    LearnFormula,
    LearnAutomaton,
    Mine,
    /// A function that returns a formula or a term, and so is evaluated at a step.
    OfStep(StepFunction),
}

impl Function {
    pub fn is_of_step(self) -> bool {
        matches!(self, Self::OfStep(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepFunction {
    /// `O(a)`, which looks like a call.
    Past(Unary),
    Has,
    Matches,
    Previous,
    Count,
    Fold(Fold),
    Since,
    Elapsed,
    Time,
    Date,
    Calendar(DatePart),
    Activity,
    Case,
}

#[derive(Debug)]
pub struct Builtin {
    pub function: Function,
    pub name: &'static str,
    pub doc: &'static str,
    pub returns: Type,
    /// The positional parameters. All are required, but see `replaces_last`.
    pub positional: Vec<Parameter>,
    /// An option with which the last positional argument can be left out.
    pub replaces_last: Option<&'static str>,
    /// The parameters that are passed by name.
    pub options: Vec<Parameter>,
    /// How many of the options, from the first, have to be given.
    pub required: usize,
}

/// The context of a call, which selects among the built-ins that share a name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// The type that the enclosing expression expects.
    pub wanted: Option<Type>,
    /// The type of the first argument, if it is known to be [`Type::Traces`] or [`Type::List`].
    pub first: Option<Type>,
    /// Whether the call is inside a formula or a term.
    pub is_at_step: bool,
}

/// A parameter of a built-in. The command line's options are described by the same rows.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    pub doc: &'static str,
}

/// What a parameter accepts. The variants from `Text` on are literals, in which names are not
/// resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Value(Type),
    /// A term or a formula, or a list of them.
    Keys,
    /// A list of names of formulae with parameters.
    Templates,
    /// A string, or a parameter that is given one.
    Quoted,
    /// The upper end of a bound: a number, or a parameter that is given one.
    Distance,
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

/// The options of the built-ins that other crates implement.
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
        let OptionTables { load, learn_formula, learn_automaton, mine } = tables;
        let groups = [
            table::of_traces(&load),
            table::questions(),
            table::of_models(),
            table::learners(&learn_formula, &learn_automaton, &mine),
            table::of_steps(),
        ];
        Self(groups.into_iter().flatten().collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Builtin> {
        self.0.iter()
    }

    pub fn get(&self, function: Function) -> &Builtin {
        self.iter()
            .find(|builtin| builtin.function == function)
            .expect("every function is in the table")
    }

    /// The built-in of this name that fits its `usage` best.
    pub fn find(&self, name: &str, usage: Usage) -> Option<&Builtin> {
        self.iter().filter(|builtin| builtin.name == name).min_by_key(|builtin| {
            let first = builtin.positional.first().map(|parameter| parameter.takes);
            (
                usage.first.is_some_and(|given| first != Some(Takes::Value(given))),
                builtin.function.is_of_step() != usage.is_at_step,
                Some(builtin.returns) != usage.wanted,
            )
        })
    }
}

impl Builtin {
    pub fn option(&self, name: &str) -> Option<&Parameter> {
        self.options.iter().find(|option| option.name == name)
    }

    /// Pairs each of a call's `arguments` with its parameter. Arguments with no parameter are
    /// skipped.
    pub fn bind<'a>(
        &'a self,
        arguments: &'a [Argument],
    ) -> impl Iterator<Item = (&'a Parameter, ExprId)> {
        let mut positional = self.positional.iter();
        arguments.iter().filter_map(move |Argument { name, value }| {
            let parameter =
                name.as_ref().map_or_else(|| positional.next(), |it| self.option(&it.text));
            Some((parameter?, *value))
        })
    }

    /// The argument that a call passes for the parameter `name`.
    pub fn argument(&self, arguments: &[Argument], name: &str) -> Option<ExprId> {
        self.bind(arguments).find(|(parameter, _)| parameter.name == name).map(|it| it.1)
    }

    /// `share(traces, formula)`
    pub fn signature(&self) -> String {
        let mut names: Vec<_> =
            self.positional.iter().map(|parameter| parameter.name.to_owned()).collect();
        let options = self.options.iter().take(self.required.max(1));
        names.extend(options.map(|option| format!("{}: …", option.name)));
        format!("{}({})", self.name, names.join(", "))
    }
}

impl Takes {
    /// Whether the parameter takes a formula or a term.
    pub fn is_read_at_steps(self) -> bool {
        matches!(self, Self::Value(Type::Formula | Type::Term(_)) | Self::Keys)
    }

    /// Checks one literal value. The error says what was expected.
    pub fn check(self, text: &str) -> Result<(), String> {
        let number = text.parse::<Number>().ok();
        let amount =
            number.filter(|number| !matches!(number.unit, Unit::Time(_)) && number.value >= 0.0);
        let is_share = amount.is_some_and(|number| number.value <= 1.0);
        let (fits, wanted) = match self {
            Self::Value(_) | Self::Keys | Self::Templates | Self::Quoted => return Ok(()),
            Self::Distance | Self::Text | Self::Texts | Self::NamedTexts => return Ok(()),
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
