//! How buffer instructions address memory: through a resource in four SGPRs.

use super::access::{Access, Memory, Place, Registers};
use super::format::Words;
use super::memory::data_file;
use super::table::{Kind, bit, bits};
use super::wave::{Wave, join, lanes_of};
use super::{Chip, Fault};

/// The resource of private memory: base 0, swizzled by lane.
pub const PRIVATE_RESOURCE: [u32; 4] = [0, 1 << 31, u32::MAX, 1 << 23];

#[derive(Clone, Copy)]
pub struct Buffer {
    access: Access,
    registers: Registers,
    resource: u32,
    index_vgpr: Option<u32>,
    offset_vgpr: Option<u32>,
    /// An operand that moves the address, but takes no part in the range check.
    scalar_offset: u32,
    offset: u32,
}

impl Buffer {
    pub fn decode(chip: Chip, access: Access, [word, extra, last]: Words) -> Option<Self> {
        let generation = chip.generation();
        // Loads into LDS are unsupported, and so is the status of a fetch (TFE).
        let (has_offset, has_index, is_unsupported) = match generation {
            9 | 10 => (bit(word, 12), bit(word, 13), bit(word, 16)),
            11 => (bit(extra, 22), bit(extra, 23), bit(extra, 21)),
            _ => (bit(extra, 30), bit(extra, 31), bit(word, 22)),
        };
        let file =
            data_file(chip, generation <= 10 && bit(extra, 23)).filter(|_| !is_unsupported)?;
        let (vgpr, data, returns) = match generation {
            12 => (bits(last, 0, 8), bits(extra, 0, 8), bit(extra, 20)),
            _ => (bits(extra, 0, 8), file + bits(extra, 8, 8), bit(word, 14)),
        };
        let (resource, scalar_offset, offset) = match generation {
            12 => (bits(extra, 9, 7), bits(word, 0, 7), last >> 8),
            _ => (4 * bits(extra, 16, 5), bits(extra, 24, 8), bits(word, 0, 12)),
        };
        Some(Self {
            access,
            registers: Registers { data, expected: None, destination: data, returns },
            resource,
            index_vgpr: has_index.then_some(vgpr),
            offset_vgpr: has_offset.then_some(vgpr + u32::from(has_index)),
            scalar_offset,
            offset,
        })
    }

    pub fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<(), Fault> {
        let words = [0, 1, 2, 3].map(|index| wave.sgpr(self.resource + index));
        let scalar_offset = wave.scalar(self.scalar_offset, Kind::Unsigned(32))?;
        if words[1..] == PRIVATE_RESOURCE[1..] {
            return self.run_private(wave, memory, words[0].wrapping_add(scalar_offset as u32));
        }
        let resource = Resource::parse(wave.chip, words, self.index_vgpr.is_some())
            .ok_or_else(|| wave.unsupported())?;
        for lane in lanes_of(wave.exec()) {
            let index = self.index_vgpr.map_or(0, |vgpr| wave.vgpr(vgpr, lane).into());
            let start = u64::from(self.lane_offset(wave, lane));
            let record = resource.base + scalar_offset + index * resource.stride;
            for (offset, access, registers) in self.parts(start) {
                let place = match resource.holds(wave.chip, index, offset, access.size() as u64) {
                    true => Place::Global(record + offset),
                    false => Place::Nowhere,
                };
                memory.access(wave, lane, place, access, registers)?;
            }
        }
        Ok(())
    }

    fn run_private(&self, wave: &mut Wave, memory: &mut Memory, base: u32) -> Result<(), Fault> {
        wave.require(self.index_vgpr.is_none())?;
        // The base counts the bytes of all lanes together.
        let base = base / wave.lanes as u32;
        for lane in lanes_of(wave.exec()) {
            let place = Place::Private(base.wrapping_add(self.lane_offset(wave, lane)));
            memory.access(wave, lane, place, self.access, self.registers)?;
        }
        Ok(())
    }

    fn lane_offset(&self, wave: &Wave, lane: usize) -> u32 {
        self.offset_vgpr.map_or(0, |vgpr| wave.vgpr(vgpr, lane)).wrapping_add(self.offset)
    }

    /// Each dword of a wide load or store has its own range check. An atomic has one.
    fn parts(&self, start: u64) -> impl Iterator<Item = (u64, Access, Registers)> {
        let (access, count) = match self.access {
            Access::Load(size @ 8..) => (Access::Load(4), size / 4),
            Access::Store(size @ 8..) => (Access::Store(4), size / 4),
            whole => (whole, 1),
        };
        (0..count as u32).map(move |part| {
            let data = self.registers.data + part;
            let registers = Registers { data, destination: data, ..self.registers };
            (start + 4 * u64::from(part), access, registers)
        })
    }
}

struct Resource {
    base: u64,
    stride: u64,
    records: u64,
    check: RangeCheck,
}

/// In the order of the OOB_SELECT field.
#[derive(Clone, Copy)]
enum RangeCheck {
    IndexAndOffset,
    Index,
    NotEmpty,
    Offset,
}

impl Resource {
    /// `None` unless it is a plain array in global memory.
    fn parse(chip: Chip, [low, high, records, flags]: [u32; 4], has_index: bool) -> Option<Self> {
        use RangeCheck::*;
        let stride = bits(high, 16, 14).into();
        let (format, check) = match chip.generation() {
            9 => (bits(flags, 15, 4), if has_index && stride != 0 { Index } else { Offset }),
            _ => {
                let checks = [IndexAndOffset, Index, NotEmpty, Offset];
                (bits(flags, 12, 7), checks[bits(flags, 28, 2) as usize])
            }
        };
        let is_swizzled = high >> 30 != 0;
        let adds_lane = bit(flags, 23);
        let scales_stride = chip.generation() >= 12 && bits(flags, 18, 2) != 0;
        let is_image = flags >> 30 != 0;
        let is_plain = !(is_swizzled || adds_lane || scales_stride || is_image) && format != 0;
        let base = join(low, bits(high, 0, 16));
        is_plain.then_some(Self { base, stride, records: records.into(), check })
    }

    fn holds(&self, chip: Chip, index: u64, offset: u64, size: u64) -> bool {
        // Before gfx11, only the first byte has to be in range.
        let end = offset + if chip.generation() >= 11 { size } else { 1 };
        match self.check {
            RangeCheck::IndexAndOffset => index < self.records && end <= self.stride,
            RangeCheck::Index => index < self.records,
            RangeCheck::NotEmpty => self.records != 0,
            RangeCheck::Offset => end <= self.records,
        }
    }
}
