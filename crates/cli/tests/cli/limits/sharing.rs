//! Entries that all point at the same bytes, so that a small file asks for endless work.

use harness::build::{self, Elf, Member, Section, fields};
use kernarg_core::limits;

use super::{capped, list, names, show};
use crate::support::{kernels, module};

const MANY: usize = 60_000;

fn object(kernels: usize) -> Vec<u8> {
    Elf::with_metadata(&build::metadata(kernels)).finish()
}

fn checked(file: impl AsRef<[u8]>) -> crate::support::Run {
    capped(file, &["check", "FILE", "--format", "json"])
}

#[test]
fn entries_of_a_container_do_not_repeat_one_code_object() {
    let (object, size) = (object(2000), object(2000).len() as u64);
    let listed = list(build::bundle(&object, 1000)).ok();
    assert!(listed.stdout.lines().count() <= 2000 && listed.stderr.contains("overlaps another"));

    let member = Member { listed: MANY, ..Member::new("a", &object) };
    list(build::zip(&[member])).refuses(&["overlap"]);
    let frames = [build::zstd_zeros(&object, 0)];
    names(list(build::kpack(&frames, &vec![[0, size]; MANY])), limits::SEARCH);
}

#[test]
fn headers_that_share_one_table_do_not_each_have_it_read() {
    let table_at = 64 * MANY as u64;
    let header = |index: u64| {
        let mut header = Elf::default().finish()[..64].to_vec();
        header[40..48].copy_from_slice(&(table_at - 64 * index).to_le_bytes());
        header[60..62].fill(0xff);
        header
    };
    let headers: Vec<u8> = (0..MANY as u64).flat_map(header).collect();
    names(checked([headers, vec![0xff; 64 << 16]].concat()), limits::SEARCH);

    // Each is one raw block of the same frame, which never ends.
    let frame = [&b"\x28\xb5\x2f\xfd\x00\x38"[..], &fields(&[(26 << 3, 3)])].concat();
    names(checked(build::compressed(1, &frame, 1).repeat(MANY)), limits::SEARCH);
}

#[test]
fn note_sections_and_segments_do_not_repeat_one_note() {
    let mut sections = Elf::with_metadata(&build::metadata(2000));
    let note = sections.sections.pop().unwrap();
    sections.sections.extend(vec![note; MANY]);
    list(sections.finish()).refuses(&["overlap"]);

    let mut segments = Elf::with_metadata(&build::metadata(2000));
    segments.sections.pop();
    segments.segments = vec![[4, note.offset, note.size]; 256];
    list(segments.finish()).refuses(&["overlap"]);
}

#[test]
fn notes_of_the_first_version_do_not_each_search_the_rest() {
    let notes = build::note("AMD", 1, &fields(&[(1, 8)])).repeat(4 * MANY);
    let mut elf = Elf::default();
    elf.add(".note", Section::NOTE, &[notes, build::note("x", 0, b"Kernels:")].concat());
    assert!(list(elf.finish()).ok().stderr.contains("no kernel metadata"));
}

#[test]
fn symbols_that_share_one_long_name_do_not_each_have_it_read() {
    let name = "k".repeat(1 << 20);
    let kernel = build::map([(".name", "k".into()), (".symbol", name.as_str().into())]);
    let metadata = build::map([("amdhsa.kernels", vec![kernel].into())]);
    let mut elf = Elf::with_metadata(&build::msgpack(&metadata));
    elf.add_symbols(&build::symbol(1, 2, 0, 0).repeat(4 * MANY), format!("{name}\0").as_bytes());
    assert_eq!(kernels(&show(elf.finish()).json()).count(), 1);
}

