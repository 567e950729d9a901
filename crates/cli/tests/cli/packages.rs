//! Compressed files and packages, as their own tools write them.

use std::io::Write;

use harness::build::{self, Member};
use harness::tools::piped;
use serde_json::Value;

use crate::support::{
    Run, assembly, codes, fixture, folder_of, items, kernels, noise, pipe, shell,
};

/// A folder `root` with a faulty kernel, a sound one that is compressed, and a manual page.
fn tree() -> tempfile::TempDir {
    folder_of(&[
        ("root/lib/overlap.co", &fixture("overlap.co")),
        ("root/lib/sound.hsaco.xz", &piped("xz", &fixture("compressed.hsaco"))),
        ("root/man/k.1.gz", &piped("gzip", b".TH K 1\n")),
    ])
}

fn members(listed: Run) -> Vec<String> {
    let name = |object: &Value| object["member"].as_str().unwrap_or_default().into();
    items(&listed.json(), "code_objects").iter().map(name).collect()
}

/// `make` packs the folder `root` as the file `out`, in which its files lie under `path`.
#[track_caller]
fn assert_opens(make: &str, path: &str) {
    let folder = tree();
    shell(&folder, &format!("set -eo pipefail; {make}")).ok();
    let found = members(shell(&folder, "kernarg show out --format json"));
    assert_eq!(found, ["overlap.co", "sound.hsaco.xz"].map(|it| format!("{path}lib/{it}")));
    let checked = shell(&folder, "kernarg check out --format json");
    assert_eq!((checked.code, codes(&checked)), (1, vec!["overlap".into()]), "{make}");
    shell(&folder, "kernarg diff root out --strict").ok();
}

const TAR: &str = "tar --sort=name -C root -c .";

#[test]
fn a_compressed_file_reads_as_the_plain_one() {
    let saved = pipe(&["show", "-", "--format", "json"], fixture("before.co")).ok().stdout;
    for plain in [fixture("two-bundles.bin"), fixture("mixed-v5.s"), saved.into()] {
        let show = |file: &[u8]| pipe(&["show", "-", "--format", "json"], file).json();
        let (start, end) = plain.split_at(100);
        for compressor in ["gzip", "xz", "zstd", "gzip | xz"] {
            let file = [piped(compressor, start), piped(compressor, end)].concat();
            assert_eq!(show(&file), show(&plain), "{compressor}");
        }
    }
}

#[test]
fn a_compressed_log_holds_no_code_and_no_damage() {
    let log = b":3:hip_memory.cpp :615 : hipMalloc ( 0x7ffc, 64 )\n";
    let refusal = |file: &[u8]| pipe(&["list", "-"], file).stderr;
    assert!(refusal(log).contains("no AMDGPU code found"));
    assert_eq!(refusal(&piped("gzip", log)), refusal(log));
}

#[test]
fn tar_files_open_however_they_are_compressed() {
    for compressor in ["cat", "gzip", "xz", "zstd"] {
        assert_opens(&format!("{TAR} | {compressor} > out"), "");
    }
    assert_opens(&format!("{TAR} | zstd > in.tzst; tar -cz in.tzst > out"), "in.tzst/");
}

#[test]
fn debian_packages_open() {
    let control = "Package: k\nVersion: 1\nArchitecture: all\nMaintainer: k\nDescription: k";
    for (method, extension) in [("gzip", "gz"), ("xz", "xz"), ("zstd", "zst")] {
        let make = format!(
            "mkdir -m 755 root/DEBIAN; echo '{control}' > root/DEBIAN/control; \
             dpkg-deb -Z{method} -b root out"
        );
        assert_opens(&make, &format!("data.tar.{extension}/"));
    }
}

#[test]
fn conda_packages_open() {
    let folder = tree();
    shell(&folder, &format!("{TAR} | zstd -19 > pkg")).ok();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("pkg-k-1.tar.zst", stored).unwrap();
    zip.write_all(&std::fs::read(folder.path().join("pkg")).unwrap()).unwrap();
    let package = zip.finish().unwrap().into_inner();
    assert_eq!(
        members(pipe(&["show", "-", "--format", "json"], package)),
        ["pkg-k-1.tar.zst/lib/overlap.co", "pkg-k-1.tar.zst/lib/sound.hsaco.xz"]
    );
}

fn rpmbuild(payload: &str) -> String {
    let spec = "Name: k\nVersion: 1\nRelease: 1\nSummary: k\nLicense: MIT\nAutoReqProv: no\n\
                %description\n%install\ncp -r %{_topdir}/root/* %{buildroot}\n%files\n/lib\n/man";
    format!(
        "echo '{spec}' > k.spec; rpmbuild -bb k.spec -D \"_topdir $PWD\" -D \"_dbpath $PWD/db\" \
         -D '_binary_payload {payload}' -D '__os_install_post %{{nil}}' -D 'debug_package %{{nil}}' \
         -D '_build_id_links none'; mv RPMS/*/*.rpm out"
    )
}

#[test]
fn rpm_packages_open() {
    for payload in ["w9.gzdio", "w6.xzdio", "w19.zstdio", "w0.ufdio"] {
        assert_opens(&rpmbuild(payload), "");
    }
    assert_opens("cd root; find . | sort | cpio -o -H crc > ../out", "");
    for (payload, words) in [("w9.bzdio", "bzip2"), ("w6.lzdio", "Unpack it")] {
        let folder = tree();
        shell(&folder, &rpmbuild(payload)).ok();
        shell(&folder, "kernarg list out").refuses(&[words]);
    }
}

