//! The commands. Each has a file, with its own arguments.

mod changes;
mod convert;
mod eval;
mod fmt;
mod follow;
mod init;
mod learn;
mod lsp;
mod mine;
mod predict;
mod report;
mod run;
mod score;
mod stats;

use std::io::Write;

use clap::{CommandFactory, Parser, Subcommand};

use crate::arguments::Color;
use crate::failure::{Result, Status};
use crate::output::Stdout;

/// State, check and learn rules about event traces
#[derive(Parser)]
#[command(name = "spoor", version, max_term_width = 110)]
#[command(after_help = "Start with `spoor init`, then `spoor run`.\n\
                  Exit status: 0 fine, 1 something does not hold, 2 bad input or usage.")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub(crate) color: Color,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write a small starter project
    Init(init::Init),
    /// Run specs: load the data, check the assertions, and learn
    Run(run::RunSpecs),
    /// Check a spec on logs as they grow, and tell of each violation at once
    Follow(follow::FollowSpec),
    /// Check the syntax, names and types of specs, without reading any data
    Check(run::CheckSpecs),
    /// Run a spec, and write its results and pictures as one HTML page
    Report(report::Report),
    /// Lay out specs in the standard way
    Fmt(fmt::Fmt),
    /// Say how a file of traces was read, and what is in it
    Stats(stats::Stats),
    /// Check formulae on traces
    Eval(eval::Eval),
    /// Say what differs between two logs beyond chance
    Changes(changes::Changes),
    /// Learn a formula or an automaton from traces
    #[command(subcommand)]
    Learn(learn::Learn),
    /// Find the rules that traces follow, and write them as a spec
    Mine(mine::Mine),
    /// Give each trace's log-likelihood under an automaton
    Score(score::Score),
    /// Say how open cases will go on: the next events, the remaining time, and the chance of a rule
    Predict(predict::Predict),
    /// Write traces in another format
    Convert(convert::Convert),
    /// Serve an editor, over the Language Server Protocol
    Lsp(lsp::Lsp),
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

impl Command {
    pub(crate) fn run(self, out: &mut Stdout) -> Result {
        match self {
            Self::Init(command) => command.run(out),
            Self::Run(command) => command.run(out),
            Self::Follow(command) => command.run(out),
            Self::Check(command) => command.run(out),
            Self::Report(command) => command.run(out),
            Self::Fmt(command) => command.run(out),
            Self::Stats(command) => command.run(out),
            Self::Eval(command) => command.run(out),
            Self::Changes(command) => command.run(out),
            Self::Learn(command) => command.run(out),
            Self::Mine(command) => command.run(out),
            Self::Score(command) => command.run(out),
            Self::Predict(command) => command.run(out),
            Self::Convert(command) => command.run(out),
            Self::Lsp(command) => command.run(),
            Self::Completions { shell } => {
                // The generator panics if a write fails, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "spoor", &mut script);
                Ok(out.write_all(&script).map(|()| Status::Fine)?)
            }
            Self::Man => Ok(man_page(out).map(|()| Status::Fine)?),
        }
    }
}

/// One page, with a section for each command.
fn man_page(out: &mut Stdout) -> std::io::Result<()> {
    let mut root = Arguments::command().disable_help_subcommand(true);
    root.build();
    let page = clap_mangen::Man::new(root.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_extra_section(out)?;
    let leaves = root.get_subcommands().flat_map(|command| {
        if command.has_subcommands() { command.get_subcommands().collect() } else { vec![command] }
    });
    for command in leaves {
        let (page, mut section) = (clap_mangen::Man::new(command.clone()), Vec::new());
        page.render_synopsis_section(&mut section)?;
        page.render_description_section(&mut section)?;
        page.render_options_section(&mut section)?;
        writeln!(out, ".SH \"{}\"", command.get_bin_name().unwrap_or_default().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&section).replace(".SH ", ".SS ").as_bytes())?;
    }
    Ok(())
}
