//! What lies inside an argument that is a struct or a union.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use crate::Arg;

/// A leaf of an argument's type. Those of a union overlap, and bit-fields can share a byte.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Member {
    /// From the start of the argument.
    pub offset: u32,
    /// For a bit-field, every byte that it touches.
    pub size: u32,
    /// Its path from the argument: `scale`, `shape.rows` or `corners[1].x`.
    pub name: String,
    pub type_name: String,
}

impl Member {
    pub fn new(offset: u32, size: u32, name: String, type_name: String) -> Self {
        Self { offset, size, name, type_name }
    }

    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.size)
    }
}

/// Which labels of a layout were read from DWARF, because the metadata lacks them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FromDebugInfo {
    pub names: bool,
    pub types: bool,
    pub members: bool,
}

impl Arg {
    /// Whether its members are in order and inside it. Readers of links and JSON check this.
    pub fn holds_its_members(&self) -> bool {
        self.members.is_sorted_by_key(|member| member.offset)
            && self.members.iter().all(|member| member.end() <= self.size)
    }

    /// The bytes that no member takes, from the start of the argument. None if it has no members.
    pub fn inner_padding(&self) -> Vec<Range<u32>> {
        let (mut padding, mut position) = (Vec::new(), 0);
        for member in &self.members {
            padding.push(position..member.offset);
            position = position.max(member.end());
        }
        padding.extend(self.members.first().map(|_| position..self.size));
        padding.retain(|bytes| !bytes.is_empty());
        padding
    }
}
