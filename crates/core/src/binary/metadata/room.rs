//! Counts what the metadata of one text takes. Lines that hold none cost no memory.

use crate::model::{Cause, limits};

#[derive(Default)]
pub(crate) struct Room {
    bytes: u64,
    /// Code objects count too.
    pub kernels: u64,
    pub args: u64,
}

impl Room {
    /// For a key or a value of `size` bytes.
    pub fn take(&mut self, size: usize) {
        self.bytes += size as u64 + 8;
    }

    /// Fails once any limit has been passed.
    pub fn check(&self) -> Result<(), Cause> {
        limits::TEXT_METADATA.check(self.bytes)?;
        limits::TEXT_KERNELS.check(self.kernels)?;
        limits::TEXT_ARGUMENTS.check(self.args)
    }
}
