//! Dumps and logs belong to their kernel, and last until they are cleared.

use fantoccini::key::Key;
use kernarg_core::link::Link;

use crate::harness::inputs::{GFX942, fixture, library};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    never_pass_to_another_link,
    stay_with_their_kernel,
    a_bad_file_leaves_the_log,
    boxes_keep_the_focus,
    a_log_lets_go,
    a_logs_link_is_whole,
    logs_of_any_size,
    grids_are_confirmed,
);

const DUMP: &str = "00000000: 697a 0000";
const BOX: &str = "textarea.source";

pub fn log(kernel: &str, value: u32) -> String {
    let prefix = ":3:rocvirtual.cpp           :805 : 6544540559 us: [pid:1 tid:0x7f00]";
    format!("{prefix} Arg0:   = val:{value}\n{prefix} ShaderName : {kernel}\n")
}

fn two_kernels(browser: Browser) -> Page {
    let page = Page::open(browser);
    page.upload(&[page.file("two", &library(&[(GFX942, &[("first", 4), ("second", 4)])]))]);
    page.wait_for_kernel("first");
    page
}

fn has_values(link: &str) -> bool {
    Link::parse(link).unwrap().first.capture.is_some()
}

fn never_pass_to_another_link(browser: Browser) {
    let page = two_kernels(browser);
    page.paste_on_page(DUMP);
    page.click(".in-link input");
    let with_values = page.link();
    assert!(has_values(&with_values));
    page.click_nth("[role=option]", 1);
    page.wait_for_kernel("second");
    let plain = page.link();
    assert!(!has_values(&plain));

    page.open_afresh(with_values.split_once('#').unwrap().1);
    page.wait_for_text(".values", "31337");
    page.go_to(&plain);
    page.wait_for_kernel("second");
    page.click("button.dump-toggle");
    page.find(BOX);
    let shown = page.text("main");
    assert!(!shown.contains("31337") && !shown.contains("Read from the link"), "{shown}");
    assert!(!has_values(&page.link()));
    page.back();
    page.wait_for_text(".values", "31337");
    assert_eq!(page.count(".in-link input:checked"), 1);
    assert!(has_values(&page.link()));
}

