//! `kernarg man`.

use std::fs;
use std::path::PathBuf;

use crate::failure::Failure;

/// Write a man page for kernarg and for each of its commands
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  kernarg man ~/.local/share/man/man1")]
pub struct Args {
    /// Where to write them; it is made if it is missing
    folder: PathBuf,
}

impl Args {
    pub fn run(self, command: clap::Command) -> Result<(), Failure> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(command, &self.folder))
            .map_err(|error| Failure::of_input(&self.folder.display().to_string(), error))
    }
}
