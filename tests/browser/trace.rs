//! Traces: the list of launches, their values, and two side by side.

use kernarg_core::check::{Code, Finding};
use kernarg_core::dispatch::Packet;
use kernarg_core::link::{Link, Side};
use kernarg_core::plan;
use kernarg_core::trace::{HEADER, LaunchRecord, Record};

use crate::harness::{Browser, NARROW, Page, WIDE, eventually};

in_both_browsers!(opens_at_the_fault, a_million_launches);

fn opens_at_the_fault(browser: Browser) {
    for width in [WIDE, NARROW] {
        let page = Page::open_at(browser, width);
        page.upload(&[page.file(
            "kernarg.trace",
            include_bytes!("../../crates/cli/tests/frozen/version-1.trace"),
        )]);
        page.wait_for_text(".finding[data-code=freed-pointer]", "data in argument 2 (in)");
        page.wait_for_kernel("copy");
        page.wait_for_text(".pointers", "out: offset 0 in 4096 bytes");
        page.wait_for_text(".stacks", "Freed from:");
        page.wait_for_text("svg[data-kernel]", "0x7");
        page.find("button.traced[aria-current=true]");
        assert_eq!(page.accessibility_faults(), [""; 0]);
        page.assert_no_sideways_scroll("a trace");
        page.screenshot(&format!("trace-{width}"));

        let has_values = || Link::parse(&page.link()).unwrap().first.capture.is_some();
        assert!(!has_values());
        page.click(".in-link input");
        assert!(has_values());
        page.click_nth("button.traced", 1);
        page.wait_for_kernel("empty");
        assert!(!has_values());
    }
}

/// Launch N sends N. Every thousandth is of `rare`, and number 777,777 is faulty.
fn million() -> Vec<u8> {
    let mut file = HEADER.to_vec();
    for name in ["often", "rare"] {
        let kernel = plan::plan(&format!("void {name}(unsigned n)"), plan::Options::default())
            .unwrap()
            .kernel;
        Record::Kernel(Side::new(kernel, Some("gfx942".into())).into()).write(&mut file).unwrap();
    }
    Record::Finding(Finding::new(Code::StrayPointer, Some(0..4), "Planted", ""), Vec::new())
        .write(&mut file)
        .unwrap();
    for number in 1..=1_000_000u32 {
        let launch = LaunchRecord {
            number: number.into(),
            kernel: Some((number % 1000 == 0).into()),
            pid: 7,
            packet: Packet([2; 64]),
            segment: &number.to_le_bytes(),
            allocations: Vec::new(),
            findings: Vec::from_iter((number == 777_777).then_some(0)),
        };
        Record::Launch(launch).write(&mut file).unwrap();
    }
    Record::End.write(&mut file).unwrap();
    file
}

fn a_million_launches(browser: Browser) {
    let page = Page::open(browser);
    page.upload(&[page.file("kernarg.trace", &million())]);
    let value = || page.text(".values tbody td:last-child");
    eventually(value, "777777");
    page.wait_for_text(".pages", "1–100 of 1,000,000");
    page.click("button.last");
    page.wait_for_text(".pages", "999,901–1,000,000");
    page.choose("select.with-findings", "stray-pointer");
    eventually(|| page.text("button.traced .number"), "777777");
    page.choose("select.with-findings", "all");

    page.click("button.pin");
    page.click("input.go-to");
    page.type_keys("4321");
    eventually(value, "4321");
    eventually(|| page.text(".side-by-side .differs td"), "777777\n4321");
    page.screenshot("side-by-side");

    page.click("input.one-kernel");
    page.click_nth("[role=option]", 1);
    eventually(|| page.text(".pages [role=status]").ends_with("of 1,000"), true);
    eventually(value, "1000000");
    eventually(|| page.each::<String>("button.traced .number", "e.textContent").remove(0), "1000");
}
