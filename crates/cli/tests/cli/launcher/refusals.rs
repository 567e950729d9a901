//! What `run` refuses before it touches the runtime.

use std::fs;

use super::Bench;
use crate::support::{Run, finish, fixtures, run};

/// With no driver, touching the runtime would give exit code 3.
fn without_driver(bench: &Bench, options: &str) -> Run {
    finish(bench.command(options).env("KERNARG_EMULATE_DRIVER", "missing"), &[])
}

#[test]
fn bad_launches_get_the_signature() {
    let bench = Bench::emulated("local.cl");
    let good = "--grid 64 --group 64 --arg out:256:out --arg lds:64 --arg lds:1024";
    without_driver(&bench, good).fails(&["driver"]);
    let edits = [
        (" --arg lds:1024", "", "takes 3 arguments, and got 2"),
        ("lds:1024", "lds:1024 --arg u64:0", "takes 3 arguments, and got 4"),
        ("out:256:out", "u32:1", "argument 0 has size 8, and its value has size 4"),
        ("out:256:out", "f64:1", "is a pointer"),
        ("out:256:out", "ptr:0x1000", "`pack` only"),
        ("out:256:out", "lds:8", "--dynamic-lds"),
        ("out:256:out", "in:absent", "absent: no such file"),
        ("out:256:out", "inout:absent:out", "absent: no such file"),
        ("out:256:out", "in:.", "folder"),
        ("out:256:out", "out:out", "out:BYTES:FILE"),
        ("lds:64", "u32:64", "lds:BYTES"),
        ("lds:64", "lds:0x100000000", "out of range"),
        ("--group 64", "--group 16,17", "272 work-items is over the maximum of 256"),
        ("--grid 64", "--grid 64,0", "the grid is empty"),
        ("--grid 64", "--blocks 0", "the grid is empty"),
    ];
    for (from, to, cause) in edits {
        without_driver(&bench, &good.replace(from, to))
            .refuses(&[cause, "expected: two_tiles(uint*, uchar*, uint4*)"]);
    }
    assert!(bench.files().is_empty());
}

#[test]
fn an_output_that_cannot_be_written_is_found_first() {
    let bench = Bench::emulated("failing.hip");
    fs::create_dir(bench.path("folder")).unwrap();
    let cases = [
        ("absent/out", "folder does not exist"),
        ("absent/", "folder does not exist"),
        ("folder", "directory"),
        ("folder/../first", "same output"),
    ];
    for (path, cause) in cases {
        let args = format!("--arg out:1:first --arg out:1:{path} --arg i64:0");
        without_driver(&bench, &format!("-k stray --grid 1 --group 1 {args}")).refuses(&[cause]);
    }
    assert_eq!(bench.files(), ["folder"]);
}

#[test]
fn an_input_must_have_code_and_one_sound_kernel() {
    let mut bench = Bench::emulated("compute.hip");
    let launch = "--grid 1 --group 1";
    without_driver(&bench, launch).refuses(&["6 kernels match", "saxpy"]);
    let link = run(&["link", "mixed-v5.co"]).ok().stdout.trim().into();
    let inputs = [
        (link, "only the layout"),
        (fixtures().join("mixed-v5.s"), "this is assembly"),
        (fixtures().join("overlap.co"), "overlaps"),
    ];
    for (code, cause) in inputs {
        bench.code = code;
        without_driver(&bench, launch).refuses(&[cause]);
    }
}
