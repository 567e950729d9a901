//! Zip files, such as Python wheels. Each member is expanded whole, one at a time.

use alloc::{format, string::String, vec, vec::Vec};

use miniz_oxide::DataFormat;
use tinyzip::{Archive, Compression, Entry, Error};

use super::compressed;
use crate::source::Window;
use crate::{Cause, Problem, limits, triton};

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

/// How to get a member's bytes from the source that holds the zip file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Packing {
    pub start: u64,
    size: u64,
    pub expanded_size: u64,
    is_deflated: bool,
    crc: u32,
}

pub(super) struct Member {
    pub name: String,
    pub packing: Result<Packing, Problem>,
    /// The files that Triton wrote beside it.
    pub beside: Vec<Packing>,
}

struct Reader<'a>(Window<'a>);

impl tinyzip::Reader for Reader<'_> {
    type Error = Problem;

    fn size(&self) -> Result<u64, Problem> {
        Ok(self.0.size)
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Problem> {
        buffer.copy_from_slice(&self.0.read(offset, buffer.len() as u64, "the zip file")?);
        Ok(())
    }
}

fn explain(file: Window, error: Error<Problem>) -> Problem {
    file.problem(match error {
        Error::Io(problem) => return problem,
        Error::NotZip => Cause::malformed("the zip file is cut off: no list of members ends it"),
        Error::StrongEncryption | Error::MaskedLocalHeaders => unsupported("encryption"),
        Error::MultiDisk => unsupported("several parts"),
        Error::UnsupportedCompression(method) => unsupported(&format!("compression {method}")),
        _ => Cause::malformed("the zip file's list of members is invalid"),
    })
}

fn unsupported(feature: &str) -> Cause {
    Cause::Io(format!("this zip file uses {feature}. Unpack it, and open the folder"))
}

/// The members that have any bytes, in the order of the zip file's own list.
pub(super) fn members(file: Window) -> Result<Vec<Member>, Problem> {
    let explain = |error| explain(file, error);
    let archive = Archive::open(Reader(file)).map_err(explain)?;
    limits::ARCHIVE_MEMBERS.check(archive.entry_count()).map_err(|cause| file.problem(cause))?;
    let (mut members, mut name) = (Vec::new(), vec![0; u16::MAX.into()]);
    let mut unclaimed = Some(file.size);
    for entry in archive.entries() {
        let entry = entry.map_err(explain)?;
        let name = entry.read_path(&mut name).map_err(explain)?;
        limits::PATH_LENGTH.check(name.len() as u64).map_err(|cause| file.problem(cause))?;
        let name = String::from_utf8_lossy(name).into();
        let packing = Packing::of(file, &entry).map_err(explain);
        // Members that share bytes would multiply the work.
        let size = packing.as_ref().map_or(0, |packing| packing.size);
        unclaimed = unclaimed.and_then(|unclaimed| unclaimed.checked_sub(size));
        if unclaimed.is_none() {
            return Err(file.problem(Cause::malformed("the zip file's members overlap")));
        }
        if entry.uncompressed_size() > 0 {
            members.push(Member { name, packing, beside: Vec::new() });
        }
    }
    pair_side_files(&mut members);
    Ok(members)
}

fn pair_side_files(members: &mut [Member]) {
    let places: hashbrown::HashMap<String, usize> =
        members.iter().enumerate().map(|(place, member)| (member.name.clone(), place)).collect();
    for place in 0..members.len() {
        members[place].beside = (triton::side_files(&members[place].name).iter())
            .filter_map(|name| members[*places.get(name)?].packing.clone().ok())
            .filter(|packing| packing.expanded_size <= limits::SIDE_FILE.max)
            .collect();
    }
}

impl Packing {
    fn of(file: Window, entry: &Entry<Reader>) -> Result<Self, Error<Problem>> {
        Ok(Self {
            start: file.start + entry.data_range()?.data_range.start,
            size: entry.compressed_size(),
            expanded_size: entry.uncompressed_size(),
            is_deflated: entry.compression()? == Compression::Deflated,
            crc: entry.crc32(),
        })
    }

    pub fn expand(self, source: Window) -> Result<Vec<u8>, Problem> {
        let stream = source.skip(self.start).take(self.size);
        let damaged = || stream.problem(Cause::malformed("a zip member fails its checksum"));
        limits::MEMBER_SIZE.check(self.expanded_size).map_err(|cause| stream.problem(cause))?;
        let mut bytes = Vec::new();
        if self.is_deflated {
            let reserved = bytes.try_reserve_exact(self.expanded_size as usize);
            reserved.map_err(|_| stream.problem(unsupported("more memory than there is")))?;
            let mut keep = |part: &[u8]| bytes.extend_from_slice(part);
            compressed::inflate_into(stream, DataFormat::Raw, self.expanded_size, &mut keep)
                .map_err(|fault| if let Cause::Io(_) = fault.cause { fault } else { damaged() })?;
        } else {
            bytes = stream.take(self.expanded_size).bytes()?.into_owned();
        }
        if crc32fast::hash(&bytes) == self.crc { Ok(bytes) } else { Err(damaged()) }
    }
}
