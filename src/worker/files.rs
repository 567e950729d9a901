//! The files that a worker is given.

use indexmap::IndexMap;
use js_sys::Array;
use kernarg_core::Cause;
use kernarg_core::input::Files;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use super::file_source::FileSource;
use crate::upload::beside;

pub type Input = kernarg_core::Input<Uploaded>;

/// A folder's files by their paths, or one file and then those that were beside it.
pub struct Uploaded {
    is_folder: bool,
    files: IndexMap<String, Option<File>>,
}

impl Uploaded {
    /// `message` is an [`Upload::message`](crate::upload::Upload::message).
    pub fn new(message: &JsValue) -> Self {
        let message: &Array = message.unchecked_ref();
        let pairs = message
            .get(1)
            .unchecked_into::<Array>()
            .into_iter()
            .map(JsValue::unchecked_into::<Array>);
        let files = pairs
            .map(|pair| (pair.get(0).as_string().unwrap_or_default(), pair.get(1).dyn_into().ok()));
        Self { is_folder: message.get(0).is_truthy(), files: files.collect() }
    }
}

impl Files for Uploaded {
    type File = FileSource;

    fn count_in_folder(&self) -> Option<usize> {
        self.is_folder.then_some(self.files.len())
    }

    fn name(&self, file: usize) -> String {
        self.files.keys()[file].clone()
    }

    fn open(&self, file: usize) -> Result<FileSource, Cause> {
        self.files[file]
            .clone()
            .map(FileSource::new)
            .ok_or_else(|| Cause::Open("the browser does not give it".into()))
    }

    fn find(&self, file: usize, path: &str) -> Vec<usize> {
        let Some(path) = beside(&self.files.keys()[file], path) else { return Vec::new() };
        let Some((start, end)) = path.split_once("@GFXARCH@") else {
            return self.files.get_index_of(&path).into_iter().collect();
        };
        let fits = |own: &str| {
            own.strip_prefix(start)
                .and_then(|rest| rest.strip_suffix(end))
                .is_some_and(|it| it.starts_with("gfx"))
        };
        (0..self.files.len()).filter(|&other| fits(&self.files.keys()[other])).collect()
    }
}
