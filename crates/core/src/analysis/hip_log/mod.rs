//! The launches in a log that HIP writes under `AMD_LOG_LEVEL=5`. `docs/debugging.md` describes it.
//!
//! ```
//! let text = "Arg0:   = val:7\nShaderName : fill\n";
//! let log = kernarg_core::hip_log::read(text)?;
//! assert_eq!(log.launches[log.default_launch()].name, "fill");
//! # Ok::<(), kernarg_core::hip_log::Error>(())
//! ```

mod candidates;
mod events;
mod failures;
mod findings;
mod line;
mod name;
mod reader;
mod spelling;
mod stream;
mod values;

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use crate::analysis::dispatch::Memory;
use crate::launch::Geometry;
use crate::model::Cause;
use crate::text;
pub use candidates::Candidates;
use failures::LoggedFailure;
use line::Logged;
pub use reader::LogParser;
pub use stream::{Contents, LogStream};

/// A log with at least one launch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Log {
    /// In order. Of a long log, only the latest and the last of each kernel.
    pub launches: Vec<Launch>,
    /// How many launches the log has.
    pub count: usize,
    /// The latest, in order.
    failures: Vec<LoggedFailure>,
    memory: BTreeMap<Process, Memory>,
    /// The last few lines that look like a launch's and cannot be read.
    unread: Vec<usize>,
    unread_count: usize,
}

/// One launch, as far as a log tells of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Launch {
    /// Its place among the log's launches, from 1.
    pub number: usize,
    /// As the log has it: newer runtimes demangle it.
    pub name: String,
    respelled: spelling::Respelled,
    /// The line of that name.
    pub line: usize,
    /// The process and thread, as the log has them. Empty if it has none.
    pub thread: String,
    /// Whose it is.
    pub process: Process,
    /// From the packet.
    pub geometry: Option<Geometry>,
    /// Whether the packet also gives the number of dimensions.
    has_dimensions: bool,
    /// By rising place among the explicit arguments.
    args: Vec<(usize, Logged)>,
    /// From this place on, an argument with no line is one that the runtime did not print.
    whole_from: Option<usize>,
    /// Whether the log's level is high enough to show arguments.
    shows_args: bool,
    /// Whether its lines are mixed with another launch's, with no thread to tell them apart.
    is_tangled: bool,
}

/// What tells one process's lines from another's.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Process {
    /// What slurm, mpirun or torchrun put before its lines. Empty if nothing.
    pub rank: String,
    /// Some builds of HIP log it.
    pub pid: Option<u32>,
}

impl Process {
    /// ROCr's own lines have no pid, and torchrun leaves some lines without their rank.
    fn may_be(&self, other: &Self) -> bool {
        (self.rank == other.rank || self.rank.is_empty() || other.rank.is_empty())
            && self.pid.zip(other.pid).is_none_or(|(own, other)| own == other)
    }
}

const NO_LAUNCH: &str = "the log has no launch: no line has `ShaderName :`. Run the program with \
                         AMD_LOG_LEVEL=5, and keep all that it writes to stderr";

/// Why a log cannot be read, or does not fit a kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("{NO_LAUNCH}")]
    NoLaunch,
    /// It has no launch, but reports this.
    #[error("{0} But {NO_LAUNCH}")]
    OnlyFailure(String),
    /// The launch was of another build of the kernel.
    #[error(
        "the launch at line {line} does not fit this kernel: Arg{index} {difference}. \
         Use the binary that the program ran"
    )]
    Mismatch { line: usize, index: usize, difference: String },
    #[error("{0}")]
    Limit(Cause),
}

/// Whether any line is one that HIP logs.
pub fn is_log(text: &str) -> bool {
    let is_logged = |line: &str| line::is_runtimes(line) || line::records(line).next().is_some();
    text::lines(text).any(|(_, line)| is_logged(&line))
}

/// A whole log. A [`LogParser`] takes one line by line.
pub fn read(text: &str) -> Result<Log, Error> {
    let mut reader = LogParser::new(None);
    text::lines(text).try_for_each(|(number, line)| reader.line(number, &line))?;
    reader.finish()
}

impl Launch {
    /// Whether the runtime launched it for itself: to copy, to fill, or to run constructors.
    pub fn is_runtimes(&self) -> bool {
        crate::analysis::dispatch::is_runtimes_kernel(&self.name)
    }
}
