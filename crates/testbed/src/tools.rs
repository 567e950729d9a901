//! Where `./dev` installs compilers and runtimes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The folder of the running test binary, where Cargo also puts the emulator.
pub(crate) fn build_folder() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// The prefix with clang, the device libraries, ROCr and AMD's HIP runtime.
pub fn rocm() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| locate("KERNARG_ROCM"));
    &FOLDER
}

/// The prefixes of clang 19 and clang 22.
pub fn clangs() -> [&'static Path; 2] {
    static NEWER: LazyLock<PathBuf> = LazyLock::new(|| locate("KERNARG_NEWER_CLANG"));
    [rocm(), &NEWER]
}

/// The folder with LLVM's libomptarget and its device runtime.
pub(crate) fn openmp() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| locate("KERNARG_OPENMP"));
    &FOLDER
}

pub(crate) fn old_rocr() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| locate("KERNARG_OLD_ROCR"));
    &FOLDER
}

pub(crate) fn old_hips() -> [&'static Path; 2] {
    static FOLDERS: LazyLock<[PathBuf; 2]> =
        LazyLock::new(|| ["KERNARG_HIP_6_0", "KERNARG_HIP_6_1"].map(locate));
    FOLDERS.each_ref().map(PathBuf::as_path)
}

/// One of LLVM's programs, such as `llvm-mc`.
pub fn tool(name: &str) -> Command {
    Command::new(rocm().join("bin").join(name))
}

/// As [`tool`], but of LLVM 22.
pub fn newer_tool(name: &str) -> Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| locate("KERNARG_NEWER_LLVM"));
    Command::new(FOLDER.join("bin").join(name))
}

/// `./dev test` sets the variable. Under a plain `cargo test`, ask `./dev` for it.
fn locate(variable: &str) -> PathBuf {
    if let Some(folder) = env::var_os(variable) {
        return folder.into();
    }
    let mut dev = Command::new(repository().join("dev"));
    dev.args(["locate", variable]).env_remove("LD_LIBRARY_PATH").stderr(Stdio::inherit());
    let output = dev.output().expect("./dev runs");
    assert!(output.status.success(), "./dev could not install what {variable} points to");
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}
