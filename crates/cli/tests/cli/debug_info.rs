//! Names, types and members from DWARF.

use std::path::Path;

use kernarg_core::input::Typed;
use kernarg_core::{Input, Kernel, Selection};
use serde_json::Value;

use crate::compilers::{device_code, output_of};
use crate::diff::File;
use crate::support::{assert_80_columns, fixture, items, kernels, pipe, run, span};

fn compiled(source: &str, flags: &[&str]) -> Value {
    let flags = [flags, &["-w", "-Wno-invalid-offsetof"]].concat();
    shown(&testbed::compile(&format!("debug/{source}"), "gfx942", 5, &flags))
}

fn shown(path: &Path) -> Value {
    run(&["show", path.to_str().unwrap(), "--format", "json"]).json()
}

fn explicit<'a>(document: &'a Value, name: &str) -> Vec<&'a Value> {
    let kernel = kernels(document).find(|it| it["name"].as_str().unwrap().contains(name)).unwrap();
    let is_explicit = |arg: &&Value| !arg["value_kind"].as_str().unwrap().starts_with("hidden");
    items(kernel, "args").iter().filter(is_explicit).collect()
}

fn column<'a>(parts: impl IntoIterator<Item = &'a Value>, key: &str) -> String {
    parts.into_iter().map(|it| it[key].as_str().unwrap_or("?")).collect::<Vec<_>>().join(", ")
}

/// Each member's offset in its argument, and its size.
fn places(arg: &Value) -> Vec<(u64, u64)> {
    let place = |(start, end)| (start - span(arg).0, end - start);
    items(arg, "members").iter().map(span).map(place).collect()
}

/// What `offsetof` and `sizeof` gave, as `located.h` passes them on.
fn located(document: &Value) -> Vec<(u64, u64)> {
    let size = |arg: &Value| arg["size"].as_u64().unwrap();
    explicit(document, "locate").chunks(2).map(|it| (size(it[0]) - 1, size(it[1]))).collect()
}

#[track_caller]
fn assert_shapes(document: &Value) {
    let args = explicit(document, "shapes");
    assert_eq!(column(args.clone(), "type_name"), "const float*, Shape, count_t, Flags");
    assert_eq!(places(args[1]), located(document));
    assert_eq!(
        column(items(args[1], "members"), "name"),
        "id, weight, mode, corners[0].tag, corners[0].x, corners[1].tag, corners[1].x, \
         real, whole, view.data, view.grid, many"
    );
    let types = column(items(args[1], "members"), "type_name");
    assert!(types.ends_with("const float*, char[2][3], Point[20]"), "{types}");
    // System V's rules give bits 8–10, 11–23 and 28–60.
    assert_eq!(places(args[3]), [(0, 1), (1, 1), (1, 2), (3, 5)]);
    assert_eq!(places(explicit(document, "packed")[1]), [(0, 1), (4, 4)]);
}

#[test]
fn hip_members_are_where_offsetof_puts_them() {
    for flags in [&["-gdwarf-5"][..], &["-gdwarf-4"], &["-g", "-O0"], &["-g", "-gdwarf64"]] {
        let document = compiled("structs.hip", flags);
        assert_shapes(&document);
        assert_eq!(column(explicit(&document, "shapes"), "name"), "in, s, n, flags");
    }
}

#[test]
fn opencl_members_are_too_whether_linked_or_compressed() {
    let zstd = "-Wl,--compress-debug-sections=zstd";
    let builds: [&[&str]; 5] =
        [&["-g"], &["-gdwarf-5", "-c"], &["-gdwarf-4", "-c"], &["-g", "-gz", "-c"], &["-g", zstd]];
    for flags in builds {
        let document = compiled("structs.cl", flags);
        let args = explicit(&document, "configure");
        assert_eq!(column(args.clone(), "name"), "out, shared, config, size", "{flags:?}");
        assert_eq!(places(args[2]), located(&document), "{flags:?}");
        assert!(args[3]["members"].is_null());
    }
}

#[test]
fn line_tables_alone_label_nothing() {
    let document = compiled("structs.hip", &["-gline-tables-only"]);
    assert!(kernels(&document).all(|kernel| kernel["from_debug_info"].is_null()));
}

