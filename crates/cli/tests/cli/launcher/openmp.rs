//! OpenMP regions, and what runs once for a code object.

use std::fs;

use kernarg_core::abi::Role;
use kernarg_core::json;
use testbed::{Device, compile, libomptarget_program, region_kernel};

use super::{Bench, CAPTURE};
use crate::support::{Run, finish, run};

fn benches(source: &str) -> impl Iterator<Item = Bench> {
    let devices = testbed::devices().into_iter();
    devices
        .flat_map(move |device| [4, 5].map(|version| Bench::new(device.clone(), source, version)))
}

impl Bench {
    fn offline(&self, subcommand: &str, options: &str) -> Run {
        finish(self.kernarg(subcommand).arg(&self.code).args(options.split_whitespace()), &[])
    }
}

#[test]
fn a_loop_and_a_reduction_are_right() {
    for bench in benches("regions.c") {
        bench.write("x", (0..1000).map(|i| (i as f32).to_bits()));
        bench.write("y", [1f32.to_bits(); 1000]);
        let values = "--arg i32:1000 --arg inout:y:y --arg f32:2.5 --arg in:x";
        bench.run(&format!("-k saxpy --tripcount 1000 {values}")).ok();
        let expected = (0..1000).map(|i| (1.0 + 2.5 * i as f32).to_bits());
        assert_eq!(bench.read("y"), expected.collect::<Vec<_>>());

        bench.write("numbers", 1..=500);
        bench.run("-k total --tripcount 500 --arg out:4:sum --arg in:numbers").ok();
        assert_eq!(bench.read("sum"), [500 * 501 / 2]);
    }
}

#[test]
fn libomptarget_sends_the_same_geometry_and_bytes() {
    for (target, version) in [("gfx900", 4), ("gfx900", 5), ("gfx942", 4), ("gfx942", 5)] {
        let bench = Bench::new(Device::emulated(target), "driver/region.c", version);
        let shown = bench.offline("show", "--format json").ok().stdout;
        let layout = &json::read(shown.as_bytes()).unwrap()[0].kernels[0].layout;
        let sent = |file| {
            let mut all = testbed::captured(&bench.path(file)).into_iter();
            let region = all.find(|dispatch| dispatch.kernarg.starts_with(&[0xff; 8])).unwrap();
            fs::remove_file(bench.path(file)).unwrap();
            region
        };
        for [trips, teams, limit] in [[300, 0, 0], [1, 0, 0], [0, 0, 0], [300, 3, 0], [300, 0, 100]]
        {
            let mut llvm = bench.program(libomptarget_program());
            llvm.arg(&bench.code).arg(region_kernel(&bench.code, "triple"));
            finish(
                llvm.args([trips, teams, limit].map(|n| n.to_string())).env(CAPTURE, "llvm"),
                &[],
            )
            .ok();
            let sizes = format!("--tripcount {trips} --teams {teams} --thread-limit {limit}");
            finish(bench.command(&format!("{sizes} --arg out:1200:n")).env(CAPTURE, "ours"), &[])
                .ok();
            assert_eq!(bench.read("n"), (0..300).map(|i| 3 * i).collect::<Vec<_>>());

            let (llvm, ours) = (sent("llvm"), sent("ours"));
            // The workgroup and the grid.
            assert_eq!(ours.packet[4..24], llvm.packet[4..24], "{sizes}");
            let sized = |role| matches!(role, Role::Geometry | Role::Offsets);
            for arg in layout.args.iter().filter(|arg| sized(arg.kind.role())) {
                let bytes = arg.offset as usize..arg.end() as usize;
                assert_eq!(ours.kernarg[bytes.clone()], llvm.kernarg[bytes], "{sizes}: {arg:?}");
            }
        }
    }
}

