//! What a link holds of captured values, when its sender asked for them.

use super::Error;
use super::wire::{Reader, Writer};
use crate::decode::Capture;
use crate::limits;

/// Bytes past `extent` are some other memory's, and stay out. So does the dump's address.
pub fn write(capture: Option<&Capture>, extent: u32) -> Writer {
    let mut body = Writer::default();
    let Some(capture) = capture else { return body };
    body.number(capture.is_arguments_only);
    let mut end = 0;
    for (offset, bytes) in capture.runs().take_while(|&(offset, _)| offset < extent) {
        let size = (bytes.len() as u32).min(extent - offset);
        body.number(offset - end);
        body.number(size);
        body.0.extend(&bytes[..size as usize]);
        end = offset + size;
    }
    body
}

pub fn read(body: &mut Reader) -> Result<Capture, Error> {
    let (mut capture, mut end) = (Capture::new(), 0);
    capture.is_arguments_only = body.number::<u8>()? == 1;
    while !body.is_empty() {
        let (gap, size): (u32, u32) = (body.number()?, body.number()?);
        let offset = end + u64::from(gap);
        end = offset + u64::from(size);
        limits::SEGMENT_SIZE.check(end)?;
        capture.put(offset as u32, body.take(size as usize)?);
    }
    Ok(capture)
}
