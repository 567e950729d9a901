//! From an instruction's words to what it does, and to which operands.

use super::access::Memory;
use super::buffer::Buffer;
use super::compare::Comparison;
use super::control::Control;
use super::flat::Flat;
use super::format::{Format, Words, classify};
use super::opcodes::{Meaning, Opcode, find};
use super::operands::{self, Operands, Signature};
use super::scalar::{self, Source};
use super::scalar_memory::ScalarLoad;
use super::table::{Function, Kind, bits};
use super::wave::{LITERAL, SCC, Wave};
use super::{Chip, Fault, integer_ops, lanes, lds, packed, vector};

#[derive(Clone, Copy)]
pub enum Instruction {
    Scalar(&'static Function, [Source; 3]),
    ScalarCompare(Comparison),
    SaveExec(&'static Function),
    Control(Control),
    Vector(&'static Function, Operands),
    /// A vector instruction that runs once, from and to SGPRs.
    Uniform(&'static Function, Operands),
    Dual([(&'static Function, Operands); 2]),
    Compare(Comparison, Operands),
    Move(lanes::Move, Operands),
    Pair {
        function: &'static Function,
        is_move: bool,
    },
    Mixed {
        function: &'static Function,
        writes_high: bool,
    },
    ScalarLoad(ScalarLoad),
    Flat(Flat),
    Buffer(Buffer),
    Lds(lds::Operation),
}

/// The format, the opcode's number and the opcode. VOPD has two opcodes, and this is the first.
fn identify(chip: Chip, word: u32) -> Option<(Format, u32, Opcode)> {
    let (format, code) = classify(chip, word)?;
    Some((format, code, find(chip, format, code)?))
}

fn second_of_dual(chip: Chip, word: u32) -> Option<Opcode> {
    find(chip, Format::Vopd, bits(word, 17, 5))
}

/// How many words an instruction has, as far as the ones read so far tell.
pub fn length(chip: Chip, [word, extra, _]: Words) -> usize {
    let Some((format, code)) = classify(chip, word) else { return 1 };
    let has_constant = |opcode: Option<Opcode>| {
        opcode.is_some_and(|Opcode { name, .. }| {
            name.contains("_imm32_") || operands::constant_source(name).is_some()
        })
    };
    let is_literal = |low| bits(word, low, 8) == LITERAL;
    let is_extended = |word, low| operands::announces_word(bits(word, low, 9));
    let (fixed, has_more) = match format {
        Format::Sopk | Format::Sopp => (1, false),
        Format::Sop1 => (1, is_literal(0)),
        Format::Sop2 | Format::Sopc => (1, is_literal(0) || is_literal(8)),
        Format::ShortVector => (1, is_extended(word, 0)),
        Format::Vop3 | Format::Vop3p => {
            (2, chip.generation() >= 10 && [0, 9, 18].iter().any(|&low| is_extended(extra, low)))
        }
        Format::Vopd => {
            let has_literal = is_extended(word, 0) || is_extended(extra, 0);
            (2, has_literal || has_constant(second_of_dual(chip, word)))
        }
        Format::Smem | Format::Ds => (2, false),
        Format::Flat | Format::Scratch | Format::Global | Format::Buffer => {
            (2, chip.generation() >= 12)
        }
    };
    fixed + usize::from(has_more || has_constant(find(chip, format, code)))
}

pub fn decode(chip: Chip, words: Words) -> Option<Instruction> {
    let (format, code, opcode) = identify(chip, words[0])?;
    let name = opcode.name;
    let operands = |signature| match format {
        Format::ShortVector => Some(Operands::short(chip, code, name, words, signature)),
        _ => Operands::long_for(chip, code, words, signature),
    };
    Some(match (opcode.meaning, format) {
        (Meaning::Function(_), Format::Vopd) => {
            let half = |opcode: Opcode, is_second| match opcode.meaning {
                Meaning::Function(function) => {
                    Some((function, Operands::dual(opcode.name, words, is_second, function)))
                }
                _ => None,
            };
            Instruction::Dual([half(opcode, false)?, half(second_of_dual(chip, words[0])?, true)?])
        }
        (Meaning::Function(function), Format::ShortVector | Format::Vop3) => {
            let operands = operands(function.signature())?;
            let saturating = integer_ops::SATURATING.iter().find(|row| row.is_named(name));
            match saturating.filter(|_| operands.clamp) {
                Some(row) => {
                    Instruction::Vector(&row.action, Operands { clamp: false, ..operands })
                }
                None if name.starts_with("v_s_") => Instruction::Uniform(function, operands),
                None => Instruction::Vector(function, operands),
            }
        }
        (Meaning::Function(function), _) => {
            Instruction::Scalar(function, scalar_sources(format, name, words[0], function))
        }
        (Meaning::Compare(comparison), Format::Sopc) => Instruction::ScalarCompare(comparison),
        (Meaning::Compare(comparison), _) => {
            let sources = &comparison.sources();
            let signature = Signature { sources, result: Kind::Flag, has_flag: false };
            Instruction::Compare(comparison, operands(signature)?)
        }
        (Meaning::Move(action), _) => {
            let operands = match format {
                Format::ShortVector => Operands::short(chip, code, name, words, Signature::MOVE),
                _ => Operands::long(words),
            };
            (!operands.has_modifiers()).then_some(Instruction::Move(action, operands))?
        }
        (Meaning::SaveExec(function), _) => Instruction::SaveExec(function),
        (Meaning::Control(control), _) => Instruction::Control(control),
        (Meaning::Pair(function), _) => {
            Instruction::Pair { function, is_move: name == "v_pk_mov_b32" }
        }
        (Meaning::Mixed(function), _) => {
            Instruction::Mixed { function, writes_high: name.contains("mixhi") }
        }
        (Meaning::Access(access), Format::Smem) => {
            Instruction::ScalarLoad(ScalarLoad::decode(chip, access, words))
        }
        (Meaning::Access(access), Format::Buffer) => {
            Instruction::Buffer(Buffer::decode(chip, access, words)?)
        }
        (Meaning::Access(access), _) => {
            Instruction::Flat(Flat::decode(chip, format, access, words)?)
        }
        (Meaning::Lds(operation), _) => Instruction::Lds(operation),
    })
}

fn scalar_sources(format: Format, name: &str, word: u32, function: &Function) -> [Source; 3] {
    let [first, second] = [0, 8].map(|low| bits(word, low, 8));
    let old = bits(word, 16, 7);
    let third = if function.sources.get(2) == Some(&Kind::Flag) { SCC } else { old };
    match format {
        Format::Sopk => {
            [Source::Operand(old), Source::Constant(bits(word, 0, 16)), Source::Operand(third)]
        }
        Format::Sop1 => [first, old, third].map(Source::Operand),
        _ => operands::with_constant(name, [first, second, third]).map(Source::Operand),
    }
}

impl Instruction {
    pub fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<(), Fault> {
        match self {
            Self::Scalar(function, sources) => scalar::run(wave, function, *sources),
            Self::ScalarCompare(comparison) => comparison.run_scalar(wave),
            Self::SaveExec(function) => scalar::save_exec(wave, function),
            Self::Control(control) => control(wave, memory.bus),
            Self::Vector(function, operands) => vector::run(wave, function, operands),
            Self::Uniform(function, operands) => vector::run_uniform(wave, function, operands),
            Self::Dual(halves) => vector::run_dual(wave, halves),
            Self::Compare(comparison, operands) => comparison.run(wave, operands),
            Self::Move(action, operands) => {
                wave.require(!wave.is_indexing)?;
                action(wave, operands)
            }
            Self::Pair { function, is_move } => packed::run_pair(wave, function, *is_move),
            Self::Mixed { function, writes_high } => {
                packed::run_mixed(wave, function, *writes_high)
            }
            Self::ScalarLoad(load) => load.run(wave, memory.bus),
            Self::Flat(flat) => flat.run(wave, memory),
            Self::Buffer(buffer) => buffer.run(wave, memory),
            Self::Lds(operation) => lds::run(wave, memory, *operation),
        }
    }
}

/// LLVM's name for an instruction, if the interpreter has it. It has no suffix such as `_e32`, and
/// is `first :: second` for VOPD.
pub fn mnemonic(chip: Chip, words: Words) -> Option<String> {
    decode(chip, words)?;
    Some(match identify(chip, words[0])? {
        (Format::Vopd, _, first) => {
            format!("{} :: {}", first.name, second_of_dual(chip, words[0])?.name)
        }
        (.., opcode) => opcode.name.into(),
    })
}
