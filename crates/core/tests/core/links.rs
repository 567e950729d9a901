//! Links: round trips, text that has been through mail and chat, and bytes that no writer makes.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use fastrand::Rng;
use kernarg_core::abi::{Abi, Hidden, ValueKind};
use kernarg_core::link::{Error, Link, Selected, Side, is_link};
use kernarg_core::{Arg, Kernel, KernelKind, Layout, Preload, limits};

use crate::support::{args, fixture, kernels};

fn sample() -> (Link, String) {
    let kernel = kernels(&fixture("mixed-v5.co")).remove(0);
    let link = Link::new(Side::new(kernel, Some("gfx900".into())));
    let url = link.url("https://k8.example.org/tools/#old").unwrap();
    (link, url)
}

fn maybe<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..9)).map(|_| if rng.bool() { rng.char(..) } else { rng.char(..='~') }).collect()
}

fn random_arg(rng: &mut Rng, previous_end: u32) -> Arg {
    let kind = match rng.u8(..4) {
        0 => ValueKind::parse(&text(rng)),
        1 => ValueKind::Hidden(rng.choice(Hidden::all().collect::<Vec<_>>()).unwrap()),
        _ => ValueKind::parse(rng.choice(["by_value", "global_buffer", "hidden_none"]).unwrap()),
    };
    let offset = maybe(rng, |rng| rng.u32(..5000)).unwrap_or(previous_end.next_multiple_of(4));
    let mut arg = Arg::new(offset, rng.choice([0, 1, 2, 3, 4, 8, 8, 16, 300]).unwrap(), kind);
    (arg.name, arg.type_name) = (maybe(rng, text), maybe(rng, text));
    arg.address_space = maybe(rng, |rng| maybe(rng, text).unwrap_or("global".into()).into());
    arg.pointee_align = maybe(rng, |rng| rng.u32(..));
    arg
}

fn random_side(rng: &mut Rng) -> Side {
    let mut layout = Layout::default();
    for _ in 0..rng.usize(..40) {
        layout.args.push(random_arg(rng, layout.args.last().map_or(0, Arg::end)));
    }
    layout.version = maybe(rng, |rng| rng.u8(..));
    layout.declared_size = maybe(rng, |rng| rng.u32(..6000));
    layout.align = maybe(rng, |rng| rng.u32(..));
    let preload = Preload { offset: rng.u32(..), dwords: rng.u32(..), first_sgpr: rng.u32(..) };
    layout.preload = rng.choice([None, Some(Preload::NONE), Some(preload)]).unwrap();
    layout.types_derived = rng.bool();
    let projected = maybe(rng, |rng| layout.projected(rng.choice([Abi::V4, Abi::V5]).unwrap()));
    let mut kernel = Kernel::new(text(rng), projected.unwrap_or(layout));
    kernel.symbol = maybe(rng, |rng| maybe(rng, text).unwrap_or(format!("{}.kd", kernel.name)));
    kernel.wavefront_size = maybe(rng, |rng| rng.u32(..));
    kernel.kind = rng.choice([KernelKind::Normal, KernelKind::Init, KernelKind::Fini]).unwrap();
    let demands = &mut kernel.demands;
    demands.max_flat_workgroup_size = maybe(rng, |rng| rng.u32(..));
    demands.reqd_workgroup_size = maybe(rng, |rng| [(); 3].map(|()| rng.u32(..)));
    demands.group_segment_fixed_size = maybe(rng, |rng| rng.u32(..));
    demands.private_segment_fixed_size = maybe(rng, |rng| rng.u32(..));
    (demands.uniform_work_group_size, demands.uses_dynamic_stack) = (rng.bool(), rng.bool());
    Side::new(kernel, maybe(rng, text))
}

#[test]
fn random_links_survive() {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let mut link = Link::new(random_side(rng));
        link.second = maybe(rng, random_side);
        let side = rng.usize(..link.sides().count());
        let parts = link.sides().nth(side).unwrap().kernel.layout.parts().len();
        link.selected = rng.choice(0..parts).map(|part| Selected { side, part });
        let fragment = link.fragment().unwrap();
        assert!(fragment.ends_with(|c: char| c.is_ascii_alphanumeric()), "seed {seed}");
        assert_eq!(Link::parse(&fragment), Ok(link), "seed {seed}");
    }
}

