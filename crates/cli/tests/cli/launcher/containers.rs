//! `run` takes the code object that fits the GPU.

use std::fs;

use testbed::{Device, compile};

use super::{Bench, results::saxpy};

/// A bundle of `compute.hip` for these targets, as Clang's offload bundler documents it.
fn bundle(targets: &[&str]) -> Vec<u8> {
    const HEADER_SIZE: usize = 4096;
    let number = |value: usize| (value as u64).to_le_bytes();
    let mut header = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &number(targets.len())].concat();
    let mut images = Vec::new();
    for target in targets {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        let image = fs::read(compile("compute.hip", target, 6, &[])).unwrap();
        header.extend([HEADER_SIZE + images.len(), image.len(), id.len()].map(number).concat());
        header.extend(id.bytes());
        images.extend(image);
    }
    header.resize(HEADER_SIZE, 0);
    [header, images].concat()
}

/// Format version 2, with zstd and no hash.
fn compressed(bundle: &[u8]) -> Vec<u8> {
    let frame = zstd::bulk::compress(bundle, 1).unwrap();
    let sizes = [24 + frame.len(), bundle.len()].map(|size| (size as u32).to_le_bytes());
    [b"CCOB\x02\0\x01\0", sizes.as_flattened(), &[0; 8], &frame].concat()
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