#[test]
fn every_view_has_the_members_and_says_where_they_come_from() {
    let json = run(&["show", "padded.co", "--format", "json"]).ok().stdout;
    let document = serde_json::from_str(&json).unwrap();
    let args = explicit(&document, "k");
    assert_eq!(column(args.clone(), "name"), "flag, out, n, p, m");
    let members: Vec<_> = items(args[3], "members").iter().map(span).collect();
    assert_eq!(members, [(24, 25), (32, 40), (40, 46)]);

    let link = run(&["link", "padded.co"]).ok().stdout;
    let texts =
        [run(&["show", "padded.co"]), run(&["show", link.trim()]), pipe(&["show", "-"], json)];
    for text in texts.map(|run| run.ok().stdout) {
        assert_80_columns(&text);
        for words in [".dims   short[3]", "inner padding", "struct members come from debug info"] {
            assert!(text.contains(words), "no {words:?} in {text}");
        }
    }
    for format in ["markdown", "svg", "c", "rust", "python"] {
        let text = run(&["show", "padded.co", "--format", format]).ok().stdout;
        assert!(text.contains("flag") && text.contains("from debug info"), "{text}");
    }
}

#[test]
fn the_picture_tiles_a_struct_with_members_and_inner_padding() {
    let text = run(&["show", "padded.co", "--format", "svg"]).ok().stdout;
    let svg = roxmltree::Document::parse(&text).unwrap();
    let cell = |node: roxmltree::Node| {
        let [offset, size] =
            ["data-member-offset", "data-member-size"].map(|it| node.attribute(it));
        Some(format!("{} {}+{}", node.attribute("data-member").unwrap_or("-"), offset?, size?))
    };
    let cells: Vec<_> = svg.descendants().filter_map(cell).collect();
    assert_eq!(cells, ["mode 24+1", "- 25+7", "scale 32+8", "dims 40+6", "- 46+2"]);
}

#[test]
fn saved_json_with_a_member_outside_its_argument_is_refused() {
    let json = run(&["show", "padded.co", "--format", "json"]).ok().stdout;
    let edited = json.replace("{\"offset\":40,\"size\":6", "{\"offset\":44,\"size\":6");
    pipe(&["show", "-"], edited).refuses(&["a member out of its place"]);
}

fn labelled(bytes: &[u8]) -> Option<Kernel> {
    Some(Input::open(bytes).ok()?.one::<Typed>(&Selection::default()).ok()?.0.kernel.into())
}

/// DWARF leaves the order of a function's children to the producer.
#[test]
fn a_variable_may_stand_between_parameters() {
    let source = "__global__ void k(float *to, int n, int m) { int both = n * m; *to = both; }";
    let assembly = device_code(testbed::rocm(), source, &["-S"]);
    let text = std::fs::read_to_string(assembly.path()).unwrap();
    let line_start = |at: usize| text[..at].rfind('\n').unwrap();
    let variable = line_start(text.rfind("DW_TAG_variable").unwrap());
    let last = line_start(text[..variable].rfind("DW_TAG_formal_parameter").unwrap());
    let end = line_start(variable + text[variable..].find("End Of Children").unwrap());
    let parts = [&text[..last], &text[variable..end], &text[last..variable], &text[end..]];
    let [edited, object] = [parts.concat(), String::new()].map(File::new);
    let mut assembler = testbed::tool("llvm-mc");
    assembler.args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj"]);
    output_of(assembler.args([edited.path(), "-o", object.path()]));
    assert_eq!(column(explicit(&shown(object.path().as_ref()), "k"), "name"), "to, n, m");
}

/// The offset and size of a section of `padded.co`.
pub fn section(name: &str) -> std::ops::Range<usize> {
    let mut readelf = testbed::tool("llvm-readelf");
    let listing = readelf.arg("-SW").arg(crate::support::fixtures().join("padded.co")).output();
    let listing = String::from_utf8(listing.unwrap().stdout).unwrap();
    let words: Vec<_> = listing.split_whitespace().skip_while(|word| *word != name).collect();
    let [offset, size] = [3, 4].map(|at| usize::from_str_radix(words[at], 16).unwrap());
    offset..offset + size
}

/// Every value in every byte of `.debug_info` points each reference at each type, so at itself too.
#[test]
fn damaged_or_cyclic_dwarf_moves_no_argument() {
    let mut bytes = fixture("padded.co");
    let shape = |kernel: &Kernel| -> Vec<_> {
        kernel.layout.args.iter().map(|arg| (arg.offset, arg.size)).collect()
    };
    let intact = labelled(&bytes).unwrap();
    let mut changed = 0;
    for (name, step) in [(".debug_info", 1), (".debug_abbrev", 5), (".debug_str_offsets", 51)] {
        for at in section(name) {
            let original = bytes[at];
            for value in (0..=255).step_by(step) {
                bytes[at] = value;
                let kernel = labelled(&bytes).unwrap();
                assert_eq!(shape(&kernel), shape(&intact));
                assert!(kernel.layout.args.iter().all(|arg| arg.holds_its_members()));
                changed += usize::from(kernel != intact);
            }
            bytes[at] = original;
        }
    }
    assert!(changed > 0);
}
