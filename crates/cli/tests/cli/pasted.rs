//! Metadata pasted from `llvm-readelf`, from a test or from a diff.

use std::io::Read;

use serde_json::{Value, json};

use crate::corpus::each_file;
use crate::support::{fixtures, items, kernels, pipe, run};

fn notes(files: &[&str]) -> String {
    let mut readelf = testbed::tool("llvm-readelf");
    let output = readelf.arg("--notes").args(files).current_dir(fixtures()).output().unwrap();
    assert!(output.status.success(), "llvm-readelf failed on {files:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn show(text: &str) -> Value {
    pipe(&["show", "-", "--format", "json"], text).json()
}

/// What metadata says of each kernel. Names of arguments may come from elsewhere in a binary.
fn layouts(document: &Value) -> Vec<Value> {
    let layout = |kernel: &Value| {
        let keys = ["name", "kernarg_size", "kernarg_align", "args_listed", "gaps", "launch"];
        json!([keys.map(|key| &kernel[key]), fields(kernel)])
    };
    kernels(document).map(layout).collect()
}

fn fields(kernel: &Value) -> Value {
    let field = |arg: &Value| json!([arg["offset"], arg["size"], arg["value_kind"]]);
    items(kernel, "args").iter().map(field).collect()
}

#[track_caller]
fn assert_like_binary(text: &str, path: &str) {
    let (pasted, binary) = (show(text), run(&["show", path, "--format", "json"]).json());
    assert_eq!(layouts(&pasted), layouts(&binary), "{path}");
    for (pasted, binary) in kernels(&pasted).zip(kernels(&binary)) {
        if binary["from_debug_info"].is_null() && binary["openmp"].is_null() {
            assert_eq!(pasted["args"], binary["args"], "{path}");
        }
    }
}

#[test]
fn notes_of_every_bare_code_object_in_the_corpus_match_the_binary() {
    let mut checked = 0;
    let has_corpus = each_file(|_, path, _| {
        let mut head = [0; 20];
        std::fs::File::open(path).unwrap().read_exact(&mut head).unwrap();
        const EM_AMDGPU: [u8; 2] = [224, 0];
        if head.starts_with(b"\x7fELF") && head[18..] == EM_AMDGPU {
            assert_like_binary(&notes(&[path]), path);
            checked += 1;
        }
    });
    assert!(checked > 0 || !has_corpus);
}

#[test]
fn notes_match_the_binary_however_they_were_copied() {
    for file in ["mixed-v2.co", "mixed-v3.o", "mixed-v5.co", "two-notes.co"] {
        let text = notes(&[file]);
        for margin in ["", "> ", "2025-01-31T12:00:00.1234567Z ", "\x1b[0m\u{a0}\u{a0}"] {
            let lines: String = text.lines().map(|line| format!("{margin}{line}\r\n")).collect();
            assert_like_binary(&format!("```\n$ llvm-readelf --notes\n{lines}$ \n```\n"), file);
        }
        let checks = text.lines().map(|line| format!("; GCN-NEXT: {}\n", line.trim()));
        assert_like_binary(&checks.collect::<String>(), file);
    }
}

#[test]
fn each_file_of_the_notes_is_a_code_object() {
    let document = show(&notes(&["mixed-v2.co", "two-notes.co"]));
    let members: Vec<_> = items(&document, "code_objects").iter().map(|it| &it["member"]).collect();
    assert_eq!(members, ["mixed-v2.co", "two-notes.co"]);
}

const CHECKS: &str = "\
; RUN: llc < %s | FileCheck --check-prefixes=OLD %s
; OLD: - Name: ask
; OLD-NEXT: Args:
; OLD-NEXT: - Size: 28
; OLD-NEXT: Align: 4
; OLD-NEXT: ValueKind: ByValue
; OLD-NEXT: - Size: 8
; OLD-NEXT: Align: 8
; OLD-NOT: ValueKind: HiddenPrintfBuffer
; OLD-NEXT: ValueKind: HiddenGlobalOffsetX
// NEW: - .offset: 32
// NEW-NEXT: .size: 8
// NEW-NEXT: .value_kind: hidden_global_offset_y
// NEW-NEXT: - .offset: {{[0-9]+}}
// NEW-NEXT: .size: 8
// NEW-NEXT: .value_kind: hidden_global_offset_z
// NEW: .kernarg_segment_size: [[SIZE]]
// NEW: .name: tell
define amdgpu_kernel void @ask() {
";

#[test]
fn each_prefix_is_a_code_object_and_patterns_are_unknown() {
    let document = show(CHECKS);
    let [old, new] = kernels(&document).collect::<Vec<_>>()[..] else { panic!("{document}") };
    assert_eq!(fields(old), json!([[0, 28, "by_value"], [32, 8, "hidden_global_offset_x"]]));
    assert_eq!(fields(new), json!([[32, 8, "hidden_global_offset_y"]]));
    assert_eq!((&new["name"], &new["kernarg_size"]), (&json!("tell"), &Value::Null));
}

#[test]
fn what_a_fragment_leaves_out_is_no_finding_and_no_change() {
    let text = notes(&["hostcall-v4.o"]);
    let start = text.find("hidden_global_offset_x").unwrap();
    let fragment = text[start..].split_once('\n').unwrap().1;
    assert!(!pipe(&["check", "-"], fragment).ok().stdout.contains("implicit-misplaced"));
    let saved = format!("```json\n{}\n```\n", show(fragment));
    for form in [fragment, &saved, &pipe(&["link", "-"], fragment).ok().stdout] {
        assert_eq!(kernels(&show(form)).next().unwrap()["args_listed"], "some");
        pipe(&["diff", "hostcall-v4.o", "-", "--strict"], form).ok();
    }
}

#[test]
fn a_line_that_cannot_be_read_is_named() {
    let yaml =
        ".name: k\n.args:\n  - .offset: 0\n    .size: 4\n    .value_kind: by_value\n.kind: x";
    for (slip, line) in [(".size 4", "line 4"), (".size: 4x", "line 4"), (".sise: 4", "line 3")] {
        let shown = pipe(&["show", "-"], yaml.replace(".size: 4", slip));
        assert!(shown.stderr.contains(line), "{slip}: {}", shown.stderr);
    }
}

#[test]
fn a_diff_is_a_comparison() {
    let hunk = " ; HSA-LABEL: - Name: k\n ; HSA: KernargSegmentSize: 56\n\
                -; HSA: KernargSegmentAlign: 4\n+; HSA: KernargSegmentAlign: 8\n";
    for head in
        ["", "--- a/t.ll\n+++ b/t.ll\n@@ -1,3 +1,3 @@\n", "test/t.ll\n\ndefine void @k() {\n"]
    {
        let text = format!("{head}{hunk}");
        for form in [&text, &pipe(&["link", "-"], &text).ok().stdout] {
            let report = pipe(&["diff", "-"], form).ok().stdout;
            assert!(report.contains("alignment 4 → 8") && report.contains("1 change"), "{report}");
        }
    }
}

#[test]
fn a_hunk_that_cuts_a_kernel_shows_only_what_it_changes() {
    let hunk = "@@ -9,5 +9,5 @@\n   .value_kind: by_value\n-- .offset: 8\n+- .offset: 16\n   \
                .size: 8\n   .value_kind: global_buffer\n - .offset: 24\n";
    let report = pipe(&["diff", "-"], hunk);
    assert!(report.code == 1 && report.stdout.contains("1 change"), "{}", report.stdout);
    let v2 = "@@ -9,3 +9,3 @@\n - Size: 8\n   Align: 8\n\
              -  ValueKind: ByValue\n+  ValueKind: Pipe\n";
    pipe(&["diff", "-"], v2).refuses(&["line 4", "more context"]);
}

#[test]
fn a_fragment_is_not_packed_and_its_struct_warns() {
    let fragment =
        "; CHECK: - .offset: 8\n; CHECK-NEXT: .size: 4\n; CHECK-NEXT: .value_kind: by_value\n";
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("segment");
    let launch = ["--grid", "1", "--group", "1", "--arg", "u32:1", "-o", output.to_str().unwrap()];
    pipe(&[&["pack", "-"], &launch[..]].concat(), fragment).refuses(&["may leave arguments out"]);
    let exported = pipe(&["show", "-", "--format", "c"], fragment).ok();
    assert!(exported.stdout.contains("WARNING: The text may leave arguments out"));
}
