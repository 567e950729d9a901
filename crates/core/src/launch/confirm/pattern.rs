//! The launch that a probe gets: a pattern in every field and gap, sent by the ordinary packer.

use alloc::vec::Vec;
use core::ops::Range;

use crate::launch::{Geometry, Launch, Value};
use crate::model::abi::ValueKind;
use crate::model::{Arg, Kernel, Layout};

/// A prime, so that each stride visits every value.
const PERIOD: u32 = 251;

/// The bytes that belong at these offsets. None is 0, those of one period all differ, and each
/// period steps by another stride, so bytes that come from the wrong place do not match.
pub(super) fn pattern(offsets: Range<u32>) -> impl Iterator<Item = u8> {
    offsets.map(|offset| {
        let (period, place) = (offset / PERIOD, offset % PERIOD);
        let (round, stride) = (period / (PERIOD - 1), period % (PERIOD - 1) + 1);
        ((place * stride + round) % PERIOD + 1) as u8
    })
}

/// The probe as a kernel, with its launch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StandIn {
    /// The metadata to pack by.
    pub kernel: Kernel,
    /// The values that put the pattern in each field.
    pub launch: Launch,
}

impl StandIn {
    /// Each part of `layout` becomes a value at the same offset, but for `served`, which stays the
    /// runtime's to fill. The layout must pass [`check_fields`](crate::launch::check_fields).
    pub fn new(layout: &Layout, served: Option<&Arg>) -> Self {
        let is_served = |offset| served.is_some_and(|arg| arg.offset == offset);
        let parts = layout.parts().into_iter();
        let mut args: Vec<_> = parts
            .filter(|part| part.size > 0 && !is_served(part.offset))
            .map(|part| Arg::new(part.offset, part.size, ValueKind::ByValue))
            .collect();
        let value = |arg: &Arg| Value::Bytes(pattern(arg.offset..arg.end()).collect());
        let values = args.iter().map(value).collect();
        args.extend(served.cloned());

        // The probe reads whole dwords, and firmware preloads whatever the descriptor names.
        let preloaded = layout.preload.unwrap_or_default().bytes().end;
        let declared_size = Some(layout.size().next_multiple_of(4).max(preloaded));
        let kernel =
            Kernel::new("probe".into(), Layout { declared_size, args, ..Layout::default() });
        let one = Geometry::new(&[1], &[1]).expect("one work-item is a geometry");
        Self { kernel, launch: Launch::new(one, values) }
    }
}
