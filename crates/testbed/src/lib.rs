//! Devices and compiled kernels for the tests that launch something.

mod capture;
mod compile;
mod device;
mod tools;

pub use capture::{Captured, captured, captured_grid};
pub use compile::{compile, hip_program, host_program, libomptarget_program, region_kernel};
pub use device::{Device, devices, every_device, every_emulated_device, on_device, on_devices};
pub use tools::{clangs, newer_tool, rocm, tool};
