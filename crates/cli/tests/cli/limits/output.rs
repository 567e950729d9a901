//! Small files whose drawing or listing could be huge.

use harness::build::{self, Elf};
use kernarg_core::limits;
use rmpv::Value;

use super::{capped, list, names, show};
use crate::support::{assembly, kernel, kernels, module};

const COMMANDS: [&[&str]; 8] = [
    &["show", "FILE"],
    &["show", "FILE", "--format", "json"],
    &["check", "FILE"],
    &["diff", "FILE", "FILE"],
    &["link", "FILE"],
    &["show", "FILE", "--format", "svg"],
    &["show", "FILE", "--format", "markdown"],
    &["show", "FILE", "--format", "c"],
];

fn object(kernels: Vec<Value>, formats: &str) -> Vec<u8> {
    let keys = [("amdhsa.kernels", kernels.into()), ("amdhsa.printf", formats.into())];
    Elf::with_metadata(&build::msgpack(&build::map(keys))).finish()
}

#[track_caller]
fn assert_output_within(file: &[u8], most: usize) {
    for command in COMMANDS {
        let run = capped(file, command);
        assert!(run.code < 2, "{command:?}: {}", run.stderr);
        assert!(run.stdout.len() <= most, "{command:?} prints {} bytes", run.stdout.len());
    }
}

#[test]
fn the_largest_segment_is_drawn_folded() {
    assert_output_within(assembly("gfx942", 16 << 20, &["k"]).as_bytes(), 100_000);
}

#[test]
fn fields_that_all_overlap_are_not_drawn_or_reported_in_pairs() {
    let arg = |index: u32| {
        let (offset, size) = (index * 1024, (16 << 20) - index * 1024);
        let kind = (".value_kind", "by_value".into());
        build::map([(".offset", offset.into()), (".size", size.into()), kind])
    };
    let args: Vec<_> = (0..4096).map(arg).collect();
    let kernel = build::map([(".name", "k".into()), (".args", args.into())]);
    assert_output_within(&object(vec![kernel], ""), 4096 * 5000);
}

#[test]
fn long_names_are_not_printed_in_endless_findings() {
    let long = "n".repeat(100_000);
    let first = format!("{{.offset: 0, .size: 16000, .value_kind: by_value, .name: {long}}}");
    let within = |offset| format!(", {{.offset: {offset}, .size: 1, .value_kind: by_value}}");
    let args = first + &(0..16_000).map(within).collect::<String>();
    let file = module("gfx942", &kernel(&long, 16_000, &args));
    let checked = names(capped(file, &["check", "FILE", "--format", "json"]), limits::FINDINGS);
    assert!(checked.stdout.contains(&format!("{}…", &long[..256])));
}

#[test]
fn a_long_target_is_not_printed_for_each_kernel() {
    let target = format!("gfx{}", "9".repeat(1 << 20));
    assert!(list(assembly(&target, 4, &["k"; 5000])).ok().stdout.len() < 5000 * 80);
    let saved = show(assembly("gfx942", 4, &["k"])).ok().stdout.replace("gfx942", &target);
    names(list(saved), limits::TARGET_LENGTH);
}

#[test]
fn keys_that_all_kernels_share_are_not_printed_for_each() {
    let kernel = |index| build::map([(".name", format!("k{index}").into())]);
    let file = object((0..3000).map(kernel).collect(), &"x".repeat(300_000));
    let args = ["show", "FILE", "--format", "metadata", "-k", "k2999"];
    names(capped(&file, &args[..4]), limits::REPEATED_METADATA);
    assert!(capped(&file, &args).ok().stdout.len() > 300_000);
}

#[test]
fn short_names_do_not_each_demangle_to_the_longest() {
    // Each parameter is a pair of the one before it.
    let doubled: String = "0123456789ABC".chars().map(|n| format!("S_IS{n}_S{n}_E")).collect();
    let name = |index| format!("_Z6k{index:05}1PIiiE{}", &doubled[..10 * 12]);
    let kernel = |index| build::map([(".name", name(index).into())]);
    let shown = show(object((0..3000).map(kernel).collect(), "")).json();
    assert_eq!(kernels(&shown).count(), 3000);
}
