//! Expands compressed streams piece by piece, in bounded memory.

mod deflate;
mod feed;
mod xz;
mod zstd;

use alloc::{boxed::Box, format, vec};
use core::fmt::Display;
use core::ops::ControlFlow;

use crate::model::Cause;
pub(crate) use deflate::GZIP_MAGIC;
use feed::Feed;
pub(crate) use feed::Fetch;
pub(crate) use xz::MAGIC as XZ_MAGIC;
pub(crate) use zstd::MAGIC as ZSTD_MAGIC;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Stored,
    /// With no header, as in a zip file.
    Deflate,
    Gzip,
    Xz,
    Zstd,
}

impl Codec {
    /// Enough of a stream's start to tell its codec.
    const HEAD_SIZE: usize = XZ_MAGIC.len();

    /// The codec that a file's first bytes announce.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            _ if head.starts_with(GZIP_MAGIC) => Some(Self::Gzip),
            _ if head.starts_with(XZ_MAGIC) => Some(Self::Xz),
            _ => zstd::starts_frame(head).then_some(Self::Zstd),
        }
    }

    fn what(self) -> &'static str {
        match self {
            Self::Stored | Self::Deflate => "a zip member",
            Self::Gzip => "the gzip stream",
            Self::Xz => "the xz stream",
            Self::Zstd => "the zstd stream",
        }
    }

    fn invalid(self, reason: impl Display) -> Cause {
        Cause::malformed(format!("{} does not expand ({reason})", self.what()))
    }

    pub fn fails_checksum(self) -> Cause {
        Cause::malformed(format!("{} fails its checksum", self.what()))
    }

    fn cut_off(self, has: u64) -> Cause {
        Cause::CutOff { what: self.what().into(), needs: has + 1, has }
    }

    /// Unlike other damage, this casts no doubt on what was expanded before it.
    pub fn has_stray_end(self) -> Cause {
        Cause::malformed(format!("other bytes follow {}", self.what()))
    }
}

/// How far one stream has been expanded. It borrows nothing, so each step is given the bytes again.
pub(crate) struct Decoder {
    feed: Feed,
    state: State,
}

enum State {
    Stored,
    Deflate(deflate::Inflater),
    Xz(Box<xz::Streams>),
    Zstd(Box<zstd::Frames>),
}

impl Decoder {
    pub fn new(codec: Codec) -> Self {
        Self::fed_by(Feed::default(), codec)
    }

    fn fed_by(feed: Feed, codec: Codec) -> Self {
        let state = match codec {
            Codec::Stored => State::Stored,
            Codec::Deflate | Codec::Gzip => State::Deflate(deflate::Inflater::new(codec)),
            Codec::Xz => State::Xz(Box::default()),
            Codec::Zstd => State::Zstd(Box::default()),
        };
        Self { feed, state }
    }

    /// Fills some of `output`, which is not empty. It gives 0 only at the end.
    pub fn read(&mut self, fetch: Fetch, output: &mut [u8]) -> Result<usize, Cause> {
        match &mut self.state {
            State::Stored => {
                let input = self.feed.peek(fetch, 1)?;
                let count = input.len().min(output.len());
                output[..count].copy_from_slice(&input[..count]);
                self.feed.consume(count);
                Ok(count)
            }
            State::Deflate(inflater) => inflater.read(&mut self.feed, fetch, output),
            State::Xz(streams) => streams.read(&mut self.feed, fetch, output),
            State::Zstd(frames) => frames.read(&mut self.feed, fetch, output),
        }
    }

    /// A decoder that goes on from here, if this codec's state is small enough to copy.
    pub fn fork(&self) -> Option<Self> {
        let state = match &self.state {
            State::Stored => State::Stored,
            State::Deflate(inflater) => State::Deflate(inflater.clone()),
            State::Xz(_) | State::Zstd(_) => return None,
        };
        Some(Self { feed: self.feed.emptied(), state })
    }
}

/// Hands `sink` the expanded bytes of a gzip, xz or zstd stream piece by piece, in bounded memory.
/// Any other stream is handed over as it is.
///
/// `read` fills some of its buffer, and gives 0 at the end. If the stream is damaged, `sink` has
/// had what came before the damage.
pub fn expand_stream(
    read: &mut dyn FnMut(&mut [u8]) -> Result<usize, Cause>,
    sink: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Cause> {
    let fetch: Fetch = &mut |_, buffer| read(buffer);
    let mut feed = Feed::default();
    let codec = Codec::of(feed.peek(fetch, Codec::HEAD_SIZE)?).unwrap_or(Codec::Stored);
    let mut decoder = Decoder::fed_by(feed, codec);
    let mut piece = vec![0; 64 << 10];
    loop {
        let count = decoder.read(fetch, &mut piece)?;
        if count == 0 || sink(&piece[..count]).is_break() {
            return Ok(());
        }
    }
}
