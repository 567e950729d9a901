//! The launches in a log that HIP writes under `AMD_LOG_LEVEL=4`. `docs/debugging.md` describes it.
//!
//! ```
//! let text = "Arg0:   = val:7\nShaderName : fill\n";
//! let log = kernarg_core::hip_log::read(text)?;
//! assert_eq!(log.launches[log.default_launch()].name, "fill");
//! # Ok::<(), kernarg_core::hip_log::Error>(())
//! ```

mod findings;
mod line;
mod name;
mod reader;
mod values;

use alloc::{string::String, vec::Vec};
use core::fmt;

use crate::launch::Geometry;
use crate::{Cause, text};
use line::Logged;
pub use reader::Reader;

/// A log with at least one launch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Log {
    /// In order. Of a long log, only the latest and the last of each kernel.
    pub launches: Vec<Launch>,
    /// How many launches the log has.
    pub count: usize,
    /// The last memory fault.
    pub fault: Option<Fault>,
    /// The last few lines that look like a launch's and cannot be read.
    unread: Vec<usize>,
    unread_count: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Its place among the log's launches, from 1.
    pub number: usize,
    /// As the log has it: newer runtimes demangle it.
    pub name: String,
    /// The line of that name.
    pub line: usize,
    /// The process and thread, as the log has them. Empty if it has none.
    pub thread: String,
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

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    pub address: u64,
    pub line: usize,
    /// Newer runtimes name the kernel.
    pub kernel: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    NoLaunch,
    /// The launch was of another build of the kernel.
    Mismatch {
        line: usize,
        index: usize,
        difference: String,
    },
    Limit(Cause),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoLaunch => f.write_str(
                "the log has no launch: no line has `ShaderName :`. Run the program with \
                 AMD_LOG_LEVEL=4, and keep all that it writes to stderr",
            ),
            Self::Mismatch { line, index, difference } => write!(
                f,
                "the launch at line {line} does not fit this kernel: Arg{index} {difference}. \
                 Use the binary that the program ran"
            ),
            Self::Limit(cause) => cause.fmt(f),
        }
    }
}

impl core::error::Error for Error {}

/// Whether any line is one that HIP logs.
pub fn is_log(text: &str) -> bool {
    let is_logged = |line: &str| line::is_runtimes(line) || line::records(line).next().is_some();
    text::lines(text).any(|(_, line)| is_logged(&line))
}

pub fn read(text: &str) -> Result<Log, Error> {
    let mut reader = Reader::new(None);
    text::lines(text).try_for_each(|(number, line)| reader.line(number, &line))?;
    reader.finish()
}

impl Log {
    /// The place in `launches` of the last launch of the kernel that the fault names, else of the
    /// last that is not the runtime's own, else of the last.
    pub fn default_launch(&self) -> usize {
        let blamed = |launch: &Launch| {
            let fault = self.fault.as_ref().filter(|fault| launch.line < fault.line);
            fault.and_then(|fault| fault.kernel.as_ref()).is_some_and(|name| launch.is_named(name))
        };
        let last = |is_wanted: &dyn Fn(&Launch) -> bool| self.launches.iter().rposition(is_wanted);
        last(&blamed)
            .or_else(|| last(&|launch| !launch.is_runtimes()))
            .unwrap_or(self.launches.len().saturating_sub(1))
    }
}

impl Launch {
    /// Whether the runtime launched it for itself: to copy, to fill, or to run constructors.
    pub fn is_runtimes(&self) -> bool {
        self.name.starts_with("__amd_rocclr_") || self.name.starts_with("amdgcn.device.")
    }
}
