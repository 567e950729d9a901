//! LLVM's disassembler.

use std::fs;
use std::path::Path;

use kernarg_emulator::gpu::Chip;
use testbed::tool;

#[derive(Debug)]
pub struct Disassembled {
    pub address: usize,
    /// As the interpreter's `mnemonic` spells it.
    pub name: String,
    /// Padded with zeros after `length` of them.
    pub words: [u32; 3],
    pub length: usize,
}

impl Disassembled {
    fn parse(line: &str) -> Option<Self> {
        let (text, comment) = line.split_once("// ")?;
        let (address, encoding) = comment.split_once(": ")?;
        let found = encoding.split(' ').map_while(|word| u32::from_str_radix(word, 16).ok());
        let found: Vec<_> = found.collect();
        let names = text.split("::").filter_map(|half| half.split_whitespace().next());
        let without_suffix =
            |name| ["_dpp", "_sdwa", "_e32", "_e64"].into_iter().fold(name, str::trim_end_matches);
        Some(Self {
            address: usize::from_str_radix(address, 16).ok()?,
            name: names.map(without_suffix).collect::<Vec<_>>().join(" :: "),
            words: [0, 1, 2].map(|index| found.get(index).copied().unwrap_or(0)),
            length: found.len(),
        })
    }
}

pub fn disassemble(chip: Chip, object: &Path) -> Vec<Disassembled> {
    let mut objdump = tool("llvm-objdump");
    objdump.args(["-d", "-z", &format!("--mcpu={}", chip.processor())]).arg(object);
    let output = objdump.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().filter_map(Disassembled::parse).collect()
}

/// What LLVM makes of each encoding, if it is an instruction.
pub fn decode_each(chip: Chip, encodings: &[[u32; 3]]) -> Vec<Option<Disassembled>> {
    const SIZE: usize = 16;
    const NOP: u32 = 0xbf80_0000;
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (folder.path().join("all.s"), folder.path().join("all.o"));
    // The disassembler starts afresh at each label.
    let line =
        |(index, [a, b, c]): (usize, &[u32; 3])| format!("i{index}: .long {a}, {b}, {c}, {NOP}\n");
    fs::write(&source, encodings.iter().enumerate().map(line).collect::<String>()).unwrap();
    let mut assembler = tool("llvm-mc");
    assembler.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", chip.processor()]);
    assert!(assembler.arg(&source).arg("-o").arg(&object).status().unwrap().success());

    let firsts = disassemble(chip, &object).into_iter().filter(|found| found.address % SIZE == 0);
    let decoded: Vec<_> = firsts.map(|found| (found.name != ".long").then_some(found)).collect();
    assert_eq!(decoded.len(), encodings.len());
    decoded
}
