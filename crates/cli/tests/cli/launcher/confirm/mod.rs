//! `confirm`, through AMD's runtime.

mod failures;
mod families;
mod loads;
mod probes;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kernarg_core::target;
use serde_json::Value;
use testbed::{Device, compile};

use super::Bench;
use crate::support::{Run, finish, fixtures, items, run};

const PRELOAD: [&str; 2] = ["-mllvm", "-amdgpu-kernarg-preload-count=16"];

fn confirm(device: &Device, code: &Path, options: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let bench = Bench { device: device.clone(), code: code.into(), folder };
    finish(bench.kernarg("confirm").arg(code).args(options), &[])
}

/// The JSON for one kernel, whose verdict must agree with the exit code.
fn document(device: &Device, code: &Path, kernel: &str) -> Value {
    let run = confirm(device, code, &["-k", kernel, "--format", "json"]);
    let document: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    assert_eq!(run.code, if document["confirmed"] == true { 0 } else { 1 });
    document
}

fn statuses(document: &Value) -> Vec<&str> {
    items(document, "checks").iter().map(|check| check["status"].as_str().unwrap()).collect()
}

fn message(document: &Value, check: usize) -> &str {
    document["checks"][check]["message"].as_str().unwrap()
}

fn gfx942() -> Device {
    Device::emulated("gfx942")
}

fn preloading() -> PathBuf {
    compile("unrun.hip", "gfx942", 5, &PRELOAD)
}

/// A gfx942 kernel `k` that traps, with one argument of 16 bytes and these descriptor directives.
fn hand_written(directives: &[&str]) -> PathBuf {
    with_code("", directives)
}

