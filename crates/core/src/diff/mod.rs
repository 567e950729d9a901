//! What differs between two layouts, and which kernels of two inputs to compare.
//!
//! What one side does not say is never a difference, and neither is the version by itself.

mod arguments;
mod kernels;
mod matching;

use alloc::vec::Vec;

use crate::{Arg, Layout, Listed};
pub use kernels::{Item, pair_kernels, pair_targets};

/// Who must act on a change, from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Class {
    /// Nobody: every byte is where it was.
    Harmless,
    /// Whoever allocates the segment and fills its implicit fields.
    Runtime,
    /// Every caller.
    Breaking,
}

impl Class {
    pub const WORST_FIRST: [Self; 3] = [Self::Breaking, Self::Runtime, Self::Harmless];

    pub fn name(self) -> &'static str {
        match self {
            Self::Harmless => "harmless",
            Self::Runtime => "runtime",
            Self::Breaking => "breaking",
        }
    }
}

/// One argument on both sides, or on the one side that has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pair {
    /// An index into the old [`Layout::args`]; `None` if the argument was added.
    pub old: Option<usize>,
    /// An index into the new [`Layout::args`]; `None` if the argument was removed.
    pub new: Option<usize>,
    pub implicit: bool,
    pub moved: bool,
    pub resized: bool,
    pub rekinded: bool,
    pub renamed: bool,
    pub retyped: bool,
    /// A dynamic LDS pointer asks the runtime for another alignment.
    pub realigned: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// Every argument of both sides once: explicit ones, then implicit ones, each in the new order.
    /// One is left out if the other side is a fragment that may have it too.
    pub pairs: Vec<Pair>,
    /// Whether the segment's size differs.
    pub resized: bool,
    /// Whether the segment's alignment differs.
    pub realigned: bool,
    pub preload_changed: bool,
}

impl Pair {
    pub fn class(&self) -> Option<Class> {
        let is_one_sided = self.old.is_none() || self.new.is_none();
        if is_one_sided || self.moved || self.resized || self.rekinded {
            Some(if self.implicit { Class::Runtime } else { Class::Breaking })
        } else if self.realigned {
            Some(Class::Runtime)
        } else {
            (self.renamed || self.retyped).then_some(Class::Harmless)
        }
    }

    pub fn is_same(&self) -> bool {
        self.class().is_none()
    }
}

impl Comparison {
    /// The worst class of any difference, or `None` if nothing differs.
    pub fn class(&self) -> Option<Class> {
        let segment = self.resized || self.realigned || self.preload_changed;
        self.pairs.iter().filter_map(Pair::class).chain(segment.then_some(Class::Runtime)).max()
    }
}

pub fn compare(old: &Layout, new: &Layout) -> Comparison {
    // A demangler and a compiler spell one type in different ways.
    let spelled_alike =
        old.types_derived == new.types_derived && old.debug_info.types == new.debug_info.types;
    let pair = |(from, to): (Option<usize>, Option<usize>)| {
        let (a, b) = (from.map(|at| &old.args[at]), to.map(|at| &new.args[at]));
        let implicit = a.or(b).is_some_and(|arg| arg.kind.is_implicit());
        let changes = a.zip(b).map(|(a, b)| changes(a, b, spelled_alike)).unwrap_or_default();
        Pair { old: from, new: to, implicit, ..changes }
    };
    let is_known = |pair: &(Option<usize>, Option<usize>)| match *pair {
        (Some(at), None) => surely_lacks(new, old, at),
        (None, Some(at)) => surely_lacks(old, new, at),
        _ => true,
    };
    Comparison {
        pairs: arguments::pair(old, new).into_iter().filter(is_known).map(pair).collect(),
        resized: differ(&old.declared_size, &new.declared_size),
        realigned: differ(&old.align, &new.align),
        preload_changed: differ(&old.preload, &new.preload),
    }
}

/// Whether the two leave out the same arguments, if any.
fn list_alike(old: &Layout, new: &Layout) -> bool {
    old.listed == new.listed && matches!(old.listed, Listed::All | Listed::Changed)
}

/// Whether `layout` would list the argument that `other` has at `index`, if it had it.
fn surely_lacks(layout: &Layout, other: &Layout, index: usize) -> bool {
    let arg = &other.args[index];
    match layout.listed {
        Listed::All => true,
        _ if list_alike(layout, other) => true,
        Listed::First => arg.offset < layout.fields_end(),
        _ => layout.args.iter().any(|own| own.offset < arg.end() && arg.offset < own.end()),
    }
}

fn changes(old: &Arg, new: &Arg, compare_types: bool) -> Pair {
    let is_explicit = !old.kind.is_implicit();
    Pair {
        moved: old.offset != new.offset,
        resized: old.size != new.size,
        rekinded: old.kind != new.kind,
        renamed: is_explicit && differ(&old.name, &new.name),
        retyped: is_explicit && compare_types && differ(&old.type_name, &new.type_name),
        realigned: differ(&old.pointee_align, &new.pointee_align),
        ..Pair::default()
    }
}

fn differ<T: PartialEq>(old: &Option<T>, new: &Option<T>) -> bool {
    matches!((old, new), (Some(old), Some(new)) if old != new)
}
