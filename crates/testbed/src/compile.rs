//! Compiles kernels against the real device libraries, and host programs against the runtimes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::tools::{build_folder, openmp, repository, rocm, tool};

/// Compiles `source` (under `tests/kernels/`, or an absolute path) to a code object.
/// The extension gives the language: `hip`, `cl`, `c` (OpenMP), `ll` or `s`.
pub fn compile(source: &str, target: &str, version: u8, extra_flags: &[&str]) -> PathBuf {
    let source = repository().join("tests/kernels").join(source);
    let clang = || clang(version, extra_flags);
    cached(&source, (target, version, extra_flags), "co", |output| {
        let processor = format!("-mcpu={target}");
        let device = ["-target", "amdgcn-amd-amdhsa", &processor];
        let offload = format!("--offload-arch={target}");
        let mut command = clang();
        match source.extension().and_then(|extension| extension.to_str()) {
            Some("hip") => command.arg(offload).args(HIP).arg(&source),
            Some("cl") => command.args(device).args(OPENCL).arg(&source),
            Some("ll" | "s") => command.args(device).arg("-nogpulib").arg(&source),
            Some("c") => {
                let runtime = openmp().join(format!("libomptarget-amdgpu-{target}.bc"));
                let bitcode = output.with_extension("bc");
                run(clang()
                    .args(["-fopenmp", &offload, "--offload-device-only", "-c"])
                    .arg(format!("--libomptarget-amdgpu-bc-path={}", runtime.display()))
                    .args([&source, Path::new("-o"), &bitcode]));
                command.args(device).args(["-nogpulib", "-flto"]).args([bitcode, runtime]);
                command.arg(format!("-Wl,-mllvm,-amdhsa-code-object-version={version}"))
            }
            _ => panic!("{} is in no known language", source.display()),
        };
        run(command.arg("-o").arg(output));
    })
}

/// With uniform blocks, the compiler would never read the hidden remainders.
const HIP: [&str; 5] = [
    "--cuda-device-only",
    "--no-gpu-bundle-output",
    "-nogpuinc",
    "-fno-offload-uniform-block",
    "-c",
];

/// Unless the libraries are linked again after optimising, `printf` is dropped silently.
const OPENCL: [&str; 3] = ["-cl-std=CL2.0", "-Xclang", "-mlink-builtin-bitcode-postopt"];

fn clang(version: u8, extra_flags: &[&str]) -> Command {
    let mut clang = tool("clang");
    clang.args(["-O2", "-Qunused-arguments", &format!("-mcode-object-version={version}")]);
    clang.arg(format!("--rocm-device-lib-path={}/lib/amdgcn/bitcode", rocm().display()));
    clang.args(extra_flags);
    clang
}

/// Builds the C program `source` (named as for [`compile`]) with the ROCm headers and libraries
/// in reach. Give it `-lhsa-runtime64` or `-lamdhip64`, and run it with `Device::command`.
pub fn host_program(source: &str, flags: &[&str]) -> PathBuf {
    let source = repository().join("tests/kernels").join(source);
    cached(&source, flags, "host", |output| {
        let prefix = rocm().display();
        run(Command::new("cc")
            .args([&source, Path::new("-o"), output])
            .args([format!("-idirafter{prefix}/include"), format!("-L{prefix}/lib")])
            .arg(format!("-Wl,-rpath-link,{prefix}/lib"))
            .args(flags));
    })
}

/// Builds a whole HIP program, with its kernels for `target` inside.
pub fn hip_program(source: &str, target: &str, flags: &[&str]) -> PathBuf {
    const START: u64 = 4096;
    let code = fs::read(compile(source, target, 5, flags)).unwrap();
    let source = repository().join("tests/kernels").join(source);
    cached(&source, (target, flags), "program", |output| {
        // This LLVM has no clang-offload-bundler.
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        let table = [1, START, code.len() as u64, id.len() as u64].map(u64::to_le_bytes).concat();
        let mut bundle = [b"__CLANG_OFFLOAD_BUNDLE__", &table[..], id.as_bytes()].concat();
        bundle.resize(START as usize, 0);
        let (packed, object) = (output.with_extension("hipfb"), output.with_extension("o"));
        fs::write(&packed, [bundle, code.clone()].concat()).unwrap();
        run(clang(5, flags)
            .args([
                "--cuda-host-only",
                "-nogpuinc",
                "-nogpulib",
                "-fPIC",
                "-c",
                "-g",
                "-O0",
                &format!("--offload-arch={target}"),
            ])
            .args(["-Xclang", "-fcuda-include-gpubinary", "-Xclang"])
            .args([&packed, &source, Path::new("-o"), &object]));
        let libraries = rocm().join("lib");
        run(Command::new("cc")
            .args([&object, Path::new("-o"), output, Path::new("-L"), &libraries])
            .arg(format!("-Wl,-rpath-link,{}", libraries.display()))
            .arg("-lamdhip64"));
    })
}

/// Builds once for each state of the source, its headers, the options and the tools.
fn cached(source: &Path, options: impl Hash, kind: &str, build: impl FnOnce(&Path)) -> PathBuf {
    let read = |path: &Path| fs::read(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let mut hasher = DefaultHasher::new();
    (read(source), options, rocm(), include_str!("compile.rs")).hash(&mut hasher);
    // Sources in other folders include this one too.
    read(&repository().join("tests/kernels/prelude.h")).hash(&mut hasher);
    for entry in fs::read_dir(source.parent().unwrap()).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "h") {
            read(&path).hash(&mut hasher);
        }
    }
    let folder = build_folder().with_file_name("kernels");
    let stem = source.file_stem().unwrap().display();
    let output = folder.join(format!("{stem}-{:016x}.{kind}", hasher.finish()));
    if !output.exists() {
        // Tests run side by side, so none may see half a file.
        fs::create_dir_all(&folder).unwrap();
        let scratch = tempfile::tempdir_in(&folder).unwrap();
        let draft = scratch.path().join("draft");
        build(&draft);
        // Two builds differ, since clang hashes the output's path into `__hip_cuid_*`. So the first
        // one stays, where a rename would replace it under a test that is using it.
        if let Err(error) = fs::hard_link(draft, &output) {
            assert!(output.exists(), "{}: {error}", output.display());
        }
    }
    output
}

fn run(command: &mut Command) {
    // A test that runs on a device has that device's runtime on the library path.
    let output = command.env_remove("LD_LIBRARY_PATH").env_remove("LD_PRELOAD").output().unwrap();
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
}

/// `driver/openmp.c`, which launches the region of `driver/region.c` through LLVM's libomptarget.
pub fn libomptarget_program() -> PathBuf {
    let (own, llvm) = (openmp().display(), rocm().join("lib"));
    let search = format!("-Wl,--disable-new-dtags,-rpath,{own},-rpath-link,{}", llvm.display());
    host_program("driver/openmp.c", &[&format!("-L{own}"), "-lomptarget", &search])
}

/// The name of the kernel for the OpenMP region in `function`. It varies with the source's inode.
pub fn region_kernel(code: &Path, function: &str) -> String {
    let mut list = tool("llvm-nm");
    list.env_remove("LD_LIBRARY_PATH").env_remove("LD_PRELOAD").arg("-j").arg(code);
    let symbols = String::from_utf8(list.output().unwrap().stdout).unwrap();
    let mut kernels = symbols.lines().filter_map(|symbol| symbol.strip_suffix(".kd"));
    kernels.find(|name| name.contains(&format!("_{function}_l"))).expect("such a region").into()
}
