//! Planned layouts against clang's and rustc's, on seeded random declarations.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use kernarg_core::signature::{self, Lang, Side};
use testbed::{compile, tool};

use crate::support::{items, kernels, pipe, run};

const SCALARS: &str = "char,unsigned char,short,unsigned short int,int,unsigned,long,\
    long unsigned int,float,double,size_t,__int128,char2,char3,uchar4,short3,int2,float3,float4,\
    double2,long3,double4,int8,float16";
const HIP_SCALARS: &str = "bool,long long,long double,_Float16,wchar_t,void *,float _Complex";

/// HIP's vectors in the shape that its header gives them. Kernarg is not shown these.
const HIP_HEADER: &str = "
#define __global__ __attribute__((global))
typedef unsigned long size_t;
template <class T, int N> struct alignas(N == 3 ? sizeof(T) : N * sizeof(T)) V { V() {} T e[N]; };
using char2 = V<char, 2>; using char3 = V<char, 3>; using uchar4 = V<unsigned char, 4>;
using short3 = V<short, 3>; using int2 = V<int, 2>; using float3 = V<float, 3>;
using float4 = V<float, 4>; using double2 = V<double, 2>; using long3 = V<long, 3>;
using double4 = V<double, 4>;
typedef int int8 __attribute__((ext_vector_type(8)));
typedef float float16 __attribute__((ext_vector_type(16)));
";

struct Writer {
    rng: Rng,
    is_hip: bool,
    types: Vec<String>,
    text: String,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn any_type(&mut self) -> String {
        self.types[self.rng.usize(..self.types.len())].clone()
    }

    fn member(&mut self, name: &str) -> String {
        let of_type = self.any_type();
        match self.rng.u8(..12) {
            0 => format!("{of_type} {name}[{}];", self.rng.u8(1..4)),
            1 => format!("{of_type} {name} __attribute__((aligned({})));", 1 << self.rng.u8(..6)),
            2 => format!("{of_type} {name} __attribute__((packed));"),
            3 => format!("short {name}, {name}b[2][1 + 2];"),
            4 => format!("union {{ {of_type} {name}; char {name}b[5]; }};"),
            5 | 6 if self.is_hip => {
                let unit = self.pick(&["unsigned char", "short", "int", "long"]);
                let (first, gap) = (self.rng.u8(1..9), self.rng.u8(..4));
                format!("{unit} {name} : {first}, : {gap}, {name}b : 7;")
            }
            7 => format!("{} float *{name};", if self.is_hip { "const" } else { "global" }),
            _ => format!("{of_type} {name};"),
        }
    }

    fn define(&mut self, name: String) {
        let members: String =
            (0..self.rng.u8(1..5)).map(|n| self.member(&format!("m{n}"))).collect();
        let (align, plain) =
            (1 << self.rng.u8(..5), format!("typedef struct {{ {members} }} {name};"));
        let attribute = self.pick(&["", "__attribute__((packed))"]);
        let top = self.pick(&["3", "300", "-200", "1 << 20", "0x100000000"]);
        let definition = match self.rng.u8(..9) {
            0 => format!("typedef struct __attribute__((packed)) {{ {members} }} {name};"),
            1 => {
                format!("typedef struct {{ {members} }} __attribute__((aligned({align}))) {name};")
            }
            2 => format!("#pragma pack(push, {align})\n{plain}\n#pragma pack(pop)"),
            3 => format!("typedef union {{ {members} }} {name};"),
            4 => format!("typedef enum {attribute} {{ {name}_A, {name}_B = {top} }} {name};"),
            5 => format!("typedef {} {name} __attribute__((aligned(1)));", self.types[0]),
            _ => plain,
        };
        self.text.extend([&definition, "\n"]);
        self.types.push(name);
    }

    fn parameter(&mut self, index: u8) -> String {
        let space = if self.is_hip { "" } else { self.pick(&["global", "__local", "constant"]) };
        let of_type = self.any_type();
        match self.rng.u8(..8) {
            0 => format!("{space} {of_type} *__restrict__ p{index}"),
            1 => format!("{space} {of_type} p{index}[4]"),
            _ => format!("{of_type} p{index}"),
        }
    }
}

/// The text, with the kernels `k0` and on, and the types `T0_0` and on.
fn random_source(lang: Lang, count: usize) -> String {
    let is_hip = lang == Lang::Hip;
    let scalars = SCALARS.split(',').chain(HIP_SCALARS.split(',').filter(|_| is_hip));
    let scalars: Vec<_> =
        scalars.filter(|&it| is_hip || it != "size_t").map(String::from).collect();
    let mut it = Writer { rng: Rng::with_seed(6), is_hip, types: Vec::new(), text: String::new() };
    for kernel in 0..count {
        it.types = it.rng.choose_multiple(scalars.iter().cloned(), 4);
        (0..3).for_each(|index| it.define(format!("T{kernel}_{index}")));
        let params: Vec<_> = (0..it.rng.u8(..8)).map(|index| it.parameter(index)).collect();
        let prefix = if is_hip { "extern \"C\" __global__" } else { "kernel" };
        it.text += &format!("{prefix} void k{kernel}({}) {{}}\n\n", params.join(", "));
    }
    it.text
}

