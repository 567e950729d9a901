//! The words for what lies inside a struct argument, and for where such knowledge comes from.

use std::ops::Range;

use kernarg_core::{Arg, Layout, Member, Part, What};
use serde::{Deserialize, Serialize};

use crate::plain::{count, safe};

/// How many members and runs of padding a card lists.
const MOST_FACTS: usize = 32;

/// A member, or padding between members. All text is already [safe].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inner {
    /// In the segment.
    pub bytes: Range<u32>,
    /// `None` for padding.
    pub name: Option<String>,
    pub type_name: String,
}

/// The members and inner padding of a part, by offset.
pub fn of_part(layout: &Layout, part: &Part) -> Vec<Inner> {
    let What::Arg(index) = part.what else { return Vec::new() };
    let arg = &layout.args[index];
    let in_segment = |start, end| arg.offset.saturating_add(start)..arg.offset.saturating_add(end);
    let padding = |Range { start, end }| Inner {
        bytes: in_segment(start, end),
        name: None,
        type_name: String::new(),
    };
    let (mut gaps, mut inner) = (arg.inner_padding().into_iter().peekable(), Vec::new());
    for member in &arg.members {
        inner.extend(gaps.next_if(|gap| gap.start < member.offset).map(padding));
        inner.push(Inner {
            bytes: in_segment(member.offset, member.end()),
            name: Some(safe(&member.name).into()),
            type_name: safe(&member.type_name).into(),
        });
    }
    inner.extend(gaps.map(padding));
    inner
}

/// `Names, types and struct members come from debug info.`
pub fn source(layout: &Layout) -> Option<String> {
    let given = layout.debug_info;
    let all = [(given.names, "names"), (given.types, "types"), (given.members, "struct members")];
    let mut words: Vec<_> = all.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    let last = words.pop()?;
    let list = if words.is_empty() { last.into() } else { words.join(", ") + " and " + last };
    Some(format!("{}{} come from debug info.", list[..1].to_uppercase(), &list[1..]))
}

/// For the card of an explicit argument.
pub(crate) fn facts(layout: &Layout, part: &Part) -> Vec<(String, String)> {
    let inner = of_part(layout, part);
    let fact = |Inner { bytes, name, type_name }: &Inner| {
        let size = count(bytes.len(), "byte");
        let what = name.as_ref().map_or("Padding".into(), |name| format!("{name}: {type_name}"));
        (format!("At {}", bytes.start), format!("{what}, {size}"))
    };
    let mut facts: Vec<_> = inner.iter().take(MOST_FACTS).map(fact).collect();
    if let Some(next) = inner.get(MOST_FACTS) {
        let rest = inner[MOST_FACTS..].iter().filter(|it| it.name.is_some()).count();
        facts.push((format!("From {}", next.bytes.start), count(rest, "more member")));
    }
    facts.extend(source(layout).map(|source| ("Source".into(), source)));
    facts
}

/// Offsets count from the start of the segment, like every other in the JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct MemberJson {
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
pub(crate) enum DebugLabel {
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
