//! What a kernel's code loads, and the findings that follow from it.

mod assembled;
mod corpus;
mod disassembly;
mod gfx1250;
mod opcodes;

use serde_json::Value;

use crate::support::{items, run};
pub use assembled::assemble;

/// The code and the message of the one finding about loads.
fn finding(input: &str) -> (String, String) {
    let checked = run(&["check", input, "--format", "json"]);
    let checked: Value = serde_json::from_str(&checked.stdout).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let all = items(&checked, "findings").iter();
    let all = all.map(|found| (text(&found["code"]), text(&found["message"])));
    let of_loads: Vec<_> = all.filter(|(code, _)| code.starts_with("load-")).collect();
    let [only] = of_loads.try_into().unwrap();
    only
}

#[test]
fn loads_past_the_segment_are_found_in_a_binary_and_in_its_link() {
    for (file, words) in
        [("undeclared-arg.co", "bytes 32–"), ("v5-read-in-v4.co", "hidden_hostcall_buffer (+80)")]
    {
        let (code, message) = finding(file);
        assert!(code == "load-past-segment" && message.contains(words), "{message}");
        assert_eq!(finding(run(&["link", file]).ok().stdout.trim()), (code, message));
    }
}

#[test]
fn a_load_of_the_hostcall_slot_is_held_against_what_is_listed_there() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("k.o");
    for (listed, expected) in
        [("hidden_none", "load-undeclared"), ("hidden_printf_buffer", "load-shared-slot")]
    {
        let args = [(0, "by_value"), (8, "hidden_global_offset_x"), (32, listed)]
            .map(|(offset, kind)| format!("{{.offset: {offset}, .size: 8, .value_kind: {kind}}}"));
        let code = "s_load_dwordx2 s[2:3], s[0:1], 32";
        assemble(&file, "gfx900", code, &args.join(", "), "");
        let (code, message) = finding(file.to_str().unwrap());
        assert_eq!(code, expected);
        assert!(message.contains(listed) && message.contains("hidden_hostcall_buffer"));
    }
}

#[test]
fn loads_are_shown_but_are_in_json_only_on_request() {
    // Its only load is `s_load_dwordx2 s[2:3], s[0:1], 0`.
    let show = |format| run(&["show", "descriptor-size.co", "--format", format]).ok().stdout;
    assert!(show("text").contains("The code loads bytes 0–7, and no others."));
    assert!(show("svg").contains(r#"data-loaded-offset="0" data-loaded-size="8""#));
    assert!(!show("json").contains("loads"));
}

#[test]
fn targets_whose_loads_differ_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    for (processor, offset) in [("gfx900", 0), ("gfx942", 128), ("gfx1030", 4)] {
        let file = folder.path().join(format!("{processor}.o"));
        assemble(
            &file,
            processor,
            &format!("s_load_dword s2, s[0:1], {offset}"),
            "{.offset: 0, .size: 64, .value_kind: by_value}",
            "",
        );
        std::fs::remove_file(file.with_extension("s")).unwrap();
    }
    let show =
        |format| run(&["show", folder.path().to_str().unwrap(), "--format", format]).ok().stdout;
    let comment = show("markdown");
    assert_eq!(
        (comment.matches("### Kernarg").count(), comment.matches("load-past-segment").count()),
        (3, 1)
    );
    let text = show("text");
    assert!(
        text.contains("For gfx900: The code loads bytes 0–3,")
            && text.contains("For gfx1030: The code loads bytes 4–7,"),
        "{text}"
    );
}
