//! What `list`, JSON and raw metadata hold. Expected values are those of the fixtures' sources.

use serde_json::json;

use crate::support::{assembly, assert_80_columns, kernels, pipe, run};

#[test]
fn json_has_the_documented_keys() {
    let expected = json!({"schema": 1, "code_objects": [{
        "index": 0, "target": "gfx942", "version": 5, "bundle_id": null,
        "kernels": [{
            "name": "k", "kernarg_size": 16, "kernarg_align": 8,
            "wavefront_size": 64,
            "preload": {"offset": 0, "dwords": 0, "first_sgpr": 0},
            "args": [
                {"offset": 0, "size": 8, "value_kind": "global_buffer"},
                {"offset": 4, "size": 8, "value_kind": "by_value"},
            ],
            "gaps": [{"offset": 12, "size": 4, "kind": "undescribed"}],
            "usual_symbol": true, "descriptor": {},
            "launch": {
                "max_flat_workgroup_size": 256,
                "group_segment_fixed_size": 0, "private_segment_fixed_size": 0,
            },
        }],
    }]});
    assert_eq!(run(&["show", "overlap.co", "--format", "json"]).json(), expected);
}

#[test]
fn json_marks_what_is_derived_and_leaves_out_what_is_unknown() {
    let text = assembly("gfx942", 4, &["_Z5scalef"]);
    let document = pipe(&["show", "-", "--format", "json"], text).json();
    let kernel = kernels(&document).next().unwrap();
    assert_eq!(kernel["types_derived"], true);
    assert_eq!(kernel["args"][0]["type_name"], "float");
    assert_eq!(kernel.get("preload"), None);
}

#[test]
fn json_says_where_a_code_object_lies() {
    let document = run(&["show", "host.a", "--format", "json"]).json();
    let object = &document["code_objects"][0];
    assert_eq!(object["member"], "first.o");
    let offset = object["offset"].as_u64().unwrap() as usize;
    assert!(crate::support::fixture("host.a")[offset..].starts_with(b"\x7fELF"));
}

#[test]
fn a_list_line_has_both_names() {
    let listed = pipe(&["list", "-"], assembly("gfx942", 4, &["_Z5scalef"])).ok().stdout;
    assert_eq!(listed, "  0  gfx942         v5     4 B   1 arg   _Z5scalef  scale(float)\n");
}

#[test]
fn metadata_is_the_block_that_the_compiler_writes_in_assembly() {
    let assembly = String::from_utf8(crate::support::fixture("mixed-v5.s")).unwrap();
    let block = &assembly[assembly.find("---\n").unwrap()..assembly.find("\n...\n").unwrap()];
    let shown = run(&["show", "mixed-v5.co", "--format", "metadata"]).ok().stdout;
    assert!(shown.contains(block), "{shown}\nlacks\n{block}");
}

#[test]
fn metadata_holds_only_the_selected_kernel_and_its_descriptor() {
    let args = ["show", "preload-gfx942.o", "-k", "over_padding", "--format", "metadata"];
    let shown = run(&args).ok().stdout;
    assert_eq!(shown.matches(".symbol:").count(), 1);
    for words in ["over_padding.kd", "amdhsa.version:", "bytes 0 to 19 in s[2:6]"] {
        assert!(shown.contains(words), "no {words} in {shown}");
    }
}

#[test]
fn every_help_has_an_example() {
    for args in [&["--help"][..], &["list", "--help"], &["show", "--help"], &["show", "-h"]] {
        let help = run(args).ok().stdout;
        assert!(help.contains("Examples:\n  kernarg "), "{help}");
        assert_80_columns(&help);
    }
}
