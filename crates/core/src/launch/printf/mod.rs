//! A kernel's printf, from the words that the device sends to the bytes that C would print.
//!
//! The format comes from the device, so it never reaches a C library. It is parsed here, and each
//! number goes to the caller's [`Numbers`] with a specification that is built anew.

mod arguments;
mod buffer;
mod format;
mod formats;
mod number;
mod opencl;
mod spec;

use alloc::vec::Vec;

use crate::model::limits::{Limit, PRINTF_BUFFER};
use arguments::Arguments;
pub use buffer::{Buffer, Records};
pub use formats::Formats;
pub use number::{Number, Numbers, Scalar};

/// Where a message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// The output of one call to printf. It need not be UTF-8.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Printed {
    /// Where it goes.
    pub stream: Stream,
    /// The formatted text.
    pub bytes: Vec<u8>,
}

/// Why a call to printf printed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("a printf message is for stream {0}, and only stdout (0) and stderr (1) exist")]
    UnknownStream(u64),
    #[error("a printf message ends inside its format or a string. Look for a stray write")]
    Unterminated,
    #[error("a printf format has %n, which cannot write to the device. Use printf's result")]
    WriteBack,
    #[error("a printf call asks for more than {max} {counts}. Check its format and arguments")]
    PastLimit { max: u64, counts: &'static str },
    #[error(
        "the printf buffer holds no known record at byte {offset}, so the rest is not printed. \
         Look for a stray write"
    )]
    BadRecord { offset: usize },
    #[error("a printf buffer holds at most {} bytes. Ask for less", PRINTF_BUFFER.max)]
    BufferTooLarge,
}

fn check(limit: Limit, value: usize) -> Result<(), Error> {
    let Limit { max, counts } = limit;
    if value as u64 <= max { Ok(()) } else { Err(Error::PastLimit { max, counts }) }
}

/// Formats one whole hostcall message: the control word, the format, then the arguments.
/// `kernarg_hsa::printf::message` is this, with the C library for `numbers`.
pub fn message(words: &[u64], numbers: Numbers) -> Result<Printed, Error> {
    let (stream, rest) = match words {
        [] => return Err(Error::Unterminated),
        [0, rest @ ..] => (Stream::Stdout, rest),
        [1, rest @ ..] => (Stream::Stderr, rest),
        [other, ..] => return Err(Error::UnknownStream(*other)),
    };
    let bytes: Vec<u8> = rest.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(Printed { stream, bytes: with_inline_format(&bytes, numbers)? })
}

fn with_inline_format(words: &[u8], numbers: Numbers) -> Result<Vec<u8>, Error> {
    let mut arguments = Arguments::Words(words);
    let format = arguments.string()?.ok_or(Error::Unterminated)?;
    format::print(format, arguments, numbers)
}
