//! Branches, calls, waits, messages and hardware registers.

use super::bus::Bus;
use super::scalar::destination;
use super::table::{Kind, Row, bits, row};
use super::wave::{M0, State, VCC, Wave};
use super::{Fault, LDS_APERTURE, SCRATCH_APERTURE};

pub type Control = fn(&mut Wave, &mut Bus) -> Result<(), Fault>;

/// Instructions finish in order and there are no caches, so waits and flushes do nothing.
pub const NOTHING: Control = |_, _| Ok(());

pub static SOPP: &[Row<Control>] = &[
    row(0, "s_nop", NOTHING),
    row(1, "s_endpgm", |wave, _| enter(wave, State::Ended)),
    row(2, "s_branch", |wave, _| branch(wave, true)),
    row(4, "s_cbranch_scc0", |wave, _| branch(wave, !wave.scc)),
    row(5, "s_cbranch_scc1", |wave, _| branch(wave, wave.scc)),
    row(6, "s_cbranch_vccz", |wave, _| branch(wave, wave.pair(VCC) == 0)),
    row(7, "s_cbranch_vccnz", |wave, _| branch(wave, wave.pair(VCC) != 0)),
    row(8, "s_cbranch_execz", |wave, _| branch(wave, wave.exec() == 0)),
    row(9, "s_cbranch_execnz", |wave, _| branch(wave, wave.exec() != 0)),
    row(10, "s_barrier", |wave, _| enter(wave, State::AtBarrier)),
    row(12, "s_waitcnt", NOTHING),
    row(14, "s_sleep", |wave, _| enter(wave, State::Sleeping)),
    row(15, "s_setprio", NOTHING),
    row(16, "s_sendmsg", send_message),
    row(18, "s_trap", |wave, _| {
        Err(Fault::Trap { address: wave.address, id: wave.words[0] as u8 })
    }),
    row(19, "s_icache_inv", NOTHING),
    row(28, "s_set_gpr_idx_off", stop_indexing),
];

pub static SOP1: &[Row<Control>] = &[
    row(28, "s_getpc_b64", |wave, _| call(wave, wave.pc)),
    row(29, "s_setpc_b64", |wave, _| target(wave).map(|target| wave.pc = target)),
    row(30, "s_swappc_b64", |wave, _| call(wave, target(wave)?)),
];

pub static SOPC: &[Row<Control>] = &[row(17, "s_set_gpr_idx_on", start_indexing)];

pub const SETREG_IMM32: u32 = 20;

pub static SOPK: &[Row<Control>] = &[
    row(17, "s_getreg_b32", get_register),
    row(18, "s_setreg_b32", |wave, _| set_register(wave, wave.sgpr(destination(wave)))),
    row(SETREG_IMM32, "s_setreg_imm32_b32", |wave, _| set_register(wave, wave.words[1])),
    row(21, "s_call_b64", |wave, _| call(wave, relative_target(wave))),
];

const MODE: u32 = 1;
const HW_ID: u32 = 4;
const SH_MEM_BASES: u32 = 15;
const XCC_ID: u32 = 20;
const INTERRUPT: u32 = 1;

fn enter(wave: &mut Wave, state: State) -> Result<(), Fault> {
    wave.state = state;
    Ok(())
}

fn relative_target(wave: &Wave) -> u64 {
    wave.pc.wrapping_add_signed(4 * i64::from(wave.words[0] as i16))
}

fn target(wave: &Wave) -> Result<u64, Fault> {
    wave.scalar(bits(wave.words[0], 0, 8), Kind::Unsigned(64))
}

fn branch(wave: &mut Wave, is_taken: bool) -> Result<(), Fault> {
    if is_taken {
        wave.pc = relative_target(wave);
    }
    Ok(())
}

fn call(wave: &mut Wave, target: u64) -> Result<(), Fault> {
    wave.set_pair(destination(wave), wave.pc);
    wave.pc = target;
    Ok(())
}

fn send_message(wave: &mut Wave, bus: &mut Bus) -> Result<(), Fault> {
    wave.require(bits(wave.words[0], 0, 4) == INTERRUPT)?;
    bus.host.interrupt(bits(wave.sgpr(M0), 0, 24));
    Ok(())
}

fn start_indexing(wave: &mut Wave, _: &mut Bus) -> Result<(), Fault> {
    let index = wave.scalar(bits(wave.words[0], 0, 8), Kind::Unsigned(32))? as u32;
    let operands = bits(wave.words[0], 8, 4);
    wave.set_sgpr(M0, wave.sgpr(M0) & !0xf0ff | operands << 12 | index & 0xff);
    wave.is_indexing = true;
    Ok(())
}

fn stop_indexing(wave: &mut Wave, _: &mut Bus) -> Result<(), Fault> {
    wave.is_indexing = false;
    Ok(())
}

/// A hardware register's number, and the offset and mask of the field that is meant.
fn register_field(wave: &Wave) -> (u32, u32, u32) {
    let word = wave.words[0];
    let offset = bits(word, 6, 5);
    (bits(word, 0, 6), offset, u32::MAX >> (31 - bits(word, 11, 5)) << offset)
}

fn get_register(wave: &mut Wave, _: &mut Bus) -> Result<(), Fault> {
    let (register, offset, mask) = register_field(wave);
    let value = match register {
        MODE => wave.mode,
        // Every wave runs on the first compute unit.
        HW_ID | XCC_ID => 0,
        SH_MEM_BASES => (LDS_APERTURE >> 32 | SCRATCH_APERTURE >> 48) as u32,
        _ => return Err(wave.unsupported()),
    };
    wave.set_sgpr(destination(wave), (value & mask) >> offset);
    Ok(())
}

fn set_register(wave: &mut Wave, value: u32) -> Result<(), Fault> {
    let (register, offset, mask) = register_field(wave);
    wave.require(register == MODE)?;
    wave.mode = wave.mode & !mask | value << offset & mask;
    Ok(())
}
