//! The structs that `show` exports, held against their own kernels.

use std::collections::HashSet;

use kernarg_core::input::Typed;
use kernarg_core::names::Demangled;
use kernarg_core::signature::Lang;
use kernarg_core::{Kernel, Layout, Selection, host};
use kernarg_render::export::Format;

use crate::corpus;
use crate::support::fixtures;

#[derive(Default)]
struct Trial {
    seen: HashSet<Layout>,
    moves: usize,
}

impl Trial {
    fn file(&mut self, path: impl AsRef<std::path::Path>) {
        let input = kernarg_native::open(path).unwrap();
        for kernel in input
            .objects::<Typed>(&Selection::default())
            .flatten()
            .flat_map(|object| object.kernels)
        {
            // Types from a mangled name differ for each instance of a template, which would be too
            // many.
            let mut layout = kernel.layout.clone();
            layout
                .args
                .iter_mut()
                .filter(|_| layout.types_derived)
                .for_each(|arg| arg.type_name = None);
            if self.seen.insert(layout) {
                self.kernel(&kernel);
            }
        }
    }

    fn kernel(&mut self, kernel: &Kernel) {
        let name = Demangled::new(&kernel.name);
        for language in [Format::C, Format::Rust] {
            let source = language.source_file().unwrap().add(kernel, &name, None).text;
            let compare = |source: &str| {
                let comparison = host::compare(source, kernel, Lang::Hip);
                comparison.unwrap_or_else(|error| panic!("{error} in\n{source}"))
            };
            assert_eq!(compare(&source).findings, [], "{source}");
            for moved in moves(&source) {
                assert!(compare(&moved).first_difference.is_some(), "{moved}");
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
        trial.file(entry.unwrap().path());
    }
    assert!(trial.seen.len() > 30 && trial.moves > trial.seen.len());
}

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn every_distinct_corpus_layout_passes_and_fails_when_a_member_moves() {
    let mut trial = Trial::default();
    corpus::each_file(|_, path, _| trial.file(path));
    println!("{} layouts, {} moves", trial.seen.len(), trial.moves);
    assert!(trial.moves > trial.seen.len());
}
