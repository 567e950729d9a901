//! LDS instructions, and the shuffles that go through the same unit.

use self::Operation::{Gather, Returning, Scatter, Single, Swizzle, Two};
use super::Fault;
use super::access::Access::{self, Atomic, Load, LoadSigned, Store, StoreHigh};
use super::access::{Memory, Place, Registers, Update, load_half};
use super::lanes::quad_source;
use super::memory::data_file;
use super::table::{Row, bit, bits, row};
use super::wave::{LANES, Wave, lanes_of};

#[derive(Clone, Copy)]
pub enum Operation {
    Single(Access),
    /// An atomic that returns the old value.
    Returning(Access),
    /// Two accesses, whose offsets count this many bytes.
    Two(Access, u32),
    Swizzle,
    Scatter,
    Gather,
}

pub static TABLE: &[Row<Operation>] = &[
    row("ds_add_u32", Single(Atomic(4, Update::Add))),
    row("ds_sub_u32", Single(Atomic(4, Update::Subtract))),
    row("ds_inc_u32", Single(Atomic(4, Update::Increment))),
    row("ds_dec_u32", Single(Atomic(4, Update::Decrement))),
    row("ds_min_i32", Single(Atomic(4, Update::SignedMin))),
    row("ds_max_i32", Single(Atomic(4, Update::SignedMax))),
    row("ds_min_u32", Single(Atomic(4, Update::UnsignedMin))),
    row("ds_max_u32", Single(Atomic(4, Update::UnsignedMax))),
    row("ds_and_b32", Single(Atomic(4, Update::And))),
    row("ds_or_b32", Single(Atomic(4, Update::Or))),
    row("ds_xor_b32", Single(Atomic(4, Update::Xor))),
    row("ds_write_b32 | ds_store_b32", Single(Store(4))),
    row("ds_write2_b32 | ds_store_2addr_b32", Two(Store(4), 4)),
    row("ds_write2st64_b32 | ds_store_2addr_stride64_b32", Two(Store(4), 256)),
    row("ds_cmpst_b32 | ds_cmpstore_b32", Single(Atomic(4, Update::CompareSwap))),
    row("ds_add_f32", Single(Atomic(4, Update::FloatAdd))),
    row("ds_write_b8 | ds_store_b8", Single(Store(1))),
    row("ds_write_b16 | ds_store_b16", Single(Store(2))),
    row("ds_add_rtn_u32", Returning(Atomic(4, Update::Add))),
    row("ds_sub_rtn_u32", Returning(Atomic(4, Update::Subtract))),
    row("ds_inc_rtn_u32", Returning(Atomic(4, Update::Increment))),
    row("ds_dec_rtn_u32", Returning(Atomic(4, Update::Decrement))),
    row("ds_min_rtn_i32", Returning(Atomic(4, Update::SignedMin))),
    row("ds_max_rtn_i32", Returning(Atomic(4, Update::SignedMax))),
    row("ds_min_rtn_u32", Returning(Atomic(4, Update::UnsignedMin))),
    row("ds_max_rtn_u32", Returning(Atomic(4, Update::UnsignedMax))),
    row("ds_and_rtn_b32", Returning(Atomic(4, Update::And))),
    row("ds_or_rtn_b32", Returning(Atomic(4, Update::Or))),
    row("ds_xor_rtn_b32", Returning(Atomic(4, Update::Xor))),
    row("ds_wrxchg_rtn_b32 | ds_storexchg_rtn_b32", Returning(Atomic(4, Update::Swap))),
    row("ds_cmpst_rtn_b32 | ds_cmpstore_rtn_b32", Returning(Atomic(4, Update::CompareSwap))),
    row("ds_add_rtn_f32", Returning(Atomic(4, Update::FloatAdd))),
    row("ds_read_b32 | ds_load_b32", Single(Load(4))),
    row("ds_read2_b32 | ds_load_2addr_b32", Two(Load(4), 4)),
    row("ds_read2st64_b32 | ds_load_2addr_stride64_b32", Two(Load(4), 256)),
    row("ds_read_i8 | ds_load_i8", Single(LoadSigned(1))),
    row("ds_read_u8 | ds_load_u8", Single(Load(1))),
    row("ds_read_i16 | ds_load_i16", Single(LoadSigned(2))),
    row("ds_read_u16 | ds_load_u16", Single(Load(2))),
    row("ds_swizzle_b32", Swizzle),
    row("ds_permute_b32", Scatter),
    row("ds_bpermute_b32", Gather),
    row("ds_add_u64", Single(Atomic(8, Update::Add))),
    row("ds_sub_u64", Single(Atomic(8, Update::Subtract))),
    row("ds_inc_u64", Single(Atomic(8, Update::Increment))),
    row("ds_dec_u64", Single(Atomic(8, Update::Decrement))),
    row("ds_min_i64", Single(Atomic(8, Update::SignedMin))),
    row("ds_max_i64", Single(Atomic(8, Update::SignedMax))),
    row("ds_min_u64", Single(Atomic(8, Update::UnsignedMin))),
    row("ds_max_u64", Single(Atomic(8, Update::UnsignedMax))),
    row("ds_and_b64", Single(Atomic(8, Update::And))),
    row("ds_or_b64", Single(Atomic(8, Update::Or))),
    row("ds_xor_b64", Single(Atomic(8, Update::Xor))),
    row("ds_write_b64 | ds_store_b64", Single(Store(8))),
    row("ds_write2_b64 | ds_store_2addr_b64", Two(Store(8), 8)),
    row("ds_write2st64_b64 | ds_store_2addr_stride64_b64", Two(Store(8), 512)),
    row("ds_cmpst_b64 | ds_cmpstore_b64", Single(Atomic(8, Update::CompareSwap))),
    row("ds_write_b8_d16_hi | ds_store_b8_d16_hi", Single(StoreHigh(1))),
    row("ds_write_b16_d16_hi | ds_store_b16_d16_hi", Single(StoreHigh(2))),
    row("ds_read_u8_d16 | ds_load_u8_d16", Single(load_half(1, false, false))),
    row("ds_read_u8_d16_hi | ds_load_u8_d16_hi", Single(load_half(1, false, true))),
    row("ds_read_i8_d16 | ds_load_i8_d16", Single(load_half(1, true, false))),
    row("ds_read_i8_d16_hi | ds_load_i8_d16_hi", Single(load_half(1, true, true))),
    row("ds_read_u16_d16 | ds_load_u16_d16", Single(load_half(2, false, false))),
    row("ds_read_u16_d16_hi | ds_load_u16_d16_hi", Single(load_half(2, false, true))),
    row("ds_add_rtn_u64", Returning(Atomic(8, Update::Add))),
    row("ds_sub_rtn_u64", Returning(Atomic(8, Update::Subtract))),
    row("ds_inc_rtn_u64", Returning(Atomic(8, Update::Increment))),
    row("ds_dec_rtn_u64", Returning(Atomic(8, Update::Decrement))),
    row("ds_min_rtn_i64", Returning(Atomic(8, Update::SignedMin))),
    row("ds_max_rtn_i64", Returning(Atomic(8, Update::SignedMax))),
    row("ds_min_rtn_u64", Returning(Atomic(8, Update::UnsignedMin))),
    row("ds_max_rtn_u64", Returning(Atomic(8, Update::UnsignedMax))),
    row("ds_and_rtn_b64", Returning(Atomic(8, Update::And))),
    row("ds_or_rtn_b64", Returning(Atomic(8, Update::Or))),
    row("ds_xor_rtn_b64", Returning(Atomic(8, Update::Xor))),
    row("ds_wrxchg_rtn_b64 | ds_storexchg_rtn_b64", Returning(Atomic(8, Update::Swap))),
    row("ds_cmpst_rtn_b64 | ds_cmpstore_rtn_b64", Returning(Atomic(8, Update::CompareSwap))),
    row("ds_read_b64 | ds_load_b64", Single(Load(8))),
    row("ds_read2_b64 | ds_load_2addr_b64", Two(Load(8), 8)),
    row("ds_read2st64_b64 | ds_load_2addr_stride64_b64", Two(Load(8), 512)),
    row("ds_write_b96 | ds_store_b96", Single(Store(12))),
    row("ds_write_b128 | ds_store_b128", Single(Store(16))),
    row("ds_read_b96 | ds_load_b96", Single(Load(12))),
    row("ds_read_b128 | ds_load_b128", Single(Load(16))),
    row("ds_add_f64", Single(Atomic(8, Update::FloatAdd))),
    row("ds_add_rtn_f64", Returning(Atomic(8, Update::FloatAdd))),
];

