//! Flags that several commands share, and flags that are generated from the language's options.

use std::marker::PhantomData;

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, ValueEnum};
use spoor_dsl::{Function, Parameter, Takes};
use spoor_engine::{Options, builtins};
use spoor_formats::dialect::Dialect;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Color {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum TextOrJson {
    Text,
    Json,
}

impl Color {
    pub(crate) fn apply(self) {
        match self {
            Self::Auto => {}
            Self::Always => anstream::ColorChoice::Always.write_global(),
            Self::Never => anstream::ColorChoice::Never.write_global(),
        }
    }
}

pub(crate) fn dialect() -> impl clap::builder::TypedValueParser<Value = Dialect> {
    use clap::builder::TypedValueParser;
    PossibleValuesParser::new(Dialect::NAMES.iter().copied())
        .try_map(|name| Dialect::from_name(&name).ok_or("no such dialect"))
}

/// Names a built-in function whose options become flags.
pub(crate) trait FlagGroup {
    const FUNCTION: Function;
    const HEADING: &str;
}

/// The values given on the command line for the flags of a [`FlagGroup`].
pub(crate) struct Flags<T>(pub(crate) Options, PhantomData<T>);

/// The options of `load`, which say how traces are read.
pub(crate) struct ReadingOptions;

impl FlagGroup for ReadingOptions {
    const FUNCTION: Function = Function::Load;
    const HEADING: &str = "Reading traces";
}

/// The flag for an option: `date_order` is `--date-order`. `format` is `--input-format`, because
/// `--format` is for the output.
pub(crate) fn flag_name(option: &str) -> String {
    if option == "format" { "input-format".into() } else { option.replace('_', "-") }
}

/// The options that become flags. Each command defines its own flags for the options that take a
/// value of the language.
fn written_options<T: FlagGroup>() -> impl Iterator<Item = &'static Parameter> {
    builtins()
        .get(T::FUNCTION)
        .options
        .iter()
        .filter(|option| !matches!(option.takes, Takes::Value(_) | Takes::Templates))
}

fn flag(option: &Parameter) -> Arg {
    let takes = option.takes;
    let checked = ValueParser::new(move |text: &str| takes.check(text).map(|()| text.to_owned()));
    let flag = Arg::new(flag_name(option.name))
        .long(flag_name(option.name))
        .help(option.doc)
        .value_parser(checked);
    match takes {
        Takes::Word(words) => {
            flag.value_name("WORD").value_parser(PossibleValuesParser::new(words.iter().copied()))
        }
        Takes::Flag => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        Takes::Texts if option.name == "attributes" => {
            flag.value_name("NAMES").action(ArgAction::Append).value_delimiter(',')
        }
        Takes::Texts => flag.value_name("TEXT").action(ArgAction::Append).allow_hyphen_values(true),
        Takes::NamedTexts => flag.value_name("NAME=REGEX").action(ArgAction::Append),
        Takes::Count => flag.value_name("N"),
        Takes::Amount => flag.value_name("NUMBER"),
        Takes::Share | Takes::ShareOrAuto => flag.value_name("SHARE"),
        Takes::Duration => flag.value_name("TIME"),
        _ => flag.value_name("TEXT").allow_hyphen_values(true),
    }
}

impl<T: FlagGroup> Args for Flags<T> {
    fn augment_args(command: clap::Command) -> clap::Command {
        let is_network = |name| {
            spoor_learner::gnn::OPTIONS.iter().any(|&(other, _)| other == name)
                && T::FUNCTION == Function::LearnFormula
        };
        let heading = |option: &Parameter| {
            if is_network(option.name) { "With --method gnn" } else { T::HEADING }
        };
        command
            .args(written_options::<T>().map(|option| flag(option).help_heading(heading(option))))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<T: FlagGroup> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Self(Options::default(), PhantomData);
        given.update_from_arg_matches(matches).map(|()| given)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for option in written_options::<T>() {
            if let Some(values) = matches.get_many::<String>(&flag_name(option.name)) {
                self.0.set(option.name, values.cloned().collect());
            }
        }
        Ok(())
    }
}
