//! Text that people paste: metadata, diffs of it, names and declarations.

use kernarg_core::names::Demangled;
use kernarg_core::plan::{self, Implicit, Options};
use kernarg_core::signature::Lang;
use kernarg_core::{Input, LayoutFile, host, triton};

use super::{Target, texts};
use crate::fixtures::{self, KERNELS};
use crate::invariants::{self, pick};
use crate::read;

pub const PASTED: Target =
    Target { run: |input| layout_file(input) || read::checked(input), seeds };

pub fn layout_file(input: &[u8]) -> bool {
    let Ok(opened) = Input::open(input) else { return false };
    let Some(file) = opened.layout_file() else { return false };
    for object in file.objects().iter() {
        invariants::of_kernels(&object.kernels, input);
    }
    if let LayoutFile::Patch(patch) = file
        && let Some(link) = patch.link(&|_, _| true)
        && let Some(second) = &link.second
    {
        kernarg_render::diff::markdown(&link.first, second, None);
    }
    true
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for name in ["mixed-v2.s", "mixed-v4.s"] {
        let text = String::from_utf8(fixtures::built(name)).unwrap();
        let yaml = &text[text.find("---").unwrap()..text.rfind("...").unwrap()];
        let lines: Vec<_> = yaml.lines().collect();
        let prefixed = |prefix: &str, lines: &[&str]| -> String {
            lines.iter().map(|line| format!("{prefix}{line}\n")).collect()
        };
        let diff = format!(
            "--- a/k.s\n+++ b/k.s\n@@ -1,{0} +1,{0} @@\n{1}{2}{3}{4}",
            lines.len() - 1,
            prefixed(" ", &lines[..9]),
            prefixed("-", &lines[9..10]),
            prefixed("+", &[&lines[9].replace('8', "4")]),
            prefixed(" ", &lines[10..]),
        );
        let checks = prefixed("; CHECK-NEXT: ", &lines);
        seeds.extend([
            format!("  AMDGPU  0x4d0\tNT_AMDGPU_METADATA\n    AMDGPU Metadata:\n    {yaml}...\n"),
            checks.replacen("16", "{{[0-9]+}}", 1).replacen('8', "[[N:[0-9]+]]", 1),
            prefixed("> ", &lines[5..30]),
            checks,
            diff,
        ]);
    }
    seeds.into_iter().map(String::into_bytes).collect()
}

/// Declarations in C, Rust or IR, a mangled name, or the signature in Triton's IR.
pub const SIGNATURE: Target = Target { run: signature, seeds: signatures };

fn signature(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (lang, mut kernel) = (*pick(&[Lang::Hip, Lang::OpenCl], input), KERNELS[0].clone());
    if text.starts_with('_') {
        let name = Demangled::new(&text);
        name.label(&mut kernel.layout);
        name.split();
    }
    triton::label(&mut kernel, &[&text]);
    if let Ok(comparison) = host::compare(&text, pick(&KERNELS, input), lang) {
        kernarg_render::host::diagrams(&comparison, pick(&KERNELS, input), "k");
    }
    let Ok(plan) = plan::plan(&text, Options::new(lang, 5, Some(Implicit::Full))) else {
        return false;
    };
    kernarg_render::remarks::reordering_paragraph(&plan);
    let args = &plan.kernel.layout.args;
    // With no function, the arguments may be the members of a union.
    let is_function = !plan.notes.iter().any(|note| note.starts_with("There is no function"));
    assert!(
        !is_function || args.is_sorted_by(|a, b| a.end() <= b.offset),
        "a plan overlaps: {args:?}"
    );
    invariants::of_kernels(&[plan.kernel], input);
    true
}

fn signatures() -> Vec<Vec<u8>> {
    let is_source = |extension: &str| ["hip", "cl", "ll", "c"].contains(&extension);
    let folders = ["tests/fixtures/src", "tests/kernels/debug", "assets/samples/src"];
    let mut seeds = folders.map(|folder| fixtures::folder(folder, is_source)).concat();
    let named = read::kernels(&fixtures::built("signatures.co"));
    seeds.extend(named.into_iter().map(|kernel| kernel.name.into_bytes()));
    seeds.push(format!("tt.func public @{}(%x: !tt.ptr<f32> loc(\"x\"))", KERNELS[0].name).into());
    seeds.extend(texts(&[
        "#define N (2 << 1)\n#pragma pack(push, 2)\nstruct S { int a : 3; long b[N * 2]; };\n\
         #pragma pack(pop)\n#if 1\nenum E : char { A = sizeof(S) };\n#endif\n\
         union alignas(16) U { S s; float3 v; }; using T = U; namespace n { struct D : S {}; }\n\
         typedef float V __attribute__((ext_vector_type(3), aligned(32)));\n\
         __global__ void k(T u, E e, n::D d, V v, void (*f)(int), const S &s);",
        "const N: usize = 3; #[repr(C, packed(2))] struct S { a: u8, b: [f32; N], c: *mut u8 }\n\
         #[repr(u8)] enum E { A } type T = S; #[repr(C, align(16))] union U { a: u8 }\n\
         pub unsafe extern \"gpu-kernel\" fn k(s: T, e: E, u: U, p: Option<&u32>) {}",
        "%S = type <{ i8, [3 x <2 x half>] }>\n\
         define amdgpu_kernel void @k(ptr addrspace(4) byref(%S) align 8 %s, i1 inreg %b) #0 {}\n\
         attributes #0 = { \"amdgpu-implicitarg-num-bytes\"=\"48\" }",
    ]));
    seeds
}
