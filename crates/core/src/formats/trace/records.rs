//! The records of a trace, as bytes.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::ops::Range;

use super::Kept;
use crate::analysis::check::Finding;
use crate::analysis::dispatch::Packet;
use crate::binary::Source;
use crate::formats::link::wire::{WireReader, WireWriter};
use crate::formats::link::{Error, Link, Side};
use crate::model::{Cause, limits};

/// Kernels, findings and pieces are numbered from 0, in the order of their records.
#[derive(Clone, Debug, PartialEq)]
pub enum Record<'a> {
    /// A kernel and its target.
    Kernel(Box<Side>),
    /// A finding, and lines that give call stacks.
    Finding(Finding, Vec<String>),
    /// One dispatch.
    Launch(LaunchRecord<'a>),
    /// More findings for the launch with this number, or with 0 for none.
    Verdict(u64, Vec<usize>),
    /// What the reader should know, and whether that makes the trace incomplete.
    Remark(String, bool),
    /// So many launches of a kernel are not in the file.
    Omitted(usize, u64),
    /// The program has ended, and all is written.
    End,
    /// Some bytes of a code object or of memory.
    Piece(&'a [u8]),
    /// What is kept of a launch.
    Kept(Kept<Range<usize>>),
    /// One that a later version wrote.
    Unknown,
}

/// One dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchRecord<'a> {
    /// From 1.
    pub number: u64,
    /// `None` if its code was not seen.
    pub kernel: Option<usize>,
    /// Of its process.
    pub pid: u32,
    /// As the device got it.
    pub packet: Packet,
    /// As far as it could be read.
    pub segment: &'a [u8],
    /// The offset of each sound pointer, and its allocation.
    pub allocations: Vec<(u32, Range<u64>)>,
    /// By their numbers.
    pub findings: Vec<usize>,
}

const LENGTH_SIZE: usize = 4;

// The tag that a record starts with.
const UNKNOWN: u64 = 0;
const KERNEL: u64 = 1;
const FINDING: u64 = 2;
const LAUNCH: u64 = 3;
const VERDICT: u64 = 4;
const REMARK: u64 = 5;
const OMITTED: u64 = 6;
const END: u64 = 7;
const PIECE: u64 = 8;
const KEPT: u64 = 9;

impl<'a> Record<'a> {
    /// Appends it to `out`, unless it is past a limit.
    pub fn write(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        let start = out.len();
        out.extend([0; LENGTH_SIZE]);
        let mut writer = WireWriter(core::mem::take(out));
        let written = self.write_body(&mut writer);
        *out = writer.0;
        let length = out.len() - start - LENGTH_SIZE;
        out[start..][..LENGTH_SIZE].copy_from_slice(&(length as u32).to_le_bytes());
        written
            .and_then(|()| Ok(limits::TRACE_RECORD.check(length as u64)?))
            .inspect_err(|_| out.truncate(start))
    }

    fn write_body(&self, out: &mut WireWriter) -> Result<(), Error> {
        let numbers =
            |out: &mut WireWriter, all: &[usize]| all.iter().for_each(|&it| out.number(it as u64));
        match self {
            Self::Kernel(side) => {
                out.number(KERNEL);
                out.0.extend(Link::new(Side::clone(side)).sections()?);
            }
            Self::Finding(finding, stacks) => {
                out.number(FINDING);
                out.finding(finding)?;
                stacks.iter().try_for_each(|line| out.text(line))?;
            }
            Self::Launch(launch) => {
                [LAUNCH, launch.number, launch.pid.into(), launch.segment.len() as u64]
                    .into_iter()
                    .for_each(|it| out.number(it));
                out.optional(launch.kernel.map(|it| it as u64));
                out.0.extend_from_slice(&launch.packet.0);
                out.0.extend_from_slice(launch.segment);
                out.number(launch.allocations.len() as u64);
                for (offset, range) in &launch.allocations {
                    [u64::from(*offset), range.start, range.end - range.start]
                        .into_iter()
                        .for_each(|it| out.number(it));
                }
                numbers(out, &launch.findings);
            }
            Self::Verdict(launch, findings) => {
                out.number(VERDICT);
                out.number(*launch);
                numbers(out, findings);
            }
            Self::Remark(text, is_gap) => {
                out.number(REMARK);
                out.number(*is_gap);
                out.text(text)?;
            }
            Self::Omitted(kernel, count) => {
                out.number(OMITTED);
                out.number(*kernel as u64);
                out.number(*count);
            }
            Self::End => out.number(END),
            Self::Piece(bytes) => {
                out.number(PIECE);
                out.0.extend_from_slice(bytes);
            }
            Self::Kept(kept) => {
                out.number(KEPT);
                kept.write(out)?;
            }
            Self::Unknown => out.number(UNKNOWN),
        }
        Ok(())
    }