fn stay_with_their_kernel(browser: Browser) {
    let page = two_kernels(browser);
    page.paste_on_page(DUMP);
    page.click(".in-link input");
    page.click("button.fields-toggle");
    page.find("table.fields");
    assert!(has_values(&page.link()));

    page.click("button.dump-toggle");
    page.click_nth("[role=option]", 1);
    page.wait_for_text(".dump", "The dump belongs to first");
    assert_eq!(page.count(".values"), 0);
    page.click("button.adopt");
    page.wait_for_text(".values", "31337");
    assert!(!has_values(&page.link()));

    page.upload(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
    assert!(!page.text("main").contains("31337"));
}

fn a_bad_file_leaves_the_log(browser: Browser) {
    let page = two_kernels(browser);
    page.paste_on_page(&log("second", 777));
    page.wait_for_text(".values", "777");
    let cut = &std::fs::read(fixture("padded.co")).unwrap()[..200];
    for (name, bytes, cause) in
        [("cut.co", cut, "cut off"), ("prose", b"It fails on my machine.", "no AMDGPU code")]
    {
        page.upload(&[page.file(name, bytes)]);
        page.wait_for_text("[role=alert]", cause);
        page.wait_for_text(".values", "777");
    }
    page.paste_on_page("Please have a look at this.");
    page.wait_for_text("[role=alert]", "Pasted text");
    page.wait_for_text(".values", "777");

    let good = page.link();
    page.go_to(&good[..good.len() - 9]);
    page.wait_for_text("[role=alert]", "Link");
    page.back();
    page.wait_for_kernel("second");
    assert_eq!(page.text("[role=alert]"), "");
}

fn boxes_keep_the_focus(browser: Browser) {
    let page = two_kernels(browser);
    for (panel, text, outcome) in [
        ("button.host-toggle", "struct A { int n; };", ".agrees"),
        ("button.dump-toggle", "39 30 00 00", ".values"),
    ] {
        page.click(panel);
        page.click(&format!("{}{BOX}", if outcome == ".values" { ".dump " } else { ".host " }));
        page.type_keys(text);
        eventually(|| page.value(BOX), text);
        page.find(outcome);
    }
    page.click("[name^=Grid]");
    page.type_keys("64,2");
    page.press(Key::Tab);
    page.type_keys("32,1");
    eventually(|| page.value(".launch-inputs input"), "64,2\n32,1");
}

fn a_log_lets_go(browser: Browser) {
    let page = two_kernels(browser);
    page.paste_on_page(&log("second", 777));
    page.wait_for_kernel("second");
    page.upload(&[fixture("padded.co")]);
    page.wait_for_text(".footnote.loads", "loads");
    page.wait_for_kernel("k");
    page.choose("select.file", "two");
    page.wait_for_text(".values", "777");
    page.click("button.clear");
    eventually(|| page.count(".values, select.launches"), 0);
}

fn a_logs_link_is_whole(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("group-size-v5.co")]);
    page.wait_for_kernel("k");
    let lines = [
        "Arg0: out = ptr:0x7f0000001000 obj:[0x7f0000001000-0x7f0000002000]",
        "ShaderName : k",
        "HWq=0x7f1, Dispatch Header = 0xb02 (type=2, barrier=1, acquire=1, release=1), setup=1, grid=[1000, 1, 1], \
         workgroup=[64, 1, 1], private_seg_size=0, group_seg_size=0, kernel_obj=0x7f2, kernarg_address=0x7f3000, \
         completion_signal=0x0",
    ];
    let log = lines
        .map(|line| format!(":3:rocvirtual.cpp :805 : 6544540559 us: [pid:1 tid:0x7f00] {line}\n"))
        .concat();
    page.paste_on_page(&format!(
        "{log}Memory access fault by GPU node-1 (Agent handle: 0x1) on address 0x7f0000002000. Reason: Page not present or supervisor privilege.\n"
    ));
    page.wait_for_text(".values", "15*");
    page.wait_for_text(".dump", "* marks a value derived");
    page.wait_for_text(".dump", "? marks a field");
    page.click(".in-link input");
    let [values, fault] = [".values", ".finding[data-code=memory-fault]"].map(|css| page.text(css));
    assert!(fault.contains("0x7f0000002000"), "{fault}");
    page.reopen_as_link();
    eventually(|| page.text(".values"), values);
    assert_eq!(page.text(".finding[data-code=memory-fault]"), fault);
}

fn logs_of_any_size(browser: Browser) {
    let page = two_kernels(browser);
    let launches = |bytes: usize| log("first", 1).repeat(bytes / log("first", 1).len());
    page.click("button.dump-toggle");
    page.paste_with_focus_on(BOX, &(launches(5 << 20) + &log("second", 777)));
    page.wait_for_text(".values", "777");
    assert_eq!(page.value(BOX), "", "a long text in the box freezes the page");

    page.upload(&[page.file("long.log", (launches(74 << 20) + &log("second", 888)).as_bytes())]);
    page.wait_for_text(".values", "888");
    page.wait_for_text(".cut", "only the last");
}

fn grids_are_confirmed(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[fixture("group-size-v5.co")]);
    page.wait_for_kernel("k");
    // The block starts at 16: 4, 1 and 1 groups of 64, 1 and 1.
    page.paste_on_page(&format!(
        "{} 04 00 00 00 01 00 00 00 01 00 00 00 40 00 01 00 01 00",
        "00 ".repeat(16)
    ));
    page.paste("[name=Group]", "64");
    page.paste("[name^=Grid]", "256");
    page.wait_for_text(".grid-verdict", "agree with this grid");
    page.paste("[name^=Grid]", "512");
    page.find(".finding[data-code=launch-mismatch]");
    assert_eq!(page.count(".grid-verdict"), 0);
    page.paste("[name=Group]", "6y");
    page.wait_for_text(".source-error", "Group:");
}
