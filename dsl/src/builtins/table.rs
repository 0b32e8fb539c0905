//! A row for each built-in function.

use spoor_model::measure::Statistic;
use spoor_model::{DatePart, Fold, Unary};

use super::{Builtin, Function, Parameter, StepFunction, Takes};
use crate::{Sort, Type};

const TRACES: Parameter = value("traces", Type::Traces, "A trace set");
const FORMULA: Parameter = value("formula", Type::Formula, "A formula");
const AUTOMATON: Parameter = value("automaton", Type::Automaton, "An automaton");
const TERM: Parameter = value("value", Type::Term(Sort::Any), "An attribute or another term");
const AT: Parameter = value("at", Type::Formula, "Only the steps where this holds");
const PATH: Parameter = takes("path", Takes::Text, "A path, from this spec's folder");
const NEGATIVES: Parameter = value(
    "against",
    Type::Traces,
    "The negative traces; without it, the first set's labels decide",
);

const fn takes(name: &'static str, takes: Takes, doc: &'static str) -> Parameter {
    Parameter { name, takes, doc }
}

const fn value(name: &'static str, of: Type, doc: &'static str) -> Parameter {
    takes(name, Takes::Value(of), doc)
}

fn row(
    function: Function,
    name: &'static str,
    positional: &[Parameter],
    options: &[Parameter],
    returns: Type,
    doc: &'static str,
) -> Builtin {
    let (positional, options) = (positional.to_vec(), options.to_vec());
    Builtin { function, name, doc, returns, positional, options, required: 0, replaces_last: None }
}

/// The built-ins that return a trace set.
pub(super) fn of_traces(load: &[Parameter]) -> Vec<Builtin> {
    use Function::{Before, Load, Negatives, Ongoing, Outliers, Positives, Sample};
    let number = value("n", Type::Number, "The number of traces");
    let seed = takes("seed", Takes::Count, "The same seed gives the same traces");
    let row = |function, name, positional: &[_], options: &[_], doc| {
        row(function, name, positional, options, Type::Traces, doc)
    };
    let false_alarms = takes(
        "false_alarms",
        Takes::Share,
        "In place of `n`: gives the traces that fit so badly that only this share of normal ones do",
    );
    let normal = value(
        "against",
        Type::Traces,
        "Normal traces that the automaton was not learned from, which set the threshold for `false_alarms`",
    );
    let outliers = row(
        Outliers,
        "outliers",
        &[TRACES, AUTOMATON, number],
        &[false_alarms, normal],
        "The `n` traces that fit an automaton worst.",
    );
    vec![
        row(Load, "load", &[PATH], load, "The traces in a file, folder or glob."),
        row(Positives, "positives", &[TRACES], &[], "The traces labelled positive."),
        row(Negatives, "negatives", &[TRACES], &[], "The traces labelled negative."),
        row(
            Ongoing,
            "ongoing",
            &[TRACES],
            &[],
            "The same traces, taken as cut off in mid-run: pending ones pass.",
        ),
        row(
            Before,
            "before",
            &[TRACES, FORMULA],
            &[],
            "Each trace up to, and without, its first step where a formula holds.",
        ),
        row(Sample, "sample", &[AUTOMATON, number], &[seed], "`n` random runs of an automaton."),
        Builtin { replaces_last: Some(false_alarms.name), ..outliers },
    ]
}

/// The built-ins that measure a log, and the statistics of their results.
pub(super) fn questions() -> Vec<Builtin> {
    use Function::{Changes, Count, Delays, Durations, Share, Values};
    use Type::{List, Number};
    let by = takes(
        "by",
        Takes::Keys,
        "Gives a table, with a row for each value of this term or formula",
    );
    let from = value("from", Type::Formula, "The steps at which a delay starts");
    let to = value("to", Type::Formula, "The steps at which a delay ends");
    let unanswered = takes(
        "unanswered",
        Takes::Word(&["infinite", "skip"]),
        "Whether a delay that never ends is infinite, or left out [default: infinite]",
    );
    let earlier = value("against", Type::Traces, "The traces to compare them with");
    let list = value("list", List, "A list, a table of numbers, or a table of lists");
    let rank = value("share", Number, "How many of the values are to lie below it, such as 90%");
    let statistic = |it: Statistic, positional: &[_], doc| {
        row(Function::Statistic(it), it.name(), positional, &[], Number, doc)
    };
    let delays = row(
        Delays,
        "delays",
        &[TRACES],
        &[from, to, unanswered, by],
        List,
        "For each step with `from`, the time to the next later step with `to`.",
    );
    let changes = row(
        Changes,
        "changes",
        &[TRACES],
        &[earlier],
        Type::Changes,
        "What differs beyond chance between two trace sets, the largest first.",
    );
    vec![
        row(Count, "count", &[TRACES], &[by], Number, "The number of traces."),
        row(
            Share,
            "share",
            &[TRACES, FORMULA],
            &[AT, by],
            Number,
            "The share of the traces that satisfy a formula, or with `at`, the share of those steps.",
        ),
        row(
            Values,
            "values",
            &[TRACES, TERM],
            &[AT, by],
            List,
            "A term's value at each step that has one.",
        ),
        Builtin { required: 2, ..delays },
        row(Durations, "durations", &[TRACES], &[by], List, "Each trace's length in time."),
        Builtin { required: 1, ..changes },
        statistic(Statistic::Count, &[list], "The number of values in a list, or of changes."),
        statistic(Statistic::Sum, &[list], "The sum of a list."),
        statistic(Statistic::Min, &[list], "The least value of a list."),
        statistic(Statistic::Max, &[list], "The greatest value of a list."),
        statistic(Statistic::Mean, &[list], "The mean of a list."),
        statistic(Statistic::Median, &[list], "The middle value of a list."),
        statistic(
            Statistic::Percentile,
            &[list, rank],
            "The value that a share of a list lies below, interpolated linearly.",
        ),
    ]
}

