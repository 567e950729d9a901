//! Counts and lengths that are false, or true and too large.

use harness::build::{self, Elf, Member, Section, fields};
use kernarg_core::limits;

use super::{capped, capped_on, list, names, sparse};
use crate::support::{assembly, fixture, kernel, module};

fn with(mut bytes: Vec<u8>, offset: usize, value: u64, size: usize) -> Vec<u8> {
    bytes[offset..][..size].copy_from_slice(&fields(&[(value, size)]));
    bytes
}

fn of_metadata(parts: &[&[u8]]) -> Vec<u8> {
    Elf::with_metadata(&[&b"\x81\xaeamdhsa.kernels"[..], &parts.concat()].concat()).finish()
}

#[test]
fn a_false_count_in_a_container_is_refused() {
    names(list(with(fixture("bundle.hipfb"), 24, u64::MAX, 8)), limits::BUNDLE_ENTRIES);
    let offload = with(fixture("offload.bin"), 4, 2, 4);
    names(list(with(offload, 24, 1 << 60, 8)), limits::BUNDLE_ENTRIES);
    names(list(with(build::kpack(&[], &[]), 16, u32::MAX.into(), 4)), limits::ARCHIVE_MEMBERS);
    names(list(with(fixture("before.co"), 56, 0xffff, 2)), limits::ELF_SEGMENTS);
    let zip = build::zip(&[Member::new("a", b"a")]);
    let end = zip.len() - 22;
    list(with(zip, end + 8, 0xfffe_fffe, 4)).refuses(&["zip file"]);
}

#[test]
fn a_false_count_in_metadata_reserves_nothing() {
    let cases: [&[&[u8]]; 4] = [
        &[b"\xdd\xff\xff\xff\xff"],
        &[b"\x91\xdf\xff\xff\xff\xff"],
        &[b"\x91\x81\xa5.args\xdd\xff\xff\xff\xff"],
        &[b"\x91\x81\xa5.name\xdb\xff\xff\xff\xff"],
    ];
    for parts in cases {
        for format in ["json", "metadata"] {
            let shown = capped(of_metadata(parts), &["show", "FILE", "--format", format]);
            shown.refuses(&["ends in the middle"]);
        }
    }
}

#[test]
fn too_much_in_a_kernel_is_refused() {
    names(list(assembly("gfx942", (16 << 20) + 1, &["k"])), limits::SEGMENT_SIZE);
    names(list(assembly("gfx942", 4, &["k".repeat((1 << 20) + 1)])), limits::NAME_LENGTH);
    let args = "{.offset: 0, .size: 1, .value_kind: by_value},".repeat(16_385);
    names(list(module("gfx942", &kernel("k", 4, &args))), limits::ARGUMENTS);
}

#[test]
fn more_kernels_than_a_code_object_has_room_for_are_refused() {
    let count = 400_000u32;
    let nameless = b"\x80".repeat(count as usize);
    let file = of_metadata(&[b"\xdd", &count.to_be_bytes(), b"\x81\xa4Name\xa1k", &nameless]);
    assert_eq!(list(file).ok().stdout.lines().count(), 1);
    let named = b"\x81\xa4Name\xa1k".repeat(count as usize);
    let file = of_metadata(&[b"\xdd", &count.to_be_bytes(), &named]);
    names(capped(file, &["list", "FILE", "-k", "other"]), limits::KERNELS);
}

#[test]
fn a_file_of_nothing_but_magic_numbers_is_given_up_on() {
    let bundle = build::bundle(&b"CCOB\0\0".repeat(1 << 19), 1);
    let bomb = build::compressed(3, &build::zstd_zeros(&bundle, 0), bundle.len() as u64);
    for file in [bundle, bomb] {
        names(capped(file, &["check", "FILE", "--format", "json"]), limits::SEARCH);
    }
}

#[test]
fn a_huge_input_is_refused_unread() {
    let mut elf = Elf::default();
    elf.add(".note", Section::NOTE, &[]).size = (1 << 30) + 1;
    let table_end = Elf::finish(elf);
    let cases = [
        (&table_end[..], (1 << 30) + 65, limits::TABLE_SIZE),
        (b"KPAK\x01\0\0\0\x10\0\0\0\0\0\0\0", 257 << 20, limits::KPACK_TABLE),
        (b"{\"schema\": 1, \"code_objects\": [", 2 << 30, limits::SAVED_SIZE),
    ];
    for (start, size, limit) in cases {
        names(capped_on(sparse(size, &[(0, start)]), &["list", "FILE"]), limit);
    }
    let text = sparse(513 << 20, &[(0, &[b' '; 4096])]);
    names(capped_on(text, &["list", "FILE"]), limits::TEXT_SIZE);

    let (huge, object) = (sparse(8 << 30, &[]), crate::support::fixtures().join("before.co"));
    let decode = ["decode", object.to_str().unwrap(), "--dump", "FILE"];
    names(capped_on(&huge, &decode), limits::DUMP_TEXT);
    names(capped_on(&huge, &["plan", "@FILE"]), limits::SIGNATURE_SIZE);
    let repeated =
        format!("00000000 {0} {0}  |{1}|\n*\nffffff00\n", " 01".repeat(8), ".".repeat(16));
    names(capped(repeated, &decode), limits::SEGMENT_SIZE);
}