pub fn run(wave: &mut Wave, memory: &mut Memory, operation: Operation) -> Result<(), Fault> {
    let [word, extra, _] = wave.words;
    let generation = wave.chip.generation();
    let is_global_share = bit(word, if generation == 9 { 16 } else { 17 });
    wave.require(!is_global_share)?;
    let file = data_file(wave.chip, generation == 9 && bit(word, 25));
    let file = file.ok_or_else(|| wave.unsupported())?;
    let [first, second, destination] = [8, 16, 24].map(|low| file + bits(extra, low, 8));
    // The two values of a compare-and-swap changed places in gfx11.
    let (expected, swapped_in) = if generation >= 11 { (second, first) } else { (first, second) };
    // A copy, since the first of two loads may overwrite the address.
    let addresses = wave.vgprs[bits(extra, 0, 8) as usize];
    let mut each_lane = |access, offset: u32, data, destination| {
        let returns = matches!(operation, Returning(_));
        let registers = Registers { data, expected: Some(expected), destination, returns };
        lanes_of(wave.exec()).try_for_each(|lane| {
            let place = Place::Lds(addresses[lane].wrapping_add(offset));
            memory.access(wave, lane, place, access, registers)
        })
    };
    match operation {
        Single(access) | Returning(access) => {
            let compares = matches!(access, Atomic(_, Update::CompareSwap));
            let data = if compares { swapped_in } else { first };
            each_lane(access, bits(word, 0, 16), data, destination)
        }
        Two(access, stride) => {
            let size = if matches!(access, Load(8)) { 2 } else { 1 };
            each_lane(access, bits(word, 0, 8) * stride, first, destination)?;
            each_lane(access, bits(word, 8, 8) * stride, second, destination + size)
        }
        Swizzle | Scatter | Gather => {
            let moved = shuffle(wave, operation, &addresses, &wave.vgprs[first as usize])?;
            lanes_of(wave.exec()).for_each(|lane| wave.set_vgpr(destination, lane, moved[lane]));
            Ok(())
        }
    }
}

