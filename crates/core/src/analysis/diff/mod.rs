//! What differs between two layouts, and which kernels of two inputs to compare.
//!
//! What one side does not say is never a difference, and neither is the version by itself.

mod arguments;
mod changes;
mod instances;
mod kernels;
mod matching;
mod meaning;
mod members;
mod pair;
mod terms;

use alloc::vec::Vec;

use crate::model::{Completeness, Kernel, Layout};
pub use changes::{Change, ChangeKind, Changes};
pub use kernels::{Item, pair_kernels, pair_targets};
pub use members::MemberPair;
use pair::TypeSources;
pub use pair::{Pair, Unseen};
pub use terms::{LaunchChange, Terms};

/// Who must act on a change, from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Class {
    /// Nobody: every byte is where it was.
    Harmless,
    /// Whoever launches by hand: finds the kernel, allocates its segment and fills implicit fields.
    Runtime,
    /// Every caller.
    Breaking,
}

impl Class {
    /// The order of a report.
    pub const WORST_FIRST: [Self; 3] = [Self::Breaking, Self::Runtime, Self::Harmless];

    /// As reports and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Harmless => "harmless",
            Self::Runtime => "runtime",
            Self::Breaking => "breaking",
        }
    }
}

/// How two layouts differ, or two kernels.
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
    /// Whether other dwords are preloaded, or into other SGPRs.
    pub preload_changed: bool,
    /// What changed beside the segment. Empty if only layouts were compared.
    pub launch: Vec<LaunchChange>,
    /// What could not be compared.
    pub unseen: Unseen,
}

impl Comparison {
    /// The worst class of any difference, or `None` if nothing differs.
    pub fn class(&self) -> Option<Class> {
        let segment = self.resized || self.realigned || self.preload_changed;
        let launch = self.launch.iter().map(|change| change.class());
        self.pairs
            .iter()
            .filter_map(Pair::class)
            .chain(launch)
            .chain(segment.then_some(Class::Runtime))
            .max()
    }
}

/// Pairs the arguments of two layouts, and says how each differs.
pub fn compare(old: &Layout, new: &Layout) -> Comparison {
    let sources = TypeSources::new(old, new);
    let pair = |(from, to): (Option<usize>, Option<usize>)| {
        let (a, b) = (from.map(|at| &old.args[at]), to.map(|at| &new.args[at]));
        let implicit = a.or(b).is_some_and(|arg| arg.kind.is_implicit());
        let changes = a.zip(b).map(|(a, b)| sources.compare(a, b)).unwrap_or_default();
        Pair { old: from, new: to, implicit, ..changes }
    };
    let is_known = |pair: &(Option<usize>, Option<usize>)| match *pair {
        (Some(at), None) => surely_lacks(new, old, at),
        (None, Some(at)) => surely_lacks(old, new, at),
        _ => true,
    };
    let pairs: Vec<_> = arguments::pair(old, new).into_iter().filter(is_known).map(pair).collect();
    let partners = pairs.iter().filter_map(|it| Some((&old.args[it.old?], &new.args[it.new?])));
    let unseen = Unseen::of([old, new], partners);
    Comparison {
        pairs,
        resized: differ(&old.declared_size, &new.declared_size),
        realigned: differ(&old.align, &new.align),
        preload_changed: differ(&old.preload, &new.preload),
        launch: Vec::new(),
        unseen,
    }
}

/// Their layouts and launch limits. Their names are not compared.
pub fn compare_kernels(old: &Kernel, new: &Kernel) -> Comparison {
    let launch =
        Terms::changes([&Terms::of(old), &Terms::of(new)], [old, new].map(|it| it.layout.version));
    Comparison { launch, ..compare(&old.layout, &new.layout) }
}

/// Whether the two leave out the same arguments, if any.
fn list_alike(old: &Layout, new: &Layout) -> bool {
    old.completeness == new.completeness
        && matches!(old.completeness, Completeness::All | Completeness::Changed)
}

/// Whether `layout` would list the argument that `other` has at `index`, if it had it.
fn surely_lacks(layout: &Layout, other: &Layout, index: usize) -> bool {
    let arg = &other.args[index];
    match layout.completeness {
        Completeness::All => true,
        _ if list_alike(layout, other) => true,
        _ if layout.declared_size.is_some_and(|size| arg.offset >= size) => true,
        Completeness::First => arg.offset < layout.fields_end(),
        _ => layout.args.iter().any(|own| own.offset < arg.end() && arg.offset < own.end()),
    }
}

fn differ<T: PartialEq>(old: &Option<T>, new: &Option<T>) -> bool {
    matches!((old, new), (Some(old), Some(new)) if old != new)
}
