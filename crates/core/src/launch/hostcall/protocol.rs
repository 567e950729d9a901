//! Tells from a code object which of the two protocols its device library speaks.
//!
//! It searches the instructions, so inlined and stripped code is told too. Phases have an atomic
//! OR, a clock read and a 64-bit swap in turn. Stacks have a 64-bit compare-and-swap.

use alloc::vec::Vec;

use crate::binary::elf::Elf;
use crate::binary::landmarks::Landmark::{self, *};

/// The only variable of either protocol: when a wave of the phases one last rang the doorbell.
const PHASES_VARIABLE: &str = "last_signal_time";
/// A wave claims a packet, sees how long ago the doorbell rang, and notes that it rings it now.
const PHASES_CALL: [Landmark; 3] = [AtomicOr32, SteadyClock, AtomicSwap64];

/// How the waves of a code object hand packets to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// Its code never rings the host.
    Unused,
    /// Through a stack of free packets and one of ready packets, as device libraries do by default.
    Stacks,
    /// By flipping a phase for each packet, as those built with `USE_NEW_HOSTCALL_IMPL` do.
    Phases,
    /// Its code has the marks of both or of neither, or cannot be read.
    Unknown,
}

impl Protocol {
    /// A wave that expects stacks faults on the other buffer, while one that expects phases only
    /// waits. So `Phases` needs proof.
    pub(crate) fn of(elf: &Elf, landmarks: Option<&[(u64, Landmark)]>) -> Self {
        let Some(landmarks) = landmarks else { return Self::Unknown };
        let steps: Vec<_> = (landmarks.iter().map(|&(_, landmark)| landmark))
            .filter(|it| PHASES_CALL.contains(it) || matches!(it, AtomicCompareSwap64 | Interrupt))
            .collect();
        let mut rings = (0..steps.len()).filter(|&index| steps[index] == Interrupt).peekable();
        if rings.peek().is_none() {
            return Self::Unused;
        }
        let has_variable = elf.defines(PHASES_VARIABLE);
        let has_phases_call = steps.array_windows().any(|three| *three == PHASES_CALL);
        // Stacks cannot do without this, but `malloc` and a program's own code use it too.
        let may_push = steps.contains(&AtomicCompareSwap64);
        // Unless the ringing is a function of its own, as at `-O0`.
        let rings_only_for_phases = rings.all(|index| steps[..index].ends_with(&PHASES_CALL));
        if has_phases_call && (has_variable || !may_push || rings_only_for_phases) {
            Self::Phases
        } else if may_push && !has_phases_call && !has_variable {
            Self::Stacks
        } else {
            Self::Unknown
        }
    }
}
