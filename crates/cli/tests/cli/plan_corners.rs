//! The corners of each host language. A layout there is its compiler's, or it is refused.

use std::process::Command;

use kernarg_core::signature::{self, Lang, Side};
use testbed::tool;

use crate::plan_compilers::assert_compiles;

#[track_caller]
fn size_of_last(text: &str) -> u32 {
    let source = signature::parse(text, Lang::Hip).expect(text);
    source.last_struct(Side::Host).expect(text).expect(text).size
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let laid = signature::parse(text, Lang::Hip).and_then(|it| it.last_struct(Side::Host));
    let message = laid.expect_err(text).to_string();
    assert!(message.contains(cause), "{text}: {message}");
}

#[test]
fn odd_corners_of_c_agree_with_clang() {
    let lengths = "~0u >> 28, -1u / 0x10000000, (0u - 1 > 0) + 1, (-1 < 0u) + 1, (-1L < 0u) + 1, \
        ~0ull >> 60, (13 + 7) & ~7ull, (sizeof(int) - 8 > 0) + 1, -0x80000000 >> 29, 9 + (-8 >> 1), \
        (1 ? -1 : 0u) >> 30, (0xffffffff + 2) * 3, (4294967295 + 2) >> 31, \
        1 << 31 >> 30 & 7, sizeof(char &)";
    let lengths = lengths.split(", ").map(|length| format!("char a[{length}];"));
    let others = [
        "#if __GNUC__ >= 4\nlong a;\n#else\nchar a;\n#endif",
        "#if ~0u > 0xffffffff && -1 > 0u\nlong a;\n#else\nchar a;\n#endif",
        "int a; // as in C:\\\nlong b;\nchar c;",
        "int a; void f()\n__attribute__((noinline)); long b;",
        "int a; int f() const\n__attribute__((noinline))\n{ return a; } long b;",
        "enum { ALL = ~0u } a;",
        "typedef char T; template <class X> struct B { typedef long T; };\n\
         template <class X> struct D : B<X> { T v; }; D<int> a[3]; struct : D<int> { T v; } b;",
        "enum { NONE = -1, TOP = 1 << 31 } a;",
        "enum { NONE = -1, TOP = 1u << 31 } a;",
        "#define W 0\n#if W == 0 || 64 % W\nlong a;\n#endif",
        "#if (0 or 1) and not 0\nlong a;\n#endif",
        "struct B { int a; char b; template <class T> B(T); }; struct : B { char c; } d;",
        "struct B { int a; char b; B &operator=(B &&); }; struct : B { char c; } d;",
        "struct B { int a; char b; B &operator=(const B &); }; struct : B { char c; } d;",
        "struct B { int &a; char b; }; struct : B { char c; } d;",
        "#pragma pack(push, outer, 1)\n#pragma pack(push, 4)\n#pragma pack(pop, outer)\n\
         struct { char c; long l; } a;",
        "#define X 1\n#pragma push_macro(\"X\")\n#undef X\n#define X 4\n\
         #pragma pop_macro(\"X\")\nchar a[X];",
        "#if __SIZEOF_POINTER__ == 8 && __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__\nlong a;\n#endif",
        "static constexpr unsigned N = 5; char a[(N - 8 > 0) + 1], b[-N % 8];",
        "static constexpr unsigned long N = -1; char a[N >> 60];",
        "static constexpr unsigned char N = 300; char a[N], b[(N - 45 < 0) + 1];",
        "static constexpr signed char N = 200; char a[N + 60];",
        "static constexpr bool B = 4; static constexpr auto N = 5u; char a[B], b[-N % 8];",
        "enum E : unsigned { N = 5 }; char a[(N - 8 > 0) + 1];",
        "template <class T, T N> struct P { char a[(N - 8 > 0) + 1]; }; P<unsigned, 5> a; P<int, 5> b;",
        "template <unsigned long N = 5> struct P { char a[-N % 8]; }; P<> a; P<7> b;",
    ];
    let mut program = String::new();
    for (index, members) in lengths.chain(others.map(String::from)).enumerate() {
        let text = format!("struct S{index} {{\n{members}\n}};\n");
        let size = size_of_last(&text);
        program += &format!("{text}static_assert(sizeof(S{index}) == {size});\n");
    }
    let flags = ["-target", "x86_64-linux-gnu", "-w", "-fsyntax-only"];
    assert_compiles(tool("clang").args(flags), "host.cpp", &program);
}

