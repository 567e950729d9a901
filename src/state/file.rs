//! An open file. Views hold it by reference count and read it; only `State` changes it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::Catalog;
use crate::worker::Handle;
use crate::worker::protocol::OtherFiles;

pub type FileId = u32;

/// The name of text that was pasted on the page.
pub const PASTED: &str = "Pasted text";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    /// A file, a folder or pasted text, which a worker reads.
    #[default]
    File,
    /// A side of the link that was opened last.
    Link,
    /// The signature that was planned last.
    Planned,
    /// Before (0) or after (1), in a file that holds both.
    Diff(usize),
}

#[derive(Default)]
pub struct OpenFile {
    pub id: FileId,
    pub name: String,
    pub size: u64,
    pub origin: Origin,
    /// What a worker needs to read it again. A link or a plan has none.
    pub upload: RefCell<JsValue>,
    pub catalog: RefCell<Catalog>,
    /// Whether reading ended before all kernels were listed.
    pub is_cut_short: Cell<bool>,
    /// How far it has been read, until reading ends.
    pub progress: Cell<Option<u64>>,
    /// What was passed over, or why the list is not whole.
    pub notes: RefCell<Vec<String>>,
    /// If it is a trace.
    pub traced: RefCell<Option<super::Traced>>,
    pub collapsed: Cell<bool>,
    pub worker: RefCell<Option<Handle>>,
    /// As its worker was last told.
    pub others: Cell<OtherFiles>,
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
        Self(Rc::new(OpenFile { size, progress: Cell::new(Some(0)), ..OpenFile::named(id, name) }))
    }

    pub fn of_catalog(
        id: FileId,
        name: &str,
        origin: Origin,
        catalog: Catalog,
        notes: Vec<String>,
    ) -> Self {
        Self(Rc::new(OpenFile {
            origin,
            catalog: catalog.into(),
            notes: notes.into(),
            ..OpenFile::named(id, name)
        }))
    }
}

impl OpenFile {
    fn named(id: FileId, name: &str) -> Self {
        Self { id, name: kernarg_render::plain::safe(name).into(), ..Self::default() }
    }

    pub fn is_read(&self) -> bool {
        self.progress.get().is_none()
    }

    pub fn has_kernels(&self) -> bool {
        !self.catalog.borrow().kernels.is_empty()
    }
}
