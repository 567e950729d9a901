//! A paste opens as what it is, wherever the focus is.

use std::fs;

use crate::harness::inputs::{GFX942, fixture, library};
use crate::harness::{Browser, Page, eventually};
use crate::reports::METADATA;
use crate::values::log;

in_both_browsers!(into_the_signature_box, into_the_filter, a_signature_outside_its_box);

fn into_the_signature_box(browser: Browser) {
    let page = Page::open(browser);
    page.paste_with_focus_on("textarea.source", METADATA);
    page.find(".inspect svg[data-kernel=pasted]");
    let link = page.link();
    let assembly = fs::read_to_string(fixture("preload-gfx942.s")).unwrap();
    for (text, css, shown) in [
        (&link, "select.file", "Link"),
        (&assembly, "select.target", "gfx942"),
        (&log("absent", 1), "[role=alert]", "launch is of absent"),
    ] {
        page.go_to(&page.server.blank_url());
        page.reload();
        page.paste_with_focus_on("textarea.source", text);
        page.wait_for_text(css, shown);
    }
}

fn into_the_filter(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[page.file("two", &library(&[(GFX942, &[("first", 4), ("second", 4)])]))]);
    page.wait_for_kernel("first");
    page.paste_with_focus_on("input.filter", &log("second", 777));
    page.wait_for_text(".values", "777");
    page.paste_with_focus_on("input.filter", METADATA);
    page.wait_for_kernel("pasted");
    page.paste_with_focus_on("input.filter", "first");
    eventually(|| page.value("input.filter"), "first");
}

fn a_signature_outside_its_box(browser: Browser) {
    let page = Page::open(browser);
    page.paste_on_page("__global__ void axpy(float a, float *x)");
    page.find(".inspect svg[data-kernel=axpy] [data-offset='8'][data-size='8']");
}
