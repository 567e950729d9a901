//! `check --host` on whole files: what is taken from them, and what is passed over.

use serde_json::Value;

use crate::support::{Run, folder_of, items, kernel, module, shell};

const FILL: &str = "{.name: dst, .offset: 0, .size: 8, .value_kind: global_buffer},\
{.name: value, .offset: 8, .size: 4, .value_kind: by_value, .value_type: f32},\
{.name: count, .offset: 12, .size: 4, .value_kind: by_value, .value_type: u32}";
const ARGS: &str = "struct Args { float *dst; float value; unsigned count; };\n";
const SEND: &str = "void start() { Args args; launch(&args, sizeof args); }\n";

/// Checks `fill(float *dst, float value, unsigned count)` against the first file.
fn check(files: &[(&str, &str)], options: &str) -> Run {
    let assembly = module("gfx942", &kernel("fill", 16, FILL));
    let mut all: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    all.push(("k.s", assembly.as_bytes()));
    let folder = folder_of(&all);
    shell(&folder, &format!("kernarg check k.s --format json --host @{} {options}", files[0].0))
}

/// The name of what was taken, and whether it agrees.
#[track_caller]
fn taken(run: Run) -> (String, bool) {
    let document: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let [host] = items(&document, "host") else { panic!("{document}") };
    assert_eq!(run.code, i32::from(host["agrees"] == false));
    (host["name"].as_str().unwrap().into(), host["agrees"] == true)
}

/// As it is, `source` agrees. With `value` as an integer, it does not.
#[track_caller]
fn assert_takes(file: &str, source: &str, name: &str) {
    assert_eq!(taken(check(&[(file, source)], "")), (name.into(), true), "{source}");
    let edits = [
        ("float value", "int value"),
        ("value: f32", "value: i32"),
        ("c_float)", "c_int)"),
        ("<float>", "<int>"),
    ];
    let wrong = edits.iter().fold(source.to_owned(), |text, (from, to)| text.replace(from, to));
    assert_eq!(
        taken(check(&[(file, &wrong)], "")),
        (name.replace("<float>", "<int>"), false),
        "{wrong}"
    );
}

#[test]
fn what_is_sent_is_taken_whatever_else_is_there() {
    let decoy =
        "struct Options { int argc; };\nvoid fill_all(float *dst, float value, unsigned count);\n";
    for (body, name) in [
        (
            "Args a; size_t n = sizeof(a); void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, (void *)&a, HIP_LAUNCH_PARAM_BUFFER_SIZE, &n};",
            "Args",
        ),
        (
            "auto a = Args{}; void *p; if (x) { p = &a; } k->launch_kernel({p, sizeof(Args), stream});",
            "Args",
        ),
        (
            "Args a; Options o; memset(&o, 0, sizeof o); std::memcpy(kernarg_ptr, &a, sizeof a);",
            "Args",
        ),
        ("Args a; void *room; packet->kernarg_address = room; memcpy(room, &a, 16);", "Args"),
        ("auto *a = reinterpret_cast<Args *>(pool.kernarg); a->count = 1;", "Args"),
        ("Args *a; allocate((void **)&a); packet.kernarg_address = a;", "Args"),
        (
            "struct { float *dst; float value; unsigned count; } local = {0}; enqueue(&local, sizeof local);",
            "main::local",
        ),
        (
            "float *d_dst; float value = 1, b; unsigned n(2); void *params[] = {&d_dst, (void *)&value, &n}; hipModuleLaunchKernel(f, 1, params, 0);",
            "main::params",
        ),
        (
            "Args a; void *params[3]; params[0] = &a.dst; params[2] = &a.count; params[1] = &a.value; hipLaunchKernel(f, params);",
            "main::params",
        ),
        (
            "Args a; std::array<void *, 3> params{{&a.dst, &a.value, &a.count}}; hipLaunchKernel(f, params.data());",
            "main::params",
        ),
    ] {
        assert_takes(
            "a.cpp",
            &format!("{ARGS}{decoy}int main(int argc, char **argv) {{ {body} }}"),
            name,
        );
    }
}

