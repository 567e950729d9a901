//! What the format around the device code adds: where bundles must stand, and why there may be
//! none. Finding code objects does not depend on it.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use object::read::{ReadCache, ReadCacheOps};
use object::{Endianness, Object, ObjectSection};

use super::{bundle, kpack};
use crate::binary::codec;
use crate::binary::source::Window;
use crate::model::{Foreign, Problem, le};

const EM_CUDA: u64 = object::elf::EM_CUDA.0 as u64;
const EM_AMDGPU: u64 = object::elf::EM_AMDGPU.0 as u64;

/// Compressed files and packages, by their first bytes.
const PACKAGES: [(&[u8], &str); 11] = [
    (codec::GZIP_MAGIC, "gzip"),
    (b"\x1f\x9d\x90", "compress"),
    (codec::ZSTD_MAGIC, "zstd"),
    (codec::XZ_MAGIC, "xz"),
    (b"\x5d\0\0\x80\0", "lzma"),
    (b"LZIP\x01", "lzip"),
    (b"\x04\x22\x4d\x18", "lz4"),
    (b"7z\xbc\xaf\x27\x1c", "7-Zip"),
    (b"Rar!\x1a\x07", "RAR"),
    (b"\xed\xab\xee\xdb", "RPM"),
    (b"hsqs", "SquashFS"),
];

/// Recognises, by their first bytes, files that cannot hold a readable code object.
pub(super) fn identify(head: &[u8]) -> Option<Foreign> {
    Some(match head {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Foreign::Bitcode,
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => Foreign::Spirv,
        [0x50, 0xed, 0x55, 0xba, ..] => Foreign::Nvidia,
        [0x7f, b'E', b'L', b'F', ..] if le(head, 18, 2) == EM_CUDA => Foreign::Nvidia,
        // 32-bit objects are for R600, which only Mesa drives.
        [0x7f, b'E', b'L', b'F', 1, ..] if le(head, 18, 2) == EM_AMDGPU => Foreign::Mesa,
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Foreign::Package("bzip2".into()),
        _ if head.starts_with(b"version https://git-lfs.github.com/") => Foreign::LfsPointer,
        // A search would find the code objects that it keeps, and none of its findings.
        _ if head.starts_with(Foreign::TRACE_MAGIC) => Foreign::Trace,
        _ => Foreign::Package(PACKAGES.iter().find(|(magic, _)| head.starts_with(magic))?.1.into()),
    })
}

/// What the section table of a host ELF, PE or COFF file says.
#[derive(Default)]
pub(super) struct Host {
    /// Ranges that hold nothing but bundles and zeros.
    pub fat_binaries: Vec<Range<u64>>,
    pub foreign: Vec<Foreign>,
    pub cut_off: Option<Problem>,
}

impl Host {
    /// `None` if the file is in none of those formats.
    pub fn read(file: Window, head: &[u8]) -> Option<Self> {
        let mut host = Self::default();
        let cache = ReadCache::new(SeekableWindow::new(file));
        let is_elf = head.starts_with(crate::binary::elf::MAGIC);
        let Ok(sections) = sections(&cache) else {
            let needs = match head {
                [_, _, _, _, 2, 1, ..] if is_elf => {
                    le(head, 40, 8).saturating_add(64 * le(head, 60, 2)).max(64)
                }
                _ if is_elf => 52,
                [b'M', b'Z', ..] if head.contains(&0) => le(head, 60, 4).max(64) + 1024,
                _ => return None,
            };
            host.cut_off = file.part(0, needs, "the file").err();
            return Some(host);
        };

        let lacks_code = sections.iter().any(|&(name, range)| name == b".text" && range.is_none());
        let is_split = sections.iter().any(|(name, _)| *name == b".debug_info.dwo")
            && !sections.iter().any(|(name, _)| *name == b".text");
        if is_elf && (lacks_code || is_split) {
            return Some(Self { foreign: [Foreign::DebugOnly].into(), ..host });
        }
        let mut needs = 0;
        for (name, range) in sections {
            let (offset, size) = range.unwrap_or_default();
            let end = offset.saturating_add(size);
            needs = needs.max(end);
            // PE images cut section names to 8 bytes.
            match name {
                b".hip_fatbin" | b".hip_fat" if offset < file.size => {
                    host.fat_binaries.push(offset..end.min(file.size))
                }
                b".nv_fatbin" | b".nv_fatb" | b"__nv_relfatbin" => {
                    host.foreign.push(Foreign::Nvidia)
                }
                b".rocm_kpack_ref" | b".kpackrf" => {
                    host.foreign.push(kpack::reference(file.skip(offset).take(size)))
                }
                name => host.foreign.extend(
                    name.strip_prefix(bundle::MAGIC)
                        .and_then(|id| bundled_section(id, file.skip(offset).take(size))),
                ),
            }
        }
        host.fat_binaries.sort_by_key(|range| range.start);
        host.cut_off = file.part(0, needs, "the file").err();
        Some(host)
    }
}

/// A section's name, and its offset and size in the file.
type Section<'a> = (&'a [u8], Option<(u64, u64)>);

fn sections<'a>(cache: &'a ReadCache<SeekableWindow>) -> object::Result<Vec<Section<'a>>> {
    // `object::File` would read the symbols too, which in a library can take 100 MB.
    if let Ok(header) = FileHeader64::<Endianness>::parse(cache) {
        let endian = header.endian()?;
        let table = header.sections(endian, cache)?;
        let name = |section| table.section_name(endian, section).unwrap_or_default();
        return Ok(table.iter().map(|it| (name(it), it.file_range(endian))).collect());
    }
    let file = object::File::parse(cache)?;
    Ok(file.sections().map(|it| (it.name_bytes().unwrap_or_default(), it.file_range())).collect())
}

/// `-fgpu-rdc` and SYCL give each device image a section, named by the bundle magic and an id.
fn bundled_section(id: &[u8], section: Window) -> Option<Foreign> {
    if id.starts_with(b"sycl-") && !id.starts_with(b"sycl-amdgcn") {
        return Some(Foreign::Sycl(String::from_utf8_lossy(id).into()));
    }
    identify(&section.take(20).bytes().ok()?)
}

/// A window and a position in it, as `object` reads one.
pub(super) struct SeekableWindow<'a>(Window<'a>, u64);

impl<'a> SeekableWindow<'a> {
    pub fn new(window: Window<'a>) -> Self {
        Self(window, 0)
    }
}

impl ReadCacheOps for SeekableWindow<'_> {
    fn len(&mut self) -> Result<u64, ()> {
        Ok(self.0.size)
    }

    fn seek(&mut self, position: u64) -> Result<u64, ()> {
        self.1 = position;
        Ok(position)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ()> {
        let bytes = self.0.skip(self.1).take(buffer.len() as u64).bytes().map_err(drop)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.1 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<(), ()> {
        if self.read(buffer)? == buffer.len() { Ok(()) } else { Err(()) }
    }
}
