//! ROCm's kpack archives, and the reference to them that a library keeps in place of its kernels.
//!
//! An archive is `KPAK`, a 32-bit version and the 64-bit offset of a MessagePack table of
//! contents. That maps `LIBRARY#N`, then a target, to the ordinal of a code object.

use alloc::{format, string::String, vec::Vec};

use super::budget::Metered;
use super::compressed::Header;
use super::task::{Enclosure, Step, Task};
use super::unit::Payload;
use crate::binary::metadata::msgpack::Cursor;
use crate::binary::source::Window;
use crate::model::{Cause, Foreign, Problem, le, limits};

const WHAT: &str = "the kpack archive";

/// A version follows the magic, so text that starts with these letters is not taken for one.
pub(super) fn is_kpack(head: &[u8]) -> bool {
    head.starts_with(b"KPAK") && head.get(7).is_none_or(|&byte| byte == 0)
}

pub(super) fn open(
    file: Window,
    enclosure: &Enclosure,
    meter: &Metered,
) -> Result<Vec<Task>, Problem> {
    let task = |Packed { key, image }| {
        // Entries may share a code object, which is then read for each of them.
        meter.spend(key.len() as u64 + image.as_ref().map_or(0, |(image, _)| image.size));
        let entry = enclosure.of_member(&key);
        match image {
            Ok((frame, Some(header))) => {
                entry.task(frame, Step::Yield(Payload::Compressed(header)))
            }
            Ok((image, None)) => entry.task(image, Step::Image),
            Err(problem) => entry.damaged(file, problem),
        }
    };
    Ok(entries(file)?.into_iter().map(task).collect())
}

struct Packed<'a> {
    /// The library, and which of its fat binaries: `lib/libfoo.so#0`.
    key: String,
    /// Its bytes, and how to expand them if they are compressed.
    image: Result<(Window<'a>, Option<Header>), Problem>,
}

#[derive(Default)]
struct Contents<'a> {
    scheme: Option<&'a [u8]>,
    zstd_offset: u64,
    /// An offset and a size for each ordinal.
    blobs: Vec<[u64; 2]>,
    /// A key, an ordinal and the expanded size.
    entries: Vec<(&'a [u8], [u64; 2])>,
}

/// The code objects of an archive, in the order of its table of contents.
fn entries(file: Window) -> Result<Vec<Packed>, Problem> {
    let head = file.read(0, 16, WHAT)?;
    let (version, table_offset) = (le(&head, 4, 4), le(&head, 8, 8));
    if version != 1 {
        return Err(unknown(file, &format!("version {version}")));
    }
    file.part(0, table_offset.saturating_add(1), WHAT)?;
    let table = file.skip(table_offset);
    limits::KPACK_TABLE.check(table.size).map_err(|cause| table.problem(cause))?;
    let bytes = table.bytes()?;
    let mut contents = Contents::read(Cursor::new(&bytes, table.start))?;
    let is_zstd = match contents.scheme {
        None | Some(b"none") => false,
        Some(b"zstd-per-kernel") => true,
        Some(other) => return Err(unknown(file, &String::from_utf8_lossy(other))),
    };
    if is_zstd {
        contents.blobs = frames(file, contents.zstd_offset)?;
    }
    let image = |[ordinal, expanded_size]: [u64; 2]| {
        let blob = usize::try_from(ordinal).ok().and_then(|ordinal| contents.blobs.get(ordinal));
        let missing = || table.problem(Cause::malformed("a kpack entry names no code object"));
        let &[offset, size] = blob.ok_or_else(missing)?;
        let image = file.part(offset, size, WHAT)?;
        Ok((image, is_zstd.then(|| Header::of_frame(image, expanded_size)).transpose()?))
    };
    let packed =
        |&(key, entry)| Packed { key: String::from_utf8_lossy(key).into(), image: image(entry) };
    Ok(contents.entries.iter().map(packed).collect())
}

fn unknown(file: Window, what: &str) -> Problem {
    file.problem(Cause::Io(format!(
        "this kpack archive uses {what}, which is unknown here. Extract it with ROCm's kpack tool"
    )))
}

impl<'a> Contents<'a> {
    fn read(mut table: Cursor<'a>) -> Result<Self, Problem> {
        let mut contents = Self::default();
        table.map(|key, value| match key {
            b"compression_scheme" => value.bytes().map(|scheme| contents.scheme = Some(scheme)),
            b"zstd_offset" => value.wide_number().map(|offset| contents.zstd_offset = offset),
            b"blobs" => value.array(|blob| {
                check_count(contents.blobs.len(), blob)?;
                numbers(blob, [b"offset", b"size"]).map(|blob| contents.blobs.push(blob))
            }),
            b"toc" => value.map(|library, targets| {
                targets.map(|_, entry| {
                    check_count(contents.entries.len(), entry)?;
                    limits::KPACK_KEY
                        .check(library.len() as u64)
                        .map_err(|it| it.at(entry.offset()))?;
                    let entry = numbers(entry, [b"ordinal", b"original_size"])?;
                    contents.entries.push((library, entry));
                    Ok(())
                })
            }),
            _ => value.skip(),
        })?;
        Ok(contents)
    }
}

fn check_count(so_far: usize, at: &Cursor) -> Result<(), Problem> {
    limits::ARCHIVE_MEMBERS.check(so_far as u64 + 1).map_err(|cause| cause.at(at.offset()))
}

/// Two numbers of a map. An absent one is 0.
fn numbers(map: &mut Cursor, keys: [&[u8]; 2]) -> Result<[u64; 2], Problem> {
    let mut numbers = [0; 2];
    map.map(|key, value| match keys.iter().position(|wanted| *wanted == key) {
        Some(place) => value.wide_number().map(|number| numbers[place] = number),
        None => value.skip(),
    })?;
    Ok(numbers)
}

/// A 32-bit count, then each zstd frame after its 32-bit size.
fn frames(file: Window, mut position: u64) -> Result<Vec<[u64; 2]>, Problem> {
    let count = le(&file.read(position, 4, WHAT)?, 0, 4);
    limits::ARCHIVE_MEMBERS.check(count).map_err(|cause| file.problem(cause))?;
    position += 4;
    let frame = |_| {
        let size = le(&file.read(position, 4, WHAT)?, 0, 4);
        position += 4 + size;
        Ok([position - size, size])
    };
    (0..count).map(frame).collect()
}

/// Reads a library's `.rocm_kpack_ref` section, as far as it can be read.
pub(super) fn reference(section: Window) -> Foreign {
    let (mut library, mut paths) = (String::new(), Vec::new());
    if let Ok(bytes) = section.take(limits::KPACK_REFERENCE.max).bytes() {
        let _ = Cursor::new(&bytes, 0).map(|key, value| match key {
            b"kernel_name" => value.text().map(|name| library = name.into()),
            b"kpack_search_paths" => {
                value.array(|path| path.text().map(|path| paths.push(path.into())))
            }
            _ => value.skip(),
        });
    }
    Foreign::MovedToKpack { library, paths }
}
