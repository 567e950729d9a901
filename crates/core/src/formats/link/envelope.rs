//! What surrounds a link's sections: compression, a length, a checksum and base64url.

use alloc::{boxed::Box, string::String, vec::Vec};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, compress_to_output,
    create_comp_flags_from_zip_params,
};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};

use super::Error;
use super::dictionary::DICTIONARY;
use super::wire::{WireReader, WireWriter};
use crate::model::limits;

const CHECKSUM_SIZE: usize = 4;
/// Enough characters to hold the length. Every payload is longer.
const HEAD: usize = 8;

/// The payload for `sections`.
pub fn seal(sections: &[u8]) -> Result<String, Error> {
    limits::LINK_EXPANDED.check(sections.len() as u64)?;
    // Short matches far back cost more than they save, unless the text repeats itself.
    let [mut stream, filtered] = [CompressionStrategy::Default, CompressionStrategy::Filtered]
        .map(|strategy| deflate(sections, strategy));
    if filtered.len() < stream.len() {
        stream = filtered;
    }
    // Markdown leaves a last `_` out of a link, so the payload must not end in a sign.
    if stream.last().is_some_and(|last| last & 0x3f >= 62) {
        stream.push(0);
    }
    let mut bytes = WireWriter::default();
    bytes.number(stream.len() as u64);
    bytes.0.extend(crc32fast::hash(&stream).to_le_bytes());
    bytes.0.extend(stream);
    Ok(URL_SAFE_NO_PAD.encode(bytes.0))
}

/// How many characters the payload that starts with `characters` has. What follows is not its own.
pub fn length(characters: &[u8]) -> Result<usize, Error> {
    let head = URL_SAFE_NO_PAD.decode(characters.get(..HEAD).ok_or(Error::Cut)?);
    let head = head.map_err(|_| Error::Edited)?;
    let mut reader = WireReader(&head);
    let stream: u64 = reader.number().map_err(|_| Error::Edited)?;
    limits::LINK_TEXT.check(stream).map_err(|_| Error::Edited)?;
    let size = head.len() - reader.0.len() + CHECKSUM_SIZE + stream as usize;
    Ok((size * 4).div_ceil(3))
}

/// The compressed stream of a whole payload, if its checksum holds.
pub fn unseal(payload: &[u8]) -> Option<Vec<u8>> {
    let bytes = URL_SAFE_NO_PAD.decode(payload).ok()?;
    let mut reader = WireReader(&bytes);
    let length = reader.number().ok()?;
    let (checksum, stream) = (reader.take(CHECKSUM_SIZE).ok()?, reader.take(length).ok()?);
    (length > 0 && checksum == crc32fast::hash(stream).to_le_bytes()).then(|| stream.into())
}

/// `miniz_oxide` takes no preset dictionary. Compressing it first, and dropping that output at a
/// byte boundary, gives the same stream.
fn deflate(sections: &[u8], strategy: CompressionStrategy) -> Vec<u8> {
    let (best, raw) = (10, -15);
    let flags = create_comp_flags_from_zip_params(best, raw, strategy as i32);
    let (mut compressor, mut stream) = (Box::new(CompressorOxide::new(flags)), Vec::new());
    compress_to_output(&mut compressor, DICTIONARY, TDEFLFlush::Sync, |_| true);
    compress_to_output(&mut compressor, sections, TDEFLFlush::Finish, |bytes| {
        stream.extend(bytes);
        true
    });
    stream
}

pub fn inflate(mut stream: &[u8]) -> Result<Vec<u8>, Error> {
    let flags = inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let most = DICTIONARY.len() + limits::LINK_EXPANDED.max as usize;
    let mut decompressor = Box::<DecompressorOxide>::default();
    let (mut out, mut end) = (DICTIONARY.to_vec(), DICTIONARY.len());
    loop {
        out.resize((out.len() * 2).min(most + 1), 0);
        let (status, read, written) = decompress(&mut decompressor, stream, &mut out, end, flags);
        (stream, end) = (&stream[read..], end + written);
        match status {
            _ if end > most => return Err(limits::LINK_EXPANDED.exceeded().into()),
            TINFLStatus::Done => return Ok(out[DICTIONARY.len()..end].into()),
            TINFLStatus::HasMoreOutput => {}
            _ => return Err(Error::Malformed("it does not inflate")),
        }
    }
}
