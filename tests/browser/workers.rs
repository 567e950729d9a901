//! Reading that is stopped, and workers that die.

use serde_json::json;

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{
    GFX90A, GFX942, PADDED, PADDED_SIZE, bundle, code_object, fixture, kernel,
};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    stopping_keeps_what_was_read,
    checks_go_on_after_another_file,
    out_of_memory,
    fails_to_start,
    dies_after_listing,
    comparer_dies,
);

/// Opens a file of two code objects, in a worker that runs `mishap` as it comes to the second.
fn open_with_mishap(browser: Browser, mishap: &str) -> Page {
    let page = Page::open(browser);
    page.server.add_to_worker(&format!(
        "let memory;
        const {{Instance}} = WebAssembly, {{slice}} = Blob.prototype;
        WebAssembly.Instance = function (...given) {{
            const instance = new Instance(...given);
            memory = instance.exports.memory;
            return instance;
        }};
        File.prototype.slice = function (start, end) {{
            if (this.name == 'ill-fated' && end - start > 4 << 20) {{ {mishap} }}
            return slice.call(this, start, end);
        }};"
    ));
    page.reload();
    // The second's metadata is larger than the memory that a worker has to spare.
    let name = "x".repeat(1 << 18);
    let objects = [vec![kernel("first", 4)], vec![kernel(&name, 4); 48]];
    let entries = objects.map(|kernels| (GFX942, code_object(GFX942, kernels)));
    page.upload(&[page.file("ill-fated", &bundle(&entries))]);
    page
}

/// Has the page's next worker, and that alone, run this script.
fn replace_next_worker(page: &Page, script: &str) {
    let replace = "const real = window.Worker;
        const script = URL.createObjectURL(new Blob([arguments[0]], {type: 'text/javascript'}));
        window.Worker = function (_, options) {
            window.Worker = real;
            return new real(script, options);
        }";
    page.run::<()>(replace, json!([script]));
}

fn assert_opens_another(page: &Page) {
    page.upload(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
    Diagram::shown(page).assert_draws(PADDED_SIZE, &PADDED);
    assert_eq!(page.text("[role=alert]"), "");
}

fn assert_keeps_the_first(page: &Page, note: &str) {
    page.wait_for_text(".problems", note);
    page.wait_for_kernel("first");
    assert_eq!(page.count("[role=option]"), 1);
    page.click("button.raw-toggle");
    page.wait_for_text("pre.raw", "Open it again");
    page.click("button.fields-toggle");
}

fn stopping_keeps_what_was_read(browser: Browser) {
    let page = open_with_mishap(browser, "for (;;);");
    page.find("svg[data-kernel=first]");
    page.wait_for_text(".progress", "Reading ill-fated · 1 kernel");
    eventually(|| page.is_visible(".progress button"), true);
    page.screenshot("loading");
    page.click(".progress button");
    assert_keeps_the_first(&page, "the list may not be whole: reading was stopped");
    page.screenshot("stopped");
    assert_opens_another(&page);
    page.click("button.compare-tab");
    page.wait_for_text(".changes .refused", "ill-fated: it was not read to its end");
}

fn checks_go_on_after_another_file(browser: Browser) {
    let page = open_with_mishap(browser, "for (;;);");
    page.find("svg[data-kernel=first]");
    page.upload(&[fixture("descriptor-size.co")]);
    eventually(|| page.count("[role=option]"), 2);
    page.choose("select.only", "errors");
    eventually(|| page.is_visible(".progress button"), true);
    page.click(".progress button");
    eventually(|| ["[role=option]", ".badge.errors"].map(|css| page.count(css)), [1, 1]);
}

fn out_of_memory(browser: Browser) {
    let exhaust =
        "for (let pages = 1 << 15; pages; pages >>= 1) try { memory.grow(pages) } catch {}";
    let page = open_with_mishap(browser, exhaust);
    page.wait_for_text("[role=alert]", "ill-fated: the reader failed");
    assert_keeps_the_first(&page, "the list may not be whole");
    page.screenshot("died");
    assert_opens_another(&page);
}

fn fails_to_start(browser: Browser) {
    let page = Page::open(browser);
    replace_next_worker(&page, "this is no script");
    page.upload(&[fixture("padded.co")]);
    page.wait_for_text("[role=alert]", "padded.co: the reader failed");
    page.wait_until_read();
    assert_opens_another(&page);
}

fn dies_after_listing(browser: Browser) {
    let page = Page::open(browser);
    let watch = "const real = window.Worker;
        window.Worker = function (...given) { return window.last = new real(...given) }";
    page.run::<()>(watch, json!([]));
    page.upload(&[page.file("one.co", &code_object(GFX942, [kernel("first", 4)]))]);
    page.wait_for_kernel("first");
    page.run::<()>("window.last.postMessage(new Uint8Array([99]))", json!([]));
    page.wait_for_text("[role=alert]", "one.co: the reader failed");
    assert_keeps_the_first(&page, "findings may be missing");
    assert_opens_another(&page);
}

fn comparer_dies(browser: Browser) {
    let page = Page::open(browser);
    let object = |gpu, size| (gpu, code_object(gpu, [kernel("one", size), kernel("two", 12)]));
    page.upload(&[page.file("library", &bundle(&[object(GFX90A, 4), object(GFX942, 8)]))]);
    page.wait_for_kernel("one");
    replace_next_worker(&page, "throw new Error('planted')");
    page.click("button.compare-tab");
    page.wait_for_text("[role=alert]", "The list of changes: its worker failed");
    assert_eq!([".changes", "svg[data-kernel]"].map(|css| page.count(css)), [0, 2]);
    page.click("button.swap");
    eventually(|| page.text("button.change"), "one");
}
