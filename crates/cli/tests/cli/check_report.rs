//! How findings are printed, and what fails a check.

use kernarg_core::check::Code;

use crate::check::document;
use crate::support::{assembly, assert_80_columns, command, items, kernel, module, pipe, run};

#[test]
fn flags_decide_what_fails() {
    let code = |args: &str| run(&args.split(' ').collect::<Vec<_>>()).code;
    assert_eq!(code("check big.co"), 0);
    assert_eq!(code("check big.co --deny warnings"), 1);
    assert_eq!(code("check padded.co --deny warnings"), 0);
    assert_eq!(code("check big.co overlap.co --deny warnings --allow over-budget"), 1);
    assert_eq!(code("check --allow over-budget,overlap big.co overlap.co --deny warnings"), 0);
    run(&["check", "big.co", "--allow", "overlapp"]).refuses(&["overlap"]);
    run(&["check", "fill.ptx", "--format", "json"]).refuses(&["NVIDIA"]);
}

#[test]
fn an_unreadable_input_does_not_hide_the_others() {
    let checked = run(&["check", "overlap.co", "absent.co", "big.co", "--format", "json"]);
    assert!(checked.code == 2 && checked.stderr.contains("absent.co"), "{}", checked.stderr);
    let found = document(&checked);
    let inputs: Vec<_> = items(&found, "findings").iter().map(|found| &found["input"]).collect();
    assert_eq!(inputs, ["overlap.co", "big.co"]);
}

#[test]
fn a_closed_pipe_does_not_pass_the_gate() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["check", "big.co", "overlap.co"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
fn repeats_across_targets_and_instances_are_one_entry() {
    let names = ["_Z4scanIiEvv", "_Z4scanIfEvv", "a", "b", "c", "d"];
    let targets = ["gfx900", "gfx906", "gfx90a", "gfx942"];
    let library = targets.map(|target| assembly(target, 5000, &names)).concat();
    let text = pipe(&["check", "-"], &library).ok().stdout;
    assert_eq!(text.matches("warning[over-budget]").count(), 1, "{text}");
    for words in ["scan (2 instances)", "and 2 more kernels", "for 4 targets: gfx900, gfx906"] {
        assert!(text.contains(words), "{text}");
    }
    assert!(text.ends_with("24 kernels in 4 code objects: 0 errors, 24 warnings, 0 notes.\n"));
    assert_80_columns(&text);
    let json = pipe(&["check", "-", "--format", "json"], library).json();
    assert_eq!(items(&json, "findings").len(), 24);
}

#[test]
fn notes_are_counted_unless_asked_for() {
    for format in ["text", "markdown"] {
        let brief = run(&["check", "padded.co", "--format", format]).ok().stdout;
        assert!(brief.contains("1 kernel: another order") && !brief.contains("12"), "{brief}");
        let full = run(&["check", "padded.co", "--format", format, "--notes"]).ok().stdout;
        // 39 bytes of arguments take 40, not 52.
        assert!(full.contains("save 12 bytes"), "{full}");
    }
}

#[test]
fn show_prints_findings() {
    for format in ["text", "markdown"] {
        let shown = run(&["show", "descriptor-size.co", "--format", format]).ok().stdout;
        assert!(shown.contains("says 16 bytes, the metadata 24"), "{shown}");
    }
}

#[test]
fn names_in_findings_stay_text() {
    let arg = "{.name: \"<b>\\e[2J\", .offset: 0, .size: 8, .value_kind: by_value}";
    let text = module("gfx942", &kernel("k\\e[2J", 4, arg));
    let print = |format| {
        let mut check = command(&["check", "-", "--format", format]);
        crate::support::finish(check.env("CLICOLOR_FORCE", "1"), text.as_bytes()).stdout
    };
    let (terminal, markdown) = (print("text"), print("markdown"));
    assert!(terminal.contains("<b>\\u{1b}[2J") && !terminal.contains("\u{1b}[2J"), "{terminal}");
    assert!(markdown.contains("\\<b\\>") && !markdown.contains('\u{1b}'), "{markdown}");
}

#[test]
fn list_keeps_the_kernels_that_declare_hostcall() {
    assert_eq!(run(&["list", "empty-O0.co", "--needs", "hostcall"]).ok().stdout.lines().count(), 1);
    let none = run(&["list", "empty-O2.co", "--needs", "hostcall"]).ok();
    assert!(none.stdout.is_empty() && none.stderr.contains("no kernel declares hostcall"));
}

#[test]
fn the_manual_has_every_code() {
    let manual = include_str!("../../../../docs/checks.md");
    for code in Code::all() {
        assert!(manual.contains(&format!("| `{}` |", code.name())), "{}", code.name());
    }
}
