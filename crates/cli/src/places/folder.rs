//! The files of a folder and all below it, each once, in the order of their names.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::output;

pub struct Folder {
    /// Each file's name from the folder, and its path.
    files: Vec<(String, PathBuf)>,
    /// Every file and folder that was reached, with links resolved.
    reached: HashSet<PathBuf>,
}

impl Folder {
    /// Warns of what cannot be read, and goes on.
    pub fn search(root: &Path) -> io::Result<Self> {
        root.read_dir()?;
        let real_root = root.canonicalize()?;
        let (mut files, mut reached) = (Vec::new(), HashSet::new());
        let is_new = |entry: &DirEntry| {
            let Ok(real) = entry.path().canonicalize() else { return true };
            // What lies in the folder goes by its own name, not by a link's.
            let is_alias = entry.depth() > 0 && entry.path_is_symlink();
            !(is_alias && real.starts_with(&real_root)) && reached.insert(real)
        };
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_new) {
            match entry {
                // Opening a FIFO or a device could wait for ever, or disturb it.
                Ok(entry) if !entry.file_type().is_file() => {}
                Ok(entry) => files.extend(readable(root, entry.into_path())),
                Err(error) => match (error.path().unwrap_or(root), error.io_error()) {
                    (path, Some(cause)) => pass_over(path, cause),
                    (path, None) => pass_over(path, "it is a link loop"),
                },
            }
        }
        Ok(Self { files, reached })
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.files.iter().map(|(name, path)| (name.as_str(), path.as_path()))
    }

    pub fn holds(&self, real_path: &Path) -> bool {
        self.reached.contains(real_path)
    }
}

fn readable(root: &Path, path: PathBuf) -> Option<(String, PathBuf)> {
    let metadata = File::open(&path).and_then(|file| file.metadata());
    let size = metadata.inspect_err(|cause| pass_over(&path, cause)).ok()?.len();
    let parts: Vec<_> =
        path.strip_prefix(root).ok()?.iter().map(|it| it.to_string_lossy()).collect();
    let name = parts.join("/");
    (size > 0).then_some((name, path))
}

fn pass_over(path: &Path, cause: impl std::fmt::Display) {
    output::warning(&format!("{}: passed over: {cause}", path.display()));
}
