//! Every opcode of gfx1250, against the length and the registers that LLVM's disassembler gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use kernarg_core::input::Examined;
use kernarg_core::{Loads, Selection};

use super::assembled::assemble_kernels;

/// `s_endpgm`. As a literal, it ends the scan if the instruction is taken for shorter than it is.
const END: u32 = 0xbfb0_0000;
const VGPR: u32 = 256;
const NULL: u32 = 124;

/// Each opcode of each format, with s0 in no field, with s0 in one, and with each kind of literal.
/// Most are no instruction. Fields that an opcode does not use are tried as 0, which is also s0.
fn candidates() -> Vec<Vec<u32>> {
    let mut all = Vec::new();
    let mut add = |count: u32, base: u32, shift: u32, operands: &[&[u32]]| {
        for (opcode, operands) in (0..count).flat_map(|op| operands.iter().map(move |it| (op, it)))
        {
            let mut words = operands.to_vec();
            words[0] |= base | opcode << shift;
            words.resize(4, END);
            all.push(words);
        }
    };
    let scalar = |to: u32, first: u32, second: u32| [to << 16 | second << 8 | first];
    let two =
        [(4, 8, 12), (0, 8, 12), (4, 0, 12), (4, 8, 0), (4, 255, 8), (4, 254, 8), (4, 8, 254)];
    let two = two.map(|(to, first, second)| scalar(to, first, second));
    add(96, 0x8000_0000, 23, &two.each_ref().map(|it| &it[..])); // SOP2
    add(29, 0xb000_0000, 23, &[&[4 << 16 | 254], &[1]]); // SOPK
    add(
        256,
        0xbe80_0000,
        8,
        &[&[4 << 16 | 8], &[8], &[4 << 16], &[4 << 16 | 255], &[4 << 16 | 254]],
    ); // SOP1
    add(128, 0xbf00_0000, 16, &[&[0x0c08], &[0x0c00], &[0x0cff], &[0xfe08]]); // SOPC
    add(128, 0xbf80_0000, 16, &[&[0], &[254]]); // SOPP
    add(64, 0xf400_0000, 13, &[&[16 << 6 | 4, NULL << 25], &[4, NULL << 25]]); // SMEM

    let dpp = [&[250, 0xff00_e404][..], &[233, 4]];
    let short = [&[&[VGPR + 8][..], &[0], &[255], &[254]][..], &dpp].concat();
    add(62, 4 << 17 | 12 << 9, 25, &short); // VOP2
    add(256, 0x7c00_0000 | 12 << 9, 17, &short); // VOPC
    add(256, 0x7e00_0000, 9, &short); // VOP1

    let sources = |fields: [u32; 3]| fields[0] | fields[1] << 9 | fields[2] << 18;
    let [a, b, c] = [VGPR + 8, VGPR + 16, VGPR + 32];
    for (to, carry) in [(4, 0), (0, 0), (4, 6)] {
        let word = to | carry << 8;
        let mut fields = vec![[a, b, c], [a, b, 8], [a, b, 0], [a, 8, 0], [a, 0, 0]];
        if (to, carry) == (4, 0) {
            fields.extend([[0, b, c], [a, 255, c], [255, b, 0]]);
        }
        for fields in fields {
            add(1024, 0xd400_0000, 16, &[&[word, sources(fields)]]); // VOP3
        }
    }
    add(1024, 0xd400_0000, 16, &[&[4, sources([250, b, 0]), 0xff00_e404]]); // VOP3 with DPP
    for fields in [[a, b, c], [a, b, 0], [0, b, c], [a, 255, c], [a, b, VGPR]] {
        let wmma = [0xcc33_0020, sources([a, b, c])];
        add(256, 0xcc00_0000, 16, &[&[32, sources(fields), wmma[0], wmma[1]]]); // VOP3P
    }
    for other in [1, 8] {
        add(16, 0xc800_0000 | other << 17, 22, &[&[a, b + 1], &[0, b], &[a, 0], &[255, b]]); // VOPD
    }
    for (other, shift) in [(8 << 12, 18), (8 << 18, 12)] {
        let masked = [a, 8 << 24 | b, 1 << 24 | 8 << 16];
        add(
            64,
            0xcf00_0000 | other,
            shift,
            &[&[a, b, 1 << 24], &[0, b, 1 << 24], &[a, 0, 1 << 24], &masked],
        ); // VOPD3
    }

    for base in [0xec00_0000, 0xed00_0000, 0xee00_0000] {
        add(256, base, 14, &[&[NULL, 0, 0], &[8, 0, 0], &[0, 0, 0]]); // FLAT, SCRATCH, GLOBAL
    }
    add(256, 0xc400_0000, 14, &[&[NULL, 1 << 23 | 8 << 9, 0], &[NULL, 1 << 23, 0]]); // BUFFER
    add(256, 0xd800_0000, 18, &[&[0, 0]]); // LDS
    let tensor = |groups| [0x40_0001, NULL << 24, groups];
    add(256, 0xd000_0000, 14, &[&tensor(0x7c7c_0804), &tensor(0x7c7c_0800), &tensor(0x0010_0804)]);
    all
}

