//! The repository's own files, from which seeds are made.

use std::path::PathBuf;
use std::sync::LazyLock;

use kernarg_core::Kernel;

use crate::read;

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../..", name].iter().collect()
}

pub fn file(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

pub fn built(name: &str) -> Vec<u8> {
    file(&format!("tests/fixtures/built/{name}"))
}

/// The files of `folder` whose extension is wanted, by name.
pub fn folder(folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Vec<u8>> {
    let entries = std::fs::read_dir(path(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| is_wanted(it.to_str().unwrap())));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

pub fn binaries() -> Vec<Vec<u8>> {
    let folders = ["tests/fixtures/built", "assets/samples"];
    folders.map(|name| folder(name, |extension| extension != "s")).concat()
}

pub fn assembly() -> Vec<Vec<u8>> {
    let folders = ["tests/fixtures/built", "tests/fixtures/src/cases"];
    folders.map(|name| folder(name, |extension| extension == "s")).concat()
}

/// Kernels to hold a dump, a log or host code against. The last has a struct's members.
pub static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| {
    let files = [built("mixed-v4.co"), built("every-field-v5.o"), built("padded.co")];
    files.iter().flat_map(|file| read::kernels(file)).collect()
});
