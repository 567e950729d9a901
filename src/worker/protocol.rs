//! What a worker tells the page. The page sends it the compiled module, the file, then kernel numbers.

use std::rc::Rc;

use kernarg_core::names::Demangled;
use kernarg_core::{Kernel, Layout, ObjectInfo, Problem};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Report {
    Batch(Batch),
    /// Notes on what was passed over, or why the file gave nothing.
    Done(Result<Vec<String>, String>),
    Metadata {
        kernel: usize,
        text: String,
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

impl Name {
    pub fn new(mangled: &str) -> Self {
        Self { mangled: mangled.into(), demangled: Demangled::new(mangled) }
    }
}
