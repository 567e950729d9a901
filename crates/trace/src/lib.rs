//! The recorder that `kernarg trace` loads into a program, and the way in which it reports.
//!
//! The recorder, in `src/recorder`, is an HSA tool library with no dependencies. It judges nothing.
//! It finds the command's folder by its own path, and puts a [`Ring`] there for its process.

#![deny(missing_docs)]
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

pub mod record;
mod ring;

pub use ring::Ring;

/// The recorder, as a shared library. It is empty unless this is built for glibc.
pub const RECORDER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/recorder.so"));
