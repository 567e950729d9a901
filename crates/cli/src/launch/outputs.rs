//! Output files, written whole or not at all, and never over the input.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::input::Input;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A place that was found to be writable.
pub struct Output {
    /// As it was typed.
    name: PathBuf,
    destination: Destination,
    /// The regular file that is there now, if any.
    existing: Option<Handle>,
}

#[derive(PartialEq)]
enum Destination {
    /// A file to make or replace.
    File(PathBuf),
    /// The command's own stream, whose file holds what was printed before.
    Stdout,
    Stderr,
    /// A device, a pipe or a descriptor that the shell opened. Bytes go to its end.
    InPlace,
}

impl Output {
    /// Leaves nothing behind, so that neither does a process that is killed during the launch.
    pub fn check(name: &Path, input: &Input) -> Result<Self, Failure> {
        let mut output =
            Self { name: name.into(), destination: Destination::InPlace, existing: handle(name) };
        output.spare(input)?;
        output.destination = output.find_destination().map_err(|error| output.failure(error))?;
        output.stage(&[])?;
        Ok(output)
    }

    pub fn stdout(input: &Input) -> Result<Self, Failure> {
        let existing =
            Handle::stdout().ok().filter(|it| it.as_file().metadata().is_ok_and(|it| it.is_file()));
        let output =
            Self { name: "/dev/stdout".into(), destination: Destination::Stdout, existing };
        output.spare(input).map(|()| output)
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.file().is_some() && self.destination == other.destination
    }

    /// Whether it is the regular file at `path`, by whatever name.
    pub fn is_at(&self, path: &Path) -> bool {
        self.existing.is_some() && self.existing == handle(path)
    }

    pub fn refusal(&self, cause: &str) -> Failure {
        Failure::of_input(
            &self.name.display().to_string(),
            format!("cannot write it: {cause}. Name another output file"),
        )
    }

    pub fn spare(&self, input: &Input) -> Result<(), Failure> {
        match &self.existing {
            Some(handle) if input.files().depends_on(&self.name, handle) => {
                Err(self.refusal("the kernel is read from it"))
            }
            _ => Ok(()),
        }
    }

    fn find_destination(&self) -> io::Result<Destination> {
        let descriptor = descriptor(&self.name);
        let is = |number, stream: io::Result<Handle>| {
            descriptor == Some(number) || stream.is_ok_and(|stream| Some(stream) == self.existing)
        };
        Ok(if is(1, Handle::stdout()) {
            Destination::Stdout
        } else if is(2, Handle::stderr()) {
            Destination::Stderr
        } else if descriptor.is_some() && self.existing.is_some() {
            Destination::InPlace
        } else {
            file_to_replace(&self.name)?.map_or(Destination::InPlace, Destination::File)
        })
    }

    fn file(&self) -> Option<&Path> {
        if let Destination::File(file) = &self.destination { Some(file) } else { None }
    }

    fn stage(&self, bytes: &[u8]) -> Result<Option<NamedTempFile>, Failure> {
        self.file().map(|file| draft(file, bytes)).transpose().map_err(|error| self.failure(error))
    }

    fn write_in_place(&self, bytes: &[u8]) -> io::Result<()> {
        let stream: Box<dyn Write> = match self.destination {
            Destination::File(_) => return Ok(()),
            Destination::Stdout => Box::new(io::stdout()),
            Destination::Stderr => Box::new(io::stderr()),
            Destination::InPlace => Box::new(File::options().append(true).open(&self.name)?),
        };
        let mut stream = crate::output::PastClosedPipe(stream);
        stream.write_all(bytes).and_then(|()| stream.flush())
    }

    fn failure(&self, error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::NotFound => self.refusal("its folder does not exist"),
            kind => self.refusal(&kind.to_string()),
        }
    }
}

/// No file is replaced until every one is complete beside its place.
pub fn write_all(outputs: &[(&Output, Vec<u8>)]) -> Result<(), Failure> {
    let drafts = outputs.iter().map(|(output, bytes)| output.stage(bytes));
    let drafts: Vec<_> = drafts.collect::<Result<_, _>>()?;
    for (output, bytes) in outputs {
        output.write_in_place(bytes).map_err(|error| output.failure(error))?;
    }
    for ((output, _), draft) in outputs.iter().zip(drafts) {
        if let Some((draft, file)) = draft.zip(output.file()) {
            draft.persist(file).map_err(|refused| output.failure(refused.error))?;
        }
    }
    Ok(())
}

/// Only of a regular file: opening a FIFO could wait for ever.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// The number of the open descriptor that `name` leads to, as `/dev/stdout` and `/dev/fd/3` do.
fn descriptor(name: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    let mut steps = std::iter::successors(std::path::absolute(name).ok(), follow).take(MOST_LINKS);
    let step = steps.find(|path| {
        path.parent().is_some_and(|it| it.canonicalize().is_ok_and(|it| it == descriptors))
    })?;
    step.file_name()?.to_str()?.parse().ok()
}

/// Follows symbolic links, which a rename would replace.
fn file_to_replace(name: &Path) -> io::Result<Option<PathBuf>> {
    match name.metadata() {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(None),
        // A rename would not respect a read-only file.
        Ok(_) => File::options().write(true).open(name).and(name.canonicalize()).map(Some),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let absolute = std::path::absolute(name)?;
            let is_folder = name.to_string_lossy().ends_with(std::path::is_separator);
            let parts = absolute.parent().zip(absolute.file_name()).filter(|_| !is_folder);
            let (folder, file_name) = parts.ok_or(error)?;
            match name.read_link() {
                Ok(target) => file_to_replace(&folder.join(target)),
                Err(_) => Ok(Some(folder.canonicalize()?.join(file_name))),
            }
        }
        Err(error) => Err(error),
    }
}

fn draft(file: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    // `tempfile`'s own files are private; this one gets a new file's usual permissions.
    let create = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new().prefix(".kernarg-").make_in(folder, create)?;
    if let Ok(existing) = file.metadata() {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    Ok(draft)
}
