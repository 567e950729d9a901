//! Code object URIs, as ROCm's debugger and profiler print them: `file://PATH#offset=N&size=N`.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use kernarg_core::Source;

use super::Shared;

pub struct Uri {
    pub path: PathBuf,
    offset: Option<u64>,
    size: Option<u64>,
}

impl Uri {
    /// `None` if `text` is no URI.
    pub fn parse(text: &str) -> Option<Result<Self, String>> {
        let (scheme, rest) = text.trim().split_once("://")?;
        match scheme.to_ascii_lowercase().as_str() {
            "file" => Some(Self::of_file(rest)),
            "memory" => Some(Err("this code object is in a process's memory, not in a file. \
                 Save it with the debugger's `dump binary memory FILE START END`, and open that"
                .into())),
            _ => None,
        }
    }

    fn of_file(text: &str) -> Result<Self, String> {
        let (path, range) = text.split_once(['#', '?']).unwrap_or((text, ""));
        let path = path.strip_prefix("localhost").filter(|it| it.starts_with('/')).unwrap_or(path);
        let mut uri = Self { path: decode_path(path), offset: None, size: None };
        for part in range.split('&').filter(|part| !part.is_empty()) {
            let unclear =
                || format!("cannot read \"{part}\". Write #offset=N&size=N, in decimal or 0x hex");
            let (slot, digits) = match part.split_once('=') {
                Some(("offset", digits)) => (&mut uri.offset, digits),
                Some(("size", digits)) => (&mut uri.size, digits),
                _ => return Err(unclear()),
            };
            *slot = Some(integer(digits).ok_or_else(unclear)?);
        }
        Ok(uri)
    }

    pub fn is_whole_file(&self) -> bool {
        self.offset.is_none() && self.size.is_none()
    }

    /// The part of `file` that it names. With no size, that goes to the end.
    pub fn part_of(&self, file: Shared) -> Result<Shared, String> {
        let (offset, has) = (self.offset.unwrap_or(0), file.size());
        let size = self.size.unwrap_or(has.saturating_sub(offset));
        if offset >= has || size > has - offset {
            return Err(format!(
                "this range ends past the file's {has} bytes. Check that it is the file that ran"
            ));
        }
        if size == 0 {
            return Err("its size is 0. Leave the size out to read to the end of the file".into());
        }
        Ok(Arc::new(Part { file, offset, size }))
    }
}

#[cfg(unix)]
fn decode_path(path: &str) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;
    std::ffi::OsString::from_vec(percent_encoding::percent_decode_str(path).collect()).into()
}

#[cfg(windows)]
fn decode_path(path: &str) -> PathBuf {
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    path.strip_prefix('/').filter(|it| it.get(1..2) == Some(":")).unwrap_or(&path).into()
}

/// A C integer literal, as LLVM's AMDGPU guide defines these.
fn integer(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

struct Part {
    file: Shared,
    offset: u64,
    size: u64,
}

impl Source for Part {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
        self.file.read(self.offset + offset, len)
    }
}
