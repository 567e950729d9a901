//! The opcode tables against LLVM's disassembler.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use kernarg_emulator::gpu::{Chip, mnemonic};
use testbed::{compile, tool};

use super::board::{CHIPS, kernel_source};

/// The name and words of each instruction that LLVM finds in an object.
fn disassemble(object: &Path, target: &str) -> Vec<(String, [u32; 2])> {
    let output =
        tool("llvm-objdump").arg("-d").arg(format!("--mcpu={target}")).arg(object).output();
    let parse = |line: &str| {
        let (text, comment) = line.split_once("// ")?;
        let mut words = comment.split(' ').skip(1).map(|word| u32::from_str_radix(word, 16).ok());
        let name = text.split_whitespace().next()?;
        let suffixes = ["_e32", "_e64", "_sdwa", "_dpp"];
        let name = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
        Some((name.into(), [words.next()??, words.next().flatten().unwrap_or(0)]))
    };
    String::from_utf8(output.unwrap().stdout).unwrap().lines().filter_map(parse).collect()
}

/// The fixed bits of each format's first word, and the position and count of its opcodes.
const FORMATS: [(u32, u32, u32); 15] = [
    (0x0000_0100, 25, 62),
    (0x7c00_0100, 17, 256),
    (0x7e00_0100, 9, 128),
    (0x8000_0000, 23, 96),
    (0xb000_0000, 23, 29),
    (0xbe80_0000, 8, 256),
    (0xbf00_0000, 16, 128),
    (0xbf80_0000, 16, 128),
    (0xc000_0000, 18, 256),
    (0xd000_0000, 16, 1024),
    (0xd800_0000, 17, 256),
    (0xdc00_0000, 18, 128),
    (0xdc00_4000, 18, 128),
    (0xdc00_8000, 18, 128),
    (0xe000_0000, 18, 128),
];

/// Every opcode that the interpreter claims, with operands that suit most instructions.
fn claimed(chip: Chip) -> Vec<[u32; 2]> {
    let opcodes = FORMATS
        .iter()
        .flat_map(|&(fixed, low, count)| (0..count).map(move |opcode| fixed | opcode << low));
    let operands =
        |word| [[word, 0], [word, 0x100], [word & !0x100, 0], [word | 0x4000, 3 << 27 | 0x100]];
    opcodes.flat_map(operands).filter(|&words| mnemonic(chip, words).is_some()).collect()
}

#[test]
fn every_opcode_has_the_name_that_llvm_gives_it() {
    for (chip, target) in CHIPS {
        let folder = tempfile::tempdir().unwrap();
        let (source, object) = (folder.path().join("all.s"), folder.path().join("all.o"));
        let claimed = claimed(chip);
        // The disassembler starts afresh at each label.
        let line = |(index, [a, b]): (usize, &[u32; 2])| format!("i{index}: .long {a}, {b}, 0\n");
        fs::write(&source, claimed.iter().enumerate().map(line).collect::<String>()).unwrap();
        let mut assembler = tool("llvm-mc");
        assembler.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", target]);
        assert!(assembler.arg(&source).arg("-o").arg(&object).status().unwrap().success());

        let mut unconfirmed: BTreeSet<_> =
            claimed.iter().filter_map(|&words| mnemonic(chip, words)).collect();
        for (name, words) in disassemble(&object, target) {
            if name != ".long" && claimed.contains(&words) {
                assert_eq!(mnemonic(chip, words).as_ref(), Some(&name), "{target} {words:08x?}");
                unconfirmed.remove(&name);
            }
        }
        assert!(unconfirmed.is_empty(), "{target} has no {unconfirmed:?}");
    }
}

#[test]
fn nothing_is_missing_for_the_device_libraries() {
    for (chip, target) in CHIPS {
        let object = compile(&kernel_source("services.hip"), target, 5, &[]);
        let instructions = disassemble(&object, target);
        assert!(instructions.len() > 2000);
        let is_missing =
            |(name, words): &(String, _)| mnemonic(chip, *words).as_ref() != Some(name);
        let missing: Vec<_> = instructions.into_iter().filter(is_missing).collect();
        assert!(missing.is_empty(), "{target} lacks {missing:08x?}");
    }
}
