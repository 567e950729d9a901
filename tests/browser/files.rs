//! Getting files in, good and bad.

use std::fs;
use std::io::{Seek, SeekFrom, Write};

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{
    FIRST_ENTRY, GFX90A, GFX942, PADDED, PADDED_SIZE, bundle, bundle_header, code_object,
    damaged_object, fixture, kernel,
};
use crate::harness::{Browser, Page};

in_both_browsers!(
    dropped,
    several_at_once,
    bad_second_file_keeps_the_first,
    errors_name_their_cause,
    damaged_object_hides_no_other,
    offsets_past_4_gib,
    names_stay_text,
);

fn dropped(browser: Browser) {
    let page = Page::open(browser);
    page.drop_files(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
    Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
}

fn several_at_once(browser: Browser) {
    let page = Page::open(browser);
    let names = ["one", "two", "three"];
    page.upload(
        &names
            .map(|name| page.file(&format!("{name}.co"), &code_object(GFX942, [kernel(name, 4)]))),
    );
    page.wait_for_kernel("one");
    for name in names.into_iter().rev() {
        page.choose("select.file", &format!("{name}.co"));
        page.wait_for_kernel(name);
    }
}

fn bad_second_file_keeps_the_first(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
    page.upload(&[page.file("notes.txt", b"not a binary")]);
    page.wait_for_text("[role=alert]", "notes.txt");
    page.wait_for_kernel("k");
    Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
}

fn errors_name_their_cause(browser: Browser) {
    let good = fs::read(fixture("padded.co")).unwrap();
    let with_os_abi = |abi: u8| [&good[..7], &[abi, 0], &good[9..]].concat();
    let padded = |magic: &[u8]| [magic, &[0; 64]].concat();
    let page = Page::open(browser);
    for (bytes, cause) in [
        (Vec::new(), "empty"),
        (good[..200].to_vec(), "cut off"),
        (b"not a binary".to_vec(), "no AMDGPU code"),
        (padded(b"BC\xc0\xde"), "bitcode"),
        (padded(b"\x03\x02\x23\x07\0\0\x01\0"), "SPIR-V"),
        (padded(b"\x50\xed\x55\xba\x01\0\x10\0"), "NVIDIA"),
        (with_os_abi(65), "PAL"),
        (with_os_abi(66), "Mesa"),
    ] {
        page.reload();
        page.upload(&[page.file("input.co", &bytes)]);
        page.wait_for_text("[role=alert]", cause);
        page.wait_until_read();
        assert_eq!(page.count("[role=option]"), 0);
    }
    page.upload(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
}

fn damaged_object_hides_no_other(browser: Browser) {
    let good = |name| (GFX942, code_object(GFX942, [kernel(name, 4)]));
    let entries = [good("before"), (GFX90A, damaged_object(GFX90A)), good("after")];
    let page = Page::open(browser);
    page.upload(&[page.file("partly.hipfb", &bundle(&entries))]);
    page.wait_for_kernel("before");
    page.wait_for_text(".problems", "at byte");
    page.screenshot("damaged");
    page.click_nth("[role=option]", 1);
    page.wait_for_kernel("after");
}

fn offsets_past_4_gib(browser: Browser) {
    let [near, far] =
        [("near", 4), ("far", 12)].map(|(name, size)| code_object(GFX942, [kernel(name, size)]));
    // Cut to 32 bits, the second offset would be the first.
    let entries = [
        (GFX942, FIRST_ENTRY, &near[..]),
        (GFX942, FIRST_ENTRY + (1 << 32), &far),
        (GFX90A, 5_000_000_000, &damaged_object(GFX90A)),
    ];
    let page = Page::open(browser);
    let path = page.file("sparse.hipfb", &bundle_header(&entries));
    let mut file = fs::File::options().write(true).open(&path).unwrap();
    for (_, offset, object) in entries {
        file.seek(SeekFrom::Start(offset)).unwrap();
        file.write_all(object).unwrap();
    }
    page.upload(&[path]);
    page.wait_for_kernel("near");
    // The object is under 200 bytes, and its metadata starts at 140.
    page.wait_for_text(".problems", "at byte 50000001");
    page.click_nth("[role=option]", 1);
    page.wait_for_kernel("far");
    Diagram::shown(&page).assert_draws(12, &[(0, 12, "by_value")]);
    page.click("button.raw-toggle");
    page.wait_for_text("pre.raw", "far.kd");
}

fn names_stay_text(browser: Browser) {
    let name = "\"'></text></svg><b class=planted>&amp;";
    let file = "<b class=planted>.co";
    let page = Page::open(browser);
    page.upload(&[page.file(file, &code_object(GFX942, [kernel(name, 16)]))]);
    page.wait_for_kernel(name);
    page.click("table.fields tr[data-part] td");
    page.wait_for_text("table.fields", name);
    page.wait_for_text(".card", name);
    page.wait_for_text("select.file", file);
    assert_eq!(page.count(".planted"), 0);

    page.click("button.raw-toggle");
    page.wait_for_text("pre.raw", "<b class=planted>");
    page.upload(&[page.file("<i class=planted>.co", b"")]);
    page.wait_for_text("[role=alert]", "<i class=planted>.co");
    assert_eq!(page.count(".planted"), 0);
}
