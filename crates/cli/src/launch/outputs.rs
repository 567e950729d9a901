//! Output files, written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;

/// A place that was found to be writable.
pub struct Output {
    /// As it was typed.
    name: PathBuf,
    /// The file to replace. A device or a pipe has none, and is written in place.
    file: Option<PathBuf>,
}

impl Output {
    /// Leaves nothing behind, so that neither does a process that is killed during the launch.
    pub fn check(name: &Path) -> Result<Self, Failure> {
        let mut output = Self { name: name.into(), file: None };
        output.file = file_to_replace(name).map_err(|error| output.failure(error))?;
        output.stage(&[])?;
        Ok(output)
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.file.is_some() && self.file == other.file
    }

    fn stage(&self, bytes: &[u8]) -> Result<Option<NamedTempFile>, Failure> {
        let draft = self.file.as_deref().map(|file| draft(file, bytes));
        draft.transpose().map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> Failure {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "its folder does not exist".into(),
            kind => kind.to_string(),
        };
        let name = self.name.display().to_string();
        Failure::of_input(&name, format!("cannot write it: {cause}. Name another output file"))
    }
}

/// No file is replaced until every one is complete beside its place.
pub fn write_all(outputs: &[(&Output, Vec<u8>)]) -> Result<(), Failure> {
    let drafts = outputs.iter().map(|(output, bytes)| output.stage(bytes));
    let drafts: Vec<_> = drafts.collect::<Result<_, _>>()?;
    for (output, bytes) in outputs.iter().filter(|(output, _)| output.file.is_none()) {
        match fs::write(&output.name, bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            written => written.map_err(|error| output.failure(error))?,
        }
    }
    for ((output, _), draft) in outputs.iter().zip(drafts) {
        if let Some((draft, file)) = draft.zip(output.file.as_ref()) {
            draft.persist(file).map_err(|refused| output.failure(refused.error))?;
        }
    }
    Ok(())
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
