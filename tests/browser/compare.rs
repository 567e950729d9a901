//! Comparisons and projections.

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{
    GFX90A, GFX942, bundle, code_object, damaged_object, fixture, kernel, sample,
};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    two_files,
    two_libraries,
    two_targets_or_kernels,
    across_versions,
    a_projection_is_no_verdict,
    damage_is_refused
);

const HOSTCALL: &str = "svg[data-kernel] [data-kind=hidden_hostcall_buffer]";

fn offsets(page: &Page, css: &str) -> Vec<u32> {
    page.each(css, "+e.dataset.offset")
}

fn kernels(page: &Page) -> Vec<String> {
    page.each("svg[data-kernel]", "e.dataset.kernel")
}

fn two_files(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[sample("rms_norm.v4.co"), sample("rms_norm.v5.co")]);
    eventually(|| offsets(&page, HOSTCALL), [56 + 24, 56 + 80]);
    page.wait_for_text(".verdict", "+80");
    for pane in ["a", "b"] {
        Diagram::measure(&page, &format!(".pane.{pane} svg[data-kernel]")).assert_in_place();
    }
    page.click(".differences tr.field td");
    eventually(|| offsets(&page, "svg[data-kernel] .selected"), [56, 56 + 40]);
    page.click("button.swap");
    eventually(|| offsets(&page, HOSTCALL), [56 + 80, 56 + 24]);
    assert!(page.copied_by(".verdict button").contains("hostcall_buffer"));
}

fn two_libraries(browser: Browser) {
    let page = Page::open(browser);
    let library = |name, kernels: [(&str, u64); 3]| {
        let object = |gpu| (gpu, code_object(gpu, kernels.map(|(name, size)| kernel(name, size))));
        page.file(name, &bundle(&[GFX90A, GFX942].map(object)))
    };
    page.upload(&[
        library("old", [("steady", 4), ("grows", 4), ("leaves", 4)]),
        library("new", [("steady", 4), ("grows", 8), ("comes", 12)]),
    ]);
    eventually(|| page.count("button.change"), 3);
    assert!(!page.text(".changes").contains("steady"));
    let names = page.each::<String>("button.change", "e.textContent");
    for (name, drawn) in [("grows", 2), ("leaves", 1), ("comes", 1)] {
        page.click_nth("button.change", names.iter().position(|listed| listed == name).unwrap());
        eventually(|| kernels(&page), vec![name; drawn]);
    }
    page.wait_for_text(".pane.a", "Not in A");
    page.paste(".changes input", "COM");
    eventually(|| page.text("button.change"), "comes");

    let comment = page.copied_by("button.copy-report");
    let line = |name| comment.lines().find(|line| line.contains(name)).expect(&comment);
    assert!(["`leaves`", "`comes`"].map(line).iter().all(|line| line.contains("[layout](")));
    let (_, link) = line("`grows`").split_once("[compare](").expect(&comment);
    let fragment = link.strip_prefix(&format!("{}#", page.server.site_url())).expect(link);
    page.open_afresh(fragment.trim_end_matches(')'));
    eventually(|| page.each::<u32>("svg[data-kernel] [data-offset]", "+e.dataset.size"), [4, 8]);
}

fn two_targets_or_kernels(browser: Browser) {
    let page = Page::open(browser);
    let object = |gpu, size| (gpu, code_object(gpu, [kernel("one", size), kernel("two", 12)]));
    page.upload(&[page.file("library", &bundle(&[object(GFX90A, 4), object(GFX942, 8)]))]);
    page.wait_for_kernel("one");
    page.click("button.compare-tab");
    let sizes = || page.each::<u32>("svg[data-kernel] [data-offset]", "+e.dataset.size");
    eventually(sizes, [4, 8]);

    page.choose(".pane.b select.target", "gfx90a");
    eventually(sizes, [4, 4]);
    page.click(".pane.b .kernel-chooser > button");
    page.type_keys("tw");
    eventually(|| page.count(".panel .kernel"), 1);
    page.click(".panel .kernel");
    eventually(sizes, [4, 12]);
    assert_eq!(kernels(&page), ["one", "two"]);
}

fn across_versions(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("hostcall-v4.o")]);
    eventually(|| offsets(&page, HOSTCALL), [8 + 24]);
    page.click("[aria-label='View as v5']");
    eventually(|| offsets(&page, HOSTCALL), [8 + 80]);
    page.wait_for_text(".remark", "rojection");

    page.click("button.compare-tab");
    eventually(|| offsets(&page, HOSTCALL), [8 + 24, 8 + 80]);
    page.open_afresh(page.address().split_once('#').unwrap().1);
    page.wait_for_text(".pane.b .remark", "rojection");
}

fn a_projection_is_no_verdict(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("group-size-v4.co")]);
    page.click("[aria-label='View as v5']");
    page.wait_for_text(".remark", "from v4 to v5");
    let link = page.link();
    page.click("button.compare-tab");
    page.wait_for_text(".verdict", "not compiler output");
    assert_eq!(page.count(".verdict.calm"), 0);
    assert!(!page.text(".verdict").contains("same bytes"));

    // Host code is held against the build, where the block is 56 bytes.
    page.upload(&[fixture("hostcall-v4.o")]);
    page.click(".inspect [aria-label='View as v5']");
    eventually(|| offsets(&page, HOSTCALL), [8 + 80]);
    for panel in ["button.host-toggle", "button.dump-toggle"] {
        page.click(panel);
        eventually(|| offsets(&page, HOSTCALL), [8 + 24]);
    }

    page.open_afresh(link.split_once('#').unwrap().1);
    page.wait_for_text(".remark", "from v4 to v5");
    assert_eq!(page.count("[aria-label='View as v4']"), 0);
    page.paste_on_page("00000000: 0100 0000 0000 0000");
    page.wait_for_text(".source-error", "this layout is a projection");
}

fn damage_is_refused(browser: Browser) {
    let page = Page::open(browser);
    let object = |gpu| (gpu, code_object(gpu, [kernel("one", 4), kernel("two", 4)]));
    page.upload(&[
        page.file("old", &bundle(&[object(GFX90A), object(GFX942)])),
        page.file("new", &bundle(&[object(GFX90A), (GFX942, damaged_object(GFX942))])),
    ]);
    page.wait_for_text(".changes .refused", "new: damage in 1 code object");
    assert_eq!(page.count("button.change, button.copy-report"), 0);
    page.screenshot("refused");
}
