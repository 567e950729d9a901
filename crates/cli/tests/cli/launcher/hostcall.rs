//! `run` with kernels that call the host.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Command;

use testbed::{Device, compile};

use super::Bench;
use crate::support::{Run, finish, terminal};

const ONE: &str = "--grid 1 --group 1";
/// Only so that a broken build ends.
const LIMIT: &str = "--timeout 120";

fn bench() -> Bench {
    Bench::emulated("hostcall.hip")
}

#[test]
fn piped_text_is_exact_and_keeps_its_stream() {
    for bench in Bench::all("hostcall.hip") {
        let output = bench.command(&format!("-k streams {ONE} {LIMIT}")).output().unwrap();
        assert!(output.status.success() && output.stderr.starts_with(b"err\x07\n"), "{output:?}");
        assert_eq!(output.stdout, b"out\t\x1b[2J\r\xff\n");
    }
}

#[test]
fn text_cannot_drive_a_terminal() {
    let (screen, other_end) = terminal();
    let terminal = || other_end.try_clone().unwrap();
    let (bench, options) = (bench(), format!("-k streams {ONE} {LIMIT}"));
    let mut child = bench.command(&options).stdout(terminal()).stderr(terminal()).spawn().unwrap();
    let lines = BufReader::new(screen).lines().take(2);
    let lines: Vec<_> = lines.map(Result::unwrap).collect();
    child.wait().unwrap();
    assert_eq!(lines, ["out\t\\u{1b}[2J\\r\u{fffd}", "err\\u{7}"]);
}

#[test]
fn lines_before_a_fault_or_a_trap_are_kept() {
    for (traps, cause) in [(0, "memory fault"), (1, "trapped")] {
        let run = bench().run(&format!("-k last_words {ONE} {LIMIT} --arg null --arg u32:{traps}"));
        assert_eq!((run.code, run.stdout.as_str()), (3, "last words\n"));
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn a_line_arrives_while_the_kernel_runs() {
    let (bench, args) = (bench(), "--arg out:4:flag --arg u32:0");
    let mut child = bench.command(&format!("-k last_words {ONE} {LIMIT} {args}")).spawn().unwrap();
    let mut line = [0; 11];
    child.stdout.as_mut().unwrap().read_exact(&mut line).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((&line, Run::of(child).code), (b"last words\n", 130));
}

#[test]
fn a_closed_pipe_ends_the_kernel_unless_it_has_files_to_save() {
    let bench = bench();
    let unread = |args: &str| {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = bench.command(&format!("-k chatter {ONE} {LIMIT} {args}"));
        command.stdout(closed).output().unwrap()
    };
    bench.write("word", [0]);
    let endless = unread("--arg in:word --arg u32:0");
    assert!(endless.status.success() && endless.stderr.is_empty(), "{endless:?}");
    assert!(unread("--arg out:4:out --arg u32:20").status.success());
    assert_eq!(bench.read("out"), [7]);
}

#[test]
fn a_bad_format_is_answered_with_an_error() {
    let bench = bench();
    let run = bench.run(&format!("-k bad_formats {ONE} {LIMIT} --arg out:12:results")).ok();
    assert_eq!((run.stdout.as_str(), run.stderr.matches("not printed: ").count()), ("fine\n", 2));
    assert_eq!(bench.read("results"), [u32::MAX, u32::MAX, 5]);
}

#[test]
fn a_kernel_that_breaks_the_protocol_is_stopped() {
    let raw = |service: u32, first: u64| {
        format!("raw --arg out:8:reply --arg u32:{service} --arg u64:{first} --arg u64:0")
    };
    let cases = [
        (raw(9, 0), "service 9"),
        (raw(1, 0x40_1000), "0x401000, which is not registered"),
        (raw(3, 0x7000), "freed 0x7000"),
        (raw(2, 5 << 8), "message 5"),
        ("cycle".into(), "has a cycle"),
        ("endless".into(), "bytes in a hostcall message"),
    ];
    let bench = bench();
    for (kernel, cause) in cases {
        bench.run(&format!("{ONE} {LIMIT} -k {kernel}")).fails(&["bad hostcall", cause]);
    }
    assert!(bench.files().is_empty());
}

#[test]
fn a_sanitizer_report_is_readable() {
    let run = bench().run(&format!("-k report --grid 2 --group 2 {LIMIT}"));
    let report = "AddressSanitizer: invalid read of size 4 at pc 0xabc0, in workgroup 1,2,3, \
                  wave 5\n  lane 0: address 0x1000\n  lane 1: address 0x1004\n";
    assert!(run.stderr.starts_with(report), "{}", run.stderr);
}

#[test]
fn without_atomics_only_a_null_pointer_is_passed() {
    let bench = Bench::new(Device::emulated("gfx900").switch("ATOMICS", "off"), "hostcall.hip", 5);
    let maybe = |rest| bench.run(&format!("-k maybe {ONE} {LIMIT} --arg out:4:out {rest}"));
    maybe("--arg u32:0").fails(&["PCIe atomics", "--hostcall off"]);
    maybe("--arg u32:1 --hostcall off").fails(&["is null", "memory fault on the GPU at 0x0"]);
    assert!(maybe("--arg u32:0 --hostcall off").ok().stderr.contains("hostcall_buffer is null"));
    assert_eq!(bench.read("out"), [7]);
}

/// The v4 assembly of `positional.hip`, with a segment of only its two arguments.
fn without_implicit_fields(target: &str) -> String {
    let text = fs::read_to_string(compile("positional.hip", target, 4, &["-S"])).unwrap();
    let start = text.find("      - .offset:         16\n").unwrap();
    let end = start + text[start..].find("    .group_segment_fixed_size").unwrap();
    assert!(text[start..end].contains("hidden_hostcall_buffer"));
    [&text[..start], &text[end..]]
        .concat()
        .replace(".kernarg_segment_size: 72", ".kernarg_segment_size: 16")
        .replace(".amdhsa_kernarg_size 72", ".amdhsa_kernarg_size 16")
}

#[test]
fn a_positional_pointer_serves_a_kernel_that_lists_no_slot() {
    let launch = format!("{ONE} --arg u64:11 --arg u64:22");
    for device in testbed::devices() {
        let mut bench = Bench::new(device, "positional.hip", 4);
        let source = bench.path("old.s");
        fs::write(&source, without_implicit_fields(&bench.device.target)).unwrap();
        bench.code = compile(source.to_str().unwrap(), &bench.device.target, 4, &[]);
        bench.run(&format!("{launch} {LIMIT}")).fails(&["memory fault"]);
        let run = bench.run(&format!("{launch} {LIMIT} --hostcall positional")).ok();
        assert_eq!(run.stdout, "11 22\n");

        let mut pack = bench.kernarg("pack");
        pack.args(format!("old.s {launch} --hostcall positional -o segment").split(' '));
        assert!(finish(&mut pack, &[]).ok().stderr.contains("at offset 40 of 72 bytes"));
        assert_eq!(bench.read("segment"), [&[11, 0, 22, 0][..], &[0; 14]].concat());
    }
}

#[test]
fn a_positional_pointer_is_refused_from_v5() {
    Bench::emulated("failing.hip")
        .run(&format!("-k trap {ONE} --arg null --hostcall positional"))
        .refuses(&["v4 and older", "Leave out --hostcall"]);
}
