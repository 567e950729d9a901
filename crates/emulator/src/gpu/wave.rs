//! A wave's registers, and the values of operands.

use std::f64::consts::TAU;

use super::format::Words;
use super::table::{Kind, bits};
use super::{Chip, Fault, LDS_APERTURE, SCRATCH_APERTURE};

/// The most that a wave has.
pub const LANES: usize = 64;
/// What registers and memory hold until they are written, so that nothing works by luck.
pub const POISON: u8 = 0xcd;
const POISON_WORD: u32 = u32::from_le_bytes([POISON; 4]);

// Operand numbers.
const FLAT_SCRATCH: u32 = 102;
pub const VCC: u32 = 106;
pub const FIRST_TTMP: u32 = 108;
pub const EXEC: u32 = 126;
pub const SCC: u32 = 253;
pub const LITERAL: u32 = 255;
pub const FIRST_VGPR: u32 = 256;

/// Where the accumulation registers start in `Wave::vgprs`.
pub const FIRST_AGPR: u32 = 256;
/// Room for a run of registers that starts at the last one.
const OVERHANG: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    Sleeping,
    AtBarrier,
    Ended,
}

pub struct Wave {
    pub chip: Chip,
    /// 32 or 64.
    pub lanes: usize,
    pub state: State,
    /// How many barriers it has reached.
    pub arrivals: u64,
    /// The address and words of the instruction that is running.
    pub address: u64,
    pub words: Words,
    /// Its last word.
    pub literal: u32,
    /// The address of the instruction after it.
    pub pc: u64,
    pub scc: bool,
    /// The MODE register: rounding in bits 0 to 3, denormals in bits 4 to 7.
    pub mode: u32,
    /// Whether M0 is added to VGPR numbers.
    pub is_indexing: bool,
    /// FLAT_SCRATCH on gfx10, where it is a hardware register.
    pub flat_scratch_halves: [u32; 2],
    pub sgprs: [u32; 128 + OVERHANG],
    pub vgprs: Vec<[u32; LANES]>,
    /// Each lane's private segment, one after the other.
    pub private: Vec<u8>,
}

impl Wave {
    pub fn new(chip: Chip, lanes: usize, pc: u64, mode: u32, private_size: usize) -> Self {
        let vgprs = if chip.has_accumulators() { 512 } else { 256 };
        let mut sgprs = [POISON_WORD; _];
        sgprs[chip.null() as usize] = 0;
        Self {
            chip,
            lanes,
            state: State::Running,
            arrivals: 0,
            address: pc,
            words: [0; _],
            literal: 0,
            pc,
            scc: false,
            mode,
            is_indexing: false,
            flat_scratch_halves: [POISON_WORD; 2],
            sgprs,
            vgprs: vec![[POISON_WORD; LANES]; vgprs + OVERHANG],
            private: vec![POISON; private_size * lanes],
        }
    }

    pub fn unsupported(&self) -> Fault {
        Fault::UnknownInstruction { address: self.address, words: self.words }
    }

    /// Stops at an encoding whose effect the interpreter does not model.
    pub fn require(&self, is_supported: bool) -> Result<(), Fault> {
        if is_supported { Ok(()) } else { Err(self.unsupported()) }
    }

    pub fn sgpr(&self, number: u32) -> u32 {
        self.sgprs[number as usize]
    }

    pub fn pair(&self, number: u32) -> u64 {
        if number == self.chip.null() { 0 } else { join(self.sgpr(number), self.sgpr(number + 1)) }
    }

    pub fn set_sgpr(&mut self, number: u32, value: u32) {
        if number != self.chip.null() {
            self.sgprs[number as usize] = value;
        }
    }

    pub fn set_pair(&mut self, number: u32, value: u64) {
        if number != self.chip.null() {
            self.set_sgpr(number, value as u32);
            self.set_sgpr(number + 1, (value >> 32) as u32);
        }
    }

    pub fn set_scalar(&mut self, number: u32, kind: Kind, value: u64) {
        match kind.width() {
            64 => self.set_pair(number, value),
            _ => self.set_sgpr(number, value as u32),
        }
    }

