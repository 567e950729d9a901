//! Scalar, flat, global, scratch and buffer memory instructions.

use std::sync::LazyLock;
use std::time::Instant;

use super::Chip::{Gfx900, Gfx942};
use super::Fault;
use super::access::Access::{self, Atomic, Load, LoadSigned, Store, StoreHigh};
use super::access::{Memory, Place, Registers, Update, load_half};
use super::bus::Bus;
use super::control::{Control, NOTHING};
use super::table::{Kind, Row, bit, bits, row, row_on};
use super::wave::{FIRST_AGPR, FLAT_SCRATCH, LANES, Wave, lanes_of};

pub static SCALAR: &[Row<Control>] = &[
    row(0, "s_load_dword", |wave, bus| load_scalars(wave, bus, 1)),
    row(1, "s_load_dwordx2", |wave, bus| load_scalars(wave, bus, 2)),
    row(2, "s_load_dwordx4", |wave, bus| load_scalars(wave, bus, 4)),
    row(3, "s_load_dwordx8", |wave, bus| load_scalars(wave, bus, 8)),
    row(4, "s_load_dwordx16", |wave, bus| load_scalars(wave, bus, 16)),
    row(32, "s_dcache_inv", NOTHING),
    row(33, "s_dcache_wb", NOTHING),
    row(34, "s_dcache_inv_vol", NOTHING),
    row(35, "s_dcache_wb_vol", NOTHING),
    row(36, "s_memtime", read_clock),
    row(37, "s_memrealtime", read_clock),
];

pub static CACHE: &[Row<Control>] = &[
    row_on(Gfx942, 40, "buffer_wbl2", NOTHING),
    row_on(Gfx942, 41, "buffer_inv", NOTHING),
    row_on(Gfx900, 62, "buffer_wbinvl1", NOTHING),
    row_on(Gfx900, 63, "buffer_wbinvl1_vol", NOTHING),
];

/// Named without `flat_`, `global_`, `scratch_` or `buffer_`.
pub static VECTOR: &[Row<Access>] = &[
    row(16, "load_ubyte", Load(1)),
    row(17, "load_sbyte", LoadSigned(1)),
    row(18, "load_ushort", Load(2)),
    row(19, "load_sshort", LoadSigned(2)),
    row(20, "load_dword", Load(4)),
    row(21, "load_dwordx2", Load(8)),
    row(22, "load_dwordx3", Load(12)),
    row(23, "load_dwordx4", Load(16)),
    row(24, "store_byte", Store(1)),
    row(25, "store_byte_d16_hi", StoreHigh(1)),
    row(26, "store_short", Store(2)),
    row(27, "store_short_d16_hi", StoreHigh(2)),
    row(28, "store_dword", Store(4)),
    row(29, "store_dwordx2", Store(8)),
    row(30, "store_dwordx3", Store(12)),
    row(31, "store_dwordx4", Store(16)),
    row(32, "load_ubyte_d16", load_half(1, false, false)),
    row(33, "load_ubyte_d16_hi", load_half(1, false, true)),
    row(34, "load_sbyte_d16", load_half(1, true, false)),
    row(35, "load_sbyte_d16_hi", load_half(1, true, true)),
    row(36, "load_short_d16", load_half(2, false, false)),
    row(37, "load_short_d16_hi", load_half(2, false, true)),
    row(64, "atomic_swap", Atomic(4, Update::Swap)),
    row(65, "atomic_cmpswap", Atomic(4, Update::CompareSwap)),
    row(66, "atomic_add", Atomic(4, Update::Add)),
    row(67, "atomic_sub", Atomic(4, Update::Subtract)),
    row(68, "atomic_smin", Atomic(4, Update::SignedMin)),
    row(69, "atomic_umin", Atomic(4, Update::UnsignedMin)),
    row(70, "atomic_smax", Atomic(4, Update::SignedMax)),
    row(71, "atomic_umax", Atomic(4, Update::UnsignedMax)),
    row(72, "atomic_and", Atomic(4, Update::And)),
    row(73, "atomic_or", Atomic(4, Update::Or)),
    row(74, "atomic_xor", Atomic(4, Update::Xor)),
    row(75, "atomic_inc", Atomic(4, Update::Increment)),
    row(76, "atomic_dec", Atomic(4, Update::Decrement)),
    row(96, "atomic_swap_x2", Atomic(8, Update::Swap)),
    row(97, "atomic_cmpswap_x2", Atomic(8, Update::CompareSwap)),
    row(98, "atomic_add_x2", Atomic(8, Update::Add)),
    row(99, "atomic_sub_x2", Atomic(8, Update::Subtract)),
    row(100, "atomic_smin_x2", Atomic(8, Update::SignedMin)),
    row(101, "atomic_umin_x2", Atomic(8, Update::UnsignedMin)),
    row(102, "atomic_smax_x2", Atomic(8, Update::SignedMax)),
    row(103, "atomic_umax_x2", Atomic(8, Update::UnsignedMax)),
    row(104, "atomic_and_x2", Atomic(8, Update::And)),
    row(105, "atomic_or_x2", Atomic(8, Update::Or)),
    row(106, "atomic_xor_x2", Atomic(8, Update::Xor)),
    row(107, "atomic_inc_x2", Atomic(8, Update::Increment)),
    row(108, "atomic_dec_x2", Atomic(8, Update::Decrement)),
    row_on(Gfx942, 77, "atomic_add_f32", Atomic(4, Update::FloatAdd)),
    row_on(Gfx942, 79, "atomic_add_f64", Atomic(8, Update::FloatAdd)),
    row_on(Gfx942, 80, "atomic_min_f64", Atomic(8, Update::FloatMin)),
    row_on(Gfx942, 81, "atomic_max_f64", Atomic(8, Update::FloatMax)),
];

