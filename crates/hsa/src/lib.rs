//! Launches AMD GPU kernels through ROCr, AMD's HSA runtime.
//!
//! The runtime is loaded at run time, so a program builds and starts without ROCm. Arguments are
//! packed by [`kernarg_core::launch`], each at the offset that the kernel's metadata declares.
//!
//! This needs a GPU. It is the crate's `scale` example, which the tests run on an emulated one.
//!
//! ```no_run
#![doc = include_str!("../examples/scale.rs")]
//! ```
//!
//! # Handles
//!
//! A handle frees what it holds on drop, and keeps alive what it depends on, so handles can be
//! dropped in any order. All are `Send` and `Sync`. To run kernels at once, give each thread its
//! own [`Queue`]. The runtime runs until [`Runtime::shut_down`]. Before ROCm 6.4, or version 1.14
//! of the driver's interface, destroying a queue can hang, so a dropped one is kept for reuse.
//!
//! # When a launch does not finish
//!
//! After a time-out, a cancellation or a queue error, that queue is stopped; make another. ROCr
//! does not say whether the kernel really ended, so what was allocated or loaded at that moment
//! stays until the process exits. After [`Error::MemoryFault`] or [`Error::DeviceReset`] the driver
//! runs nothing more for this process, and each call that needs a GPU returns that error.
#![deny(missing_docs)]

mod agent;
mod buffer;
mod confirm;
mod device;
mod dispatch;
mod error;
mod executable;
mod hostcall;
mod library;
mod lifetime;
mod memory;
mod module;
pub mod openmp;
mod options;
pub mod printf;
mod printf_buffer;
mod queue;
mod ring;
mod runtime;
mod search;
mod session;
mod signal;
mod sys;
mod teardown;

pub use buffer::Buffer;
pub use confirm::Prober;
pub use device::{Device, Properties};
pub use error::{Error, Status};
pub use kernarg_core::launch::{Geometry, Hostcall, Launch, Value};
pub use kernarg_core::launch::{hostcall::Protocol, hostcall::Violation, printf::Stream};
pub use module::{Kernel, LoadedSizes, Module};
pub use options::{Options, print_to_process};
pub use queue::{Completed, Queue};
pub use runtime::{Runtime, Version};
