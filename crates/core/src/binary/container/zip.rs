//! Zip files, such as Python wheels and conda packages.

use alloc::{format, string::String, vec, vec::Vec};

use tinyzip::{Archive, Compression, Entry, Error};

use super::budget::Metered;
use super::file_names::member_name;
use super::packed::{Listed, Packed};
use super::stream::Packing;
use super::task::{Enclosure, Step, Task};
use crate::binary::codec::Codec;
use crate::binary::source::Window;
use crate::model::{Cause, Problem, limits};
use crate::types::triton;

pub(super) fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

pub(super) fn open(file: Window, enclosure: &Enclosure, _: &Metered) -> Result<Vec<Task>, Problem> {
    let members = members(file)?;
    let has_kpack = enclosure.has_kpack || members.iter().any(|it| it.name.ends_with(".kpack"));
    let enclosure = Enclosure { has_kpack, ..enclosure.clone() };
    let task = |Member { name, packed }| match packed {
        Ok(packed) => enclosure.of_member(&name).task(file, Step::Expand(packed)),
        Err(problem) => enclosure.of_member(&name).damaged(file, problem),
    };
    Ok(members.into_iter().map(task).collect())
}

struct Member {
    name: String,
    packed: Result<Packed, Problem>,
}

struct ZipWindow<'a>(Window<'a>);

impl tinyzip::Reader for ZipWindow<'_> {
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
fn members(file: Window) -> Result<Vec<Member>, Problem> {
    let explain = |error| explain(file, error);
    let archive = Archive::open(ZipWindow(file)).map_err(explain)?;
    limits::ARCHIVE_MEMBERS.check(archive.entry_count()).map_err(|cause| file.problem(cause))?;
    let (mut members, mut name) = (Vec::new(), vec![0; u16::MAX.into()]);
    let mut unclaimed = Some(file.size);
    for entry in archive.entries() {
        let entry = entry.map_err(explain)?;
        let name = member_name(entry.read_path(&mut name).map_err(explain)?);
        let packed = packed(file, &entry).map_err(explain);
        // Members that share bytes would multiply the work.
        let size = packed.as_ref().map_or(0, |packed| packed.packing.size);
        unclaimed = unclaimed.and_then(|unclaimed| unclaimed.checked_sub(size));
        if unclaimed.is_none() {
            return Err(file.problem(Cause::malformed("the zip file's members overlap")));
        }
        if entry.uncompressed_size() > 0 {
            members.push(Member { name, packed });
        }
    }
    pair_side_files(&mut members);
    Ok(members)
}

fn pair_side_files(members: &mut Vec<Member>) {
    let places: hashbrown::HashMap<String, usize> =
        members.iter().enumerate().map(|(place, member)| (member.name.clone(), place)).collect();
    for place in 0..members.len() {
        let beside = (triton::side_files(&members[place].name).iter())
            .filter_map(|name| members[*places.get(name)?].packed.clone().ok())
            .filter(|side| side.listed.is_some_and(|it| it.size <= limits::SIDE_FILE.max))
            .collect();
        if let Ok(packed) = &mut members[place].packed {
            packed.beside = beside;
        }
    }
    members.retain(|member| {
        triton::assembled_form(&member.name).is_none_or(|it| !places.contains_key(&it))
    });
}

fn packed(file: Window, entry: &Entry<ZipWindow>) -> Result<Packed, Error<Problem>> {
    let bytes = file.skip(entry.data_range()?.data_range.start).take(entry.compressed_size());
    let is_deflated = entry.compression()? == Compression::Deflated;
    let packing = Packing::of(if is_deflated { Codec::Deflate } else { Codec::Stored }, bytes);
    let listed = Listed { size: entry.uncompressed_size(), crc: entry.crc32() };
    Ok(Packed { listed: Some(listed), ..Packed::new(packing) })
}
