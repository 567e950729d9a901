//! Offsets past 4 GiB, in sparse files.

use std::path::Path;

use harness::build::{self, Elf, Member, Section, fields};
use serde_json::Value;

use super::sparse;
use crate::support::{Run, fixture, items, kernels, run};

/// Cut to 32 bits, it lies in zeros.
const FAR: u64 = (1 << 32) + (1 << 20);

/// With no cap: a search through gigabytes of zeros takes the time that the system needs for them.
fn on(input: impl AsRef<Path>, args: &[&str]) -> Run {
    run(&[args, &[input.as_ref().to_str().unwrap()]].concat())
}

/// Asserts that `input` holds just the kernels of `fixture`, and gives its first code object.
#[track_caller]
fn assert_holds(input: impl AsRef<Path>, fixture: &str) -> Value {
    let shown = on(input, &["show", "--format", "json"]);
    assert_eq!(shown.stderr, "");
    let (found, expected) = (shown.json(), run(&["show", fixture, "--format", "json"]).json());
    assert_eq!(kernels(&found).collect::<Vec<_>>(), kernels(&expected).collect::<Vec<_>>());
    items(&found, "code_objects")[0].clone()
}

fn ending_far(start: &[u8], end: &[u8]) -> tempfile::NamedTempFile {
    sparse(FAR + end.len() as u64, &[(0, start), (FAR, end)])
}

#[test]
fn a_bare_code_object_is_found_by_search_and_by_uri() {
    let object = fixture("padded.co");
    let file = ending_far(&[], &object);
    assert_eq!(assert_holds(&file, "padded.co")["offset"], FAR);
    let uri = format!("file://{}#offset={FAR}&size={}", file.path().display(), object.len());
    assert_holds(uri, "padded.co");
}

#[test]
fn a_host_section_is_found_and_its_damage_is_placed() {
    let bundle = [fixture("compressed.hsaco"), b"stray".into()].concat();
    let mut host = Elf::default();
    host.machine = 62;
    let section = host.add(".hip_fatbin", Section::PROGBITS, &[]);
    (section.offset, section.size) = (FAR, bundle.len() as u64);
    let listed = on(ending_far(&host.finish(), &bundle), &["list"]).ok();
    let stray = format!("at byte {}: the fat binary", FAR + bundle.len() as u64 - 5);
    assert!(listed.stdout.ends_with(" k\n") && listed.stderr.contains(&stray), "{}", listed.stderr);
}

#[test]
fn a_bundle_entry_is_found() {
    let object = fixture("padded.co");
    let file = ending_far(&build::bundle_table(&[[FAR, object.len() as u64]]), &object);
    assert_eq!(assert_holds(file, "padded.co")["offset"], FAR);
}

#[test]
fn a_note_is_found_far_inside_its_code_object() {
    let note = build::note("AMDGPU", 32, &build::metadata(1));
    let mut elf = Elf::default();
    let section = elf.add(".note", Section::NOTE, &[]);
    (section.offset, section.size) = (FAR, note.len() as u64);
    let listed = on(ending_far(&elf.finish(), &note), &["list"]).ok();
    assert!(listed.stdout.ends_with(" k\n"));
}

#[test]
fn a_zip64_member_is_found() {
    let near = build::zip(&[Member::new("k.co", &fixture("padded.co"))]);
    let (member, entry) = near[..near.len() - 22].split_at(near.len() - 22 - 50);
    // As APPNOTE 4.5.3 has it: the offset is all ones, and stands in an extra field.
    let mut entry = [entry, &fields(&[(1, 2), (8, 2), (FAR, 8)])].concat();
    entry[30] = 12;
    entry[42..46].fill(0xff);
    let (list_at, size) = (FAR + member.len() as u64, entry.len() as u64);
    let record =
        fields(&[(44, 8), (45, 2), (45, 2), (0, 8), (1, 8), (1, 8), (size, 8), (list_at, 8)]);
    let locator = fields(&[(0, 4), (list_at + size, 8), (1, 4)]);
    let end = [&[0; 4][..], &[0xff; 12], &[0; 2]].concat();
    let parts =
        [member, &entry, b"PK\x06\x06", &record, b"PK\x06\x07", &locator, b"PK\x05\x06", &end];
    let file = ending_far(b"PK\x03\x04", &parts.concat());
    assert_eq!(assert_holds(file, "padded.co")["member"], "k.co");
}
