//! Branches, calls, waits, messages and hardware registers.

use std::sync::LazyLock;
use std::time::Instant;

use super::bus::Bus;
use super::scalar::destination;
use super::table::{Kind, Row, bits, row};
use super::wave::{State, VCC, Wave};
use super::{Chip, Fault, LDS_APERTURE, SCRATCH_APERTURE};

pub type Control = fn(&mut Wave, &mut Bus) -> Result<(), Fault>;

/// Instructions finish in order and there are no caches, so waits and flushes do nothing.
const NOTHING: Control = |_, _| Ok(());

pub static TABLE: &[Row<Control>] = &[
    row("s_nop | s_setprio | s_clause | s_delay_alu", NOTHING),
    row("s_inst_prefetch | s_set_inst_prefetch_distance", NOTHING),
    row("s_waitcnt | s_waitcnt_vscnt | s_waitcnt_vmcnt | s_waitcnt_lgkmcnt", NOTHING),
    row("s_waitcnt_depctr | s_wait_alu | s_wait_idle | s_wait_kmcnt | s_wait_dscnt", NOTHING),
    row("s_wait_loadcnt | s_wait_storecnt | s_wait_loadcnt_dscnt | s_wait_storecnt_dscnt", NOTHING),
    row("s_wait_expcnt | s_wait_samplecnt | s_wait_bvhcnt", NOTHING),
    row("s_icache_inv | s_dcache_inv | s_dcache_wb | s_dcache_inv_vol | s_dcache_wb_vol", NOTHING),
    row("buffer_wbinvl1 | buffer_wbinvl1_vol | buffer_wbl2 | buffer_invl2 | buffer_inv", NOTHING),
    row("s_gl1_inv | buffer_gl0_inv | buffer_gl1_inv", NOTHING),
    row("global_inv | global_wb | global_wbinv", NOTHING),
    row("s_endpgm", |wave, _| enter(wave, State::Ended)),
    row("s_sleep", |wave, _| enter(wave, State::Sleeping)),
    row("s_trap", |wave, _| Err(Fault::Trap { address: wave.address, id: wave.words[0] as u8 })),
    row("s_barrier", |wave, _| {
        wave.arrivals += 1;
        enter(wave, State::AtBarrier)
    }),
    row("s_barrier_signal", |wave, _| {
        wave.arrivals += 1;
        wave.require(first_source(wave)? as i32 == WORKGROUP_BARRIER)
    }),
    row("s_barrier_wait", |wave, _| {
        wave.require(i32::from(wave.words[0] as i16) == WORKGROUP_BARRIER)?;
        enter(wave, State::AtBarrier)
    }),
    row("s_branch", |wave, _| branch(wave, true)),
    row("s_cbranch_scc0", |wave, _| branch(wave, !wave.scc)),
    row("s_cbranch_scc1", |wave, _| branch(wave, wave.scc)),
    row("s_cbranch_vccz", |wave, _| branch(wave, wave.mask(VCC) == 0)),
    row("s_cbranch_vccnz", |wave, _| branch(wave, wave.mask(VCC) != 0)),
    row("s_cbranch_execz", |wave, _| branch(wave, wave.exec() == 0)),
    row("s_cbranch_execnz", |wave, _| branch(wave, wave.exec() != 0)),
    row("s_getpc_b64", |wave, _| call(wave, wave.pc)),
    row("s_setpc_b64", |wave, _| target(wave).map(|target| wave.pc = target)),
    row("s_swappc_b64", |wave, _| call(wave, target(wave)?)),
    row("s_call_b64", |wave, _| call(wave, relative_target(wave))),
    row("s_sendmsg", send_message),
    row("s_sendmsg_rtn_b64", |wave, _| {
        wave.require(bits(wave.words[0], 0, 8) == GET_REALTIME)?;
        read_clock(wave, destination(wave))
    }),
    row("s_memtime | s_memrealtime", |wave, _| read_clock(wave, bits(wave.words[0], 6, 7))),
    row("s_movrels_b32", |wave, _| move_relative(wave, wave.m0(), 0)),
    row("s_movreld_b32", |wave, _| move_relative(wave, 0, wave.m0())),
    row("s_set_gpr_idx_on", start_indexing),
    row("s_set_gpr_idx_off", stop_indexing),
    row("s_getreg_b32", get_register),
    row("s_setreg_b32", |wave, _| set_register(wave, wave.sgpr(destination(wave)))),
    row("s_setreg_imm32_b32", |wave, _| set_register(wave, wave.literal)),
    row("s_round_mode", |wave, _| set_four_mode_bits(wave, 0)),
    row("s_denorm_mode", |wave, _| set_four_mode_bits(wave, 4)),
];