/// The same, with `code` before the trap. Preloading enters at a second trap, 256 bytes on.
fn with_code(code: &str, directives: &[&str]) -> PathBuf {
    let directives: String = directives.iter().map(|line| format!(".amdhsa_{line}\n")).collect();
    let source = format!(
        ".text\n.globl k\n.protected k\n.p2align 8\nk: {code}\ns_trap 2\n\
         .p2align 8\ns_trap 2\n.rodata\n.p2align 6\n\
         .amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 16\n\
         .amdhsa_accum_offset 4\n.amdhsa_kernarg_size 16\n{directives}.end_amdhsa_kernel\n\
         .amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n\
         - {{.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, \
         .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, \
         .sgpr_count: 16, .vgpr_count: 4, .max_flat_workgroup_size: 64, \
         .args: [{{.name: all, .offset: 0, .size: 16, .value_kind: by_value}}]}}\n\
         .end_amdgpu_metadata\n"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hand.s");
    std::fs::write(&path, source).unwrap();
    compile(path.to_str().unwrap(), "gfx942", 5, &[])
}

#[test]
fn it_passes_without_running_the_kernel_or_its_constructor() {
    for device in testbed::devices().into_iter().chain([Device::with_old_runtime()]) {
        for version in [4, 5] {
            let code = compile("unrun.hip", &device.target, version, &[]);
            let found = document(&device, &code, "prints");
            // It hands the implicit block's address to printf, so its loads are not all known.
            assert_eq!(
                statuses(&found),
                ["passed", "passed", "skipped", "passed", "skipped"],
                "{found}"
            );
            assert_eq!((&found["schema"], &found["confirmed"]), (&1.into(), &true.into()));
            assert!(confirm(&device, &code, &[]).ok().stdout.contains("\nConfirmed "));
        }
    }
}

#[test]
fn the_device_gets_the_kernels_segment_size_and_a_pattern_in_every_byte() {
    let capture = tempfile::NamedTempFile::new().unwrap();
    let device = gfx942().switch("CAPTURE", capture.path());
    confirm(&device, &fixtures().join("big.co"), &[]).ok();
    let [probe] = &testbed::captured(capture.path())[..] else { panic!("not one dispatch") };
    assert_eq!(probe.kernarg.len(), 8200);
    assert!(!probe.kernarg.contains(&0));
    assert_eq!(probe.kernarg.chunks(4).collect::<HashSet<_>>().len(), 8200 / 4);
}

#[test]
fn only_the_probe_is_dispatched() {
    let capture = tempfile::NamedTempFile::new().unwrap();
    confirm(&gfx942().switch("CAPTURE", capture.path()), &preloading(), &["-k", "plain"]).ok();
    assert_eq!(testbed::captured(capture.path()).len(), 1);
}

#[test]
fn preloaded_sgprs_hold_the_dwords_drawn_under_them() {
    let found = document(&gfx942(), &preloading(), "plain");
    assert_eq!(statuses(&found), ["passed", "passed", "passed", "skipped", "passed"]);
    assert_eq!(message(&found, 2), "s2–s7 held bytes 0–23");
}

#[test]
fn firmware_that_does_not_preload_is_named() {
    let found = document(&gfx942().switch("PRELOAD", "off"), &preloading(), "plain");
    assert_eq!(statuses(&found), ["passed", "passed", "skipped", "skipped", "passed"]);
    assert!(message(&found, 2).starts_with("this firmware does not preload"));
}

#[test]
fn the_segment_is_found_after_other_user_sgprs() {
    let (dispatch, queue) = ("user_sgpr_dispatch_ptr 1", "user_sgpr_queue_ptr 1");
    let preload = ["user_sgpr_kernarg_preload_length 2", "user_sgpr_kernarg_preload_offset 1"];
    let cases = [(&[][..], "s2–s3"), (&[queue], "s4–s5"), (&[dispatch, queue], "s6–s7")];
    for (before, sgprs) in cases {
        let code = hand_written(&[before, &["user_sgpr_kernarg_segment_ptr 1"], &preload].concat());
        let found = document(&gfx942(), &code, "k");
        assert_eq!(statuses(&found), ["passed", "passed", "passed", "skipped", "passed"]);
        assert_eq!(message(&found, 2), format!("{sgprs} held bytes 4–11"));
    }
}

#[test]
fn a_kernel_needs_neither_a_pointer_nor_a_segment() {
    let found = document(&gfx942(), &hand_written(&["user_sgpr_kernarg_preload_length 4"]), "k");
    assert_eq!(statuses(&found), ["passed", "passed", "passed", "skipped", "passed"]);
    assert!(message(&found, 1).contains("no pointer"));
    assert_eq!(message(&found, 2), "s0–s3 held bytes 0–15");
    let empty = document(&gfx942(), &fixtures().join("empty-O2.co"), "k");
    assert_eq!(statuses(&empty), ["passed", "passed", "skipped", "skipped", "passed"]);
}

#[test]
fn an_object_that_cannot_be_loaded_fails_only_the_loaders_sizes() {
    let found = document(&gfx942(), &fixtures().join("preload-uncounted.co"), "k");
    assert_eq!(statuses(&found), ["failed", "passed", "passed", "skipped", "passed"]);
    assert!(message(&found, 0).contains("ld.lld -shared"));
}

#[test]
fn the_link_marks_the_fields_as_the_senders_report() {
    let found = document(&gfx942().switch("CORRUPT_BYTE", "17"), &preloading(), "plain");
    assert_eq!(found["device"], "Emulated gfx942");
    // As in its file's name, libhsa-runtime64.so.1.14.0.
    assert_eq!(found["runtime"], "HSA runtime 1.14");
    let link = found["kernels"][0]["link"].as_str().unwrap();
    let show = |options: &[&str]| run(&[&["show", link], options].concat()).ok().stdout;
    let svg = show(&["--format", "svg"]);
    let marks = |verdict| svg.matches(&format!("data-verdict=\"{verdict}\"")).count();
    assert_eq!((marks("confirmed"), marks("failed")), (3, 1));
    for format in ["text", "markdown", "svg"] {
        let text = show(&["--format", format]);
        assert!(
            text.contains("report, not checked here: confirmation failed on Emulated"),
            "{text}"
        );
    }
    assert!(show(&[]).replace('\n', " ").contains(found["runtime"].as_str().unwrap()));
    assert!(!show(&["--as", "v4", "--format", "svg"]).contains("data-verdict="));
}

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn corpus_kernels_are_confirmed() {
    let mut confirmed = 0;
    crate::corpus::each_file(|name, path, expected| {
        for gpu in ["gfx900:xnack-", "gfx942:sramecc+:xnack-"] {
            let fits = |(_, object): &(usize, &Value)| {
                let fitness = object["target"].as_str().and_then(|own| target::fitness(own, gpu));
                fitness.is_some() && !items(object, "kernels").is_empty()
            };
            let mut objects = items(expected, "code_objects").iter().enumerate();
            let Some((index, object)) = objects.find(fits) else { continue };
            let mut kernels: Vec<_> = items(object, "kernels").iter().collect();
            kernels.sort_by_key(|kernel| kernel["kernarg_size"].as_u64());
            // The smallest, a middling one and the largest.
            for place in HashSet::from([0, kernels.len() / 2, kernels.len() - 1]) {
                let (kernel, index) = (kernels[place], index.to_string());
                let options = ["--object", &index, "-k", kernel["name"].as_str().unwrap()];
                let device = Device::emulated(target::processor(gpu));
                let Run { code, stdout, stderr } = confirm(&device, Path::new(path), &options);
                assert_eq!(code, 0, "{name}: {stdout}{stderr}");
                let size = &kernel["kernarg_size"];
                let read = if size == 0 { "empty".into() } else { format!("all {size} bytes") };
                assert!(
                    stdout.contains(&read) && stdout.contains("passed   sizes"),
                    "{name}: {stdout}"
                );
                confirmed += 1;
            }
        }
    });
    assert!(confirmed > 0);
}
