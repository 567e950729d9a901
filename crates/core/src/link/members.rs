//! What a link holds about the members of arguments, and what came from debug info.

use super::Error;
use super::wire::{Reader, Writer};
use crate::{FromDebugInfo, Layout, Member, limits};

const NAMES: u8 = 1;
const TYPES: u8 = 2;
const MEMBERS: u8 = 4;

pub fn write(layout: &Layout) -> Result<Writer, Error> {
    let mut body = Writer::default();
    let FromDebugInfo { names, types, members } = layout.debug_info;
    let flags = NAMES * u8::from(names) + TYPES * u8::from(types) + MEMBERS * u8::from(members);
    let last = layout.args.iter().rposition(|arg| !arg.members.is_empty());
    if flags != 0 || last.is_some() {
        body.number(flags);
    }
    for arg in &layout.args[..last.map_or(0, |last| last + 1)] {
        body.number(arg.members.len() as u64);
        let mut previous = 0;
        for member in &arg.members {
            // Steps repeat where offsets do not, and so compress.
            body.number(member.offset.wrapping_sub(previous));
            body.number(member.size);
            body.text(&member.name)?;
            body.text(&member.type_name)?;
            previous = member.offset;
        }
    }
    Ok(body)
}

pub fn read(body: &mut Reader, layout: &mut Layout) -> Result<(), Error> {
    let flags: u8 = body.number()?;
    let [names, types, members] = [NAMES, TYPES, MEMBERS].map(|flag| flags & flag != 0);
    layout.debug_info = FromDebugInfo { names, types, members };
    for arg in &mut layout.args {
        let count = if body.is_empty() { 0 } else { body.number()? };
        limits::MEMBERS.check(count)?;
        let mut offset = 0u32;
        for _ in 0..count {
            offset = offset.wrapping_add(body.number()?);
            arg.members.push(Member::new(offset, body.number()?, body.text()?, body.text()?));
        }
        if !arg.holds_its_members() {
            return Err(Error::Malformed("a member lies outside its argument"));
        }
    }
    Ok(())
}
