//! `kernarg trace`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::failure::Failure;

/// Run a program unchanged, and check each launch as the GPU gets it
///
/// Each dispatch is held against its kernel's layout and the program's allocations. A report comes
/// on standard error when the program ends, and the launches stay in a file that check, decode and
/// the page open.
///
/// The exit code is the program's own if that is not 0, else 1 for a warning, an error or a run in
/// which no launch was seen.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg trace -- ./app
  kernarg trace -o saxpy.trace -k saxpy --stop -- ./app")]
pub struct Args {
    /// The file to write. An earlier trace there is kept as FILE.old
    #[arg(short, long, value_name = "FILE", default_value = "kernarg.trace")]
    pub output: PathBuf,

    /// Check and keep only the launches of kernels whose mangled or demangled name contains this
    #[arg(short, long, value_name = "NAME", value_parser = crate::selection::trimmed)]
    pub kernel: Option<String>,

    /// End the program before its first faulty launch reaches the GPU
    #[arg(long)]
    pub stop: bool,

    /// Also keep the code object and the buffers of -k's launches, so that `run` can repeat them
    #[arg(long, requires = "kernel")]
    pub keep_buffers: bool,

    /// Past this size, the file keeps only the later launches and all faulty ones
    #[arg(long, value_name = "MIB", default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..=512))]
    pub max_size: u32,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    pub program: Vec<OsString>,
}

impl Args {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    pub fn run(self) -> Result<u8, Failure> {
        crate::tracing::run(&self)
    }

    #[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
    pub fn run(self) -> Result<u8, Failure> {
        Err(Failure::of_input("trace", "it needs Linux on x86-64, as AMD's HSA runtime does"))
    }
}
