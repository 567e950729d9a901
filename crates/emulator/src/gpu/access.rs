//! One lane's load, store or atomic, in any address space.

use super::bus::{Bus, little_endian};
use super::float_ops::{max, min};
use super::integer_ops::extract;
use super::table::Kind;
use super::wave::Wave;
use super::{Fault, LDS_APERTURE, SCRATCH_APERTURE};

/// The memory outside a wave.
pub struct Memory<'a, 'host> {
    pub bus: &'a mut Bus<'host>,
    pub lds: &'a mut [u8],
}

#[derive(Clone, Copy)]
pub enum Place {
    Global(u64),
    Lds(u32),
    Private(u32),
    /// Outside a buffer's range: it reads as zeros, and drops what is written.
    Nowhere,
}

impl Place {
    pub fn flat(address: u64) -> Self {
        match address >> 32 << 32 {
            LDS_APERTURE => Self::Lds(address as u32),
            SCRATCH_APERTURE => Self::Private(address as u32),
            _ => Self::Global(address),
        }
    }
}

/// Sizes are in bytes.
#[derive(Clone, Copy)]
pub enum Access {
    Load(usize),
    LoadSigned(usize),
    /// Into one half of a register.
    LoadHalf {
        size: usize,
        is_signed: bool,
        is_high: bool,
    },
    Store(usize),
    /// From the high half of a register.
    StoreHigh(usize),
    Atomic(usize, Update),
}

impl Access {
    pub fn size(self) -> usize {
        match self {
            Self::Load(size)
            | Self::LoadSigned(size)
            | Self::LoadHalf { size, .. }
            | Self::Store(size)
            | Self::StoreHigh(size)
            | Self::Atomic(size, _) => size,
        }
    }
}

pub const fn load_half(size: usize, is_signed: bool, is_high: bool) -> Access {
    Access::LoadHalf { size, is_signed, is_high }
}

#[derive(Clone, Copy)]
pub enum Update {
    Swap,
    CompareSwap,
    Add,
    Subtract,
    SignedMin,
    UnsignedMin,
    SignedMax,
    UnsignedMax,
    And,
    Or,
    Xor,
    Increment,
    Decrement,
    FloatAdd,
    FloatMin,
    FloatMax,
}

impl Update {
    fn apply(self, size: usize, old: u64, data: u64, expected: u64) -> u64 {
        let width = 8 * size as u32;
        let signed = |&value: &u64| (value << (64 - width)) as i64;
        let float = Kind::Float(width);
        match self {
            Self::Swap => data,
            Self::CompareSwap if old == expected => data,
            Self::CompareSwap => old,
            Self::Add => old.wrapping_add(data),
            Self::Subtract => old.wrapping_sub(data),
            Self::SignedMin => std::cmp::min_by_key(old, data, signed),
            Self::UnsignedMin => old.min(data),
            Self::SignedMax => std::cmp::max_by_key(old, data, signed),
            Self::UnsignedMax => old.max(data),
            Self::And => old & data,
            Self::Or => old | data,
            Self::Xor => old ^ data,
            Self::Increment if old >= data => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > data => data,
            Self::Decrement => old - 1,
            Self::FloatAdd => float.narrow(float.widen(old) + float.widen(data)),
            Self::FloatMin => float.narrow(min(float.widen(old), float.widen(data))),
            Self::FloatMax => float.narrow(max(float.widen(old), float.widen(data))),
        }
    }
}

/// The VGPRs of an access.
#[derive(Clone, Copy)]
pub struct Registers {
    pub data: u32,
    /// What a compare-and-swap expects, if it does not follow `data`.
    pub expected: Option<u32>,
    pub destination: u32,
    /// Whether an atomic returns the old value.
    pub returns: bool,
}

