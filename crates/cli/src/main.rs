//! The `kernarg` command. Each subcommand selects kernels with [`read`] and prints them.

mod base;
mod commands;
mod compared;
mod declarations;
mod failure;
mod host;
mod input;
mod launch;
mod logged;
mod output;
mod places;
mod progress;
mod ranged;
mod read;
mod selection;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// A library's kernels are millions of small allocations, freed on other threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    Devices(commands::devices::Args),
    Run(commands::run::Args),
    Confirm(commands::confirm::Args),
    Completions(commands::completions::Args),
    Man(commands::man::Args),
}

fn main() -> ExitCode {
    let succeed = |()| ExitCode::SUCCESS;
    let outcome = match Cli::parse().command {
        Command::List(args) => args.run().map(succeed),
        Command::Show(args) => args.run().map(succeed),
        Command::Link(args) => args.run().map(succeed),
        Command::Diff(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Plan(args) => args.run().map(succeed),
        Command::Pack(args) => args.run().map(succeed),
        Command::Decode(args) => args.run(),
        Command::Devices(args) => args.run().map(succeed),
        Command::Run(args) => args.run().map(succeed),
        Command::Confirm(args) => args.run(),
        Command::Completions(args) => args.run(Cli::command()).map(succeed),
        Command::Man(args) => args.run(Cli::command()).map(succeed),
    };
    outcome.unwrap_or_else(failure::Failure::report)
}
