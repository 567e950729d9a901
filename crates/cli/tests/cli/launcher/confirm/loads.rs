//! The check of what the kernel's own code loads.

use super::*;

const LOADS: usize = 4;

/// The JSON and the text for a kernel with 16 bytes of arguments, and this code.
fn confirmed(code: &str) -> (Value, String) {
    let code = with_code(code, &["user_sgpr_kernarg_segment_ptr 1"]);
    (document(&gfx942(), &code, "k"), confirm(&gfx942(), &code, &[]).stdout)
}

/// What `show` makes of the kernel's link, on one line.
fn linked(found: &Value) -> String {
    let link = found["kernels"][0]["link"].as_str().unwrap();
    run(&["show", link]).ok().stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_kernel_that_reads_past_its_segment_is_not_confirmed() {
    for (file, words) in [
        ("undeclared-arg.co", "the code loads bytes 32–39, but the segment has 16 bytes"),
        ("v5-read-in-v4.co", "hidden_hostcall_buffer (+80)"),
    ] {
        let found = document(&gfx942(), &fixtures().join(file), "k");
        assert_eq!(statuses(&found), ["passed", "passed", "skipped", "skipped", "failed"]);
        assert_eq!(found["checks"][LOADS]["check"], "loads");
        assert_eq!(found["confirmed"], false);
        assert!(message(&found, LOADS).contains(words), "{found}");
        let shown = linked(&found);
        for words in ["confirmation failed", "bytes that the layout lacks", "load-past-segment"] {
            assert!(shown.contains(words), "{shown}");
        }
    }
}

#[test]
fn a_load_that_no_field_claims_fails_even_where_no_probe_is_dispatched() {
    let file = tempfile::tempdir().unwrap();
    let file = file.path().join("k.o");
    let overlapping = ["{.offset: 0, .size: 8, .value_kind: by_value}"; 2].join(", ");
    let code = "s_load_dword s2, s[0:1], 16; s_load_dword s2, s[0:1], 24";
    crate::loads::assemble(&file, "gfx942", code, &overlapping, "");
    let found = document(&gfx942(), &file, "k");
    assert_eq!(statuses(&found)[1..], ["failed", "skipped", "skipped", "failed"]);
    let message = message(&found, LOADS);
    assert!(message.contains("bytes 16–19, which no field claims"), "{message}");
    assert!(message.ends_with("also lacks bytes 24–27"), "{message}");
}

#[test]
fn a_load_that_is_widened_over_the_end_passes_and_is_named() {
    let (found, text) = confirmed("s_load_dwordx4 s[4:7], s[0:1], 8");
    assert_eq!((statuses(&found)[LOADS], &found["confirmed"]), ("passed", &true.into()));
    assert!(message(&found, LOADS).contains("bytes 16–23, over the segment's end"), "{found}");
    assert!(text.contains("passed   loads") && !text.contains("in full"), "{text}");
    assert!(linked(&found).contains("The code's loads fit the layout."));
}

#[test]
fn loads_that_are_not_all_known_do_not_pass() {
    for code in ["v_mov_b32 v0, s0", "s_load_dword s4, s[0:1], 8\nv_mov_b32 v0, s0"] {
        let (found, text) = confirmed(code);
        assert_eq!((statuses(&found)[LOADS], &found["confirmed"]), ("skipped", &true.into()));
        assert!(message(&found, LOADS).contains("unknown"), "{found}");
        assert!(text.ends_with("The loads of 1 kernel could not be checked in full.\n"), "{text}");
        assert!(linked(&found).contains("fit the layout is unknown."));
    }
}

#[test]
fn a_load_past_the_segment_fails_though_the_rest_is_unknown() {
    let (found, text) = confirmed("s_load_dword s4, s[0:1], 16\nv_mov_b32 v0, s0");
    assert_eq!(statuses(&found)[LOADS], "failed");
    assert!(text.contains("\nFailed 1 of 1 kernel"), "{text}");
}