/// The text of each candidate that is an instruction.
fn disassembled(folder: &Path) -> BTreeSet<String> {
    let (source, object) = (folder.join("candidates.s"), folder.join("candidates.o"));
    let line = |(index, words): (usize, &Vec<u32>)| {
        format!("c{index}: .long {}\n", format!("{words:?}").trim_matches(['[', ']']))
    };
    std::fs::write(&source, candidates().iter().enumerate().map(line).collect::<String>()).unwrap();
    assert!(
        mc().args(["-filetype=obj", "-o"]).arg(&object).arg(source).status().unwrap().success()
    );
    let output =
        testbed::newer_tool("llvm-objdump").args(["-d", "-z"]).arg(object).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let listing = String::from_utf8(output.stdout).unwrap();
    let firsts = listing.split(">:\n").skip(1).map(|rest| rest.split_once("//").unwrap().0.trim());
    // The last is a message that has no name.
    let is_valid = |text: &&str| ![".long", "/*", ", 0, 0)"].iter().any(|mark| text.contains(mark));
    firsts.filter(is_valid).map(String::from).collect()
}

/// Each instruction's bytes and text, as the assembler gives them. The disassembler alone would
/// let through stray bits in unused fields, and operands that break the processor's rules.
fn instructions(folder: &Path) -> BTreeMap<String, String> {
    let source = folder.join("instructions.s");
    std::fs::write(&source, Vec::from_iter(disassembled(folder)).join("\n")).unwrap();
    let output = mc().arg("-show-encoding").arg(source).output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    let lines = listing.lines().filter_map(|line| line.split_once("; encoding: ["));
    lines.map(|(text, bytes)| (bytes.trim_end_matches(']').into(), text.trim().into())).collect()
}

fn mc() -> Command {
    let mut mc = testbed::newer_tool("llvm-mc");
    mc.args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1250"]);
    mc
}

/// What an instruction that stands before a load through s[0:1] may do to it, going by its text.
/// `None` for those that lead elsewhere, and those that the scan follows: other tests have them.
fn is_right(text: &str, loads: &Loads) -> Option<bool> {
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
    let has = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
    if has(&["branch", "_pc_i64", "s_call", "s_rfe", "s_endpgm", "s_code_end", "s_movrel"]) {
        return None;
    }
    let is_pointer = |operand: &str| operand == "s0" || operand.starts_with("s[0:");
    let mut operands: Vec<_> =
        operands.split([' ', ',', '|']).filter(|it| !it.is_empty()).collect();
    let has_carry = mnemonic.starts_with("v_") && has(&["_co_", "div_scale"]);
    let only_reads = has(&["s_cmp", "s_bitcmp", "v_cmpx", "tensor_", "ld_scale"])
        || has(&["s_barrier", "s_wakeup", "s_alloc", "s_sleep"]);
    let results = if only_reads { 0 } else { 1 + usize::from(has_carry) };
    // The third source of these is a lane mask, a float or packed numbers, and so is no address.
    if has(&["v_cndmask_b32", "_co_ci_u32_e64", "v_pk_", "v_dot", "v_fma_mix", "_sr_pk"]) {
        operands.truncate(results + 2);
    }
    // A prefetch changes no register, and gives the kernel no byte.
    if has(&["prefetch"]) {
        operands.clear();
    }
    let (written, read) = operands.split_at(results.min(operands.len()));
    let is_found = loads.ranges.contains(&(8..12));
    if read.iter().any(|it| is_pointer(it)) {
        let is_followed =
            ["s_mov_b32", "s_mov_b64", "s_add_co_u32", "s_add_co_i32", "s_add_nc_u64"];
        (!is_followed.contains(&mnemonic)).then_some(!loads.is_complete)
    } else if written.iter().any(|it| is_pointer(it)) {
        Some(!is_found)
    } else {
        Some(is_found && loads.is_complete)
    }
}

#[test]
fn each_has_the_length_and_the_registers_that_llvm_gives_it() {
    let folder = tempfile::tempdir().unwrap();
    let instructions = instructions(folder.path());
    let code = instructions.keys().map(|bytes| format!(".byte {bytes}; s_load_b32 s2, s[0:1], 8"));
    let file = folder.path().join("kernels.o");
    assemble_kernels(&file, "gfx1250", &code.collect::<Vec<_>>(), "", "");

    let input = kernarg_native::open(&file).unwrap();
    let selection = Selection::default();
    let kernels = input.objects::<Examined>(&selection).flatten().flat_map(|it| it.kernels);
    let (mut judged, mut wrong) = (0, Vec::new());
    for ((bytes, text), kernel) in instructions.iter().zip(kernels) {
        let loads = kernel.loads.as_ref().unwrap();
        let Some(is_right) = is_right(text, loads) else { continue };
        judged += 1;
        if !is_right {
            wrong.push(format!("{text} ({bytes}): {loads:?}"));
        }
    }
    println!("{judged} of {} instructions were judged", instructions.len());
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong.join("\n"));
    assert!(judged > 8000, "{judged}");
}
