//! `show --format c|rust|python`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::compilers::{LANGUAGES, build};
use crate::corpus;
use crate::support::{fixtures, items, kernel, kernels, module, pipe, run, span};

fn arg(offset: u32, size: u32, name: &str, type_name: &str) -> String {
    format!(
        "{{.offset: {offset}, .size: {size}, .value_kind: by_value, \
         .name: \"{name}\", .type_name: \"{type_name}\"}}"
    )
}

/// The source for some kernels of assembly, once it is seen to build.
#[track_caller]
fn built(language: &str, kernels: &str) -> String {
    let source = pipe(&["show", "-", "--format", language], module("gfx942", kernels)).ok().stdout;
    build(language, &source).unwrap_or_else(|complaint| panic!("{complaint}"));
    source
}

/// The numbers that assertions hold offsets and sizes to, in order.
fn asserted(source: &str) -> Vec<u64> {
    let is_assertion = |line: &&str| line.starts_with("assert") || line.starts_with("static_");
    let number = |line: &str| line.split_once("== ")?.1.split([',', ')']).next()?.parse().ok();
    source.lines().map(str::trim).filter(is_assertion).map(|line| number(line).unwrap()).collect()
}

/// A kernel's layout as flow YAML, less its name.
fn layout_of(kernel: &Value) -> String {
    let arg = |arg: &Value| {
        let entries = arg.as_object().unwrap().iter();
        Value::Object(entries.map(|(key, value)| (format!(".{key}"), value.clone())).collect())
    };
    let args: Vec<_> = items(kernel, "args").iter().map(arg).collect();
    format!(".kernarg_segment_size: {}, .args: {}", kernel["kernarg_size"], json!(args))
}

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn every_distinct_corpus_layout_builds_with_its_declared_offsets() {
    let (mut seen, mut listed, mut expected) = (BTreeSet::new(), String::new(), Vec::new());
    corpus::each_file(|_, path, reported| {
        if kernels(reported).next().is_none() {
            return;
        }
        let shown = run(&["show", path, "--format", "json"]).json();
        for (kernel, reported) in kernels(&shown).zip(kernels(reported)) {
            // A type's name matters only if it could be a scalar's; the rest would be thousands.
            let mut kernel = kernel.clone();
            for arg in kernel["args"].as_array_mut().unwrap() {
                match arg["type_name"].as_str() {
                    Some(name) if name.ends_with('*') => arg["type_name"] = "void*".into(),
                    Some(name) if name.contains(['<', ':']) => arg["type_name"] = "T".into(),
                    _ => {}
                }
            }
            let layout = layout_of(&kernel);
            if !seen.contains(&layout) {
                listed += &format!("  - {{.name: k{}, {layout}}}\n", seen.len());
                let fields = items(reported, "args").iter().map(span);
                expected.extend(fields.filter(|(start, end)| start < end).map(|(start, _)| start));
                expected.extend(reported["kernarg_size"].as_u64().filter(|&size| size > 0));
                seen.insert(layout);
            }
        }
    });
    let sources = LANGUAGES.map(|language| built(language, &listed));
    assert!(asserted(&sources[0]) == expected, "C asserts other offsets than LLVM reports");
    expected.retain(|&number| number > 0);
    for source in sources {
        let found = asserted(&source).into_iter().filter(|&number| number > 0);
        assert!(found.eq(expected.iter().copied()) && !source.contains("WARNING"));
    }
}

#[test]
fn every_fixture_builds() {
    let paths: BTreeSet<_> = fixtures().read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    for language in LANGUAGES {
        let (mut all, mut count) = (String::new(), 0);
        for path in &paths {
            let shown = run(&["show", path.to_str().unwrap(), "--format", language]);
            if shown.code == 0 {
                count += 1;
                let source = shown.stdout.replace("_kernarg", &format!("_kernarg{count}_"));
                all += &source.replace("Kernarg", &format!("Kernarg{count}x"));
            }
        }
        assert!(count > 60 && asserted(&all).len() > 1000, "{count} files");
        assert_eq!(build(language, &all), Ok(()));
    }
}

#[test]
fn assertions_fail_when_a_member_is_edited() {
    let args = [arg(0, 1, "flag", "bool"), arg(4, 4, "scale", "float"), arg(8, 12, "tile", "Tile")];
    let edits = [
        ("c", [("_pad1[3]", "_pad1[7]"), ("tile[12]", "tile[16]")], "static assertion"),
        ("rust", [("u8; 3]", "u8; 7]"), ("u8; 12]", "u8; 16]")], "assertion failed"),
        ("python", [("* 3)", "* 7)"), ("* 12)", "* 16)")], "AssertionError"),
    ];
    for (language, edits, complaint) in edits {
        let source = built(language, &kernel("k", 20, &args.join(", ")));
        for ((from, to), check) in edits.into_iter().zip(["offset", "size"]) {
            let found = build(language, &source.replace(from, to)).unwrap_err();
            assert!(found.replace("static_assert", complaint).contains(complaint), "{found}");
            assert!(found.contains(check), "{found}");
        }
    }
}

