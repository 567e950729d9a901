//! AMD's HIP runtime sends the same bytes. The emulator records what each launcher sent.

use std::fs;
use std::ops::Range;

use kernarg_core::abi::{Hidden, Role};
use kernarg_core::json;
use kernarg_core::{Arg, Layout};
use testbed::{Captured, Device, captured_grid, host_program};

use super::{Bench, CAPTURE};
use crate::support::{finish, run};

struct Case {
    kernel: &'static str,
    grid: &'static str,
    group: &'static str,
    lds: &'static str,
    /// `buffer`, or bytes in hex.
    args: &'static [&'static str],
}

const WIDE: &str = "09eeeeeeeeeeeeee000000000000f83f0100feff0300eeee";

#[rustfmt::skip]
const CASES: [Case; 5] = [
    Case { kernel: "saxpy", grid: "1000,1,1", group: "256,1,1", lds: "0",
           args: &["00002040", "buffer", "buffer", "e8030000"] },
    Case { kernel: "mixed", grid: "3,1,1", group: "1,1,1", lds: "0",
           args: &["fb", "buffer", "c8ee3412", "fefe", WIDE, "90eefeff"] },
    Case { kernel: "ragged", grid: "21,7,5", group: "8,3,2", lds: "0", args: &["buffer"] },
    Case { kernel: "reverse", grid: "200,1,1", group: "100,1,1", lds: "400", args: &["buffer"] },
    Case { kernel: "scratch", grid: "70,1,1", group: "64,1,1", lds: "0", args: &["buffer"] },
];

/// The packet's dimensions, workgroup, grid, scratch size and LDS size.
const PACKET_GEOMETRY: Range<usize> = 2..32;

impl Case {
    fn options(&self, mut buffer: impl FnMut() -> String) -> String {
        let Self { kernel, grid, group, lds, .. } = self;
        let mut options = format!("-k {kernel} --grid {grid} --group {group} --dynamic-lds {lds}");
        for &arg in self.args {
            options += " --arg ";
            options += &if arg == "buffer" { buffer() } else { format!("hex:{arg}") };
        }
        options
    }

    fn sent(&self, bench: &Bench, capture: &str) -> Captured {
        let width = self.grid.split(',').next().unwrap().parse().unwrap();
        let dispatch = captured_grid(&bench.path(capture), width).expect("a dispatch of this grid");
        fs::remove_file(bench.path(capture)).unwrap();
        dispatch
    }

    /// Gives the addresses of its buffers, one a line.
    fn launch_with_hip(&self, bench: &Bench) -> String {
        let mut hip = bench.program(host_program("hip_launch.c", &["-lamdhip64"]));
        hip.arg(&bench.code).args([self.kernel, self.grid, self.group, self.lds]).args(self.args);
        finish(hip.env(CAPTURE, "hip"), &[]).ok().stdout
    }

    fn launch_with_kernarg(&self, bench: &Bench) -> Captured {
        let options = self.options(|| "out:65536:/dev/null".into());
        finish(bench.command(&options).env(CAPTURE, "ours"), &[]).ok();
        self.sent(bench, "ours")
    }

    fn compare(&self, bench: &Bench) {
        let addresses = self.launch_with_hip(bench);
        let Captured { packet: hip_packet, kernarg: hip_segment } = self.sent(bench, "hip");
        let Captured { packet, kernarg: segment } = self.launch_with_kernarg(bench);
        assert_eq!(packet[PACKET_GEOMETRY], hip_packet[PACKET_GEOMETRY], "{}", self.kernel);

        // Two processes have different addresses, but `pack` can be given HIP's.
        let mut addresses = addresses.lines();
        let options = self.options(|| format!("ptr:{}", addresses.next().unwrap()));
        let mut pack = bench.kernarg("pack");
        finish(pack.arg(&bench.code).args(options.split_whitespace()).args(["-o", "p"]), &[]).ok();
        let packed = fs::read(bench.path("p")).unwrap();

        let layout = layout(bench, self.kernel);
        for arg in &layout.args {
            let field = |bytes: &[u8]| bytes[arg.offset as usize..arg.end() as usize].to_vec();
            if is_comparable(arg) {
                assert_eq!(field(&packed), field(&hip_segment), "{options}: {arg:?}");
            }
            if arg.kind.role() != Role::Pointer && arg.kind.hidden() != Some(Hidden::QueuePtr) {
                assert_eq!(field(&segment), field(&packed), "{options}: {arg:?}");
            }
        }
        for gap in layout.gaps() {
            assert!(segment[gap.offset as usize..][..gap.size as usize].iter().all(|&b| b == 0));
        }
    }
}

/// HIP does not write unused slots, and the addresses of its services are its own.
fn is_comparable(arg: &Arg) -> bool {
    !matches!(arg.kind.role(), Role::Services | Role::Unused)
}

fn layout(bench: &Bench, kernel: &str) -> Layout {
    let shown = run(&["show", bench.code.to_str().unwrap(), "-k", kernel, "--format", "json"]);
    json::read(shown.ok().stdout.as_bytes()).unwrap().remove(0).kernels.remove(0).layout
}

fn compare_on(target: &str) {
    let mut devices = testbed::every_emulated_device();
    devices.retain(|device| device.target == target);
    assert!(!devices.is_empty());
    for bench in Bench::in_each_version(devices, "compute.hip") {
        CASES.iter().for_each(|case| case.compare(&bench));
    }
}

#[test]
fn hip_sends_the_same_on_gfx900() {
    compare_on("gfx900");
}

#[test]
fn hip_sends_the_same_on_gfx90a() {
    compare_on("gfx90a");
}

#[test]
fn hip_sends_the_same_on_gfx942() {
    compare_on("gfx942");
}

#[test]
fn hip_sends_the_same_on_gfx1100() {
    compare_on("gfx1100");
}

#[test]
fn hip_sends_the_same_on_gfx1201() {
    compare_on("gfx1201");
}

#[test]
fn hip_sends_the_same_for_preloaded_arguments() {
    let flags = ["-mllvm", "-amdgpu-kernarg-preload-count=8"];
    let mut bench = Bench::new(Device::emulated("gfx942"), "compute.hip", 5);
    bench.code = testbed::compile("compute.hip", "gfx942", 5, &flags);
    CASES[..2].iter().for_each(|case| case.compare(&bench));
}

#[test]
fn dimensions_and_a_dynamic_stack_differ_as_documented() {
    let bench = Bench::emulated("compute.hip");
    let case = Case { kernel: "recurse", ..CASES[4] };
    case.launch_with_hip(&bench);
    // The packet's dimensions and scratch size, and `grid_dims` in a block that starts at 8.
    let differences = |Captured { packet, kernarg: segment }| {
        (packet[2], u32::from_le_bytes(packet[24..28].try_into().unwrap()), segment[8 + 64])
    };
    assert_eq!(differences(case.sent(&bench, "hip")), (3, 1024, 3));
    let flat = Case { grid: "70", group: "64", ..case };
    assert_eq!(differences(flat.launch_with_kernarg(&bench)), (1, 16384, 1));
}
