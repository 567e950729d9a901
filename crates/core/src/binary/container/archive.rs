//! Archives whose members lie in them as they are: static libraries, Debian packages, tar and cpio
//! files.

use alloc::{format, string::String, vec::Vec};

use object::read::ReadCache;
use object::read::archive::ArchiveFile;
use tar_core::parse::{Limits, ParseEvent, Parser};

use super::budget::Metered;
use super::file_names::{member_name, suggests_no_kernel};
use super::host::SeekableWindow;
use super::task::{Enclosure, Step, Task};
use crate::binary::source::Window;
use crate::model::{Cause, Foreign, Problem, limits};
use crate::types::triton;

pub(super) fn is_static(head: &[u8]) -> bool {
    head.starts_with(&object::archive::MAGIC)
}

pub(super) fn is_tar(head: &[u8]) -> bool {
    head.get(257..)
        .is_some_and(|magic| magic.starts_with(b"ustar\0") || magic.starts_with(b"ustar  \0"))
}

/// The format with hexadecimal fields, which RPM uses.
pub(super) fn is_cpio(head: &[u8]) -> bool {
    let digits = match head.split_first_chunk() {
        Some((b"070701" | b"070702", fields)) => fields.get(..13 * 8),
        // RPM's own form has only a file's number.
        Some((b"07070X", fields)) => fields.get(..8),
        _ => None,
    };
    digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}

/// Whether its list is read in one pass, with no need of the file's size.
pub(super) fn has_scattered_list(head: &[u8]) -> bool {
    is_tar(head) || is_cpio(head)
}

pub(super) fn open_static(
    file: Window,
    enclosure: &Enclosure,
    _: &Metered,
) -> Result<Vec<Task>, Problem> {
    Ok(Members::new(file, object::archive::MAGIC.len() as u64)
        .tasks(Members::list_static, enclosure))
}

pub(super) fn open_tar(
    file: Window,
    enclosure: &Enclosure,
    _: &Metered,
) -> Result<Vec<Task>, Problem> {
    // Past the first magic, or what follows damage there would be taken for a tar file again.
    Ok(Members::new(file, 1).tasks(Members::list_tar, enclosure))
}

pub(super) fn open_cpio(
    file: Window,
    enclosure: &Enclosure,
    _: &Metered,
) -> Result<Vec<Task>, Problem> {
    Ok(Members::new(file, 1).tasks(Members::list_cpio, enclosure))
}

/// What the file stands for, if it is a thin archive.
pub(super) fn thin(file: Window, head: &[u8]) -> Option<Foreign> {
    if !head.starts_with(&object::archive::THIN_MAGIC) {
        return None;
    }
    let cache = ReadCache::new(SeekableWindow::new(file));
    let mut room = limits::SEARCH.of(file.size);
    let members = ArchiveFile::parse(&cache).ok().and_then(|archive| {
        let names = archive.members().map(|member| {
            let name = member.ok()?.name();
            // Any number of members may share one long name.
            room = room.checked_sub(name.len() as u64)?;
            Some(String::from_utf8_lossy(name).into_owned())
        });
        names.collect()
    });
    Some(Foreign::ThinArchive { members })
}

struct Members<'a> {
    file: Window<'a>,
    found: Vec<(String, Window<'a>)>,
    /// Those whose bytes do not lie here as they are.
    unread: Vec<(String, Problem)>,
    /// Where the last of them ends.
    read_to: u64,
    /// Where the mark that ends a tar or cpio file does.
    end: Option<u64>,
}

impl<'a> Members<'a> {
    fn new(file: Window<'a>, read_to: u64) -> Self {
        Self { file, found: Vec::new(), unread: Vec::new(), read_to, end: None }
    }

    fn list_static(&mut self) -> Result<(), Problem> {
        // Any number of members may share one long name.
        let mut names_left = limits::SEARCH.of(self.file.size);
        let cache = ReadCache::new(SeekableWindow::new(self.file));
        for member in ArchiveFile::parse(&cache).map_err(|error| self.invalid(0, error))?.members()
        {
            let member = member.map_err(|error| self.invalid(self.read_to, error))?;
            let (offset, size) = member.file_range();
            names_left = (names_left.checked_sub(member.name().len() as u64))
                .ok_or_else(|| self.file.skip(offset).problem(limits::SEARCH.exceeded()))?;
            self.add(member.name(), offset, size)?;
        }
        Ok(())
    }

