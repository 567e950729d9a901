//! The files that a path, a URI, a link or a stream stands for, and those that lie beside them.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use kernarg_core::input::{Files, Summary};
use kernarg_core::{Cause, Input, Selection, link};
use same_file::Handle;

use crate::folder::Folder;
use crate::uri::Uri;
use crate::{Error, File};

const ANY_TARGET: &str = "@GFXARCH@";

/// One file or a folder, on disk or in memory.
pub struct Paths {
    root: Root,
    /// The files that were looked up from one of its own, with links resolved.
    consulted: Mutex<IndexSet<PathBuf>>,
}

enum Root {
    File {
        file: File,
        /// `None` if nothing lies beside it, as for a stream or a part of a file.
        path: Option<PathBuf>,
        /// The file on disk that it came from.
        origin: Option<Handle>,
    },
    Folder(Folder),
}

impl Paths {
    /// A file, a folder, a `file://` URI with an optional range, or the text of a link.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let typed = path.to_string_lossy();
        if let Some(uri) = Uri::parse(&typed) {
            return Self::of_uri(&uri.map_err(Error::Uri)?);
        }
        if Self::is_link(path) { Self::of_stream(typed.as_bytes()) } else { Self::of_path(path) }
    }

    /// Whether [`open`](Self::open) takes `path` as the text of a link.
    pub fn is_link(path: &Path) -> bool {
        link::is_link(&path.to_string_lossy()) && !path.exists()
    }

    /// Reads `stream` to its end.
    pub fn of_stream(stream: impl Read) -> Result<Self, Error> {
        Ok(Self::new(Root::File { file: File::of_stream(stream)?, path: None, origin: None }))
    }

    /// Reads standard input to its end.
    pub fn of_stdin() -> Result<Self, Error> {
        let file = File::of_stream(io::stdin().lock())?;
        Ok(Self::new(Root::File { file, path: None, origin: Handle::stdin().ok() }))
    }

    /// Whether the regular file `handle`, which is at `path`, has given code or names to the reads so
    /// far. A folder's other files, such as the results of a run, have not.
    pub fn depends_on(&self, path: &Path, handle: &Handle) -> bool {
        let is_it = |other: &PathBuf| Handle::from_path(other).is_ok_and(|other| other == *handle);
        self.consulted().iter().any(is_it)
            || match &self.root {
                Root::File { origin, .. } => origin.as_ref() == Some(handle),
                Root::Folder(folder) => {
                    let place = path.canonicalize().ok().and_then(|real| folder.place_of(&real));
                    place
                        .and_then(|place| Files::open(self, place).ok())
                        .is_some_and(|file| holds_code(&file))
                }
            }
    }

    fn new(root: Root) -> Self {
        Self { root, consulted: Mutex::default() }
    }

    fn of_path(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return Ok(Self::new(Root::Folder(Folder::search(path).map_err(Error::Open)?)));
        }
        let (file, origin) = open_named(path)?;
        Ok(Self::new(Root::File { file, path: Some(path.into()), origin }))
    }

    fn of_uri(uri: &Uri) -> Result<Self, Error> {
        if uri.is_whole_file() {
            return Self::of_path(&uri.path);
        }
        let (whole, origin) = open_named(&uri.path)?;
        Ok(Self::new(Root::File {
            file: uri.part_of(whole).map_err(Error::Uri)?,
            path: None,
            origin,
        }))
    }

    fn consulted(&self) -> MutexGuard<'_, IndexSet<PathBuf>> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn own_count(&self) -> usize {
        self.count_in_folder().unwrap_or(1)
    }

    fn path(&self, file: usize) -> Result<PathBuf, String> {
        let path = match (&self.root, file.checked_sub(self.own_count())) {
            (_, Some(place)) => self.consulted().get_index(place).cloned(),
            (Root::File { path, .. }, None) => path.clone(),
            (Root::Folder(folder), None) => return folder.members[file].path.clone(),
        };
        path.ok_or_else(|| "it has no path".into())
    }

    fn consult(&self, real_path: PathBuf) -> usize {
        let own = match &self.root {
            Root::Folder(folder) => folder.place_of(&real_path),
            Root::File { .. } => None,
        };
        let (place, _) = self.consulted().insert_full(real_path);
        own.unwrap_or(self.own_count() + place)
    }
}

impl Files for Paths {
    type File = File;

    fn count_in_folder(&self) -> Option<usize> {
        match &self.root {
            Root::Folder(folder) => Some(folder.members.len()),
            Root::File { .. } => None,
        }
    }

    fn name(&self, file: usize) -> String {
        match &self.root {
            Root::Folder(folder) if let Some(member) = folder.members.get(file) => {
                member.name.clone()
            }
            _ => self
                .path(file)
                .unwrap_or_default()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
        }
    }

    fn open(&self, number: usize) -> Result<File, Cause> {
        if let (Root::File { file, .. }, 0) = (&self.root, number) {
            return Ok(file.clone());
        }
        let path = self.path(number).map_err(Cause::Open)?;
        File::open(path).map_err(|error| Cause::Open(error.to_string()))
    }

    /// Where `file` is a link, it looks beside the file itself first, and then beside the link.
    fn find(&self, file: usize, path: &str) -> Vec<usize> {
        let Ok(own) = self.path(file) else { return Vec::new() };
        let starts = own.canonicalize().into_iter().chain([own]);
        let found = starts
            .filter_map(|start| Some(existing(&start.parent()?.join(path))))
            .find(|found| !found.is_empty());
        found.into_iter().flatten().map(|real_path| self.consult(real_path)).collect()
    }
}

/// The files at `path`, for every target, with links resolved.
fn existing(path: &Path) -> Vec<PathBuf> {
    let text = path.to_string_lossy();
    let paths: Vec<_> = if text.contains(ANY_TARGET) {
        let pattern = glob::Pattern::escape(&text).replacen(ANY_TARGET, "gfx*", 1);
        glob::glob(&pattern).into_iter().flatten().flatten().collect()
    } else {
        vec![path.into()]
    };
    paths.iter().filter(|path| path.is_file()).filter_map(|path| path.canonicalize().ok()).collect()
}

/// A file that the user named, which may be a pipe, and its identity.
fn open_named(path: &Path) -> Result<(File, Option<Handle>), Error> {
    let is_address = path.starts_with("http:") || path.starts_with("https:");
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound if is_address => Error::NotALink,
        io::ErrorKind::NotFound => Error::NotFound,
        _ => Error::Open(error),
    };
    let file = fs::File::open(path).map_err(explain)?;
    let metadata = file.metadata().map_err(explain)?;
    let origin = file.try_clone().and_then(Handle::from_file).ok();
    let file = if metadata.is_file() && metadata.len() > 0 {
        File::on_disk(file, metadata.len())
    } else {
        File::of_stream(file)?
    };
    Ok((file, origin))
}

/// Damaged code counts too.
fn holds_code(file: &File) -> bool {
    let Ok(input) = Input::open(file) else { return false };
    let first = input.objects::<Summary>(&Selection::default()).next();
    input.layout_file().is_none()
        && first.is_some_and(|first| first.err().is_none_or(|error| !error.problems.is_empty()))
}
