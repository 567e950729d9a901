//! `check --host`: types, names and loads; and source against the host compiler's own debug info.

use std::collections::BTreeSet;
use std::process::Command;

use kernarg_core::Kernel;
use kernarg_core::host::{HostCode, Options};

use crate::compilers::{device_code, output_of};
use crate::diff::File;
use crate::generated_structs::Generated;
use crate::support::{codes, folder_of, run, shell};

/// The codes of the findings about host code, and the messages of all.
fn judged(code: &File, host: &str) -> (String, String) {
    let checked = run(&["check", code.path(), "--format", "json", "--host", host]);
    let mut found = codes(&checked);
    found.retain(|code| code.starts_with("host-") && code != "host-too-small");
    (found.join(" "), checked.stdout)
}

#[track_caller]
fn assert_judged(code: &File, cases: &[(&str, &str, &str)]) {
    for (members, expected, words) in cases {
        let (found, text) = judged(code, &format!("struct A {{ {members} }};"));
        assert!(found == *expected && text.contains(words), "{members}: {text}");
    }
}

#[test]
fn integers_floats_and_pointers_are_told_apart() {
    let source = "__global__ void saxpy(float a, const float *x, float *y, unsigned n) { if (n) *y += a * *x; }";
    assert_judged(
        &device_code(testbed::rocm(), source, &["-g0"]),
        &[
            ("float a; const float *x; float *y; int n;", "", "agrees\":true"),
            ("float a; uint64_t x, y; unsigned n;", "", "agrees\":true"),
            ("int a; const float *x; float *y; unsigned n;", "host-mismatch", "a (int)"),
            ("float a; double x; float *y; unsigned n;", "host-mismatch", "x (double)"),
            ("float a; size_t x; float *y; unsigned n;", "host-mismatch", "x (size_t)"),
            (
                "float a; int gap, rows, columns; float *y; unsigned n;",
                "host-mismatch",
                "rows (int)",
            ),
            (
                "float a; const float *x; float *y; int extra; unsigned n; char implicit[256];",
                "host-unread",
                "never reads n",
            ),
        ],
    );
}

#[test]
fn a_struct_argument_is_compared_with_a_struct_that_is_given_alone() {
    let source = "struct P { float *K, *V; int rows, columns; }; __global__ void k(P p) { p.K[p.rows] = p.V[p.columns]; }";
    assert_judged(
        &device_code(testbed::rocm(), source, &[]),
        &[
            ("void *ptr_K, *ptr_V; int Rows, columns;", "", "agrees\":true"),
            ("void *ptr_V, *ptr_K; int rows, columns;", "host-mismatch", "ptr_K"),
            ("void *K, *V; int columns, rows;", "host-mismatch", "p.rows"),
            ("void *K, *V; int rows; float other;", "host-mismatch", "p.columns (int)"),
        ],
    );
}

#[test]
fn bit_fields_are_compared_bit_by_bit() {
    let source = "struct P { int *to; unsigned mode : 3, level : 5; };
        __global__ void k(P p) { p.to[p.mode] = p.level; }";
    let code = device_code(testbed::rocm(), source, &[]);
    for (fields, expected) in [
        ("mode : 3, level : 5", ""),
        ("flags", ""),
        ("mode : 4, level : 4", "host-mismatch"),
        ("level : 5, mode : 3", "host-mismatch"),
    ] {
        for sent in ["", "void k(P p);", "struct A { P p; };"] {
            let (found, text) =
                judged(&code, &format!("struct P {{ int *to; unsigned {fields}; }}; {sent}"));
            assert_eq!(found, expected, "{fields} {sent}: {text}");
        }
    }
}

