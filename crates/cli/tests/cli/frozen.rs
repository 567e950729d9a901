//! What commit 44ac701 wrote from the fixtures. If a test fails, fix the reader: never change a file.

use std::path::PathBuf;

use kernarg_core::input::Examined;
use kernarg_core::link::Link;
use kernarg_core::{Input, Selection, check};
use serde_json::{Value, json};

use crate::support::{fixture, run};

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/frozen/44ac701"].iter().collect()
}

/// Later versions may add keys.
#[track_caller]
fn assert_holds(whole: &Value, part: &Value) {
    match (whole, part) {
        (Value::Object(_), Value::Object(keys)) => {
            keys.iter().for_each(|(key, value)| assert_holds(&whole[key], value))
        }
        (Value::Array(all), Value::Array(items)) if all.len() == items.len() => {
            all.iter().zip(items).for_each(|(a, b)| assert_holds(a, b))
        }
        _ => assert_eq!(whole, part),
    }
}

#[test]
fn saved_json_opens_whole_and_equals_its_binary() {
    let paths = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let documents: Vec<_> = paths.filter(|path| path.extension().unwrap() == "json").collect();
    assert_eq!(documents.len(), 12);
    for path in documents {
        let binary = path.file_stem().unwrap().to_str().unwrap();
        let path = path.to_str().unwrap();
        let stored = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert_holds(&run(&["show", path, "--format", "json", "--loads"]).json(), &stored);
        for [old, new] in [[path, binary], [binary, path]] {
            assert_eq!(
                run(&["diff", old, new, "--strict", "--format", "json"]).json()["changes"],
                json!([]),
                "{binary}"
            );
        }
    }
}

#[test]
fn older_json_names_the_checks_that_it_cannot_have() {
    let path = folder().join("descriptor-size.co.json");
    let checked = run(&["check", path.to_str().unwrap()]).ok().stdout.replace('\n', " ");
    assert!(
        checked.contains("Could not run in full on 1 kernel: descriptor-size, missing-descriptor"),
        "{checked}"
    );
}

#[test]
fn links_give_the_layout_loads_and_findings_of_their_binaries() {
    for line in include_str!("../frozen/44ac701/links.txt").lines() {
        let (binary, link) = line.split_once(' ').unwrap();
        let linked = Link::parse(link).unwrap().first.kernel;
        let (read, _) =
            Input::open(&fixture(binary)).unwrap().one::<Examined>(&Selection::default()).unwrap();
        assert_eq!(
            (&linked.name, &linked.loads, linked.demands),
            (&read.kernel.name, &read.kernel.loads, read.kernel.demands)
        );
        // The binary has types too, which links did not yet hold.
        let as_json = |input| {
            run(&["show", input, "--format", "json", "--loads"]).json()["code_objects"][0]["kernels"].take()
        };
        assert_holds(&as_json(binary), &as_json(link));
        assert_eq!(
            kernarg_core::diff::compare_kernels(&linked, &read.kernel).class(),
            None,
            "{binary}"
        );
        assert_eq!(check::findings(&linked), check::findings(&read.kernel), "{binary}");
    }
}

#[test]
fn links_keep_their_comparison_values_projection_and_report() {
    let links: Vec<_> = include_str!("../frozen/44ac701/extras.txt")
        .lines()
        .map(|line| Link::parse(line).unwrap())
        .collect();
    let [compared, captured, projected, confirmed] = &links[..] else { panic!("four links") };
    assert!(compared.sides().map(|side| side.kernel.layout.version).eq([Some(4), Some(5)]));
    assert_eq!(compared.selected.map(|selected| selected.side), Some(1));
    assert_eq!(
        captured.first.capture,
        kernarg_core::decode::read_raw(b"\0\x10\0\0\0\x70\0\0\x07\0\0\0").ok()
    );
    assert_eq!(projected.first.kernel.layout.projected_from, Some(4));
    let report = confirmed.first.report().unwrap();
    assert_eq!((report.confirmed, report.loads), (true, None));
}
