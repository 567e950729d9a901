//! Compressed offload bundles: `CCOB`, a version and a method, sizes, a hash, then one stream.

use alloc::{
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::budget::Expansion;
use crate::binary::codec::ZSTD_MAGIC;
use crate::binary::source::Window;
use crate::model::{Cause, Problem, le, limits};

pub(crate) const MAGIC: &[u8] = b"CCOB";

const WHAT: &str = "the compressed bundle";

/// A zstd decoder. Callers that can link C may bring one faster than [`Ruzstd`].
pub trait Zstd {
    /// Expands one frame, failing if it gives more than `size` bytes.
    fn expand(&mut self, frame: &[u8], size: usize) -> Result<Vec<u8>, ExpandError>;

    /// Takes back a buffer that is done with, for a decoder that wants to use it again.
    fn reclaim(&mut self, _buffer: Vec<u8>) {}
}

/// Why a frame does not expand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExpandError {
    /// There is no room for the result.
    OutOfMemory,
    /// It gives more bytes than were asked for.
    TooLarge,
    /// The frame is damaged, in the decoder's words.
    Invalid(String),
}

/// The built-in decoder. Reuse one: its tables are costly to make.
#[derive(Default)]
pub struct Ruzstd(FrameDecoder);

impl Zstd for Ruzstd {
    fn expand(&mut self, mut frame: &[u8], size: usize) -> Result<Vec<u8>, ExpandError> {
        let mut expanded = Vec::new();
        expanded.try_reserve_exact(size).map_err(|_| ExpandError::OutOfMemory)?;
        // The bundler asks for a window as large as the bundle.
        self.0.set_max_window_size((size as u64).next_power_of_two().max(1 << 27));
        self.0.reset(&mut frame).map_err(|error| ExpandError::Invalid(error.to_string()))?;
        while !self.0.is_finished() {
            self.0
                .decode_blocks(&mut frame, BlockDecodingStrategy::UptoBytes(1 << 20))
                .map_err(|error| ExpandError::Invalid(error.to_string()))?;
            if expanded.len() + self.0.can_collect() > size {
                return Err(ExpandError::TooLarge);
            }
            self.0
                .collect_to_writer(&mut expanded)
                .map_err(|error| ExpandError::Invalid(error.to_string()))?;
        }
        Ok(expanded)
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Header {
    is_zstd: bool,
    size: u64,
    /// With the header.
    pub total_size: u64,
    pub expanded_size: u64,
}

fn header_size(version: u64) -> Option<u64> {
    [20, 24, 32].get(usize::try_from(version).ok()?.checked_sub(1)?).copied()
}

/// Whether the magic is followed by a known version, and the start of the stream that it announces.
pub(super) fn is_plausible(head: &[u8]) -> bool {
    let stream = header_size(le(head, 4, 2)).and_then(|size| head.get(size as usize..));
    stream.is_some_and(|stream| match le(head, 6, 2) {
        0 => stream.first_chunk().is_some_and(|&header| is_zlib_header(header)),
        1 => stream.starts_with(ZSTD_MAGIC),
        _ => false,
    })
}

/// RFC 1950: the method is DEFLATE, and the two bytes are a multiple of 31.
fn is_zlib_header(header: [u8; 2]) -> bool {
    header[0] & 0x0f == 8 && u16::from_be_bytes(header).is_multiple_of(31)
}

impl Header {
    pub fn parse(bundle: Window, expansion: &mut Expansion) -> Result<Self, Problem> {
        let start = bundle.read(0, 8, WHAT)?;
        let (version, method) = (le(&start, 4, 2), le(&start, 6, 2));
        let Some(size) = header_size(version).filter(|_| method <= 1) else {
            let message = format!(
                "a compressed bundle has version {version} and method {method}; \
                 only versions 1 to 3, zlib and zstd are known"
            );
            return Err(bundle.problem(Cause::malformed(message)));
        };
        let bytes = bundle.read(0, size, WHAT)?;
        let (stated_total, expanded_size) = match version {
            1 => (None, le(&bytes, 8, 4)),
            2 => (Some(le(&bytes, 8, 4)), le(&bytes, 12, 4)),
            _ => (Some(le(&bytes, 8, 8)), le(&bytes, 16, 8)),
        };
        limits::EXPANDED_SIZE.check(expanded_size).map_err(|cause| bundle.problem(cause))?;
        let total_size = match stated_total {
            Some(total) => total,
            // Version 1 states no total, so only the stream says where the next bundle starts.
            None if method == 1 => size + zstd_frame_size(bundle.skip(size))?,
            None => {
                expansion.spend(expanded_size).map_err(|cause| bundle.problem(cause))?;
                size + expand_zlib(bundle.skip(size), expanded_size, &mut |_| {})?
            }
        };
        if total_size <= size {
            return Err(bundle
                .problem(Cause::malformed("a compressed bundle is smaller than its own header")));
        }
        bundle.part(0, total_size, WHAT)?;
        Ok(Self { is_zstd: method == 1, size, total_size, expanded_size })
    }

    /// For a bare zstd frame. An `expanded_size` of 0 leaves it to the frame to say.
    pub fn of_frame(frame: Window, mut expanded_size: u64) -> Result<Self, Problem> {
        if expanded_size == 0 {
            let mut decoder = FrameDecoder::new();
            let header = decoder.reset(&frame.take(32).bytes()?[..]);
            header.map_err(|error| does_not_expand(frame, &error.to_string()))?;
            expanded_size = decoder.content_size();
        }
        limits::EXPANDED_SIZE.check(expanded_size).map_err(|cause| frame.problem(cause))?;
        Ok(Self { is_zstd: true, size: 0, total_size: frame.size, expanded_size })
    }

    pub fn expand(self, bundle: Window, zstd: &mut dyn Zstd) -> Result<Vec<u8>, Problem> {
        let stream = bundle.take(self.total_size).skip(self.size);
        let mut expanded = Vec::new();
        if self.is_zstd {
            // Bounded by the frame itself, since a false total could take in gigabytes.
            let frame = stream.take(zstd_frame_size(stream)?).bytes()?;
            expanded =
                zstd.expand(&frame, self.expanded_size as usize).map_err(|error| match error {
                    ExpandError::OutOfMemory => bundle.problem(Cause::OutOfMemory),
                    ExpandError::TooLarge => {
                        does_not_expand(bundle, "it is larger than its header says")
                    }
                    ExpandError::Invalid(reason) => does_not_expand(bundle, &reason),
                })?;
        } else {
            let reserved = expanded.try_reserve_exact(self.expanded_size as usize);
            reserved.map_err(|_| bundle.problem(Cause::OutOfMemory))?;
            expand_zlib(stream, self.expanded_size, &mut |bytes| {
                expanded.extend_from_slice(bytes)
            })?;
        }
        if expanded.len() as u64 != self.expanded_size {
            return Err(does_not_expand(bundle, "it is smaller than its header says"));
        }
        Ok(expanded)
    }
}

fn does_not_expand(at: Window, reason: &str) -> Problem {
    at.problem(Cause::malformed(format!("a compressed bundle does not expand ({reason})")))
}

/// Steps over the blocks of a zstd frame (RFC 8878, 3.1.1) without decoding them.
fn zstd_frame_size(frame: Window) -> Result<u64, Problem> {
    let start = frame.read(0, 5, WHAT)?;
    if !start.starts_with(ZSTD_MAGIC) {
        return Err(does_not_expand(frame, "no zstd frame follows its header"));
    }
    let descriptor = usize::from(start[4]);
    let single_segment = (descriptor >> 5 & 1) as u64;
    let mut position = 5
        + (1 - single_segment)
        + [0, 1, 2, 4][descriptor & 3]
        + [single_segment, 2, 4, 8][descriptor >> 6];
    loop {
        frame.part(0, position + 3, WHAT)?;
        let block = le(&frame.read(position, 3, WHAT)?, 0, 3);
        if block == 0 {
            return Err(does_not_expand(frame, "zeros stand where a zstd block should"));
        }
        let is_run = block >> 1 & 3 == 1;
        position += 3 + if is_run { 1 } else { block >> 3 };
        if block & 1 == 1 {
            let checksum = if descriptor & 4 == 0 { 0 } else { 4 };
            return Ok(frame.part(0, position + checksum, WHAT)?.size);
        }
    }
}

/// Inflates into `sink`, and gives the number of bytes that the stream took.
fn expand_zlib(stream: Window, most: u64, sink: &mut dyn FnMut(&[u8])) -> Result<u64, Problem> {
    const CHUNK: usize = 64 << 10;
    let mut state = InflateState::new_boxed(DataFormat::Zlib);
    let mut output = vec![0; CHUNK];
    let (mut consumed, mut produced) = (0, 0);
    loop {
        let chunk = stream.skip(consumed).take(CHUNK as u64).bytes()?;
        let mut input = &chunk[..];
        loop {
            let step = inflate(&mut state, input, &mut output, MZFlush::None);
            input = &input[step.bytes_consumed..];
            consumed += step.bytes_consumed as u64;
            produced += step.bytes_written as u64;
            if produced > most {
                return Err(does_not_expand(stream, "it is larger than its header says"));
            }
            sink(&output[..step.bytes_written]);
            match step.status {
                Ok(MZStatus::StreamEnd) => return Ok(consumed),
                Ok(_) if input.is_empty() && consumed < stream.size => break,
                Ok(_) if step.bytes_consumed + step.bytes_written > 0 => {}
                _ if consumed == stream.size => {
                    return Err(stream.problem(Cause::CutOff {
                        what: WHAT.into(),
                        needs: consumed + 1,
                        has: consumed,
                    }));
                }
                _ => return Err(does_not_expand(stream, "its zlib stream is invalid")),
            }
        }
    }
}
