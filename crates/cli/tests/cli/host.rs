//! `check --host`.

use serde_json::Value;

use crate::support::{Run, assert_80_columns, items, kernel, module, pipe, run};

const PARAMS: &str = "struct Params { char mode; double scale; short dims[3]; };";

/// The host's findings as `code@offset`, once the exit code is seen to go with them.
#[track_caller]
fn outcome(run: Run) -> String {
    let document: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let spell = |it: &Value| format!("{}@{}", it["code"].as_str().unwrap(), it["offset"]);
    let mut found: Vec<_> = items(&document, "findings").iter().map(spell).collect();
    found.retain(|finding| finding.starts_with("host-"));
    assert_eq!(run.code, i32::from(found.iter().any(|it| it.contains("mismatch"))));
    found.join(" ")
}

#[track_caller]
fn held(file: &str, host: &str) -> String {
    outcome(run(&["check", file, "--host", host, "--format", "json"]))
}

/// Assembly for a kernel of `size` bytes whose arguments are `name:offset+size`.
fn written(size: u32, args: &str) -> String {
    let arg = |arg: &str| {
        let [name, offset, size] = arg.split([':', '+']).collect::<Vec<_>>()[..] else { panic!() };
        format!("{{.name: {name}, .offset: {offset}, .size: {size}, .value_kind: by_value}}")
    };
    module("gfx942", &kernel("k", size, &args.split(' ').map(arg).collect::<Vec<_>>().join(",")))
}

#[track_caller]
fn assert_outcomes(assembly: &str, cases: &[(&str, &str)]) {
    for (members, expected) in cases {
        let host = format!("struct p3 {{ unsigned _p0, _p1, _p2; }}; struct A {{ {members} }};");
        let found = outcome(pipe(&["check", "-", "--host", &host, "--format", "json"], assembly));
        assert_eq!(found, *expected, "{members}");
    }
}

#[test]
fn a_128_bit_member_is_aligned_differently_by_the_host() {
    let host = "struct S { long a; __int128 b; }; void k(void *o, S s)";
    assert_eq!(held("i128-ir.co", host), "host-mismatch@8");
    let text = run(&["check", "i128-ir.co", "--host", host]).stdout;
    assert_80_columns(&text);
    assert_eq!(text.matches("0x000 │").count(), 2, "{text}");
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for words in ["bytes 16–47", "bytes 8–31", "aligns a 128-bit integer to 16"] {
        assert!(text.contains(words), "no {words:?} in {text}");
    }
}

#[test]
fn a_signature_must_have_each_argument_in_its_place() {
    for (params, expected) in [
        ("char flag, float *out, short n, Params p, int m", ""),
        ("char, unsigned long, short, Params, unsigned", ""),
        ("char, unsigned long, short, Params, float", "host-mismatch@48"),
        ("char flag, float *out, int n, Params p, int m", "host-mismatch@16"),
        ("char flag, float *out, short n, Params p", "host-mismatch@48"),
        ("char flag, float *out, short n, Params p, int m, int more", "host-mismatch@52"),
        ("char flag, short n, float *out, Params p, int m", "host-mismatch@2"),
    ] {
        assert_eq!(held("padded.co", &format!("{PARAMS} void k({params});")), expected, "{params}");
    }
    let reordered = "struct Params { short dims[3]; double scale; char mode; };
        void k(char flag, float *out, short n, Params p, int m);";
    assert_eq!(held("padded.co", reordered), "host-mismatch@24");
}

#[test]
fn a_struct_is_compared_by_bytes() {
    assert_outcomes(
        &written(32, "out:0+8 x:8+4 y:12+4 n:16+4 scale:24+8"),
        &[
            ("void *out; int x, y, n; double scale;", ""),
            ("void *out; int x, y, n, spare; double scale;", ""),
            ("int lo, hi, x, y, n; double scale;", ""),
            ("void *out; int dims[3]; double scale;", ""),
            ("void *out; struct { int x, y; } at; int n; double scale;", ""),
            ("void *out; long both; int n; double scale;", ""),
            ("char all[32];", ""),
            ("void *out; int x, y, n; double scale; p3 _tail;", ""),
            ("void *out; int x, y, n; double scale; int more;", "host-unread@32"),
            ("void *out; int y, x, n; double scale;", "host-mismatch@8"),
            ("void *out; long x; int n; double scale;", "host-mismatch@8"),
            ("void *a; int b, c; long d; double e;", "host-mismatch@16"),
            ("void *a; int b, c; short d; double e;", "host-mismatch@16"),
            ("void *a; int b, c, d; float e, f;", "host-mismatch@24"),
            ("int out, _pad, x, y, n; double scale;", "host-mismatch@0"),
            ("void *out; int x, y, n;", "host-mismatch@24 host-too-small@24"),
        ],
    );
}

