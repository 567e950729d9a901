//! LDS instructions, and the shuffles that go through the same unit.

use self::Operation::{Gather, Returning, Scatter, Single, Swizzle, Two};
use super::Chip::Gfx942;
use super::Fault;
use super::access::Access::{self, Atomic, Load, LoadSigned, Store, StoreHigh};
use super::access::{Memory, Place, Registers, Update, load_half};
use super::lanes::quad_source;
use super::memory::data_file;
use super::table::{Row, bit, bits, row, row_on};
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
    row(0, "ds_add_u32", Single(Atomic(4, Update::Add))),
    row(1, "ds_sub_u32", Single(Atomic(4, Update::Subtract))),
    row(3, "ds_inc_u32", Single(Atomic(4, Update::Increment))),
    row(4, "ds_dec_u32", Single(Atomic(4, Update::Decrement))),
    row(5, "ds_min_i32", Single(Atomic(4, Update::SignedMin))),
    row(6, "ds_max_i32", Single(Atomic(4, Update::SignedMax))),
    row(7, "ds_min_u32", Single(Atomic(4, Update::UnsignedMin))),
    row(8, "ds_max_u32", Single(Atomic(4, Update::UnsignedMax))),
    row(9, "ds_and_b32", Single(Atomic(4, Update::And))),
    row(10, "ds_or_b32", Single(Atomic(4, Update::Or))),
    row(11, "ds_xor_b32", Single(Atomic(4, Update::Xor))),
    row(13, "ds_write_b32", Single(Store(4))),
    row(14, "ds_write2_b32", Two(Store(4), 4)),
    row(15, "ds_write2st64_b32", Two(Store(4), 256)),
    row(16, "ds_cmpst_b32", Single(Atomic(4, Update::CompareSwap))),
    row(21, "ds_add_f32", Single(Atomic(4, Update::FloatAdd))),
    row(30, "ds_write_b8", Single(Store(1))),
    row(31, "ds_write_b16", Single(Store(2))),
    row(32, "ds_add_rtn_u32", Returning(Atomic(4, Update::Add))),
    row(33, "ds_sub_rtn_u32", Returning(Atomic(4, Update::Subtract))),
    row(35, "ds_inc_rtn_u32", Returning(Atomic(4, Update::Increment))),
    row(36, "ds_dec_rtn_u32", Returning(Atomic(4, Update::Decrement))),
    row(37, "ds_min_rtn_i32", Returning(Atomic(4, Update::SignedMin))),
    row(38, "ds_max_rtn_i32", Returning(Atomic(4, Update::SignedMax))),
    row(39, "ds_min_rtn_u32", Returning(Atomic(4, Update::UnsignedMin))),
    row(40, "ds_max_rtn_u32", Returning(Atomic(4, Update::UnsignedMax))),
    row(41, "ds_and_rtn_b32", Returning(Atomic(4, Update::And))),
    row(42, "ds_or_rtn_b32", Returning(Atomic(4, Update::Or))),
    row(43, "ds_xor_rtn_b32", Returning(Atomic(4, Update::Xor))),
    row(45, "ds_wrxchg_rtn_b32", Returning(Atomic(4, Update::Swap))),
    row(48, "ds_cmpst_rtn_b32", Returning(Atomic(4, Update::CompareSwap))),
    row(53, "ds_add_rtn_f32", Returning(Atomic(4, Update::FloatAdd))),
    row(54, "ds_read_b32", Single(Load(4))),
    row(55, "ds_read2_b32", Two(Load(4), 4)),
    row(56, "ds_read2st64_b32", Two(Load(4), 256)),
    row(57, "ds_read_i8", Single(LoadSigned(1))),
    row(58, "ds_read_u8", Single(Load(1))),
    row(59, "ds_read_i16", Single(LoadSigned(2))),
    row(60, "ds_read_u16", Single(Load(2))),
    row(61, "ds_swizzle_b32", Swizzle),
    row(62, "ds_permute_b32", Scatter),
    row(63, "ds_bpermute_b32", Gather),
    row(64, "ds_add_u64", Single(Atomic(8, Update::Add))),
    row(65, "ds_sub_u64", Single(Atomic(8, Update::Subtract))),
    row(67, "ds_inc_u64", Single(Atomic(8, Update::Increment))),
    row(68, "ds_dec_u64", Single(Atomic(8, Update::Decrement))),
    row(69, "ds_min_i64", Single(Atomic(8, Update::SignedMin))),
    row(70, "ds_max_i64", Single(Atomic(8, Update::SignedMax))),
    row(71, "ds_min_u64", Single(Atomic(8, Update::UnsignedMin))),
    row(72, "ds_max_u64", Single(Atomic(8, Update::UnsignedMax))),
    row(73, "ds_and_b64", Single(Atomic(8, Update::And))),
    row(74, "ds_or_b64", Single(Atomic(8, Update::Or))),
    row(75, "ds_xor_b64", Single(Atomic(8, Update::Xor))),
    row(77, "ds_write_b64", Single(Store(8))),
    row(78, "ds_write2_b64", Two(Store(8), 8)),
    row(79, "ds_write2st64_b64", Two(Store(8), 512)),
    row(80, "ds_cmpst_b64", Single(Atomic(8, Update::CompareSwap))),
    row(84, "ds_write_b8_d16_hi", Single(StoreHigh(1))),
    row(85, "ds_write_b16_d16_hi", Single(StoreHigh(2))),
    row(86, "ds_read_u8_d16", Single(load_half(1, false, false))),
    row(87, "ds_read_u8_d16_hi", Single(load_half(1, false, true))),
    row(88, "ds_read_i8_d16", Single(load_half(1, true, false))),
    row(89, "ds_read_i8_d16_hi", Single(load_half(1, true, true))),
    row(90, "ds_read_u16_d16", Single(load_half(2, false, false))),
    row(91, "ds_read_u16_d16_hi", Single(load_half(2, false, true))),
    row(96, "ds_add_rtn_u64", Returning(Atomic(8, Update::Add))),
    row(97, "ds_sub_rtn_u64", Returning(Atomic(8, Update::Subtract))),
    row(99, "ds_inc_rtn_u64", Returning(Atomic(8, Update::Increment))),
    row(100, "ds_dec_rtn_u64", Returning(Atomic(8, Update::Decrement))),
    row(101, "ds_min_rtn_i64", Returning(Atomic(8, Update::SignedMin))),
    row(102, "ds_max_rtn_i64", Returning(Atomic(8, Update::SignedMax))),
    row(103, "ds_min_rtn_u64", Returning(Atomic(8, Update::UnsignedMin))),
    row(104, "ds_max_rtn_u64", Returning(Atomic(8, Update::UnsignedMax))),
    row(105, "ds_and_rtn_b64", Returning(Atomic(8, Update::And))),
    row(106, "ds_or_rtn_b64", Returning(Atomic(8, Update::Or))),
    row(107, "ds_xor_rtn_b64", Returning(Atomic(8, Update::Xor))),
    row(109, "ds_wrxchg_rtn_b64", Returning(Atomic(8, Update::Swap))),
    row(112, "ds_cmpst_rtn_b64", Returning(Atomic(8, Update::CompareSwap))),
    row(118, "ds_read_b64", Single(Load(8))),
    row(119, "ds_read2_b64", Two(Load(8), 8)),
    row(120, "ds_read2st64_b64", Two(Load(8), 512)),
    row(222, "ds_write_b96", Single(Store(12))),
    row(223, "ds_write_b128", Single(Store(16))),
    row(254, "ds_read_b96", Single(Load(12))),
    row(255, "ds_read_b128", Single(Load(16))),
    row_on(Gfx942, 92, "ds_add_f64", Single(Atomic(8, Update::FloatAdd))),
    row_on(Gfx942, 124, "ds_add_rtn_f64", Returning(Atomic(8, Update::FloatAdd))),
];

