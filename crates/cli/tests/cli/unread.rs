//! No verdict covers what was not read.

use harness::build;
use serde_json::Value;

use crate::support::{
    assembly, bundle, code_past_closed_pipe, codes, command, fixture, folder_of, pipe, run, shell,
};

/// `make` adds something to the folder `new`, which otherwise equals `old`.
#[track_caller]
fn assert_fails_both_gates(make: &str, words: &str) {
    let sound = fixture("before.co");
    let folder = folder_of(&[
        ("old/k.co", &sound),
        ("new/k.co", &sound),
        ("overlap.co", &fixture("overlap.co")),
    ]);
    shell(&folder, make).ok();
    let checked = shell(&folder, "kernarg check new --format json");
    assert_eq!((checked.code, codes(&checked)), (1, vec!["unreadable".into()]), "{make}");
    assert!(checked.stdout.contains(words), "{}", checked.stdout);
    for sides in ["old new", "new old"] {
        shell(&folder, &format!("kernarg diff {sides}")).refuses(&[words]);
    }
}

#[test]
fn a_member_that_could_hold_a_kernel_and_is_not_read_fails_both_gates() {
    assert_fails_both_gates("ln -s gone.co new/lost.co", "link to gone.co");
    assert_fails_both_gates("ln -s gone new/rocm-6.2", "link to gone");
    assert_fails_both_gates("ln -s loop.so new/loop.so", "loop.so");
    assert_fails_both_gates("gzip < overlap.co | head -c 20 > new/cut.co.gz", "cut.co.gz");
    assert_fails_both_gates("printf 'BZh91AY&SY' > new/k.co.bz2", "bzip2");
    assert_fails_both_gates("ar rcT new/thin.a overlap.co", "thin archive");
    assert_fails_both_gates(
        "printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:0\\nsize 9\\n' > new/big.co",
        "Git LFS",
    );
    assert_fails_both_gates(": > new/empty.hsaco", "empty.hsaco");
    assert_fails_both_gates("echo '<h1>Not Found</h1>' > new/fetched.co", "fetched.co");
}

#[test]
fn a_file_that_cannot_be_opened_fails_both_gates() {
    // Not even root may read this, which a mode of 0 would allow.
    assert_fails_both_gates("ln -s /proc/sys/vm/drop_caches new/closed.co", "ermission denied");
}

#[test]
fn assembly_is_read_under_any_name() {
    let folder = folder_of(&[
        ("k.co", &fixture("before.co")),
        ("kernel.out.txt2", assembly("gfx942", 4, &["hidden"]).as_bytes()),
        ("k.gcn", assembly("gfx942", 4, &["other"]).as_bytes()),
    ]);
    let listed = shell(&folder, "kernarg list .").ok().stdout;
    assert!(listed.contains("hidden") && listed.contains("other"), "{listed}");
}

#[test]
fn a_source_tree_passes() {
    let folder = folder_of(&[
        ("build/k.co", &fixture("before.co")),
        ("README.md", b"Put `.amdgpu_metadata` last.\n"),
        ("logo.png", b"\x89PNG\r\n\x1a\n"),
        ("src/k.hip", b"__global__ void k() {}\n"),
        ("src/__init__.py", b""),
        (".gitkeep", b""),
        ("py.typed", b""),
        ("LICENSE", b"MIT\n"),
    ]);
    shell(&folder, "gzip < README.md > kernarg.1.gz && head -c 20 kernarg.1.gz > cut.1.gz && ln -s gone.md NEWS.md && ln -s .. src/up && mkfifo pipe && ar rcT build/thin.a build/k.co").ok();
    let checked = shell(&folder, "kernarg check . --format json").ok();
    assert_eq!((codes(&checked).len(), checked.stderr.as_str()), (0, ""));
    shell(&folder, "kernarg diff . . --strict").ok();
}

#[test]
fn a_patch_with_a_change_that_cannot_be_placed_is_refused() {
    let placed = "@@ -10,4 +10,4 @@\n-      - .name: len\n+      - .name: count\n         .offset: 8\n         .size: 4\n         .value_kind: by_value\n";
    let thin =
        "@@ -31,2 +31,2 @@\n-        .size: 4\n+        .size: 8\n         .value_kind: by_value\n";
    pipe(&["diff", "-"], format!("--- a/k.s\n+++ b/k.s\n{placed}")).ok();
    pipe(&["diff", "-"], format!("--- a/k.s\n+++ b/k.s\n{placed}{thin}"))
        .refuses(&["line 10", "more context"]);
}

#[test]
fn saved_json_gets_the_findings_of_its_binary() {
    let renamed =
        assembly("gfx942", 4, &["k"]).replace(".name: \"k\"", ".name: k, .symbol: other.kd");
    let cases = [
        (fixture("descriptor-size.co"), "descriptor-size"),
        (fixture("preload-uncounted.co"), "preload-sgprs"),
        (fixture("wrong-symbol.co"), "missing-descriptor"),
        (renamed.into(), "symbol-name"),
    ];
    for (binary, code) in cases {
        let check = |input: &[u8]| codes(&pipe(&["check", "-", "--format", "json"], input));
        let saved = pipe(&["show", "-", "--format", "json"], &binary).ok().stdout;
        assert!(check(&binary).contains(&code.into()), "{code}");
        assert_eq!(check(saved.as_bytes()), check(&binary));
    }
}

#[test]
fn saved_json_keeps_a_constructor_apart() {
    let source =
        assembly("gfx942", 4, &["setup"]).replace(".name: \"setup\"", ".name: setup, .kind: init");
    let saved = pipe(&["show", "-", "--format", "json"], source).ok().stdout;
    assert_eq!(
        kernarg_core::json::read(saved.as_bytes()).unwrap()[0].kernels[0].kind,
        kernarg_core::KernelKind::Init
    );
}