    /// A bit for each lane takes one SGPR or two.
    fn mask_kind(&self) -> Kind {
        Kind::Unsigned(self.lanes as u32)
    }

    pub fn mask(&self, number: u32) -> u64 {
        self.pair(number) & u64::MAX >> (LANES - self.lanes)
    }

    pub fn set_mask(&mut self, number: u32, mask: u64) {
        self.set_scalar(number, self.mask_kind(), mask);
    }

    pub fn m0(&self) -> u32 {
        self.sgpr(self.chip.m0())
    }

    pub fn flat_scratch(&self) -> u64 {
        let [low, high] = self.flat_scratch_halves;
        match self.chip.generation() {
            _ if self.chip.sets_flat_scratch() => 0,
            9 => self.pair(FLAT_SCRATCH),
            _ => join(low, high),
        }
    }

    pub fn rounds_to_nearest(&self) -> bool {
        bits(self.mode, 0, 4) == 0
    }

    pub fn vgpr(&self, number: u32, lane: usize) -> u32 {
        self.vgprs[number as usize][lane]
    }

    pub fn set_vgpr(&mut self, number: u32, lane: usize, value: u32) {
        self.vgprs[number as usize][lane] = value;
    }

    /// One register, or two if `is_wide`.
    pub fn lane_value(&self, number: u32, lane: usize, is_wide: bool) -> u64 {
        join(self.vgpr(number, lane), if is_wide { self.vgpr(number + 1, lane) } else { 0 })
    }

    pub fn set_lane_value(&mut self, number: u32, lane: usize, is_wide: bool, value: u64) {
        self.set_vgpr(number, lane, value as u32);
        if is_wide {
            self.set_vgpr(number + 1, lane, (value >> 32) as u32);
        }
    }

    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    /// The value of an operand that is the same in every lane.
    pub fn scalar(&self, operand: u32, kind: Kind) -> Result<u64, Fault> {
        let literal = self.literal;
        let value = match operand {
            0..128 => self.pair(operand),
            128..=192 => u64::from(operand - 128),
            193..=208 => (192 - i64::from(operand)) as u64,
            235 => LDS_APERTURE,
            236 => LDS_APERTURE | u64::from(u32::MAX),
            237 => SCRATCH_APERTURE,
            238 => SCRATCH_APERTURE | u64::from(u32::MAX),
            240..=248 => float_constant(operand - 240, kind),
            251 => (self.mask(VCC) == 0).into(),
            252 => (self.exec() == 0).into(),
            SCC => self.scc.into(),
            LITERAL if kind == Kind::Float(64) => join(0, literal),
            LITERAL if kind == Kind::Signed(64) => literal as i32 as u64,
            LITERAL => literal.into(),
            _ => return Err(self.unsupported()),
        };
        Ok(if kind.width() == 64 { value } else { value & u64::from(u32::MAX) })
    }

    /// The value of any operand in every lane.
    pub fn source(&self, operand: u32, kind: Kind) -> Result<[u64; LANES], Fault> {
        if kind == Kind::Flag {
            let mask = self.scalar(operand, self.mask_kind())?;
            return Ok(std::array::from_fn(|lane| mask >> lane & 1));
        }
        let Some(number) = operand.checked_sub(FIRST_VGPR) else {
            return Ok([self.scalar(operand, kind)?; LANES]);
        };
        let [low, high] = [number, number + 1].map(|number| &self.vgprs[number as usize]);
        Ok(match kind.width() {
            64 => std::array::from_fn(|lane| join(low[lane], high[lane])),
            _ => low.map(u64::from),
        })
    }
}

fn float_constant(index: u32, kind: Kind) -> u64 {
    /// The chip's 1/2π is rounded down in 64 bits.
    const INVERSE_TAU: f64 = (1.0 / TAU).next_down();
    let value = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, INVERSE_TAU][index as usize];
    let width = if kind.is_float() { kind.width() } else { kind.width().max(32) };
    Kind::Float(width).narrow(value)
}

pub fn join(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// The lanes whose bits are set, lowest first.
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
