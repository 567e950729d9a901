//! Opens what the user names: a file by ranges, a stream into memory, or a link.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::Arc;

use kernarg_core::abi::Abi;
use kernarg_core::link::{self, Link, Side};
use kernarg_core::{Kernel, limits};
use kernarg_render::described::Described;
use kernarg_render::plain;

use crate::failure::Failure;
use crate::output;
use crate::places::{Folder, Location, Shared, uri::Uri};
use crate::ranged::Ranged;

pub struct Input {
    /// What messages call it.
    pub name: String,
    /// Empty for a folder.
    pub source: Shared,
    pub location: Location,
    /// What the source says, if it is no binary or assembly.
    pub described: Option<Described>,
    /// The version that its layouts are projected to as they are read.
    pub view_as: Option<Abi>,
    /// Whether reading it tells of damage on standard error. `check` makes findings of it instead.
    pub warns_of_problems: bool,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let typed = path.to_string_lossy();
        let alone = |source| (source, Location::Nowhere);
        let (name, opened) = if typed == "-" {
            if io::stdin().is_terminal() {
                output::note("reading standard input: paste the text, then press Ctrl-D", &[]);
            }
            ("standard input".into(), read_stream(io::stdin().lock()).map(alone))
        } else if let Some(uri) = Uri::parse(&typed) {
            (typed.trim().into(), uri.and_then(|uri| open_uri(&uri)))
        } else if link::is_link(&typed) && !path.exists() {
            (plain::fit(typed.trim(), 40), read_stream(typed.as_bytes()).map(alone))
        } else {
            (path.display().to_string(), locate(path))
        };
        let (source, location) = opened.map_err(|cause| Failure::of_input(&name, cause))?;
        let described =
            Described::read(&*source).map_err(|cause| Failure::of_input(&name, cause))?;
        let input =
            Self { name, source, location, described, view_as: None, warns_of_problems: true };
        for note in input.described.iter().flat_map(Described::notes) {
            output::note(&format!("{}: {note}", input.name), &[]);
        }
        Ok(input)
    }

    /// The diff of metadata that the file holds.
    pub fn patch(&self) -> Option<&kernarg_render::patch::Patch> {
        match &self.described {
            Some(Described::Diff(patch)) => Some(patch),
            _ => None,
        }
    }

    /// The link that was given, or that the file holds. A comparison reads as two code objects.
    pub fn link(&self) -> Option<&Link> {
        match &self.described {
            Some(Described::Link(link)) => Some(link),
            _ => None,
        }
    }

    /// `kernel`, with the device report that came with it if this is a link.
    pub fn side(&self, kernel: Kernel, target: Option<String>) -> Side {
        let mut sides = self.link().into_iter().flat_map(Link::sides);
        let sent = sides.find(|side| side.kernel == kernel && side.target == target);
        sent.cloned().unwrap_or_else(|| Side::new(kernel, target))
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::of_input(&self.name, cause)
    }
}

fn is_address(path: &Path) -> bool {
    path.starts_with("http:") || path.starts_with("https:")
}

fn open_uri(uri: &Uri) -> Result<(Shared, Location), String> {
    if uri.is_whole_file() {
        return locate(&uri.path);
    }
    Ok((uri.part_of(open_path(&uri.path)?)?, Location::Nowhere))
}

fn locate(path: &Path) -> Result<(Shared, Location), String> {
    if !path.is_dir() {
        return Ok((open_path(path)?, Location::File(path.into())));
    }
    let folder = Folder::search(path).map_err(|error| format!("cannot open it: {error}"))?;
    Ok((Arc::new(Vec::new()), Location::Folder(folder)))
}

pub fn open_path(path: &Path) -> Result<Shared, String> {
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound if is_address(path) => link::Error::NotALink.to_string(),
        io::ErrorKind::NotFound => "no such file. Check the path".into(),
        _ => format!("cannot open it: {error}"),
    };
    let file = File::open(path).map_err(explain)?;
    let metadata = file.metadata().map_err(explain)?;
    if metadata.is_file() && metadata.len() > 0 {
        Ok(Arc::new(Ranged { file, size: metadata.len() }))
    } else {
        read_stream(file)
    }
}

fn read_stream(stream: impl Read) -> Result<Shared, String> {
    let mut bytes = Vec::new();
    let read = stream.take(limits::STREAM_SIZE.max + 1).read_to_end(&mut bytes);
    let size = read.map_err(|error| format!("cannot read it: {error}"))?;
    let checked = limits::STREAM_SIZE.check(size as u64);
    checked.map_err(|cause| format!("{cause}. Save it to a file, and name that"))?;
    Ok(Arc::new(bytes))
}
