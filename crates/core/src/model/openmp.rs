//! What the compiler records beside a region's kernel, for the runtime to launch it by.

use crate::model::{Arg, Layout};

/// What an OpenMP region declares to its runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Environment {
    /// How its threads run.
    pub mode: Mode,
    /// `None` before clang 18, whose kernels have only the region's arguments.
    pub dyn_ptr: Option<DynPtr>,
    /// The fewest threads in a team, or 0 for no bound.
    pub min_threads: u32,
    /// The most threads in a team, or 0 for no bound.
    pub max_threads: u32,
    /// Bytes that each team contributes to a reduction across teams, or 0 without one.
    pub reduction_data_size: u32,
    /// How many such contributions the runtime must have room for.
    pub reduction_buffer_length: u32,
}

/// How a kernel uses its threads. The numbers are those of LLVM's `OMPDeviceConstants.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Mode {
    /// `ompx_bare`: no device runtime, and sizes as given.
    Bare,
    /// One thread of each team runs the region, and the others wait for parallel work.
    Generic,
    /// Every thread runs the whole region.
    Spmd,
    /// Generic code that the optimiser turned into SPMD.
    GenericSpmd,
    /// SPMD with a thread for each iteration.
    NoLoop,
    /// A number that this version does not know.
    Unknown(u8),
}

/// Where the argument that the runtime supplies stands among the explicit ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum DynPtr {
    /// Clang 18 to 22.
    First,
    /// After the region's own arguments.
    Last,
}

impl DynPtr {
    /// Its name among the arguments.
    pub const NAME: &str = "dyn_ptr";
    /// Its value for a kernel that needs no reduction buffer.
    pub const UNUSED: u64 = u64::MAX;
}

impl Mode {
    const KNOWN: [Self; 5] =
        [Self::Bare, Self::Generic, Self::Spmd, Self::GenericSpmd, Self::NoLoop];

    /// From LLVM's number for it.
    pub fn from_number(number: u8) -> Self {
        let known = Self::KNOWN.into_iter().find(|mode| mode.number() == number);
        known.unwrap_or(Self::Unknown(number))
    }

    /// LLVM's number for it.
    pub fn number(self) -> u8 {
        match self {
            Self::Bare => 0,
            Self::Generic => 1,
            Self::Spmd => 2,
            Self::GenericSpmd => 3,
            Self::NoLoop => 6,
            Self::Unknown(number) => number,
        }
    }

    /// For a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bare => "bare",
            Self::Generic => "generic",
            Self::Spmd => "SPMD",
            Self::GenericSpmd => "generic-SPMD",
            Self::NoLoop => "no-loop SPMD",
            Self::Unknown(_) => "unknown",
        }
    }
}

impl Environment {
    /// With no `dyn_ptr`, no bounds and no reduction.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            dyn_ptr: None,
            min_threads: 0,
            max_threads: 0,
            reduction_data_size: 0,
            reduction_buffer_length: 0,
        }
    }

    /// The place of `dyn_ptr` among the explicit arguments.
    pub fn dyn_ptr_index(&self, layout: &Layout) -> Option<usize> {
        let last = layout.explicit_args().count().checked_sub(1)?;
        Some(if self.dyn_ptr? == DynPtr::First { 0 } else { last })
    }

    /// The explicit arguments that the region's caller gives: all but `dyn_ptr`.
    pub fn region_args<'a>(&self, layout: &'a Layout) -> impl Iterator<Item = &'a Arg> + use<'a> {
        let supplied = self.dyn_ptr_index(layout);
        let args = layout.explicit_args().enumerate();
        args.filter(move |&(index, _)| Some(index) != supplied).map(|(_, arg)| arg)
    }

    /// The bytes of the buffer behind `dyn_ptr`. With 0, `dyn_ptr` is [`DynPtr::UNUSED`].
    pub fn reduction_bytes(&self) -> u64 {
        u64::from(self.reduction_data_size) * u64::from(self.reduction_buffer_length)
    }
}
