//! The samples, the raw metadata and the ABI reference.

use std::collections::HashSet;

use crate::harness::diagram::Diagram;
use crate::harness::inputs::fixture;
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(samples, raw_metadata, reference);

fn samples(browser: Browser) {
    let page = Page::open(browser);
    eventually(|| page.count("button.sample"), 5);
    let mut seen = HashSet::new();
    for index in 0..5 {
        page.reload();
        page.click_nth("button.sample", index);
        page.find("svg[data-kernel]");
        page.wait_until_read();
        page.screenshot(&format!("sample-{index}"));
        let last = if page.count(".compare") == 0 { "" } else { ".pane.b" };
        Diagram::measure(&page, &format!("{last} svg[data-kernel]")).assert_in_place();
        assert_eq!(page.text("[role=alert], .problems"), "");
        assert!(seen.insert(page.text("body")), "sample {index} repeats another");
    }
}

fn raw_metadata(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("big.co")]);
    page.wait_for_kernel("k");
    assert!(!page.is_visible("pre.raw"));
    page.click("button.raw-toggle");
    for text in [".kernarg_segment_size", "8200", ".sgpr_count", "k.kd"] {
        page.wait_for_text("pre.raw", text);
    }
    assert!(page.is_visible("pre.raw"));
}

fn reference(browser: Browser) {
    let page = Page::open(browser);
    page.click("button.reference-link");
    for (version, size, hostcall) in [("v4", 56, 24), ("v5", 256, 80)] {
        let diagram = Diagram::measure(&page, &format!("svg[data-kernel={version}]"));
        let fields = diagram.fields();
        assert!(fields.contains(&(hostcall, 8, "hidden_hostcall_buffer")), "{version}: {fields:?}");
        diagram.assert_draws(size, &fields);
    }
    for (version, size) in [(1, 64), (5, 104)] {
        let svg = format!("svg[data-kernel='__tgt_kernel_arguments v{version}']");
        let diagram = Diagram::measure(&page, &svg);
        assert!(diagram.fields().contains(&(56, 8, "by_value")), "Tripcount is at 56");
        diagram.assert_draws(size, &diagram.fields());
    }
}
