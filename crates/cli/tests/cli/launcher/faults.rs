//! Launches that fail. They stay on the emulator, since some would hang a real GPU.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use testbed::{Device, captured_grid};

use super::{Bench, CAPTURE};
use crate::support::{Run, finish};

const SPIN: &str = "-k spin --grid 7 --group 7 --arg out:4:kept";

/// Every failure must leave the file `kept` as it was, and no other file.
fn failing(run: impl FnOnce(&Bench) -> Run) -> Run {
    failing_on(Device::emulated("gfx900"), run)
}

fn failing_on(device: Device, run: impl FnOnce(&Bench) -> Run) -> Run {
    let bench = Bench::new(device, "failing.hip", 5);
    bench.write("kept", [42]);
    let outcome = run(&bench);
    assert_eq!((bench.read("kept"), bench.files()), (vec![42], vec!["kept".into()]));
    outcome
}

#[test]
fn no_runtime() {
    if Path::new("/opt/rocm").exists() {
        // Written directly, since the test harness hides what a passing test gives `eprintln!`.
        return std::io::stderr().write_all(b"skipped no_runtime: /opt/rocm has one\n").unwrap();
    }
    // The loader stops at the first file of that name, so this hides one that the system has.
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libhsa-runtime64.so.1"), "").unwrap();
    let without = |mut command: Command| {
        finish(command.env("LD_LIBRARY_PATH", folder.path()).env("ROCM_PATH", "/nowhere"), &[])
    };
    let words = ["runtime could not be loaded", "Install ROCm", "/nowhere/lib"];
    failing(|bench| without(bench.command(SPIN))).fails(&words);
    failing(|bench| without(bench.kernarg("devices"))).fails(&words);
}

#[test]
fn no_driver_or_no_permission_on_it() {
    let causes =
        [("missing", ["no AMD GPU driver", "amdgpu"]), ("denied", ["permission", "render"])];
    for (state, words) in causes {
        let on = |mut command: Command| finish(command.env("KERNARG_EMULATE_DRIVER", state), &[]);
        failing(|bench| on(bench.command(SPIN))).fails(&words);
        failing(|bench| on(bench.kernarg("devices"))).fails(&words);
    }
}

#[test]
fn no_such_device() {
    failing(|bench| bench.run(&format!("{SPIN} --device 1"))).fails(&["no device 1", "device 0"]);
}

#[test]
fn a_version_that_the_runtime_refuses() {
    let bench = Bench::new(Device::with_old_runtime(), "failing.hip", 6);
    bench.run(SPIN).fails(&["refuses code object v6", "-mcode-object-version=5"]);
}

#[test]
fn a_memory_fault_names_the_nearest_buffer() {
    for device in testbed::every_emulated_device() {
        let stray = |args: &str| {
            failing_on(device.clone(), |bench| {
                bench.run(&format!("-k stray --grid 1 --group 1 {args}"))
            })
        };
        stray("--arg out:8:kept --arg out:4096:new --arg i64:4096").fails(&[
            "memory fault",
            "nearest buffer is argument 1, 4096 bytes",
            "just past its end",
        ]);
        stray("--arg out:8:kept --arg null --arg i64:8")
            .fails(&["memory fault", "argument 1 is null"]);
    }
}

#[test]
fn a_queue_error() {
    for device in testbed::every_emulated_device() {
        failing_on(device, |bench| bench.run("-k trap --grid 1 --group 1 --arg out:4:kept"))
            .fails(&["queue stopped", "trapped"]);
    }
}

#[test]
fn more_lds_or_memory_than_the_gpu_has() {
    failing(|bench| bench.run(&format!("{SPIN} --dynamic-lds 65537"))).fails(&[
        "65537 bytes of LDS",
        "65536",
        "--dynamic-lds",
    ]);
    failing(|bench| bench.run("-k spin --grid 1 --group 1 --arg out:0x10000000000000:kept"))
        .fails(&["could not be allocated", "smaller buffers"]);
}

#[test]
fn a_time_out() {
    failing(|bench| bench.run(&format!("{SPIN} --timeout 0.2")))
        .fails(&["timed out after 200ms", "--timeout"]);
}

#[test]
fn ctrl_c_ends_a_hung_kernel() {
    let elsewhere = tempfile::tempdir().unwrap();
    let capture = elsewhere.path().join("dispatches");
    let interrupted = failing(|bench| {
        // The limit only keeps a broken build from hanging the tests.
        let mut command = bench.command(&format!("{SPIN} --timeout 120"));
        let mut child = command.env(CAPTURE, &capture).spawn().unwrap();
        while captured_grid(&capture, 7).is_none() && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(10));
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        Run::of(child)
    });
    assert_eq!(interrupted.stderr, "error: interrupted. No output file was written\n");
    assert_eq!(interrupted.code, 130);
}
