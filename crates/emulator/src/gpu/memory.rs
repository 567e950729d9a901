//! What flat, global, scratch and buffer instructions do to the memory that they address.

use super::Chip;
use super::access::Access::{self, Atomic, Load, LoadSigned, Store, StoreHigh};
use super::access::{Update, load_half};
use super::table::{Row, row};
use super::wave::FIRST_AGPR;

/// Named without `flat_`, `global_`, `scratch_` or `buffer_`.
pub static TABLE: &[Row<Access>] = &[
    row("load_ubyte | load_u8", Load(1)),
    row("load_sbyte | load_i8", LoadSigned(1)),
    row("load_ushort | load_u16", Load(2)),
    row("load_sshort | load_i16", LoadSigned(2)),
    row("load_dword | load_b32", Load(4)),
    row("load_dwordx2 | load_b64", Load(8)),
    row("load_dwordx3 | load_b96", Load(12)),
    row("load_dwordx4 | load_b128", Load(16)),
    row("store_byte | store_b8", Store(1)),
    row("store_byte_d16_hi | store_d16_hi_b8", StoreHigh(1)),
    row("store_short | store_b16", Store(2)),
    row("store_short_d16_hi | store_d16_hi_b16", StoreHigh(2)),
    row("store_dword | store_b32", Store(4)),
    row("store_dwordx2 | store_b64", Store(8)),
    row("store_dwordx3 | store_b96", Store(12)),
    row("store_dwordx4 | store_b128", Store(16)),
    row("load_ubyte_d16 | load_d16_u8", load_half(1, false, false)),
    row("load_ubyte_d16_hi | load_d16_hi_u8", load_half(1, false, true)),
    row("load_sbyte_d16 | load_d16_i8", load_half(1, true, false)),
    row("load_sbyte_d16_hi | load_d16_hi_i8", load_half(1, true, true)),
    row("load_short_d16 | load_d16_b16", load_half(2, false, false)),
    row("load_short_d16_hi | load_d16_hi_b16", load_half(2, false, true)),
    row("atomic_swap | atomic_swap_b32", Atomic(4, Update::Swap)),
    row("atomic_cmpswap | atomic_cmpswap_b32", Atomic(4, Update::CompareSwap)),
    row("atomic_add | atomic_add_u32", Atomic(4, Update::Add)),
    row("atomic_sub | atomic_sub_u32", Atomic(4, Update::Subtract)),
    row("atomic_smin | atomic_min_i32", Atomic(4, Update::SignedMin)),
    row("atomic_umin | atomic_min_u32", Atomic(4, Update::UnsignedMin)),
    row("atomic_smax | atomic_max_i32", Atomic(4, Update::SignedMax)),
    row("atomic_umax | atomic_max_u32", Atomic(4, Update::UnsignedMax)),
    row("atomic_and | atomic_and_b32", Atomic(4, Update::And)),
    row("atomic_or | atomic_or_b32", Atomic(4, Update::Or)),
    row("atomic_xor | atomic_xor_b32", Atomic(4, Update::Xor)),
    row("atomic_inc | atomic_inc_u32", Atomic(4, Update::Increment)),
    row("atomic_dec | atomic_dec_u32", Atomic(4, Update::Decrement)),
    row("atomic_swap_x2 | atomic_swap_b64", Atomic(8, Update::Swap)),
    row("atomic_cmpswap_x2 | atomic_cmpswap_b64", Atomic(8, Update::CompareSwap)),
    row("atomic_add_x2 | atomic_add_u64", Atomic(8, Update::Add)),
    row("atomic_sub_x2 | atomic_sub_u64", Atomic(8, Update::Subtract)),
    row("atomic_smin_x2 | atomic_min_i64", Atomic(8, Update::SignedMin)),
    row("atomic_umin_x2 | atomic_min_u64", Atomic(8, Update::UnsignedMin)),
    row("atomic_smax_x2 | atomic_max_i64", Atomic(8, Update::SignedMax)),
    row("atomic_umax_x2 | atomic_max_u64", Atomic(8, Update::UnsignedMax)),
    row("atomic_and_x2 | atomic_and_b64", Atomic(8, Update::And)),
    row("atomic_or_x2 | atomic_or_b64", Atomic(8, Update::Or)),
    row("atomic_xor_x2 | atomic_xor_b64", Atomic(8, Update::Xor)),
    row("atomic_inc_x2 | atomic_inc_u64", Atomic(8, Update::Increment)),
    row("atomic_dec_x2 | atomic_dec_u64", Atomic(8, Update::Decrement)),
    row("atomic_add_f32", Atomic(4, Update::FloatAdd)),
    row("atomic_add_f64", Atomic(8, Update::FloatAdd)),
    row("atomic_min_f64", Atomic(8, Update::FloatMin)),
    row("atomic_max_f64", Atomic(8, Update::FloatMax)),
];

/// Where the register file that holds an instruction's data starts, if the chip has it.
pub fn data_file(chip: Chip, is_accumulator: bool) -> Option<u32> {
    if is_accumulator { chip.has_accumulators().then_some(FIRST_AGPR) } else { Some(0) }
}
