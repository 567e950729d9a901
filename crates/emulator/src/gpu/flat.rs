//! How flat, global and scratch instructions address memory.

use super::access::{Access, Memory, Place, Registers};
use super::format::{Format, Words, signed};
use super::memory::data_file;
use super::table::{bit, bits};
use super::wave::{Wave, lanes_of};
use super::{Chip, Fault};

/// In place of an SGPR, on gfx9. On gfx10.3 it means a scratch access with no register at all.
const OFF: u32 = 0x7f;

#[derive(Clone, Copy)]
pub struct Flat {
    format: Format,
    access: Access,
    registers: Registers,
    vgpr: u32,
    /// Only a scratch access can be without.
    has_vgpr: bool,
    sgpr: Option<u32>,
    offset: i32,
}

impl Flat {
    pub fn decode(chip: Chip, format: Format, access: Access, words: Words) -> Option<Self> {
        let [word, extra, last] = words;
        let generation = chip.generation();
        let is_scratch = format == Format::Scratch;
        let loads_to_lds =
            generation <= 10 && bit(word, 13) && !(is_scratch && chip == Chip::Gfx942);
        let file = data_file(chip, generation <= 10 && bit(extra, 23)).filter(|_| !loads_to_lds)?;
        let (vgpr, sgpr, data, destination) = match generation {
            12 => (bits(last, 0, 8), bits(word, 0, 7), bits(extra, 23, 8), bits(extra, 0, 8)),
            _ => (bits(extra, 0, 8), bits(extra, 16, 7), bits(extra, 8, 8), bits(extra, 24, 8)),
        };
        let (returns, enables_vgpr) = match chip {
            Chip::Gfx900 | Chip::Gfx90a => (bit(word, 16), sgpr == OFF),
            Chip::Gfx942 => (bit(word, 16), bit(word, 13)),
            Chip::Gfx1030 => (bit(word, 16), sgpr == chip.null()),
            Chip::Gfx1100 => (bit(word, 14), bit(extra, 23)),
            Chip::Gfx1201 => (bit(extra, 20), bit(extra, 17)),
        };
        let width = if generation == 10 { 12 } else { 13 };
        let offset = match format {
            _ if generation == 12 => signed(last >> 8, 24),
            Format::Flat => bits(word, 0, width - 1) as i32,
            _ => signed(word, width),
        };
        let (data, destination) = (file + data, file + destination);
        Some(Self {
            format,
            access,
            registers: Registers { data, expected: None, destination, returns },
            vgpr,
            has_vgpr: enables_vgpr || !is_scratch,
            sgpr: Some(sgpr).filter(|&sgpr| sgpr != OFF && sgpr != chip.null()),
            offset,
        })
    }

    pub fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<(), Fault> {
        for lane in lanes_of(wave.exec()) {
            let place = self.place(wave, lane);
            // A kernel that sets FLAT_SCRATCH itself does so from the zeros that it was given.
            if matches!(place, Place::Private(_)) && wave.flat_scratch() != 0 {
                return Err(Fault::Aperture { address: wave.flat_scratch() });
            }
            memory.access(wave, lane, place, self.access, self.registers)?;
        }
        Ok(())
    }

    fn place(&self, wave: &Wave, lane: usize) -> Place {
        let narrow = if self.has_vgpr { wave.vgpr(self.vgpr, lane) } else { 0 };
        let wide = wave.lane_value(self.vgpr, lane, true);
        let moved = |base: u64| base.wrapping_add_signed(self.offset.into());
        match (self.format, self.sgpr) {
            (Format::Global, None) => Place::Global(moved(wide)),
            (Format::Global, Some(sgpr)) => {
                Place::Global(moved(wave.pair(sgpr).wrapping_add(narrow.into())))
            }
            (Format::Scratch, sgpr) => {
                let base = sgpr.map_or(0, |sgpr| wave.sgpr(sgpr));
                Place::Private(base.wrapping_add(narrow).wrapping_add_signed(self.offset))
            }
            _ => Place::flat(moved(wide)),
        }
    }
}
