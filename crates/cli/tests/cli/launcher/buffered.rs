//! Buffered printf, as `run` shows it.

use std::fs::{self, File};
use std::process::Command;
use std::thread;
use std::time::Duration;

use testbed::{Device, captured_grid, compile};

use super::{Bench, CAPTURE};
use crate::support::{Run, finish};

const ONE: &str = "--grid 1 --group 1";

fn lines(count: u32) -> String {
    (0..count).map(|line| format!("{line}\n")).collect()
}

#[test]
fn an_overflow_is_reported_exactly_when_output_is_lost() {
    for bench in Bench::on_every_chip("printing.cl") {
        let count = |n| bench.run(&format!("-k count {ONE} --arg u32:{n} --printf-buffer 80")).ok();
        let (full, over) = (count(10), count(11));
        assert_eq!((full.stdout, over.stdout), (lines(10), lines(10)));
        assert!(!full.stderr.contains("overflowed"), "{}", full.stderr);
        assert!(over.stderr.contains("overflowed its 80 bytes"), "{}", over.stderr);
    }
}

#[test]
fn a_buffer_that_the_device_finds_full_is_reported() {
    let mut bench = Bench::emulated("strings.hip");
    bench.code = compile("strings.hip", "gfx900", 5, &["-mprintf-kind=buffered"]);
    // Each record has 20 bytes.
    let run = bench.run("-k number --grid 60000 --group 1 --arg u32:7 --printf-buffer 2010").ok();
    assert_eq!(run.stdout, "7\n".repeat(100));
    assert!(run.stderr.contains("--printf-buffer"), "{}", run.stderr);
}

#[test]
fn lines_survive_a_fault_a_time_out_and_a_bad_call() {
    let bench = Bench::new(Device::emulated("gfx942"), "printing.cl", 5);
    let run = |options: &str| bench.run(&format!("{ONE} {options}"));
    // On a busy machine a short time-out can come before the kernel has printed.
    let timed_out = [1, 10, 100]
        .into_iter()
        .map(|seconds| run(&format!("-k spin --arg out:4:flag --timeout {seconds}")))
        .find(|run| !run.stdout.is_empty());
    for (run, stdout, cause) in [
        (run("-k fault --arg null"), "before\n", "memory fault"),
        (timed_out.expect("a line before the time-out"), "before\n", "timed out"),
        (run("-k wide --arg i32:1"), "after\n", "width or precision"),
    ] {
        assert_eq!((run.code, run.stdout.as_str()), (3, stdout), "{}", run.stderr);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn the_size_is_checked() {
    let bench = Bench::emulated("printing.cl");
    for size in ["0", "-1", "1073741825", "big"] {
        bench.run(&format!("-k count {ONE} --printf-buffer {size}")).refuses(&["--printf-buffer"]);
    }
}

#[test]
fn lines_survive_a_request_to_end() {
    for (signal, code) in [("TERM", 143), ("HUP", 129)] {
        let interrupted = |seconds| {
            let bench = Bench::emulated("printing.cl");
            // Under `nohup` the command would inherit an ignored SIGHUP, and leave it ignored.
            let mut command = bench.program("env");
            command.args(["--default-signal=HUP,TERM", env!("CARGO_BIN_EXE_kernarg"), "run"]);
            let options = "-k spin --grid 7 --group 7 --arg out:4:flag --timeout 200";
            command.arg(&bench.code).args(options.split(' '));
            let mut child = command.env(CAPTURE, bench.path("sent")).spawn().unwrap();
            while captured_grid(&bench.path("sent"), 7).is_none()
                && child.try_wait().unwrap().is_none()
            {
                thread::sleep(Duration::from_millis(10));
            }
            thread::sleep(Duration::from_secs(seconds));
            // As `timeout` does, it asks twice.
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {0}; kill -{signal} {0}", child.id())])
                .status()
                .unwrap();
            Run::of(child)
        };
        // On a busy machine the signal can come before the kernel has printed.
        let run =
            [1, 10, 100].into_iter().map(interrupted).find(|run| !run.stdout.is_empty()).unwrap();
        assert_eq!((run.code, run.stdout), (code, "before\n".repeat(7)));
    }
}

#[test]
fn a_buffer_saved_to_standard_output_follows_the_log_and_the_lines() {
    let bench = Bench::emulated("printing.cl");
    fs::write(bench.path("log"), "earlier\n").unwrap();
    let log = File::options().append(true).open(bench.path("log")).unwrap();
    finish(bench.command(&format!("-k fault {ONE} --arg out:4:/dev/stdout")).stdout(log), &[]).ok();
    assert_eq!(fs::read(bench.path("log")).unwrap(), b"earlier\nbefore\n\x01\0\0\0");
}