/// The built-ins that compute numbers from formulae and automata.
pub(super) fn of_models() -> Vec<Builtin> {
    use Function::{Accuracy, Kl, Predict, Probability, Size, States};
    let model = value("model", Type::Automaton, "The automaton to compare it with");
    let rule =
        value("rule", Type::Formula, "Gives the chance that each case satisfies this in the end");
    let remaining = takes(
        "remaining",
        Takes::Word(&["p10", "median", "p90"]),
        "The percentile of the remaining time that is the table's number [default: median, unless there is a `rule`]",
    );
    let runs = takes("runs", Takes::Count, "The runs to simulate, where the answer is not exact");
    let seed = takes("seed", Takes::Count, "The same seed gives the same runs");
    let predict = row(
        Predict,
        "predict",
        &[TRACES, AUTOMATON],
        &[rule, remaining, runs, seed],
        Type::Table,
        "For each open case, the next events, the remaining time and the chance that a rule will hold.",
    );
    let row = |function, name, positional: &[_], options: &[_], doc| {
        row(function, name, positional, options, Type::Number, doc)
    };
    vec![
        row(
            Size,
            "size",
            &[FORMULA],
            &[],
            "The nodes in a formula's syntax tree; a negated proposition is one.",
        ),
        row(
            Accuracy,
            "accuracy",
            &[FORMULA, TRACES],
            &[NEGATIVES],
            "The share of positive and negative traces that a formula classifies correctly.",
        ),
        row(States, "states", &[AUTOMATON], &[], "The number of states, without a ground state."),
        row(
            Kl,
            "kl",
            &[AUTOMATON, model],
            &[takes(
                "allow_unseen",
                Takes::Flag,
                "Let the model's `on _` stand for the events that it never saw",
            )],
            "The exact Kullback-Leibler divergence, in nats a trace.",
        ),
        row(
            Probability,
            "probability",
            &[AUTOMATON, FORMULA],
            &[runs, seed],
            "The probability that a run satisfies a formula: exact, or else simulated.",
        ),
        predict,
    ]
}

/// The built-ins that return a formula, an automaton or rules.
pub(super) fn learners(
    of_formula: &[Parameter],
    of_automaton: &[Parameter],
    of_rules: &[Parameter],
) -> Vec<Builtin> {
    use Function::{LearnAutomaton, LearnFormula, LoadRules, Mine};
    vec![
        row(
            LearnFormula,
            "learn",
            &[TRACES],
            &[&[NEGATIVES], of_formula].concat(),
            Type::Formula,
            "A formula that tells positive traces from negative ones.",
        ),
        row(
            LearnAutomaton,
            "learn",
            &[TRACES],
            of_automaton,
            Type::Automaton,
            "A timed automaton that fits the traces.",
        ),
        row(Mine, "mine", &[TRACES], of_rules, Type::Rules, "The rules that the traces follow."),
        row(LoadRules, "load", &[PATH], &[], Type::Rules, "The rules in a `.decl` file."),
    ]
}

/// The built-ins that are evaluated at a step.
pub(super) fn of_steps() -> Vec<Builtin> {
    use StepFunction::{
        Activity, Calendar, Case, Count, Date, Elapsed, Has, Matches, Past, Previous, Since, Time,
    };
    let [any, number, text] = [Sort::Any, Sort::Number, Sort::Text].map(Type::Term);
    let amount = value("value", number, "An attribute or a term that has numbers");
    let instant = value("instant", number, "`time()`, or an attribute that has dates");
    let pattern = takes("pattern", Takes::Quoted, "A regular expression, best in single quotes");
    let date =
        takes("text", Takes::Quoted, "A date such as \"2014-06-01\", with or without a time");
    let within = takes("within", Takes::Distance, "Only this far back: a duration, or steps");
    let row = |function, name, positional: &[_], options: &[_], returns, doc| {
        row(Function::OfStep(function), name, positional, options, returns, doc)
    };
    let past = |op: Unary, doc| row(Past(op), op.symbol(), &[FORMULA], &[], Type::Formula, doc);
    let fold = |fold: Fold, doc| {
        row(StepFunction::Fold(fold), fold.name(), &[amount], &[AT, within], number, doc)
    };
    let part = |part: DatePart, returns, doc| {
        row(Calendar(part), part.name(), &[instant], &[], returns, doc)
    };
    vec![
        past(Unary::Yesterday, "There is a step before, and the formula holds there."),
        past(Unary::Once, "The formula holds at this step or an earlier one."),
        past(Unary::Historically, "The formula holds at this step and all earlier ones."),
        row(Has, "has", &[TERM], &[], Type::Formula, "There is such a value at this step."),
        row(
            Matches,
            "matches",
            &[TERM, pattern],
            &[],
            Type::Formula,
            "The pattern is found in the value.",
        ),
        row(
            Previous,
            "previous",
            &[TERM],
            &[AT],
            any,
            "The value at the latest earlier step that has one.",
        ),
        row(
            Count,
            "count",
            &[FORMULA],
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
            &[FORMULA],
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
