//! Target ids such as `gfx90a:sramecc+:xnack-`.

use alloc::{format, string::String};

/// What stands for the target of a code object that names none.
pub const UNKNOWN: &str = "unknown";

/// `EF_AMDGPU_MACH` from 0x20 on, without `gfx`. Empty where LLVM assigns none.
#[rustfmt::skip]
const PROCESSORS: [&str; 64] = [
    "600", "601", "700", "701", "702", "703", "704", "",
    "801", "802", "803", "810", "900", "902", "904", "906",
    "908", "909", "90c", "1010", "1011", "1012", "1030", "1031",
    "1032", "1033", "602", "705", "805", "1035", "1034", "90a",
    "940", "1100", "1013", "1150", "1103", "1036", "1101", "1102",
    "1200", "1250", "1151", "941", "942", "", "1201", "950",
    "1310", "9-generic", "10-1-generic", "10-3-generic", "11-generic", "1152", "", "1154",
    "1153", "12-generic", "1251", "12-5-generic", "1172", "1170", "1171", "9-4-generic",
];

/// Those past that run.
const LATER_PROCESSORS: [(u32, &str); 3] =
    [(0x62, "11-7-generic"), (0x63, "13-generic"), (0xeb, "1250-strict")];

fn processors() -> impl Iterator<Item = (u32, &'static str)> {
    (0x20..).zip(PROCESSORS).filter(|(_, name)| !name.is_empty()).chain(LATER_PROCESSORS)
}

pub(crate) fn processor_of_flags(e_flags: u32) -> Option<String> {
    processors()
        .find(|&(machine, _)| machine == e_flags & 0xff)
        .map(|(_, name)| format!("gfx{name}"))
}

/// The `e_flags` of a v4 code object for exactly `target`.
pub(crate) fn flags(target: &str) -> Option<u32> {
    let number = processor(target).strip_prefix("gfx")?;
    let (machine, _) = processors().find(|&(_, known)| known == number)?;
    let features = target.split(':').map(|feature| match feature {
        "xnack-" => 0x200,
        "xnack+" => 0x300,
        "sramecc-" => 0x800,
        "sramecc+" => 0xc00,
        _ => 0,
    });
    Some(features.fold(machine, |flags, feature| flags | feature))
}

/// Appends the features of `e_flags`.
/// Before v4 a bit is set or clear; from v4, "any" is left out.
pub(crate) fn with_features(mut target: String, e_flags: u32, version: u8) -> String {
    for (feature, old_bit, shift) in [("sramecc", 0x200, 10), ("xnack", 0x100, 8)] {
        let sign = match e_flags >> shift & 3 {
            _ if version < 4 => (e_flags & old_bit != 0).then_some('+'),
            2 => Some('-'),
            3 => Some('+'),
            _ => None,
        };
        if let Some(sign) = sign.filter(|_| !target.contains(feature)) {
            target += &format!(":{feature}{sign}");
        }
    }
    target
}

/// The target in a triple or bundle id. v3's `gfx906+xnack+sram-ecc` is put in today's spelling.
pub(crate) fn in_triple(triple: &str) -> Option<String> {
    let Some(id) = triple.find("gfx").map(|start| &triple[start..]) else {
        return of_subarchitecture(triple);
    };
    crate::model::limits::TARGET_LENGTH.check(id.len() as u64).ok()?;
    if id.contains(':') {
        return Some(id.into());
    }
    let old_flags = u32::from(id.contains("+sram")) << 9 | u32::from(id.contains("+xnack")) << 8;
    Some(with_features(renamed(id.split('+').next()?).into(), old_flags, 3))
}

/// Whether `text` starts as a triple does: with `amdgcn-`, or as `amdgpu9.50-amd-amdhsa`.
pub(crate) fn starts_triple(text: &str) -> bool {
    text.starts_with("amdgcn-") || text.starts_with("amdgpu") && text.contains("-amd-amdhsa")
}

