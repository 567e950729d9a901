//! Definitions from Linux's `kfd_ioctl.h` and ROCr's `amd_hsa_queue.h` and `amd_hsa_signal.h`.
//! A struct stops at the last field that the emulator uses, unless it comes in arrays.

pub const IOCTL_TYPE: u8 = b'K';

pub mod request {
    pub const GET_VERSION: u8 = 0x01;
    pub const CREATE_QUEUE: u8 = 0x02;
    pub const DESTROY_QUEUE: u8 = 0x03;
    pub const SET_MEMORY_POLICY: u8 = 0x04;
    pub const GET_CLOCK_COUNTERS: u8 = 0x05;
    pub const UPDATE_QUEUE: u8 = 0x07;
    pub const CREATE_EVENT: u8 = 0x08;
    pub const DESTROY_EVENT: u8 = 0x09;
    pub const SET_EVENT: u8 = 0x0a;
    pub const RESET_EVENT: u8 = 0x0b;
    pub const WAIT_EVENTS: u8 = 0x0c;
    pub const SET_SCRATCH_BACKING_VA: u8 = 0x11;
    pub const GET_TILE_CONFIG: u8 = 0x12;
    pub const SET_TRAP_HANDLER: u8 = 0x13;
    pub const GET_PROCESS_APERTURES_NEW: u8 = 0x14;
    pub const ACQUIRE_VM: u8 = 0x15;
    pub const ALLOC_MEMORY_OF_GPU: u8 = 0x16;
    pub const FREE_MEMORY_OF_GPU: u8 = 0x17;
    pub const MAP_MEMORY_TO_GPU: u8 = 0x18;
    pub const UNMAP_MEMORY_FROM_GPU: u8 = 0x19;
    pub const SET_CU_MASK: u8 = 0x1a;
    pub const SET_XNACK_MODE: u8 = 0x21;
    pub const AVAILABLE_MEMORY: u8 = 0x23;
}

#[repr(C)]
pub struct CreateQueue {
    pub ring: u64,
    pub write_pointer: u64,
    pub read_pointer: u64,
    pub doorbell_offset: u64,
    pub ring_size: u32,
    pub gpu_id: u32,
    pub kind: u32,
    pub percentage: u32,
    pub priority: u32,
    pub id: u32,
}

pub const QUEUE_COMPUTE_AQL: u32 = 2;

#[repr(C)]
pub struct UpdateQueue {
    pub ring: u64,
    pub id: u32,
    pub ring_size: u32,
    pub percentage: u32,
}

#[repr(C)]
pub struct ClockCounters {
    pub gpu: u64,
    pub cpu: u64,
    pub system: u64,
    pub system_frequency: u64,
}

#[repr(C)]
pub struct GetApertures {
    pub apertures: *mut Apertures,
    pub count: u32,
}

/// Each range is its first and last address.
#[repr(C)]
pub struct Apertures {
    pub lds: [u64; 2],
    pub scratch: [u64; 2],
    pub global: [u64; 2],
    pub gpu_id: u32,
}

#[repr(C)]
pub struct Allocate {
    pub address: u64,
    pub size: u64,
    pub handle: u64,
    /// In: the CPU's address of user memory. Out: where to `mmap` any other kind.
    pub mmap_offset: u64,
    pub gpu_id: u32,
    pub flags: u32,
}

pub const ALLOCATE_VRAM: u32 = 1;
pub const ALLOCATE_USERPTR: u32 = 1 << 2;
pub const ALLOCATE_WRITABLE: u32 = 1 << 31;

#[repr(C)]
pub struct MapMemory {
    pub handle: u64,
    pub device_ids: u64,
    pub devices: u32,
    pub succeeded: u32,
}

#[repr(C)]
pub struct CreateEvent {
    /// In: the handle of the mailbox page, the first time. Out: not 0 if the event has a mailbox.
    pub page: u64,
    pub trigger_data: u32,
    pub kind: u32,
    pub auto_reset: u32,
    pub node: u32,
    pub id: u32,
    pub slot: u32,
}

pub const EVENT_SIGNAL: u32 = 0;
pub const EVENT_MEMORY: u32 = 8;
pub const SIGNAL_EVENT_LIMIT: u32 = 4096;

#[repr(C)]
pub struct WaitEvents {
    pub events: *mut EventData,
    pub count: u32,
    pub wait_for_all: u32,
    pub timeout_ms: u32,
    pub result: u32,
}

pub const WAIT_COMPLETE: u32 = 0;
pub const WAIT_TIMEOUT: u32 = 1;

#[repr(C)]
pub struct EventData {
    pub fault: MemoryException,
    pub extension: u64,
    pub id: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MemoryException {
    pub not_present: u32,
    pub read_only: u32,
    pub no_execute: u32,
    pub imprecise: u32,
    pub address: u64,
    pub gpu_id: u32,
    pub error_type: u32,
}

/// Offsets in `amd_queue_t`.
pub mod queue {
    pub const WRITE_INDEX: u64 = 56;
    pub const READ_INDEX: u64 = 128;
    pub const SCRATCH_PER_LANE: u64 = 176;
    pub const PROPERTIES: u64 = 180;
    pub const INACTIVE_SIGNAL: u64 = 192;

    pub const PROPERTY_PROFILING: u32 = 1 << 3;
    pub const PROPERTY_SCRATCH_ONCE: u32 = 1 << 4;

    /// What the packet processor asks of the runtime through the inactive signal.
    pub const NEED_SCRATCH: u64 = 1;
    pub const NEED_WAVE32_SCRATCH: u64 = 1024;
    pub const RECLAIM_SCRATCH: u64 = 512;
}

/// Values of the inactive signal that ROCr passes on to a queue's error callback.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum QueueError {
    Dimensions = 2,
    GroupSegmentSize = 4,
    KernelObject = 8,
    PacketFormat = 32,
    WorkgroupSize = 64,
    Aperture = 1 << 29,
    IllegalInstruction = 1 << 30,
    Trap = 1 << 31,
}

/// Offsets in `amd_signal_t`.
pub mod signal {
    pub const VALUE: u64 = 8;
    pub const MAILBOX: u64 = 16;
    pub const EVENT_ID: u64 = 24;
    pub const START: u64 = 32;
    pub const END: u64 = 40;
}

/// Types of AQL packets, and offsets in them.
pub mod packet {
    pub const SIZE: u64 = 64;

    pub const VENDOR: u8 = 0;
    pub const INVALID: u8 = 1;
    pub const DISPATCH: u8 = 2;
    pub const BARRIER_AND: u8 = 3;
    pub const BARRIER_OR: u8 = 5;

    /// The third byte of a vendor packet.
    pub const VENDOR_PM4: u8 = 1;
    pub const VENDOR_BARRIER_VALUE: u8 = 2;

    pub const WORKGROUP: u64 = 4;
    pub const PRIVATE_SIZE: u64 = 24;
    pub const KERNEL_OBJECT: u64 = 32;
    pub const KERNARG: u64 = 40;
    pub const DEPENDENCIES: u64 = 8;
    pub const COMPLETION: u64 = 56;
}

/// Offsets in a kernel descriptor.
pub mod descriptor {
    pub const KERNARG_SIZE: u64 = 8;
    pub const ENTRY: u64 = 16;
    pub const PROPERTIES: u64 = 56;
}
