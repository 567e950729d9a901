//! Devices and compiled kernels for the tests that launch something.

mod capture;
mod compile;
mod device;
mod tools;

pub use capture::{Captured, captured, captured_grid};
pub use compile::{compile, host_program, libomptarget_program, region_kernel};
pub use device::{Device, devices, on_device, on_devices};
pub use tools::{openmp, rocm, tool};
