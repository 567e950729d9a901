//! The structs that `show` exports, held against their own kernels.

use std::collections::HashSet;

use kernarg_core::names::Demangled;
use kernarg_core::signature::Lang;
use kernarg_core::{Found, Kernel, Layout, Units, Zstd, host};
use kernarg_render::export::source::{File, Language};

use crate::corpus;
use crate::support::fixtures;

#[derive(Default)]
struct Trial {
    seen: HashSet<Layout>,
    moves: usize,
}

struct Libzstd;

impl Zstd for Libzstd {
    fn expand(&mut self, frame: &[u8], _: usize) -> Result<Vec<u8>, String> {
        zstd::decode_all(frame).map_err(|error| error.to_string())
    }
}

impl Trial {
    fn file(&mut self, bytes: &Vec<u8>) {
        for unit in Units::new(bytes) {
            for found in unit.open(bytes, &mut Libzstd).contents(bytes) {
                let Found::Object(object) = found else { continue };
                let mut kernels = object.kernels().kernels;
                object.load_debug_info(&mut kernels);
                kernels.retain(|kernel| self.seen.insert(kernel.layout.clone()));
                kernels.iter_mut().for_each(|kernel| self.kernel(kernel));
            }
        }
    }

    fn kernel(&mut self, kernel: &mut Kernel) {
        let name = Demangled::new(&kernel.name);
        name.label(&mut kernel.layout);
        for language in [Language::C, Language::Rust] {
            let source = File::new(language).add(kernel, &name, None).text;
            let hold = |source: &str| {
                let held = host::hold(source, kernel, Lang::Hip);
                held.unwrap_or_else(|error| panic!("{error} in\n{source}"))
            };
            assert_eq!(hold(&source).findings, [], "{source}");
            for moved in moves(&source) {
                assert!(hold(&moved).first_difference.is_some(), "{moved}");
                self.moves += 1;
            }
        }
    }
}

/// The source with a field and the member after it swapped: the first, a middle and the last.
fn moves(source: &str) -> Vec<String> {
    let lines: Vec<&str> = source.lines().collect();
    let is_member = |line: &str| line.starts_with("    ") && line.contains("// 0x");
    let is_field = |line: &str| {
        let declaration = line.split("//").next().unwrap();
        let unused = [" _", "pad", "reserved", "unused", "dummy", "hidden_none"];
        is_member(line) && !unused.iter().any(|word| declaration.contains(word))
    };
    let mut places: Vec<usize> =
        (1..lines.len()).filter(|&at| is_field(lines[at - 1]) && is_member(lines[at])).collect();
    if places.len() > 3 {
        places = vec![places[0], places[places.len() / 2], places[places.len() - 1]];
    }
    let swap = |at: usize| {
        let mut lines = lines.clone();
        lines.swap(at - 1, at);
        lines.join("\n")
    };
    places.into_iter().map(swap).collect()
}

#[test]
fn fixtures_pass_and_fail_when_a_member_moves() {
    let mut trial = Trial::default();
    for entry in std::fs::read_dir(fixtures()).unwrap() {
        trial.file(&std::fs::read(entry.unwrap().path()).unwrap());
    }
    assert!(trial.seen.len() > 30 && trial.moves > trial.seen.len());
}

#[test]
fn every_distinct_corpus_layout_passes_and_fails_when_a_member_moves() {
    let mut trial = Trial::default();
    if corpus::each_file(|_, path, _| trial.file(&std::fs::read(path).unwrap())) {
        println!("{} layouts, {} moves", trial.seen.len(), trial.moves);
        assert!(trial.moves > trial.seen.len());
    }
}
