//! `decode` reads the log that AMD's HIP runtime writes.

use std::fs;

use serde_json::Value;
use testbed::{Device, captured_grid, host_program};

use super::{Bench, CAPTURE};
use crate::support::{Run, finish, items};

/// Runs `hip_launch` with these words, and gives its log. It may end in a fault.
fn logged(bench: &Bench, words: &str) -> String {
    let mut hip = bench.program(host_program("hip_launch.c", &["-lamdhip64"]));
    hip.arg(&bench.code).args(words.split(' ')).env("AMD_LOG_LEVEL", "5").env(CAPTURE, "sent");
    String::from_utf8(hip.output().unwrap().stderr).unwrap()
}

fn decode(bench: &Bench, log: &str, options: &str) -> Run {
    fs::write(bench.path("hip.log"), log).unwrap();
    let mut decode = bench.kernarg("decode");
    finish(
        decode.arg(&bench.code).args(["--dump", "hip.log"]).args(options.split_whitespace()),
        &[],
    )
}

fn document(bench: &Bench, log: &str, options: &str) -> Value {
    let run = decode(bench, log, &format!("--format json {options}"));
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

#[test]
fn values_are_those_that_the_device_received() {
    let bench = Bench::emulated("compute.hip");
    let log = logged(&bench, "saxpy 1000,1,1 256,1,1 0 00002040 buffer buffer e8030000");
    let segment = captured_grid(&bench.path("sent"), 1000).unwrap().kernarg;
    let document = document(&bench, &log, "");
    let fields = items(&document, "fields");
    assert_eq!((&fields[0]["hex"], &fields[3]["value"]), (&"00002040".into(), &1000.into()));
    let mut derived = 0;
    for (index, field) in fields.iter().enumerate() {
        let (start, end) = crate::support::span(field);
        let sent = &segment[start as usize..end as usize];
        if index < 4 {
            assert_eq!(field["hex"], hex::encode(sent), "{field}");
        } else if field["derived"] == true {
            assert_eq!(field["value"].as_u64().unwrap().to_le_bytes()[..sent.len()], *sent);
            derived += 1;
        } else {
            assert!(field["value"].is_null(), "{field}");
        }
    }
    assert_eq!((derived, items(&document, "findings").len()), (10, 0));
}

#[test]
fn launches_are_listed_and_picked() {
    let bench = Bench::emulated("compute.hip");
    let log = logged(&bench, "mixed 3,1,1 1,1,1 0 fb buffer c8ee3412 fefe 09 90eefeff")
        + "the program's own output\n"
        + &logged(&bench, "ragged 21,7,5 8,3,2 0 buffer");
    let list = decode(&bench, &log, "--launches").ok().stdout;
    assert!(list.lines().nth(1).unwrap().contains("grid 21,7,5 group 8,3,2"), "{list}");
    assert_eq!(document(&bench, &log, "")["kernel"], "ragged");
    let mixed = document(&bench, &log, "-k mixed");
    assert_eq!(mixed, document(&bench, &log, "--launch 1"));
    // This release prints only values of 4 and 8 bytes.
    let known = [0, 2, 3, 4, 5].map(|index| mixed["fields"][index]["hex"].as_str());
    assert_eq!(known, [None, Some("c8ee3412"), None, None, Some("90eefeff")]);

    decode(&bench, &log, "--launch 3").refuses(&["no launch 3", "ragged"]);
    decode(&bench, &log.replace(": ragged", ": gone"), "").refuses(&["named gone", "--launch"]);
    decode(&bench, &log.replace("ShaderName", ""), "").refuses(&["AMD_LOG_LEVEL=5"]);
}

fn with_each_hip() -> impl Iterator<Item = Bench> {
    Device::with_each_hip().into_iter().map(|device| Bench::new(device, "failing.hip", 5))
}

/// Each code with its offset, and all the words.
fn findings(bench: &Bench, log: &str) -> (Vec<String>, String) {
    let document = document(bench, log, "");
    let found = items(&document, "findings");
    let placed = |it: &Value| format!("{} {}", it["code"].as_str().unwrap(), it["offset"]);
    (found.iter().map(placed).collect(), Value::from(found).to_string())
}

#[test]
fn each_release_of_hip_has_its_mistakes_named() {
    const NONE: &str = "0000000000000000";
    for bench in with_each_hip() {
        for (args, codes, words) in [
            (
                "buffer buffer 0000010000000000",
                &["memory-fault 8"][..],
                "nearest buffer is argument 1, 65536 bytes",
            ),
            ("buffer 00 10", &["memory-fault 8", "null-pointer 8"], "argument 1 is null."),
            ("00 buffer 10", &["memory-fault 0", "null-pointer 0"], "a null pointer was followed"),
            (
                "buffer freed 00",
                &["memory-fault 8", "freed-pointer 8"],
                "argument 1 was freed at line",
            ),
            (
                "buffer cut 00",
                &["memory-fault 8", "truncated-pointer 8"],
                "argument 1 is the low half of 0x7",
            ),
            (
                "buffer host 00",
                &["memory-fault 8", "host-pointer 8"],
                "argument 1 is a host pointer",
            ),
            (
                "freed 00 00",
                &["memory-fault null", "null-pointer 0", "null-pointer 8"],
                "fault is in memory that was freed",
            ),
        ] {
            let log = logged(&bench, &format!("stray 1,1,1 1,1,1 0 {args}"));
            let (found, text) = findings(&bench, &log);
            assert_eq!(found, codes, "{args} on {:?}: {text}\n{log}", bench.device);
            assert!(text.contains(words), "{args}: {text}");
            if let Some(line) = log.lines().position(|line| line.contains("hipFree (")) {
                assert!(text.contains(&format!("freed at line {}", line + 1)), "{text}");
            }
        }

        // These releases do not log a struct's bytes.
        let log = logged(&bench, &format!("viewed 1,1,1 1,1,1 0 buffer {NONE}+freed"));
        let (found, text) = findings(&bench, &log);
        assert_eq!(found, ["memory-fault null"], "{text}");
        assert!(
            text.contains("memory that was freed at line") && text.contains("argument 1 may hold"),
            "{text}"
        );
        assert!(!text.contains("argument 0"), "{text}");
    }
}

#[test]
fn a_correct_program_with_a_null_buffer_passes() {
    for bench in with_each_hip() {
        let log = logged(&bench, "optional 1,1,1 1,1,1 0 buffer 00");
        decode(&bench, &log, "").ok();
        assert_eq!(findings(&bench, &log).0, ["null-pointer 8"]);
    }
}

#[test]
fn an_aborted_queue_counts() {
    for bench in with_each_hip() {
        let log = logged(&bench, "trap 1,1,1 1,1,1 0 buffer");
        assert_eq!(findings(&bench, &log).0, ["launch-failed null"], "{log}");
        assert_eq!(decode(&bench, &log, "").code, 1);
    }
    for (error, code) in [("aperture", "memory-fault null"), ("instruction", "launch-failed null")]
    {
        let bench =
            Bench::new(Device::emulated("gfx900").switch("QUEUE_ERROR", error), "failing.hip", 5);
        let log = logged(&bench, "optional 1,1,1 1,1,1 0 buffer buffer");
        assert_eq!(findings(&bench, &log).0, [code], "{log}");
    }
}

#[test]
fn a_refused_launch_counts() {
    let bench = Bench::emulated("failing.hip");
    let log = logged(&bench, "optional 1,1,1 1,1,1 0 buffer buffer")
        + &logged(&bench, "optional 2048,1,1 2048,1,1 0 buffer buffer");
    let (found, text) = findings(&bench, &log);
    assert_eq!(found, ["launch-failed null"], "{log}");
    assert!(text.contains("does not show its launch"), "{text}");
}
