//! Folders, zip files, URIs, kpack archives and Triton's cache as input.

use std::io::{Cursor, Write};
use std::path::Path;

use rmpv::Value as Pack;
use serde_json::Value;
use zip::CompressionMethod::{self, Deflated, Stored};

use crate::support::{Run, fixture, folder_of, items, kernel, kernels, module, run};

fn zipped(files: &[(&str, &[u8])], method: CompressionMethod, is_zip64: bool) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, bytes) in files {
        zip.start_file(*name, options.compression_method(method).large_file(is_zip64)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn on(path: impl AsRef<Path>, command: &str, options: &[&str]) -> Run {
    run(&[&[command, path.as_ref().to_str().unwrap()], options].concat())
}

fn shown(path: impl AsRef<Path>) -> Value {
    on(path, "show", &["--format", "json"]).json()
}

fn all_kernels(documents: &[Value]) -> Vec<&Value> {
    documents.iter().flat_map(kernels).collect()
}

fn members(document: &Value) -> Vec<&str> {
    let objects = items(document, "code_objects").iter();
    let mut members: Vec<_> = objects.map(|object| object["member"].as_str().unwrap()).collect();
    members.dedup();
    members
}

#[test]
fn folders_and_zip_files_hold_what_their_members_do() {
    let [archive, library, cuda] = ["host.a", "host.so", "nvidia-host.o"].map(fixture);
    let files: &[(&str, &[u8])] =
        &[("a/cuda.o", &cuda), ("a/x.a", &archive), ("b.so", &library), ("c.py", b"pass\n")];
    let zips = [(Stored, false), (Deflated, false), (Deflated, true)]
        .map(|(method, is_zip64)| folder_of(&[("x.whl", &zipped(files, method, is_zip64))]));
    let unpacked = folder_of(files);
    let paths = zips.iter().map(|zip| zip.path().join("x.whl"));
    for path in paths.chain([unpacked.path().into()]) {
        let whole = [shown(&path)];
        assert_eq!(all_kernels(&whole), all_kernels(&["host.a", "host.so"].map(shown)));
        assert_eq!(members(&whole[0]), ["a/x.a/first.o", "a/x.a/second-compressed.o", "b.so"]);
        let listed = on(&path, "list", &[]).ok();
        assert!(listed.stdout.ends_with("  in b.so\n") && listed.stderr.is_empty());
        assert!(on(&path, "show", &["--object", "0"]).ok().stdout.starts_with("In a/x.a/first.o"));
    }
}

#[test]
fn a_zip_file_may_hold_a_wheel() {
    let wheel = zipped(&[("lib.so", &fixture("host.so"))], Deflated, false);
    let place = folder_of(&[("artifact.zip", &zipped(&[("x.whl", &wheel)], Deflated, false))]);
    let whole = [shown(place.path())];
    assert_eq!(members(&whole[0]), ["artifact.zip/x.whl/lib.so"]);
    assert_eq!(all_kernels(&whole), all_kernels(&[shown("host.so")]));
}

#[test]
fn a_damaged_member_spoils_only_itself_and_is_named() {
    let library = fixture("host.so");
    let mut zip = zipped(&[("bad\x1b.so", &library), ("good.so", &library)], Stored, false);
    zip[200] ^= 1;
    let place = folder_of(&[("x.whl", &zip), ("cut.whl", &zip[..300])]);
    let path = place.path().join("x.whl");
    let listed = on(&path, "list", &[]).ok();
    assert!(listed.stdout.contains("good.so") && listed.stderr.contains("checksum"));
    let checked = on(&path, "check", &[]);
    assert!(checked.code == 1 && checked.stdout.contains("(bad"), "{}", checked.stdout);
    assert!(!(checked.stdout + &listed.stderr).contains('\x1b'));
    let found = on(&path, "check", &["--format", "json"]).stdout;
    let found: Value = serde_json::from_str(&found).unwrap();
    assert_eq!(found["findings"][0]["member"], "bad\x1b.so");
    on(place.path().join("cut.whl"), "list", &[]).refuses(&["zip file is cut off"]);
}

#[cfg(unix)]
#[test]
fn links_count_once_and_loops_and_fifos_do_not_stop_the_search() {
    let place = folder_of(&[("lib/libx.so.1", &fixture("host.so")), ("lib/empty", b"")]);
    for (link, to) in [("lib/libx.so", "libx.so.1"), ("lib/up", ".."), ("a", "lib")] {
        std::os::unix::fs::symlink(to, place.path().join(link)).unwrap();
    }
    let made = std::process::Command::new("mkfifo").arg(place.path().join("fifo")).status();
    assert!(made.unwrap().success());
    let whole = [shown(place.path())];
    assert_eq!(members(&whole[0]), ["lib/libx.so.1"]);
    assert_eq!(all_kernels(&whole), all_kernels(&[shown("host.so")]));
    assert_eq!(on(place.path(), "list", &[]).ok().stderr, "");
    on(folder_of(&[]).path(), "list", &[]).refuses(&["no AMDGPU code found"]);
}

#[test]
fn a_uri_names_a_range_of_a_file() {
    let [other, wanted] = ["mixed-v2.co", "two-notes.co"].map(fixture);
    let place = folder_of(&[("a b#.bin", &[&other[..], &wanted, &other].concat())]);
    let file = format!("file://{}/a%20b%23.bin", place.path().display());
    let (offset, size) = (other.len(), wanted.len());
    for range in
        [format!("#offset={offset}&size={size}"), format!("?offset={offset:#x}&size={size:#X}")]
    {
        assert_eq!(shown(format!("{file}{range}")), shown("two-notes.co"));
    }
    assert_eq!(items(&shown(&file), "code_objects").len(), 3);
    on(format!("{file}#offset=1&size=99999999"), "list", &[]).refuses(&["past the file's"]);
    on(format!("{file}#offset=ten"), "list", &[]).refuses(&["offset=ten"]);
    on("memory://1234#offset=0x7f00&size=10", "list", &[]).refuses(&["process's memory"]);
}

/// Laid out as `PackedKernelArchive.write` does in ROCm's kpack.
fn kpack(entries: &[(&str, &str)], is_zstd: bool) -> Vec<u8> {
    let map = |pairs: Vec<(&str, Pack)>| {
        Pack::Map(pairs.into_iter().map(|(k, v)| (k.into(), v)).collect())
    };
    let (mut body, mut toc, mut blobs) = (vec![0; 48], Vec::new(), Vec::new());
    body.extend(is_zstd.then_some((entries.len() as u32).to_le_bytes()).iter().flatten());
    for (ordinal, (key, file)) in entries.iter().enumerate() {
        let mut image = fixture(file);
        let mut entry = vec![("ordinal", ordinal.into())];
        // The size is optional.
        entry.extend((ordinal > 0).then(|| ("original_size", image.len().into())));
        toc.push((*key, map(vec![("gfx90a", map(entry))])));
        if is_zstd {
            image = zstd::bulk::compress(&image, 3).unwrap();
            body.extend((image.len() as u32).to_le_bytes());
        }
        blobs.push(map(vec![("offset", (16 + body.len()).into()), ("size", image.len().into())]));
        body.extend(image);
    }
    let (scheme, own) = match is_zstd {
        true => ("zstd-per-kernel", ("zstd_offset", 64.into())),
        false => ("none", ("blobs", Pack::Array(blobs))),
    };
    let mut file = [b"KPAK\x01\0\0\0", &(16 + body.len() as u64).to_le_bytes()[..], &body].concat();
    let table = map(vec![("toc", map(toc)), ("compression_scheme", scheme.into()), own]);
    rmpv::encode::write_value(&mut file, &table).unwrap();
    file
}

#[test]
fn a_library_gives_its_own_kernels_from_every_kpack() {
    let first = kpack(&[("demo.so#0", "two-notes.co"), ("demo.so.2#0", "mixed-v2.co")], true);
    let second = kpack(&[("other.so#0", "two-notes.co"), ("demo.so#1", "mixed-v2.co")], false);
    let place = folder_of(&[
        ("demo.so", &fixture("kpack-host.o")),
        ("demo_gfx90a.kpack", &first),
        ("demo_gfx942.kpack", &second),
    ]);
    let both = ["two-notes.co", "mixed-v2.co"].map(shown);
    let followed = [shown(place.path().join("demo.so"))];
    assert_eq!(all_kernels(&followed), all_kernels(&both));
    assert_eq!(
        members(&followed[0]),
        ["demo_gfx90a.kpack/demo.so#0", "demo_gfx942.kpack/demo.so#1"]
    );
    assert_eq!(all_kernels(&[shown(place.path().join("demo_gfx90a.kpack"))]), all_kernels(&both));
    assert_eq!(items(&shown(place.path()), "code_objects").len(), 4);
    on("kpack-host.o", "list", &[]).refuses(&["demo_@GFXARCH@.kpack"]);
}

/// The form in which Triton 3.9 prints a kernel's signature.
const TTGIR: &str = concat!(
    r#"  tt.func public @scale(%x_ptr: !tt.ptr<f32> {tt.divisibility = 16 : i32} "#,
    r#"loc("x_ptr"(#loc)), %pair.0: i32 loc("pair.0"(#loc))) attributes {noinline = false} {"#
);

#[test]
fn tritons_cache_names_arguments_and_scratch_pointers() {
    let arg =
        |offset, size, kind| format!("{{.offset: {offset}, .size: {size}, .value_kind: {kind}}}");
    let pointer = |offset| arg(offset, 8, "global_buffer");
    let args = [pointer(0), arg(8, 4, "by_value"), pointer(16), pointer(24)].join(", ");
    let code = module("gfx942", &kernel("scale", 32, &args));
    let unnamed = TTGIR.replace("%x_ptr", "%arg0").replace("%pair.0", "%arg1");
    let unnamed =
        unnamed.replace("\"x_ptr\"(#loc)", "\"k.py\":4:0").replace("\"pair.0\"(#loc)", "#loc");
    let json = r#"{"profile_scratch_size": 0, "name": "scale"}"#;
    let cases = [
        ("scale.ttgir", TTGIR, "x_ptr pair.0 global_scratch profile_scratch"),
        ("scale.ttir", &unnamed, "? ? global_scratch profile_scratch"),
        ("scale.json", json, "? ? global_scratch profile_scratch"),
        ("scale.ttgir", &TTGIR.replace(": i32 loc", ": i64 loc"), "? ? ? ?"),
        ("scale.ttgir", &TTGIR.replace("@scale", "@other"), "? ? ? ?"),
    ];
    for (name, text, expected) in cases {
        let place = folder_of(&[("scale.hsaco", code.as_bytes()), (name, text.as_bytes())]);
        let document = shown(place.path().join("scale.hsaco"));
        let args = items(kernels(&document).next().unwrap(), "args").iter();
        let names: Vec<_> = args.map(|arg| arg["name"].as_str().unwrap_or("?")).collect();
        assert_eq!(names.join(" "), expected, "{text}");
    }
}