#[test]
fn each_name_is_the_variable_that_a_compiler_would_take() {
    const PARAMS: &str = "void *p[] = {&dst, &value, &count}; hipModuleLaunchKernel(f, p);";
    for (source, name) in [
(format!("void go(float *dst, float value, int count) {{ for (long value = 0;;) f(value); if (long count = 1) {{}} {PARAMS} }}"), "go::p"),
(format!("void go(float *dst, long value, int count) {{ auto run = [&](float value) {{ {PARAMS} }}; }}"), "go::p"),
(format!("long value; class L {{ public: void go(float *dst) {{ {PARAMS} }} private: float value; int count; }};"), "L::go::p"),
("void go(float *dst, float value, int count) { std::vector<void *> p = {&dst}; p.push_back(&value); p.push_back(&count); hipLaunchKernel(f, p.data()); }".into(), "go::p"),
] { assert_takes("a.cpp", &source, name); }
    for unknown in [format!("auto run = [&, value = g()] {{ {PARAMS} }};"), format!("{{ auto [value, more] = g(); {PARAMS} }}"),
"std::vector<void *> p = {&dst, &value}; if (x) p.push_back(&count); hipLaunchKernel(f, p.data());".into()] {
check(&[("a.cpp", &format!("void go(float *dst, float value, int count) {{ {unknown} }}"))], "").refuses(&["^"]);
}
    let of_pointer = format!(
        "{ARGS}void go(Args *args) {{ void *extra[] = {{HIP_LAUNCH_PARAM_BUFFER_POINTER, &args}}; }}"
    );
    assert_eq!(taken(check(&[("a.cpp", &of_pointer)], "")), ("go::args".into(), false));
    let rust = "fn go(dst: *mut f32, value: f32, count: u32) { SHADOW let p = [&dst as *const _ as *mut c_void, &value as *const _ as _, &count as *const _ as _]; launch(p); }";
    assert_takes("a.rs", &rust.replace("SHADOW", "{ let value = 1u8; }"), "p");
    check(&[("a.rs", &rust.replace("SHADOW", "let (value, _) = g();"))], "")
        .refuses(&["not written"]);
    let python = "class dim3(Structure):\n  _fields_ = [('x', c_uint)]\nclass Sent(Structure):\n  _fields_ = [('a', c_void_p), ('b', c_float), ('c', c_int)]\ngrid = dim3(1)\nhip.hipModuleLaunchKernel(f, grid, Sent(1, 2, 3))\n";
    assert_takes("a.py", python, "Sent");
}

#[test]
fn this_names_the_member_and_not_the_parameter() {
    let method = "void go(long value) { void *p[] = {&dst, &this->value, &count}; launch(p); }";
    let source = format!("struct L {{ float *dst; float value; unsigned count; {method} }};");
    assert_takes("a.cpp", &source, "L::go::p");
}

#[test]
fn an_array_that_is_settled_at_run_time_gets_no_verdict() {
    const ARRAY: &str = "void *p[] = {&dst, &value, &count};";
    for body in [
        "void *p[] = {&dst, wide ? (void *)&value : (void *)&other, &count}; launch(p);".into(),
        format!("{ARRAY} std::swap(p[1], p[2]); launch(p);"),
        format!("{ARRAY} launch(p + 1);"),
        format!("{{ decltype(f()) value = 1; {ARRAY} launch(p); }}"),
    ] {
        let source = format!("void go(float *dst, float value, unsigned count) {{ {body} }}");
        check(&[("a.cpp", &source)], "").refuses(&["a.cpp"]);
    }
    let rust = "fn go(dst: *mut f32, value: f32, bits: u64) { let count = bits << 3 as u32;
        let p = [&dst as *const _ as *mut c_void, &value as _, &count as _]; launch(p); }";
    check(&[("a.rs", rust)], "").refuses(&["type is not written"]);
}

#[test]
fn a_right_wrapper_does_not_hide_the_struct_that_it_sends() {
    assert_takes(
        "a.cpp",
        &format!(
            "{ARGS}void fill(float *dst, float v, unsigned n) {{ Args a; send(&a, sizeof a); }}"
        ),
        "Args",
    );
    assert_takes(
        "a.h",
        &format!("{ARGS}void launch_fill(float *dst, float v, unsigned n);"),
        "Args",
    );
    check(&[("a.h", &format!("{ARGS}void fill(float *dst, float value, unsigned count);"))], "")
        .refuses(&["Args", "fill", "--host-type"]);
}

#[test]
fn code_that_the_layout_does_not_need_is_passed_over() {
    for noise in [
        "#include <torch/all.h>\n#include \"absent.h\"\nTORCH_LIBRARY(x, m) { m.def(\"}\"); }\nBEGIN_NAMESPACE\n",
        "DECLARE(a, b)\nAPI Tensor f(Tensor t, std::optional<Tensor> u = {}) noexcept { return t < u; }\n",
        "template <class... T> auto g(T &&...t) -> decltype(h(t...)) { return [&](auto x) { return x; }; }\n",
        "class K : public Base<K> { virtual ~K(); K() : a{1}, b(2) {} bool operator<(K) const; Foo foo GUARDED_BY(m); };\n",
        "const char *source = R\"hip(\n__global__ void fill(int wrong) { \" }\n)hip\";\n",
        "#if __has_include(<x.h>) && VERSION(1, 2) > 3\n#error no\n#elif 0\nit's not code {\n#endif\n",
        "#define CHECK(x, ...) do { if (!(x)) fail(#x __VA_OPT__(,) __VA_ARGS__); } while (0)\nvoid t() { CHECK(a < b, 1); }\n",
        "namespace other { struct Args { char c; }; }\nstatic std::map<int, Foo> table = {{1, {}}};\nK::K(int a) : b(a) {}\n",
    ] {
        assert_takes("a.cpp", &format!("{noise}{ARGS}{SEND}"), "Args");
    }
}

