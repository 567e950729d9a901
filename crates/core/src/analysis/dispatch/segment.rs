//! What only a whole recorded launch shows: the segment's own memory, and its implicit fields.

use alloc::{format, vec::Vec};
use core::ops::Range;

use super::{Dispatch, Packet};
use crate::analysis::check::{Code, Finding};
use crate::analysis::decode;
use crate::model::abi::{Hidden, Role};

impl Dispatch<'_> {
    /// Whether the segment's memory is aligned, and large enough.
    pub fn segment_findings(&self) -> Vec<Finding> {
        let layout = &self.kernel.layout;
        let Some(start) = self.segment.filter(|_| layout.size() > 0) else { return Vec::new() };
        let (size, align) = (layout.size(), layout.align.unwrap_or(1).max(1));
        let misaligned = (!start.is_multiple_of(align.into())).then(|| {
            let message = format!(
                "It lies at {start:#x}, and the kernel demands a multiple of {align}. The device \
                 drops low address bits as it loads, so the kernel may read other bytes. Align \
                 it."
            );
            Finding::new(Code::SegmentMisaligned, None, "The segment is not aligned", message)
        });
        let room = match self.memory.extent_at(start) {
            Some(memory) => (memory.end - start).min(size.into()) as u32,
            None if start == 0 => 0,
            // It may be the runtime's own memory, or be readable by the device alone.
            None => size,
        };
        let short = (room < size).then(|| {
            let message = format!(
                "The memory at {start:#x} has {room} bytes left, and the kernel's segment has \
                 {size}. Allocate kernarg_segment_size bytes, which counts the implicit fields \
                 too."
            );
            Finding::new(
                Code::SegmentTooSmall,
                Some(room..size),
                "The segment's memory is too small",
                message,
            )
        });
        short.into_iter().chain(misaligned).collect()
    }

    /// The implicit fields that the code may read, against the packet.
    pub fn implicit_findings(&self, packet: &Packet) -> Vec<Finding> {
        let (layout, loads) = (&self.kernel.layout, self.kernel.loads.as_ref());
        let is_loaded =
            |bytes: Range<u32>| loads.is_some_and(|loads| !loads.within(bytes).is_empty());
        let matters = |finding: &Finding| {
            let bytes = finding.bytes.clone().unwrap_or_default();
            // No packet has OpenCL's global offsets.
            let mut fields = layout.args.iter().filter(|arg| bytes.contains(&arg.offset));
            fields.any(|arg| {
                let is_decided = arg.kind.role() == Role::Geometry
                    || bytes.len() > arg.size as usize && arg.kind.is_implicit();
                is_decided
                    && (is_loaded(arg.offset..arg.end())
                        || loads.is_none_or(|loads| !loads.is_complete))
            })
        };
        let mut found = packet
            .geometry()
            .map_or(Vec::new(), |it| decode::block_findings(layout, self.capture, Some(&it)));
        found.retain(matters);
        for arg in [Hidden::HostcallBuffer, Hidden::PrintfBuffer, Hidden::HeapV1]
            .into_iter()
            .filter_map(|it| layout.find(it))
        {
            let (bytes, name) = (arg.offset..arg.end(), arg.kind.name());
            if self
                .capture
                .get(bytes.clone())
                .is_some_and(|value| value.iter().all(|&byte| byte == 0))
                && is_loaded(bytes.clone())
            {
                let message = format!(
                    "The code loads {name}, at byte {}, and the launcher left it 0. The kernel \
                     faults if it reaches printf, assert or malloc. Fill it, or build without \
                     those.",
                    arg.offset
                );
                found.push(Finding::new(
                    Code::NullService,
                    Some(bytes),
                    format!("{name} is null"),
                    message,
                ));
            }
        }
        found
    }
}
