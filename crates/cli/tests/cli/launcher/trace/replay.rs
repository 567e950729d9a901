//! A kept launch, repeated, gives what it gave in the program.

use std::fs;

use testbed::{Device, compile, hip_program};

use super::Bench;
use crate::support::finish;

impl Bench {
    fn replayed(device: Device, flags: &[&str]) -> Self {
        let code = hip_program("replayed.hip", &device.target, flags);
        Self { code, device, folder: tempfile::tempdir().unwrap() }
    }

    fn numbers(&self, kernel: &str) -> Vec<u64> {
        self.launches(kernel).iter().map(|it| it["launch"].as_u64().unwrap()).collect()
    }
}

#[test]
fn the_output_is_the_programs_own() {
    let [_, older, _] = Device::with_each_hip();
    for device in testbed::devices().into_iter().chain([older]) {
        let (flags, file) = if device.target == "gfx942" {
            (&["-g"][..], "job.out.bin")
        } else {
            (&[][..], "arg0+16.bin")
        };
        let bench = Bench::replayed(device, flags);
        finish(bench.program(&bench.code).arg("plain"), &[]).ok();
        let untraced = [bench.read("own-1"), bench.read("own-2")];
        assert_ne!(untraced[0], untraced[1]);
        bench.trace("--keep-buffers -k blend", "plain").ok();
        assert_eq!([bench.read("own-1"), bench.read("own-2")], untraced);
        for (number, own) in [0, 1].map(|at| bench.numbers("blend")[at]).into_iter().zip(untraced) {
            bench.on_trace("run", &format!("--launch {number} --save saved")).ok();
            assert_eq!(bench.read(&format!("saved/{file}")), own, "{:?}", bench.device);
        }
    }
}

#[test]
fn values_and_the_kernel_can_be_changed() {
    let bench = Bench::replayed(Device::emulated("gfx942"), &["-g"]);
    bench.trace("--keep-buffers -k blend", "plain").ok();
    let (first, own) = (bench.numbers("blend")[0], bench.read("own-1"));
    let run =
        |options: &str| bench.on_trace("run", &format!("--launch {first} --save saved {options}"));
    let added = |options: &str| {
        run(options).ok();
        let mut steps = Vec::from_iter(
            bench
                .read("saved/job.out.bin")
                .iter()
                .zip(&own)
                .map(|(new, old)| new.wrapping_sub(*old)),
        );
        steps.dedup();
        steps
    };
    let build =
        |flag: &str| format!("--code {}", compile("replayed.hip", "gfx942", 5, &[flag]).display());
    bench.write("five", [5]);
    assert_eq!(added("--arg job.tag=3 --arg optional=in:five"), [7]);
    assert_eq!(added(&build("-DSTEP=11")), [11]);
    run("--expect job.out=own-1").ok();
    assert_eq!(run("--expect job.out=own-2").code, 1);
    let other = compile("replayed.hip", "gfx942", 5, &["-g", "-DSCALE=float"]);
    run(&format!("--code {}", other.display())).refuses(&["not those that were traced"]);
    run("--arg extra=out:4:kernarg.trace").refuses(&["the kernel is read from it"]);
    bench.on_trace("run", "").refuses(&["Pick one with --launch"]);
    bench.on_trace("run", "--launch 9999").refuses(&["no buffers of launch 9999"]);
}

#[test]
fn a_pointer_to_an_end_stays_there_though_a_neighbour_starts_there() {
    let bench = Bench::replayed(Device::emulated("gfx900"), &[]);
    bench.trace("--keep-buffers -k measure", "neighbours").ok();
    bench.on_trace("run", "--save saved").ok();
    let saved = bench.read("saved/arg0.bin");
    assert_eq!((saved[0], saved.len()), (1024, 1024));
}

#[test]
fn what_cannot_be_repeated_is_refused() {
    let bench = Bench::replayed(Device::emulated("gfx900"), &[]);
    bench.trace("--keep-buffers -k gather", "rows").ok();
    bench.on_trace("run", "").refuses(&["allocation of arg0 holds a pointer, at byte 8"]);

    bench.trace("--keep-buffers -k blend", "freed");
    let first = format!("--launch {}", bench.numbers("blend")[0]);
    bench.on_trace("run", &first).refuses(&["arg2 was a freed pointer"]);
    bench.on_trace("run", &format!("{first} --arg arg2=null")).ok();

    let report = bench.trace("--keep-buffers -k blend --max-size 4", "large").ok().stderr;
    assert!(report.contains("were not kept"), "{report}");
    bench.on_trace("run", "").refuses(&["at most 2048 KiB"]);
}

#[test]
fn contents_are_kept_only_when_asked_for() {
    let bench = Bench::replayed(Device::emulated("gfx900"), &[]);
    for (options, is_kept) in [("--keep-buffers -k blend", true), ("-k blend", false)] {
        bench.trace(options, "plain").ok();
        let [trace, own] =
            ["kernarg.trace", "own-1"].map(|name| fs::read(bench.path(name)).unwrap());
        assert_eq!(memchr::memmem::find(&trace, &own[..16]).is_some(), is_kept);
    }
    bench.on_trace("run", "").refuses(&["--keep-buffers"]);
}

#[test]
fn lds_pointers_keep_their_shares_under_the_oldest_runtime() {
    let bench = Bench::new(Device::with_old_runtime(), "local.cl", 4);
    bench.write("in", 0..128);
    let mut traced = bench.tracing("--keep-buffers -k two_tiles", env!("CARGO_BIN_EXE_kernarg"));
    let options = "--grid 128 --group 64 --arg inout:in:own --arg lds:64 --arg lds:1024";
    finish(traced.arg("run").arg(&bench.code).args(options.split(' ')), &[]).ok();
    assert_ne!(bench.read("own"), bench.read("in"));
    bench.on_trace("run", "--expect arg0=own").ok();
}
