//! From an instruction's words to its row in an opcode table.

use super::access::{Access, Memory};
use super::compare::Comparison;
use super::control::{self, Control};
use super::memory::{self, Segment};
use super::operands::{ADD_LITERAL, DPP, MULTIPLY_BY_LITERAL, Operands, SDWA, VOP1, VOP2};
use super::scalar::{self, Source};
use super::table::{Function, Row, bits, find};
use super::wave::{LITERAL, Wave};
use super::{Chip, Fault, float_ops, integer_ops, lanes, lds, packed, vector};

#[derive(Clone, Copy)]
pub enum Instruction {
    Scalar(&'static Row<Function>, [Source; 2]),
    SaveExec(&'static Row<Function>),
    Control(&'static Row<Control>),
    Vector(&'static Row<Function>, Operands),
    Compare(Comparison, Operands),
    Move(&'static Row<lanes::Move>, Operands),
    Pair(&'static Row<Function>),
    Mixed(&'static Row<Function>),
    Flat(&'static Row<Access>, Segment),
    Buffer(&'static Row<Access>),
    Lds(&'static Row<lds::Operation>),
}

/// The instruction formats. Vector opcodes are all numbered as in VOP3.
#[derive(Clone, Copy)]
enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    ShortVector,
    LongVector,
    Ds,
    Flat,
    Mubuf,
}

/// The format and the opcode.
fn classify(word: u32) -> Option<(Format, u32)> {
    Some(match word >> 23 {
        0x000..0x0f8 => (Format::ShortVector, VOP2 + bits(word, 25, 6)),
        0x0f8..0x0fc => (Format::ShortVector, bits(word, 17, 8)),
        0x0fc..0x100 if bits(word, 9, 8) < 0x80 => (Format::ShortVector, VOP1 + bits(word, 9, 8)),
        0x100..0x160 => (Format::Sop2, bits(word, 23, 7)),
        0x160..0x17d => (Format::Sopk, bits(word, 23, 5)),
        0x17d => (Format::Sop1, bits(word, 8, 8)),
        0x17e => (Format::Sopc, bits(word, 16, 7)),
        0x17f => (Format::Sopp, bits(word, 16, 7)),
        0x180..0x188 => (Format::Smem, bits(word, 18, 8)),
        0x1a0..0x1a8 => (Format::LongVector, bits(word, 16, 10)),
        0x1b0..0x1b8 => (Format::Ds, bits(word, 17, 8)),
        0x1b8..0x1c0 => (Format::Flat, bits(word, 18, 7)),
        0x1c0..0x1c8 => (Format::Mubuf, bits(word, 18, 7)),
        _ => return None,
    })
}

/// Whether the instruction that starts with `word` has a second one.
pub fn is_long(word: u32) -> bool {
    let is_literal = |low| bits(word, low, 8) == LITERAL;
    match classify(word) {
        None | Some((Format::Sopp, _)) => false,
        Some((Format::Sop1, _)) => is_literal(0),
        Some((Format::Sop2 | Format::Sopc, _)) => is_literal(0) || is_literal(8),
        Some((Format::Sopk, code)) => code == control::SETREG_IMM32,
        Some((Format::ShortVector, MULTIPLY_BY_LITERAL | ADD_LITERAL)) => true,
        Some((Format::ShortVector, _)) => matches!(bits(word, 0, 9), SDWA | DPP | LITERAL),
        Some(_) => true,
    }
}

pub fn decode(chip: Chip, words: [u32; 2]) -> Option<Instruction> {
    let word = words[0];
    let (format, code) = classify(word)?;
    let control = |table| find(table, chip, code).map(Instruction::Control);
    let scalar = |table, sources| Some(Instruction::Scalar(find(table, chip, code)?, sources));
    let [first, second] = [0, 8].map(|low| Source::Operand(bits(word, low, 8)));
    let old = Source::Operand(bits(word, 16, 7));
    match format {
        Format::Sop1 => scalar(scalar::SOP1, [first, old])
            .or_else(|| find(scalar::SAVE_EXEC, chip, code).map(Instruction::SaveExec))
            .or_else(|| control(control::SOP1)),
        Format::Sop2 => scalar(scalar::SOP2, [first, second]),
        Format::Sopc => scalar(scalar::SOPC, [first, second]).or_else(|| control(control::SOPC)),
        Format::Sopk => scalar(scalar::SOPK, [old, Source::Constant(bits(word, 0, 16))])
            .or_else(|| control(control::SOPK)),
        Format::Sopp => control(control::SOPP),
        Format::Smem => control(memory::SCALAR),
        Format::ShortVector => decode_vector(chip, code, words, true),
        Format::LongVector => decode_vector(chip, code, words, false),
        Format::Ds => find(lds::TABLE, chip, code).map(Instruction::Lds),
        Format::Flat => {
            let segments = [Segment::Flat, Segment::Scratch, Segment::Global];
            let segment = *segments.get(bits(word, 14, 2) as usize)?;
            let row = find(memory::VECTOR, chip, code)?;
            let exists = segment != Segment::Scratch || !matches!(row.action, Access::Atomic(..));
            exists.then_some(Instruction::Flat(row, segment))
        }
        Format::Mubuf => control(memory::CACHE)
            .or_else(|| find(memory::VECTOR, chip, code).map(Instruction::Buffer)),
    }
}

fn decode_vector(chip: Chip, code: u32, words: [u32; 2], is_short: bool) -> Option<Instruction> {
    let function = |table| find(table, chip, code);
    if let Some(row) = function(integer_ops::TABLE).or_else(|| function(float_ops::TABLE)) {
        let operands = match is_short {
            true => Operands::short(code, words, row.action.sources),
            false => Operands::long_for(code, words, &row.action)?,
        };
        return Some(match function(integer_ops::SATURATING).filter(|_| operands.clamp) {
            Some(row) => Instruction::Vector(row, Operands { clamp: false, ..operands }),
            None => Instruction::Vector(row, operands),
        });
    }
    let operands = if is_short { Operands::short(code, words, &[]) } else { Operands::long(words) };
    if let Some(comparison) = Comparison::decode(code) {
        let has_op_sel = !is_short && bits(words[0], 11, 4) != 0;
        return (!has_op_sel).then_some(Instruction::Compare(comparison, operands));
    }
    if let Some(row) = find(lanes::TABLE, chip, code) {
        return (!operands.has_modifiers()).then_some(Instruction::Move(row, operands));
    }
    (function(packed::PAIRS).map(Instruction::Pair))
        .or_else(|| function(packed::MIXED).map(Instruction::Mixed))
}

impl Instruction {
    pub fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<(), Fault> {
        match self {
            Self::Scalar(row, sources) => scalar::run(wave, &row.action, *sources),
            Self::SaveExec(row) => scalar::save_exec(wave, &row.action),
            Self::Control(row) => (row.action)(wave, memory.bus),
            Self::Vector(row, operands) => vector::run(wave, &row.action, operands),
            Self::Compare(comparison, operands) => comparison.run(wave, operands),
            Self::Move(row, operands) => {
                wave.require(!wave.is_indexing)?;
                (row.action)(wave, operands)
            }
            Self::Pair(row) => packed::run_pair(wave, row),
            Self::Mixed(row) => packed::run_mixed(wave, row),
            Self::Flat(row, segment) => memory::run_flat(wave, memory, *segment, row.action),
            Self::Buffer(row) => memory::run_buffer(wave, memory, row.action),
            Self::Lds(row) => lds::run(wave, memory, row.action),
        }
    }
}

/// LLVM's name for an instruction, without a suffix such as `_e32`, if the interpreter has it.
pub fn mnemonic(chip: Chip, words: [u32; 2]) -> Option<String> {
    use Instruction::*;
    Some(match decode(chip, words)? {
        Scalar(row, _) | SaveExec(row) | Vector(row, _) | Pair(row) | Mixed(row) => row.name.into(),
        Control(row) => row.name.into(),
        Compare(comparison, _) => comparison.name(),
        Move(row, _) => row.name.into(),
        Flat(row, Segment::Flat) => format!("flat_{}", row.name),
        Flat(row, Segment::Scratch) => format!("scratch_{}", row.name),
        Flat(row, Segment::Global) => format!("global_{}", row.name),
        Buffer(row) => format!("buffer_{}", row.name),
        Lds(row) => row.name.into(),
    })
}
