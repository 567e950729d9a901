//! The C zstd decoder, about three times as fast as the core's own.

use kernarg_core::{ExpandError, Zstd};
use zstd::zstd_safe::{self, DCtx, zstd_sys::ZSTD_ErrorCode};

#[derive(Default)]
pub struct Libzstd {
    decoder: Option<DCtx<'static>>,
    /// Fresh pages cost more than decoding into them.
    spare: Vec<u8>,
}

impl Zstd for Libzstd {
    fn expand(&mut self, frame: &[u8], size: usize) -> Result<Vec<u8>, ExpandError> {
        // The decoder would take what follows the frame for another one.
        let length = zstd_safe::find_frame_compressed_size(frame).map_err(explain)?;
        let spare = Some(std::mem::take(&mut self.spare)).filter(|spare| spare.capacity() >= size);
        let mut expanded = spare.unwrap_or_default();
        expanded.clear();
        // Room that is never written takes no memory, and lets the next bundle fit.
        let room = if expanded.capacity() == 0 { size.next_power_of_two() } else { size };
        expanded.try_reserve_exact(room).map_err(|_| ExpandError::OutOfMemory)?;
        let decoder =
            self.decoder.take().or_else(DCtx::try_create).ok_or(ExpandError::OutOfMemory)?;
        let written = self
            .decoder
            .insert(decoder)
            .decompress(&mut expanded, &frame[..length])
            .map_err(explain)?;
        if written > size { Err(ExpandError::TooLarge) } else { Ok(expanded) }
    }

    fn reclaim(&mut self, buffer: Vec<u8>) {
        self.spare = buffer;
    }
}

fn explain(code: zstd_safe::ErrorCode) -> ExpandError {
    // The library returns its error numbers negated.
    let is = |known: ZSTD_ErrorCode| code.wrapping_neg() == known as usize;
    if is(ZSTD_ErrorCode::ZSTD_error_memory_allocation) {
        ExpandError::OutOfMemory
    } else if is(ZSTD_ErrorCode::ZSTD_error_dstSize_tooSmall) {
        ExpandError::TooLarge
    } else {
        ExpandError::Invalid(zstd_safe::get_error_name(code).into())
    }
}