    /// From its bytes after the length.
    pub fn read(body: &'a [u8]) -> Result<Self, Error> {
        fn rest<'a, T>(
            mut from: WireReader<'a>,
            item: fn(&mut WireReader<'a>) -> Result<T, Error>,
        ) -> Result<Vec<T>, Error> {
            core::iter::from_fn(|| (!from.is_empty()).then(|| item(&mut from))).collect()
        }
        let mut from = WireReader(body);
        Ok(match from.number::<u64>()? {
            KERNEL => Self::Kernel(Link::from_sections(from.0)?.first.into()),
            FINDING => Self::Finding(from.finding()?, rest(from, WireReader::text)?),
            LAUNCH => {
                let (number, pid, size, kernel) =
                    (from.number()?, from.number()?, from.number()?, from.optional()?);
                let packet = from.take(64)?;
                let (packet, segment) =
                    (Packet(core::array::from_fn(|at| packet[at])), from.take(size)?);
                let count: u64 = from.number()?;
                let mut allocation = |_| {
                    let (offset, start, size): (_, u64, _) =
                        (from.number()?, from.number()?, from.number()?);
                    Ok((offset, start..start.saturating_add(size)))
                };
                let allocations = (0..count).map(&mut allocation).collect::<Result<_, Error>>()?;
                Self::Launch(LaunchRecord {
                    number,
                    kernel,
                    pid,
                    packet,
                    segment,
                    allocations,
                    findings: rest(from, WireReader::number)?,
                })
            }
            VERDICT => Self::Verdict(from.number()?, rest(from, WireReader::number)?),
            REMARK => {
                let is_gap = from.number::<u8>()? != 0;
                Self::Remark(from.text()?, is_gap)
            }
            OMITTED => Self::Omitted(from.number()?, from.number()?),
            END => Self::End,
            PIECE => Self::Piece(from.0),
            KEPT => Self::Kept(Kept::read(from)?),
            _ => Self::Unknown,
        })
    }
}

/// Steps through a trace's records, and holds only a piece of the file.
pub struct Records<'a> {
    source: &'a dyn Source,
    piece: Vec<u8>,
    piece_start: u64,
    /// Where the next record starts.
    pub position: u64,
    /// The least that is read at once.
    pub stride: usize,
}

impl<'a> Records<'a> {
    /// From the first on.
    pub fn new(source: &'a dyn Source) -> Self {
        Self {
            source,
            piece: Vec::new(),
            piece_start: 0,
            position: super::HEADER.len() as u64,
            stride: 1 << 20,
        }
    }

    fn bytes(&mut self, start: u64, size: usize) -> Result<Option<&[u8]>, Cause> {
        let Some(left) = self.source.size().checked_sub(start).filter(|&left| left >= size as u64)
        else {
            return Ok(None);
        };
        if start < self.piece_start
            || start + size as u64 > self.piece_start + self.piece.len() as u64
        {
            self.piece =
                self.source.read(start, left.min(size.max(self.stride) as u64) as usize)?.into();
            self.piece_start = start;
        }
        Ok(self.piece.get((start - self.piece_start) as usize..).and_then(|rest| rest.get(..size)))
    }

    /// The next whole record's bytes, for [`Record::read`].
    pub fn next_body(&mut self) -> Result<Option<&[u8]>, Cause> {
        let Some(&[a, b, c, d]) = self.bytes(self.position, LENGTH_SIZE)? else { return Ok(None) };
        let (start, length) =
            (self.position + LENGTH_SIZE as u64, u32::from_le_bytes([a, b, c, d]));
        limits::TRACE_RECORD.check(length.into())?;
        self.position = start + u64::from(length);
        self.bytes(start, length as usize)
    }
}
