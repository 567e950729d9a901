//! A page to send opens from disk, with nothing else.

use serde_json::json;

use crate::harness::command::printed;
use crate::harness::inputs::{GFX942, PADDED, fixture, library};
use crate::harness::{Browser, NARROW, Page, WIDE};

in_both_browsers!(from_export, from_the_command);

fn open_from_disk(page: &Page, name: &str, html: &str) {
    page.go_to(&format!(
        "file://{}",
        page.file(&format!("{name}.html"), html.as_bytes()).display()
    ));
    assert_eq!(page.count("script, link, img, iframe, .planted"), 0);
    assert_eq!(
        page.run::<usize>("return performance.getEntriesByType('resource').length", json!([])),
        0
    );
    assert!(page.is_visible("svg"), "{name} has no diagram");
    page.assert_no_sideways_scroll(name);
    page.screenshot(&format!("sent-{name}"));
}

fn from_export(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("padded.co")]);
    page.wait_for_text(".footnote.loads", "loads");
    page.click(".export > button");
    let saved = page.saved_by("[data-format=HTML] button.save");
    let from_command = printed(&[&"show", &fixture("padded.co"), &"--format=html"]);
    assert_eq!(saved.split_once("<body>").unwrap().1, from_command.split_once("<body>").unwrap().1);
    open_from_disk(&page, "kernel", &saved);
    for (offset, ..) in PADDED {
        page.find(&format!("svg [data-offset='{offset}']"));
    }
    page.wait_for_text("table", "flag");

    let name = "</svg></code><b class=planted>`<img src=x>";
    let files =
        [4, 8].map(|size| page.file(&format!("{size}.co"), &library(&[(GFX942, &[(name, size)])])));
    page.reload();
    page.upload(&files);
    let saved = page.saved_by("button.save-report");
    assert_eq!(saved, printed(&[&"diff", &files[0], &files[1], &"--format=html"]));
    open_from_disk(&page, "hostile", &saved);
    page.wait_for_text("main", name);
}

fn from_the_command(browser: Browser) {
    for width in [WIDE, NARROW] {
        let page = Page::open_at(browser, width);
        let dump = page.file("dump", &[&[0; 16][..], &31337u16.to_le_bytes()].concat());
        let pages = [
            (
                "diff",
                printed(&[
                    &"diff",
                    &fixture("before.co"),
                    &fixture("appended.co"),
                    &"--format=html",
                ]),
                "callers must change",
            ),
            ("check", printed(&[&"check", &fixture("overlap.co"), &"--format=html"]), "overlap"),
            (
                "decode",
                printed(&[&"decode", &fixture("padded.co"), &"--dump", &dump, &"--format=html"]),
                "31337",
            ),
        ];
        for (name, html, words) in pages {
            open_from_disk(&page, &format!("{name}-{width}"), &html);
            page.wait_for_text("main", words);
        }
    }
}
