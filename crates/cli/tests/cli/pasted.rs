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
#[ignore = "needs KERNARG_CORPUS"]
fn notes_of_every_bare_code_object_in_the_corpus_match_the_binary() {
    let mut checked = 0;
    each_file(|_, path, _| {
        let mut head = [0; 20];
        std::fs::File::open(path).unwrap().read_exact(&mut head).unwrap();
        const EM_AMDGPU: [u8; 2] = [224, 0];
        if head.starts_with(b"\x7fELF") && head[18..] == EM_AMDGPU {
            assert_like_binary(&notes(&[path]), path);
            checked += 1;
        }
    });
    assert!(checked > 0);
}

/// As `gh run view --log`, GitLab, Buildkite and `docker build` print a line.
const LOG_MARGINS: [&str; 6] = [
    "build (gfx942)\tRun tests\t2025-01-31T12:00:00.1234567Z ",
    "2025-01-31T12:00:00.123456Z 01O ",
    "\x1b_bk;t=1738324800123\x07",
    "[2025-01-31T12:00:00Z] ",
    "#12 3.456 ",
    "build\tImage\t2025-01-31T12:00:00.1234567Z #7 123.4 ",
];

#[test]
fn each_kind_of_text_reads_the_same_from_a_log() {
    let saved = run(&["show", "mixed-v5.co", "--format", "json"]).ok().stdout;
    let assembly = std::fs::read_to_string(fixtures().join("preload-gfx942.s")).unwrap();
    for text in [notes(&["mixed-v2.co"]), notes(&["mixed-v5.co"]), assembly, saved] {
        for margin in LOG_MARGINS {
            let lines = ["+ make", &text, "done"].join("\n");
            let log: String = lines.lines().map(|line| format!("{margin}{line}\n")).collect();
            assert_eq!(show(&log), show(&text), "{margin}");
        }
    }
}

#[test]
fn a_line_that_gitlab_got_in_two_pieces_is_one_line() {
    let split = |line: &str| {
        let (start, end) = line.split_at(line.len().saturating_sub(1));
        format!("2025-01-31T12:00:00.123456Z 01O {start}\n2025-01-31T12:00:00.123457Z 01O+{end}\n")
    };
    assert_like_binary(
        &notes(&["mixed-v5.co"]).lines().map(split).collect::<String>(),
        "mixed-v5.co",
    );
}

#[test]
fn readobj_adds_no_kernel_of_its_own() {
    for file in ["mixed-v2.co", "mixed-v3.o", "mixed-v5.co", "two-notes.co"] {
        for option in ["--notes", "--all"] {
            let mut readobj = testbed::tool("llvm-readobj");
            let output = readobj.args([option, file]).current_dir(fixtures()).output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            assert_like_binary(&text, file);
            assert_like_binary(&text[text.rfind("Name: .note").unwrap()..], file);
        }
    }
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

#[test]
fn an_argument_past_a_fragments_segment_is_new() {
    let fragment = |count: u32| {
        let arg = |place| format!("{{.offset: {}, .size: 4, .value_kind: by_value}}", 4 * place);
        let args = Vec::from_iter((0..count).map(arg)).join(",");
        format!(
            "amdhsa.kernels:\n  - {{.name: k, .kernarg_segment_size: {}, .args: [{args}]}}\n",
            4 * count
        )
    };
    let folder =
        crate::support::folder_of(&[("3", fragment(3).as_bytes()), ("4", fragment(4).as_bytes())]);
    for (sides, change) in [("3 4", "added at 12"), ("4 3", "removed from 12")] {
        let text = crate::support::shell(folder.path(), &format!("kernarg diff {sides}")).stdout;
        assert!(text.starts_with("breaking") && text.contains(change), "{text}");
    }
}
