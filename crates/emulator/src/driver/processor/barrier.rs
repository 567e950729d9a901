//! Packets that hold a queue until signals change.

use super::Processor;
use crate::driver::kfd::{packet, signal};
use crate::gpu::Fault;

impl Processor<'_> {
    pub(super) fn barrier(&self, slot: u64, needs_all: bool) -> Result<(), Fault> {
        self.wait(|| {
            let (mut any, mut all) = (false, true);
            for index in 0..5 {
                let dependency = self.load_u64(slot, packet::DEPENDENCIES + 8 * index)?;
                if dependency != 0 {
                    let is_done = self.load_u64(dependency, signal::VALUE)? == 0;
                    (any, all) = (any || is_done, all && is_done);
                }
            }
            Ok(if needs_all { all } else { any })
        })
    }

    /// AMD's barrier that compares a masked signal with a value. HIP sends it on gfx942.
    pub(super) fn barrier_value(&self, slot: u64) -> Result<(), Fault> {
        let field = |index: u64| self.load_u64(slot, packet::DEPENDENCIES + 8 * index);
        let (dependency, value, mask) = (field(0)?, field(1)? as i64, field(2)?);
        let condition = field(3)? as u32;
        if dependency == 0 {
            return Ok(());
        }
        self.wait(|| {
            let seen = (self.load_u64(dependency, signal::VALUE)? & mask) as i64;
            // In the order of `hsa_signal_condition_t`.
            Ok([seen == value, seen != value, seen < value, seen >= value][condition as usize % 4])
        })
    }
}
