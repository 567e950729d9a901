//! `run` takes the code object that fits the GPU.

use std::fs;

use testbed::{Device, compile};

use super::{Bench, results::saxpy};
use crate::support::compressed;

/// A bundle of `compute.hip` for these targets.
fn bundle(targets: &[&str]) -> Vec<u8> {
    crate::support::bundle(
        targets
            .iter()
            .map(|target| (*target, fs::read(compile("compute.hip", target, 6, &[])).unwrap())),
    )
}

/// An emulated gfx900, whose xnack is off.
fn bench_with(file: &[u8]) -> Bench {
    let bench = Bench::new(Device::emulated("gfx900"), "compute.hip", 6);
    fs::write(bench.path("bundle"), file).unwrap();
    Bench { code: bench.path("bundle"), ..bench }
}

#[test]
fn the_best_fit_in_a_bundle_is_run() {
    let plain = bundle(&["gfx942", "gfx9-generic", "gfx900:xnack+", "gfx900:xnack-"]);
    let second = [compressed(&bundle(&["gfx942"])), compressed(&plain)].concat();
    for file in [plain, second] {
        assert!(saxpy(&bench_with(&file)).contains("ran saxpy (gfx900:xnack-)"));
    }
}

/// ROCr 6.3.3 loads no generic code, so its refusal shows the choice.
#[test]
fn generic_code_is_chosen_where_no_other_fits() {
    let bench = bench_with(&bundle(&["gfx900:xnack+", "gfx9-generic"]));
    bench
        .run("-k ragged --grid 1 --group 1 --arg out:52:out")
        .fails(&["refuses the gfx9-generic code object", "newer ROCm"]);
}

#[test]
fn with_no_fit_both_sides_are_listed() {
    let bench = bench_with(&bundle(&["gfx900:xnack+", "gfx942"]));
    let sides = ["it is gfx900:xnack-", "gfx900:xnack+, gfx942", "--offload-arch"];
    bench.run("-k ragged --grid 1 --group 1 --arg out:52:out").fails(&sides);
}
