//! What gfx1250 adds to gfx12, in kernels written for one rule each and in compiled ones.

use std::process::Command;

use kernarg_core::Selection;
use kernarg_core::input::Launchable;

use super::assembled::loads;
use super::corpus::compare;

#[track_caller]
fn assert_loads(cases: &[(&str, &str)]) {
    for processor in ["gfx1250", "gfx1251"] {
        for (code, expected) in cases {
            let code = code.replace("LOAD", "s_load_b32 s2, s[0:1], 8");
            assert_eq!(loads(processor, &code, ""), *expected, "{processor}: {code}");
        }
    }
}

#[test]
fn constants_of_64_bits_move_the_pointer() {
    assert_loads(&[
        ("s_add_nc_u64 s[0:1], s[0:1], lit64(0x100); LOAD", "264+4"),
        ("s_add_nc_u64 s[0:1], s[0:1], 0x100; s_add_nc_u64 s[0:1], -100, s[0:1]; LOAD", "164+4"),
        ("s_mov_b64 s[4:5], -100; s_sub_nc_u64 s[0:1], s[0:1], s[4:5]; LOAD", "108+4"),
        // Their low halves alone would look like 16 and -4.
        ("s_add_nc_u64 s[0:1], s[0:1], 0x100000010; LOAD", "?"),
        ("s_add_nc_u64 s[0:1], s[0:1], 0xfffffffc; LOAD", "?"),
    ]);
}

/// For `&p[i] + 40` with elements of 12 bytes, LLVM emits `offset:40 scale_offset`.
#[test]
fn scale_offset_scales_the_register_and_not_the_constant() {
    assert_loads(&[
        ("s_mov_b32 s3, 2; s_load_b96 s[4:6], s[0:1], s3 offset:40 scale_offset", "64+12"),
        ("s_mov_b32 s3, 3; s_load_u16 s4, s[0:1], s3 offset:0 scale_offset", "6+2"),
        ("s_mov_b32 s3, 4; s_load_b64 s[4:5], s[0:1], s3 offset:8 nv", "12+8"),
        ("s_load_b32 s4, s[0:1], s3 offset:0 scale_offset", "?"),
    ]);
}

#[test]
fn long_jumps_are_followed() {
    let around = |jump: &str| {
        let forward = jump.replace("FROM", "a").replace("TO", "far");
        let backward = jump.replace("FROM", "b").replace("TO", "back");
        format!("{forward}; s_load_b32 s2, s[0:1], 4; back: LOAD; s_endpgm; far: {backward}")
    };
    let computed =
        "s_get_pc_i64 s[4:5]; FROM: s_add_nc_u64 s[4:5], s[4:5], TO-FROM; s_set_pc_i64 s[4:5]";
    assert_loads(&[
        (&around("s_add_pc_i64 TO-FROM; FROM:"), "8+4"),
        (&around(computed), "8+4"),
        ("s_add_pc_i64 8; s_load_b32 s2, s[0:1], 4; LOAD", "8+4"),
        ("s_add_pc_i64 s[4:5]; LOAD", "?"),
        ("s_add_pc_i64 0x100000000; LOAD", "?"),
    ]);
}

#[test]
fn a_prefetch_is_no_load() {
    assert_loads(&[
        ("global_prefetch_b8 v0, s[0:1] scope:SCOPE_SE; LOAD", "8+4"),
        ("flat_load_b32 v1, v0, s[0:1]; LOAD", "8+4 ?"),
    ]);
}

/// As AITER's kernels have them. LLVM 22 fills their unused fields otherwise, and rejects these.
#[test]
fn hand_written_tensor_and_scale_instructions_are_passed() {
    assert_loads(&[
        (".long 0xd0310000, 0x00200000, 0x7c7c2420; LOAD", "8+4"),
        (".long 0xd0310000, 0x00200000, 0x7c7c2400; LOAD", "8+4 ?"),
        (".long 0xcc350000, 0x0003b1dc, 0xcc330098, 0x02022124; LOAD", "8+4"),
        // The address is in the second half of the first group.
        ("s_mov_b64 s[6:7], s[0:1]; tensor_load_to_lds s[4:7], s[8:15]", "?"),
    ]);
}

#[test]
fn what_llvm_never_assembles_is_unknown() {
    assert_loads(&[
        // An image instruction of gfx12, and v_add_f64_e64 with a constant of 64 bits.
        (".long 0xd0000000, 0, 0; LOAD", "?"),
        (".long 0xd5020000, 0x0001fd02, 0x7e000000, 0x7e000000; LOAD", "?"),
    ]);
}

#[test]
fn a_kernel_that_preloads_has_no_header() {
    let code = "s_load_b32 s4, s[0:1], 16; s_endpgm; .p2align 8; s_load_b32 s4, s[0:1], 8";
    assert_eq!(loads("gfx1250", code, ".amdhsa_user_sgpr_kernarg_preload_length 2"), "16+4");
}

#[test]
fn compiled_kernels_load_what_llvm_objdump_shows() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/kernels/loading.hip");
    let variants: [&[&str]; 3] = [
        &[],
        &["-mllvm", "-amdgpu-kernarg-preload-count=3"],
        &["-mllvm", "-amdgpu-s-branch-bits=4"],
    ];
    for (processor, flags) in ["gfx1250", "gfx1251", "gfx1250"].into_iter().zip(variants) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut clang = Command::new(testbed::clangs()[1].join("bin/clang"));
        clang.args(["--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib"]);
        clang.args([&format!("--offload-arch={processor}"), "-O2", "-c", source]).args(flags);
        assert!(clang.arg("-o").arg(file.path()).status().unwrap().success());

        let input = kernarg_native::open(file.path()).unwrap();
        let selection = Selection::default();
        let kernels = input.objects::<Launchable>(&selection).flatten().flat_map(|it| it.kernels);
        let kernels: Vec<_> = kernels.collect();
        compare("loading.hip", &std::fs::read(&file).unwrap(), processor, &kernels);
        let is_known = |kernel: &&Launchable| kernel.loads.as_ref().unwrap().is_complete;
        let known: Vec<_> = kernels.iter().filter(is_known).map(|it| &it.name).collect();
        assert_eq!(known, ["narrow", "wide_constants", "late_loads"], "{flags:?}");
    }
}
