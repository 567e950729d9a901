//! Loads into SGPRs.

use super::access::Access::{self, Load, LoadSigned};
use super::bus::Bus;
use super::format::{Words, signed};
use super::table::{Row, bit, bits, row};
use super::wave::Wave;
use super::{Chip, Fault};

pub static TABLE: &[Row<Access>] = &[
    row("s_load_u8", Load(1)),
    row("s_load_i8", LoadSigned(1)),
    row("s_load_u16", Load(2)),
    row("s_load_i16", LoadSigned(2)),
    row("s_load_dword | s_load_b32", Load(4)),
    row("s_load_dwordx2 | s_load_b64", Load(8)),
    row("s_load_b96", Load(12)),
    row("s_load_dwordx4 | s_load_b128", Load(16)),
    row("s_load_dwordx8 | s_load_b256", Load(32)),
    row("s_load_dwordx16 | s_load_b512", Load(64)),
];

#[derive(Clone, Copy)]
pub struct ScalarLoad {
    access: Access,
    destination: u32,
    base: u32,
    offset_sgpr: u32,
    offset: i32,
}

impl ScalarLoad {
    pub fn decode(chip: Chip, access: Access, [word, extra, _]: Words) -> Self {
        let has_constant = bit(word, 17);
        let (offset_sgpr, offset) = match chip.generation() {
            9 if bit(word, 14) => {
                (bits(extra, 25, 7), if has_constant { signed(extra, 21) } else { 0 })
            }
            9 if has_constant => (chip.null(), signed(extra, 21)),
            9 => (bits(extra, 0, 7), 0),
            10 | 11 => (bits(extra, 25, 7), signed(extra, 21)),
            _ => (bits(extra, 25, 7), signed(extra, 24)),
        };
        let (destination, base) = (bits(word, 6, 7), 2 * bits(word, 0, 6));
        Self { access, destination, base, offset_sgpr, offset }
    }

    pub fn run(&self, wave: &mut Wave, bus: &mut Bus) -> Result<(), Fault> {
        let size = self.access.size();
        let offset = i64::from(self.offset) + i64::from(wave.sgpr(self.offset_sgpr));
        let alignment = size.min(4) as u64;
        let address = wave.pair(self.base).wrapping_add_signed(offset) & !(alignment - 1);
        let mut words = [[0; 4]; 16];
        bus.read(address, &mut words.as_flattened_mut()[..size])?;
        for (number, word) in (self.destination..).zip(&words[..size.div_ceil(4)]) {
            let value = match (self.access, u32::from_le_bytes(*word)) {
                (LoadSigned(_), value) => signed(value, 8 * size as u32) as u32,
                (_, value) => value,
            };
            wave.set_sgpr(number, value);
        }
        Ok(())
    }
}
