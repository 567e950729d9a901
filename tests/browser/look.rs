//! Each view in both themes, at three widths: accessible, and no wider than the window.

use crate::harness::inputs::sample;
use crate::harness::{Browser, MEDIUM, NARROW, Page, WIDE};

in_both_browsers!(start, inspect, compare, reference, error);

/// `./dev pictures` keeps this one for the README.
#[test]
fn readme() {
    let page = Page::open(Browser::Chromium);
    page.set_theme("light");
    page.upload(&[sample("rms_norm.v5.co")]);
    page.wait_for_text(".footnote.loads", "loads");
    page.click("svg[data-kernel] [data-kind=hidden_hostcall_buffer]");
    page.wait_for_text(".card", "136");
    page.screenshot("page");
}

fn review(browser: Browser, view: &str, reach: impl Fn(&Page)) {
    let mut faults = Vec::new();
    for width in [WIDE, MEDIUM, NARROW] {
        let page = Page::open_at(browser, width);
        reach(&page);
        let colours = ["light", "dark"].map(|theme| {
            let name = format!("{view}-{theme}-{width}");
            page.set_theme(theme);
            page.screenshot(&name);
            page.assert_no_sideways_scroll(&name);
            faults
                .extend(page.accessibility_faults().iter().map(|fault| format!("{name}: {fault}")));
            page.each::<String>("body", "getComputedStyle(e).color")
        });
        assert_ne!(colours[0], colours[1], "the themes look the same");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn start(browser: Browser) {
    review(browser, "start", |page| drop(page.find("button.sample")));
}

fn inspect(browser: Browser) {
    review(browser, "inspect", |page| {
        page.upload(&[sample("rms_norm.v5.co"), sample("library.hipfb")]);
        page.find("svg[data-kernel]");
        page.wait_until_read();
        page.click("svg[data-kernel] [data-kind=global_buffer]");
        page.find(".card");
    });
}

fn compare(browser: Browser) {
    review(browser, "compare", |page| {
        page.upload(&[sample("rms_norm.v4.co"), sample("rms_norm.v5.co")]);
        page.click(".pane.a [data-kind=global_buffer]");
        page.click(".export > button");
    });
}

fn reference(browser: Browser) {
    review(browser, "reference", |page| {
        page.click("button.reference-link");
        page.find("svg[data-kernel=v5]");
    });
}

fn error(browser: Browser) {
    review(browser, "error", |page| {
        page.upload(&[page.file("notes.txt", b"not a binary")]);
        page.wait_for_text("[role=alert]", "no AMDGPU code");
    });
}