#[test]
fn what_the_layout_needs_is_followed() {
    for (definitions, name) in [
        (
            "namespace a::b { using Count = unsigned; struct Args { float *dst; float value; b::Count count; }; } using namespace a::b;",
            "a::b::Args",
        ),
        (
            "struct Tag {}; struct Head : Tag { float *dst; float value = 0; }; struct Args : public Head { unsigned count; };",
            "Args",
        ),
        (
            "template <class T, int N = 1> struct Of { T *dst; T value; unsigned count[N]; Of *self(); }; using Args = Of<float>;",
            "Of",
        ),
        (
            "#define FIELD(kind, name) kind##signed name;\nstruct Args { float *dst; float value; FIELD(un, count) static int s; int f() const { return s; } };",
            "Args",
        ),
        (
            "struct Sizes { static constexpr int N = sizeof(long) == 8 ? 1 : 2; }; struct Args { float *dst; float value; std::array<unsigned, Sizes::N> count; };",
            "Args",
        ),
    ] {
        assert_takes("a.cpp", &format!("{definitions}\n{SEND}"), name);
    }
}

#[test]
fn what_could_change_the_layout_is_refused_with_advice() {
    for (definitions, words) in [
        (
            "#include \"gone.h\"\nstruct Args { Missing m; };",
            "unknown type `Missing`|gone.h|-I|--host @OBJECT",
        ),
        ("#include \"gone.h\"", "unknown type `Args`|gone.h"),
        ("struct Args { float *dst; MORE_FIELDS(x); };", "--host @OBJECT"),
        ("struct Args { float *dst; float value ALIGNED(16); unsigned count; };", "`value`"),
        ("PACK_BEGIN\nstruct Args { float *dst; float value; unsigned count; };", "PACK_BEGIN"),
        ("struct Args { virtual void f(); float value; unsigned count; };", "hidden pointer"),
        (
            "template <class T> struct Of { T t; }; template <> struct Of<int> { long t; }; struct Args { Of<int> o; };",
            "specialisations",
        ),
    ] {
        check(&[("a.cpp", &format!("{definitions}\n{SEND}"))], "")
            .refuses(&words.split('|').collect::<Vec<_>>());
    }
    let packed = format!(
        "{ARGS}void f() {{ char bytes[16]; void *extra[] = {{HIP_LAUNCH_PARAM_BUFFER_POINTER, bytes}}; }}"
    );
    assert_eq!(
        taken(check(&[("a.cpp", &packed)], "")),
        ("Args".into(), true),
        "its names are the kernel's"
    );
    check(&[("a.cpp", &packed.replace("dst", "a").replace("count", "b"))], "")
        .refuses(&["cannot be traced"]);
    check(&[("a.cpp", "int main(int argc, char **argv) { return 0; }")], "")
        .refuses(&["nothing here is seen to be sent"]);
}

#[test]
fn headers_are_found_beside_their_file_and_through_include_folders() {
    let files = [
        ("src/a.cpp", &*format!("#include \"args.h\"\n#include \"args.h\"\n{SEND}")),
        (
            "src/args.h",
            "#pragma once\n#include <lib/count.h>\nstruct Args { float *dst; float value; Count count; };",
        ),
        (
            "include/lib/count.h",
            "#include \"count.h\"\n#include \"../../src/args.h\"\n#if WIDE\ntypedef long Count;\n#else\ntypedef unsigned Count;\n#endif",
        ),
    ];
    check(&files, "").refuses(&["src/args.h", "unknown type `Count`", "3 | "]);
    let assumed = check(&files, "-I include");
    assert!(
        assumed.stdout.contains("Args at src/args.h:3")
            && assumed.stdout.contains("WIDE is taken as undefined"),
        "{}",
        assumed.stdout
    );
    assert!(taken(assumed).1 && !taken(check(&files, "-Iinclude -DWIDE")).1);
    assert!(!check(&files, "-I include -D WIDE=0").ok().stdout.contains("undefined"));
    let chain: Vec<_> = (0..70)
        .map(|at| (format!("{at}.h"), format!("#include \"{}.h\"\n{ARGS}", at + 1)))
        .collect();
    check(&chain.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>(), "")
        .refuses(&["levels of #include"]);
}

