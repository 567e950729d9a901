//! Takes turns between waves until the grid is done.

use super::access::Memory;
use super::bus::Bus;
use super::decode::{Instruction, decode, length};
use super::format::Words;
use super::setup::Launch;
use super::wave::{State, Wave};
use super::{Chip, Dispatch, Fault, Host};

/// As many as one compute unit holds. While some wait for the host, the others run.
const RESIDENT_WAVES: usize = 32;
const INSTRUCTIONS_PER_TURN: usize = 4096;
const CACHED_INSTRUCTIONS: usize = 8192;

pub struct Workgroup {
    pub waves: Vec<Wave>,
    pub lds: Vec<u8>,
}

pub fn run_grid(chip: Chip, dispatch: &Dispatch, host: &dyn Host) -> Result<(), Fault> {
    let mut bus = Bus::new(host);
    let launch = Launch::read(chip, dispatch, &mut bus)?;
    let mut code = Code(vec![None; CACHED_INSTRUCTIONS]);
    let mut waiting = launch.workgroups();
    let mut resident = Vec::new();
    let capacity = RESIDENT_WAVES / launch.waves_per_workgroup();
    loop {
        resident.extend(waiting.by_ref().take(capacity - resident.len()));
        if resident.is_empty() {
            return Ok(());
        }
        for workgroup in &mut resident {
            workgroup.take_turn(&mut code, &mut bus)?;
        }
        let mut waves = resident.iter().flat_map(|workgroup| &workgroup.waves);
        if waves.any(|wave| wave.state == State::Sleeping) {
            std::thread::yield_now();
        }
        resident.retain(|workgroup| !workgroup.waves.is_empty());
    }
}

impl Workgroup {
    fn take_turn(&mut self, code: &mut Code, bus: &mut Bus) -> Result<(), Fault> {
        let reached_by_all = self.waves.iter().map(|wave| wave.arrivals).min();
        let mut memory = Memory { bus, lds: &mut self.lds };
        for wave in &mut self.waves {
            if memory.bus.host.should_stop() {
                return Err(Fault::Stopped);
            }
            let is_released =
                wave.state == State::AtBarrier && Some(wave.arrivals) == reached_by_all;
            if is_released || wave.state == State::Sleeping {
                wave.state = State::Running;
            }
            for _ in 0..INSTRUCTIONS_PER_TURN {
                if wave.state != State::Running {
                    break;
                }
                code.fetch(wave, memory.bus)?.run(wave, &mut memory)?;
            }
        }
        // A barrier does not wait for waves that have ended.
        self.waves.retain(|wave| wave.state != State::Ended);
        Ok(())
    }
}

#[derive(Clone)]
struct Decoded {
    address: u64,
    length: usize,
    words: Words,
    instruction: Instruction,
}

/// Decoded instructions, by the low bits of their addresses.
struct Code(Vec<Option<Box<Decoded>>>);

impl Code {
    /// Moves the wave on to its next instruction.
    fn fetch(&mut self, wave: &mut Wave, bus: &mut Bus) -> Result<&Instruction, Fault> {
        let address = wave.pc;
        let slot = &mut self.0[address as usize / 4 % CACHED_INSTRUCTIONS];
        let decoded = match slot.take().filter(|decoded| decoded.address == address) {
            Some(decoded) => slot.insert(decoded),
            None => slot.insert(Box::new(Decoded::read(wave.chip, address, bus)?)),
        };
        wave.address = address;
        wave.words = decoded.words;
        wave.literal = decoded.words[decoded.length - 1];
        wave.pc = address + 4 * decoded.length as u64;
        Ok(&decoded.instruction)
    }
}

impl Decoded {
    fn read(chip: Chip, address: u64, bus: &mut Bus) -> Result<Self, Fault> {
        let mut words = [bus.read_u32(address)?, 0, 0];
        let mut count = 1;
        while count < length(chip, words) {
            words[count] = bus.read_u32(address + 4 * count as u64)?;
            count += 1;
        }
        let instruction =
            decode(chip, words).ok_or(Fault::UnknownInstruction { address, words })?;
        Ok(Self { address, length: count, words, instruction })
    }
}
