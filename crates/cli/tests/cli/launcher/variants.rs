//! Kernels that share a name, and code that cannot be read.

use std::fs;

use testbed::compile;

use super::Bench;
use crate::support::{bundle, code_past_closed_pipe, finish};

const LAUNCH: &str = "--grid 1 --group 1 --arg out:4:result";

fn variant(target: &str, value: u32, largest: u32) -> Vec<u8> {
    fs::read(compile(
        "variant.hip",
        target,
        5,
        &[&format!("-DVALUE={value}"), &format!("-DLARGEST={largest}")],
    ))
    .unwrap()
}

fn bench_of(file: Vec<u8>) -> Bench {
    let mut bench = Bench::emulated("failing.hip");
    bench.code = bench.path("input");
    fs::write(&bench.code, file).unwrap();
    bench
}

#[test]
fn other_code_or_other_limits_are_other_candidates() {
    for (value, largest) in [(2, 64), (1, 128)] {
        let bench =
            bench_of([variant("gfx900", 1, 64), variant("gfx900", value, largest)].concat());
        bench.run(LAUNCH).refuses(&["2 kernels match", "--object N"]);
        finish(
            bench.kernarg("pack").args("input -o segment --grid 1 --group 1 --arg null".split(' ')),
            &[],
        )
        .refuses(&["2 kernels match"]);
        bench.run(&format!("{LAUNCH} --object 1")).ok();
        assert_eq!(bench.read("result"), [value]);
    }
}

#[test]
fn copies_count_once() {
    let bench = bench_of(variant("gfx900", 3, 64).repeat(2));
    bench.run(LAUNCH).ok();
    assert_eq!(bench.read("result"), [3]);
}

#[test]
fn damaged_code_for_this_gpu_is_neither_replaced_nor_confirmed() {
    let cut = variant("gfx900:xnack-", 2, 64)[..300].to_vec();
    let bench = bench_of(bundle(
        [("gfx900", variant("gfx900", 1, 64)), ("gfx900:xnack-", cut)].into_iter(),
    ));
    bench.run(LAUNCH).refuses(&["code object 1", "cannot be read"]);
    finish(bench.kernarg("confirm").arg("input"), &[])
        .refuses(&["code object 1", "cannot be read"]);
}

#[test]
fn a_code_object_that_the_loader_refuses_is_not_confirmed() {
    let bench = bench_of(fs::read(compile("library.hip", "gfx900", 5, &["-DUNDEFINED"])).unwrap());
    let confirm = || {
        let mut command = bench.kernarg("confirm");
        command.args(["input", "-k", "meet"]);
        command
    };
    let run = finish(&mut confirm(), &[]);
    assert!(run.code == 1 && run.stdout.contains("Failed 1 of 1 kernel"), "{}", run.stdout);
    assert_eq!(code_past_closed_pipe(&mut confirm()), 1);
}
