//! Input that gives no layout, or not all of them.

use crate::support::{assembly, fixture, items, pipe, run};

#[test]
fn a_refusal_names_the_file_and_the_cause_in_every_format() {
    let causes = [
        ("missing.co", "no such file"),
        ("../src/fill.cl", "no AMDGPU code"),
        ("fill.bc", "bitcode"),
        ("fill.spv", "SPIR-V"),
        ("amdpal.o", "PAL"),
        ("mesa3d.o", "Mesa"),
        ("nvidia-host.o", "NVIDIA"),
        ("kpack-host.o", "kpack archive"),
    ];
    for (file, cause) in causes {
        run(&["list", file]).refuses(&[file, cause]);
        for format in ["text", "json", "metadata"] {
            run(&["show", file, "--format", format]).refuses(&[file, cause]);
        }
    }
}

#[test]
fn empty_and_cut_off_files_say_so() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    run(&["show", empty.path().to_str().unwrap()]).refuses(&["empty"]);
    pipe(&["show", "-"], "").refuses(&["standard input", "empty"]);
    for name in ["before.co", "compressed.hsaco"] {
        pipe(&["show", "-", "--format", "json"], &fixture(name)[..200]).refuses(&["cut off"]);
    }
}

#[test]
fn bad_usage_exits_with_2() {
    run(&[]).refuses(&["Usage"]);
    run(&["show"]).refuses(&["INPUT"]);
    run(&["show", "before.co", "--format", "xml"]).refuses(&["json"]);
    run(&["show", "before.co", "-k", " "]).refuses(&["empty"]);
}

/// A bundle whose stream is destroyed, then an intact one.
fn half_damaged() -> Vec<u8> {
    let mut bytes = fixture("two-bundles.bin");
    bytes[60..200].fill(0xff);
    bytes
}

#[test]
fn a_damaged_part_is_reported_and_hides_nothing_else() {
    let shown = pipe(&["show", "-", "--format", "json"], half_damaged());
    assert!(shown.stderr.starts_with("warning: standard input: code object 0"), "{}", shown.stderr);
    let document = shown.json();
    let [damaged, intact] = items(&document, "code_objects") else { panic!("{document}") };
    assert_eq!(damaged["damaged"], true);
    assert!(damaged["problem"].as_str().unwrap().contains("at byte"));
    assert!(intact["damaged"].is_null() && intact["problem"].is_null());
    assert_eq!(intact["kernels"][0]["kernarg_size"], 8200);
}

#[test]
fn damage_that_may_hide_a_match_is_reported_under_any_selection() {
    for option in [["-k", "k"], ["--target", "gfx942"]] {
        let listed = pipe(&["list", "-", option[0], option[1]], half_damaged()).ok();
        assert_eq!(listed.stdout.lines().count(), 1);
        assert!(listed.stderr.contains("warning"), "{option:?}");
    }
    pipe(&["list", "-", "-k", "lost"], half_damaged()).refuses(&["warning", "nearest"]);
    pipe(&["list", "-", "--object", "0"], half_damaged()).refuses(&["at byte"]);
}

#[test]
fn a_damaged_object_keeps_its_readable_kernels() {
    let text = assembly("gfx942", 4, &["", "kept"]);
    let listed = pipe(&["list", "-"], &text).ok();
    assert!(listed.stdout.ends_with(" kept\n") && listed.stderr.contains("no name"));
    assert!(pipe(&["show", "-", "--format", "metadata"], &text).ok().stdout.contains(" kept\n"));
    pipe(&["list", "-", "-k", "other"], &text).refuses(&["no name", "nearest are:\n  kept"]);
}

#[test]
fn an_object_with_no_metadata_is_not_damaged() {
    let mut bytes = fixture("before.co");
    let owner = bytes.windows(7).position(|window| window == b"AMDGPU\0").unwrap();
    bytes[owner..owner + 6].copy_from_slice(b"VENDOR");
    let document = pipe(&["show", "-", "--format", "json"], bytes).json();
    let object = &document["code_objects"][0];
    assert!(object["problem"].as_str().unwrap().contains("no kernel metadata"));
    assert!(object["damaged"].is_null());
}
