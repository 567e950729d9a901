//! The launch panel, and OpenMP kernels.

use std::collections::HashMap;

use crate::harness::inputs::fixture;
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(implicit_values, trip_count);

fn values<const N: usize>(page: &Page, names: [&str; N]) -> [String; N] {
    let rows = page.each(".values tbody tr", "[e.cells[1].textContent, e.cells[2].textContent]");
    let rows: HashMap<String, String> = rows.into_iter().collect();
    names.map(|name| rows.get(name).cloned().unwrap_or_default())
}

fn implicit_values(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("group-size-v5.co")]);
    page.click("button.launch-toggle");
    page.paste("[name^=Grid]", "1000, 7");
    page.paste("[name=Group]", "64,2");
    let names = ["block_count_x", "remainder_x", "block_count_y", "remainder_y", "grid_dims"];
    eventually(|| values(&page, names), ["15", "40", "3", "1", "2"]);
    assert_eq!(page.accessibility_faults(), [""; 0]);

    page.paste("[name=Group]", "2048");
    page.wait_for_text(".launch", "over the maximum");
    assert_eq!(page.count(".values"), 0);
}

fn trip_count(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("openmp.o")]);
    for text in ["scale", "line 2"] {
        page.wait_for_text(".heading .region", text);
    }
    page.wait_for_text("svg[data-kernel]", "dyn_ptr");
    page.click("button.launch-toggle");
    page.paste("[name='Compute units']", "60");
    page.paste("[name='Trip count']", "20000");
    // LLVM 19's runtime makes 157 teams of 128 threads.
    page.wait_for_text(".launch", "a grid of 20096 in groups of 128");
}