/// The buffer resource of private memory: base 0, swizzled by lane.
pub const PRIVATE_RESOURCE: [u32; 4] = [0, 1 << 31, u32::MAX, 1 << 23];

const NO_SGPR: u32 = 0x7f;
const NANOSECONDS_PER_TICK: u128 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Segment {
    Flat,
    Scratch,
    Global,
}

fn load_scalars(wave: &mut Wave, bus: &mut Bus, count: u32) -> Result<(), Fault> {
    let [word, extra] = wave.words;
    let (has_constant, has_register) = (bit(word, 17), bit(word, 14));
    let constant = if has_constant { (extra as i32) << 11 >> 11 } else { 0 };
    let register = match (has_register, has_constant) {
        (true, _) => wave.sgpr(bits(extra, 25, 7)),
        (false, false) => wave.sgpr(bits(extra, 0, 7)),
        (false, true) => 0,
    };
    let offset = i64::from(constant) + i64::from(register);
    let address = wave.pair(2 * bits(word, 0, 6)).wrapping_add_signed(offset) & !3;
    let mut words = [[0; 4]; 16];
    let words = &mut words[..count as usize];
    bus.read(address, words.as_flattened_mut())?;
    for (number, word) in (bits(word, 6, 7)..).zip(words) {
        wave.set_sgpr(number, u32::from_le_bytes(*word));
    }
    Ok(())
}

fn read_clock(wave: &mut Wave, _: &mut Bus) -> Result<(), Fault> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // A chip has been on for a while before any kernel runs.
    let ticks = (1 << 32) + START.elapsed().as_nanos() / NANOSECONDS_PER_TICK;
    wave.set_pair(bits(wave.words[0], 6, 7), ticks as u64);
    Ok(())
}

/// Where the register file that holds an instruction's data starts.
pub fn data_file(wave: &Wave, is_accumulator: bool) -> Result<u32, Fault> {
    wave.require(!is_accumulator || wave.chip == Gfx942)?;
    Ok(if is_accumulator { FIRST_AGPR } else { 0 })
}

pub fn run_flat(
    wave: &mut Wave,
    memory: &mut Memory,
    segment: Segment,
    access: Access,
) -> Result<(), Fault> {
    let [word, extra] = wave.words;
    // Elsewhere this bit loads straight into LDS.
    wave.require(!bit(word, 13) || segment == Segment::Scratch && wave.chip == Gfx942)?;
    let file = data_file(wave, bit(extra, 23))?;
    let registers = Registers {
        data: file + bits(extra, 8, 8),
        expected: None,
        destination: file + bits(extra, 24, 8),
        returns: bit(word, 16),
    };
    for lane in lanes_of(wave.exec()) {
        let place = flat_place(wave, lane, segment)?;
        memory.access(wave, lane, place, access, registers)?;
    }
    Ok(())
}

fn flat_place(wave: &Wave, lane: usize, segment: Segment) -> Result<Place, Fault> {
    let [word, extra] = wave.words;
    let (vgpr, sgpr) = (bits(extra, 0, 8), bits(extra, 16, 7));
    let offset = (word as i32) << 19 >> 19;
    let (narrow, wide) = (wave.vgpr(vgpr, lane), wave.lane_value(vgpr, lane, true));
    let global = |base: u64| Place::Global(base.wrapping_add_signed(offset.into()));
    let place = match segment {
        Segment::Flat => Place::flat(wide.wrapping_add(bits(word, 0, 12).into())),
        Segment::Global if sgpr == NO_SGPR => global(wide),
        Segment::Global => global(wave.pair(sgpr).wrapping_add(narrow.into())),
        Segment::Scratch => {
            let has_vgpr = if wave.chip == Gfx942 { bit(word, 13) } else { sgpr == NO_SGPR };
            let base = if sgpr == NO_SGPR { 0 } else { wave.sgpr(sgpr) };
            let index = if has_vgpr { narrow } else { 0 };
            Place::Private(base.wrapping_add(index).wrapping_add_signed(offset))
        }
    };
    // On gfx900 the kernel must set FLAT_SCRATCH, from the zeros that it was given.
    if matches!(place, Place::Private(_)) && wave.chip == Gfx900 && wave.pair(FLAT_SCRATCH) != 0 {
        return Err(Fault::Aperture { address: wave.pair(FLAT_SCRATCH) });
    }
    Ok(place)
}

/// Buffer instructions, as far as compilers use them for private memory.
pub fn run_buffer(wave: &mut Wave, memory: &mut Memory, access: Access) -> Result<(), Fault> {
    let [word, extra] = wave.words;
    let resource = [0, 1, 2, 3].map(|index| wave.sgpr(4 * bits(extra, 16, 5) + index));
    let (has_index, loads_to_lds) = (bit(word, 13), bit(word, 16));
    wave.require(resource[1..] == PRIVATE_RESOURCE[1..] && !has_index && !loads_to_lds)?;
    // The base and the scalar offset count the bytes of all lanes together.
    let scalar_offset = wave.scalar(bits(extra, 24, 8), Kind::Unsigned(32))? as u32;
    let base = resource[0].wrapping_add(scalar_offset) / LANES as u32 + bits(word, 0, 12);
    let data = data_file(wave, bit(extra, 23))? + bits(extra, 8, 8);
    let registers = Registers { data, expected: None, destination: data, returns: bit(word, 14) };
    for lane in lanes_of(wave.exec()) {
        let offset = if bit(word, 12) { wave.vgpr(bits(extra, 0, 8), lane) } else { 0 };
        memory.access(wave, lane, Place::Private(base.wrapping_add(offset)), access, registers)?;
    }
    Ok(())
}
