//! The files of a folder and all below it, each once, in the order of their names.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

pub struct Folder {
    pub members: Vec<Member>,
    /// The place of each member, by its path with links resolved.
    places: HashMap<PathBuf, usize>,
}

pub struct Member {
    /// Its path from the folder, with `/` between the parts.
    pub name: String,
    /// Or why it cannot be reached.
    pub path: Result<PathBuf, String>,
}

impl Folder {
    pub fn search(root: &Path) -> io::Result<Self> {
        root.read_dir()?;
        let real_root = root.canonicalize()?;
        let mut reached = HashSet::new();
        let is_new = |entry: &DirEntry| {
            let Ok(real) = entry.path().canonicalize() else { return true };
            // What lies in the folder goes by its own name, not by a link's.
            let is_alias = entry.depth() > 0 && entry.path_is_symlink();
            !(is_alias && real.starts_with(&real_root)) && reached.insert(real)
        };
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        let members: Vec<_> = walk
            .into_iter()
            .filter_entry(is_new)
            .filter_map(|entry| Member::new(root, entry))
            .collect();
        let placed = |(place, member): (usize, &Member)| {
            Some((member.path.as_ref().ok()?.canonicalize().ok()?, place))
        };
        Ok(Self { places: members.iter().enumerate().filter_map(placed).collect(), members })
    }

    pub fn place_of(&self, real_path: &Path) -> Option<usize> {
        self.places.get(real_path).copied()
    }
}

impl Member {
    fn new(root: &Path, entry: walkdir::Result<DirEntry>) -> Option<Self> {
        let name_of = |path: &Path| {
            let parts = path.strip_prefix(root).unwrap_or(path).iter();
            parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
        };
        match entry {
            // Opening a FIFO or a device could wait for ever, or disturb it.
            Ok(entry) if !entry.file_type().is_file() => None,
            Ok(entry) => Some(Self { name: name_of(entry.path()), path: Ok(entry.into_path()) }),
            Err(error) => {
                // Any other error is a link back to a folder that is being read.
                let cause = error.io_error()?;
                let path = error.path().unwrap_or(root);
                let cause = match path.read_link() {
                    Ok(target) if cause.kind() == io::ErrorKind::NotFound => {
                        format!("it is a link to {}, which does not exist", target.display())
                    }
                    _ => cause.to_string(),
                };
                Some(Self {
                    name: name_of(path) + if path.is_dir() { "/" } else { "" },
                    path: Err(cause),
                })
            }
        }
    }
}