/// A lane that gets nothing from an active lane gets 0.
fn shuffle(
    wave: &Wave,
    operation: Operation,
    addresses: &[u32; LANES],
    data: &[u32; LANES],
) -> Result<[u32; LANES], Fault> {
    let offset = bits(wave.words[0], 0, 16);
    let from = |values: &[u32; LANES], lane| values[lane] * (wave.exec() >> lane & 1) as u32;
    // On gfx10 and gfx11, the halves of a wave of 64 lanes do not reach each other.
    let reach = if matches!(wave.chip.generation(), 10 | 11) { 32 } else { wave.lanes };
    let mut moved = [0; LANES];
    for lane in lanes_of(wave.exec()) {
        let named = addresses[lane].wrapping_add(offset) as usize / 4;
        let addressed = lane / reach * reach + named % reach;
        match operation {
            Scatter => moved[addressed] = data[lane],
            Gather => moved[lane] = from(data, addressed),
            _ => {
                let source =
                    swizzle_source(offset, lane as u32).ok_or_else(|| wave.unsupported())?;
                moved[lane] = from(addresses, source as usize);
            }
        }
    }
    Ok(moved)
}

fn swizzle_source(pattern: u32, lane: u32) -> Option<u32> {
    let [and, or, xor] = [0, 5, 10].map(|low| bits(pattern, low, 5));
    match pattern >> 8 {
        0..0x80 => Some((lane & (32 | and) | or) ^ xor),
        0x80 => Some(quad_source(pattern, lane)),
        _ => None,
    }
}
