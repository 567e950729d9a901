//! What an argument is: the metadata's `.value_kind`.

use alloc::string::String;

use super::Hidden;

/// What an argument is: the metadata's `.value_kind`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ValueKind {
    /// A scalar, vector or struct, copied into the segment.
    ByValue,
    /// A pointer to global memory.
    GlobalBuffer,
    /// An offset into LDS that the runtime assigns.
    DynamicSharedPointer,
    /// An OpenCL image.
    Image,
    /// An OpenCL sampler.
    Sampler,
    /// An OpenCL pipe.
    Pipe,
    /// An OpenCL device queue.
    Queue,
    /// An implicit slot that the kernel does not use.
    HiddenNone,
    /// An implicit field.
    Hidden(Hidden),
    /// A kind newer than this crate, as spelled in the file.
    Unknown(String),
}

/// The families that kinds are drawn by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// An explicit pointer or handle.
    Pointer,
    /// An explicit value.
    Value,
    /// The sizes of the grid and the workgroup.
    Geometry,
    /// The grid's global offsets.
    Offsets,
    /// An address that the runtime supplies.
    Services,
    /// A slot that holds nothing.
    Unused,
}

impl Role {
    /// As diagrams spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pointer => "pointer",
            Self::Value => "value",
            Self::Geometry => "geometry",
            Self::Offsets => "offsets",
            Self::Services => "services",
            Self::Unused => "unused",
        }
    }
}

impl ValueKind {
    /// Reads the spelling of v3 and later.
    pub fn parse(name: &str) -> Self {
        use ValueKind::*;
        [ByValue, GlobalBuffer, HiddenNone, DynamicSharedPointer, Image, Sampler, Pipe, Queue]
            .into_iter()
            .find(|kind| kind.name() == name)
            .or_else(|| super::Hidden::parse(name).map(Hidden))
            .unwrap_or_else(|| Unknown(name.into()))
    }

    /// Reads v2's spelling: `ByValue`, `HiddenMultiGridSyncArg`.
    pub fn parse_v2(name: &str) -> Self {
        let mut snake_case = String::new();
        for letter in name.replace("MultiGrid", "Multigrid").chars() {
            if letter.is_ascii_uppercase() && !snake_case.is_empty() {
                snake_case.push('_');
            }
            snake_case.push(letter.to_ascii_lowercase());
        }
        Self::parse(&snake_case)
    }

    /// As the metadata spells it from v3 on.
    #[inline]
    pub fn name(&self) -> &str {
        match self {
            Self::ByValue => "by_value",
            Self::GlobalBuffer => "global_buffer",
            Self::DynamicSharedPointer => "dynamic_shared_pointer",
            Self::Image => "image",
            Self::Sampler => "sampler",
            Self::Pipe => "pipe",
            Self::Queue => "queue",
            Self::HiddenNone => "hidden_none",
            Self::Hidden(hidden) => hidden.field().kind,
            Self::Unknown(name) => name,
        }
    }

    /// Whether the runtime fills it, not the caller.
    #[inline]
    pub fn is_implicit(&self) -> bool {
        match self {
            Self::HiddenNone | Self::Hidden(_) => true,
            Self::Unknown(name) => name.starts_with("hidden_"),
            _ => false,
        }
    }

    /// The implicit field that it is, if a known one.
    #[inline]
    pub fn hidden(&self) -> Option<Hidden> {
        match self {
            Self::Hidden(hidden) => Some(*hidden),
            _ => None,
        }
    }

    /// What it is for.
    pub fn role(&self) -> Role {
        match self {
            Self::Unknown(_) if self.is_implicit() => Role::Services,
            Self::ByValue | Self::Unknown(_) => Role::Value,
            Self::HiddenNone => Role::Unused,
            Self::Hidden(hidden) => hidden.field().role,
            _ => Role::Pointer,
        }
    }

    /// One sentence on what the bytes hold.
    pub fn about(&self) -> &'static str {
        match self {
            Self::ByValue => "Passed by value: the caller copies these bytes into the segment.",
            Self::GlobalBuffer => "A 64-bit address of memory that the device can reach.",
            Self::DynamicSharedPointer => {
                "A 32-bit offset into LDS. The caller gives a size and the runtime places it."
            }
            Self::Image => "The address of an image descriptor.",
            Self::Sampler => "The address of a sampler descriptor.",
            Self::Pipe => "The address of an OpenCL pipe.",
            Self::Queue => "The address of an OpenCL device queue.",
            Self::HiddenNone => {
                "An unused slot that keeps later fields in place. The runtime need not fill it."
            }
            Self::Hidden(hidden) => hidden.field().about,
            Self::Unknown(_) => {
                "A kind that Kernarg does not know, drawn as the metadata declares it."
            }
        }
    }
}
