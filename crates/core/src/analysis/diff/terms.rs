//! What a launch must observe beside the segment, and how that changed.

use alloc::{string::String, vec::Vec};

use super::Class;
use crate::model::{Demands, Kernel};

/// What a kernel asks of a launch, beside its name and its segment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Terms {
    /// 32 or 64.
    pub wavefront_size: Option<u32>,
    /// Its limits on the workgroup.
    pub demands: Demands,
    symbol: Symbol,
}

/// The symbol of a kernel's descriptor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Symbol {
    #[default]
    Unknown,
    Usual,
    Other(String),
}

/// A change to the [`Terms`] of a kernel, or to how it is found. Arrays hold old and new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaunchChange {
    /// The most work-items that a workgroup may have.
    LargestGroup([u32; 2]),
    /// The only workgroup that is allowed, if there is one.
    RequiredGroup([Option<[u32; 3]>; 2]),
    /// Whether the new kernel assumes that no workgroup is partial. The old one is the opposite.
    UniformGroups(bool),
    /// The lanes of a wave.
    WaveSize([u32; 2]),
    /// The kernel is looked up under another symbol.
    Symbol,
    /// The kernel went, and another instance of its template came.
    Instance,
}

impl LaunchChange {
    /// Who must act.
    pub fn class(self) -> Class {
        match self {
            Self::LargestGroup([old, new]) if new > old => Class::Harmless,
            Self::RequiredGroup([_, None]) | Self::UniformGroups(false) => Class::Harmless,
            Self::LargestGroup(_) | Self::RequiredGroup(_) | Self::Instance => Class::Breaking,
            Self::UniformGroups(true) | Self::WaveSize(_) | Self::Symbol => Class::Runtime,
        }
    }
}

impl Terms {
    /// Those of `kernel`.
    pub fn of(kernel: &Kernel) -> Self {
        let symbol = match &kernel.symbol {
            None => Symbol::Unknown,
            Some(_) if kernel.has_usual_symbol() => Symbol::Usual,
            Some(other) => Symbol::Other(other.clone()),
        };
        Self { wavefront_size: kernel.wavefront_size, demands: kernel.demands, symbol }
    }

    pub(crate) fn give_to(&self, kernel: &mut Kernel) {
        kernel.wavefront_size = self.wavefront_size;
        kernel.demands = self.demands;
        kernel.symbol = match &self.symbol {
            Symbol::Unknown => None,
            Symbol::Usual => Some(Kernel::usual_symbol(&kernel.name)),
            Symbol::Other(other) => Some(other.clone()),
        };
    }

    /// For two kernels of one name.
    pub(super) fn has_other_symbol(&self, other: &Self) -> bool {
        self.symbol != other.symbol && ![&self.symbol, &other.symbol].contains(&&Symbol::Unknown)
    }

    /// `versions` are those of the two code objects.
    pub(super) fn changes(terms: [&Self; 2], versions: [Option<u8>; 2]) -> Vec<LaunchChange> {
        let differing = |[old, new]: [Option<u32>; 2]| Some([old?, new?]).filter(|_| old != new);
        let largest = terms.map(|it| it.demands.max_flat_workgroup_size);
        let required = terms.map(|it| it.demands.reqd_workgroup_size);
        let uniform = terms.map(|it| it.demands.uniform_work_group_size);
        // Whole metadata always gives the largest workgroup, so only there is a missing key a fact.
        let knows_required = (0..2).all(|side| required[side].is_some() || largest[side].is_some());
        let knows_uniform = (0..2).all(|side| largest[side].is_some() && versions[side] >= Some(5));
        [
            differing(largest).map(LaunchChange::LargestGroup),
            (knows_required && required[0] != required[1])
                .then_some(LaunchChange::RequiredGroup(required)),
            (knows_uniform && uniform[0] != uniform[1])
                .then_some(LaunchChange::UniformGroups(uniform[1])),
            differing(terms.map(|it| it.wavefront_size)).map(LaunchChange::WaveSize),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
