//! Assembly text, as compilers write it and people save it.

use kernarg_core::Cause;

use crate::support::{fixture, fixture_text, kernels, read};

#[test]
fn text_gives_what_the_assembled_object_does() {
    for version in 2..=6 {
        let [text, object] =
            ["s", "co"].map(|form| kernels(&fixture(&format!("mixed-v{version}.{form}"))));
        assert_eq!(text, object, "v{version}");
    }
}

#[test]
fn how_the_text_was_saved_makes_no_difference() {
    for name in ["mixed-v2.s", "mixed-v5.s", "bundle.s", "preload-gfx942.s"] {
        let text = fixture_text(name);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let saved: [(&str, Vec<u8>); 7] = [
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("UTF-16 LE", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("UTF-16 BE", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("BOM", windows.into()),
            ("indented", text.replace('\n', "\n    ").into()),
            ("no-break spaces", text.replace(' ', "\u{a0}").into()),
            ("Latin-1 comment", [b"; caf\xe9\n", text.trim_end().as_bytes()].concat()),
        ];
        let clean = read(&text.as_bytes());
        assert!(!clean.listed().is_empty());
        for (how, bytes) in saved {
            assert_eq!(read(&bytes).listed(), clean.listed(), "{name}, {how}");
            assert_eq!(kernels(&bytes), kernels(text.as_bytes()), "{name}, {how}");
        }
    }
}

#[test]
fn two_outputs_pasted_together_keep_their_own_versions() {
    let text = ["mixed-v2.s", "mixed-v5.s", "mixed-v3.s", "mixed-v4.s", "mixed-v2.s"]
        .map(fixture_text)
        .concat();
    let versions: Vec<_> =
        read(&text.as_bytes()).objects.iter().map(|object| object.info.version).collect();
    assert_eq!(versions, [2, 5, 3, 4, 2].map(Some));
}

#[test]
fn a_fault_is_reported_by_its_line() {
    let text = fixture_text("mixed-v5.s");
    let line_of = |needle| text.lines().position(|line| line.contains(needle)).unwrap() + 1;
    let cases = [
        (
            text.replacen(".offset:         32", ".offset: 16+16", 1),
            line_of(".offset:         32"),
            "the metadata should have a whole number here",
        ),
        (
            text.replace(".end_amdgpu_metadata", ""),
            line_of(".amdgpu_metadata"),
            ".amdgpu_metadata has no .end_amdgpu_metadata, so the text is cut off. Copy all of it",
        ),
    ];
    for (text, line, message) in cases {
        let file = read(&text.as_bytes());
        assert_eq!(file.problems()[0].cause, Cause::Syntax { line, message: message.into() });
        assert_eq!(file.verdict, Err(format!("line {line}: {message}")));
    }
}
