//! Kernels that need more than an ordinary dispatch: grid sync and clusters.

use std::{fs, process::Command};

use kernarg_core::abi::Hidden;
use kernarg_core::launch::{self, Image};
use kernarg_hsa::Error;

use crate::support::*;

fn build(target: &str, version: u8, flags: &[&str]) -> Vec<u8> {
    fs::read(testbed::compile("grid_sync.hip", target, version, flags)).unwrap()
}

fn parse(image: &[u8]) -> Image {
    Image::parse(image).unwrap().unwrap()
}

fn clusters(target: &str) -> Vec<u8> {
    let [_, newer] = testbed::clangs();
    let folder = tempfile::tempdir().unwrap();
    let code = folder.path().join("clusters.co");
    let mut clang = Command::new(newer.join("bin/clang"));
    clang.env_remove("LD_LIBRARY_PATH").env_remove("LD_PRELOAD");
    clang.args(["-target", "amdgcn-amd-amdhsa", "-nogpulib", &format!("-mcpu={target}")]);
    clang.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/kernels/clusters.ll"));
    assert!(clang.arg("-o").arg(&code).status().unwrap().success());
    fs::read(code).unwrap()
}

/// The first three have the hardware's barrier, and the others count.
#[test]
fn only_the_kernels_that_reach_a_grid_sync_are_refused() {
    for target in ["gfx900", "gfx90a", "gfx1030", "gfx942", "gfx1100", "gfx1201"] {
        // For gfx12, clang 19 cannot compile the library's routine unoptimised.
        let levels = if target == "gfx1201" { &["-O2"][..] } else { &["-O0", "-O2"] };
        for (level, version) in levels.iter().flat_map(|&level| [(level, 4), (level, 5)]) {
            let stripping: &[&str] = &[level, "-Xoffload-linker", "--strip-all"];
            let flags = if version == 4 { stripping } else { &[level] };
            let refusals = Vec::from_iter(parse(&build(target, version, flags)).refusals);
            let expected =
                ["syncs", "syncs_in_callee"].map(|name| (name.into(), launch::Error::GridSync));
            assert_eq!(refusals, expected, "{target} v{version} {flags:?}");
        }
    }
}

#[test]
fn grid_sync_is_refused_and_its_neighbours_run_though_they_list_the_slot() {
    on_gpu(|device| {
        let image = build(processor(device), 5, &["-O0"]);
        let mut queue = device.queue().unwrap();
        let mut launch = |name| {
            let kernel = device.load_kernel(&image, name).unwrap();
            assert!(kernel.metadata().layout.find(Hidden::MultigridSyncArg).is_some());
            let out = device.allocate(4).unwrap();
            (run(&mut queue, &kernel, &single(vec![pointer(&out)])), out.to_vec().unwrap())
        };
        let (outcome, out) = launch("syncs");
        assert_says(&outcome.unwrap_err(), &["grid sync", "hipLaunchCooperativeKernel"]);
        assert_eq!(out, [0; 4]);
        for name in ["before", "calls", "asks", "busy"] {
            let (outcome, out) = launch(name);
            outcome.unwrap();
            assert_eq!(out, 7u32.to_le_bytes(), "{name}");
        }
    });
}

#[test]
fn both_are_found_for_gfx1250() {
    let expected =
        [("clustered", launch::Error::Clusters([2, 4, 1])), ("syncs", launch::Error::GridSync)];
    let refusals = Vec::from_iter(parse(&clusters("gfx1250")).refusals);
    assert_eq!(refusals, expected.map(|(name, refusal)| (name.into(), refusal)));
}

#[test]
fn clusters_of_several_workgroups_are_refused() {
    on_gpu(|device| {
        let image = clusters(processor(device));
        let mut queue = device.queue().unwrap();
        let mut launch =
            |name| run(&mut queue, &device.load_kernel(&image, name).unwrap(), &single(Vec::new()));
        let error = launch("clustered").unwrap_err();
        assert!(matches!(error, Error::Launch(_)));
        assert_says(&error, &["clusters of 2,4,1 workgroups"]);
        launch("alone").unwrap();
    });
}
