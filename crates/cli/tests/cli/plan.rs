//! `kernarg plan`, on text as people paste it.

use serde_json::Value;

use crate::support::{assert_80_columns, items, kernels, pipe, run};

/// `0+8 8+4 =12`: each argument's offset and size, then the segment's size.
fn places(document: &Value) -> String {
    let kernel = kernels(document).next().unwrap();
    let args =
        items(kernel, "args").iter().map(|arg| format!("{}+{} ", arg["offset"], arg["size"]));
    format!("{}={}", args.collect::<String>(), kernel["kernarg_size"])
}

fn plan(text: &str) -> String {
    places(&pipe(&["plan", "-", "--format", "json"], text).json())
}

#[test]
fn pasted_text_gives_the_same_as_clean_text() {
    for text in [
        "k(char, float*, int)",
        "\u{1b}[1;32mvoid\u{1b}[0m k(char, float*, int)",
        "\u{feff}void k(char a, // why\r\n float *b,\u{a0}/* n */ int c);\r\n",
        "Why's this wrong?\n```cpp\nvoid k(char a, float *b, int c) {\n```\nThanks!",
        "extern “C” __global__ void __launch_bounds__(64, 2) k(bool local, Foo *, int n = 1) {}",
        "#ifndef H\n#define H\n#include <a.h>\n#define R \\\n __restrict__\n#ifdef __cplusplus\n\
         extern \"C\" {\n#endif\nvoid k(char a, float *R b, std::uint32_t c);\n}\n#endif",
        "namespace n { template <class T> T f(T x) { return x; } struct P { P() : a{0} {} int a;\n\
         int get() const { return a; } }; __global__ void k(char, void (*f)(int), P p) {\n#if X\n\
         #endif\n} } int main() { k<<<1, 1>>>('}', 0, {}); }",
        "#[unsafe(no_mangle)] pub extern \"gpu-kernel\" fn k<'a>(a: u8, b: &'a f32, c: P) {}\n\
         #[repr(C)] struct P { x: [u16; 2], y: [u32; 0] } impl P { fn new() {} }",
        "#[cfg_attr(test, derive(Debug))] #[repr(C)] struct P { x: u32 } fn k(a: u8, b: &f32, c: P) {}",
        "define amdgpu_kernel void @k(i8 %a, ptr addrspace(1) align(8) %b, i32 %c) {",
        "%s = type { i16, i8 }\n+define amdgpu_kernel void @k(i1 zeroext, i8 addrspace(1)* align 64\
         , ptr addrspace(4) byref(%s) align 4 %c) #0 { ; why",
    ] {
        assert_eq!(plan(text), "0+1 8+8 16+4 =20", "{text}");
    }
}

#[test]
fn a_bare_struct_is_the_whole_segment() {
    let text = "struct p2 { unsigned _p0, _p1; };
        struct __attribute__((packed)) KernelArgs { void *p; p2 _p0; char c; int n; };";
    assert_eq!(plan(text), "0+8 8+8 16+1 17+4 =24");
}

#[test]
fn exported_structs_are_read_back() {
    let signature = "void k(char a, double *b, short c, float3 d)";
    for format in ["c", "rust"] {
        let exported = run(&["plan", signature, "--format", format]).ok().stdout;
        assert_eq!(plan(&exported), "0+1 1+7 8+8 16+2 18+2 20+12 =32", "{exported}");
    }
}

#[test]
fn the_better_order_is_given() {
    let text = run(&["plan", "void k(char a, void *p, int n)"]).ok().stdout;
    assert!(text.contains("save 4 bytes, from 20 to 16: p, n, a."), "{text}");
    assert_80_columns(&text);
}

#[test]
fn a_union_alone_is_not_reordered() {
    let text = pipe(&["plan", "-"], "union U { char a[9]; double b; };").ok().stdout;
    assert!(text.contains("16 bytes, align 8") && text.contains("No other order"), "{text}");
}

#[test]
fn what_cannot_be_known_is_refused() {
    for (text, words) in [
        ("void k(int a,\n  Foo b)", "unknown type `Foo`|typedef|2 | Foo b)|^^^"),
        ("template <class T> __global__ void k(T a) {}", "`T` is a template's parameter"),
        ("void k(std::pair<int, int> a)", "`pair` is a template"),
        ("struct S { int a[N]; }; void k(S s)", "`N` has no known value"),
        ("struct S { char a; int b; } PACKED;", "`PACKED`|#define"),
        ("#ifdef WIDE\ntypedef double T;\n#endif\nvoid k(T t)", "how the file is built"),
        ("struct S { a: u8, b: u32 }", "#[repr(C)]"),
        ("#[repr(C)] #[cfg_attr(unix, repr(packed))] struct S { a: u8 }", "how the crate is built"),
        ("enum E { ALL = ~0ull }; void k(E e)", "more than 63 bits"),
        ("fn k(a: &[f32])", "wide pointer"),
        ("define amdgpu_kernel void @k(%pair %a)", "unknown type `%pair`"),
        ("void k(int a", "the text ends"),
        ("", "no function or struct"),
    ] {
        pipe(&["plan", "-"], text).refuses(&words.split('|').collect::<Vec<_>>());
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let chain: String = (0..99).map(|n| format!("struct S{} {{ S{n} a; }};", n + 1)).collect();
    let doubling: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    for (text, counts) in [
        ("struct {".repeat(9999), "nesting"),
        (format!("void k(int {}", "(*".repeat(9999)), "nesting"),
        (format!("struct S {{ int a[{}1]; }};", "-".repeat(9999)), "nesting"),
        (format!("fn k(a: {}", "[".repeat(9999)), "nesting"),
        (format!("define amdgpu_kernel void @k({}", "{".repeat(9999)), "nesting"),
        (format!("typedef int S0; {chain}"), "nesting"),
        (format!("{doubling}M0"), "tokens"),
        ("struct S { int a[1 << 40]; };".into(), "bytes in a kernarg segment"),
    ] {
        pipe(&["plan", "-"], text).refuses(&[counts]);
    }
}
