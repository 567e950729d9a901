//! Links, the address bar and exports.

use kernarg_core::launch::confirm::{Report, Verdict};
use kernarg_core::link::Link;
use serde_json::json;

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{GFX942, PADDED, PADDED_SIZE, code_object, fixture, kernel, sample};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    open_in_the_other_browser,
    back_returns,
    damage_is_named_and_never_drawn,
    mangled_links_open,
    a_link_replaces_only_a_link,
    names_stay_text,
    exports,
    a_device_report_is_the_senders_word,
);

fn padded(browser: Browser) -> Page {
    let page = Page::open(browser);
    page.upload(&[fixture("padded.co")]);
    // Names and loads arrive after the first drawing, and the address follows them.
    page.wait_for_text(".footnote.loads", "loads");
    let link = page.copied_by("button.copy-link");
    eventually(|| page.address(), &link[..]);
    page
}

fn fragment(link: &str) -> &str {
    link.split_once('#').unwrap().1
}

fn open_in_the_other_browser(browser: Browser) {
    let page = padded(browser);
    page.click("svg[data-kernel] [data-offset='16']");
    let link = page.copied_by("button.copy-link");
    // The toast stays for only a few seconds, so each look follows a click of its own.
    let toast = || {
        page.copied_by("button.copy-link");
        page.text(".toast")
    };
    eventually(|| toast().contains("no code"), true);
    assert!(link.starts_with(&format!("{}#k1.", page.server.site_url())), "{link}");
    eventually(|| page.address(), &link[..]);

    page.reload();
    page.upload(&[sample("rms_norm.v4.co"), sample("rms_norm.v5.co")]);
    page.click(".pane.b [data-kind=hidden_hostcall_buffer]");
    let comparison = page.copied_by("button.copy-link");

    let other = Page::open(browser.other());
    other.open_afresh(fragment(&link));
    Diagram::shown(&other).assert_draws(PADDED_SIZE, &PADDED);
    assert_eq!(other.each::<String>("svg[data-kernel] .selected", "e.dataset.offset"), ["16"]);
    other.open_afresh(fragment(&comparison));
    let selected = || other.each::<String>("svg[data-kernel] .selected", "e.dataset.offset");
    eventually(selected, ["80", "136"]);
}

fn a_link_replaces_only_a_link(browser: Browser) {
    let page = padded(browser);
    let link = page.address();
    page.reload();
    page.paste("textarea.source", "void planned(long n)");
    page.click(".plan-foot button");
    page.wait_for_kernel("planned");
    let diff = [
        "@@ -1,5 +1,5 @@",
        "   - .args:",
        "       - .offset: 0",
        "-        .size: 4",
        "+        .size: 8",
        "         .value_kind: by_value",
        "     .name: patched\n",
    ];
    page.paste_on_page(&diff.join("\n"));
    page.find(".verdict");
    for _ in 0..2 {
        page.paste_on_page(&link);
        page.wait_for_kernel("k");
    }
    let files = page.each::<String>("select.file option", "e.textContent");
    assert_eq!(files, ["Planned signature", "Pasted text, before", "Pasted text, after", "Link"]);
}

fn back_returns(browser: Browser) {
    let page = Page::open(browser);
    let file = code_object(GFX942, [kernel("one", 4), kernel("two", 8)]);
    page.upload(&[page.file("both.co", &file)]);
    page.wait_for_kernel("one");
    page.click_nth("[role=option]", 1);
    page.wait_for_kernel("two");
    page.click("svg[data-kernel] [data-offset]");
    page.click("button.reference-link");
    page.find(".reference");

    let go = |steps: i32| page.run::<()>("history.go(arguments[0])", json!([steps]));
    go(-1);
    page.wait_for_kernel("two");
    assert_eq!(page.count("svg[data-kernel] .selected"), 1);
    go(-1);
    page.wait_for_kernel("one");
    assert_eq!(page.count("[role=option]"), 2, "the file is still the one in view");
    go(-1);
    page.find(".start");
    go(2);
    page.wait_for_kernel("two");
}

fn damage_is_named_and_never_drawn(browser: Browser) {
    let page = padded(browser);
    let whole = fragment(&page.address()).to_owned();
    let mut edited = whole.clone();
    edited.replace_range(20..21, if &whole[20..21] == "A" { "B" } else { "A" });
    for (bad, cause) in [
        (&whole[..whole.len() - 9], "cut"),
        (&edited, "edited"),
        (&whole.replacen("k1.", "k2.", 1), "newer"),
    ] {
        page.run::<()>("location.hash = arguments[0]", json!([bad]));
        page.wait_for_text("[role=alert]", cause);
        assert_eq!(page.count("svg[data-kernel]"), 0);
        assert_eq!(fragment(&page.address()), bad);
    }
}

fn mangled_links_open(browser: Browser) {
    let page = padded(browser);
    let link = page.address();
    let (head, tail) = fragment(&link).split_at(30);
    for fragment in [format!("{head}{tail}."), format!("{head}%0A{tail}%3E")] {
        page.open_afresh(&fragment);
        Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
    }
    page.reload();
    page.paste_on_page(&format!("<{}#{head}\r\n  {tail}>.", page.server.site_url()));
    Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
}

fn names_stay_text(browser: Browser) {
    let name = "\"'></text></svg><b class=planted>&amp;";
    let page = Page::open(browser);
    page.upload(&[page.file("k.co", &code_object(GFX942, [kernel(name, 16)]))]);
    page.wait_for_kernel(name);
    page.open_afresh(fragment(&page.address()));
    page.wait_for_kernel(name);
    page.upload(&[fixture("padded.co")]);
    page.wait_for_kernel("k");
    page.click("button.compare-tab");
    page.wait_for_text(".differences", "<b class=planted>");
    assert_eq!(page.count(".planted"), 0);
}

fn a_device_report_is_the_senders_word(browser: Browser) {
    let page = padded(browser);
    let mut link = Link::parse(&page.address()).unwrap();
    let mut fields = vec![Verdict::Confirmed; PADDED.len()];
    fields[2] = Verdict::Failed;
    let device = "<b class=planted>";
    link.first.report = Some(Report::new(device.into(), "HSA 1.14".into(), false, fields));
    page.open_afresh(&link.fragment().unwrap());
    for text in ["sender's report", device, "HSA 1.14", "4 of 5"] {
        page.wait_for_text(".device-report", text);
    }
    assert_eq!(page.count("svg[data-kernel] [data-verdict=confirmed]"), 4);
    assert_eq!(page.count(".planted"), 0);
    assert_eq!(Link::parse(&page.copied_by("button.copy-link")).unwrap(), link);
}

fn exports(browser: Browser) {
    let page = padded(browser);
    page.click(".export > button");
    let export = |title: &str| page.copied_by(&format!(".export-row[data-format^={title}] .copy"));
    assert!(export("Markdown").contains(&page.address()), "the Markdown holds the link");
    for (title, text) in
        [("SVG", "data-offset=\"24\""), ("C", "offsetof"), ("Rust", "repr(C"), ("Python", "ctypes")]
    {
        assert!(export(title).contains(text), "{title} lacks {text}");
    }
    let (json, svg) = (export("JSON"), export("SVG"));

    page.reload();
    page.upload(&[page.file("saved.json", json.as_bytes())]);
    Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
    page.go_to(&format!("file://{}", page.file("saved.svg", svg.as_bytes()).display()));
    Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
}