#[test]
fn several_structs_are_listed_unless_the_code_says_which() {
    let two = |first: &str, second: &str| {
        format!("{ARGS}struct Wide {{ float *dst; float value; long count; }};
void {first}() {{ Wide w; launch(&w, sizeof w); }}\nvoid {second}() {{ Args a; launch(&a, sizeof a); }}")
    };
    let files = [("a.cpp", &*two("f", "g"))];
    check(&files, "").refuses(&["Wide  (at a.cpp:2)", "Args  (at a.cpp:1)", "--host-type"]);
    assert_eq!(taken(check(&files, "--host-type Wide")), ("Wide".into(), false));
    check(&files, "--host-type Narrow").refuses(&["nothing here is called `Narrow`", "Wide"]);
    assert_eq!(taken(check(&[("a.cpp", &two("launch_fill", "g"))], "")), ("Wide".into(), false));
    let by_handle = format!("{ARGS}void f() {{ hipFunction_t one, two; hipModuleGetFunction(&one, m, \"other\"); hipModuleGetFunction(&two, m, \"fill\");
int n; Args a; void *p[] = {{&n}}; hipModuleLaunchKernel(one, p); void *q[] = {{HIP_LAUNCH_PARAM_BUFFER_POINTER, &a}}; hipModuleLaunchKernel(two, 0, (void **)&q); }}");
    assert_takes("a.cpp", &by_handle, "Args");
    let pattern = [("a.h", "template <class T> struct Of { T *dst; T value; unsigned count; };")];
    check(&pattern, "").refuses(&["`T` is a template's parameter"]);
    assert!(taken(check(&pattern, "--host-type 'Of<float>'")).1);
}

#[test]
fn rust_launchers_are_read_whole() {
    let head = "use std::{ffi::c_void, mem};\nstruct Device(Vec<u8>);\nimpl<T> Drop for Buffer<T> { fn drop(&mut self) { println!(r#\"}\"#) } }\n";
    let record =
        "#[repr(C)] #[derive(Clone)] struct Args { dst: *mut f32, value: f32, count: u32 }";
    for (body, name) in [
(format!("{record} let args = Args {{ dst, value: 1.0, count }}; let size = mem::size_of_val(&args); launch(&args, size);"), "Args"),
(format!("{record} let size = mem::size_of::<Args>(); hipModuleLaunchKernel(f);"), "Args"),
("let mut value: f32 = 1.0; let mut n = 4u32; let mut params = [&dst as *const _ as *mut c_void, &mut value as *mut _ as *mut c_void, &mut n as *mut _ as *mut c_void]; hipModuleLaunchKernel(f, params.as_mut_ptr());".into(), "params"),
] { assert_takes("a.rs", &format!("{head}pub fn run<'a>(dst: *mut f32, all: &'a [u8]) -> Result<(), E> {{ {body} }}"), name); }
}

#[test]
fn ctypes_structures_are_read_and_never_run() {
    for source in [
        "import ctypes\nraise SystemExit(open('ran', 'w'))\nclass Args(ctypes.Structure):\n    \"\"\"It's `_fields_ = []`.\"\"\"\n    _fields_ = [\n        (\"dst\", ctypes.c_void_p),  # (\n        ('value', ctypes.c_float), ('count', ctypes.c_uint32 * 1),\n    ]\n",
        "from ctypes import *\nCount = c_uint\nclass Head(Structure):\n  _fields_ = [('dst', POINTER(c_double))]\nclass Args(Head):\n  pass\nArgs._pack_ = 1\nArgs._fields_ = (('value', c_float), ('count', Count))\n",
    ] {
        assert_takes("a.py", source, "Args");
    }
    for fields in [
        "make()",
        "[('a', c_int)] + more",
        "[(n, c_int) for n in names]",
        "[('a', c_int)]\nArgs._fields_ += more",
    ] {
        check(&[("a.py", &format!("class Args(Structure):\n    _fields_ = {fields}\n"))], "")
            .refuses(&["_fields_"]);
    }
}

#[test]
fn a_struct_is_too_small_only_if_it_does_not_go_to_hip() {
    let codes = |body: &str| {
        let host = format!("struct A {{ int *out; int n; }}; void f() {{ A a; {body} }}");
        crate::support::codes(&crate::support::run(&[
            "check",
            "group-size-v5.co",
            "--format",
            "json",
            "--host",
            &host,
        ]))
    };
    assert_eq!(codes("memcpy(kernarg, &a, sizeof a);"), ["host-too-small"]);
    assert_eq!(codes("void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &a};"), [""; 0]);
    let text = crate::support::run(&[
        "check",
        "group-size-v5.co",
        "--host",
        "struct A { int *out; int n; };",
    ])
    .stdout;
    assert!(text.find("agrees").unwrap() < text.find("host-too-small").unwrap(), "{text}");
}
