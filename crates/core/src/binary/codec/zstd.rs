//! Any number of zstd frames in a row (RFC 8878).

use core::hash::Hasher;

use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::io::Read;
use twox_hash::XxHash64;

use super::{Codec, Feed, Fetch};
use crate::model::{Cause, le, limits};

pub(crate) const MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const LONGEST_FRAME_HEADER: usize = 18;
/// With its header, and the checksum that may follow it.
const LARGEST_BLOCK: usize = 3 + (128 << 10) + 4;

/// Parallel compressors put such a frame before each real one.
fn is_skippable(head: &[u8]) -> bool {
    matches!(head, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

pub(super) fn starts_frame(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || is_skippable(head)
}

#[derive(Default)]
pub(super) struct Frames {
    decoder: FrameDecoder,
    /// Of the frame so far. The decoder's own would slow down every compressed bundle.
    hash: XxHash64,
}

impl Frames {
    pub fn read(
        &mut self,
        feed: &mut Feed,
        fetch: Fetch,
        output: &mut [u8],
    ) -> Result<usize, Cause> {
        loop {
            let count = self.decoder.read(output).map_err(|error| Codec::Zstd.invalid(error))?;
            if count > 0 {
                self.hash.write(&output[..count]);
                return Ok(count);
            }
            if !self.decoder.is_finished() {
                advance(feed, fetch, LARGEST_BLOCK, |input| {
                    self.decoder
                        .decode_blocks(input, BlockDecodingStrategy::UptoBlocks(1))
                        .map(drop)
                })?;
            } else if !self.start_next(feed, fetch)? {
                return Ok(0);
            }
        }
    }

    /// Whether there is another frame.
    fn start_next(&mut self, feed: &mut Feed, fetch: Fetch) -> Result<bool, Cause> {
        if self.decoder.get_checksum_from_data().is_some_and(|sum| sum != self.hash.finish() as u32)
        {
            return Err(Codec::Zstd.fails_checksum());
        }
        while feed.has_another(fetch, Codec::Zstd)? {
            if is_skippable(feed.peek(fetch, MAGIC.len())?) {
                let header: [u8; 8] = feed.take(fetch, Codec::Zstd)?;
                feed.skip(fetch, le(&header, 4, 4) as usize, Codec::Zstd)?;
                continue;
            }
            // A decoder that is used again reserves the whole window at once.
            *self = Self::default();
            self.decoder.set_max_window_size(limits::COMPRESSION_WINDOW.max);
            advance(feed, fetch, LONGEST_FRAME_HEADER, |input| self.decoder.reset(input))?;
            return Ok(true);
        }
        Ok(false)
    }
}

/// Runs a step of the decoder that takes at most `most` bytes.
fn advance(
    feed: &mut Feed,
    fetch: Fetch,
    most: usize,
    step: impl FnOnce(&mut &[u8]) -> Result<(), FrameDecoderError>,
) -> Result<(), Cause> {
    let input = feed.peek(fetch, most)?;
    let mut rest = input;
    let outcome = step(&mut rest);
    let has_run_out = rest.is_empty() && input.len() < most;
    let taken = input.len() - rest.len();
    feed.consume(taken);
    outcome.map_err(|error| match error {
        FrameDecoderError::WindowSizeTooBig { .. } => limits::COMPRESSION_WINDOW.exceeded(),
        _ if has_run_out => Codec::Zstd.cut_off(feed.fetched()),
        error => Codec::Zstd.invalid(error),
    })
}
