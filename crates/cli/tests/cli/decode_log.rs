//! `decode` on the log of a launch that failed.
//!
//! The lines are in the formats of CLR's `rocvirtual.cpp` and `rocdevice.cpp`, for releases that are
//! newer than those that `launcher/hip_log.rs` runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use testbed::{compile, tool};

use crate::compilers::output_of;
use crate::support::{Run, items, kernels, pipe, run, shell};

const A: u64 = 0x7f10_0000_0000;
const B: u64 = 0x7f10_4000_0000;
const SIZE: u64 = 4 << 20;

fn line(message: &str) -> String {
    format!(
        ":3:rocvirtual.cpp           :100 : 5000000001 us: [pid:7 tid: 0x7f0000001000] {message}\n"
    )
}

fn malloc(address: u64) -> String {
    line(&format!("\x1b[32m hipMalloc ( 0x7ffc00000010, {SIZE} ) \x1b[0m"))
        + &line(&format!("hipMalloc: Returned hipSuccess : {address:#x}: duration: 4 us"))
}

fn free(address: u64) -> String {
    line(&format!("\x1b[32m hipFree ( {address:#x} ) \x1b[0m"))
}

fn known(index: usize, address: u64) -> String {
    line(&format!("Arg{index}:   = ptr:{address:#x} obj:[{address:#x}-{:#x}]", address + SIZE))
}

fn fault(address: u64) -> String {
    format!(
        "Memory access fault by GPU node-1 (Agent handle: 0x55550000) on address {address:#x}. Reason: Page not present.\n"
    )
}

/// `stray(other, target, index)`.
fn stray(target: u64) -> String {
    let target =
        if target == B { known(1, B) } else { line(&format!("Arg1:   = ptr:{target:#x} ")) };
    known(0, A) + &target + &line("Arg2:   = val:0x0 (size:0x8)") + &line("ShaderName : stray")
}

/// `viewed(other, {count, data})`.
fn viewed(data: u64) -> String {
    let bytes: String = [16, data]
        .iter()
        .flat_map(|it| it.to_le_bytes())
        .map(|byte| format!("{byte:02x} "))
        .collect();
    known(0, A) + &line(&format!("Arg1:   = 0x{bytes} (size:0x10)")) + &line("ShaderName : viewed")
}

fn code(flags: &[&str]) -> PathBuf {
    compile("failing.hip", "gfx942", 5, flags)
}

fn decode(flags: &[&str], log: impl AsRef<[u8]>, options: &[&str]) -> Run {
    pipe(
        &[&["decode", code(flags).to_str().unwrap(), "--dump", "-", "--format=json"], options]
            .concat(),
        log,
    )
}

#[track_caller]
fn assert_finds(run: &Run, codes: &[&str], words: &[&str]) {
    let document: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let placed = |it: &Value| format!("{} {}", it["code"].as_str().unwrap(), it["offset"]);
    assert_eq!(
        Vec::from_iter(items(&document, "findings").iter().map(placed)),
        codes,
        "{}",
        document["findings"]
    );
    let text = document["findings"].to_string();
    for word in words {
        let is_there = text.contains(word.trim_start_matches('!'));
        assert_eq!(is_there, !word.starts_with('!'), "{word} in {text}");
    }
    assert_eq!(run.code, i32::from(codes.iter().any(|code| !code.starts_with("null-pointer"))));
}

#[test]
fn a_bad_pointer_is_told_by_its_history_with_no_fault() {
    let start = line("Initializing HSA stack.") + &malloc(A) + &malloc(B + SIZE * 8);
    let old = B + SIZE * 8;
    let copy = line(&format!("hipMemcpy ( {A:#x}, 0x1c2a010, 64, hipMemcpyHostToDevice )"));
    for (before, pointer, code, words) in [
        (free(old), old + 64, "freed-pointer 8", "freed at line 6"),
        (String::new(), old & 0xffff_ffff, "truncated-pointer 8", "low half of 0x7f1042000000"),
        (String::new(), 0x55d3_8981_4270, "host-pointer 8", "own memory"),
        (String::new(), 0x7ffd_0000_0010, "host-pointer 8", "own memory"),
        (String::new(), 0x7f10_8000_0010, "host-pointer 8", "never allocated"),
        (copy, 0x1c2_a010, "host-pointer 8", "own memory"),
        (String::new(), old + SIZE + 4096, "stray-pointer 8", "past the end of the 4194304 bytes"),
        (String::new(), 0xdead_beef_0000_0001, "stray-pointer 8", "No allocation"),
        (String::new(), 0, "null-pointer 8", "optional"),
    ] {
        assert_finds(
            &decode(&[], [&*start, &before, &stray(pointer)].concat(), &[]),
            &[code],
            &[words],
        );
    }
    let xnack = line("HMM support: 1, XNACK: 1, Direct host access: 0");
    assert_finds(&decode(&[], start + &xnack + &stray(0x55d3_8981_4270), &[]), &[], &[]);
}

