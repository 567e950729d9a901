//! Where an input's binaries live: in the file, in a folder, or in a library's kpack archives.

mod folder;
mod kpack;
pub mod uri;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kernarg_core::{Source, Unit, Units, limits, triton};

use crate::input::{self, Input};
use crate::output;
pub use folder::Folder;

pub type Shared = Arc<dyn Source + Send + Sync>;

/// What an input's path leads to, beyond the bytes that were opened.
pub enum Location {
    /// Nothing: a pipe, a link or part of a file.
    Nowhere,
    File(PathBuf),
    Folder(Folder),
}

/// A unit, and the file that it is read from.
pub struct Work {
    pub unit: Unit,
    pub source: Shared,
    /// `None` for the input's own source.
    path: Option<PathBuf>,
}

/// The way back to a unit. It keeps no file open and no zip member in memory.
pub struct Bookmark {
    unit: Unit,
    path: Option<PathBuf>,
}

impl Work {
    pub fn bookmark(&self) -> Bookmark {
        Bookmark { unit: self.unit.released(), path: self.path.clone() }
    }
}

impl Bookmark {
    pub fn reopen(&self, input: &Input) -> Result<Work, String> {
        let source = self.path.as_deref().map_or(Ok(input.source.clone()), input::open_path)?;
        Ok(Work { unit: self.unit.clone(), source, path: self.path.clone() })
    }
}

/// Every unit of the input, in order.
pub fn work(input: &Input) -> Box<dyn Iterator<Item = Work> + '_> {
    let own = |unit| Work { unit, source: input.source.clone(), path: None };
    let units = Units::new(&*input.source).map(own);
    match &input.location {
        Location::Nowhere => Box::new(units),
        Location::File(path) => Box::new(with_neighbours(units, path, None)),
        Location::Folder(folder) => Box::new(folder.files().flat_map(move |(name, path)| {
            let among_others =
                move |work: Work| Some(Work { unit: work.unit.among_others(name)?, ..work });
            with_neighbours(of_file(path), path, Some(folder)).filter_map(among_others)
        })),
    }
}

self_cell::self_cell!(
    /// A file, and how far it has been walked.
    struct Walk {
        owner: Shared,
        #[not_covariant]
        dependent: Units,
    }
);

/// The units of a file that the user did not name. One that cannot be opened has none.
fn of_file(path: &Path) -> impl Iterator<Item = Work> + use<> {
    let path = path.to_owned();
    let warn = |cause: &String| output::warning(&format!("{}: {cause}", path.display()));
    let source = input::open_path(&path).inspect_err(warn).ok();
    let mut walk = source.map(|source| Walk::new(source, |source| Units::new(&**source)));
    std::iter::from_fn(move || {
        walk.as_mut()?.with_dependent_mut(|source, units| {
            Some(Work { unit: units.next()?, source: source.clone(), path: Some(path.clone()) })
        })
    })
}

/// Adds what other files say of the one at `path`: Triton's names, and kernels kept in kpacks.
fn with_neighbours<'a>(
    units: impl Iterator<Item = Work> + 'a,
    path: &'a Path,
    folder: Option<&'a Folder>,
) -> impl Iterator<Item = Work> + 'a {
    let texts = side_texts(path);
    units.flat_map(move |work| {
        kpack::follow(Work { unit: work.unit.beside(&texts), ..work }, path, folder)
    })
}

fn side_texts(hsaco: &Path) -> Vec<String> {
    let is_readable = |path: &PathBuf| {
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= limits::SIDE_FILE.max)
    };
    let names = triton::side_files(&hsaco.file_name().unwrap_or_default().to_string_lossy());
    let paths = names.iter().map(|name| hsaco.with_file_name(name)).filter(is_readable);
    paths.filter_map(|path| fs::read_to_string(path).ok()).collect()
}
