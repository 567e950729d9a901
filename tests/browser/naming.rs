//! Things that differ read differently, and are found by the names that people have for them.

use std::collections::HashSet;

use fantoccini::key::Key;

use crate::harness::inputs::{GFX942, fixture, library};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    files_and_instances_differ,
    a_link_tells_a_kernels_fate,
    the_filter_takes_printed_names,
    escape_and_enter,
    the_start_page,
);

/// `void reduce<aaa…, N>(int)`, where only the end differs.
fn instance(number: u32) -> String {
    format!("_Z6reduceI90{}Li{number}EEvi", "a".repeat(90))
}

fn distinct(page: &Page, css: &str) -> usize {
    HashSet::<String>::from_iter(page.each(css, "e.textContent")).len()
}

fn files_and_instances_differ(browser: Browser) {
    let page = Page::open(browser);
    let [first, second] = [64, 128].map(instance);
    for size in [4, 8] {
        page.upload(&[page.file(
            &format!("{size}/lib.so"),
            &library(&[(GFX942, &[(&first, size), (&second, size)])]),
        )]);
        eventually(|| page.count("[role=option]"), size as usize / 2);
        page.wait_until_read();
    }
    assert_eq!(distinct(&page, "select.file option"), 2);
    assert_eq!(distinct(&page, "[role=option] .detail"), 2);
    let title = page.title();
    page.click_nth("[role=option]", 3);
    eventually(|| page.title() != title && page.title().contains("128"), true);
    page.click("button.compare-tab");
    eventually(|| distinct(&page, "button.change"), 2);
}

fn a_link_tells_a_kernels_fate(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[
        page.file("old", &library(&[(GFX942, &[("stays", 4), ("leaves", 4)])])),
        page.file("new", &library(&[(GFX942, &[("stays", 4), ("comes", 8)])])),
    ]);
    let links = [0, 1].map(|row| {
        page.click_nth("button.change", row);
        page.link()
    });
    for (link, fate) in links.iter().zip(["This kernel was removed", "This kernel is new"]) {
        page.open_afresh(link.split_once('#').unwrap().1);
        page.wait_for_text(".problems", fate);
    }
}

fn the_filter_takes_printed_names(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[page.file("lib", &library(&[(GFX942, &[("other", 4), ("_Z4fillIfEvPT_", 8)])]))]);
    // As c++filt prints it, and as the symbol table has it.
    for name in ["void fill<float>(float*)", "_Z4fillIfEvPT_.kd"] {
        page.filter("other");
        page.wait_for_kernel("other");
        page.paste("input.filter", name);
        page.wait_for_kernel("_Z4fillIfEvPT_");
    }
}

fn escape_and_enter(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("mixed-v5.co")]);
    page.click("table.fields tr[data-part] td");
    eventually(|| page.selected(), [0]);
    page.press(Key::Escape);
    eventually(|| page.selected().len(), 0);

    let sampler = "amdhsa.kernels:\n  - .name: sampled\n    .args:\n      - .offset: 0\n        .size: 8\n        .value_kind: sampler\n    .kernarg_segment_size: 8\n";
    page.paste_on_page(sampler);
    page.wait_for_text("table.fields td:last-child", "sampler");

    page.reload();
    page.upload(&[page.file("two", &library(&[(GFX942, &[("first", 4), ("second", 4)])]))]);
    page.click("button.compare-tab");
    page.click(".pane.b .kernel-chooser > button");
    page.type_keys("sec");
    eventually(|| page.count(".panel .kernel"), 1);
    page.press(Key::Enter);
    page.find(".pane.b svg[data-kernel=second]");
}

fn the_start_page(browser: Browser) {
    let page = Page::open(browser);
    page.paste("textarea.source", "void mine(long n)");
    page.choose("select.version", "v4");
    page.wait_for_text(".plan-foot", "as v4 with no implicit block");
    page.go_to(&page.server.blank_url());
    page.reload();
    page.find("svg[data-kernel=mine]");
    page.wait_for_text(".plan-foot", "as v4");
}