#[test]
fn members_have_the_type_that_name_and_size_agree_on() {
    let cases = [
        (8, "const float*", "void *x;"),
        (4, "float", "float x;"),
        (8, "double", "double x;"),
        (4, "int", "int32_t x;"),
        (8, "unsigned long", "uint64_t x;"),
        (2, "half", "uint16_t x;"),
        (16, "float3", "float x[4];"),
        (32, "int8", "int32_t x[8];"),
        (1, "int8", "uint8_t x;"),
        (8, "int", "uint64_t x;"),
        (4, "", "uint32_t x;"),
        (3, "", "uint8_t x[3];"),
    ];
    let of = |(size, name, _): (u32, &str, _)| kernel("k", size, &arg(0, size, "x", name));
    let source = built("c", &cases.map(of).concat());
    let members = source.lines().filter_map(|line| line.strip_prefix("    ")?.split("  ").next());
    assert_eq!(members.collect::<Vec<_>>(), cases.map(|(_, _, member)| member));
}

#[test]
fn any_name_becomes_a_distinct_identifier() {
    let plain = "pad pad pad_2 pad class class class_ in self Self type gen lambda None int new \
        this requires typeof restrict errno stdin linux unix EOF NULL NAN M_PI I bool uint32_t \
        size_t _ __x _fields_ _pad4 from_param from_buffer 3d a.b a-b N n k_kernarg \
        hidden_none 行列";
    let hostile = [
        r"*/ int x; /*",
        r"splice\\",
        r"splice\\ ",
        r"trigraph??/",
        r"???=",
        r"a\n#error\nassert False\r\0",
        r#"\"\"\" '"#,
        r"\u202e\u2028",
        "coding: utf-16",
        "",
    ];
    let long = "x".repeat(300);
    let names: Vec<&str> = plain.split(' ').chain(hostile).chain([&*long, &*long]).collect();
    let args: Vec<_> = (0..).zip(&names).map(|(at, name)| arg(8 * at, 4, name, name)).collect();
    let mut listed = kernel("k", 8 * names.len() as u32, &args.join(", "));
    listed.extend(
        (1..)
            .zip(&names)
            .filter(|(_, name)| !name.is_empty())
            .map(|(size, name)| kernel(name, size, &arg(0, size, "x", ""))),
    );
    for language in LANGUAGES {
        let source = built(language, &listed);
        let structs = names.len();
        assert_eq!(asserted(&source).len(), names.len() + 2 * structs - 1, "{source}");
        let offset_of = |name: &str| {
            let line = source.lines().find(|line| line.contains(&format!("{name}) ==")));
            line.map(asserted)
        };
        if language != "python" {
            assert_eq!(offset_of(", pad_2"), Some(vec![16]), "a declared name was displaced");
        }
    }
}

#[test]
fn odd_layouts_keep_their_offsets_and_size() {
    let cases = [
        (12, vec![arg(0, 8, "p", "int*"), arg(8, 4, "n", "int")], vec![0, 8, 12]),
        (12, vec![arg(0, 1, "c", "char"), arg(1, 8, "d", "double")], vec![0, 1, 12]),
        (9, vec![arg(0, 8, "d", "double"), arg(8, 1, "c", "char")], vec![0, 8, 9]),
        (8, vec![arg(4, 4, "b", "int"), arg(0, 4, "a", "int"), arg(2, 0, "e", "")], vec![0, 4, 8]),
        (64, vec![], vec![64]),
    ];
    let listed: String = cases.iter().map(|it| kernel("k", it.0, &it.1.join(", "))).collect();
    let expected: Vec<u64> = cases.into_iter().flat_map(|(_, _, numbers)| numbers).collect();
    for language in LANGUAGES {
        assert_eq!(asserted(&built(language, &listed)), expected);
        built(language, &(kernel("k", 0, "") + &kernel("e", 0, &arg(0, 0, "empty", ""))));
    }
}

#[test]
fn overlaps_and_fields_past_the_end_are_never_silent() {
    let args = [arg(0, 8, "a", "long"), arg(4, 8, "b", "long"), arg(24, 4, "late", "int")];
    let listed = kernel("k", 16, &args.join(", "));
    for language in LANGUAGES {
        let source = built(language, &listed);
        assert_eq!(asserted(&source), [0, 24, 28]);
        let warned = pipe(&["show", "-", "--format", language], module("gfx942", &listed)).stderr;
        for words in ["b, 8 bytes at 4, overlaps", "reach byte 28, but the segment ends at 16"] {
            assert!(source.contains(words) && warned.contains(words), "{source}{warned}");
        }
    }
}
