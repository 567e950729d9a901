//! Why a launch cannot be packed. Arguments are counted from 0, among the explicit ones.

use alloc::{format, string::String};

use crate::model::Cause;

/// Why a launch does not suit a kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("a grid and a workgroup have 1 to 3 dimensions, not {0}")]
    Dimensions(usize),
    #[error("the grid is empty: its size along {axis} is 0")]
    EmptyGrid { axis: char },
    #[error("the workgroup is empty: its size along {axis} is 0")]
    EmptyGroup { axis: char },
    #[error("the grid has {size} work-items along {axis}, and a dispatch holds {}", u32::MAX)]
    GridTooLarge { axis: char, size: u64 },
    #[error("a workgroup of {size} work-items is over the maximum of {max}")]
    GroupTooLarge { size: u64, max: u32 },
    #[error("the kernel requires a workgroup of {}", with_commas(.required))]
    GroupNotAsRequired { required: [u32; 3] },
    #[error("the kernel takes {expected} {}, and got {given}", arguments(*.expected))]
    ArgumentCount { expected: usize, given: usize },
    #[error("argument {index} has size {expected}, and its value has size {given}")]
    ValueSize { index: usize, expected: u32, given: usize },
    #[error("argument {index} is a pointer into LDS, so its value is a number of LDS bytes")]
    LdsExpected { index: usize },
    #[error("argument {index} is no pointer into LDS, and got LDS bytes")]
    LdsUnexpected { index: usize },
    #[error("LDS pointers start after the kernel's fixed LDS, and this input lacks that size")]
    FixedLdsUnknown,
    #[error("the launch needs more than {} bytes of LDS", u32::MAX)]
    LdsTooLarge,
    #[error("the field at offset {second} overlaps the one at bytes {first} to {first_last}")]
    Overlap { first: u32, first_last: u32, second: u32 },
    #[error("the field at offset {offset}, of size {size}, passes the segment's end at {end}")]
    PastSegment { offset: u32, size: u32, end: u32 },
    #[error("{kind} at offset {offset} has size {size}, which cannot hold {value}")]
    FieldTooSmall { kind: String, offset: u32, size: u32, value: u64 },
    #[error("a positional hostcall pointer is for code object v4 and older")]
    PositionalTooNew,
    #[error("a positional hostcall pointer goes at offset {offset}, where {kind} is listed")]
    PositionalTaken { offset: u32, kind: String },
    #[error(
        "the kernel uses grid sync, which hangs or faults in any but a cooperative launch, and \
         this launcher makes none. Launch it with hipLaunchCooperativeKernel"
    )]
    GridSync,
    #[error(
        "the kernel declares clusters of {} workgroups, and this launcher dispatches none. Launch \
         it with HIP, or build it without cluster dimensions",
        with_commas(.0)
    )]
    Clusters([u32; 3]),
    #[error("the text may leave arguments out, so the whole segment is not known")]
    Fragment,
    #[error("the kernel is {0}")]
    PastLimit(Cause),
}

fn arguments(count: usize) -> &'static str {
    if count == 1 { "argument" } else { "arguments" }
}

fn with_commas([x, y, z]: &[u32; 3]) -> String {
    format!("{x},{y},{z}")
}
