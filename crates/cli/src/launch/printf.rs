//! `run`'s part in buffered printf.

use kernarg_core::launch::printf::Buffer;
use kernarg_core::limits::PRINTF_BUFFER;
use kernarg_core::text::integer::within;

use crate::output;

#[derive(Clone, Copy, clap::Args)]
pub struct PrintfOptions {
    /// Room for buffered printf: OpenCL's, and HIP's with -mprintf-kind=buffered
    #[arg(long, value_name = "BYTES", value_parser = size, allow_negative_numbers = true)]
    #[arg(default_value_t = Self::default().printf_buffer)]
    pub printf_buffer: usize,
}

impl Default for PrintfOptions {
    fn default() -> Self {
        Self { printf_buffer: Buffer::default().size() }
    }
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
