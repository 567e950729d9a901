//! The host's side of `crates/hsa/probes/probe.s`: the orders in its image, and its output.

use alloc::vec::Vec;

use crate::binary::elf;
use crate::model::{Descriptor, le, target};

/// The most user SGPRs on any processor that has a probe. The probe reports all of them.
pub(super) const USER_SGPRS: u32 = 16;

/// Processors that run the same probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// gfx900 to gfx90c, but for gfx90a.
    Gfx9,
    /// gfx90a.
    Gfx90a,
    /// gfx940 to gfx950.
    Gfx94x,
    /// gfx10.
    Gfx10,
    /// gfx110x and gfx115x.
    Gfx11,
    /// gfx120x.
    Gfx12,
}

impl Family {
    /// `None` if no probe runs on `target`.
    pub fn of(target: &str) -> Option<Self> {
        target::flags(target)?;
        match target::processor(target).strip_prefix("gfx")?.as_bytes() {
            b"90a" => Some(Self::Gfx90a),
            [b'9', b'0', _] => Some(Self::Gfx9),
            [b'9', b'4' | b'5', _] => Some(Self::Gfx94x),
            [b'1', b'0', _, _] => Some(Self::Gfx10),
            [b'1', b'1', b'0' | b'5', _] => Some(Self::Gfx11),
            [b'1', b'2', b'0', _] => Some(Self::Gfx12),
            _ => None,
        }
    }

    /// Its processors, for a message.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gfx9 => "gfx9",
            Self::Gfx90a => "gfx90a",
            Self::Gfx94x => "gfx94x and gfx950",
            Self::Gfx10 => "gfx10",
            Self::Gfx11 => "gfx11",
            Self::Gfx12 => "gfx12",
        }
    }
}

/// One call of a host function, through the hostcall pointer at `offset`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Call {
    /// Of the hostcall pointer, in the segment.
    pub offset: u32,
    /// The address of the host function.
    pub function: u64,
}

impl Call {
    /// The function's first input.
    const QUESTION: u64 = u64::from_le_bytes(*b"kernarg?");

    /// What the host function does.
    pub fn answer(inputs: [u64; 7]) -> [u64; 2] {
        [!inputs[0], 0]
    }
}

/// What one dispatch of the probe is to do.
#[derive(Clone, Debug)]
pub struct Orders {
    /// The settings that it runs under.
    descriptor: Descriptor,
    /// How much of the segment it copies.
    bytes: u32,
    call: Call,
}

/// What one dispatch of the probe reported.
#[derive(Clone, Debug)]
pub struct Seen {
    pub(super) skipped_header: bool,
    pub(super) is_answered: bool,
    /// The user SGPRs, four bytes each.
    pub(super) sgprs: Vec<u8>,
    pub(super) segment: Vec<u8>,
}

const MARK: &[u8] = b"ORDERS->";
const OUT_ANSWER: usize = 8;
const OUT_SGPRS: usize = 16;
const OUT_SEGMENT: usize = 80;

impl Orders {
    /// Copies `bytes` of the segment under `descriptor`, or none if that gives no pointer to it.
    pub(super) fn new(descriptor: Descriptor, bytes: u32) -> Self {
        let bytes = pointer_sgpr(&descriptor).map_or(0, |_| bytes.next_multiple_of(4));
        Self { descriptor, bytes, call: Call::default() }
    }

    /// As [`new`](Self::new), with the segment's pointer as the only user SGPRs.
    pub(super) fn with_own_pointer(like: &Descriptor, bytes: u32) -> Self {
        let properties = like.properties & Descriptor::WAVE32 | Descriptor::ENABLE_POINTER;
        // As many as a compiler pads to for the gfx11 chips that need it.
        let user_sgpr_count = USER_SGPRS - 1;
        Self::new(Descriptor { properties, user_sgpr_count, preload_dwords: 0, ..*like }, bytes)
    }

    /// Makes `call` in place of copying the segment.
    pub(super) fn calling(self, call: Call) -> Self {
        Self { call, bytes: 0, ..self }
    }

    /// The bytes that the probe's report takes.
    pub fn output_size(&self) -> usize {
        OUT_SEGMENT + self.bytes as usize
    }

    /// `probe` for the device `target`, writing at `output`. `None` if either is of no known kind.
    pub fn image(&self, probe: &[u8], target: &str, output: u64) -> Option<Vec<u8>> {
        let orders = memchr::memmem::find(probe, MARK)?;
        let Self { descriptor, bytes, call } = self;
        let fields: [(usize, &[u8]); 7] = [
            (elf::FLAGS_AT, &target::flags(target)?.to_le_bytes()),
            (orders + 8, &output.to_le_bytes()),
            (orders + 16, &pointer_sgpr(descriptor).unwrap_or(0).to_le_bytes()),
            (orders + 20, &bytes.to_le_bytes()),
            (orders + 24, &call.function.to_le_bytes()),
            (orders + 32, &call.offset.to_le_bytes()),
            (orders + 40, &Call::QUESTION.to_le_bytes()),
        ];
        let mut image = probe.to_vec();
        // The probe's descriptor ends where its orders start.
        descriptor.impose_on(image[..orders].last_chunk_mut()?);
        for (at, value) in fields {
            image.get_mut(at..at + value.len())?.copy_from_slice(value);
        }
        Some(image)
    }
}

/// The first of the two SGPRs that get the segment's address.
pub(super) fn pointer_sgpr(descriptor: &Descriptor) -> Option<u32> {
    let sgprs = descriptor.pointer_sgprs()?;
    (sgprs.end <= descriptor.user_sgpr_count).then_some(sgprs.start)
}

impl Seen {
    /// `None` if the probe did not reach its end.
    pub fn parse(output: &[u8]) -> Option<Self> {
        let (head, segment) = output.split_at_checked(OUT_SEGMENT)?;
        let skipped_header = match le(head, 0, 4) {
            1 => false,
            2 => true,
            _ => return None,
        };
        let is_answered = le(head, OUT_ANSWER, 8) == Call::answer([Call::QUESTION; 7])[0];
        let sgprs = head[OUT_SGPRS..].into();
        Some(Self { skipped_header, is_answered, sgprs, segment: segment.into() })
    }
}
