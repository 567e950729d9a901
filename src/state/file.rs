//! An open file. Views hold it by reference count and read it; only `State` changes it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Catalog;
use crate::worker::Handle;

pub type FileId = u32;

pub struct OpenFile {
    pub id: FileId,
    pub name: String,
    pub size: u64,
    pub catalog: RefCell<Catalog>,
    /// How far it has been read, until reading ends.
    pub progress: Cell<Option<u64>>,
    /// What was passed over, or why the list is not whole.
    pub notes: RefCell<Vec<String>>,
    /// The target whose kernels are listed, by its place in the catalog. `None` lists all.
    pub target: Cell<Option<usize>>,
    pub collapsed: Cell<bool>,
    pub worker: RefCell<Option<Handle>>,
}

/// A file as a property of a view. It changes inside, so it never counts as the same.
#[derive(Clone)]
pub struct FileRef(pub Rc<OpenFile>);

impl PartialEq for FileRef {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl std::ops::Deref for FileRef {
    type Target = OpenFile;

    fn deref(&self) -> &OpenFile {
        &self.0
    }
}

impl FileRef {
    pub fn new(id: FileId, name: &str, size: u64) -> Self {
        Self(Rc::new(OpenFile {
            id,
            name: kernarg_render::plain::safe(name).into(),
            size,
            catalog: RefCell::default(),
            progress: Cell::new(Some(0)),
            notes: RefCell::default(),
            target: Cell::new(None),
            collapsed: Cell::new(false),
            worker: RefCell::new(None),
        }))
    }
}
