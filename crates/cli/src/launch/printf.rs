//! `run`'s part in buffered printf.

use kernarg_core::limits::PRINTF_BUFFER;
use kernarg_core::{printf::Buffer, typed::within};

use crate::output;

#[derive(Clone, Copy, clap::Args)]
pub struct PrintfOptions {
    /// Room for buffered printf: OpenCL's, and HIP's with -mprintf-kind=buffered
    #[arg(long, value_name = "BYTES", value_parser = size, allow_negative_numbers = true)]
    #[arg(default_value_t = Buffer::default().size())]
    pub printf_buffer: usize,
}

impl PrintfOptions {
    pub fn warn_of_overflow(self) {
        output::warning(&format!(
            "the printf buffer overflowed its {} bytes, so later output is lost. \
             Print less, or raise --printf-buffer",
            self.printf_buffer
        ));
    }
}

fn size(text: &str) -> Result<usize, String> {
    within(text, 1, PRINTF_BUFFER.max.into()).map(|size| size as usize)
}
