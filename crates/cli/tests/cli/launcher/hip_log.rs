//! `decode` reads the log that AMD's HIP runtime writes.

use std::fs;

use serde_json::Value;
use testbed::{captured_grid, host_program};

use super::{Bench, CAPTURE};
use crate::support::{Run, finish, items};

/// Runs `hip_launch` with these words, and gives its log. It may end in a fault.
fn logged(bench: &Bench, words: &str) -> String {
    let mut hip = bench.program(host_program("hip_launch.c", &["-lamdhip64"]));
    hip.arg(&bench.code).args(words.split(' ')).env("AMD_LOG_LEVEL", "4").env(CAPTURE, "sent");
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
    decode(&bench, &log.replace("ShaderName", ""), "").refuses(&["AMD_LOG_LEVEL=4"]);
}

#[test]
fn a_fault_names_the_argument_behind_it() {
    let bench = Bench::emulated("failing.hip");
    for (args, suspect) in [
        ("buffer buffer 0000010000000000", "nearest buffer is argument 1, 65536 bytes"),
        ("buffer 00 10", "argument 1 is null or outside any allocation"),
        ("00 buffer 10", "argument 0 is null or outside any allocation"),
    ] {
        let log = logged(&bench, &format!("stray 1,1,1 1,1,1 0 {args}"));
        let fault = &document(&bench, &log, "")["findings"][0];
        assert_eq!(fault["code"], "memory-fault", "{log}");
        assert!(fault["message"].as_str().unwrap().contains(suspect), "{fault}");
    }
}
