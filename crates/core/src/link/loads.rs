//! What a link holds about the bytes that a kernel's code loads.

use alloc::vec::Vec;

use super::Error;
use super::wire::{Reader, Writer};
use crate::loads::Loads;

pub fn write(loads: Option<&Loads>) -> Writer {
    let mut body = Writer::default();
    let Some(loads) = loads else { return body };
    body.number(loads.is_complete);
    let mut last = 0;
    for load in &loads.ranges {
        body.number(load.start.wrapping_sub(last));
        body.number(load.len() as u64);
        last = load.start;
    }
    body
}

pub fn read(body: &mut Reader) -> Result<Loads, Error> {
    const TOO_FAR: Error = Error::Malformed("a load is out of range");
    let is_complete = body.number::<u8>()? == 1;
    let (mut ranges, mut start) = (Vec::new(), 0u32);
    while !body.is_empty() {
        crate::limits::LOADS.check(ranges.len() as u64 + 1)?;
        start = start.wrapping_add(body.number()?);
        ranges.push(start..start.checked_add(body.number()?).ok_or(TOO_FAR)?);
    }
    Ok(Loads::new(ranges, is_complete))
}
