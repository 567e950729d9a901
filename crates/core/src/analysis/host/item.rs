//! What either side puts on some bytes.

use alloc::{format, string::String, sync::Arc, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;

use super::names;
use crate::analysis::check;
use crate::model::abi::ValueKind;
use crate::model::ty::{Bits, Shape};
use crate::model::{Layout, Member, Type};

/// An argument, an implicit field or a member.
#[derive(Clone)]
pub struct Item<'a> {
    /// In the segment.
    pub bytes: Range<u32>,
    /// Its own name, else one made from its place.
    pub name: String,
    pub is_named: bool,
    pub type_name: &'a str,
    pub kind: &'a ValueKind,
    pub members: &'a [Member],
    pub of_type: Option<Arc<Type>>,
    pub is_bit_field: bool,
    /// Where a bit-field lies, if that is known.
    pub bits: Option<Bits>,
    /// Whether the kernel has an argument of its name, so that it is no filler whatever that is.
    pub is_matched: bool,
}

/// The fields that have bytes, in the layout's order.
pub fn of_layout(layout: &Layout) -> Vec<Item<'_>> {
    let mut places = 0..;
    let (mut items, mut listed) = (Vec::new(), HashMap::new());
    for arg in &layout.args {
        let place = if arg.kind.is_implicit() { None } else { places.next() };
        let mut name = place.map_or_else(|| Some(arg.kind.name().into()), |_| arg.name.clone());
        // Exported structs number an implicit field that is listed again.
        let times = listed.entry(arg.kind.name()).and_modify(|times| *times += 1).or_insert(1);
        if arg.kind.hidden().is_some() && *times > 1 {
            name = name.map(|name| format!("{name}_{times}"));
        }
        items.extend((arg.size > 0).then(|| Item {
            bytes: arg.offset..arg.end(),
            is_named: name.is_some(),
            name: name.unwrap_or_else(|| format!("arg{}", place.unwrap_or(0))),
            type_name: arg.type_name.as_deref().unwrap_or_default(),
            kind: &arg.kind,
            members: &arg.members,
            of_type: arg.of_type(),
            is_bit_field: false,
            bits: None,
            is_matched: false,
        }));
    }
    items
}

/// Those of `items` that touch `bytes`. They are in order, and share no byte.
pub fn on<'i, 'a>(items: &'i [Item<'a>], bytes: &Range<u32>) -> &'i [Item<'a>] {
    let items = &items[items.partition_point(|item| item.bytes.end <= bytes.start)..];
    &items[..items.partition_point(|item| item.bytes.start < bytes.end)]
}

impl<'a> Item<'a> {
    /// Its members, each named by its path below `prefix`.
    pub fn leaves(&self, prefix: &str) -> Vec<Self> {
        let at = |offset| self.bytes.start.saturating_add(offset);
        let leaf = |member: &'a Member| Self {
            bytes: at(member.offset)..at(member.end()),
            name: if prefix.is_empty() {
                member.name.clone()
            } else {
                format!("{prefix}.{}", member.name)
            },
            is_named: true,
            type_name: &member.type_name,
            kind: &ValueKind::ByValue,
            members: &[],
            of_type: Some(member.of_type()),
            is_bit_field: member.bit_count().is_some(),
            bits: member.bits,
            is_matched: self.is_matched,
        };
        self.members.iter().map(leaf).collect()
    }

    /// Its members if it has any, else itself.
    pub fn flattened(&self) -> Vec<Self> {
        if self.members.is_empty() {
            [self.clone()].into()
        } else {
            self.leaves(if self.is_named { &self.name } else { "" })
        }
    }

    pub fn is_array(&self) -> bool {
        self.type_name.ends_with(']')
            || self.of_type.as_ref().is_some_and(|it| matches!(it.shape(), Shape::Array(..)))
    }

    /// Whether a kernel's field only takes up room. A convolution's `padding` has a type name.
    pub fn is_called_padding(&self) -> bool {
        check::is_called_padding(&self.name)
            && (self.type_name.is_empty() || self.is_array() || !names::may_be_value(&self.name))
    }

    /// Host code also marks filler with an underscore, as in `_p0`.
    pub fn is_filler(&self) -> bool {
        let is_bulk = self.is_array() || !self.members.is_empty() || self.name.contains('.');
        if self.is_matched {
            self.name.split_once('.').is_some_and(|(_, inner)| names::is_filler(inner, false))
        } else {
            names::is_filler(&self.name, is_bulk)
        }
    }

    pub fn mentions(&self, words: &str) -> bool {
        let name = self.name.to_lowercase();
        words.split(' ').any(|word| name.contains(word))
    }

    /// Whether a host's member is named as a part of the implicit block would be.
    pub fn is_called_implicit(&self) -> bool {
        self.mentions("hidden implicit block_count blockcount group_size groupsize remainder global_offset globaloffset grid_dims hostcall printf heap multigrid queue completion dynamic_lds private_base shared_base")
    }

    /// `count (int)`.
    pub fn called(&self) -> String {
        let spelled =
            || self.of_type.as_ref().filter(|it| !it.ends_opaque()).map(|it| format!("{it}"));
        Some(self.type_name.into())
            .filter(|it: &String| !it.is_empty())
            .or_else(spelled)
            .map_or(self.name.clone(), |it| format!("{} ({it})", self.name))
    }
}
