//! Text from a file never acts on the terminal.

use crate::support::{assert_80_columns, kernel, kernels, module, pipe};

const IN_YAML: &str = r"a\e[2J\a\r\n\x9b\x7f\u202e\u2066z";
const NAME: &str = "a\x1b[2J\x07\r\n\u{9b}\x7f\u{202e}\u{2066}z";

fn file(name: &str) -> String {
    let arg = |offset, kind| {
        format!(
            r#"{{.offset: {offset}, .size: 1, .name: "{name}", .type_name: "{name}", "{name}": 1, .value_kind: "{kind}{name}"}}"#
        )
    };
    module("gfx942\x1b[2J\u{202e}", &kernel(name, 8, &[arg(0, ""), arg(1, "hidden_")].join(", ")))
}

#[test]
fn no_format_or_message_passes_a_control_character_on() {
    let commands: [&[&str]; 6] = [
        &["list", "-"],
        &["show", "-"],
        &["show", "-", "--format", "json"],
        &["show", "-", "--format", "metadata"],
        &["show", "-", "-k", "missing"],
        &["show", "-", "--target", "gfx900"],
    ];
    for args in commands {
        let run = pipe(args, file(IN_YAML));
        let printed = run.stdout + &run.stderr;
        // A stream that strips colours would hide an escape sequence; it must be spelled out.
        assert!(printed.contains("[2J"), "{args:?}: {printed}");
        assert!(printed.contains("202e"), "{args:?}: {printed}");
        let acts = |c: char| c != '\n' && c.is_control() || matches!(c, '\u{202e}' | '\u{2066}');
        assert!(!printed.contains(acts), "{args:?}: {printed:?}");
    }
    assert_eq!(pipe(&["list", "-"], file(IN_YAML)).stdout.lines().count(), 1);
}

#[test]
fn a_demangled_name_is_spelled_out_each_time_that_it_is_listed() {
    // Rust's mangling can spell any character.
    let kernels = kernel("_ZN9a$u202e$b17h0123456789abcdefE", 0, "").repeat(2);
    let listed = pipe(&["list", "-"], module("gfx942", &kernels)).ok().stdout;
    assert_eq!(listed.matches(r"  a\u{202e}b").count(), 2, "{listed}");
}

#[test]
fn json_keeps_the_name_exactly() {
    let document = pipe(&["show", "-", "--format", "json"], file(IN_YAML)).json();
    assert_eq!(kernels(&document).next().unwrap()["name"], NAME);
}

#[test]
fn json_escapes_a_quote_wherever_it_stands() {
    let name = |length, at| format!("{}\"{}", "x".repeat(at), "x".repeat(length - at - 1));
    let lengths = [7, 8, 13, 31, 32, 45, 64, 100].into_iter();
    let names: Vec<_> =
        lengths.flat_map(|length| (0..length).map(move |at| name(length, at))).collect();
    let listed: String = names.iter().map(|it| kernel(&it.replace('"', "\\\""), 0, "")).collect();
    let document = pipe(&["show", "-", "--format", "json"], module("gfx942", &listed)).json();
    assert_eq!(
        kernels(&document).map(|it| &it["name"]).collect::<Vec<_>>(),
        Vec::from_iter(&names)
    );
}

#[test]
fn long_and_wide_names_keep_to_80_columns() {
    for name in [IN_YAML.into(), "x".repeat(1006), "行列積".repeat(100), "e\u{301} ".repeat(90)]
    {
        assert_80_columns(&pipe(&["show", "-"], file(&name)).ok().stdout);
    }
}
