//! Small files that expand to large ones.

use harness::build::{self, Elf, Member, Section, zstd_zeros};
use kernarg_core::limits;
use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output};

use super::{capped, list, names, show};
use crate::support::{fixture, kernels};

const MIB: u64 = 1 << 20;

/// A deflate stream of so many MiB of zeros, with no end.
fn deflated_zeros(mebibytes: usize) -> Vec<u8> {
    let mut part = Vec::new();
    let keep = |bytes: &[u8]| {
        part.extend(bytes);
        true
    };
    compress_to_output(&mut CompressorOxide::new(128), &[0; 1 << 20], TDEFLFlush::Full, keep);
    part.repeat(mebibytes)
}

fn zlib_zeros(mebibytes: usize) -> Vec<u8> {
    [&[0x78, 0x9c], &deflated_zeros(mebibytes)[..]].concat()
}

fn bomb(size: u64) -> Vec<u8> {
    build::compressed(3, &zstd_zeros(&[], size), size)
}

#[test]
fn a_bomb_that_states_its_size_is_not_expanded() {
    names(list(bomb(2001 * MIB)), limits::EXPANDED_SIZE);
    names(list(bomb(2000 * MIB)), limits::EXPANSION);
    let frames = [zstd_zeros(&[], 2000 * MIB)];
    names(list(build::kpack(&frames, &[[0, 2000 * MIB]])), limits::EXPANSION);
    names(list(build::kpack(&frames, &[[0, 1 << 40]])), limits::EXPANDED_SIZE);
    let member = |size| Member { size, deflated: deflated_zeros(8), ..Member::new("a", &[]) };
    names(list(build::zip(&[member(2000 * MIB)])), limits::EXPANSION);
}

#[test]
fn a_bomb_that_understates_its_size_is_stopped_there() {
    for stream in [zstd_zeros(&[], 4000 * MIB), zlib_zeros(4000)] {
        for version in [1, 3] {
            list(build::compressed(version, &stream, MIB)).refuses(&["does not expand"]);
        }
    }
    let member = Member { size: MIB, deflated: deflated_zeros(4000), ..Member::new("a", &[]) };
    list(build::zip(&[member])).refuses(&["checksum"]);
}

#[test]
fn many_bombs_share_one_allowance_and_hide_no_real_bundle() {
    let file = [bomb(100 * MIB).repeat(100), fixture("compressed.hsaco")].concat();
    let listed = names(capped(file, &["list", "FILE", "--object", "99"]), limits::EXPANSION);
    assert_eq!(listed.code, 2);
    let file = [bomb(2000 * MIB).repeat(10), fixture("compressed.hsaco")].concat();
    assert!(names(list(file), limits::EXPANSION).ok().stdout.ends_with(" k\n"));
}

#[test]
fn bombs_within_bombs_share_it_too() {
    let inner = build::zip(&[Member::new("bombs", &bomb(1000 * MIB).repeat(100))]);
    let outer = build::zip(&vec![Member::new("inner.zip", &inner); 20]);
    names(list(outer), limits::EXPANSION);

    let zlib = build::compressed(1, &zlib_zeros(100), 100 * MIB);
    let bundle = build::bundle(&zlib, 1);
    let outer = build::compressed(3, &zstd_zeros(&bundle, 0), bundle.len() as u64);
    list(outer).refuses(&["holds another"]);
}

#[test]
fn text_in_a_zip_file_counts_for_the_memory_that_parsing_takes() {
    let text = format!(".offset:{}", "\n".repeat(20 << 20));
    names(list(build::zip(&[Member::new("k.s", text.as_bytes())])), limits::EXPANSION);
}

#[test]
fn debug_info_that_is_a_bomb_is_left_out() {
    const SIZE: u64 = 512 * MIB;
    let mut elf = Elf::with_metadata(&build::metadata(1));
    let streams = [(2, zstd_zeros(&[], SIZE)), (1, zlib_zeros(512))];
    for (name, (method, stream)) in [".debug_info", ".debug_abbrev"].into_iter().zip(streams) {
        let header = build::fields(&[(method, 8), (SIZE, 8), (1, 8)]);
        elf.add(name, Section::PROGBITS, &[header, stream].concat()).flags = Section::COMPRESSED;
    }
    assert_eq!(kernels(&show(elf.finish()).json()).count(), 1);
}

#[test]
fn a_link_that_is_a_bomb_is_refused() {
    // The frame of a link: a length, a checksum, the stream. See docs/formats.md.
    let stream = deflated_zeros(2000);
    let length = stream.len() as u64;
    let mut payload = [0, 7, 14].map(|shift| (length >> shift) as u8 | 0x80).to_vec();
    payload.push((length >> 21) as u8);
    payload.extend(Member::new("", &stream).crc.to_le_bytes());
    payload.extend(stream);
    let link = format!(
        "#k1.{}",
        base64::Engine::encode(&base64::prelude::BASE64_URL_SAFE_NO_PAD, payload)
    );
    names(list(link), limits::LINK_EXPANDED);
}
