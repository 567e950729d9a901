//! The `kernarg` command. Each subcommand asks an [`input`] for kernels and prints them.
//!
//! It is a library so that the Python package can hold the command and share its messages. Nothing
//! here is stable: other programs use `kernarg-core`, `kernarg-native` and `kernarg-hsa`.

mod allocator;
pub mod base;
mod commands;
mod declarations;
pub mod failure;
pub mod host;
pub mod input;
pub mod launch;
mod logged;
pub mod output;
mod progress;
pub mod selection;
mod site;
mod suggest;
pub mod traced;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod tracing;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

/// Shows every byte that an AMD GPU kernel receives at launch
#[derive(Parser)]
#[command(
    version,
    max_term_width = 80,
    after_help = "\
Examples:
  kernarg list libfoo.so
  kernarg show libfoo.so -k scan --target gfx90a
  kernarg diff old/libfoo.so new/libfoo.so
  kernarg check kernel.hsaco
  kernarg trace -- ./app
  kernarg run hello.co --grid 4 --group 4 --arg i32:42"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    List(commands::list::Args),
    Show(commands::show::Args),
    Link(commands::link::Args),
    Diff(commands::diff::Args),
    Check(commands::check::Args),
    Plan(commands::plan::Args),
    Pack(commands::pack::Args),
    Decode(commands::decode::Args),
    Trace(commands::trace::Args),
    Devices(commands::devices::Args),
    Run(commands::run::Args),
    Confirm(commands::confirm::Args),
    Serve(commands::serve::Args),
    Completions(commands::completions::Args),
    Man(commands::man::Args),
}

/// Runs a command line as the whole of this process's work, and gives its exit code. `site` is the
/// page's folder, where that does not lie as in the release archive.
pub fn main(words: impl IntoIterator<Item = OsString>, site: Option<PathBuf>) -> u8 {
    allocator::exit_when_out_of_memory();
    let succeed = |()| 0;
    let outcome = match Cli::parse_from(words).command {
        Command::List(args) => args.run().map(succeed),
        Command::Show(args) => args.run().map(succeed),
        Command::Link(args) => args.run().map(succeed),
        Command::Diff(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Plan(args) => args.run().map(succeed),
        Command::Pack(args) => args.run().map(succeed),
        Command::Decode(args) => args.run(),
        Command::Trace(args) => args.run(),
        Command::Devices(args) => args.run().map(succeed),
        Command::Run(args) => args.run(),
        Command::Confirm(args) => args.run(),
        Command::Serve(args) => args.run(site).map(succeed),
        Command::Completions(args) => args.run(Cli::command()).map(succeed),
        Command::Man(args) => args.run(Cli::command()).map(succeed),
    };
    let code = outcome.unwrap_or_else(failure::Failure::report);
    launch::dispatch::shut_down();
    code
}
