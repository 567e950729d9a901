//! Comparisons of vectors and of scalar floats. Their names are regular, so they are parsed
//! rather than listed.

use std::cmp::Ordering;

use super::Fault;
use super::integer_ops::extract;
use super::operands::Operands;
use super::table::{Kind, bit, bits};
use super::vector::{SOURCE, flush_denormals, read, read_with_denormals};
use super::wave::{EXEC, Wave, lanes_of};

// A test's position is its set of outcomes.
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
    /// From a name such as `v_cmpx_lt_u32`.
    pub fn named(name: &str) -> Option<Self> {
        let ["v" | "s", verb @ ("cmp" | "cmpx"), test, kind] =
            name.split('_').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (letter, width) = kind.split_at_checked(1)?;
        let width = width.parse().ok()?;
        let (kind, tests) = match letter {
            "f" => (Kind::Float(width), &FLOAT_TESTS[..]),
            "i" => (Kind::Signed(width), &INTEGER_TESTS[..]),
            "u" => (Kind::Unsigned(width), &INTEGER_TESTS[..]),
            _ => return None,
        };
        let outcomes = match test {
            "class" => None,
            "t" => Some(0b1111),
            _ => Some(tests.iter().position(|&known| known == test)? as u32),
        };
        Some(Self { kind, outcomes, writes_exec: verb == "cmpx" })
    }

    pub fn sources(self) -> [Kind; 2] {
        let classes = Kind::Unsigned(self.kind.width().min(32));
        [self.kind, if self.outcomes.is_some() { self.kind } else { classes }]
    }

    pub fn run_scalar(self, wave: &mut Wave) -> Result<(), Fault> {
        let source = |low| wave.scalar(bits(wave.words[0], low, 8), self.kind);
        let mut values = [source(0)?, source(8)?];
        flush_denormals(wave, &mut values, self.kind, SOURCE);
        let outcomes = self.outcomes.ok_or_else(|| wave.unsupported())?;
        wave.scc = bit(outcomes, outcome(self.kind, values[0], values[1]));
        Ok(())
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
        // From gfx10, one that writes EXEC writes nothing else.
        if !self.writes_exec || wave.chip.generation() == 9 {
            wave.set_mask(operands.mask_destination, mask);
        }
        if self.writes_exec {
            wave.set_mask(EXEC, mask);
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