/// The processor of a triple that names it only in its first part. `amdgpu9.50` is gfx950,
/// `amdgpu9.4` is gfx9-4-generic, and `amdgpu12.50s` is gfx1250-strict.
fn of_subarchitecture(triple: &str) -> Option<String> {
    let version = triple.split(['-', '"']).find_map(|part| part.strip_prefix("amdgpu"))?;
    let name = match version.split_once('.') {
        None => format!("gfx{version}-generic"),
        Some((major, minor)) if minor.len() == 1 => format!("gfx{major}-{minor}-generic"),
        Some((major, minor)) => format!("gfx{major}{}", minor.replace('s', "-strict")),
    };
    flags(&name)?;
    let features = triple.find(':').map_or("", |start| &triple[start..]);
    crate::model::limits::TARGET_LENGTH.check((name.len() + features.len()) as u64).ok()?;
    Some(name + features)
}

pub(crate) fn of_isa_version(major: u64, minor: u64, stepping: u64) -> String {
    renamed(&format!("gfx{major}{minor}{stepping:x}")).into()
}

/// v2 has no feature list, and names these with the stepping after their own.
fn renamed(processor: &str) -> &str {
    match processor {
        "gfx901" => "gfx900:xnack+",
        "gfx903" => "gfx902:xnack+",
        "gfx905" => "gfx904:xnack+",
        "gfx907" => "gfx906:xnack+",
        _ => processor,
    }
}

/// The target without its features.
pub fn processor(target: &str) -> &str {
    target.split(':').next().unwrap_or(target)
}

/// Whether `target` has the processor of `wanted`, and each feature that it names.
pub fn matches(wanted: &str, target: &str) -> bool {
    let has = |feature: &str| target.split(':').any(|own| own.eq_ignore_ascii_case(feature));
    processor(wanted).eq_ignore_ascii_case(processor(target)) && wanted.split(':').skip(1).all(has)
}

/// Whether one turns on a feature that the other turns off, so that no device loads both.
pub fn conflict(a: &str, b: &str) -> bool {
    let opposes = |on: &str, off: &str| {
        let mut enabled = on.split(':').filter_map(|own| own.strip_suffix('+'));
        enabled.any(|name| off.split(':').any(|own| own.strip_suffix('-') == Some(name)))
    };
    opposes(a, b) || opposes(b, a)
}

/// The processors that each generic target runs on, from LLVM's GCNProcessors.td.
const GENERIC: [(&str, &[&str]); 9] = [
    ("gfx9-generic", &["900", "902", "904", "906", "909", "90c"]),
    ("gfx9-4-generic", &["940", "941", "942", "950"]),
    ("gfx10-1-generic", &["1010", "1011", "1012", "1013"]),
    ("gfx10-3-generic", &["1030", "1031", "1032", "1033", "1034", "1035", "1036"]),
    ("gfx11-generic", &["1100", "1101", "1102", "1103", "1150", "1151", "1152", "1153", "1154"]),
    ("gfx11-7-generic", &["1170", "1171", "1172"]),
    ("gfx12-generic", &["1200", "1201"]),
    ("gfx12-5-generic", &["1250", "1251"]),
    ("gfx13-generic", &["1310"]),
];

/// How well code fits a device. The greatest is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fitness {
    is_own_processor: bool,
    features_set: usize,
}

/// `None` if code for `object` does not run on `device`. A feature that the code leaves open fits
/// either setting.
pub fn fitness(object: &str, device: &str) -> Option<Fitness> {
    let is_own_processor = processor(object) == processor(device);
    let number = processor(device).trim_start_matches("gfx");
    let is_covered = GENERIC
        .iter()
        .any(|(generic, members)| *generic == processor(object) && members.contains(&number));
    let features_set = object.split(':').skip(1).count();
    ((is_own_processor || is_covered) && !conflict(object, device))
        .then_some(Fitness { is_own_processor, features_set })
}

/// Whether the descriptor has to be read to know the preload. Unknown processors might preload.
pub(crate) fn may_preload(target: &str) -> bool {
    const NEVER: [&str; 9] = [
        "gfx6",
        "gfx7",
        "gfx8",
        "gfx90",
        "gfx9-generic",
        "gfx10",
        "gfx11",
        "gfx120",
        "gfx12-generic",
    ];
    processor(target) == "gfx90a" || !NEVER.iter().any(|family| target.starts_with(family))
}
