//! `run` and `confirm` on kernels of hostcall's phases protocol.

use testbed::{Device, compile};

use super::Bench;
use crate::support::finish;

/// Without local symbols or inlining, and with a compare-and-swap of its own.
const AMBIGUOUS: &[&str] = &["-O0", "-DCOMPARE_SWAP", "-Xoffload-linker", "--discard-all"];
const COUNT: &str = "-k count --grid 2 --group 2 --timeout 120";

fn ambiguous() -> Bench {
    let code = compile("phases.hip", "gfx900", 5, AMBIGUOUS);
    Bench { code, ..Bench::emulated("phases.hip") }
}

#[test]
fn phases_are_served_unasked() {
    for bench in Bench::all("phases.hip") {
        assert_eq!(bench.run(COUNT).ok().stdout, "0\n1\n");
    }
    let bench = Bench::new(Device::with_old_runtime(), "phases.hip", 5);
    assert_eq!(bench.run(COUNT).ok().stdout, "0\n1\n");
}

#[test]
fn a_protocol_that_cannot_be_told_is_named_with_the_option_that_serves_it() {
    let bench = ambiguous();
    bench.run(COUNT).fails(&["USE_NEW_HOSTCALL_IMPL", "--hostcall phases serves it"]);
    assert_eq!(bench.run(&format!("{COUNT} --hostcall phases")).ok().stdout, "0\n1\n");
    let late = bench.run("-k spin --grid 1 --group 1 --timeout 0.1");
    late.fails(&["timed out", "hostcall protocol is unknown"]);
}

#[test]
fn confirm_passes_only_the_protocol_that_it_tried() {
    let skipped = "skipped hostcall the probe tried only the stacks protocol, and";
    for (bench, line) in [
        (Bench::emulated("phases.hip"), format!("{skipped} the kernel speaks phases")),
        (ambiguous(), format!("{skipped} the kernel's is unknown")),
        (Bench::emulated("hostcall.hip"), "passed hostcall".into()),
    ] {
        let report = finish(bench.kernarg("confirm").arg(&bench.code).args(["-k", "count"]), &[]);
        let report = Vec::from_iter(report.ok().stdout.split_whitespace()).join(" ");
        assert!(report.contains(&line), "no {line:?} in {report}");
    }
}