/// A kernel of `size` bytes with arguments `name:offset+size`, whose code loads each `offset+size`.
fn assembled(size: u32, args: &str, loads: &str) -> File {
    let numbers =
        |text: &str| -> Vec<String> { text.split([':', '+']).map(String::from).collect() };
    let arg = |it: Vec<String>| {
        format!("{{.name: {}, .offset: {}, .size: {}, .value_kind: by_value}}", it[0], it[1], it[2])
    };
    let load = |it: Vec<String>| {
        format!(
            "{}, s[0:1], {}\n",
            if it[1] == "8" { "s_load_dwordx2 s[4:5]" } else { "s_load_dword s4" },
            it[0]
        )
    };
    let args: Vec<_> = args.split_whitespace().map(numbers).map(arg).collect();
    let loads: String = loads.split(' ').map(numbers).map(load).collect();
    let text = format!(
        ".globl k\n.p2align 8\n.type k,@function\nk:\n{loads}s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n\
.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel\n.amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n\
- {{.name: k, .symbol: k.kd, .kernarg_segment_size: {size}, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, \
.wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 4, .max_flat_workgroup_size: 64, .args: [{}]}}\n.end_amdgpu_metadata\n",
        args.join(",")
    );
    let (source, code) = (File::new(text), File::new(""));
    output_of(testbed::tool("clang").args([
        "-target",
        "amdgcn-amd-amdhsa",
        "-mcpu=gfx942",
        "-nogpulib",
        "-x",
        "assembler",
        source.path(),
        "-o",
        code.path(),
    ]));
    code
}

#[test]
fn a_struct_is_judged_by_what_the_code_loads() {
    let code =
        assembled(40, "table:0+4 pad:4+4 rows:8+4 cols:16+4 bias:24+8 mode:32+4", "0+8 8+4 16+4");
    assert_judged(
        &code,
        &[
            ("void *table; int rows, _p0, cols, _p1[5];", "", "split-argument"),
            ("void *table; int rows, _p0, cols;", "", "agrees\":true"),
            (
                "void *table; int rows, _p0, _p1, _p2; void *bias;",
                "host-mismatch",
                "only the filler _p1",
            ),
            (
                "void *table; int rows, width;",
                "host-mismatch",
                "Insert 4 bytes of padding before width",
            ),
            ("void *table; int rows, _p0, cols, _p1; int bias, _p2;", "host-unread", "never loads"),
            (
                "void *table; int rows, _p0, cols; void *bias; int mode; void *more;",
                "host-unread",
                "never reads more",
            ),
            ("double table; int rows, _p0, cols;", "host-mismatch", "table (double)"),
            ("void *table; long rows; int _p0, cols;", "host-mismatch", "rows (long)"),
        ],
    );
}

#[test]
fn metadata_that_says_too_little_is_named() {
    let found = |code: &File| codes(&run(&["check", code.path(), "--format", "json"]));
    assert_eq!(found(&assembled(8, "count:0+4 pad:4+4", "0+4")), ["descriptor-size-zero"]);
    assert_eq!(
        found(&assembled(4, "count:0+4 pad:4+4", "0+4")),
        ["pad-past-segment", "descriptor-size-zero"]
    );
    assert_eq!(found(&assembled(4, "count:0+4 pad:4+4", "0+8"))[0], "past-segment");
    let empty = assembled(8, "", "0+8");
    assert!(found(&empty).contains(&"args-missing".into()));
    assert_judged(&empty, &[("void *p;", "host-mismatch", "lists no argument")]);
}

