//! What the page and a worker say to each other, once it has the compiled module.

use std::rc::Rc;

use kernarg_core::check::{self, Code, Severity};
use kernarg_core::diff::Class;
use kernarg_core::hip_log::Log;
use kernarg_core::names::Demangled;
use kernarg_core::trace::{Group, Launch};
use kernarg_core::{Kernel, Layout, ObjectInfo, Problem};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Of a kernel, by its number in the file.
    Metadata(usize),
    Examine(usize),
    /// A page of a trace's launches.
    Launches(LaunchQuery),
    /// By its number.
    Launch(u64),
    /// The launch of most interest, of a kernel or of all.
    LaunchOf(Option<usize>),
    /// Has no answer.
    MakeRoomFor(OtherFiles),
    /// Has no answer, and keeps the worker busy for a part of a second.
    WarmUp,
}

/// What else the page has open, which a file's worker shares the processor with.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum OtherFiles {
    #[default]
    None,
    Listed,
    /// At least one is still being listed.
    Listing,
}

/// Which launches are listed. Kernels go by their number in the file.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchQuery {
    pub kernel: Option<usize>,
    pub findings: WithFindings,
    /// How many that match are passed over.
    pub start: usize,
}

impl LaunchQuery {
    pub const PAGE: usize = 100;
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum WithFindings {
    #[default]
    AnyOrNone,
    Faults,
    Only(Code),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchPage {
    pub query: LaunchQuery,
    pub matches: usize,
    /// Each launch's number, its kernel and the worst of its findings.
    pub rows: Vec<(u64, Option<usize>, Option<Code>)>,
}

/// What to compare. It is sent with the uploads of both sides.
#[derive(Serialize, Deserialize)]
pub struct Comparison {
    /// For an upload that holds before and after, which of them is meant.
    pub sides: [Option<usize>; 2],
    /// `None` compares each target with its namesake.
    pub targets: Option<[String; 2]>,
    /// The page's address, for links.
    pub base: String,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Batch(Batch),
    /// Notes on what was passed over, or why the file gave nothing.
    Done(Result<Vec<String>, String>),
    /// The file is a HIP log.
    Log(Log),
    /// The file is a trace, with these findings. Their kernels, like those below, go by their
    /// number in the file.
    Trace(Vec<Group>),
    Launches(LaunchPage),
    /// With the kernel that it was asked for, if any.
    Launch(Launch, Option<usize>),
    /// The file has no sign of a kernel, for this reason. It may be a dump or source code.
    Unclaimed {
        reason: String,
        bytes: Vec<u8>,
    },
    /// The file is a comparison: before and after, and notes on it.
    Sides([Vec<Batch>; 2], Vec<String>),
    Metadata {
        kernel: usize,
        text: String,
    },
    /// A kernel with all that its descriptor, debug info and code say.
    Examined {
        kernel: usize,
        found: Rc<Kernel>,
    },
    /// For each kernel from `first` on.
    Badges {
        first: usize,
        badges: Vec<Badge>,
    },
    Changes(Changes),
    /// One side of a comparison cannot be compared, for this reason.
    Refused {
        side: usize,
        reason: String,
    },
    /// The worker can do no more.
    Died(String),
}

impl Report {
    /// One copy of its code serves the page, and the worker that warms it up.
    #[inline(never)]
    pub fn decode(bytes: &[u8]) -> Self {
        postcard::from_bytes(bytes).unwrap_or_else(|error| Self::Died(error.to_string()))
    }
}

/// What was found since the last batch. Libraries repeat names and layouts for each target, so each
/// is sent once and then named by its number. Each sender has numbers of its own.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Batch {
    /// The file's worker is 0, and its helpers follow.
    pub sender: usize,
    pub objects: Vec<Object>,
    pub names: Vec<Name>,
    /// The words that no earlier name has.
    pub words: Vec<String>,
    pub layouts: Vec<Rc<Layout>>,
    /// All else that is known of a kernel, as one with no name and no layout.
    pub attributes: Vec<Rc<Kernel>>,
    pub kernels: Vec<CatalogRow>,
    /// For each kernel, if all is known of them already.
    pub badges: Vec<Badge>,
    pub read_to: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Object {
    pub info: ObjectInfo,
    pub problem: Option<Problem>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    pub mangled: String,
    /// For the filter.
    pub lower_mangled: String,
    pub demangled: Demangled,
    /// The number of each word of the demangled name.
    pub words: Vec<usize>,
    /// The same, each once.
    pub distinct_words: Vec<usize>,
    /// Of the demangled name without its parameters. It is the same in every file.
    pub digest: u64,
    /// The lengths of its scope and its own name, which take a pass over the whole name to find.
    pub parts: [usize; 2],
}

impl Name {
    /// As [`Demangled::split`].
    pub fn split(&self) -> (&str, &str, &str) {
        let (scope, rest) = self.demangled.name.split_at(self.parts[0]);
        let (own, template_arguments) = rest.split_at(self.parts[1]);
        (scope, own, template_arguments)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CatalogRow {
    pub object: usize,
    pub name: usize,
    pub layout: usize,
    pub rest: usize,
}

/// How many findings a kernel has.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    pub errors: u16,
    pub warnings: u16,
}

impl Badge {
    pub fn of(kernel: &Kernel) -> Self {
        let found = check::findings(kernel);
        let count = |severity| {
            let count = found.iter().filter(|finding| finding.code.severity() == severity).count();
            count.try_into().unwrap_or(u16::MAX)
        };
        Self { errors: count(Severity::Error), warnings: count(Severity::Warning) }
    }
}

/// The kernels that differ between two files, or two targets.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes {
    pub summary: String,
    /// All of it, as a review comment.
    pub markdown: String,
    /// The same, as a page to send.
    pub html: String,
    pub topics: Vec<Topic>,
    pub entries: Vec<Change>,
}

/// One change, and the kernels that have it.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Topic {
    pub class: Class,
    pub title: String,
    pub extent: String,
    /// Indices into the entries. A target that came or went has none.
    pub entries: Vec<usize>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// From a worker, places among the compared kernels. The page makes them places in the files.
    pub kernels: [Option<usize>; 2],
    /// The side whose kernel gives it its name.
    pub named_side: usize,
    pub message: String,
}