#[test]
fn a_link_opens_however_it_was_passed_on() {
    let (link, url) = sample();
    let fragment = url.split_once('#').unwrap().1;
    let encoded: String = url.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let mut texts = vec![
        fragment.into(),
        format!("#{fragment}"),
        format!("<{url}>."),
        format!("  {url}\r\n"),
        format!("See {url}. It moved"),
        format!("See {url} and say what you think"),
        format!("({url}),"),
        format!("\"{url}\""),
        format!("“{url}”"),
        format!("'{url}'"),
        format!("`{url}`"),
        format!("_{url}_"),
        format!("{url}=="),
        format!("[the layout]({url})"),
        format!("[{url}]({url})"),
        format!("[{}…]({url})", &url[..50]),
        format!("<a href=\"{url}\">layout</a>"),
        url.replace('#', "%23"),
        url.replace('_', "\\_"),
        format!("https://mail.example/?url={}&data=05", encoded.replace('%', "%25")),
        encoded,
    ];
    let wraps = ["\n", "\r\n", " ", "\n    ", "\n> > ", "=\r\n", "\\\n", "%0A", "%20", "\u{200b}"];
    let in_comments = ["\n  // ", "\n//", "\n/// ", "\r\n# ", "\n * ", "\n; ", " */\n/* "];
    for wrap in wraps.into_iter().chain(in_comments) {
        texts.extend((1..url.len()).map(|at| format!("{}{wrap}{}", &url[..at], &url[at..])));
    }
    for text in texts {
        assert!(is_link(&text), "{text}");
        assert_eq!(Link::parse(&text).as_ref(), Ok(&link), "{text}");
    }
}

#[test]
fn names_of_files_are_not_links() {
    for text in ["k1.co", "out/k1.relocatable_object", "https://k8.example.org/", "", "# k1. x"] {
        assert!(!is_link(text), "{text}");
    }
    assert_eq!(Link::parse("https://example.org/#top"), Err(Error::NotALink));
}

#[test]
fn every_cut_is_called_a_cut() {
    let url = sample().1;
    for end in url.find("#k1.").unwrap() + 4..url.len() {
        for text in [url[..end].into(), format!("<{}>.", &url[..end])] {
            assert_eq!(Link::parse(&text), Err(Error::Cut), "{text}");
        }
    }
}

#[test]
fn no_edit_gives_a_diagram() {
    let url = sample().1;
    let start = url.find("#k1.").unwrap() + 4;
    for at in start..url.len() {
        let (before, own, after) = (&url[..at], &url[at..=at], &url[at + 1..]);
        for other in ["A", "b", "7", "-", "!"].into_iter().filter(|&other| other != own) {
            let error = Link::parse(&format!("{before}{other}{after}")).unwrap_err();
            // A changed length, or a sign near either end, looks like a cut.
            let may_seem_cut =
                at < start + 3 || other == "!" && (at < start + 8 || after.is_empty());
            assert!(error == Error::Edited || may_seem_cut, "{other} at {at}: {error}");
        }
        assert!(Link::parse(&format!("{before}{after}")).is_err(), "{at}");
        assert!(Link::parse(&format!("{before}{own}Q{after}")).is_err(), "{at}");
    }
}

#[test]
fn a_newer_link_and_two_links_are_refused_as_such() {
    let url = sample().1;
    assert_eq!(Link::parse(&url.replace("#k1.", "#k12.")), Err(Error::Newer(12)));
    assert_eq!(Link::parse(&format!("{url} {}", seal(KERNEL))), Err(Error::Several));
}

/// The envelope, written from `docs/formats.md`.
fn seal(sections: &[u8]) -> String {
    let stream = miniz_oxide::deflate::compress_to_vec(sections, 6);
    let checksum = crc32fast::hash(&stream).to_le_bytes().to_vec();
    format!("#k1.{}", URL_SAFE_NO_PAD.encode([number(stream.len()), checksum, stream].concat()))
}

fn number(number: usize) -> Vec<u8> {
    match number {
        0..0x80 => vec![number as u8],
        _ => [vec![number as u8 | 0x80], self::number(number >> 7)].concat(),
    }
}

fn with_section(tag: usize, body: &[u8]) -> Result<Link, Error> {
    Link::parse(&seal(&[KERNEL, &number(tag), &number(body.len()), body].concat()))
}

/// The kernel `k`: 16 bytes, align 8, v5, no target.
const KERNEL: &[u8] = b"\x01\x08\x11\x09\x06\x00\x00\xfek\xff";