#[test]
fn assembly_names_the_checks_that_need_code() {
    let checked = run(&["check", "mixed-v5.s", "--format", "json"]).json();
    assert_eq!(checked["not_run"]["load-past-segment"], 1);
    assert!(
        run(&["check", "mixed-v5.s"]).ok().stdout.contains("Could not run in full on 1 kernel")
    );
    assert_eq!(
        run(&["check", "empty-O2.co", "--format", "json"]).json()["not_run"],
        serde_json::json!({})
    );
}

#[test]
fn a_declared_kernel_that_no_input_has_is_an_error() {
    let folder = folder_of(&[
        ("a.s", assembly("gfx942", 4, &["one"]).as_bytes()),
        ("b.s", assembly("gfx942", 4, &["two"]).as_bytes()),
        ("host.h", b"__global__ void one(int n);\n__global__ void two(int n);\n"),
    ]);
    let checked = shell(&folder, "kernarg check a.s --host @host.h --format json");
    assert_eq!((checked.code, codes(&checked)), (1, vec!["host-mismatch".into()]));
    assert_eq!(
        serde_json::from_str::<Value>(&checked.stdout).unwrap()["findings"][0]["kernel"],
        "two"
    );
    for rest in ["a.s b.s", "a.s -k one"] {
        shell(&folder, &format!("kernarg check {rest} --host @host.h")).ok();
    }
}

#[test]
fn decode_fails_past_a_closed_pipe() {
    let log = folder_of(&[("log", b"ShaderName : k\nMemory access fault by GPU node-1 (Agent handle: 0x55) on address 0x1000. Reason: Page not present or supervisor privilege.\n")]);
    let log = log.path().join("log");
    let args = ["decode", "empty-O2.co", "--dump", log.to_str().unwrap()];
    assert_eq!((run(&args).code, code_past_closed_pipe(&mut command(&args))), (1, 1));
}

#[test]
fn damaged_debug_info_is_told() {
    let mut bytes = fixture("padded.co");
    let units = crate::debug_info::section(".debug_info");
    bytes[units.start + 4..units.end].fill(0xff);
    assert!(pipe(&["show", "-"], &bytes).ok().stderr.contains("debug info was not read in full"));
    assert!(
        codes(&pipe(&["check", "-", "--format", "json"], &bytes))
            .contains(&"debug-info-unread".into())
    );
    let folder = folder_of(&[("old", &fixture("padded.co")), ("new", &bytes)]);
    assert!(shell(&folder, "kernarg diff old new").stderr.contains("new: code object 0"));
}

#[test]
fn running_out_of_memory_is_named_and_fails() {
    const SIZE: u64 = 900 << 20;
    let small = bundle([("gfx942", fixture("before.co"))].into_iter());
    let large = build::compressed(2, &build::zstd_zeros(&small, SIZE), small.len() as u64 + SIZE);
    // The padding keeps it below the limit on how far a file may expand.
    let folder = folder_of(&[("library", &[small, large, vec![0; 16 << 20]].concat())]);
    let listed = shell(&folder, "ulimit -v 800000 && kernarg list - < library");
    assert!(
        listed.code == 2
            && listed.stderr.contains("out of memory")
            && !listed.stderr.contains("damaged"),
        "{}",
        listed.stderr
    );
}

#[test]
fn no_part_of_an_archive_hides_another() {
    let folder =
        folder_of(&[("good.co", &fixture("before.co")), ("bad.co", &fixture("overlap.co"))]);
    shell(&folder, "kernarg show good.co --format json > abi.json && gzip -k bad.co").ok();
    for make in [
        "tar -c abi.json bad.co",
        "tar -cz abi.json bad.co",
        "tar -c good.co; tar -c bad.co.gz",
        "tar -cz good.co; tar -cz bad.co",
        "echo good.co | cpio --quiet -oH newc; echo bad.co.gz | cpio --quiet -oH newc",
    ] {
        let checked = shell(&folder, &format!("({make}) > all && kernarg check all --format json"));
        assert!(codes(&checked).contains(&"overlap".into()), "{make}: {}", checked.stdout);
    }
}

#[test]
fn the_code_that_a_trace_keeps_does_not_pass_for_the_trace() {
    let mut trace = include_bytes!("../frozen/version-1.trace").to_vec();
    trace.extend(fixture("before.co"));
    let folder = folder_of(&[("runs/kept.trace", &trace)]);
    shell(&folder, "gzip < runs/kept.trace | kernarg check -").refuses(&["is a trace"]);
    shell(&folder, "kernarg check runs").refuses(&["no AMDGPU code found"]);
}

#[test]
fn a_report_names_the_input_that_was_refused() {
    for format in ["text", "markdown", "json"] {
        let checked = run(&["check", "before.co", "missing.co", "--format", format]);
        assert!(checked.code == 2 && checked.stdout.contains("missing.co"), "{}", checked.stdout);
    }
}

#[test]
fn a_page_draws_each_faulty_kernel_of_one_name() {
    let folder =
        folder_of(&[("a.co", &fixture("overlap.co")), ("b.co", &fixture("undeclared-arg.co"))]);
    let diagrams = |inputs: &str| {
        let page = shell(&folder, &format!("kernarg check {inputs} --format html")).stdout;
        page.matches("data-kernel=").count()
    };
    assert_eq!(["a.co", "a.co b.co", "."].map(diagrams), [1, 2, 2]);
}