pub fn run(wave: &mut Wave, memory: &mut Memory, operation: Operation) -> Result<(), Fault> {
    let [word, extra] = wave.words;
    let is_global_share = bit(word, 16);
    wave.require(!is_global_share)?;
    let file = data_file(wave, bit(word, 25))?;
    let [first, second, destination] = [8, 16, 24].map(|low| file + bits(extra, low, 8));
    // A copy, since the first of two loads may overwrite the address.
    let addresses = wave.vgprs[bits(extra, 0, 8) as usize];
    let mut each_lane = |access, offset: u32, data, destination| {
        let returns = matches!(operation, Returning(_));
        let registers = Registers { data, expected: Some(first), destination, returns };
        lanes_of(wave.exec()).try_for_each(|lane| {
            let place = Place::Lds(addresses[lane].wrapping_add(offset));
            memory.access(wave, lane, place, access, registers)
        })
    };
    match operation {
        Single(access) | Returning(access) => {
            let compares = matches!(access, Atomic(_, Update::CompareSwap));
            each_lane(access, bits(word, 0, 16), if compares { second } else { first }, destination)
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
    let mut moved = [0; LANES];
    for lane in lanes_of(wave.exec()) {
        let addressed = addresses[lane].wrapping_add(offset) as usize / 4 % LANES;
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
