//! Damage spoils only its own part, is never silent, and never panics.

use kernarg_core::Cause;
use kernarg_core::names::Demangled;

use crate::support::{Method, assert_tiles, bundle, compress, fixture, positions, read};

const DEVICE_ELF: &[u8] = b"\x7fELF\x02\x01\x01\x40";

#[test]
fn bad_metadata_is_reported_at_its_byte_and_hides_no_other_object() {
    let good = fixture("before.co");
    let mut bad = good.clone();
    // The list after this key becomes the one byte that MessagePack never uses.
    let at = positions(&bad, b".args")[0] + 5;
    bad[at] = 0xc1;
    let plain = bundle(&[("hip-amdgcn--gfx942", &bad), ("hip-amdgcn--gfx942:xnack+", &good)]);
    let at = (positions(&plain, DEVICE_ELF)[0] + at) as u64;
    let compressed = [&[0xaa; 16][..], &compress(&plain, 3, Method::Zstd)].concat();

    for (bytes, place) in [(plain, (at, None)), (compressed, (16, Some(at)))] {
        let file = read(&bytes);
        assert_eq!(file.listed(), ["gfx942 k"]);
        let [problem] = file.problems()[..] else { panic!("{file:?}") };
        assert_eq!(
            problem.cause,
            Cause::Malformed("the metadata should have a MessagePack value here".into())
        );
        assert_eq!((problem.offset, problem.expanded_offset), place);
    }
}

/// Changes each byte of the headers that start with `magic`, in several ways.
fn assert_header_damage_is_contained(
    name: &str,
    magic: &[u8],
    header_size: usize,
    most_lost: usize,
) {
    let whole = fixture(name);
    let count = read(&whole).listed().len();
    let starts = positions(&whole, magic);
    assert!(!starts.is_empty());
    // A file's own first bytes are all that says what it is.
    for at in starts
        .into_iter()
        .flat_map(|start| start..start + header_size)
        .filter(|&at| at >= magic.len())
    {
        for value in [0, 0xff, whole[at] ^ 1, whole[at] ^ 0x10] {
            let mut bytes = whole.clone();
            bytes[at] = value;
            let file = read(&bytes);
            let lost = count.saturating_sub(file.listed().len());
            let context = format!("{name} with {value:#x} at {at}");
            assert!(lost <= most_lost, "{context} loses {lost} kernels: {:?}", file.problems());
            assert!(lost == 0 || !file.problems().is_empty(), "{context} loses kernels silently");
        }
    }
}

#[test]
fn a_damaged_code_object_header_costs_that_object_only() {
    for name in ["host.so", "host.dll", "bundle.hipfb"] {
        assert_header_damage_is_contained(name, DEVICE_ELF, 64, 1);
    }
}

#[test]
fn a_damaged_bundle_table_costs_that_bundle_only() {
    for name in ["host.so", "bundle.hipfb"] {
        assert_header_damage_is_contained(name, b"__CLANG_OFFLOAD_BUNDLE__", 210, 2);
    }
}

#[test]
fn a_damaged_compressed_bundle_costs_that_bundle_only() {
    assert_header_damage_is_contained("host-compressed.so", b"CCOB", 48, 2);
    assert_header_damage_is_contained("two-bundles.bin", b"CCOB", 48, 1);
}

#[test]
fn an_entry_that_lost_its_size_is_reported() {
    let object = fixture("before.co");
    let mut bytes =
        bundle(&[("hip-amdgcn--gfx942", &object), ("hip-amdgcn--gfx942:xnack+", &object)]);
    bytes[40..48].fill(0);
    let file = read(&bytes);
    assert_eq!(file.listed(), ["gfx942 k"]);
    assert_eq!(file.problems()[0].offset, positions(&bytes, DEVICE_ELF)[0] as u64);
}

#[test]
fn no_truncation_passes_for_a_whole_file() {
    let plain = fixture("bundle.hipfb");
    let names = [
        "mixed-v2.co",
        "mixed-v5.o",
        "bundle.hipfb",
        "compressed-v2.hipfb",
        "host-compressed.so",
        "host.obj",
        "host.dll",
    ];
    let files = names.map(|name| (name, fixture(name)));
    let first_version = [
        ("v1 zlib", compress(&plain, 1, Method::Zlib)),
        ("v1 zstd", compress(&plain, 1, Method::Zstd)),
    ];
    for (name, whole) in files.into_iter().chain(first_version) {
        let count = read(&whole).listed().len();
        for kept in 0..whole.len() {
            let file = read(&&whole[..kept]);
            let says_so =
                file.verdict.is_err() || file.problems().iter().any(|problem| problem.is_damage());
            assert!(says_so || file.listed().len() == count, "{name} cut to {kept} bytes");
        }
    }
}

#[test]
fn what_a_truncated_list_of_files_keeps_is_right() {
    // These can be cut between two parts, and be a whole file with fewer.
    for name in ["host.a", "offload.bin", "bundle.s"] {
        let whole = fixture(name);
        let listed = read(&whole).listed();
        for kept in (0..whole.len()).step_by(if name.ends_with(".s") { 7 } else { 1 }) {
            assert!(
                listed.starts_with(&read(&&whole[..kept]).listed()),
                "{name} cut to {kept} bytes"
            );
        }
    }
}

#[test]
fn random_changes_never_panic() {
    let names = "mixed-v2.co mixed-v2.s mixed-v5.s mixed-v6.o preload-gfx942.o preload-no-sections-gnu.co \
                 preload-no-sections-sysv.co two-notes.co two-bundles.bin host.so host.dll host.obj host.a \
                 offload.bin embedded.o rdc.o kpack-host.o";
    for name in names.split_whitespace() {
        let whole = fixture(name);
        // Most of a binary is padding, so changes go near the bytes that are not.
        let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
        for seed in 0..1500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..6) {
                let (at, value) =
                    (used[random.usize(..used.len())], [0, 0xff, random.u8(..)][random.usize(..3)]);
                bytes[at..].iter_mut().take(1 << random.usize(..4)).for_each(|byte| *byte = value);
            }
            for mut kernel in read(&bytes).objects.into_iter().flat_map(|object| object.kernels) {
                Demangled::new(&kernel.name).label(&mut kernel.layout);
                assert_tiles(&kernel.layout);
            }
        }
    }
}
