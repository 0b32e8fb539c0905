//! The built-in functions: what they take, what they give, and a line on each.

use spoor_model::{DatePart, Fold, Unary};

use crate::{Number, Sort, Type, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// It makes a formula or a term, which is read at a step.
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

/// What a parameter accepts. From `Text` on, they are written out and never looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Value(Type),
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
        let mut all = vec![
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
        ];
        all.extend(of_steps());
        Self(all)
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

/// The functions that are read at a step.
fn of_steps() -> Vec<Builtin> {
    use StepFunction::{
        Activity, Calendar, Case, Count, Date, Elapsed, Has, Matches, Past, Previous, Since, Time,
    };
    let [any, number, text] = [Sort::Any, Sort::Number, Sort::Text].map(Type::Term);
    let takes = |name, takes, doc| Parameter { name, takes, doc };
    let formula = takes("formula", Takes::Value(Type::Formula), "A formula");
    let value = takes("value", Takes::Value(any), "An attribute or another term");
    let amount = takes("value", Takes::Value(number), "An attribute or a term that has numbers");
    let instant =
        takes("instant", Takes::Value(number), "`time()`, or an attribute that has dates");
    let pattern = takes("pattern", Takes::Quoted, "A regular expression, best in single quotes");
    let date =
        takes("text", Takes::Quoted, "A date such as \"2014-06-01\", with or without a time");
    let at = takes("at", Takes::Value(Type::Formula), "Only the steps where this holds");
    let within = takes("within", Takes::Distance, "Only this far back: a duration, or steps");
    let row = |function, name, positional: &[_], options: &[_], returns, doc| {
        let (positional, options) = (positional.to_vec(), options.to_vec());
        Builtin { function: Function::OfStep(function), name, doc, returns, positional, options }
    };
    let past = |op: Unary, doc| row(Past(op), op.symbol(), &[formula], &[], Type::Formula, doc);
    let fold = |fold: Fold, doc| {
        row(StepFunction::Fold(fold), fold.name(), &[amount], &[at, within], number, doc)
    };
    let part = |part: DatePart, returns, doc| {
        row(Calendar(part), part.name(), &[instant], &[], returns, doc)
    };
    vec![
        past(Unary::Yesterday, "There is a step before, and the formula holds there."),
        past(Unary::Once, "The formula holds at this step or an earlier one."),
        past(Unary::Historically, "The formula holds at this step and all earlier ones."),
        row(Has, "has", &[value], &[], Type::Formula, "There is such a value at this step."),
        row(
            Matches,
            "matches",
            &[value, pattern],
            &[],
            Type::Formula,
            "The pattern is found in the value.",
        ),
        row(
            Previous,
            "previous",
            &[value],
            &[at],
            any,
            "The value at the latest earlier step that has one.",
        ),
        row(
            Count,
            "count",
            &[formula],
            &[within],
            number,
            "The steps so far where a formula holds.",
        ),
        fold(Fold::Sum, "The sum over the steps so far; 0 if none has a value."),
        fold(Fold::Min, "The least value at the steps so far."),
        fold(Fold::Max, "The greatest value at the steps so far."),
        fold(Fold::Mean, "The mean over the steps so far that have a value."),
        row(
            Since,
            "since",
            &[formula],
            &[],
            number,
            "The time since the latest step where a formula holds.",
        ),
        row(Elapsed, "elapsed", &[], &[], number, "The time since the first step."),
        row(Time, "time", &[], &[], number, "The instant of this step."),
        row(Date, "date", &[date], &[], number, "An instant, in the log's zone."),
        part(DatePart::Month, text, "The month of an instant, such as \"2014-06\"."),
        part(DatePart::Day, text, "The day of an instant, such as \"2014-06-01\"."),
        part(DatePart::Weekday, number, "The day of the week, from 1 for Monday to 7."),
        part(DatePart::Hour, number, "The hour of an instant, from 0 to 23."),
        row(Activity, "activity", &[], &[], text, "The event of this step, as a text."),
        row(Case, "case", &[], &[], text, "The name of the trace, as a text."),
    ]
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
            Self::Value(_) | Self::Templates | Self::Quoted | Self::Distance => return Ok(()),
            Self::Text | Self::Texts | Self::NamedTexts => return Ok(()),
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