#[test]
fn kernels_that_share_their_code_do_not_each_have_it_followed() {
    let mut text = vec![0; 64];
    (text[16], text[56]) = (64, 8);
    let s_nop = 0xbf80_0000u32.to_le_bytes();
    text.extend(s_nop.repeat(1 << 17));
    let mut elf = Elf::with_metadata(&build::metadata(5000));
    elf.add(".text", Section::PROGBITS, &text);
    let symbols = [build::symbol(0, 3, 0, 64), build::symbol(5, 3, 64, 4 << 17)];
    elf.add_symbols(&symbols.concat(), b"k.kd\0k\0");
    assert!(checked(elf.finish()).code < 2);
}

/// The parameter of `k` is a struct with 8¹² members that take no room.
fn endless_debug_info(kernels: usize) -> Vec<u8> {
    // A unit, a function with a name, a parameter with a type, a struct with a size, a member.
    let abbreviations = b"\x01\x11\x01\0\0\x02\x2e\x01\x03\x08\0\0\x03\x05\0\x49\x11\0\0\
                          \x04\x13\x01\x0b\x0b\0\0\x05\x0d\0\x49\x11\0\0\0";
    // Each struct has 8 members of the next.
    let mut entries = b"\x04\0\0\0\0\0\x08\x01\x02k\0\x03\x12\0".to_vec();
    for level in 0..12 {
        let next = 18 + 19 * (level + 1);
        entries.extend([&[4, 8][..], &[5, next].repeat(8), &[0]].concat());
    }
    entries.extend([4, 0, 0, 0]);
    let info = [fields(&[(entries.len() as u64, 4)]), entries].concat();
    let mut elf = Elf::with_metadata(&build::metadata(kernels));
    elf.add(".debug_info", Section::PROGBITS, &info);
    elf.add(".debug_abbrev", Section::PROGBITS, abbreviations);
    elf.finish()
}

#[test]
fn debug_types_that_share_their_members_are_given_up_on() {
    assert_eq!(kernels(&show(endless_debug_info(1000)).json()).count(), 1000);
    assert_eq!(kernels(&show(endless_debug_info(1).repeat(300)).json()).count(), 300);
}

#[test]
fn one_long_name_is_not_copied_for_every_member() {
    let table = format!("{:<48}{:<10}`\n{}/\n", "//", (1 << 20) + 2, "a".repeat(1 << 20));
    let members = format!("{:<48}{:<10}`\n", "/0", 0).repeat(MANY);
    names(list(format!("!<arch>\n{table}{members}")), limits::SEARCH);

    for length in [65_000, 4096] {
        let member = Member::new(&"a".repeat(length), &object(1).repeat(2 * MANY));
        // None of these kernels is listed, which would print the name 60,000 times.
        let listed = capped(build::zip(&[member]), &["list", "FILE", "--needs", "hostcall"]);
        names(listed, limits::EXPANSION);
    }

    let notes = "Displaying notes found\n.kernarg_segment_size: 8\n".repeat(2000);
    let listed = list(format!("File: {}\n{notes}", "a".repeat(1 << 20))).ok();
    assert_eq!(listed.stdout.lines().count(), 2000);
}

#[test]
fn one_side_file_is_not_read_for_every_member() {
    let side = Member::new("k.ttir", &vec![b'x'; 16 << 20]);
    let members = [vec![side], vec![Member::new("k.hsaco", &object(1)); 500]].concat();
    names(list(build::zip(&members)), limits::EXPANSION);
}

#[test]
fn a_macro_for_a_long_word_counts_by_its_length() {
    let (word, uses) = ("t".repeat(1 << 20), "T a, ".repeat(16_000));
    let text = format!("typedef int {word};\n#define T {word}\nvoid k({uses}T b);");
    names(capped(text, &["plan", "@FILE"]), limits::SIGNATURE_TOKENS);
}

#[test]
fn a_long_line_is_read_once() {
    let line = format!("{}x{}\n", " ".repeat(1 << 19), "#".repeat(1 << 19));
    let listed = list(line + &module("gfx942", "  - {.name: k}\n")).ok();
    assert!(listed.stdout.ends_with(" k\n"));
}
