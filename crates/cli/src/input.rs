//! Opens what the user names: a file by ranges, or a stream into memory.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use kernarg_core::{Source, limits};

use crate::failure::Failure;
use crate::output;

pub struct Input {
    /// What messages call it.
    pub name: String,
    pub source: Box<dyn Source + Sync>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let (name, source) = if path.as_os_str() == "-" {
            if io::stdin().is_terminal() {
                output::note("reading standard input: paste assembly, then press Ctrl-D", &[]);
            }
            ("standard input".into(), read_stream(io::stdin().lock()))
        } else {
            (path.display().to_string(), open_path(path))
        };
        let source = source.map_err(|cause| Failure::of_input(&name, cause))?;
        Ok(Self { name, source })
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::of_input(&self.name, cause)
    }
}

fn open_path(path: &Path) -> Result<Box<dyn Source + Sync>, String> {
    if path.is_dir() {
        return Err("this is a folder. Name one file in it, such as a .so, .co or .hsaco".into());
    }
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "no such file. Check the path".into(),
        _ => format!("cannot open it: {error}"),
    };
    let file = File::open(path).map_err(explain)?;
    let metadata = file.metadata().map_err(explain)?;
    if metadata.is_file() && metadata.len() > 0 {
        Ok(Box::new(Ranged { file, size: metadata.len() }))
    } else {
        read_stream(file)
    }
}

fn read_stream(stream: impl Read) -> Result<Box<dyn Source + Sync>, String> {
    let mut bytes = Vec::new();
    let read = stream.take(limits::STREAM_SIZE.max + 1).read_to_end(&mut bytes);
    let size = read.map_err(|error| format!("cannot read it: {error}"))?;
    let checked = limits::STREAM_SIZE.check(size as u64);
    checked.map_err(|cause| format!("{cause}. Save it to a file, and name that"))?;
    Ok(Box::new(bytes))
}

/// Positional reads share no cursor, so threads need no lock.
struct Ranged {
    file: File,
    size: u64,
}

impl Source for Ranged {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
        let mut bytes = vec![0; len];
        read_exact_at(&self.file, &mut bytes, offset).map_err(|error| error.to_string())?;
        Ok(bytes.into())
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        let at = offset + done as u64;
        match std::os::windows::fs::FileExt::seek_read(file, &mut bytes[done..], at)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}
