//! Code object URIs, as ROCm's debugger and profiler print them: `file://PATH#offset=N&size=N`.

use std::path::PathBuf;

use kernarg_core::Source;
use kernarg_core::text::integer::c_literal;

use crate::File;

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
            *slot = Some(c_literal(digits).ok_or_else(unclear)?);
        }
        Ok(uri)
    }

    pub fn is_whole_file(&self) -> bool {
        self.offset.is_none() && self.size.is_none()
    }

    /// The part of `file` that it names. With no size, that goes to the end.
    pub fn part_of(&self, file: File) -> Result<File, String> {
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
        Ok(file.part(offset, size))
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