#[test]
fn a_device_report_has_one_verdict_for_each_argument() {
    use kernarg_core::launch::confirm::{Report, Verdict};
    let with_report = |verdicts: &[u8]| {
        let report = [b"GPU\xffHSA\xff\x00", verdicts].concat();
        let arguments = b"\x02\x02\x08\x0b";
        Link::parse(&seal(&[KERNEL, arguments, &[10], &number(report.len()), &report].concat()))
    };
    let link = with_report(&[1, 2]).unwrap();
    let fields = vec![Verdict::Confirmed, Verdict::Failed];
    assert_eq!(link.first.report, Some(Report::new("GPU".into(), "HSA".into(), false, fields)));
    assert_eq!(Link::parse(&link.fragment().unwrap()).unwrap(), link);
    for verdicts in [&[1][..], &[1, 1, 1], &[1, 3]] {
        assert!(matches!(with_report(verdicts), Err(Error::Malformed(_))), "{verdicts:?}");
    }
}

#[test]
fn a_device_report_may_say_how_the_loads_came_out() {
    use kernarg_core::launch::confirm::Status;
    let parse = |report: &[u8], loads: &[u8]| Link::parse(&seal(&[KERNEL, report, loads].concat()));
    let [failed, confirmed] = [b"\x0a\x05G\xffH\xff\x00", b"\x0a\x05G\xffH\xff\x01"];
    assert_eq!(parse(confirmed, &[]).unwrap().first.report.unwrap().loads, None);
    for (number, status) in [(0, Status::Skipped), (1, Status::Passed), (2, Status::Failed)] {
        let link = parse(failed, &[21, 1, number]).unwrap();
        assert_eq!(link.first.report().unwrap().loads, Some(status));
        assert_eq!(Link::parse(&link.fragment().unwrap()).unwrap(), link);
    }
    for (report, number) in [(&failed[..], 3), (confirmed, 2), (&[], 1)] {
        assert!(matches!(parse(report, &[21, 1, number]), Err(Error::Malformed(_))), "{number}");
    }
}

#[test]
fn an_unknown_section_is_skipped_with_a_note() {
    let link = Link::parse(&seal(&[KERNEL, b"\x63\x03new\x02\x02\x08\x0b"].concat())).unwrap();
    assert_eq!(args(&link.first.kernel.layout), [(0, 1, "by_value"), (8, 8, "global_buffer")]);
    assert_eq!(link.skipped, [99]);
    assert!(link.notes()[0].contains("newer Kernarg"));
    assert!(sample().0.notes().is_empty());
}

#[test]
fn a_link_past_a_limit_is_refused() {
    let past = |limit: limits::Limit| Err(Error::TooLarge(limit.exceeded()));
    let most = limits::LINK_EXPANDED.max as usize - KERNEL.len() - 5;
    assert!(with_section(99, &vec![0; most]).is_ok());
    assert_eq!(with_section(99, &vec![0; most + 1]), past(limits::LINK_EXPANDED));
    assert_eq!(with_section(2, &[6; 16_385]), past(limits::ARGUMENTS));
    assert_eq!(with_section(2, b"\x01\xff\xff\xff\xff\x0f\x06\x06"), past(limits::SEGMENT_SIZE));
    let long_name = [vec![b'a'; limits::NAME_LENGTH.max as usize + 1], vec![0xff]].concat();
    assert_eq!(with_section(6, &long_name), past(limits::NAME_LENGTH));

    let mut link = sample().0;
    link.first.kernel.layout.declared_size = Some(u32::MAX);
    assert_eq!(link.fragment(), Err(Error::TooLarge(limits::SEGMENT_SIZE.exceeded())));
}

#[test]
fn malformed_sections_are_refused() {
    let after_kernel: [&[u8]; 7] = [
        b"\x02\x01\x7f",
        b"\x02\x05\x06",
        b"\x03\x02a\xff",
        b"\x06\x02\xc0\xff",
        b"\x08\x01\x04",
        b"\x02\x01\x06\x02\x01\x06",
        &KERNEL.repeat(2),
    ];
    let whole = after_kernel.map(|rest| [KERNEL, rest].concat());
    for sections in whole.into_iter().chain([vec![], b"\x02\x01\x06".into()]) {
        assert!(matches!(Link::parse(&seal(&sections)), Err(Error::Malformed(_))), "{sections:?}");
    }
}

#[test]
fn whatever_opens_can_be_written_again() {
    let (rng, mut opened) = (&mut Rng::with_seed(3), 0);
    for _ in 0..2000 {
        let body: Vec<u8> =
            (0..rng.usize(..8)).map(|_| maybe(rng, |rng| rng.u8(..)).unwrap_or(6)).collect();
        if let Ok(link) = with_section(rng.usize(1..9), &body) {
            assert_eq!(Link::parse(&link.fragment().unwrap()), Ok(link));
            opened += 1;
        }
    }
    assert!(opened > 100, "{opened}");
}
