//! One module for each subcommand.

pub mod list;
pub mod show;

const INPUT_HELP: &str =
    "A code object, bundle, library, program, archive or assembly file; - for standard input";
