//! From a kernel, its argument values and a geometry to the bytes that a launch sends.
//!
//! ```
//! use kernarg_core::abi::{Hidden, ValueKind};
//! use kernarg_core::launch::{Geometry, Launch, Services, Value, pack};
//! use kernarg_core::{Arg, Kernel};
//!
//! let mut kernel = Kernel::default();
//! kernel.layout.args = vec![
//!     Arg::new(0, 2, ValueKind::ByValue),
//!     Arg::new(8, 4, ValueKind::Hidden(Hidden::BlockCountX)),
//! ];
//! let launch = Launch::new(Geometry::new(&[1000], &[256])?, vec![Value::Bytes(vec![7, 1])]);
//! let packed = pack(&kernel, &launch, &Services::default())?;
//! assert_eq!(packed.bytes, [7, 1, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0]);
//! # Ok::<(), kernarg_core::launch::Error>(())
//! ```

pub mod confirm;
mod error;
mod geometry;
mod grid_sync;
pub mod hostcall;
mod hostcall_slot;
mod image;
mod implicit;
pub(crate) mod openmp;
mod packet;
pub mod printf;
mod segment;

use alloc::vec::Vec;

pub use error::Error;
pub use geometry::Geometry;
pub use hostcall_slot::Hostcall;
pub use image::Image;
pub use implicit::{Services, implicit_value, implicit_values, needed_services, supplied_fields};
pub use packet::{PACKET_SIZE, packet};
pub use segment::{Packed, check_fields, pack};

/// What the caller gives for one explicit argument.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// Exactly the argument's bytes, in memory order.
    Bytes(Vec<u8>),
    /// An address on the device.
    Pointer(u64),
    /// This many bytes of LDS, for a `dynamic_shared_pointer`. The packer places them.
    Lds(u32),
}

/// All that the caller chooses about one dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// The grid and the workgroup.
    pub geometry: Geometry,
    /// One for each explicit argument, in order.
    pub values: Vec<Value>,
    /// Bytes of LDS for HIP's `extern __shared__`.
    pub dynamic_lds: u32,
    /// Bytes of scratch for each work-item, where the compiler could not bound the stack.
    pub stack_size: u32,
    /// OpenCL's global offset.
    pub global_offset: [u64; 3],
    /// Where the hostcall pointer goes.
    pub hostcall: Hostcall,
}

impl Launch {
    /// What AMD's OpenCL runtime and LLVM's OpenMP runtime give. HIP gives 1 KiB.
    pub const DEFAULT_STACK_SIZE: u32 = 16 << 10;

    /// With no dynamic LDS, and the default stack and hostcall slot.
    pub fn new(geometry: Geometry, values: Vec<Value>) -> Self {
        let stack_size = Self::DEFAULT_STACK_SIZE;
        Self {
            geometry,
            values,
            dynamic_lds: 0,
            stack_size,
            global_offset: [0; 3],
            hostcall: Hostcall::Auto,
        }
    }
}
