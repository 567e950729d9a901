//! The words for what lies inside a struct argument, and for where such knowledge comes from.

use std::ops::Range;

use kernarg_core::{Layout, Part, PartKind};

use crate::escape::plain::{count, listed, safe};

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
    /// Its type in the source.
    pub type_name: String,
}

/// The members and inner padding of a part, by offset.
pub fn of_part(layout: &Layout, part: &Part) -> Vec<Inner> {
    let PartKind::Arg(index) = part.kind else { return Vec::new() };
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
    let words: Vec<_> = all.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    let list = listed(&words, all.len());
    let (initial, rest) = list.split_at_checked(1)?;
    Some(format!("{}{rest} come from debug info.", initial.to_uppercase()))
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
