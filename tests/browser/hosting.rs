//! The site on hosts that do less than the tests' usual one.

use serde_json::json;

use crate::harness::inputs::sample;
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(any_path_and_media_type, no_tls);

fn any_path_and_media_type(browser: Browser) {
    let page = Page::open(browser);
    page.server.forget_wasm_type();
    for place in ["/", "/a%20team/v1.2/", "/bucket/index.html?signature=1"] {
        let url = page.server.move_site(place);
        page.go_to(&url);
        page.upload(&[sample("blur.co")]);
        page.wait_for_kernel("blur");
        let link = page.copied_by("button.copy-link");
        assert!(link.starts_with(&format!("{url}#k1.")), "{link}");
        page.go_to(&page.server.blank_url());
        page.go_to(&link);
        page.wait_for_kernel("blur");
    }
}

/// Browsers count loopback as secure, so this takes away what a page on plain HTTP lacks.
fn no_tls(browser: Browser) {
    let page = Page::open(browser);
    let insecure = "Object.defineProperty(window, 'isSecureContext', {value: false});
        Object.defineProperty(navigator, 'clipboard', {value: undefined})";
    page.run::<()>(insecure, json!([]));
    page.upload(&[sample("blur.co")]);
    page.wait_for_kernel("blur");
    page.click("button.copy-link");
    eventually(|| page.value("dialog[open] textarea").contains("#k1."), true);
    page.click("dialog[open] button");

    // A prompt holds one line, and a struct's comments end only with theirs.
    page.click(".export > button");
    page.click("[data-format='C struct'] button.copy");
    let offered = || page.value("dialog[open] textarea:focus");
    eventually(|| offered().lines().count() > 5 && offered().contains("struct"), true);
}