    fn list_tar(&mut self) -> Result<(), Problem> {
        const BLOCK: u64 = tar_core::HEADER_SIZE as u64;
        let mut parser = Parser::new(Limits::default());
        parser.set_allow_empty_path(true);
        let mut position = 0;
        let mut wanted = BLOCK;
        while position < self.file.size {
            let bytes = self.file.read(position, wanted, "the tar file")?;
            match parser.parse(&bytes).map_err(|error| self.invalid(position, error))? {
                ParseEvent::NeedData { min_bytes } => {
                    wanted = (min_bytes as u64).max(wanted + BLOCK);
                    continue;
                }
                ParseEvent::Entry { consumed, entry } => {
                    position += consumed as u64;
                    if entry.is_file() {
                        self.add(&entry.path, position, entry.size)?;
                    }
                    position = position.saturating_add(entry.padded_size());
                }
                ParseEvent::SparseEntry { consumed, entry, .. } => {
                    let cause = "this tar member is sparse. Unpack it, and open the folder";
                    let problem = Cause::Io(cause.into()).at(self.file.start + position);
                    self.unread.push((member_name(&entry.path), problem));
                    position = (position + consumed as u64).saturating_add(entry.padded_size());
                }
                ParseEvent::GlobalExtensions { consumed, .. } => position += consumed as u64,
                ParseEvent::End { consumed } => {
                    self.end = Some(position + consumed as u64);
                    return Ok(());
                }
            }
            wanted = BLOCK;
        }
        // Zeros end a whole one, so members may be lost.
        self.file.part(position, BLOCK, "the tar file").map(drop)
    }

    fn list_cpio(&mut self) -> Result<(), Problem> {
        const WHAT: &str = "the cpio archive";
        /// The magic, then 13 fields of 8 digits.
        const HEADER_SIZE: u64 = 110;
        const FILE_TYPE: u64 = 0o170000;
        const REGULAR: u64 = 0o100000;
        let mut position = 0;
        loop {
            if *self.file.read(position, 6, WHAT)? == *b"07070X" {
                let cause = "this RPM package keeps its members' sizes apart from them, so only \
                             its uncompressed members were searched. Unpack it, and open the folder";
                return Err(Cause::Io(cause.into()).at(self.file.start + position));
            }
            let header = self.file.read(position, HEADER_SIZE, WHAT)?;
            let field = |index: usize| {
                let digits = str::from_utf8(&header[6 + 8 * index..][..8]).ok();
                let number = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
                number.filter(|_| is_cpio(&header)).ok_or_else(|| self.invalid(position, "cpio"))
            };
            let (mode, size, name_size) = (field(1)?, field(6)?, field(11)?);
            let name = self.file.part(position + HEADER_SIZE, name_size, WHAT)?;
            let name = name.skip(name_size.saturating_sub(2 * limits::PATH_LENGTH.max)).bytes()?;
            let name = name.strip_suffix(b"\0").unwrap_or(&name);
            let start = (position + HEADER_SIZE + name_size).next_multiple_of(4);
            if name == b"TRAILER!!!" {
                self.end = Some(start);
                return Ok(());
            }
            // Of a file's hard links, only one has its bytes.
            if mode & FILE_TYPE == REGULAR && size > 0 {
                self.add(name, start, size)?;
            }
            position = (start + size).next_multiple_of(4);
        }
    }

    fn invalid(&self, at: u64, error: impl core::fmt::Display) -> Problem {
        let message = format!("the archive is cut off or its member header is invalid ({error})");
        self.file.skip(at).problem(Cause::malformed(message))
    }

    fn add(&mut self, name: &[u8], offset: u64, size: u64) -> Result<(), Problem> {
        let member = self.file.skip(offset).take(size);
        self.found.push((member_name(name.strip_prefix(b"./").unwrap_or(name)), member));
        self.read_to = offset.saturating_add(size);
        self.file.part(offset, size, "an archive member")?;
        limits::ARCHIVE_MEMBERS
            .check(self.found.len() as u64)
            .map_err(|cause| member.problem(cause))
    }

    fn tasks(mut self, list: fn(&mut Self) -> Result<(), Problem>, outer: &Enclosure) -> Vec<Task> {
        let problem = list(&mut self).err();
        let by_name: hashbrown::HashMap<&str, Window> =
            self.found.iter().map(|(name, member)| (&**name, *member)).collect();
        let has_kpack = outer.has_kpack || by_name.keys().any(|name| name.ends_with(".kpack"));
        let enclosure = Enclosure { has_kpack, ..outer.clone() };
        let is_repeat =
            |name: &str| triton::assembled_form(name).is_some_and(|it| by_name.contains_key(&*it));
        let task = |(name, member): &(String, Window)| {
            let side_files = (triton::side_files(name).iter())
                .filter_map(|name| by_name.get(&**name))
                .filter(|side| side.size <= limits::SIDE_FILE.max)
                .map(|side| side.start..side.start + side.size)
                .collect();
            Enclosure { side_files, ..enclosure.of_member(name) }.task(*member, Step::File)
        };
        let mut tasks: Vec<_> =
            self.found.iter().filter(|(name, _)| !is_repeat(name)).map(task).collect();
        for (name, problem) in self.unread {
            if !suggests_no_kernel(&name) {
                tasks.push(enclosure.of_member(&name).damaged(self.file, problem));
            }
        }
        // What follows lies beside this archive, not in it.
        let beside = Enclosure { depth: outer.depth.saturating_sub(1), ..outer.clone() };
        tasks.extend(self.end.map(|end| beside.task(self.file.skip(end), Step::Sequel)));
        if let Some(problem) = problem {
            // What follows the damage is still searched, without member names.
            tasks.push(enclosure.task(self.file.skip(self.read_to), Step::File));
            tasks.push(enclosure.damaged(self.file, problem));
        }
        tasks
    }
}
