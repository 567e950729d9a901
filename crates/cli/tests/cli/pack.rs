//! `kernarg pack`. Expected bytes are those of IEEE 754 and two's complement.

use crate::support::{Run, assembly, fixture, kernel, module, pipe, run};

/// The command's outcome, and the segment in hex if it wrote one.
fn pack(input: impl AsRef<[u8]>, options: &[&str]) -> (Run, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("segment");
    let outcome = pipe(&[&["pack", "-", "-o", file.to_str().unwrap()], options].concat(), input);
    (outcome, std::fs::read(file).ok().map(hex::encode))
}

fn pack_words(input: impl AsRef<[u8]>, options: &str) -> (Run, Option<String>) {
    pack(input, &Vec::from_iter(options.split_whitespace()))
}

fn pack_value(size: usize, value: &str) -> (Run, Option<String>) {
    pack(assembly("gfx900", size as u32, &["k"]), &["--grid=1", "--group=1", "--arg", value])
}

#[test]
fn every_type_of_value_has_its_bytes() {
    #[rustfmt::skip]
    let cases = [
        ("u8:255", "ff"), ("i8:-128", "80"), ("u16:0x1234", "3412"), ("i16:-0x2", "feff"),
        ("u32:1_000", "e8030000"), ("i32:+7", "07000000"), (" U32: 0XFF\r", "ff000000"),
        ("u64:18446744073709551615", "ffffffffffffffff"),
        ("i64:-9223372036854775808", "0000000000000080"),
        ("f16:1", "003c"), ("f16:65504", "ff7b"), ("f16:6e-8", "0100"), ("f16:-inf", "00fc"),
        ("bf16:-2.5", "20c0"), ("f32:0.1", "cdcccc3d"), ("f32:-0", "00000080"),
        ("f32:nan", "0000c07f"), ("f64:1.5", "000000000000f83f"),
        // On a tie, and just above it.
        ("f16:1.00048828125", "003c"), ("f16:1.0004882812501", "013c"),
        ("bf16:1.00390625", "803f"), ("bf16:1.0039062500001", "813f"),
        ("hex:01 0A_ff", "010aff"), ("null", "0000000000000000"),
        ("ptr:0x7f0000001000", "00100000007f0000"),
    ];
    for (value, bytes) in cases {
        let (outcome, segment) = pack_value(bytes.len() / 2, value);
        assert_eq!(segment.as_deref(), Some(bytes), "{value}: {}", outcome.stderr);
    }
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    #[rustfmt::skip]
    let cases = [
        (1, "u8:256", "0 to 255"), (1, "i8:0x80", "-128 to 127"), (4, "u32:-1", "out of range"),
        (8, "u64:99999999999999999999999999999999999999999", "out of range"),
        (2, "f16:65520", "out of range"), (4, "f32:1e39", "out of range"),
        (4, "u32:1.5", "whole number"), (4, "i32:-+1", "whole number"), (4, "u32", "whole number"),
        (4, "f32:2,5", "not a number"), (4, "7", "starts with its type"),
        (2, "hex:abc", "odd number"), (2, "hex:0x1234", "memory order"), (1, "hex:é", "hex digit"),
        (8, "u32:1", "has size 8"), (4, "null", "has size 4"), (3, "hex:00", "with 6 digits"),
    ];
    for (size, value, cause) in cases {
        let (outcome, segment) = pack_value(size, value);
        outcome.refuses(&[cause, "expected: k(by_value)"]);
        assert_eq!(segment, None);
    }
}

#[test]
fn the_grid_is_in_work_items_and_blocks_are_in_workgroups() {
    let fields = "{.offset: 0, .size: 4, .value_kind: hidden_block_count_x}, \
                  {.offset: 4, .size: 2, .value_kind: hidden_remainder_x}, \
                  {.offset: 6, .size: 2, .value_kind: hidden_grid_dims}";
    let source = module("gfx900", &kernel("k", 8, fields));
    let packed = |options| pack_words(&source, options).1.unwrap();
    assert_eq!(packed("--grid 100 --group 16"), "0600000004000100");
    assert_eq!(packed("--blocks 100 --group 16,1"), "6400000000000200");
    assert_eq!(packed("--grid 3,1,1 --group 16"), "0000000003000300");
    for (grid, cause) in [("1,024", "thousands"), ("8x8", "X,Y"), ("1,1,1,1", "1 to 3")] {
        pack_words(&source, &format!("--grid {grid} --group 1")).0.refuses(&[cause]);
    }
    pack_words(&source, "--group 1").0.refuses(&["--grid", "--blocks"]);
}

#[test]
fn a_field_that_overlaps_or_passes_the_end_is_refused() {
    let field = |offset| format!("{{.offset: {offset}, .size: 4, .value_kind: hidden_none}},");
    for (second, cause) in [(3, "overlaps"), (5, "passes the segment's end at 8")] {
        let source = module("gfx900", &kernel("k", 8, &(field(0) + &field(second))));
        pack_words(source, "--grid 1 --group 1").0.refuses(&[cause, "expected: k()"]);
    }
}

#[test]
fn a_link_and_saved_json_pack_as_their_binary_does() {
    let code = testbed::compile("local.cl", "gfx900", 5, &[]);
    let path = code.to_str().unwrap();
    let link = run(&["link", path]).ok().stdout;
    let saved = run(&["show", path, "--format", "json"]).ok().stdout;
    for input in [std::fs::read(path).unwrap(), link.into(), saved.into()] {
        let launch =
            |group| format!("--grid 64 --group {group} --arg null --arg lds:3 --arg lds:16");
        // The kernel's own LDS is 20 bytes, and a `uint4` is aligned to 16.
        let segment = pack_words(&input, &launch(64)).1.unwrap();
        assert_eq!(segment[16..32], *"1400000020000000");
        pack_words(&input, &launch(257)).0.refuses(&["maximum of 256"]);
    }
}

#[test]
fn the_kernels_demands_on_a_workgroup_are_kept() {
    let with = |key| module("gfx900", &format!("  - {{.name: k, {key}}}\n"));
    let required = with(".reqd_workgroup_size: [8, 2, 1]");
    pack_words(&required, "--grid 16 --group 8,2").0.ok();
    pack_words(&required, "--grid 16 --group 16").0.refuses(&["requires a workgroup of 8,2,1"]);
    let uniform = with(".uniform_work_group_size: 1");
    assert_eq!(pack_words(&uniform, "--grid 16 --group 8").0.ok().stderr, "");
    assert!(pack_words(&uniform, "--grid 17 --group 8").0.ok().stderr.contains("partial"));
}

#[test]
fn what_only_a_runtime_knows_is_named() {
    let slots = pack_words(fixture("every-field-v5.o"), "--grid 1 --group 1 --arg u8:1").0.ok();
    assert!(slots.stderr.contains("hostcall_buffer, heap_v1"), "{}", slots.stderr);
    let (buffer, segment) = pack_value(8, "out:4:unwritten");
    buffer.refuses(&["ptr:ADDRESS or null"]);
    assert_eq!(segment, None);
}