#[test]
fn pointers_in_structs_are_found_with_and_without_types() {
    for (flags, name) in [(&[][..], "byte 8 of argument 1"), (&["-g"], "data in argument 1 (view)")]
    {
        let with = |history: &str, data, end: &str| {
            decode(flags, [&malloc(A), &malloc(B), history, &viewed(data), end].concat(), &[])
        };
        assert_finds(&with(&free(B), B, ""), &["freed-pointer 16"], &[name]);
        assert_finds(
            &with(&free(B), B, &fault(B)),
            &["memory-fault 16", "freed-pointer 16"],
            &[name, "!argument 0"],
        );
        assert_finds(
            &with("", B, &fault(B + SIZE)),
            &["memory-fault 16"],
            &["just past its end", "!argument 0"],
        );
        let host = 0x55d3_8981_4270;
        assert_finds(
            &with("", host, &fault(host & !4095)),
            &["memory-fault 16", "host-pointer 16"],
            &[name],
        );

        // An untyped value may be a number. Sound are a mark, null, a range's end, an address that was
        // allocated again, and one that is freed after the launch.
        let is_typed = !flags.is_empty();
        assert_finds(&with("", host, ""), &["host-pointer 16"][..is_typed.into()], &[]);
        for data in [1, 0, B + SIZE] {
            assert_finds(&with("", data, ""), &[], &[]);
        }
        assert_finds(&with(&(free(B) + &malloc(B)), B, ""), &[], &[]);
        assert_finds(&with("", B, &free(B)), &[], &[]);
    }
    let null = decode(&[], viewed(0) + &fault(0), &[]);
    assert_finds(
        &null,
        &["memory-fault 16"],
        &["null pointer was followed", "no buffer argument is near", "!argument 0"],
    );
}

#[test]
fn a_far_buffer_is_not_blamed() {
    let with = |address| decode(&[], stray(B) + &fault(address), &[]);
    assert_finds(&with(B + 2 * SIZE), &["memory-fault 8"], &["about 4194304 bytes past its end"]);
    assert_finds(
        &with(B + (1 << 30)),
        &["memory-fault null"],
        &["no argument explains", "!nearest"],
    );
    assert_finds(&with(0x1000), &["memory-fault null"], &["null pointer was followed", "!nearest"]);
}

#[test]
fn every_failure_counts() {
    let abort = |status| {
        line(&format!(
            "Callback: Queue 0x7f20 aborting with error : HSA_STATUS_ERROR_{status}: Words. code: 0x29"
        ))
    };
    let stuck = "VGPU=0x1 SWq=0x2, HWq=0x3, id=1\n\tDispatch Header =0xb02 (type=2), setup=3\n\tgrid=[1, 1, 1], workgroup=[1, 1, 1]\n";
    for (end, code, words) in [
        (abort("MEMORY_APERTURE_VIOLATION"), "memory-fault null", "aperture violation"),
        (stuck.to_owned() + &abort("EXCEPTION"), "launch-failed null", "trap"),
        (abort("INVALID_ISA"), "launch-failed null", "HSA_STATUS_ERROR_INVALID_ISA"),
        (line("Memory Fault Error"), "memory-fault null", "no address"),
        (
            line("Memory Fault Error [host: h, GPU index: 0, kernel: stray]"),
            "memory-fault null",
            "blames this kernel",
        ),
        (
            "Warning: Queue error - HSA_STATUS_ERROR_MEMORY_FAULT\n".into(),
            "memory-fault null",
            "no address",
        ),
        (
            "HW Exception by GPU node-1 (Agent handle: 0x5) reason :GPU Hang\n".into(),
            "launch-failed null",
            "GPU Hang",
        ),
        (
            line("hipDeviceSynchronize: Returned hipErrorLaunchFailure : "),
            "launch-failed null",
            "hipErrorLaunchFailure",
        ),
        (
            line("Pcie atomics not enabled, hostcall not supported")
                + &line("AQL dispatch failed!"),
            "launch-failed null",
            "hidden_hostcall_buffer",
        ),
    ] {
        assert_finds(&decode(&[], stray(B) + &end, &[]), &[code], &[words]);
        decode(&[], &end, &[]).refuses(&["reports", "no launch"]);
    }
    // The failure is not lost when another launch is picked.
    let refused = stray(B) + &line("AQL dispatch failed!") + &viewed(0);
    assert_finds(
        &decode(&[], &refused, &["-k", "viewed"]),
        &["launch-failed null"],
        &["see launch 1"],
    );
}

