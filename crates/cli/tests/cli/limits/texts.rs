//! Texts that would take many times their size to hold.

use kernarg_core::limits;

use super::{list, names};
use crate::support::{assembly, module};

const ARG: &str = "      - .offset: 0\n        .size: 4\n        .value_kind: by_value\n";

fn notes(kernels: usize, args: usize) -> String {
    let kernel = format!("  - .args:\n{}    .name: k\n", ARG.repeat(args));
    format!("amdhsa.kernels:\n{}", kernel.repeat(kernels))
}

#[test]
fn long_pasted_metadata_is_read_under_the_cap() {
    assert_eq!(list(notes(3000, 100)).ok().stdout.lines().count(), 3000);
}

#[test]
fn lines_that_say_nothing_take_no_memory() {
    let blank = "\n".repeat(12 << 20);
    for text in [notes(1, 1), assembly("gfx942", 4, &["k"])] {
        assert!(list(format!("{blank}{text}")).ok().stdout.ends_with(" k\n"));
    }
}

#[test]
fn each_limit_on_text_is_named() {
    let many = limits::TEXT_KERNELS.max as usize + 1;
    names(list(notes(many, 0)), limits::TEXT_KERNELS);
    names(list(module("gfx942", &"  - {.name: k}\n".repeat(many))), limits::TEXT_KERNELS);
    names(list(notes(60, 9000)), limits::TEXT_ARGUMENTS);
    let wide = format!("{}\n", "x".repeat(3 << 20));
    names(list(format!(".offset: {wide}").repeat(44)), limits::TEXT_METADATA);
    names(list(format!(".offset: {}", "x".repeat(5 << 20))), limits::TEXT_LINE);
    let tokens = format!("  - [[{}]]\n", "    a,a,a,a,\n".repeat(1 << 20));
    names(list(module("gfx942", &tokens)), limits::YAML_LOOKAHEAD);
    let prefixes: String = (0..2000).map(|n| format!("; P{n}: .offset: 0\n")).collect();
    names(list(prefixes), limits::PASTED_PREFIXES);
}

#[test]
fn a_diff_past_its_limit_is_called_that() {
    let context = " s_nop 0\n".repeat(1 << 20);
    let changed = assembly("gfx942", 4, &["k"]).replace('\n', "\n ").replace("\n   -", "\n+  -");
    let diff = format!("--- a/k.s\n+++ b/k.s\n@@ -1,9 +1,9 @@\n{context} {changed}");
    for command in ["list", "diff"] {
        names(super::capped(&diff, &[command, "FILE"]), limits::LINK_TEXT).refuses(&["is a diff"]);
    }
}
