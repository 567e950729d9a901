//! The bar, the list and the diagram agree, and nothing loses the user's place.

use serde_json::json;

use crate::harness::inputs::{GFX90A, GFX942, bundle, fixture, library};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    the_bar_names_the_diagrams_target,
    a_search_shows_its_progress,
    each_file_keeps_its_own,
    compare_is_resumed,
    back_between_like_builds,
);

fn sizes(page: &Page) -> Vec<u32> {
    page.each("svg[data-kernel] [data-offset]", "+e.dataset.size")
}

fn the_bar_names_the_diagrams_target(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[page.file("two", &library(&[(GFX90A, &[("k", 4)]), (GFX942, &[("k", 8)])]))]);
    let shows = |target: &str, size| {
        eventually(|| (page.value("select.target"), sizes(&page)), (target.to_owned(), vec![size]))
    };
    shows("gfx90a", 4);
    page.choose("select.target", "gfx942");
    shows("gfx942", 8);
    page.back();
    shows("gfx90a", 4);
    page.filter("absent");
    page.wait_for_text(".no-match", "No kernel matches");
    page.choose("select.target", "gfx942");
    shows("gfx942", 8);
}

fn a_search_shows_its_progress(browser: Browser) {
    let page = Page::open(browser);
    // The worker's reports wait until they are let through, one at a time.
    let hold = "const {set} = Object.getOwnPropertyDescriptor(Worker.prototype, 'onmessage');
        const {addEventListener} = EventTarget.prototype;
        window.held = [];
        const gated = handler => event => { held.push(() => handler(event)) };
        Object.defineProperty(Worker.prototype, 'onmessage', {set(handler) { set.call(this, gated(handler)) }});
        Worker.prototype.addEventListener = function (type, handler, options) {
            addEventListener.call(this, type, type == 'message' ? gated(handler) : handler, options) }";
    page.run::<()>(hold, json!([]));
    let let_one_through = || page.run::<()>("held.shift()?.()", json!([]));
    let both = [fixture("before.co"), fixture("descriptor-size.co")]
        .map(|path| (GFX942, std::fs::read(path).unwrap()));
    page.upload(&[page.file("two", &bundle(&both))]);
    let until = |css: &str| {
        eventually(
            || {
                page.count(css) > 0 || {
                    let_one_through();
                    false
                }
            },
            true,
        )
    };
    until("select.only");
    page.choose("select.only", "errors");
    page.wait_for_text(".no-match", "Searching");
    until("[role=option][aria-selected=true]");
    until(".finding[data-code=descriptor-size]");
}

fn each_file_keeps_its_own(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[page.file("two", &library(&[(GFX942, &[("first", 4), ("second", 8)])]))]);
    page.wait_for_kernel("first");
    page.click_nth("[role=option]", 1);
    page.wait_for_kernel("second");
    page.click("svg[data-kernel] [data-offset]");

    page.upload(&[fixture("hostcall-v4.o")]);
    page.wait_for_text("select.file", "hostcall");
    page.find("svg[data-kernel] [data-kind=hidden_hostcall_buffer]");
    page.click("[aria-label='View as v5']");
    page.click("button.launch-toggle");
    page.paste("[name^=Grid]", "1000");
    page.choose("select.file", "two");
    page.wait_for_kernel("second");
    eventually(|| page.selected(), [0]);
    page.choose("select.file", "hostcall");
    page.find("[aria-label='View as v5'][aria-pressed=true]");
    eventually(|| page.value("[name^=Grid]"), "1000");

    page.filter("s");
    page.choose("select.file", "hostcall");
    page.click("button.close-file");
    page.wait_for_kernel("second");
    assert_eq!(page.value("input.filter"), "s");
}

fn compare_is_resumed(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[
        page.file("old", &library(&[(GFX942, &[("one", 4), ("two", 4)])])),
        page.file("new", &library(&[(GFX942, &[("one", 8), ("two", 12)])])),
    ]);
    eventually(|| sizes(&page), [4, 8]);
    page.click_nth("button.change", 1);
    eventually(|| sizes(&page), [4, 12]);
    page.click("button.inspect-tab");
    page.find("main.inspect");
    page.click("button.compare-tab");
    eventually(|| sizes(&page), [4, 12]);
    page.wait_for_text("button.change[aria-current=true]", "two");
}

fn back_between_like_builds(browser: Browser) {
    let page = Page::open(browser);
    for name in ["old.co", "new.co"] {
        page.upload(&[page.file(name, &library(&[(GFX942, &[("k", 4)])]))]);
        eventually(|| page.title(), &*format!("k · {name} · Kernarg"));
        page.wait_until_read();
    }
    page.back();
    eventually(|| page.text("select.file option:checked"), "old.co");
}
