//! What holds for every kernel, however strange its input was.

use std::io::sink;

use kernarg_core::abi::{Abi, ValueKind};
use kernarg_core::decode::Decoded;
use kernarg_core::diff::{self, Item};
use kernarg_core::launch::{self, Geometry, Launch, Services, Value};
use kernarg_core::link::{Link, Side};
use kernarg_core::names::Demangled;
use kernarg_core::{Arg, Kernel, Layout, check, json};
use kernarg_render::export::{self, Format};
use kernarg_render::{diagram::Diagram, svg, text};

use crate::fixtures::KERNELS;

/// One of `choices`, always the same for one input. Drawing costs far more than parsing, so each
/// input gets one view of one kernel.
pub fn pick<'a, T>(choices: &'a [T], input: &[u8]) -> &'a T {
    let hash = crc32fast::hash(input).rotate_left(choices.len() as u32);
    &choices[hash as usize % choices.len()]
}

pub fn of_kernels(kernels: &[Kernel], input: &[u8]) {
    for kernel in kernels {
        covers_each_byte_once(&kernel.layout);
        check::findings(kernel);
    }
    if !kernels.is_empty() {
        of_side(&Side::new(pick(kernels, input).clone(), Some("gfx942".into())), input);
    }
}

pub fn of_side(side: &Side, input: &[u8]) {
    let checks: [fn(&Side, &[u8]); 9] = [
        |side, _| survives_a_link(side),
        |side, _| survives_json(side),
        |side, _| draws_as_plain_text(&side.kernel, side.decoded().as_ref()),
        |side, input| _ = export::of_kernel(*pick(&Format::ALL, input), side, None),
        |side, input| _ = export::of_kernel(*pick(&Format::ALL, input), side, Some("")),
        |side, input| compares(side, pick(&KERNELS, input)),
        |side, _| projects(&side.kernel.layout),
        |side, _| explains(&side.kernel),
        |side, _| packs(&side.kernel),
    ];
    pick(&checks, input)(side, input);
}

/// Each byte of the segment is in some field or in exactly one gap, and never in both.
pub fn covers_each_byte_once(layout: &Layout) {
    assert_eq!(layout.check_limits(), Ok(()));
    let fields = layout.args.iter().filter(|arg| arg.size > 0);
    let mut spans: Vec<_> = fields.map(|arg| (arg.offset, arg.end(), false)).collect();
    spans.extend(layout.gaps().iter().map(|gap| (gap.offset, gap.offset + gap.size, true)));
    spans.sort_unstable();
    let (mut covered, mut gaps_end) = (0, 0);
    for (start, end, is_gap) in spans {
        let fits = match is_gap {
            true => start == covered && start < end && end <= layout.size(),
            false => start >= gaps_end && start.min(layout.size()) <= covered,
        };
        assert!(fits, "{start}..{end} in {layout:?} with {:?}", layout.gaps());
        covered = covered.max(end);
        gaps_end = if is_gap { end } else { gaps_end };
    }
    assert!(covered >= layout.size(), "{layout:?} ends in no part");
}

fn assert_same_bytes(one: &Kernel, other: &Kernel) {
    let fields = |kernel: &Kernel| -> Vec<_> {
        kernel.layout.args.iter().map(|arg| (arg.offset, arg.size, arg.kind.clone())).collect()
    };
    assert_eq!((&one.name, fields(one)), (&other.name, fields(other)));
    assert_eq!(one.layout.parts(), other.layout.parts());
}

fn survives_a_link(side: &Side) {
    let Ok(fragment) = Link::new(side.clone()).fragment() else { return };
    assert_same_bytes(&side.kernel, &Link::parse(&fragment).unwrap().first.kernel);
}

fn survives_json(side: &Side) {
    let saved = json::read(export::of_kernel(Format::Json, side, None).as_bytes()).unwrap();
    assert_same_bytes(&side.kernel, &saved[0].kernels[0]);
}

pub fn draws_as_plain_text(kernel: &Kernel, values: Option<&Decoded>) {
    let drawn = text::with_values(kernel, &Demangled::new(&kernel.name), &[], values);
    assert_only_colours(&drawn);
}

/// The only control characters are line ends and the escapes that set a colour.
fn assert_only_colours(text: &str) {
    let is_plain = |part: &str| !part.contains(|c: char| c.is_control() && c != '\n');
    let mut parts = text.split("\x1b[");
    let after_colour = |part: &str| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        rest.starts_with('m') && is_plain(rest)
    };
    assert!(parts.next().is_some_and(is_plain) && parts.all(after_colour), "{text:?}");
}

fn compares(side: &Side, other: &Kernel) {
    let layout = &side.kernel.layout;
    assert_eq!(diff::compare(layout, layout).class(), None, "{layout:?} differs from itself");
    let other = Side::new(other.clone(), None);
    export::standalone_comparison(side, &other);
    kernarg_render::diff::markdown(&other, side, None);

    let name = Demangled::new(&side.kernel.name);
    let terms = diff::Terms::of(&side.kernel);
    let item = |layout| [Item::new(None, &side.kernel.name, &name, layout, &terms)];
    let (old, new) = (item(layout), item(&other.kernel.layout));
    let report = kernarg_render::diff::Report::new(&diff::Changes::new(&old, &new), [&old, &new]);
    let mut drawn = Vec::new();
    kernarg_render::diff::text(&mut drawn, &report, [&old, &new], true).unwrap();
    assert_only_colours(str::from_utf8(&drawn).unwrap());
    kernarg_render::diff::json(&mut sink(), &report, [&old, &new]).unwrap();
}

fn projects(layout: &Layout) {
    for projected in [Abi::V4, Abi::V5].map(|abi| layout.projected(abi)) {
        if projected.check_limits().is_ok() {
            covers_each_byte_once(&projected);
        }
        kernarg_render::table::rows(&Diagram::new(&projected));
    }
}

/// What only the page draws.
fn explains(kernel: &Kernel) {
    let (layout, diagram) = (&kernel.layout, Diagram::new(&kernel.layout));
    svg::overview(&diagram, 320.0, Some(0));
    svg::thumbnail(&diagram, layout.extent(), 12.0);
    let parts = layout.parts();
    for (part, label) in parts.iter().zip(kernarg_render::describe::labels(layout, &parts)) {
        kernarg_render::describe::explain(layout, part, &label);
        kernarg_render::loads::of_part(kernel, part);
        kernarg_render::members::of_part(layout, part);
    }
}

/// Each value lands in its argument's bytes, and no implicit field is written over it.
fn packs(kernel: &Kernel) {
    const FILL: u8 = 0xa5;
    let layout = &kernel.layout;
    // Values for fields that overlap could take gigabytes.
    if launch::check_fields(layout).is_err() {
        return;
    }
    let is_lds = |arg: &Arg| arg.kind == ValueKind::DynamicSharedPointer;
    let values = layout.explicit_args().map(|arg| match is_lds(arg) {
        true => Value::Lds(4),
        false => Value::Bytes(vec![FILL; arg.size as usize]),
    });
    let launch = Launch::new(Geometry::new(&[1000], &[64]).unwrap(), values.collect());
    let Ok(packed) = launch::pack(kernel, &launch, &Services::default()) else { return };
    for arg in layout.explicit_args().filter(|arg| !is_lds(arg)) {
        let field = &packed.bytes[arg.offset as usize..arg.end() as usize];
        assert!(field.iter().all(|&byte| byte == FILL), "{arg:?} in {layout:?}");
    }
}
