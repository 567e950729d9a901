//! Follows a library's reference to the kpack archives that hold its kernels.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};

use super::{Folder, Work, of_file};

/// What the reference in `work` stands for. Other work stays, and so does a reference that leads
/// to nothing, to ask for the archive. An archive in `folder` is read in its own turn.
pub fn follow(work: Work, file: &Path, folder: Option<&Folder>) -> Box<dyn Iterator<Item = Work>> {
    let Some((library, patterns)) = work.unit.kpack_reference() else {
        return Box::new(iter::once(work));
    };
    let mut archives = archives(file, patterns);
    let found = archives.len();
    archives.retain(|archive| folder.is_none_or(|folder| !folder.holds(archive)));
    let is_read_elsewhere = archives.len() < found;

    let library = library.to_owned();
    let of_library = move |archive: PathBuf| {
        let name = archive.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let library = library.clone();
        of_file(&archive)
            .filter(move |work| work.unit.is_of_library(&library))
            .map(move |work| Work { unit: work.unit.inside(&name), ..work })
    };
    let mut moved = archives.into_iter().flat_map(of_library).peekable();
    if moved.peek().is_none() && !is_read_elsewhere {
        return Box::new(iter::once(work));
    }
    Box::new(moved)
}

/// The archives that exist, for every target, each once.
fn archives(library: &Path, patterns: &[String]) -> Vec<PathBuf> {
    let Some(base) = library.canonicalize().ok().and_then(|it| Some(it.parent()?.to_owned()))
    else {
        return Vec::new();
    };
    let escape = glob::Pattern::escape;
    let matches = |pattern: &String| {
        let path = base.join(pattern);
        glob::glob(&escape(&path.to_string_lossy()).replacen("@GFXARCH@", "gfx*", 1)).ok()
    };
    let mut seen = HashSet::new();
    (patterns.iter().filter_map(matches).flatten())
        .filter_map(|path| path.ok()?.canonicalize().ok())
        .filter(|path| path.is_file() && seen.insert(path.clone()))
        .collect()
}
