//! What lies inside an argument that is a struct or a union.

use alloc::{string::String, sync::Arc, vec::Vec};
use core::ops::Range;

use crate::model::ty::Bits;
use crate::model::{Arg, Type};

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
    /// Its type in the source.
    pub type_name: String,
    /// Where a bit-field lies in its bytes. Older links and JSON do not say.
    pub bits: Option<Bits>,
    pub(crate) stated_type: Option<Arc<Type>>,
}

impl Member {
    /// `offset` counts from the start of the argument.
    pub fn new(offset: u32, size: u32, name: String, type_name: String) -> Self {
        Self { offset, size, name, type_name, bits: None, stated_type: None }
    }

    /// What its bytes mean. For a bit-field, the type that it is declared with.
    pub fn of_type(&self) -> Arc<Type> {
        self.stated_type.clone().unwrap_or_else(|| Type::named(&self.type_name, self.size))
    }

    /// A bit-field's width, which its type name tells too.
    pub fn bit_count(&self) -> Option<u16> {
        self.bits.map(|bits| bits.count).or_else(|| self.type_name.rsplit_once(':')?.1.parse().ok())
    }

    /// The offset after its last byte.
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.size)
    }
}

/// Which labels of a layout were read from DWARF, because the metadata lacks them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FromDebugInfo {
    /// The names of arguments.
    pub names: bool,
    /// Their types.
    pub types: bool,
    /// The members of structs.
    pub members: bool,
}

impl Arg {
    /// Whether its members are in order and inside it. Readers of links and JSON check this.
    pub fn holds_its_members(&self) -> bool {
        self.members.is_sorted_by_key(|member| member.offset)
            && self.members.iter().all(|member| member.end() <= self.size)
    }

    /// The bytes that no member takes, from the start of the argument. Empty without members.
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
