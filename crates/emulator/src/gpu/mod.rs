//! The chip: runs one dispatch by interpreting its machine code.
//!
//! To add an instruction, add a row to the table for its kind, and have the test in
//! `tests/emulator/chip/opcodes.rs` rewrite `opcodes.txt` from LLVM.

mod access;
mod buffer;
mod bus;
mod chip;
mod compare;
mod control;
mod decode;
mod flat;
mod float_ops;
mod format;
mod integer_ops;
mod lanes;
mod lds;
mod memory;
mod opcodes;
mod operands;
mod packed;
mod scalar;
mod scalar_memory;
mod setup;
mod table;
mod vector;
mod wave;
mod workgroup;

use std::fmt;

pub use chip::Chip;
pub use decode::{length, mnemonic};
pub use opcodes::{has_instruction, row_names};
pub use setup::lanes;

/// The base of the 4 GiB of flat addresses that stand for LDS. The driver reports it.
pub const LDS_APERTURE: u64 = 1 << 48;
/// The same for each work-item's private memory.
pub const SCRATCH_APERTURE: u64 = 2 << 48;
/// The bytes of LDS that one workgroup can have.
pub const LDS_SIZE: u32 = 64 << 10;

/// A run of addresses that the device may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub start: u64,
    pub size: u64,
    /// Where `start` is in this process.
    pub host: u64,
    pub writable: bool,
}

/// What the chip needs from the driver.
///
/// # Safety
///
/// A mapping's `size` bytes at `host` must be valid until `generation` changes.
pub unsafe trait Host {
    /// The mapping that holds `address`. The chip caches the answers.
    fn mapping(&self, address: u64) -> Option<Mapping>;
    /// A number that changes whenever something is unmapped. It is read at each access.
    fn generation(&self) -> u64;
    /// A wave ran `s_sendmsg` to raise the event with this id.
    fn interrupt(&self, event_id: u32);
    /// Whether to abandon the dispatch. It is asked every few thousand instructions.
    fn should_stop(&self) -> bool;
}

/// Deliberate defects, for testing programs that should notice them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Defects {
    /// Acts as firmware that does not preload kernel arguments.
    pub no_preload: bool,
    /// Inverts the preloaded SGPR with this number.
    pub corrupt_sgpr: Option<u32>,
    /// Inverts the byte at this offset of the kernarg segment, as the device reads it.
    pub corrupt_kernarg: Option<u32>,
}

/// One kernel dispatch packet, and where it came from.
///
/// Private memory is kept inside the chip, so the queue needs no scratch backing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dispatch {
    pub packet_address: u64,
    /// The address of the `amd_queue_t`.
    pub queue_address: u64,
    pub dispatch_id: u64,
    pub defects: Defects,
}

/// Why a dispatch ended early. `Display` describes it in one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An access to memory that is not mapped, or a write to memory that is read-only.
    Memory { address: u64, is_write: bool },
    /// An access past the end of LDS or private memory, or to an address that cannot exist.
    Aperture { address: u64 },
    /// An instruction, operand or modifier that the interpreter lacks.
    UnknownInstruction { address: u64, words: [u32; 3] },
    /// `s_trap`.
    Trap { address: u64, id: u8 },
    /// The packet asks for what the chip cannot do.
    Packet(PacketError),
    /// [`Host::should_stop`] said so.
    Stopped,
}

/// What is wrong with a dispatch packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PacketError {
    Dimensions,
    GroupSegmentSize,
    PrivateSegmentSize,
    WorkgroupSize,
    KernelObject,
}

/// Runs every workgroup of a dispatch. The caller completes the packet's signal.
pub fn run(chip: Chip, dispatch: &Dispatch, host: &dyn Host) -> Result<(), Fault> {
    workgroup::run_grid(chip, dispatch, host)
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory { address, is_write: true } => write!(f, "cannot write {address:#x}"),
            Self::Memory { address, .. } => write!(f, "cannot read {address:#x}"),
            Self::Aperture { address } => {
                let offset = *address as u32;
                match address >> 32 << 32 {
                    LDS_APERTURE => write!(f, "offset {offset} is past the workgroup's LDS"),
                    SCRATCH_APERTURE => write!(f, "offset {offset} is past the private segment"),
                    _ => write!(f, "{address:#x} is not a valid address"),
                }
            }
            Self::UnknownInstruction { address, words: [first, second, third] } => {
                write!(f, "unsupported instruction at {address:#x}: {first:08X} {second:08X}")?;
                if *third == 0 { Ok(()) } else { write!(f, " {third:08X}") }
            }
            Self::Trap { address, id } => write!(f, "s_trap {id} at {address:#x}"),
            Self::Packet(error) => write!(f, "the dispatch packet has invalid {}", error.field()),
            Self::Stopped => f.write_str("the dispatch was stopped"),
        }
    }
}

impl std::error::Error for Fault {}

impl PacketError {
    fn field(self) -> &'static str {
        match self {
            Self::Dimensions => "dimensions",
            Self::GroupSegmentSize => "group_segment_size",
            Self::PrivateSegmentSize => "private_segment_size",
            Self::WorkgroupSize => "workgroup_size",
            Self::KernelObject => "kernel_object",
        }
    }
}