#[test]
fn links_and_saved_json_keep_the_environment() {
    let bench = Bench::emulated("regions.c");
    fs::write(bench.path("saved.json"), bench.offline("show", "--format json").ok().stdout)
        .unwrap();
    let link = bench.offline("link", "-k total --base https://example.com/").ok().stdout;
    let (code, saved) = (bench.code.to_str().unwrap(), bench.path("saved.json"));
    for input in [code, saved.to_str().unwrap(), link.trim()] {
        let text = run(&["show", input, "-k", "total"]).ok().stdout;
        assert!(text.contains("OpenMP target region in total, line 10, SPMD mode"), "{text}");
        // Clang's default is room for 1,024 teams, here with an `int` each.
        assert!(text.contains("dyn_ptr: a record that points to 4096 bytes"), "{text}");
    }
}

#[test]
fn pack_widens_scalars_and_needs_the_gpus_size() {
    let bench = Bench::emulated("regions.c");
    let options = "-k saxpy -o bytes --tripcount 20000 --arg i32:-2 --arg null --arg f32:-2";
    for (more, words) in [("", "but dyn_ptr"), ("--arg null", "Give --compute-units")] {
        let refused = bench.offline("pack", &format!("{options} {more}"));
        assert!(refused.code == 2 && refused.stderr.contains(words), "{}", refused.stderr);
    }
    for (rule, teams, threads) in [("", 157, 128), ("--rule old", 79, 256)] {
        bench.offline("pack", &format!("{options} --arg null --compute-units 60 {rule}")).ok();
        let explicit = [!0, !0, !1, !0, 0, 0, (-2f32).to_bits(), 0, 0, 0];
        let implicit = [teams, 1, 1, 1 << 16 | threads];
        assert_eq!(bench.read("bytes")[..14], [&explicit[..], &implicit].concat());
    }
}

const WORK: &str = "--grid 1 --group 1 --arg out:4:seen";

#[test]
fn constructors_and_destructors_run_once_and_print() {
    for bench in benches("lifetime.hip") {
        assert_eq!(bench.run(WORK).ok().stdout, "constructed by 1\ndestructed after 159\n");
        assert_eq!(bench.read("seen"), [15]);
        for name in ["amdgcn.device.init", "amdgcn.device.fini"] {
            let printed = bench.run(&format!("-k {name} --grid 1 --group 1")).ok().stdout;
            assert_eq!(printed, "constructed by 1\ndestructed after 19\n");
        }
    }
}

#[test]
fn a_failed_constructor_and_a_need_for_rpc_are_named() {
    let mut bench = Bench::emulated("lifetime.hip");
    for (flag, words) in [
        ("-DTRAP", "in the code object's constructors"),
        ("-DRPC=__llvm_rpc_client", "RPC server"),
        ("-DRPC=__llvm_libc_rpc_client", "RPC server"),
    ] {
        bench.code = compile("lifetime.hip", "gfx900", 5, &[flag]);
        let failed = bench.run(WORK);
        assert!(failed.code == 3 && failed.stderr.contains(words), "{}", failed.stderr);
        assert!(bench.files().is_empty() && !failed.stdout.contains("destructed"));
    }
}

#[test]
fn the_globals_and_the_compiler_tell_the_mode_and_where_dyn_ptr_is() {
    let mut bench = Bench::emulated("regions.c");
    let source = include_str!("../../../../../tests/kernels/environments.ll");
    for (clang, kernel, origin, place) in [
        ("15", "moded", "moded, line 3, generic-SPMD mode", None),
        ("19", "bare", "bare(int*), line 9, bare mode", Some(0)),
        ("23", "bare", "bare(int*), line 9, bare mode", Some(1)),
    ] {
        fs::write(bench.path("other.ll"), source.replace("MAJOR", clang)).unwrap();
        bench.code = compile(bench.path("other.ll").to_str().unwrap(), "gfx900", 5, &[]);
        let text = bench.offline("show", &format!("-k {kernel}")).ok().stdout;
        assert!(text.contains(origin), "{text}");
        let saved = bench.offline("show", &format!("-k {kernel} --format json")).ok().stdout;
        let args = &json::read(saved.as_bytes()).unwrap()[0].kernels[0].layout.args;
        assert_eq!(args.iter().position(|arg| arg.name.as_deref() == Some("dyn_ptr")), place);
    }
}
