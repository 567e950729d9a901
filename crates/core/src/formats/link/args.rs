//! The argument list of a link. A usual argument is one byte: its shape.

use alloc::{borrow::Cow, vec::Vec};

use super::Error;
use super::wire::{WireReader, WireWriter};
use crate::model::abi::ValueKind;
use crate::model::{Arg, limits};

// Codes that come before a shape, each with a value that overrides it.
const SKIP: u8 = 0;
const OFFSET: u8 = 1;
const SIZE: u8 = 2;
const ADDRESS_SPACE: u8 = 3;
const POINTEE_ALIGN: u8 = 4;
const KIND: u8 = 5;
const FIRST_SHAPE: u8 = 6;

/// A value kind, a size and an address space.
type Shape = (&'static str, u32, Option<&'static str>);

/// Frozen, which is why it repeats the ABI's table. A later kind is spelled out with [`KIND`].
const SHAPES: [Shape; 38] = [
    ("by_value", 4, None),
    ("by_value", 8, None),
    ("by_value", 1, None),
    ("by_value", 2, None),
    ("by_value", 16, None),
    ("global_buffer", 8, Some("global")),
    ("global_buffer", 8, Some("generic")),
    ("global_buffer", 8, Some("constant")),
    ("global_buffer", 8, None),
    ("dynamic_shared_pointer", 4, Some("local")),
    ("image", 8, Some("constant")),
    ("sampler", 8, Some("constant")),
    ("pipe", 8, Some("global")),
    ("queue", 8, Some("global")),
    ("hidden_none", 8, None),
    ("hidden_block_count_x", 4, None),
    ("hidden_block_count_y", 4, None),
    ("hidden_block_count_z", 4, None),
    ("hidden_group_size_x", 2, None),
    ("hidden_group_size_y", 2, None),
    ("hidden_group_size_z", 2, None),
    ("hidden_remainder_x", 2, None),
    ("hidden_remainder_y", 2, None),
    ("hidden_remainder_z", 2, None),
    ("hidden_global_offset_x", 8, None),
    ("hidden_global_offset_y", 8, None),
    ("hidden_global_offset_z", 8, None),
    ("hidden_grid_dims", 2, None),
    ("hidden_printf_buffer", 8, None),
    ("hidden_hostcall_buffer", 8, None),
    ("hidden_multigrid_sync_arg", 8, None),
    ("hidden_heap_v1", 8, None),
    ("hidden_default_queue", 8, None),
    ("hidden_completion_action", 8, None),
    ("hidden_dynamic_lds_size", 4, None),
    ("hidden_private_base", 4, None),
    ("hidden_shared_base", 4, None),
    ("hidden_queue_ptr", 8, None),
];

/// Where an argument lies unless the link says otherwise.
fn usual_offset(previous_end: u32, size: u32) -> u64 {
    u64::from(previous_end).next_multiple_of(1 << size.trailing_zeros().min(3))
}

fn nearest_shape(arg: &Arg) -> (u8, Shape) {
    let differences = |&(_, (kind, size, space)): &(u8, Shape)| {
        (kind != arg.kind.name(), space != arg.address_space.as_deref(), size != arg.size)
    };
    (FIRST_SHAPE..).zip(SHAPES).min_by_key(differences).unwrap_or((FIRST_SHAPE, SHAPES[0]))
}

pub fn write(args: &[Arg]) -> Result<WireWriter, Error> {
    let (mut out, mut previous_end) = (WireWriter::default(), 0);
    for arg in args {
        let (shape, (kind, size, space)) = nearest_shape(arg);
        let place = match u64::from(arg.offset).checked_sub(usual_offset(previous_end, arg.size)) {
            Some(skip) => (SKIP, (skip > 0).then_some(skip as u32)),
            None => (OFFSET, Some(arg.offset)),
        };
        let size = (size != arg.size).then_some(arg.size);
        for (code, value) in [place, (SIZE, size), (POINTEE_ALIGN, arg.pointee_align)] {
            if let Some(value) = value {
                out.number(code);
                out.number(value);
            }
        }
        if space != arg.address_space.as_deref() {
            out.number(ADDRESS_SPACE);
            out.optional_text(arg.address_space.as_deref())?;
        }
        if kind != arg.kind.name() {
            out.number(KIND);
            out.text(arg.kind.name())?;
        }
        out.number(shape);
        previous_end = arg.end();
    }
    Ok(out)
}

pub fn read(body: &mut WireReader) -> Result<Vec<Arg>, Error> {
    let mut args = Vec::new();
    while !body.is_empty() {
        limits::ARGUMENTS.check(args.len() as u64 + 1)?;
        args.push(read_arg(body, args.last().map_or(0, Arg::end))?);
    }
    Ok(args)
}

fn read_arg(body: &mut WireReader, previous_end: u32) -> Result<Arg, Error> {
    let (mut skip, mut offset, mut size) = (0u32, None, None);
    let (mut space, mut pointee_align, mut kind) = (None, None, None);
    let shape = loop {
        match body.number()? {
            SKIP => skip = body.number()?,
            OFFSET => offset = Some(body.number()?),
            SIZE => size = Some(body.number()?),
            ADDRESS_SPACE => space = Some(body.optional_text()?.map(Cow::Owned)),
            POINTEE_ALIGN => pointee_align = Some(body.number()?),
            KIND => kind = Some(body.text()?),
            shape => break SHAPES.get(usize::from(shape - FIRST_SHAPE)),
        }
    };
    let &(usual_kind, usual_size, usual_space) =
        shape.ok_or(Error::Malformed("an argument has an unknown shape"))?;
    let size = size.unwrap_or(usual_size);
    let after_skip = usual_offset(previous_end, size) + u64::from(skip);
    let offset = offset.unwrap_or(u32::try_from(after_skip).unwrap_or(u32::MAX));
    let mut arg = Arg::new(offset, size, ValueKind::parse(kind.as_deref().unwrap_or(usual_kind)));
    arg.address_space = space.unwrap_or(usual_space.map(Cow::Borrowed));
    arg.pointee_align = pointee_align;
    Ok(arg)
}
