//! Fills a kernarg segment, each field at its declared offset.

use alloc::{vec, vec::Vec};

use super::{Error, Launch, Services, Value, implicit_values};
use crate::model::abi::ValueKind;
use crate::model::{Arg, Kernel, Layout};

/// A segment's bytes, and the memory sizes that go with them in the packet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packed {
    /// The whole segment.
    pub bytes: Vec<u8>,
    /// Bytes of LDS for each workgroup.
    pub group_segment_size: u32,
    /// Bytes of scratch for each work-item.
    pub private_segment_size: u32,
}

/// The segment for `launch`. Bytes that no field claims are 0.
pub fn pack(kernel: &Kernel, launch: &Launch, services: &Services) -> Result<Packed, Error> {
    let Kernel { layout, demands, .. } = kernel;
    check_fields(layout)?;
    let (expected, given) = (layout.explicit_args().count(), launch.values.len());
    if given != expected {
        return Err(Error::ArgumentCount { expected, given });
    }
    launch.geometry.check(demands)?;
    let has_lds_pointer = layout.args.iter().any(|arg| arg.kind == ValueKind::DynamicSharedPointer);
    if has_lds_pointer && demands.group_segment_fixed_size.is_none() {
        return Err(Error::FixedLdsUnknown);
    }

    let stack = if demands.uses_dynamic_stack { launch.stack_size } else { 0 };
    let mut packed = Packed {
        bytes: vec![0; layout.size() as usize],
        group_segment_size: demands.group_segment_fixed_size.unwrap_or(0),
        private_segment_size: demands.private_segment_fixed_size.unwrap_or(0).max(stack),
    };
    for (index, (arg, value)) in layout.explicit_args().zip(&launch.values).enumerate() {
        packed.put_value(index, arg, value)?;
    }
    packed.reserve_lds(launch.dynamic_lds, 1)?;
    for (arg, value) in implicit_values(layout, launch, services) {
        packed.put_number(arg, value)?;
    }
    if let Some((slot, size)) = launch.hostcall.added_slot(layout)? {
        packed.bytes.resize(size as usize, 0);
        packed.put_number(&slot, services.hostcall)?;
    }
    Ok(packed)
}

/// Refuses a layout in which some field has no bytes of its own inside the segment.
pub fn check_fields(layout: &Layout) -> Result<(), Error> {
    layout.check_limits().map_err(Error::PastLimit)?;
    if layout.completeness != crate::model::Completeness::All {
        return Err(Error::Fragment);
    }
    let end = layout.size();
    if let Some(arg) = layout.args.iter().find(|arg| arg.end() > end) {
        return Err(Error::PastSegment { offset: arg.offset, size: arg.size, end });
    }
    let mut fields: Vec<&Arg> = layout.args.iter().filter(|arg| arg.size > 0).collect();
    fields.sort_unstable_by_key(|arg| (arg.offset, arg.size));
    match fields.array_windows().find(|[first, second]| second.offset < first.end()) {
        Some([first, second]) => Err(Error::Overlap {
            first: first.offset,
            first_last: first.end() - 1,
            second: second.offset,
        }),
        None => Ok(()),
    }
}

impl Packed {
    fn put_value(&mut self, index: usize, arg: &Arg, value: &Value) -> Result<(), Error> {
        match (value, arg.kind == ValueKind::DynamicSharedPointer) {
            (Value::Lds(size), true) => {
                let offset = self.reserve_lds(*size, arg.pointee_align.unwrap_or(1))?;
                self.put_number(arg, offset.into())
            }
            (Value::Lds(_), false) => Err(Error::LdsUnexpected { index }),
            (_, true) => Err(Error::LdsExpected { index }),
            (Value::Bytes(bytes), false) => self.put_bytes(index, arg, bytes),
            (Value::Pointer(address), false) => self.put_bytes(index, arg, &address.to_le_bytes()),
        }
    }

    fn put_bytes(&mut self, index: usize, arg: &Arg, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() != arg.size as usize {
            return Err(Error::ValueSize { index, expected: arg.size, given: bytes.len() });
        }
        self.field(arg).copy_from_slice(bytes);
        Ok(())
    }

    /// Takes the declared size, even where the ABI has another.
    fn put_number(&mut self, arg: &Arg, value: u64) -> Result<(), Error> {
        let bytes = value.to_le_bytes();
        let (kept, lost) = bytes.split_at(bytes.len().min(arg.size as usize));
        if lost.iter().any(|&byte| byte != 0) {
            let (kind, offset, size) = (arg.kind.name().into(), arg.offset, arg.size);
            return Err(Error::FieldTooSmall { kind, offset, size, value });
        }
        self.field(arg)[..kept.len()].copy_from_slice(kept);
        Ok(())
    }

    fn field(&mut self, arg: &Arg) -> &mut [u8] {
        &mut self.bytes[arg.offset as usize..arg.end() as usize]
    }

    /// The offset of `size` more bytes of LDS.
    fn reserve_lds(&mut self, size: u32, align: u32) -> Result<u32, Error> {
        let offset = self.group_segment_size.checked_next_multiple_of(align.max(1));
        let offset = offset.ok_or(Error::LdsTooLarge)?;
        self.group_segment_size = offset.checked_add(size).ok_or(Error::LdsTooLarge)?;
        Ok(offset)
    }
}
