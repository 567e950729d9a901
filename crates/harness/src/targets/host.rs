//! Host code: whole launchers with their headers, and the debug info of a host binary.

use kernarg_core::host::{self, Headers, HostCode, Options};
use kernarg_core::link::{Link, Side};

use super::{Target, texts};
use crate::fixtures::KERNELS;
use crate::invariants::pick;

/// Source whose headers follow it after form feeds, as `1`, `2` and so on; or an ELF file.
pub const HOST: Target = Target { run, seeds };

struct Numbered<'a>(Vec<&'a str>);

impl Headers for Numbered<'_> {
    fn find(&self, name: &str, _: Option<&str>) -> Result<Option<String>, String> {
        Ok(self.read(name).ok().map(|_| name.into()))
    }

    fn read(&self, path: &str) -> Result<String, String> {
        Ok((*path.parse().ok().and_then(|place: usize| self.0.get(place)).ok_or(path)?).into())
    }
}

fn run(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let files = Numbered(text.split('\x0c').collect());
    let mut options = Options::default();
    options.host_type =
        pick(&[None, None, Some("Args"), Some("Box<int, 2>")], input).map(String::from);
    let code = match host::is_binary(input) {
        true => HostCode::of_binary(&input, &options),
        false => HostCode::of_source("", files.0[0], &options, &files),
    };
    let kernel = pick(&KERNELS, input);
    let comparison = match code.and_then(|code| {
        code.choices();
        code.compare(kernel)
    }) {
        Ok(comparison) => comparison,
        Err(error) => {
            error.excerpt(files.0[0]);
            return false;
        }
    };
    kernarg_render::host::diagrams(&comparison, kernel, "k");
    let mut side = Side::new(kernel.clone(), None);
    side.host = Some(comparison.host);
    if let Ok(sections) = Link::new(side).sections() {
        let linked = Link::from_sections(&sections).unwrap().first.host.unwrap();
        assert_eq!(linked.compare(kernel).first_difference, comparison.first_difference);
    }
    true
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = texts(&[
        "#include \"1\"\n#if defined(A) && B(1) > 2\n#else\nnamespace n { struct Args : Base { PAD(0) Box<float> b; }; }\n#endif\n\
 void f(int n) { n::Args a{}; size_t s = sizeof a; void *c[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &a, &s}; hipModuleLaunchKernel(h, c); }\x0c\
 #pragma once\n#include \"1\"\n#define PAD(n, ...) char _p##n[4] __VA_OPT__(x);\n_Pragma(\"pack(push, 4)\")\n\
 template <class T, int N = (1 ? 2 : 3)> struct Box { T v[N]; Box *next; };\nclass Base { int x = 0; public: Base() : x{1} {} void operator=(int); };",
        "struct Args { float *p; int n; }; void L::run(Args &a, float *x) { auto *k = (Args *)kernarg; void *v[2]; v[0] = &a.p; v[1] = &x[1];\n\
 hipModuleGetFunction(&f, m, \"k\"); hipLaunchKernel(f, v); memcpy(kernarg, &a, 8); R\"x(})x\"; }",
        "import ctypes as c\nN = 2\nP = c.POINTER(c.c_float)\nclass Args(c.Structure):\n    '''x'''\n    _pack_ = 4\n    _fields_ = [('p', P), (\"n\", c.c_int * N), ('b', c.c_int, 3)]\ndef f():\n    a = Args()\n    g(c.sizeof(a))\n",
        "use a::b;\n#[repr(C)] struct Args { p: *mut f32, n: u32 }\nfn f(x: *mut f32) { let mut n = 1u32; let a = Args { p: x, n };\n\
 let mut p = [&mut n as *mut _ as *mut c_void, &x as *const _ as *mut c_void]; launch(p, size_of_val(&a), r#\"}\"#); }",
    ]);
    seeds.push(crate::fixtures::built("padded.co"));
    seeds
}
