//! What the page and a worker say to each other, once it has the compiled module and the file.

use std::rc::Rc;

use kernarg_core::check::{self, Severity};
use kernarg_core::names::Demangled;
use kernarg_core::{Kernel, Layout, ObjectInfo, Problem};
use serde::{Deserialize, Serialize};

/// Each names a kernel by its number in the file.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Metadata(usize),
    Examine(usize),
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Batch(Batch),
    /// Notes on what was passed over, or why the file gave nothing.
    Done(Result<Vec<String>, String>),
    /// The file has no kernels, for this reason. It may be a log or a dump.
    Unclaimed {
        reason: String,
        bytes: Vec<u8>,
    },
    /// The file is a comparison: before and after, and notes on it.
    Sides(Box<[Batch; 2]>, Vec<String>),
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
    /// The worker can do no more.
    Died(String),
}

/// What was found since the last batch. Libraries repeat names and layouts for each target, so each
/// is sent once and then named by its number.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub objects: Vec<Object>,
    pub names: Vec<Rc<Name>>,
    pub layouts: Vec<Rc<Layout>>,
    /// All else that is known of a kernel, as one with no name and no layout.
    pub rests: Vec<Rc<Kernel>>,
    pub kernels: Vec<Entry>,
    /// For each kernel, if all is known of them already.
    pub badges: Vec<Badge>,
    pub read_to: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Object {
    pub info: ObjectInfo,
    pub problem: Option<Problem>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    pub mangled: String,
    pub demangled: Demangled,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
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

impl Name {
    pub fn new(mangled: &str) -> Self {
        Self { mangled: mangled.into(), demangled: Demangled::new(mangled) }
    }
}