fn agrees_with_clang(lang: Lang, file: &str, header: &str) {
    let (text, folder) = (random_source(lang, 600), tempfile::tempdir().unwrap());
    let path = folder.path().join(file);
    fs::write(&path, format!("{header}{text}")).unwrap();
    let object = compile(path.to_str().unwrap(), "gfx900", 5, &["-w", "-O1", "-nogpulib"]);
    let built = run(&["show", object.to_str().unwrap(), "--format", "json"]).json();
    assert_eq!(kernels(&built).count(), 600);
    for (kernel, text) in kernels(&built).zip(text.split("\n\n")) {
        let options = kernarg_core::plan::Options::new(lang, 5, None);
        let layout = kernarg_core::plan::plan(text, options).expect(text).kernel.layout;
        let planned = layout
            .args
            .iter()
            .map(|arg| serde_json::json!([arg.offset, arg.size, arg.kind.name()]));
        let real = items(kernel, "args").iter();
        let real =
            real.map(|arg| serde_json::json!([arg["offset"], arg["size"], arg["value_kind"]]));
        assert_eq!(planned.collect::<Vec<_>>(), real.collect::<Vec<_>>(), "{text}");
        assert_eq!(kernel["kernarg_size"], layout.size(), "{text}");
        assert_eq!(kernel["kernarg_align"], layout.align.unwrap(), "{text}");
    }
}

#[test]
fn hip_signatures_agree_with_clang() {
    agrees_with_clang(Lang::Hip, "random.hip", HIP_HEADER);
}

#[test]
fn opencl_signatures_agree_with_clang() {
    agrees_with_clang(Lang::OpenCl, "random.cl", "");
}

#[test]
fn host_structs_agree_with_clang_for_x86_64() {
    let mut program = format!("{HIP_HEADER}\n#undef __global__\n#define __global__\n");
    for (index, text) in random_source(Lang::Hip, 500).split_terminator("\n\n").enumerate() {
        let text = format!("{text}\nstruct S{index} {{ char a; T{index}_2 b; T{index}_1 c; }};\n");
        let source = signature::parse(&text, Lang::Hip).unwrap();
        let it = source.last_struct(Side::Host).unwrap().unwrap();
        let (name, size, align) = (&it.name, it.size, it.align);
        program += &format!(
            "{text}static_assert(sizeof({name}) == {size} && alignof({name}) == {align});"
        );
        for param in &it.params {
            let (member, offset) = (param.name.as_ref().unwrap(), param.offset);
            program +=
                &format!("static_assert(__builtin_offsetof({name}, {member}) == {offset});\n");
        }
    }
    let flags = ["-target", "x86_64-linux-gnu", "-w", "-fsyntax-only"];
    assert_compiles(tool("clang").args(flags), "host.cpp", &program);
}

#[test]
fn rust_structs_agree_with_rustc() {
    let mut types =
        vec!["u8", "i16", "f32", "u64", "u128", "bool", "char", "usize", "*mut [u8; 3]"];
    types.extend(["Option<&'static u8>", "core::ffi::c_int", "[u16; N + 1]", "Small", "Pair"]);
    types.extend(["[u8; (N + 7) & !7]", "[u8; !N >> 60]", "[u8; (N + 3) & MASK]"]);
    let shared = "const N: usize = 2; const MASK: usize = !3;
        #[repr(u8)] #[derive(Clone, Copy)] enum Small { A = 1, B }
        #[derive(Clone, Copy)] #[repr(C)] pub struct Pair(pub u8, Wide); type Wide = f64;\n";
    let (mut rng, mut program) = (Rng::with_seed(6), String::from(shared));
    for index in 0..200 {
        let fields: String =
            (0..rng.u8(1..6)).map(|n| format!("m{n}: {}, ", rng.choice(&types).unwrap())).collect();
        let repr = rng.choice(["", "", ", packed", ", packed(4)", ", align(32)"]).unwrap();
        let keyword = rng.choice(["struct", "struct", "union"]).unwrap();
        let text = format!("#[repr(C{repr})] {keyword} S{index} {{ {fields} }}\n");
        let source = signature::parse(&format!("{shared}{text}"), Lang::Hip).unwrap();
        let it = source.last_struct(Side::Host).unwrap().unwrap();
        let mut facts = format!("size_of::<S{index}>() == {}", it.size);
        facts += &format!(" && align_of::<S{index}>() == {}", it.align);
        for (n, param) in it.params.iter().enumerate() {
            facts += &format!(" && core::mem::offset_of!(S{index}, m{n}) == {}", param.offset);
        }
        program += &format!("{text}const _: () = assert!({facts});\n");
    }
    let flags = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Awarnings"];
    assert_compiles(Command::new("rustc").args(flags), "host.rs", &program);
}

pub fn assert_compiles(compiler: &mut Command, file: &str, program: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(file), program).unwrap();
    let output = compiler.arg(file).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn ir_lines_get_the_sizes_and_alignments_that_llc_gave() {
    let module = include_str!("../../../../tests/fixtures/src/alignment.ll");
    for (object, version) in [("alignment-llvm22-v4.o", "4"), ("alignment-llvm22-v5.o", "5")] {
        let built = run(&["show", object, "--format", "json"]).json();
        assert_eq!(kernels(&built).count(), 12);
        for real in kernels(&built) {
            let name = real["name"].as_str().unwrap();
            let mut args = vec!["plan", "-", "-k", name, "--cov", version, "--format", "json"];
            if !name.contains(['0', '8']) {
                args.extend(["--implicit", "full"]);
            }
            let planned = pipe(&args, module).json();
            let planned = kernels(&planned).next().unwrap();
            for key in ["kernarg_size", "kernarg_align"] {
                assert_eq!(planned[key], real[key], "{key} of {name} in {object}");
            }
        }
    }
}