/// Each member has only its number before it.
#[test]
fn an_rpm_payload_without_sizes_is_searched_and_fails_the_gates() {
    let payload = piped("zstd", &[b"07070X00000000\0\0", &fixture("overlap.co")[..]].concat());
    let checked = pipe(&["check", "-", "--format", "json"], build::rpm(&payload));
    assert_eq!(codes(&checked), ["overlap", "unreadable"]);
}

#[test]
fn an_aotriton_archive_names_its_code_objects() {
    let (sound, faulty) = (fixture("before.co"), fixture("overlap.co"));
    let images = [("a-wave2", &sound[..]), ("failed", &[]), ("b-wave4", &faulty)];
    let archive = build::aks2(&images, |bytes| piped("xz", bytes));
    let wheel = build::zip(&[Member::new("torch/attn.aks2", &archive)]);
    assert_eq!(
        members(pipe(&["show", "-", "--format", "json"], &wheel)),
        ["torch/attn.aks2/a-wave2", "torch/attn.aks2/b-wave4"]
    );
    assert_eq!(codes(&pipe(&["check", "-", "--format", "json"], &wheel)), ["overlap"]);

    let mut miscounted = archive;
    miscounted[8] = 2;
    assert_eq!(codes(&pipe(&["check", "-", "--format", "json"], miscounted)), ["unreadable"]);
}

#[test]
fn a_cut_archive_gives_what_came_before_the_cut_and_fails_the_gates() {
    let sound = fixture("before.co");
    let folder = folder_of(&[("a.co", &sound), ("b.bin", &noise()), ("c.co", &sound)]);
    for compressor in ["gzip", "xz", "zstd --zstd=wlog=17"] {
        shell(&folder, &format!("tar -c a.co b.bin c.co | {compressor} | head -c 900000 > cut"));
        let listed = shell(&folder, "kernarg list cut").ok();
        assert!(listed.stdout.contains("a.co") && !listed.stdout.contains("c.co"), "{compressor}");
        assert!(listed.stderr.contains("stream is cut off"), "{}", listed.stderr);
        assert_eq!(codes(&shell(&folder, "kernarg check cut --format json")), ["unreadable"]);
        shell(&folder, "kernarg diff a.co cut").refuses(&["cut off"]);
    }
}

#[test]
fn nothing_is_shown_of_a_stream_that_fails_its_checksum() {
    let mut file = piped("gzip", &fixture("before.co"));
    let crc = file.len() - 8;
    file[crc] ^= 1;
    pipe(&["list", "-"], file).refuses(&["gzip stream fails its checksum"]);
}

#[test]
fn one_bad_name_costs_no_member() {
    let sound = fixture("before.co");
    let long = "d/".repeat(3000) + "k.co";
    let zip = build::zip(&[&long, "", "last.co"].map(|name| Member::new(name, &sound)));
    let folder = folder_of(&[("k.co", &sound), ("e.co", &sound), ("last.co", &sound)]);
    let make = format!(
        "cp k.co $'\\xff.co'; tar -cz --transform 's,^k.co,{long},' k.co $'\\xff.co' last.co > t"
    );
    shell(&folder, &make).ok();
    let show = ["show", "-", "--format", "json"];
    for found in [pipe(&show, zip), shell(&folder, "kernarg show t --format json")].map(members) {
        assert_eq!((found.len(), &*found[2]), (3, "last.co"));
        assert!(found[0].starts_with("...") && found[0].ends_with("d/k.co"));
    }
}

#[test]
fn a_sparse_member_is_unread_and_those_after_it_are_read() {
    let folder = folder_of(&[("k.co", &fixture("before.co"))]);
    shell(&folder, "cp k.co holes.so; truncate -s 9M holes.so; tar -Scz holes.so k.co > t").ok();
    let listed = shell(&folder, "kernarg list t").ok();
    assert!(listed.stdout.contains("in k.co") && listed.stderr.contains("holes.so"));
}

#[test]
fn tritons_side_files_name_arguments_in_a_tar_file() {
    let ir = b"tt.func public @k(%flag: i8, %out: !tt.ptr<f32>) {";
    let args = "{.offset: 0, .size: 1, .value_kind: by_value}, \
                {.offset: 8, .size: 8, .value_kind: global_buffer}";
    let text = crate::support::module("gfx942", &crate::support::kernel("k", 16, args));
    let folder = folder_of(&[("k.hsaco", text.as_bytes()), ("k.ttir", ir)]);
    let shown = shell(&folder, "tar -cz k.* | kernarg show - --format json").json();
    let args = items(kernels(&shown).next().unwrap(), "args");
    assert_eq!(Vec::from_iter(args.iter().map(|arg| &arg["name"])), ["flag", "out"]);
}

#[test]
fn assembly_in_a_compressed_member_is_read() {
    let source = piped("gzip", assembly("gfx942", 4, &["hidden"]).as_bytes());
    let folder = folder_of(&[("k.s.gz", &source)]);
    assert!(shell(&folder, "kernarg list .").ok().stdout.contains("hidden  in k.s.gz"));
}

#[test]
fn archives_that_are_joined_do_not_count_as_nested() {
    let folder = folder_of(&[("k.co", &fixture("before.co"))]);
    let joined = "for _ in $(seq 20); do tar -c k.co; done | kernarg show - --format json";
    assert_eq!(members(shell(&folder, joined)), ["k.co"; 20]);
}
