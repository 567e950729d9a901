//! Findings, loads, debug info, host code and planned signatures.

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{PADDED, PADDED_SIZE, fixture};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    findings,
    bytes_past_the_segment,
    loads_and_debug_info,
    host_code,
    host_files,
    signatures
);

const SOURCE: &str = "textarea.source";

fn findings(browser: Browser) {
    let page = Page::open(browser);
    let files = ["two-hostcalls.co", "before.co", "descriptor-size.co"];
    page.upload(&files.map(fixture));
    page.click(".finding[data-code=duplicate-hidden]");
    eventually(|| page.selected(), [40]);
    // Only the descriptor shows the last file's fault, and that kernel is not in view.
    eventually(|| page.count("[role=option] .badge.errors"), 2);
    assert_eq!(page.accessibility_faults(), [""; 0]);
    for (only, listed) in [("hostcall", 1), ("errors", 2), ("all", 3)] {
        page.choose("select.only", only);
        eventually(|| page.count("[role=option]"), listed);
    }

    page.click_nth("[role=option]", 2);
    page.find(".finding[data-code=descriptor-size]");
    page.open_afresh(page.copied_by("button.copy-link").split_once('#').unwrap().1);
    page.find(".finding[data-code=descriptor-size]");
}

fn bytes_past_the_segment(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("undeclared-arg.co")]);
    page.click(".finding[data-code=load-past-segment]");
    eventually(|| page.selected(), [32]);
    page.find(".selected[data-kind=past-segment]");
    page.screenshot("past-segment");
    page.reopen_as_link();
    eventually(|| page.selected(), [32]);
}

fn loads_and_debug_info(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("v5-read-in-v4.co")]);
    page.wait_for_text(".finding[data-code=load-past-segment]", "hostcall");
    page.wait_for_text(".footnote.loads", "load");

    page.upload(&[fixture("padded.co")]);
    page.wait_for_text("table.fields", "flag");
    let members = || page.each::<u32>("[data-member-offset]", "+e.dataset.memberOffset");
    assert!([24, 32, 40].iter().all(|offset| members().contains(offset)), "{:?}", members());
    Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
}

fn host_code(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("i128-ir.co")]);
    page.click("button.host-toggle");
    page.paste(SOURCE, "struct S { long a; __int128 b; }; void k(void *o, S s)");
    page.click(".finding[data-code=host-mismatch]");
    eventually(|| page.selected().first().copied(), Some(8));
    let host = Diagram::measure(&page, "svg[data-kernel=host]");
    assert_eq!(host.fields(), [(0, 8, "global_buffer"), (16, 32, "by_value")]);
    assert_eq!(page.accessibility_faults(), [""; 0]);

    page.upload(&[fixture("big.co")]);
    page.wait_for_text("select.file", "big.co");
    page.paste(SOURCE, "struct Args { void *result; char table[8192]; };");
    page.find(".agrees");
    page.wait_for_text(".middle svg[data-kernel]", "result");
    page.wait_for_text(".middle .remark", "come from the host code");
}

fn host_files(browser: Browser) {
    let page = Page::open(browser);
    let launcher = r#"#include "include/params.h"
struct Right { char flag; float *out; short n; Params p; int m; };
struct Wrong { char flag; float *out; short n; Params p; float m; };
void a(Right right, hipStream_t stream) { launch(&right, sizeof right, stream); }
void b(Wrong wrong, hipStream_t stream) { launch(&wrong, sizeof wrong, stream); }"#;
    let source = page.file("launch.cpp", launcher.as_bytes());
    let header =
        page.file("params.h", b"struct Params { char mode; double scale; short dims[3]; };");
    page.upload(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
    page.upload(std::slice::from_ref(&source));
    page.wait_for_text(".source-error", "2 things here could be");
    page.choose("select.host-type", "Right");
    page.wait_for_text(".source-error", "include/params.h");
    page.fill(".host-files input", std::slice::from_ref(&header));
    page.find(".agrees");
    page.wait_for_text(".taken", "Right at launch.cpp:2");
    page.choose("select.host-type", "Wrong");
    page.wait_for_text(".finding[data-code=host-mismatch]", "m (float)");
    assert_eq!(page.accessibility_faults(), [""; 0]);
    page.screenshot("host");

    page.open_afresh(page.copied_by("button.copy-link").split_once('#').unwrap().1);
    page.wait_for_text(".finding[data-code=host-mismatch]", "m (float)");
    page.wait_for_text(".taken", "Wrong comes from the link");

    let code = page.file(
        "unit.c",
        b"struct Params { char mode; double scale; short dims[3]; };
struct Args { char flag; float *out; short n; struct Params p; int m; } args;",
    );
    let object = code.with_extension("o");
    assert!(
        std::process::Command::new("cc")
            .args(["-g", "-c", "-o"])
            .args([&object, &code])
            .status()
            .unwrap()
            .success()
    );
    page.fill(".host-files input", &[object]);
    page.wait_for_text(".taken", "Args from the debug info");
    page.find(".agrees");
}

fn signatures(browser: Browser) {
    let page = Page::open(browser);
    page.paste(SOURCE, "void k(char c, float3 v)");
    let fields = || {
        let diagram = Diagram::shown(&page);
        diagram.fields().iter().map(|field| (field.0, field.1)).collect::<Vec<_>>()
    };
    eventually(fields, [(0, 1), (4, 12)]);
    page.choose("select.language", "OpenCL");
    eventually(fields, [(0, 1), (16, 16)]);

    page.paste(SOURCE, "void k(Tile t)");
    page.wait_for_text(".source-error", "Tile");
    assert_eq!(page.count("svg[data-kernel]"), 0);

    page.paste(SOURCE, "void planned(char c, long n)");
    page.click(".plan-foot button");
    page.find(".inspect");
    page.wait_for_kernel("planned");
}
