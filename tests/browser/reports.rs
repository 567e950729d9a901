//! What people hold when a launch fails: dumps, logs, pasted metadata, folders.

use std::fs;

use kernarg_core::link::Link;
use serde_json::json;

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{GFX90A, GFX942, bundle, code_object, fixture, kernel};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(dumps, logs, failed_launches, cut_names, pasted_metadata, folders);

pub const METADATA: &str = "amdhsa.kernels:
  - .name: pasted
    .args:
      - .offset: 0
        .size: 8
        .value_kind: global_buffer
    .kernarg_segment_size: 8
";

fn padded(page: &Page) {
    page.upload(&[fixture("padded.co")]);
    page.wait_for_text("svg[data-kernel]", "flag");
}

fn dumps(browser: Browser) {
    let page = Page::open(browser);
    padded(&page);
    page.paste_on_page(
        "00000000: 0100 0000 0000 0000 0010 0000 007f 0000  ................\r\n\
         00000010: 3930 0000 0000 0000                      90......\r\n",
    );
    page.wait_for_text("svg[data-kernel]", "7f0000001000");
    page.wait_for_text(".values", "12345");
    assert_eq!(page.accessibility_faults(), [""; 0]);
    page.screenshot("dump");

    let link = || page.copied_by("button.copy-link");
    assert_eq!(Link::parse(&link()).unwrap().first.capture, None);
    page.click(".in-link input");
    page.open_afresh(link().split_once('#').unwrap().1);
    page.wait_for_text(".values", "12345");

    page.upload(&[page.file("raw.bin", &[[0; 16], [7; 16]].concat())]);
    page.wait_for_text(".values", "1799");
}

fn logs(browser: Browser) {
    let page = Page::open(browser);
    let prefix = ":3:rocvirtual.cpp           :805 : 6544540559 us: [pid:1 tid:0x7f00]";
    let lines = ["Arg0:   = val:7", "ShaderName : second"];
    let log = lines.map(|line| format!("{prefix} {line}\n")).concat();
    page.upload(&[page.file("hip.log", log.as_bytes())]);
    page.wait_for_text("[role=alert]", "second");
    let first = (GFX90A, code_object(GFX90A, [kernel("first", 4)]));
    let both = (GFX942, code_object(GFX942, [kernel("first", 4), kernel("second", 4)]));
    page.upload(&[page.file("library", &bundle(&[first, both]))]);
    page.wait_for_kernel("second");
    page.wait_for_text(".kernel[aria-selected=true]", "second");
    page.wait_for_text(".values tbody td:last-child", "7");
    assert_eq!(page.count(".doubt"), 0);
}

fn failed_launches(browser: Browser) {
    let page = Page::open(browser);
    padded(&page);
    let messages = [
        "hipMalloc ( 0x7ffc00000010, 4194304 )",
        "hipMalloc: Returned hipSuccess : 0x7f1000000000: duration: 4 us",
        "hipFree ( 0x7f1000000000 )",
        "Arg1:   = ptr:0x7f1000000000 ",
        "ShaderName : k",
        "Memory Fault Error [GPU index: 0, faulting addr: 0x7f1000000000, kernel: k]",
    ];
    let log = messages
        .map(|message| format!("1: :3:rocvirtual.cpp :805 : 6544540559 us: {message}\n"))
        .concat();
    page.upload(&[page.file("hip.log.zst", &zstd::encode_all(log.as_bytes(), 0).unwrap())]);
    page.wait_for_text(".finding[data-code=freed-pointer]", "(out) was freed at line 3");
    page.click(".finding[data-code=memory-fault]");
    eventually(|| page.selected(), [8]);
    page.screenshot("freed");

    page.paste_on_page(
        "Memory access fault by GPU node-1 (Agent handle: 0x5) on address 0x1000. Reason: Unknown.\n\
         Global memory (kernarg segment, 52 bytes):\n    0x7f3000000000: 00000001 00000000 00002000 00007f20\n",
    );
    page.wait_for_text(".values", "0x7f2000002000");
}

fn cut_names(browser: Browser) {
    let page = Page::open(browser);
    let long = "T".repeat(5000);
    let instance = |(number, size)| kernel(&format!("_Z1kI5000{long}Li{number}EEvv"), size);
    let object = code_object(GFX90A, [(1, 8), (2, 4), (3, 4)].map(instance));
    page.upload(&[page.file("library", &object)]);
    page.wait_until_read();
    let log = format!("Arg0: = val:0x7 (size:0x4)\nShaderName : void k<{}\n", &long[..4075]);
    page.upload(&[page.file("hip.log", log.as_bytes())]);
    eventually(|| page.count(".candidates button"), 2);
    page.wait_for_text(".source-error", "the launch fits several layouts");
    assert_eq!(page.count(".values"), 0);
    page.screenshot("cut-name");
    page.click_nth(".candidates button", 1);
    page.wait_for_text(".mangled", "Li3EEvv");
    page.wait_for_text(".values tbody td:last-child", "7");
}

fn pasted_metadata(browser: Browser) {
    let page = Page::open(browser);
    let prefixed = |prefix| METADATA.lines().map(move |line| format!("{prefix}{line}\n"));
    page.paste_on_page(&prefixed("; CHECK-NEXT: ").collect::<String>());
    page.wait_for_kernel("pasted");
    Diagram::shown(&page).assert_draws(8, &[(0, 8, "global_buffer")]);

    let change = "-    .kernarg_segment_align: 4\n+    .kernarg_segment_align: 8\n";
    let context: String = prefixed(" ").collect();
    page.paste_on_page(&format!("--- a/k\n+++ b/k\n@@ -1,8 +1,8 @@\n{context}{change}"));
    page.wait_for_text(".pane.a .facts", "align 4");
    page.wait_for_text(".pane.b .facts", "align 8");
}

/// WebDriver cannot drag a folder, so this stands in for the entries that a drop gives.
fn folders(browser: Browser) {
    let page = Page::open(browser);
    let drop = "const file = (name, bytes) => ({name, isDirectory: false,
            file: (done, failed) => bytes ? done(new File([new Uint8Array(bytes)], name)) : failed()});
        const folder = (name, inside) => ({name, isDirectory: true, inside, createReader() {
            let left = inside;
            return {readEntries(done) { done(left); left = [] }} }});
        const root = folder('cache', [file('notes.txt', [104, 105]), file('locked', null),
            folder('b', [file('two.co', arguments[1])]), folder('a', [file('one.co', arguments[0])])]);
        const name = (entry, above) => {
            entry.fullPath = `${above}/${entry.name}`;
            entry.inside?.forEach(inner => name(inner, entry.fullPath)) };
        name(root, '');
        const dataTransfer = {types: ['Files'], items: [{webkitGetAsEntry: () => root}]};
        window.dispatchEvent(Object.assign(new Event('drop', {cancelable: true}), {dataTransfer}))";
    let files = [fs::read(fixture("before.co")).unwrap(), code_object(GFX942, [kernel("two", 4)])];
    page.run::<()>(drop, json!(files));
    page.wait_for_kernel("k");
    eventually(|| page.count("[role=option]"), 2);
    page.wait_for_text(".sheet", "a/one.co");
    page.wait_for_text(".problems", "in locked: cannot open it");
    assert_eq!(page.count("[role=alert]"), 0);
}
