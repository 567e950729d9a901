//! The `members` and `from_debug_info` keys, as they are written and read back.

use kernarg_core::{Arg, Layout, Member};
use serde::{Deserialize, Serialize};

/// Offsets count from the start of the segment, like every other in the JSON.
#[derive(Serialize, Deserialize)]
pub struct MemberJson {
    offset: u32,
    size: u32,
    name: String,
    type_name: String,
}

impl MemberJson {
    pub fn all(arg: &Arg) -> Vec<Self> {
        let one = |Member { offset, size, name, type_name, .. }| Self {
            offset: arg.offset.saturating_add(offset),
            size,
            name,
            type_name,
        };
        arg.members.iter().cloned().map(one).collect()
    }

    /// One that starts before its argument comes to lie past it, which the reader refuses.
    pub fn restore(self, arg_offset: u32) -> Member {
        Member::new(self.offset.wrapping_sub(arg_offset), self.size, self.name, self.type_name)
    }
}

#[derive(Serialize, Deserialize, PartialEq, Eq, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum DebugLabel {
    Names,
    Types,
    Members,
}

impl DebugLabel {
    pub fn all(layout: &Layout) -> Vec<Self> {
        let it = layout.debug_info;
        let all = [(it.names, Self::Names), (it.types, Self::Types), (it.members, Self::Members)];
        all.into_iter().filter_map(|(is_given, label)| is_given.then_some(label)).collect()
    }

    pub fn restore(self, layout: &mut Layout) {
        *match self {
            Self::Names => &mut layout.debug_info.names,
            Self::Types => &mut layout.debug_info.types,
            Self::Members => &mut layout.debug_info.members,
        } = true;
    }
}
