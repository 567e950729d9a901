//! Everything that holds code objects.

use crate::support::{Method, args, bundle, compress, fixture, kernels, positions, read};

const FIRST: [&str; 2] = ["gfx1100 first", "gfx906:xnack- first"];
const SECOND: [&str; 2] = ["gfx1100 second", "gfx906:xnack- second"];

#[track_caller]
fn assert_holds(bytes: &[u8], expected: &[&str], context: &str) {
    assert_eq!(read(&bytes).listed(), expected, "{context}");
    for kernel in kernels(bytes) {
        let layout = [(0, 8, "global_buffer"), (8, 1, "by_value"), (16, 8, "by_value")];
        assert_eq!(args(&kernel.layout), layout, "{context}");
    }
}

#[test]
fn one_source_file() {
    for name in [
        "bundle.hipfb",
        "bundle.s",
        "compressed-v2.hipfb",
        "compressed-v3.hipfb",
        "host.o",
        "host.obj",
    ] {
        assert_holds(&fixture(name), &FIRST, name);
    }
    assert_eq!(fixture("compressed-v2.hipfb")[..8], *b"CCOB\x02\0\x01\0");
    assert_eq!(fixture("compressed-v3.hipfb")[..8], *b"CCOB\x03\0\x01\0");
}

#[test]
fn libraries_of_two_source_files() {
    for name in ["host.so", "host-compressed.so", "host.dll", "host.a"] {
        assert_holds(&fixture(name), &[FIRST, SECOND].concat(), name);
    }
}

#[test]
fn objects_say_where_they_came_from() {
    let bytes = fixture("host.a");
    let file = read(&bytes);
    let (plain, compressed) = (&file.objects[1].info, &file.objects[3].info);
    for info in [plain, compressed] {
        assert_eq!(info.bundle_id.as_deref(), Some("hipv4-amdgcn-amd-amdhsa--gfx906:xnack-"));
    }
    assert_eq!(plain.member.as_deref(), Some("first.o"));
    assert_eq!(plain.offset as usize, positions(&bytes, b"\x7fELF\x02\x01\x01\x40")[1]);
    assert_eq!(compressed.member.as_deref(), Some("second-compressed.o"));
    assert_eq!(compressed.offset as usize, positions(&bytes, b"CCOB")[0]);
}

#[test]
fn compressed_bundles_of_every_version_and_method_in_a_row() {
    let plain = fixture("bundle.hipfb");
    let mut all = vec![plain.clone()];
    for version in 1..=3 {
        for method in [Method::Zlib, Method::Zstd] {
            all.push(compress(&plain, version, method));
            assert_holds(all.last().unwrap(), &FIRST, &format!("v{version} {method:?}"));
        }
    }
    assert_holds(&all.concat(), &FIRST.repeat(7), "back to back");
    assert_holds(&all.join(&[0; 4093][..]), &FIRST.repeat(7), "with zeros between");
}

#[test]
fn a_compressed_bundle_gives_the_layout_of_what_was_put_in() {
    let (before, big) = (kernels(&fixture("before.co")), kernels(&fixture("big.co")));
    assert_eq!(kernels(&fixture("compressed.hsaco")), before);
    assert_eq!(kernels(&fixture("two-bundles.bin")), [before, big].concat());
}

#[test]
fn offload_binaries() {
    let expected =
        [kernels(&fixture("mixed-v5.o")), kernels(&fixture("preload-gfx942.o"))].concat();
    assert_eq!(kernels(&fixture("offload.bin")), expected);
}

/// Version 2 counts its entries where version 1 gave the size of its one.
#[test]
fn an_offload_binary_of_version_2_has_several_entries() {
    use harness::build::fields;
    let images = [fixture("mixed-v5.o"), fixture("preload-gfx942.o")];
    let [first, second] = images.each_ref().map(|image| image.len() as u64);
    let entry = |flags, offset, size| {
        fields(&[(1, 2), (1, 2), (flags, 4), (0, 8), (0, 8), (offset, 8), (size, 8)])
    };
    const START: u64 = 32 + 3 * 40;
    const ONLY_METADATA: u64 = 1;
    let binary = [
        fields(&[(0xad10ff10, 4), (2, 4), (START + first + second, 8), (32, 8), (3, 8)]),
        entry(0, START, first),
        entry(ONLY_METADATA, START + first, 0),
        entry(0, START + first, second),
        images.concat(),
    ]
    .concat();
    assert_eq!(kernels(&binary), images.map(|image| kernels(&image)).concat());
    assert!(read(&binary).problems().is_empty());
}

#[test]
fn bare_objects_inside_data() {
    assert_eq!(read(&fixture("embedded.o")).listed(), ["gfx900 mixed", "gfx942 k"]);
    // Around the ends of the search's first reads.
    let object = fixture("before.co");
    for start in (8120..8200).chain(24_570..24_580) {
        let file = read(&[&vec![0xaa; start][..], &object, b"tail"].concat());
        assert_eq!(file.listed(), ["gfx942 k"], "at {start}");
        assert_eq!(file.objects[0].info.offset, start as u64);
    }
}

#[test]
fn magic_numbers_in_a_program_s_strings_are_not_containers() {
    let strings = b"\0__CLANG_OFFLOAD_BUNDLE__\0CCOB\0bad magic\0\x7fELF\0\x10\xff\x10\xad\0";
    let file = read(&[&strings[..], &fixture("before.co"), strings].concat());
    assert_eq!((file.listed(), file.problems().len()), (vec!["gfx942 k".into()], 0));
}

#[test]
fn other_devices_beside_a_code_object_are_named_and_passed_over() {
    let bytes = bundle(&[
        ("hip-spirv64-amd-amdhsa--amdgcnspirv", &fixture("fill.spv")),
        ("hipv4-amdgcn-amd-amdhsa--gfx942", &fixture("before.co")),
    ]);
    let file = read(&bytes);
    assert_eq!(file.listed(), ["gfx942 k"]);
    assert!(matches!(&file.verdict.unwrap()[..], [note] if note.contains("SPIR-V")));
}

#[test]
fn an_archive_that_starts_with_saved_json_is_still_an_archive() {
    let json = format!("{{\"schema\":1,\"code_objects\":[]}}{:1024}", "");
    let mut archive = b"!<arch>\n".to_vec();
    for (name, bytes) in [("saved.json/", json.into_bytes()), ("host.o/", fixture("host.o"))] {
        archive.extend(format!("{name:16}{:<24}{:<8}{:<10}`\n", 0, 644, bytes.len()).bytes());
        archive.extend(bytes);
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    assert_holds(&archive, &FIRST, "after JSON");
}
