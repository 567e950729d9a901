//! Bundles, which the file's worker shares with helpers.

use serde_json::json;

use crate::harness::inputs::{GFX90A, GFX942, bundle, code_object, damaged_object, kernel};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(list_in_file_order, get_what_was_read_ahead, none_starts, one_dies);

const BUNDLES: usize = 40;
const DAMAGED: usize = 30;
const OPTION: &str = "[role=option]";

/// Each bundle has a kernel of its own, whose size is its number, and one that all of them have.
fn library(pack: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let one = |number: usize| {
        let own = kernel(&format!("_Z3ownILi{number}EEv1T"), number as u64 + 1);
        let mut entries = [GFX90A, GFX942]
            .map(|gpu| (gpu, code_object(gpu, [own.clone(), kernel("_Z6commoni", 4)])));
        if number == DAMAGED {
            entries[0].1 = damaged_object(GFX90A);
        }
        // The weight that makes errands of them.
        entries.iter_mut().for_each(|(_, object)| object.resize(1 << 20, 0));
        pack(&bundle(&entries))
    };
    (0..BUNDLES).flat_map(one).collect()
}

/// With version 3 of the header, and no hash.
fn compressed(bundle: &[u8]) -> Vec<u8> {
    let stream = zstd::encode_all(bundle, 1).unwrap();
    let sizes = [32 + stream.len() as u64, bundle.len() as u64, 0].map(u64::to_le_bytes);
    [b"CCOB\x03\0\x01\0", sizes.as_flattened(), &stream].concat()
}

/// The file's worker has short slices, and pauses for its helpers to start. Their reads are slow,
/// so that each gets some, and each runs `in_helper`.
fn open(browser: Browser, library: &[u8], before_all: &str, in_helper: &str) -> Page {
    let page = Page::open(browser);
    page.server.add_to_worker(&format!(
        "Object.defineProperty(navigator, 'hardwareConcurrency', {{value: 3}});
        let sender = 0, clock = 0, pause = 0;
        Date.now = () => clock += 20;
        const later = setTimeout;
        self.setTimeout = then => {{ const timer = later(then, pause); pause = 0; return timer }};
        self.Worker = class extends Worker {{ constructor(...given) {{ super(...given); pause = 5000 }} }};
        addEventListener('message', ({{data}}) => {{
            if (Array.isArray(data) && typeof data[0] == 'number') sender = data[0];
        }});
        const channel = new BroadcastChannel('reads'), {{slice}} = Blob.prototype;
        File.prototype.slice = function (start, end) {{
            if (sender && start) {{
                for (const until = performance.now() + 200; performance.now() < until; );
                channel.postMessage(sender);
                {in_helper}
            }}
            return slice.call(this, start, end);
        }};
        {before_all}"
    ));
    page.reload();
    let listen = "window.helpers = new Set();
        window.reads = new BroadcastChannel('reads');
        window.reads.onmessage = ({data}) => window.helpers.add(data)";
    page.run::<()>(listen, json!([]));
    page.upload(&[page.file("library", library)]);
    page
}

fn helpers_that_read(page: &Page) -> usize {
    page.run("return window.helpers.size", json!([]))
}

fn assert_is_whole(page: &Page) {
    page.wait_for_kernel("_Z3ownILi0EEv1T");
    page.wait_until_read();
    page.wait_for_text("select.target option[value=all]", &format!("{} kernels", 4 * BUNDLES - 2));
    page.wait_for_text(".problems", &format!("Code object {} ", 2 * DAMAGED));
    page.choose("select.target", "gfx942");
    page.filter("own<3");
    let expected: Vec<_> = [3].into_iter().chain(30..BUNDLES).collect();
    eventually(|| page.count(OPTION), expected.len());
    for (row, number) in expected.into_iter().enumerate() {
        page.click_nth(OPTION, row);
        page.wait_for_kernel(&format!("_Z3ownILi{number}EEv1T"));
    }
    // The file's worker goes back to a code object that it has never read itself.
    page.click("button.raw-toggle");
    page.wait_for_text("pre.raw", &format!("_Z3ownILi{}EEv1T", BUNDLES - 1));
    page.wait_for_text("pre.raw", &format!(".size:           {BUNDLES}"));
    assert_eq!(page.text("[role=alert]"), "");
}

fn list_in_file_order(browser: Browser) {
    let page = open(
        browser,
        &library(compressed),
        "",
        "try { const it = new XMLHttpRequest(); it.open('GET', location.origin + '/leak', false); it.send() } catch {}",
    );
    assert_is_whole(&page);
    assert_eq!(helpers_that_read(&page), 3);
    // Helpers are under the page's policy too.
    assert!(!page.server.requests().iter().any(|path| path.contains("leak")));
}

fn get_what_was_read_ahead(browser: Browser) {
    // Here a helper counts once it is sent bytes, and not when it reads the file.
    let count = "File.prototype.slice = slice;
        addEventListener('message', ({data}) => sender && data[2] && channel.postMessage(sender));";
    let page = open(browser, &library(<[u8]>::to_vec), count, "");
    assert_is_whole(&page);
    assert!(helpers_that_read(&page) > 0);
}

fn none_starts(browser: Browser) {
    let spoil = "const real = Worker, script = new Blob(['no script'], {type: 'text/javascript'});
        self.Worker = function (_, options) { return new real(URL.createObjectURL(script), options) };";
    let page = open(browser, &library(compressed), spoil, "");
    assert_is_whole(&page);
    assert_eq!(helpers_that_read(&page), 0);
}

fn one_dies(browser: Browser) {
    let page = open(browser, &library(compressed), "", "later(() => { throw 'planted' });");
    page.wait_for_text("[role=alert]", "library: the reader failed");
    page.wait_for_text(".problems", "the list may not be whole");
}
