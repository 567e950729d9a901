//! What either side puts on some bytes, and which of them have the same name.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;

use crate::abi::ValueKind;
use crate::signature::Param;
use crate::{Arg, Layout, Member};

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
}

pub fn bytes(arg: &Arg) -> Range<u32> {
    arg.offset..arg.end()
}

/// The kernel's fields that have bytes, in the metadata's order.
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
            bytes: bytes(arg),
            is_named: name.is_some(),
            name: name.unwrap_or_else(|| format!("arg{}", place.unwrap_or(0))),
            type_name: arg.type_name.as_deref().unwrap_or_default(),
            kind: &arg.kind,
            members: &arg.members,
        }));
    }
    items
}

/// The parameters or members that have bytes.
pub fn of_params(params: &[Param]) -> Vec<Item<'_>> {
    let params = params.iter().enumerate().filter(|(_, param)| param.size > 0);
    params
        .map(|(place, param)| Item {
            bytes: param.offset..param.offset.saturating_add(param.size),
            name: param.name.clone().unwrap_or_else(|| format!("arg{place}")),
            is_named: param.name.is_some(),
            type_name: &param.type_name,
            kind: &param.kind,
            members: &param.members,
        })
        .collect()
}

impl<'a> Item<'a> {
    /// Its members, each named by its path below `prefix`.
    pub fn leaves(&self, prefix: &str) -> Vec<Self> {
        let at = |offset| self.bytes.start.saturating_add(offset);
        let leaf = |member: &'a Member| Self {
            bytes: at(member.offset)..at(member.end()),
            name: format!("{prefix}.{}", member.name),
            is_named: true,
            type_name: &member.type_name,
            kind: &ValueKind::ByValue,
            members: &[],
        };
        self.members.iter().map(leaf).collect()
    }

    /// Whether its name says that it only takes up room: `pad`, `reserved2`.
    pub fn is_called_padding(&self) -> bool {
        let is_word = |part: &str| {
            let stem = part.trim_matches(|c: char| !c.is_ascii_alphabetic());
            let words = ["pad", "padding", "reserved", "unused", "dummy"];
            words.iter().any(|word| word.eq_ignore_ascii_case(stem))
        };
        self.name.split('.').any(is_word)
    }

    /// Host code also marks filler with an underscore, as in `_p0`.
    pub fn is_filler(&self) -> bool {
        self.is_called_padding() || self.name.split('.').any(|part| part.starts_with('_'))
    }

    /// The name less what an identifier cannot hold, and what clang adds to a coerced argument.
    fn key(&self) -> String {
        let key: String = self.name.chars().filter(|c| c.is_alphanumeric()).collect();
        key.strip_suffix("coerce").map_or_else(|| key.clone(), String::from)
    }
}

/// The host's and the kernel's items whose name each side has once.
///
/// `arg0` and so on, as exported structs call arguments with no name, count only if the host has
/// them all: others number from 1.
pub fn namesakes<'i, 'a>(
    host: &'i [Item<'a>],
    kernel: &'i [Item<'a>],
) -> Vec<(&'i Item<'a>, &'i Item<'a>)> {
    let by_key = |items: &'i [Item<'a>], with_unnamed: bool| {
        let mut map = HashMap::new();
        for item in items.iter().filter(|item| item.is_named || with_unnamed) {
            map.entry(item.key()).and_modify(|only| *only = None).or_insert(Some(item));
        }
        map
    };
    let of_host = by_key(host, false);
    let numbers_alike = kernel.iter().all(|it| it.is_named || of_host.contains_key(&it.key()));
    let of_kernel = by_key(kernel, numbers_alike);
    let pair = |item: &Item| Some(((*of_host.get(&item.key())?)?, (*of_kernel.get(&item.key())?)?));
    kernel.iter().filter(|item| !item.is_called_padding()).filter_map(pair).collect()
}