/// Where the bytes of an access are.
enum Target<'a, 'host> {
    Bus(&'a mut Bus<'host>, u64),
    Chip(&'a mut [u8]),
    Nowhere,
}

impl<'host> Memory<'_, 'host> {
    /// Hardware ignores an access past the end of LDS or private memory. A fault shows the bug.
    fn target<'a>(
        &'a mut self,
        wave: &'a mut Wave,
        lane: usize,
        place: Place,
        size: usize,
    ) -> Result<Target<'a, 'host>, Fault> {
        let (segment, aperture, offset) = match place {
            Place::Global(address) => return Ok(Target::Bus(self.bus, address)),
            Place::Nowhere => return Ok(Target::Nowhere),
            Place::Lds(offset) => (&mut *self.lds, LDS_APERTURE, offset),
            Place::Private(offset) => {
                let each = wave.private.len() / wave.lanes;
                (&mut wave.private[lane * each..][..each], SCRATCH_APERTURE, offset)
            }
        };
        let bytes = segment.get_mut(offset as usize..offset as usize + size);
        bytes.map(Target::Chip).ok_or(Fault::Aperture { address: aperture + u64::from(offset) })
    }

    pub fn access(
        &mut self,
        wave: &mut Wave,
        lane: usize,
        place: Place,
        access: Access,
        registers: Registers,
    ) -> Result<(), Fault> {
        let Registers { data, destination, .. } = registers;
        let mut bytes = [0; 16];
        match access {
            Access::Load(size) => {
                self.target(wave, lane, place, size)?.read(&mut bytes[..size])?;
                for (number, word) in (destination..).zip(&bytes.as_chunks().0[..size.div_ceil(4)])
                {
                    wave.set_vgpr(number, lane, u32::from_le_bytes(*word));
                }
            }
            Access::LoadSigned(size) => {
                let value = self.target(wave, lane, place, size)?.extended(size, true)?;
                wave.set_vgpr(destination, lane, value);
            }
            Access::LoadHalf { size, is_signed, is_high } => {
                let value = self.target(wave, lane, place, size)?.extended(size, is_signed)?;
                let shift = 16 * u32::from(is_high);
                let kept = wave.vgpr(destination, lane) & !(0xffff << shift);
                wave.set_vgpr(destination, lane, kept | (value & 0xffff) << shift);
            }
            Access::Store(size) => {
                for (number, word) in (data..).zip(&mut bytes.as_chunks_mut().0[..size.div_ceil(4)])
                {
                    *word = wave.vgpr(number, lane).to_le_bytes();
                }
                self.target(wave, lane, place, size)?.write(&bytes[..size])?;
            }
            Access::StoreHigh(size) => {
                let word = wave.vgpr(data, lane).to_le_bytes();
                self.target(wave, lane, place, size)?.write(&word[2..][..size])?;
            }
            Access::Atomic(size, update) => {
                let expected = registers.expected.unwrap_or(data + size as u32 / 4);
                let [data, expected] =
                    [data, expected].map(|at| wave.lane_value(at, lane, size == 8));
                let change = |old| update.apply(size, old, data, expected);
                let old = self.target(wave, lane, place, size)?.update(size, change)?;
                if registers.returns {
                    wave.set_lane_value(destination, lane, size == 8, old);
                }
            }
        }
        Ok(())
    }
}

impl Target<'_, '_> {
    fn read(self, bytes: &mut [u8]) -> Result<(), Fault> {
        match self {
            Self::Bus(bus, address) => return bus.read(address, bytes),
            Self::Chip(source) => bytes.copy_from_slice(source),
            Self::Nowhere => bytes.fill(0),
        }
        Ok(())
    }

    fn extended(self, size: usize, is_signed: bool) -> Result<u32, Fault> {
        let mut bytes = [0; 4];
        self.read(&mut bytes[..size])?;
        Ok(extract(u32::from_le_bytes(bytes).into(), 0, 8 * size as u32, is_signed) as u32)
    }

    fn write(self, bytes: &[u8]) -> Result<(), Fault> {
        match self {
            Self::Bus(bus, address) => return bus.write(address, bytes),
            Self::Chip(destination) => destination.copy_from_slice(bytes),
            Self::Nowhere => {}
        }
        Ok(())
    }

    fn update(self, size: usize, change: impl Fn(u64) -> u64) -> Result<u64, Fault> {
        match self {
            Self::Bus(bus, address) => bus.update(address, size, change),
            Self::Chip(bytes) => {
                let old = little_endian(bytes);
                bytes.copy_from_slice(&change(old).to_le_bytes()[..size]);
                Ok(old)
            }
            Self::Nowhere => Ok(0),
        }
    }
}
