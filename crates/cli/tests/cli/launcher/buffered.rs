//! Buffered printf, as `run` shows it.

use testbed::{Device, compile};

use super::Bench;

const ONE: &str = "--grid 1 --group 1";

fn lines(count: u32) -> String {
    (0..count).map(|line| format!("{line}\n")).collect()
}

#[test]
fn an_overflow_is_reported_exactly_when_output_is_lost() {
    for bench in Bench::all("printing.cl") {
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
