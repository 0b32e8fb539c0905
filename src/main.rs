//! The `spoor` command: arguments and terminal output. The engine does all the computing.

mod arguments;
mod ci_log;
mod commands;
mod failure;
mod input;
mod machine;
mod output;
mod signals;
mod specs;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use commands::Arguments;
use failure::{Failure, Status};

/// mimalloc uses huge pages. With the system allocator, page faults take a third of the time to
/// read a large Parquet file.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !spoor_formats::is_catching_panics() {
            print_panic(panic);
        }
    }));
    let arguments = Arguments::parse();
    arguments.color.apply();
    let mut out = output::Stdout::new();
    let result = arguments.command.run(&mut out);
    let status =
        result.and_then(|status| Ok(out.flush().map(|()| status)?)).unwrap_or_else(Failure::report);
    ExitCode::from(if signals::was_interrupted() { Status::Interrupted } else { status } as u8)
}
