//! The kernel list, its filter and the target picker.

use fantoccini::key::Key;

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{GFX90A, GFX942, bundle, code_object, kernel};
use crate::harness::{Browser, NARROW, Page, eventually};

in_both_browsers!(
    filter,
    sorting,
    target_picker,
    hundred_thousand_kernels,
    opens_on_demand_when_narrow
);

const OPTION: &str = "[role=option]";

fn open_three(page: &Page) {
    let kernels = [kernel("scale", 4), kernel("_Z6reducei", 4), kernel("reduce_rows", 12)];
    page.upload(&[page.file("three.co", &code_object(GFX942, kernels))]);
    page.wait_for_kernel("scale");
}

fn filter(browser: Browser) {
    let page = Page::open(browser);
    open_three(&page);
    for (text, matches) in [
        ("reduce", 2),
        ("absent", 0),
        ("", 3),
        ("_Z6", 1),
        ("", 3),
        ("E(iNt z6", 1),
        ("int rows", 0),
        ("rows", 1),
    ] {
        page.filter(text);
        eventually(|| page.count(OPTION), matches);
    }
    page.click(OPTION);
    page.wait_for_kernel("reduce_rows");
    Diagram::shown(&page).assert_draws(12, &[(0, 12, "by_value")]);
}

fn sorting(browser: Browser) {
    let page = Page::open(browser);
    let kernels = [("pear", 8), ("_Z5applei", 4), ("Quince", 12), ("fig", 8)];
    let object = code_object(GFX942, kernels.map(|(name, size)| kernel(name, size)));
    page.upload(&[page.file("fruit.co", &object)]);
    page.wait_for_kernel("pear");
    for (sort, order) in [
        ("name", ["apple", "fig", "pear", "Quince"]),
        ("size", ["Quince", "pear", "fig", "apple"]),
        ("file order", ["pear", "apple", "Quince", "fig"]),
    ] {
        page.choose("select.sort", sort);
        eventually(|| page.each::<String>("[role=option] b", "e.textContent"), order);
    }
}

fn target_picker(browser: Browser) {
    let page = Page::open(browser);
    let entries =
        [(GFX90A, 4), (GFX942, 8)].map(|(gpu, size)| (gpu, code_object(gpu, [kernel("k", size)])));
    page.upload(&[page.file("two.hipfb", &bundle(&entries))]);
    page.wait_for_kernel("k");
    for (target, size) in [("gfx942", 8), ("gfx90a", 4)] {
        page.choose("select.target", target);
        eventually(|| page.each::<u64>("svg[data-kernel] [data-size]", "+e.dataset.size"), [size]);
        assert_eq!(page.count(OPTION), 1);
    }
}

fn hundred_thousand_kernels(browser: Browser) {
    let page = Page::open(browser);
    let object = code_object(GFX942, (0..100_000).map(|index| kernel(&format!("k{index:05}"), 4)));
    page.upload(&[page.file("many.co", &object)]);
    page.wait_for_kernel("k00000");
    assert!(page.count(OPTION) < 100);

    page.each::<f64>(".kernel-scroll", "e.scrollTop = e.scrollHeight");
    page.wait_for_text(OPTION, "k99999");
    assert!(page.count(OPTION) < 100);
    page.click_nth(OPTION, page.count(OPTION) - 1);
    page.wait_for_kernel("k99999");

    // The click left the focus on the list.
    for (key, name) in [(Key::Home, "k00000"), (Key::End, "k99999")] {
        page.press(key);
        page.wait_for_kernel(name);
        page.wait_for_text("[role=option][aria-selected=true]", name);
    }

    page.filter("k54321");
    eventually(|| page.count(OPTION), 1);
    page.click(OPTION);
    page.wait_for_kernel("k54321");
}

fn opens_on_demand_when_narrow(browser: Browser) {
    let page = Page::open_at(browser, NARROW);
    open_three(&page);
    assert!(!page.is_visible("[role=listbox]"));
    page.click("button.list-toggle");
    eventually(|| page.is_visible("[role=listbox]"), true);
    page.screenshot("narrow-list");
    page.assert_no_sideways_scroll("the list");
    page.click_nth(OPTION, 2);
    page.wait_for_kernel("reduce_rows");
}
