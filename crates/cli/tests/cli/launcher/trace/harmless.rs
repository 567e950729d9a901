//! The program's input, output, exit code, signals and other tools stay its own.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Command;

use super::Bench;
use crate::support::{Run, finish};

fn shell(bench: &Bench, script: &str) -> Command {
    let mut command = bench.tracing("", "sh");
    command
        .args(["-c", script])
        .env("APP", &bench.code)
        .env("KERNARG", env!("CARGO_BIN_EXE_kernarg"));
    command
}

#[test]
fn input_output_and_exit_code() {
    let bench = Bench::with_program("gfx900", &[]);
    let run = finish(
        &mut shell(&bench, "cat; echo own >&2; $APP fork-late device 1 > /dev/null; exit 7"),
        b"typed\n",
    );
    assert_eq!((run.code, &*run.stdout, bench.launches("copy").len()), (7, "typed\n", 1));
    assert!(run.stderr.starts_with("own\n"), "{}", run.stderr);
}

#[test]
fn a_signal_is_passed_on() {
    let bench = Bench::with_program("gfx900", &[]);
    let mut child = shell(&bench, "trap 'exit 5' TERM; echo ready; while sleep 0.05; do :; done")
        .spawn()
        .unwrap();
    let mut out = BufReader::new(child.stdout.take().unwrap());
    out.read_line(&mut String::new()).unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(Run::of(child).code, 5);
}

#[test]
fn a_killed_program_leaves_its_launches() {
    let bench = Bench::with_program("gfx942", &[]);
    assert_eq!(bench.trace("", "killed device 1 300").code, 128 + 9);
    assert_eq!((bench.launches("copy").len(), bench.faults().len()), (300, 0));
}

#[test]
fn the_program_outlives_a_killed_command() {
    let bench = Bench::with_program("gfx900", &[]);
    // The command is killed once it has written some launches. The rest fill the ring, which
    // nobody empties any more.
    let script = "$APP empty device 1 60000 &
        while kill -0 $! && [ $(wc -c < kernarg.trace) -lt 10000 ]; do sleep 0.01; done
        kill -9 $PPID; wait";
    let output = shell(&bench, script).env("TMPDIR", bench.folder.path()).output().unwrap();
    assert_eq!(
        (&output.stdout[..], bench.faults()),
        (&b"done\n"[..], vec!["unreadable null".into()])
    );
}

#[test]
fn no_launch_is_no_success() {
    let bench = Bench::with_program("gfx900", &[]);
    for script in ["true", "unset HSA_TOOLS_LIB; $APP chevrons device 1"] {
        let run = finish(&mut shell(&bench, script), &[]);
        assert!(run.code == 1 && run.stderr.contains("HSA_TOOLS_LIB"), "{}", run.stderr);
    }
    assert_eq!(bench.trace("-k absent", "chevrons device 1").code, 1);
}

#[test]
fn a_recorder_that_cannot_write_lets_the_program_go_on() {
    let bench = Bench::with_program("gfx900", &[]);
    // The emulator's own memory is a file, so the folder is taken away instead of the room in it.
    let run = finish(
        &mut shell(
            &bench,
            "eval cp $HSA_TOOLS_LIB .; HSA_TOOLS_LIB=$PWD/libkernarg_recorder.so $APP chevrons device 1",
        ),
        &[],
    );
    assert_eq!((run.code, &*run.stdout), (1, "done\n"), "{}", run.stderr);
    assert!(run.stderr.contains("The trace is incomplete"), "{}", run.stderr);
}

#[test]
fn a_program_with_no_descriptor_left_gets_no_clean_bill() {
    let run = Bench::with_program("gfx900", &[]).trace("", "starved device 1");
    assert_eq!((run.code, &*run.stdout), (1, "done\n"), "{}", run.stderr);
    assert!(run.stderr.contains("The trace is incomplete"), "{}", run.stderr);
}

#[test]
fn a_full_disk_marks_the_trace_incomplete() {
    let bench = Bench::with_program("gfx900", &[]);
    // Only the command's files are limited, and only once it has started the program.
    let run = finish(
        &mut shell(&bench, "prlimit --pid $PPID --fsize=20000; $APP chevrons device 1 500"),
        &[],
    );
    assert_eq!((run.code, &*run.stdout), (1, "done\n"), "{}", run.stderr);
    assert!(
        run.stderr.contains("cannot write it") && !bench.launches("copy").is_empty(),
        "{}",
        run.stderr
    );
    assert_eq!(bench.faults(), ["unreadable null"]);
}

#[test]
fn another_tool_keeps_working() {
    let bench = Bench::with_program("gfx900", &[]);
    // The inner command's recorder is another tool to the outer one's, and makes queues too.
    let run =
        finish(&mut shell(&bench, "$KERNARG trace -o inner.trace -- $APP chevrons freed 0 3"), &[]);
    assert_eq!((&*run.stdout, bench.launches("copy").len()), ("done\n", 3), "{}", run.stderr);
    fs::rename(bench.path("inner.trace"), bench.path("kernarg.trace")).unwrap();
    assert_eq!((bench.launches("copy").len(), bench.faults()), (3, vec!["freed-pointer 8".into()]));
}
