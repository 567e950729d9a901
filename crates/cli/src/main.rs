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

use clap::{Parser, Subcommand};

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
  kernarg list librocrand.so
  kernarg show librocrand.so -k generate_kernel --target gfx90a
  kernarg diff old/librocrand.so new/librocrand.so
  kernarg check kernel.hsaco
  kernarg run fill.co --grid 1024 --group 256 --arg out:4096:result.bin"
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
    };
    outcome.unwrap_or_else(failure::Failure::report)
}