const WORKGROUP_BARRIER: i32 = -1;
const NANOSECONDS_PER_TICK: u128 = 10;

// Hardware registers.
const MODE: u32 = 1;
const HW_ID: u32 = 4;
const SH_MEM_BASES: u32 = 15;
const XCC_ID: u32 = 20;
const FLAT_SCRATCH_LOW: u32 = 20;
const FLAT_SCRATCH_HIGH: u32 = 21;
const HW_ID1: u32 = 23;

// Messages.
const INTERRUPT: u32 = 1;
const DEALLOCATE_VGPRS: u32 = 3;
const GET_REALTIME: u32 = 131;

fn first_source(wave: &Wave) -> Result<u32, Fault> {
    Ok(wave.scalar(bits(wave.words[0], 0, 8), Kind::Unsigned(32))? as u32)
}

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
    match (wave.chip.generation(), bits(wave.words[0], 0, 8)) {
        (_, INTERRUPT) => bus.host.interrupt(bits(wave.m0(), 0, 24)),
        (11.., DEALLOCATE_VGPRS) => {}
        _ => return Err(wave.unsupported()),
    }
    Ok(())
}

fn read_clock(wave: &mut Wave, destination: u32) -> Result<(), Fault> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // A chip has been on for a while before any kernel runs.
    let ticks = (1 << 32) + START.elapsed().as_nanos() / NANOSECONDS_PER_TICK;
    wave.set_pair(destination, ticks as u64);
    Ok(())
}

/// `from` and `to` are added to the numbers of the two registers.
fn move_relative(wave: &mut Wave, from: u32, to: u32) -> Result<(), Fault> {
    let source = bits(wave.words[0], 0, 8).saturating_add(from);
    let destination = destination(wave).saturating_add(to);
    wave.require((from == 0 || source < VCC) && (to == 0 || destination < VCC))?;
    wave.set_sgpr(destination, wave.scalar(source, Kind::Unsigned(32))? as u32);
    Ok(())
}

fn start_indexing(wave: &mut Wave, _: &mut Bus) -> Result<(), Fault> {
    let operands = bits(wave.words[0], 8, 4);
    let m0 = wave.m0() & !0xf0ff | operands << 12 | first_source(wave)? & 0xff;
    wave.set_sgpr(wave.chip.m0(), m0);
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
    let value = match (wave.chip.generation(), register) {
        (_, MODE) => wave.mode,
        // Every wave runs on the first compute unit.
        (9, HW_ID | XCC_ID) | (10.., HW_ID1) => 0,
        (..=11, SH_MEM_BASES) => (LDS_APERTURE >> 32 | SCRATCH_APERTURE >> 48) as u32,
        _ => return Err(wave.unsupported()),
    };
    wave.set_sgpr(destination(wave), (value & mask) >> offset);
    Ok(())
}

fn set_register(wave: &mut Wave, value: u32) -> Result<(), Fault> {
    let (register, offset, mask) = register_field(wave);
    let held = match (wave.chip, register) {
        (_, MODE) => &mut wave.mode,
        (Chip::Gfx1030, FLAT_SCRATCH_LOW) => &mut wave.flat_scratch_halves[0],
        (Chip::Gfx1030, FLAT_SCRATCH_HIGH) => &mut wave.flat_scratch_halves[1],
        _ => return Err(wave.unsupported()),
    };
    *held = *held & !mask | value << offset & mask;
    Ok(())
}

fn set_four_mode_bits(wave: &mut Wave, offset: u32) -> Result<(), Fault> {
    wave.mode = wave.mode & !(15 << offset) | bits(wave.words[0], 0, 4) << offset;
    Ok(())
}
