//! `kernarg list` as JSON and CSV, and sorted.

use serde_json::json;

use crate::support::{items, kernel, module, pipe};

/// By C's rules, `loose` has 7 + 7 bytes of padding, and would fit 24 bytes, not 32.
fn library() -> String {
    let arg = |offset, size| {
        let kind = if size == 8 { "global_buffer" } else { "by_value" };
        format!("{{.offset: {offset}, .size: {size}, .value_kind: {kind}}}")
    };
    let args = |fields: &[(u32, u32)]| {
        Vec::from_iter(fields.iter().map(|&(offset, size)| arg(offset, size))).join(",")
    };
    let kernels = [
        kernel("_Z5tightPfS_", 16, &args(&[(0, 8), (8, 8)])),
        kernel("loose", 32, &args(&[(0, 1), (8, 8), (16, 1), (24, 8)])),
        kernel("big", 64, &args(&[(0, 64)])),
    ];
    module("gfx942", &kernels.concat())
}

fn list(options: &[&str], input: String) -> crate::support::Run {
    pipe(&[&["list", "-"], options].concat(), input).ok()
}

#[test]
fn json_has_padding_and_what_reordering_saves() {
    let document = list(&["--format=json"], library()).json();
    let cells = |row: &serde_json::Value| {
        ["demangled", "kernarg_size", "arguments", "padding", "reordering_saves"]
            .map(|key| row[key].clone())
    };
    assert_eq!(
        json!(Vec::from_iter(items(&document, "kernels").iter().map(cells))),
        json!([
            ["tight(float*, float*)", 16, 2, 0, 0],
            ["loose", 32, 4, 14, 12],
            ["big", 64, 1, 0, 0]
        ])
    );
    let none = list(&["--format=json", "--needs=hostcall"], library()).json();
    assert_eq!(none["kernels"], json!([]));
}

#[test]
fn each_order_holds_in_each_format() {
    for (order, names) in [
        ("size", ["big", "loose", "tight"]),
        ("padding", ["loose", "tight", "big"]),
        ("name", ["big", "loose", "tight"]),
    ] {
        for format in ["text", "json", "csv"] {
            let text = list(&["--sort", order, "--format", format], library()).stdout;
            assert!(names.map(|name| text.find(name).unwrap()).is_sorted(), "{order}:\n{text}");
        }
    }
}

#[test]
fn csv_quotes_its_cells_and_has_no_formula() {
    let csv = list(&["--format=csv", "--field=0", "-k=tight"], library()).stdout;
    let [heading, row] = Vec::from_iter(csv.lines())[..] else { panic!("{csv}") };
    assert!(heading.ends_with(",hostcall,name,demangled,member,field_offset"), "{heading}");
    assert!(row.ends_with(",16,2,0,0,false,_Z5tightPfS_,\"tight(float*, float*)\",,0"), "{row}");

    for (name, cell) in [
        ("=1+1", "'=1+1"),
        ("+A1", "'+A1"),
        ("-A1", "'-A1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =1", "' =1"),
        ("1e5", "'1e5"),
        ("(12)", "'(12)"),
        ("k;=1", "k;'=1"),
    ] {
        let input = module("gfx942", &kernel(name, 0, ""));
        let csv = list(&["--format=csv"], input).stdout;
        assert!(csv.ends_with(&format!(",{cell},{cell},\n")), "{csv}");
    }
}