#[test]
fn a_host_binary_gives_the_compilers_own_layout() {
    let code = device_code(
        testbed::rocm(),
        "__global__ void k(float *dst, float value, int n) { dst[n] = value; }",
        &[],
    );
    let cpp = "namespace app { template <class T> struct Of; template <> struct Of<int> { float *dst; float value; decltype(1) n; };
struct Wrong { float *dst; int value, n; }; } using Args = app::Of<int>; Args args; app::Wrong wrong; int main() {}";
    let rust = "#[repr(C)] pub struct Args { dst: *mut f32, value: f32, n: i32 } pub struct Wrong { pub n: u8, pub dst: *mut f32 } pub fn f(_: Args, _: Wrong) {}";
    let folder = folder_of(&[("a.cpp", cpp.as_bytes()), ("a.rs", rust.as_bytes())]);
    let clang = testbed::rocm().join("bin/clang");
    for build in [
        "cc -g -c a.cpp -o host",
        "cc -gdwarf-4 -gz a.cpp -o host",
        "cc -g -shared -fPIC a.cpp -o host",
        &format!("{} -g -c a.cpp -o host", clang.display()),
        "cc -g -c a.cpp && rm host && ar rc host a.o",
        "rustc -g -Awarnings --crate-type lib --emit obj a.rs -o host",
    ] {
        shell(&folder, build).ok();
        let check = |name: &str| {
            shell(
                &folder,
                &format!("kernarg check {} --host @host --host-type {name}", code.path()),
            )
        };
        assert_eq!(
            [check("Args").code, check("Wrong").code],
            [0, 1],
            "{build}: {}",
            check("Args").stderr
        );
        check("Absent").refuses(&["no struct called `Absent`"]);
    }
    shell(&folder, &format!("cc -c a.cpp && kernarg check {} --host @a.o", code.path()))
        .refuses(&["no debug info", "-g"]);
}

#[test]
fn a_struct_that_debug_info_cannot_lay_out_does_not_leave_the_verdict_to_another() {
    let code = device_code(testbed::rocm(), "__global__ void k(float *to, long n) {}", &[]);
    let cpp = "struct Scale { float by; Scale(float); };
        struct Args { float *to; Scale scale; }; float *f(Args *it) { return it->to; }
        struct OtherArgs { float *to; long n; } other;";
    let folder = folder_of(&[("a.cpp", cpp.as_bytes())]);
    let clang = testbed::rocm().join("bin/clang");
    let check = |flags: &str, options: &str| {
        let build = format!("{} -g {flags} -c a.cpp", clang.display());
        shell(&folder, &format!("{build} && kernarg check {} --host @a.o {options}", code.path()))
    };
    for options in ["", "--host-type Args"] {
        check("", options).refuses(&["no layout for `Args`", "-fstandalone-debug"]);
    }
    check("", "--host-type OtherArgs").ok();
    assert_eq!(check("-fstandalone-debug", "--host-type Args").code, 1);
}

#[test]
fn source_and_debug_info_give_generated_structs_one_layout() {
    const STRUCTS: usize = 50;
    let clang = testbed::rocm().join("bin/clang");
    for (seed, compiler) in (100..).zip(["cc", clang.to_str().unwrap()].repeat(2)) {
        let generated = Generated::new(seed, STRUCTS);
        let variables: String = (0..STRUCTS).map(|at| format!("S{at} s{at};\n")).collect();
        let folder = folder_of(&[("a.cpp", (generated.source.clone() + &variables).as_bytes())]);
        output_of(Command::new(compiler).args(["-w", "-g", "-c", "a.cpp"]).current_dir(&folder));
        let object = std::fs::read(folder.path().join("a.o")).unwrap();
        for at in 0..STRUCTS {
            let mut options = Options::default();
            options.host_type = Some(format!("S{at}"));
            let [from_source, from_binary] = [
                HostCode::of_source("a.cpp", &generated.source, &options, &()),
                HostCode::of_binary(&object, &options),
            ]
            .map(|code| {
                let layout = code.unwrap().layout_for(&Kernel::default()).unwrap().0.sent.layout;
                let values =
                    layout.args.iter().filter(|arg| arg.type_name.as_deref() != Some("bit-field"));
                let places: BTreeSet<_> = values
                    .map(|arg| {
                        (
                            arg.name.clone(),
                            arg.offset,
                            arg.size,
                            crate::generated_structs::leaves(&arg.members),
                        )
                    })
                    .collect();
                (layout.size(), places)
            });
            assert_eq!(from_source, from_binary, "S{at} by {compiler} of\n{}", generated.source);
        }
    }
}

#[test]
fn an_exported_ctypes_structure_is_read_back() {
    let source = run(&["show", "padded.co", "--format", "python"]).ok().stdout;
    for (text, expected) in [(source.clone(), 0), (source.replace("c_double", "c_int64"), 1)] {
        assert_eq!(run(&["check", "padded.co", "--host", &text]).code, expected, "{text}");
    }
}