#[test]
fn what_c_leaves_open_is_refused() {
    assert_refused("struct A { std::array<int, 0> a; int b; };", "standard library");
    assert_refused("struct A {\n#if 'a' == 97\nlong a;\n#endif\nchar b; };", "this condition");
    let halves = "constexpr double D = 5; constexpr int N = D / 2 * 2; struct A { char a[N]; };";
    assert_refused(halves, "no known value");
}

#[test]
fn odd_corners_of_rust_agree_with_rustc() {
    for (before, member) in [
        ("use core::ffi::c_long as c_int;", "c_int"),
        ("use core::{ffi::c_short as Short, fmt::Write as _};", "Short"),
        ("#[repr(C)] struct Path { n: u32 }", "*const Path"),
        ("type Four = [u8; 4]; struct D<'a>(Four, &'a [u8]);", "*const D<'static>"),
    ] {
        let text = format!("{before} #[repr(C)] struct A {{ a: u8, b: {member} }}");
        let size = size_of_last(&text);
        let program = format!("{text} const _: () = assert!(size_of::<A>() == {size});");
        let flags = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Awarnings"];
        assert_compiles(Command::new("rustc").args(flags), "host.rs", &program);
    }
}

#[test]
fn what_is_not_followed_in_rust_is_refused() {
    for (before, member, cause) in [
        ("mod a { pub const N: usize = 1; } const N: usize = 2;", "[u8; N]", "defined twice"),
        ("mod a { type T = u8; } use core::ffi::c_int as T;", "T", "defined twice"),
        ("", "*const std::ffi::CStr", "wide pointer"),
        ("", "*const [[u8; 4]]", "wide pointer"),
        ("type Bytes = [u8];", "*const Bytes", "wide pointer"),
        ("struct Tailed { n: u32, tail: str }", "&'static Tailed", "wide pointer"),
        ("#[repr(C)] enum E { X = 1 << 40 }", "E", "does not fit"),
        ("#[repr(u8, align(4))] enum E { X }", "E", "`align`"),
    ] {
        assert_refused(&format!("{before} #[repr(C)] struct A {{ a: {member} }}"), cause);
    }
}

/// `N` is 5 before the statements.
fn ctypes_with(statements: &str, member: &str) -> String {
    let class = format!("class A(Structure):\n    _fields_ = [('a', {member})]");
    format!("from ctypes import *\nN = 5\n{statements}\n{class}\n")
}

#[test]
fn odd_corners_of_ctypes_agree_with_python() {
    let lengths = "8 + -N % 8, (N + 7) // 8, 9 + -N // 2, 9 + N // -2, 9 + N % -3, (N + 7) & ~7";
    let lengths = lengths.split(", ").map(|it| ctypes_with("", &format!("c_char * ({it})")));
    let others = [
        ("from ctypes import c_long as c_int", "c_int"),
        ("if N == 5: x = [0] * 9; x[N] = N\ndef f(a=(1, N)): pass", "c_char * N"),
        ("T = c_short\nn: T = 3", "T"),
    ];
    for text in lengths.chain(others.map(|(statements, member)| ctypes_with(statements, member))) {
        let program = format!("{text}assert sizeof(A) == {}, sizeof(A)\n", size_of_last(&text));
        assert_compiles(&mut Command::new("python3"), "host.py", &program);
    }
}

#[test]
fn what_is_not_followed_in_ctypes_is_refused() {
    let set_again = "N += 3|N <<= 1|M, N = 1, 2|N: int = 8|for N in range(9): pass|if x: N = 1|\
        M = N = 1|x = 1; N = 1|def make(N): pass|from sizes import WIDE as N";
    for statement in set_again.split('|') {
        assert_refused(&ctypes_with(statement, "c_char * N"), "set more than once");
    }
    for length in ["N & 4 == 4", "1 < N < 3", "N / 1"] {
        assert_refused(&ctypes_with("", &format!("c_char * ({length})")), "_fields_");
    }
    for packing in ["if x:\n        _pack_ = 1", "if x: _pack_ = 1"] {
        let text =
            ctypes_with("", "c_int").replace("_fields_", &format!("{packing}\n    _fields_"));
        assert_refused(&text, "may not be set");
    }
}
