//! Compiles the recorder, which stable Cargo cannot give to another crate as a file.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src");
    let variable = |name| env::var(name).unwrap_or_default();
    let library = PathBuf::from(variable("OUT_DIR")).join("recorder.so");
    if !variable("TARGET").starts_with("x86_64-unknown-linux-gnu") {
        return fs::write(library, []).expect("OUT_DIR can be written");
    }
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([
        "src/recorder/lib.rs",
        "--edition=2024",
        "--crate-type=cdylib",
        "--crate-name=kernarg_recorder",
    ]);
    rustc.args(["--target", &variable("TARGET"), "-Copt-level=2", "-Clto", "-Cstrip=symbols"]);
    // The runtime unloads its tools as it shuts down, while its threads may still call in.
    rustc.arg("-Clink-arg=-Wl,-z,nodelete").arg("-o").arg(library);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    assert!(rustc.status().expect("rustc runs").success(), "the recorder does not compile");
}
