//! Confirmations that must fail, and say where.

use super::*;
use crate::support::assert_80_columns;

/// The field, offset, size and SGPR of a check's only mismatch, whose bytes must be inverted.
fn inverted(check: &Value) -> (&str, u64, u64, Option<u64>) {
    let [run] = items(check, "mismatches") else { panic!("not one mismatch: {check}") };
    let number = |key: &str| u64::from_str_radix(run[key].as_str().unwrap(), 16).unwrap();
    let (offset, size) = (run["offset"].as_u64().unwrap(), run["size"].as_u64().unwrap());
    assert_eq!(number("sent") ^ number("found"), (1 << (8 * size)) - 1);
    (run["field"].as_str().unwrap(), offset, size, run["sgpr"].as_u64())
}

#[test]
fn a_corrupt_byte_is_named_with_its_field() {
    for target in ["gfx900", "gfx942"] {
        let code = compile("unrun.hip", target, 5, &[]);
        for (offset, field) in [(0, "arg0"), (3, "padding"), (15, "arg1"), (23, "arg3")] {
            let device = Device::emulated(target).switch("CORRUPT_BYTE", offset.to_string());
            let found = document(&device, &code, "plain");
            assert_eq!(statuses(&found), ["passed", "failed", "skipped", "skipped", "passed"]);
            assert_eq!(inverted(&found["checks"][1]), (field, offset, 1, None));
        }
    }
}

#[test]
fn the_last_byte_of_a_large_segment_is_read() {
    let device = gfx942().switch("CORRUPT_BYTE", "8199");
    let run = confirm(&device, &fixtures().join("big.co"), &[]);
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains(", byte 8199: sent "), "{}", run.stdout);
    let lines = run.stdout.lines().filter(|line| !line.contains("#k1."));
    assert_80_columns(&lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_corrupt_sgpr_is_named_with_its_bytes() {
    let found = document(&gfx942().switch("CORRUPT_SGPR", "5"), &preloading(), "plain");
    assert_eq!(statuses(&found), ["passed", "passed", "failed", "skipped", "passed"]);
    assert_eq!(inverted(&found["checks"][2]), ("arg1", 12, 4, Some(5)));
    assert!(message(&found, 2).contains("arg1, bytes 12–15: sent "));
}

#[test]
fn a_corrupt_hostcall_pointer_is_not_followed() {
    // The block starts at 16, and has the slot at 80.
    let found = document(&gfx942().switch("CORRUPT_BYTE", "101"), &preloading(), "prints");
    assert_eq!(statuses(&found), ["passed", "failed", "passed", "failed", "skipped"]);
    assert!(inverted(&found["checks"][1]).0.ends_with("hostcall_buffer"));
    assert!(message(&found, 3).contains("offset 96 arrives damaged"));
}

#[test]
fn hostcall_fails_without_atomics() {
    let device = Device::emulated("gfx900").switch("ATOMICS", "off");
    let found = document(&device, &compile("unrun.hip", "gfx900", 5, &[]), "prints");
    assert_eq!(statuses(&found), ["passed", "passed", "skipped", "failed", "skipped"]);
    assert!(message(&found, 3).contains("PCIe atomics"));
}

#[test]
fn metadata_that_the_descriptor_belies_fails() {
    for (file, check, words) in [
        ("descriptor-size.co", 0, "segment 16 (the metadata says 24)"),
        ("overlap.co", 1, "overlaps"),
        ("wrong-symbol.co", 1, "descriptor is missing"),
    ] {
        let found = document(&gfx942(), &fixtures().join(file), "k");
        assert_eq!(statuses(&found)[check], "failed", "{file}");
        assert!(message(&found, check).contains(words), "{found}");
    }
}

#[test]
fn bad_input_exits_2_and_a_missing_device_3() {
    let (absent, code) = (gfx942().switch("DRIVER", "missing"), fixtures().join("big.co"));
    confirm(&absent, &fixtures().join("mixed-v5.s"), &[]).refuses(&["assembly"]);
    confirm(&absent, &code, &["-k", "nobody"]).refuses(&["nobody"]);
    confirm(&absent, &code, &[]).fails(&["/dev/kfd"]);
    confirm(&Device::emulated("gfx900"), &code, &[]).fails(&["no code object fits"]);
    confirm(&gfx942().switch("QUEUE_ERROR", "instruction"), &code, &[]).fails(&["INSTRUCTION"]);
}
