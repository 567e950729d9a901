//! `kernarg completions`.

use clap_complete::Shell;

use crate::failure::Failure;
use crate::output;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(kernarg completions bash)
  kernarg completions fish > ~/.config/fish/completions/kernarg.fish")]
pub struct Args {
    /// The shell
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

impl Args {
    pub fn run(self, mut command: clap::Command) -> Result<(), Failure> {
        // The generator panics on a failed write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
        output::print(script)
    }
}
