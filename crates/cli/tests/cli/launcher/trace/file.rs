//! The trace as a file.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::Bench;
use crate::support::{Run, finish, pipe, run};

#[test]
fn it_is_private_and_replaces_no_other_file() {
    let bench = Bench::with_program("gfx900", &[]);
    finish(
        bench
            .tracing("", &bench.code)
            .args(["chevrons", "freed", "0", "1", "a-secret-word"])
            .env("TOKEN", "a-secret-value"),
        &[],
    );
    let first = fs::read(bench.path("kernarg.trace")).unwrap();
    let text = String::from_utf8_lossy(&first);
    assert!(
        !text.contains("a-secret")
            && !text.contains(env!("CARGO_MANIFEST_DIR").trim_end_matches("crates/cli"))
    );
    assert_eq!(
        fs::metadata(bench.path("kernarg.trace")).unwrap().permissions().mode() & 0o777,
        0o600
    );

    finish(&mut bench.tracing("", "./absent"), &[]).refuses(&["no such program"]);
    bench.trace("", "chevrons device 0").ok();
    assert_eq!(fs::read(bench.path("kernarg.trace.old")).unwrap(), first);
    for name in ["notes", "kernarg.trace.old"] {
        fs::write(bench.path(name), "mine").unwrap();
        bench
            .trace(&format!("-o {}", name.trim_end_matches(".old")), "chevrons device 0")
            .refuses(&[name, "no trace"]);
        assert_eq!(fs::read(bench.path(name)).unwrap(), b"mine");
    }
}

#[test]
fn commands_at_once_have_a_file_each() {
    let bench = Bench::with_program("gfx900", &[]);
    let script = "$0 chevrons device 1; touch done.$$; until [ $(ls done.* | wc -l) = 3 ]; do sleep 0.05; done";
    let children = [(); 3]
        .map(|()| bench.tracing("", "sh").args(["-c", script]).arg(&bench.code).spawn().unwrap());
    children.into_iter().for_each(|child| drop(Run::of(child).ok()));
    finish(
        bench.tracing("", &bench.code).args(["chevrons", "device", "1"]).env("SLURM_PROCID", "2"),
        &[],
    )
    .ok();
    let traces: Vec<_> =
        bench.files().into_iter().filter(|name| name.starts_with("kernarg.trace")).collect();
    assert!(traces.len() == 4 && traces.contains(&"kernarg.trace.rank2".into()), "{traces:?}");
    finish(bench.kernarg("check").args(traces), &[]).ok();
}

#[test]
fn past_its_size_it_keeps_later_and_faulty_launches() {
    let bench = Bench::with_program("gfx900", &[]);
    let report = bench.trace("--max-size 1", "among-empty freed 0 40000").stderr;
    assert!(report.contains("40,000  empty") && report.contains("only the later"), "{report}");
    assert!(fs::metadata(bench.path("kernarg.trace")).unwrap().len() <= 1 << 20);
    let kept = bench.launches("empty");
    assert!(
        kept.len() > 3000 && kept.len() < 20_000 && kept.last().unwrap()["launch"] == 40_002,
        "{}",
        kept.len()
    );
    assert_eq!(bench.launches("copy")[0]["launch"], 4);
}

#[test]
fn other_commands_take_it() {
    let bench = Bench::with_program("gfx942", &[]);
    bench.trace("", "chevrons device 1").ok();
    let layout =
        |input| finish(bench.kernarg("show").arg(input).args(["-k", "copy"]), &[]).ok().stdout;
    assert_eq!(layout(bench.path("kernarg.trace")), layout(bench.code.clone()));
    assert!(bench.on_trace("list", "").ok().stdout.contains("copy"));
    // The program has a kernel that this run did not launch, and the run has the runtime's own.
    let trace = bench.path("kernarg.trace");
    for sides in [[&bench.code, &trace], [&trace, &bench.code], [&trace, &trace]] {
        assert!(
            finish(bench.kernarg("diff").arg("--strict").args(sides), &[])
                .ok()
                .stderr
                .contains("No layout changes")
        );
    }
}

const FROZEN: &[u8] = include_bytes!("../../../frozen/version-1.trace");

/// It is of `traced.hip`, built with -g, and run with `among-empty freed-member 1 3`.
#[test]
fn version_1_opens_whole() {
    let decoded = pipe(&["decode", "-"], FROZEN);
    for words in [
        "launch 4",
        "memory-fault",
        "data in argument 2 (in) was freed",
        "out: offset 0 in 4096 bytes",
        "Freed from:",
    ] {
        assert!(
            (decoded.stdout.clone() + &decoded.stderr).contains(words),
            "{words} in {}",
            decoded.stdout
        );
    }
    assert!(!decoded.stderr.contains("incomplete") && !decoded.stderr.contains("newer"));
    run(&["decode", "padded.co"]).refuses(&["no trace", "--dump"]);
}

#[test]
fn a_cut_one_opens_up_to_its_last_whole_record() {
    let mut counts = Vec::new();
    for size in 16..FROZEN.len() {
        let bytes = FROZEN[..size].to_vec();
        let input = kernarg_core::Input::open(&bytes).unwrap();
        assert_eq!(input.trace().unwrap().gaps.len(), 1, "at {size}");
        counts.push(input.trace().unwrap().rows.len());
    }
    assert!(counts.is_sorted() && counts.last() >= Some(&4));
    assert_eq!(pipe(&["check", "-"], &FROZEN[..200]).code, 1);
    pipe(&["check", "-"], [&FROZEN[..14], &[2, 0], &FROZEN[16..]].concat())
        .refuses(&["version 2", "newer"]);
}
