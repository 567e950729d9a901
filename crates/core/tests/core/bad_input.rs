//! Files with no layout to give say why.

use kernarg_core::{Cause, Foreign, limits};

use crate::support::{Method, compress, fixture, fixture_text, read};

#[test]
fn foreign_code_is_named() {
    let mut cubin = fixture("before.co");
    cubin[18] = 190;
    let cases = [
        (fixture("fill.bc"), Foreign::Bitcode),
        (fixture("rdc.o"), Foreign::Bitcode),
        (fixture("openmp-bitcode.o"), Foreign::Bitcode),
        (b"define amdgpu_kernel void @k() { ret void }".into(), Foreign::Bitcode),
        (fixture("fill.spv"), Foreign::Spirv),
        (fixture("spirv.hipfb"), Foreign::Spirv),
        (compress(&fixture("spirv.hipfb"), 3, Method::Zstd), Foreign::Spirv),
        (fixture("fill.ptx"), Foreign::Nvidia),
        (fixture("nvidia-host.o"), Foreign::Nvidia),
        (cubin, Foreign::Nvidia),
        (fixture("amdpal.s"), Foreign::Pal),
        (
            fixture("kpack-host.o"),
            Foreign::MovedToKpack {
                library: "demo.so".into(),
                paths: vec!["demo_@GFXARCH@.kpack".into()],
            },
        ),
        (b"!<thin>\n".into(), Foreign::ThinArchive { members: Some(Vec::new()) }),
        (b"BZh91AY&SY".into(), Foreign::Package("bzip2".into())),
        (
            fixture_text("mixed-v5.s").split(".amdgpu_metadata").next().unwrap().into(),
            Foreign::BareAssembly,
        ),
    ];
    for (index, (bytes, foreign)) in cases.into_iter().enumerate() {
        let file = read(&bytes);
        assert!(file.listed().is_empty(), "case {index}: {file:?}");
        assert!(file.verdict.unwrap_err().ends_with(&foreign.to_string()), "case {index}");
    }
}

#[test]
fn an_object_for_another_runtime_is_named_and_is_not_damage() {
    for (name, foreign) in
        [("amdpal.o", Foreign::Pal), ("mesa3d.o", Foreign::Mesa), ("unknown.o", Foreign::NotHsa)]
    {
        let file = read(&fixture(name));
        let [problem] = file.problems()[..] else { panic!("{file:?}") };
        assert_eq!((&problem.cause, problem.offset), (&Cause::Foreign(foreign.clone()), 0));
        assert!(!problem.is_damage());
        assert_eq!(file.verdict, Err(format!("no AMDGPU code object to read: {foreign}")));
    }
}

#[test]
fn an_empty_file_is_told_from_one_with_no_device_code() {
    assert!(read(&Vec::new()).verdict.unwrap_err().starts_with("the file is empty"));
    for bytes in [&b"hello\n"[..], &[0; 5000], b"!<arch>\n"] {
        assert!(read(&bytes).verdict.unwrap_err().starts_with("no AMDGPU code found"));
    }
}

#[test]
fn a_cut_off_file_says_what_is_missing_and_where() {
    let compressed_size = fixture("compressed-v3.hipfb").len() as u64;
    let bundle = fixture("bundle.hipfb");
    let cases = [
        ("before.co", 40, "the ELF header", 0, 64, 40),
        ("compressed-v3.hipfb", 100, "the compressed bundle", 0, compressed_size, 100),
        ("bundle.hipfb", 40, "the offload bundle's table", 32, 24, 8),
        ("offload.bin", 50, "the offload binary's table", 32, 40, 18),
    ];
    for (name, kept, what, offset, needs, has) in cases {
        let file = read(&&fixture(name)[..kept]);
        let [problem] = file.problems()[..] else { panic!("{name}: {file:?}") };
        assert_eq!(
            (&problem.cause, problem.offset),
            (&Cause::CutOff { what: what.into(), needs, has }, offset)
        );
        assert_eq!(file.verdict, Err(problem.to_string()));
    }

    // The bundler aligns entries to 4096 bytes, and the last one ends the file.
    let file = read(&&bundle[..8192 + 100]);
    assert_eq!(file.listed(), ["gfx1100 first"]);
    let what = "the entry hipv4-amdgcn-amd-amdhsa--gfx906:xnack-".into();
    let cause = Cause::CutOff { what, needs: bundle.len() as u64 - 8192, has: 100 };
    assert_eq!((&file.problems()[0].cause, file.problems()[0].offset), (&cause, 8192));
}

#[test]
fn sizes_past_a_limit_are_refused() {
    let mut bomb = fixture("compressed-v3.hipfb");
    bomb[16..24].copy_from_slice(&(1u64 << 40).to_le_bytes());
    assert_eq!(read(&bomb).problems()[0].cause, limits::EXPANDED_SIZE.exceeded());

    let text = fixture_text("mixed-v5.s").replace("segment_size: 336", "segment_size: 99999999999");
    assert_eq!(read(&text.as_bytes()).problems()[0].cause, limits::SEGMENT_SIZE.exceeded());
}
