//! The `kernarg` command, whose answers the page must equal.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;

static COMMAND: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("KERNARG_COMMAND").map_or_else(build, PathBuf::from));

fn build() -> PathBuf {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--release", "--locked", "-p", "kernarg"])
        .current_dir(super::repository())
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("../release/kernarg")
}

pub fn path() -> &'static std::path::Path {
    &COMMAND
}

pub fn kernarg(arguments: &[&dyn AsRef<OsStr>]) -> Output {
    Command::new(&*COMMAND).args(arguments).output().unwrap()
}

/// What it prints, if it comes to a verdict.
#[track_caller]
pub fn printed(arguments: &[&dyn AsRef<OsStr>]) -> String {
    let output = kernarg(arguments);
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}
