//! Nothing leaves the browser. Every request here is aimed at the test's own server.

use serde_json::json;

use crate::harness::inputs::{fixture, sample};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(policy_stops_requests, use_sends_nothing, workers_inherit_the_policy);

/// What becomes of a fetch from the page, and of one from a worker.
fn fetch_outcomes(page: &Page) -> [String; 2] {
    let fetch =
        format!("fetch({:?}).then(() => 'sent', () => 'refused')", page.server.url("/probe"));
    let in_worker = "const worker = new Worker(URL.createObjectURL(new Blob([arguments[0]], {type: 'text/javascript'})));
        return new Promise(done => { worker.onmessage = e => done(e.data); worker.onerror = () => done('no worker') })";
    [
        page.run(&format!("return {fetch}"), json!([])),
        page.run(in_worker, json!([format!("{fetch}.then(outcome => postMessage(outcome))")])),
    ]
}

fn policy_stops_requests(browser: Browser) {
    let page = Page::open(browser);
    let probes = || page.server.requests().iter().filter(|path| *path == "/probe").count();
    assert_eq!(fetch_outcomes(&page), ["refused"; 2]);
    assert_eq!(probes(), 0);

    // Without the policy the same requests arrive, so it was the policy that stopped them.
    page.go_to(&page.server.blank_url());
    assert_eq!(fetch_outcomes(&page), ["sent"; 2]);
    assert_eq!(probes(), 2);
}

fn use_sends_nothing(browser: Browser) {
    let page = Page::open(browser);
    page.run::<()>("return document.fonts.ready.then(() => null)", json!([]));
    let at_start = page.server.requests();
    page.click("button.sample");
    page.find("svg[data-kernel]");
    page.upload(&[fixture("padded.co")]);
    page.choose("select.file", "padded.co");
    page.wait_for_kernel("k");
    page.click("button.raw-toggle");
    page.find("pre.raw");
    page.click("button.theme");
    page.click("button.reference-link");
    page.find("svg[data-kernel=v5]");
    assert_eq!(page.server.requests(), at_start);
}

/// A worker loaded from an address takes its policy from the server's headers, not from the page.
fn workers_inherit_the_policy(browser: Browser) {
    let page = Page::open(browser);
    let watch = "const root = document.documentElement;
        root.dataset.workers = '';
        window.Worker = class extends window.Worker {
            constructor(url, options) { super(url, options); root.dataset.workers += new URL(url, location).protocol }
        }";
    page.run::<()>(watch, json!([]));
    page.upload(&[sample("blur.co"), sample("gemm.s")]);
    page.find("svg[data-kernel]");
    page.wait_until_read();
    eventually(|| page.each::<String>("html", "e.dataset.workers"), ["blob:blob:"]);
}
