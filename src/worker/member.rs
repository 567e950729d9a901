//! One of the files that a worker is given.

use js_sys::Array;
use kernarg_core::{Source, Unit, limits, triton};
use wasm_bindgen::JsCast;
use web_sys::File;

use super::file_source::FileSource;

pub struct Member {
    pub source: FileSource,
    /// Its place in a folder. A file on its own has none.
    pub path: Option<String>,
    /// What Triton's cache keeps beside it.
    side_texts: Vec<String>,
}

impl Member {
    /// `pairs` holds a path and a file for each. The worker ends with its files, so they leak.
    pub fn all(pairs: &Array, is_folder: bool) -> Vec<&'static Self> {
        let files: std::collections::HashMap<String, File> =
            pairs.iter().filter_map(pair).collect();
        let text = |path: &String| {
            let source = FileSource::new(files.get(path)?.clone());
            limits::SIDE_FILE.check(source.size()).ok()?;
            Some(String::from_utf8_lossy(&source.read(0, source.size() as usize).ok()?).into())
        };
        let member = |(path, file): (String, File)| {
            let side_texts = triton::side_files(&path).iter().filter_map(text).collect();
            let (source, path) = (FileSource::new(file), is_folder.then_some(path));
            &*Box::leak(Box::new(Self { source, path, side_texts }))
        };
        // After a file on its own come only the files that were beside it.
        let wanted = if is_folder { usize::MAX } else { 1 };
        pairs.iter().filter_map(pair).take(wanted).map(member).collect()
    }

    /// A unit of this file, unless it is one that a folder passes over.
    pub fn own(&self, unit: Unit) -> Option<Unit> {
        let unit = unit.beside(&self.side_texts);
        match &self.path {
            Some(path) => unit.among_others(path),
            None => Some(unit),
        }
    }
}

fn pair(value: wasm_bindgen::JsValue) -> Option<(String, File)> {
    let pair: Array = value.dyn_into().ok()?;
    Some((pair.get(0).as_string()?, pair.get(1).dyn_into().ok()?))
}