#[test]
fn padding_that_the_metadata_lists_is_a_gap_too() {
    assert_outcomes(
        &written(32, "n:0+4 pad:4+12 m:16+4 pad:20+12"),
        &[
            ("int n; p3 _p0; int m; p3 _p1;", ""),
            ("int n; p3 _p0; int m;", "host-too-small@20"),
            ("int n, m; p3 _p0, _p1;", "host-mismatch@4"),
        ],
    );
}

#[test]
fn a_struct_argument_may_be_nested_or_spelled_out() {
    let around = |middle: &str| {
        format!("{PARAMS} struct A {{ char flag; float *out; short n; {middle} int m; }};")
    };
    assert_eq!(held("padded.co", &around("Params p;")), "");
    let flat = "alignas(8) char mode; double scale; short dims[3];";
    assert_eq!(held("padded.co", &around(flat)), "");
    assert_eq!(
        held("padded.co", &around("char mode; double scale; long dims;")),
        "host-mismatch@24"
    );
}

#[test]
fn a_struct_without_the_implicit_block_is_too_small() {
    let args = ["check", "group-size-v5.co", "--host", "struct A { int *out; int n; };"];
    assert_eq!(held(args[1], args[3]), "host-too-small@16");
    assert_eq!(run(&[&args[..], &["--deny", "warnings"]].concat()).code, 1);
}

#[test]
fn agreeing_host_code_names_a_kernel_that_has_no_names() {
    let args = "{.offset: 0, .size: 8, .value_kind: global_buffer}";
    let assembly = module("gfx942", &kernel("k", 8, args));
    let text = pipe(&["check", "-", "--host", "void k(float *result)"], assembly).ok().stdout;
    assert!(text.contains("result") && text.contains("come from the host code"), "{text}");
}

#[test]
fn the_signature_picks_its_kernel() {
    let assembly = crate::support::assembly("gfx942", 4, &["_Z1fi", "_Z1ff", "_ZN2ns1gEi", "gg"]);
    let check = |args: &[&str]| pipe(&[&["check", "-", "--host"], args].concat(), &assembly);
    let text = check(&["void g(int n)"]).ok().stdout;
    assert!(text.contains("ns::g") && text.contains("1 kernel"), "{text}");
    check(&["void f(int n)"]).refuses(&["2 kernels are called f", "f(float)", "-k"]);
    check(&["void h(int n)"]).refuses(&["no kernel is called h", "-k"]);
    check(&["struct A { int n; };"]).refuses(&["which kernel", "-k"]);
    check(&["struct A { int n; };", "-k", "f(int)"]).ok();
    check(&["void g(Missing m)"]).refuses(&["Missing", "^"]);
    run(&["check", "padded.co", "--host", "// nothing"]).refuses(&["no function and no struct"]);
    run(&["check", "padded.co", "--host", "@missing.h"]).refuses(&["missing.h"]);
}

#[test]
fn an_export_is_read_back_from_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("args.h");
    std::fs::write(&path, run(&["show", "padded.co", "--format", "c"]).ok().stdout).unwrap();
    assert_eq!(held("padded.co", &format!("@{}", path.display())), "");
}

#[test]
fn missing_pointers_at_the_end_may_be_tritons() {
    let says_triton = |kinds: &[&str]| {
        let arg = |(kind, at)| format!("{{.offset: {}, .size: 8, .value_kind: {kind}}}", 8 * at);
        let args: Vec<_> = kinds.iter().zip(0..).map(arg).collect();
        let code = module("gfx942", &kernel("k", 8 * kinds.len() as u32, &args.join(",")));
        let run = pipe(&["check", "-", "--host", "struct A { void *out; };"], code);
        assert_eq!(run.code, 1, "{}", run.stderr);
        run.stdout.contains("Triton")
    };
    assert!(says_triton(&["global_buffer"; 2]) && says_triton(&["global_buffer"; 3]));
    assert!(!says_triton(&["global_buffer"; 4]));
    assert!(!says_triton(&["global_buffer", "global_buffer", "by_value"]));
}

#[test]
fn a_real_argument_may_be_called_gap() {
    let saved = run(&["plan", "void k(float *, int, int)", "--format", "json"]).ok().stdout;
    for (last, expected) in [("gap", ""), ("_gap", "host-mismatch@12")] {
        let host = format!("struct Args {{ float *s; int len; int {last}; }};");
        let checked = pipe(&["check", "-", "--host", &host, "--format", "json"], &saved);
        assert_eq!(outcome(checked), expected);
    }
}

#[test]
fn a_cast_is_not_taken_for_the_type_of_a_product() {
    let saved = run(&["plan", "void k(int n)", "--format", "json"]).ok().stdout;
    let check = |value: &str| {
        let host = format!(
            "void go(long len, long stride) {{ auto n = {value}; void *params[] = {{&n}};
                hipModuleLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, params, nullptr); }}"
        );
        pipe(&["check", "-", "--host", &host], &saved)
    };
    check("(int)len").ok();
    check("(int)len * stride").refuses(&["Write its type"]);
}
