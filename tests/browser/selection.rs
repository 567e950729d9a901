//! The diagram, the overview bar, the table and the card share one selection.

use fantoccini::key::Key;

use crate::harness::inputs::{GFX942, code_object, fixture, kernel};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(is_shared, by_keyboard_alone);

const VIEWS: [&str; 3] = ["svg[data-kernel] ", "svg.overview ", "table.fields tr"];

fn part_at(page: &Page, offset: u64) -> String {
    page.each(&format!("svg[data-kernel] [data-offset='{offset}']"), "e.dataset.part").remove(0)
}

#[track_caller]
fn assert_selected(page: &Page, offset: u64) {
    let part = part_at(page, offset);
    for view in VIEWS {
        let parts = |css: &str| page.each::<String>(&format!("{view}{css}"), "e.dataset.part");
        let whole_part = parts(&format!("[data-part='{part}']"));
        assert!(!whole_part.is_empty(), "{view} lacks the field at {offset}");
        eventually(|| parts("[data-part].selected"), whole_part);
    }
}

fn is_shared(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("group-size-v5.co")]);
    page.wait_for_kernel("k");
    let fields = [(16, "block_count_x"), (56, "global_offset_x"), (80, "grid_dims")];
    for (view, (offset, name)) in VIEWS.into_iter().zip(fields) {
        // Firefox's driver cannot click a row, only a cell.
        let cell = if view.ends_with("tr") { " td" } else { "" };
        page.click(&format!("{view}[data-part='{}']{cell}", part_at(&page, offset)));
        assert_selected(&page, offset);
        page.wait_for_text(".card", name);
    }
}

fn by_keyboard_alone(browser: Browser) {
    let page = Page::open(browser);
    page.tab_to("button.sample");
    page.press(Key::Enter);
    page.find("svg[data-kernel]");

    page.reload();
    let object = code_object(GFX942, ["first", "second", "third"].map(|name| kernel(name, 4)));
    page.upload(&[page.file("three.co", &object)]);
    page.wait_for_kernel("first");
    page.tab_to("[role=listbox]");
    for (key, name) in
        [(Key::Down, "second"), (Key::End, "third"), (Key::Up, "second"), (Key::Home, "first")]
    {
        page.press(key);
        page.wait_for_kernel(name);
        page.wait_for_text("[role=option][aria-selected=true]", name);
    }
    page.type_keys("/");
    page.find("input.filter:focus");
    page.type_keys("thi");
    eventually(|| page.each::<String>("input.filter", "e.value"), ["thi"]);
    eventually(|| page.count("[role=option]"), 1);

    page.reload();
    page.upload(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
    page.tab_to(".diagram");
    // Whatever was selected at first, this ends on the first of the seven parts.
    (0..8).for_each(|_| page.press(Key::Left));
    assert_selected(&page, 0);
    for (key, offset) in [(Key::Right, 1), (Key::Right, 8), (Key::Right, 16), (Key::Left, 8)] {
        page.press(key);
        assert_selected(&page, offset);
    }
    page.tab_to("button.raw-toggle");
    page.press(Key::Enter);
    page.find("pre.raw");
}
