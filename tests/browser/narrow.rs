//! Windows in which the whole screen scrolls, down to a phone's.

use serde_json::json;

use crate::harness::inputs::{fixture, sample};
use crate::harness::{Browser, MEDIUM, NARROW, Page, eventually};

in_both_browsers!(the_selection_is_in_sight, on_a_phone);

/// Whether a tap at the middle of the element would reach it.
fn is_in_sight(page: &Page, css: &str) -> bool {
    let test = "const e = document.querySelector(arguments[0]), r = e?.getBoundingClientRect();
        return !!e && e.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2))";
    page.run(test, json!([css]))
}

const SELECTED: &str = ".bytes .selected";

fn the_selection_is_in_sight(browser: Browser) {
    let page = Page::open_at(browser, MEDIUM);
    page.upload(&[fixture("every-field-v5.o"), sample("library.hipfb")]);
    page.wait_for_text(".footnote.loads", "load");
    // Until both files are read, the progress bar floats over the foot of the window.
    page.wait_until_read();
    page.click("table.fields tbody:last-child tr:last-child td");
    eventually(|| is_in_sight(&page, SELECTED), true);
    page.run::<()>("document.querySelector('.inspect').scrollTop = 9999", json!([]));
    page.choose("select.file", "library");
    eventually(|| is_in_sight(&page, ".heading h1"), true);
}

fn on_a_phone(browser: Browser) {
    let page = Page::open_at(browser, NARROW);
    page.upload(&[sample("rms_norm.v5.co")]);
    page.wait_for_text(".footnote.loads", "load");
    page.click("svg[data-kernel] [data-kind=hidden_hostcall_buffer]");
    page.find(".card h2");
    eventually(|| is_in_sight(&page, SELECTED), true);
    page.screenshot("phone");
    page.click("button.close-card");
    eventually(|| page.count(SELECTED), 0);

    let is_cut = page.each::<bool>(".target-picker .choice", "e.scrollWidth > e.clientWidth");
    assert_eq!(is_cut, [false]);
    page.click("button.reference-link");
    page.find("svg[data-kernel=v5]");
}
