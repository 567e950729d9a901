//! Kernels written for one rule each, and assembled for every generation.

use std::path::Path;
use std::process::Command;

use crate::support::{items, run};

const PROCESSORS: [&str; 7] =
    ["gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx1250"];

/// One of LLVM's programs, from a release that knows `processor`.
pub fn llvm(name: &str, processor: &str) -> Command {
    if processor.starts_with("gfx125") { testbed::newer_tool(name) } else { testbed::tool(name) }
}

/// A v4 kernel `k` whose pointer is in s[0:1]. `args` is YAML, and `directives` go in its descriptor.
pub fn assemble(file: &Path, processor: &str, code: &str, args: &str, directives: &str) {
    assemble_kernels(file, processor, &[code.into()], args, directives);
}

/// As [`assemble`], with a kernel for each of `codes`.
pub fn assemble_kernels(
    file: &Path,
    processor: &str,
    codes: &[String],
    args: &str,
    directives: &str,
) {
    let accumulators = if processor == "gfx942" { ".amdhsa_accum_offset 4" } else { "" };
    let (mut kernels, mut entries) = (String::new(), String::new());
    for (index, code) in codes.iter().enumerate() {
        let name = if index == 0 { "k".into() } else { format!("k{index}") };
        let code = code.replace(';', "\n");
        kernels += &format!(
            ".text\n.p2align 8\n.type {name},@function\n{name}:\n{code}\ns_endpgm\n\
             .rodata\n.p2align 6\n.amdhsa_kernel {name}\n\
             .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 8\n\
             .amdhsa_next_free_sgpr 40\n{accumulators}\n{directives}\n.end_amdhsa_kernel\n"
        );
        entries += &format!(
            "- {{.name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 64, \
             .kernarg_segment_align: 8, .group_segment_fixed_size: 0, \
             .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 40, \
             .vgpr_count: 8, .max_flat_workgroup_size: 64, .args: [{args}]}}\n"
        );
    }
    let source = format!(
        ".amdhsa_code_object_version 4\n{kernels}.amdgpu_metadata\namdhsa.version: [1, 1]\n\
         amdhsa.kernels:\n{entries}.end_amdgpu_metadata\n"
    );
    let text = file.with_extension("s");
    std::fs::write(&text, source).unwrap();
    let mut mc = llvm("llvm-mc", processor);
    mc.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", &format!("-mcpu={processor}"), "-o"]);
    assert!(mc.arg(file).arg(text).status().unwrap().success(), "{processor}: {}", codes[0]);
}

/// Each load as `offset+size`, then `?` if the rest is unknown.
pub fn loads(processor: &str, code: &str, directives: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("k.o");
    assemble(&file, processor, code, "", directives);
    let shown = run(&["show", file.to_str().unwrap(), "--format", "json", "--loads"]).json();
    let loads = &shown["code_objects"][0]["kernels"][0]["loads"];
    let ranges = items(loads, "ranges").iter();
    let ranges = ranges.map(|load| format!("{}+{}", load["offset"], load["size"]));
    let unknown = (loads["complete"] == false).then(|| "?".into());
    ranges.chain(unknown).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_generation_is_followed() {
    let cases = [
        ("s_and_b32 s1, s1, 0xffff; s_load_dwordx4 s[4:7], s[0:1], 16; LOAD", "8+4 16+16"),
        ("s_and_b32 s1, s1, 0x1ffffff; LOAD", "8+4"),
        ("s_mov_b64 s[4:5], s[0:1]; s_mov_b32 s0, 0; LOAD; s_load_dword s2, s[4:5], 4", "4+4"),
        ("s_add_u32 s0, s0, 0x100; s_addc_u32 s1, s1, 0; LOAD", "264+4"),
        ("s_movk_i32 s3, 0x20; s_load_dword s2, s[0:1], s3", "32+4"),
        ("s_load_dwordx2 s[0:1], s[0:1], 0; LOAD", "0+8"),
        ("v_readfirstlane_b32 s0, v0; LOAD", ""),
        ("v_readlane_b32 s0, v0, 1; LOAD", ""),
        // The literal is the first word of a load, and unused source fields look like s0.
        ("v_mov_b32 v0, 0xc0020080; v_mul_lo_u32 v0, v1, v2; LOAD", "8+4"),
        ("s_branch over; LOAD; over: s_cbranch_scc0 out; s_load_dword s2, s[0:1], 4; out:", "4+4"),
        // The paths to the load disagree, and the second is laid out after it.
        ("s_cbranch_scc0 far; back: LOAD; s_endpgm; far: s_mov_b32 s0, 0; s_branch back", "?"),
        ("again: LOAD; s_add_u32 s0, s0, 4; s_addc_u32 s1, s1, 0; s_cbranch_scc0 again", "8+4 ?"),
        ("s_add_u32 s0, s0, s9; LOAD", "?"),
        ("s_and_b32 s1, s1, 0xff; LOAD", "?"),
        ("v_mov_b32 v0, s0; LOAD", "8+4 ?"),
        ("s_swappc_b64 s[30:31], s[4:5]; LOAD", "?"),
        ("s_setpc_b64 s[4:5]; LOAD", "?"),
        (".long 0xffffffff; LOAD", "?"),
        ("s_mov_b32 s0, 0; .long 0xffffffff", ""),
        ("LOAD; spin: s_branch spin", "8+4"),
    ];
    for processor in PROCESSORS {
        for (code, expected) in cases {
            let code = code.replace("LOAD", "s_load_dword s2, s[0:1], 8");
            assert_eq!(loads(processor, &code, ""), expected, "{processor}: {code}");
        }
    }
}

#[test]
fn gfx12_has_narrow_loads_and_a_wide_addition() {
    let code = "s_load_u16 s2, s[0:1], 2; s_add_nc_u64 s[4:5], s[0:1], 32; \
        s_load_b96 s[8:10], s[4:5], 4";
    assert_eq!(loads("gfx1200", code, ""), "2+2 36+12");
}

#[test]
fn code_after_the_preload_header_is_followed() {
    let code = "s_endpgm; .p2align 8; s_load_dword s4, s[0:1], 8";
    assert_eq!(loads("gfx942", code, ".amdhsa_user_sgpr_kernarg_preload_length 2"), "8+4");
    assert_eq!(loads("gfx942", code, ""), "");
}

#[test]
fn code_past_the_limit_is_unknown() {
    let code = ".fill 0x400000, 4, 0xbf800000; s_load_dword s4, s[0:1], 8";
    assert_eq!(loads("gfx900", code, ""), "?");
}

#[test]
fn an_empty_kernel_is_not_given_the_loads_of_the_next() {
    let code = ".type next,@function; next: s_load_dword s4, s[0:1], 8; .size next, 8";
    assert_eq!(loads("gfx900", code, ""), "?");
}
