//! Vector comparisons. Their opcodes are regular, so they are computed rather than listed.

use std::cmp::Ordering;

use super::Fault;
use super::integer_ops::extract;
use super::operands::Operands;
use super::table::{Kind, bit, bits};
use super::vector::{read, read_with_denormals};
use super::wave::{EXEC, Wave, lanes_of};

const INTEGER_TESTS: [&str; 8] = ["f", "lt", "eq", "le", "gt", "ne", "ge", "t"];
const FLOAT_TESTS: [&str; 16] = [
    "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt",
    "tru",
];

#[derive(Clone, Copy)]
pub struct Comparison {
    kind: Kind,
    /// A bit each for less, equal, greater and unordered. `None` tests a float's class.
    outcomes: Option<u32>,
    writes_exec: bool,
}

impl Comparison {
    pub fn decode(code: u32) -> Option<Self> {
        let width = |first: u32| 16 << ((code - first) / 0x20);
        let (kind, outcomes) = match code {
            0x10..0x16 => {
                let kind = Kind::Float([32, 64, 16][bits(code, 1, 2) as usize]);
                return Some(Self { kind, outcomes: None, writes_exec: bit(code, 0) });
            }
            0x20..0x80 => (Kind::Float(width(0x20)), bits(code, 0, 4)),
            0xa0..0x100 if bit(code, 3) => (Kind::Unsigned(width(0xa0)), bits(code, 0, 3)),
            0xa0..0x100 => (Kind::Signed(width(0xa0)), bits(code, 0, 3)),
            _ => return None,
        };
        Some(Self { kind, outcomes: Some(outcomes), writes_exec: bit(code, 4) })
    }

    pub fn name(self) -> String {
        let (letter, tests) = match self.kind {
            Kind::Float(_) => ('f', &FLOAT_TESTS[..]),
            Kind::Signed(_) => ('i', &INTEGER_TESTS[..]),
            _ => ('u', &INTEGER_TESTS[..]),
        };
        let test = self.outcomes.map_or("class", |outcomes| tests[outcomes as usize]);
        let exec = if self.writes_exec { "x" } else { "" };
        format!("v_cmp{exec}_{test}_{letter}{}", self.kind.width())
    }

    pub fn run(self, wave: &mut Wave, operands: &Operands) -> Result<(), Fault> {
        wave.require(operands.dpp.is_none() && !operands.clamp && !wave.is_indexing)?;
        let [first, second, _] = &operands.sources;
        let active = lanes_of(wave.exec());
        let mask = if let Some(outcomes) = self.outcomes {
            let (a, b) = (read(wave, first, self.kind)?, read(wave, second, self.kind)?);
            mask_of(active.filter(|&lane| bit(outcomes, outcome(self.kind, a[lane], b[lane]))))
        } else {
            let a = read_with_denormals(wave, first, self.kind)?;
            let classes = read(wave, second, Kind::Unsigned(32))?;
            mask_of(active.filter(|&lane| bit(classes[lane] as u32, class(self.kind, a[lane]))))
        };
        wave.set_pair(operands.mask_destination, mask);
        if self.writes_exec {
            wave.set_pair(EXEC, mask);
        }
        Ok(())
    }
}

fn mask_of(lanes: impl Iterator<Item = usize>) -> u64 {
    lanes.fold(0, |mask, lane| mask | 1 << lane)
}

fn outcome(kind: Kind, a: u64, b: u64) -> u32 {
    let top = |value: u64| value << (64 - kind.width());
    let order = match kind {
        Kind::Float(_) => kind.widen(a).partial_cmp(&kind.widen(b)),
        Kind::Signed(_) => Some((top(a) as i64).cmp(&(top(b) as i64))),
        _ => Some(top(a).cmp(&top(b))),
    };
    match order {
        Some(Ordering::Less) => 0,
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        None => 3,
    }
}

/// 0 and 1 are signalling and quiet NaN. 2 to 9 run from -∞ to +∞.
fn class(kind: Kind, raw: u64) -> u32 {
    let fraction_width = kind.fraction_width();
    let exponent_width = kind.width() - 1 - fraction_width;
    let value = kind.widen(raw);
    let magnitude = match extract(raw.into(), fraction_width, exponent_width, false) {
        _ if value.is_nan() => return (raw >> (fraction_width - 1) & 1) as u32,
        _ if value.is_infinite() => 3,
        _ if value == 0.0 => 0,
        0 => 1,
        _ => 2,
    };
    if value.is_sign_negative() { 5 - magnitude } else { 6 + magnitude }
}