#[test]
fn ranks_tell_processes_apart() {
    let forms: [fn(u32) -> String; 5] = [
        |rank| format!("{rank:>2}: "),
        |rank| format!("[1,{rank}]<stderr>:"),
        |rank| format!("[prterun-node-77@1,{rank}]<stderr>: "),
        |rank| format!("[rank{rank}]:"),
        |rank| format!("[{rank}] "),
    ];
    for prefix in forms {
        let of = |rank, log: String| -> Vec<String> {
            log.replace("[pid:7 tid: 0x7f0000001000]", "")
                .lines()
                .map(|line| format!("{}{line}\n", prefix(rank)))
                .collect()
        };
        // Only rank 1 has freed it, and rank 0 has the last word.
        let [first, second] = [(1, free(B)), (0, free(0))]
            .map(|(rank, free)| of(rank, malloc(B) + &free + &viewed(B)));
        let mixed: String = first.iter().zip(&second).flat_map(|(a, b)| [&**a, b]).collect();
        let log = mixed + &of(1, fault(B))[0];
        for options in [&[][..], &["-k", "viewed"]] {
            assert_finds(
                &decode(&[], &log, options),
                &["memory-fault 16", "freed-pointer 16"],
                &["freed at line 5"],
            );
        }
    }
}

#[test]
fn a_packet_may_count_clusters() {
    let packet = "SWq=0x1, HWq=0x2, id=1, priority=0, Dispatch Header = 0x1500 (type=0, barrier=1, acquire=2, release=2), \
        setup=3, cluster_count=[7, 1, 1], cluster_size=[2, 1, 1], workgroup=[256, 2, 1], private_seg_size=0";
    let log = stray(B) + &line(packet) + &stray(B);
    assert_finds(&decode(&[], &log, &[]), &[], &[]);
    let listed = decode(&[], &log, &["--launches"]).json();
    let facts =
        |it: &Value| ["launch", "kernel", "grid", "group", "pid"].map(|key| it[key].clone());
    assert_eq!(
        json!(Vec::from_iter(items(&listed, "launches").iter().map(facts))),
        json!([[1, "stray", [3584, 2, 1], [256, 2, 1], 7], [2, "stray", null, null, 7]])
    );
}

#[test]
fn a_log_is_found_in_any_size_and_compression() {
    let folder = tempfile::tempdir().unwrap();
    let log = "The program prints much first.\n".repeat(600_000) + &stray(B) + &fault(B + SIZE);
    fs::write(folder.path().join("log"), &log).unwrap();
    assert_finds(&decode(&[], &log, &[]), &["memory-fault 8"], &["Line 600005"]);
    for program in ["gzip -1", "xz -0", "zstd -q"] {
        shell(&folder, &format!("{program} < log > packed")).ok();
        let packed = fs::read(folder.path().join("packed")).unwrap();
        assert_finds(&decode(&[], &packed, &[]), &["memory-fault 8"], &["Line 600005"]);
    }
}

#[test]
fn each_demanglers_name_finds_its_kernel() {
    let code = compile("awkward_names.hip", "gfx942", 5, &["-std=c++20"]);
    let code = code.to_str().unwrap();
    let document = run(&["show", code, "--format=json"]).json();
    let names: Vec<_> = kernels(&document).map(|kernel| kernel["name"].as_str().unwrap()).collect();
    assert!(names.len() >= 17, "{names:?}");
    for mut demangler in [Command::new("c++filt"), tool("llvm-cxxfilt")] {
        let printed = output_of(demangler.args(&names));
        assert_eq!(printed.lines().count(), names.len(), "{printed}");
        for (name, printed) in names.iter().zip(printed.lines()) {
            // Older demanglers have another name for this type.
            for printed in [printed.to_owned(), printed.replace("std::bfloat16_t", "__bf16")] {
                let found = pipe(
                    &["decode", code, "--dump", "-", "--format=json"],
                    format!("ShaderName : {printed}\n"),
                );
                assert!(
                    found.stdout.contains(&format!("\"{name}\"")),
                    "{printed}: {}",
                    found.stderr
                );
                assert!(!found.stderr.contains("fit that name"), "{printed}: {}", found.stderr);
            }
        }
    }
}
