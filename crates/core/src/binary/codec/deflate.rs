//! DEFLATE, bare or as any number of gzip members (RFC 1952).

use alloc::boxed::Box;

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

use super::{Codec, Feed, Fetch};
use crate::model::{Cause, le};

pub(crate) const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";
const HAS_HEADER_CRC: u8 = 2;
const HAS_EXTRA: u8 = 4;
const HAS_NAME: u8 = 8;
const HAS_COMMENT: u8 = 16;

#[derive(Clone)]
pub(super) struct Inflater {
    codec: Codec,
    state: Box<InflateState>,
    next: Part,
    crc: crc32fast::Hasher,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Header,
    Body,
    Trailer,
    End,
}

impl Inflater {
    pub fn new(codec: Codec) -> Self {
        let next = if codec == Codec::Gzip { Part::Header } else { Part::Body };
        let state = InflateState::new_boxed(DataFormat::Raw);
        Self { codec, state, next, crc: crc32fast::Hasher::new() }
    }

    pub fn read(
        &mut self,
        feed: &mut Feed,
        fetch: Fetch,
        output: &mut [u8],
    ) -> Result<usize, Cause> {
        loop {
            match self.next {
                Part::Header => {
                    skip_header(feed, fetch)?;
                    self.state.reset(DataFormat::Raw);
                    self.next = Part::Body;
                }
                Part::Body => match self.inflate(feed, fetch, output)? {
                    0 => {}
                    count => return Ok(count),
                },
                Part::Trailer => {
                    let trailer: [u8; 8] = feed.take(fetch, self.codec)?;
                    if le(&trailer, 0, 4) as u32 != core::mem::take(&mut self.crc).finalize() {
                        return Err(self.codec.fails_checksum());
                    }
                    let has_another = feed.has_another(fetch, self.codec)?;
                    self.next = if has_another { Part::Header } else { Part::End };
                }
                Part::End => return Ok(0),
            }
        }
    }

    fn inflate(
        &mut self,
        feed: &mut Feed,
        fetch: Fetch,
        output: &mut [u8],
    ) -> Result<usize, Cause> {
        let step = inflate(&mut self.state, feed.peek(fetch, 1)?, output, MZFlush::None);
        feed.consume(step.bytes_consumed);
        let is_gzip = self.codec == Codec::Gzip;
        if is_gzip {
            self.crc.update(&output[..step.bytes_written]);
        }
        match step.status {
            Ok(MZStatus::StreamEnd) => self.next = if is_gzip { Part::Trailer } else { Part::End },
            Ok(_) | Err(MZError::Buf) if step.bytes_consumed + step.bytes_written > 0 => {}
            Ok(_) | Err(MZError::Buf) => return Err(self.codec.cut_off(feed.fetched())),
            Err(_) => return Err(self.codec.invalid("its DEFLATE data is invalid")),
        }
        Ok(step.bytes_written)
    }
}

fn skip_header(feed: &mut Feed, fetch: Fetch) -> Result<(), Cause> {
    let [_, _, _, flags, ..] = feed.take::<10>(fetch, Codec::Gzip)?;
    if flags & HAS_EXTRA != 0 {
        let size = u16::from_le_bytes(feed.take(fetch, Codec::Gzip)?);
        feed.skip(fetch, size.into(), Codec::Gzip)?;
    }
    for text in [HAS_NAME, HAS_COMMENT] {
        while flags & text != 0 && feed.take(fetch, Codec::Gzip)? != [0] {}
    }
    feed.skip(fetch, if flags & HAS_HEADER_CRC == 0 { 0 } else { 2 }, Codec::Gzip)
}
