//! The layout of a kernarg segment, as declared.

use alloc::{borrow::Cow, string::String, sync::Arc, vec::Vec};

use crate::model::abi::{Abi, Hidden, ValueKind};
use crate::model::{Cause, FromDebugInfo, Member, Preload, Type, limits};

/// How much of the list of arguments an input gives. Pasted text may be a fragment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Completeness {
    /// Every argument is listed.
    #[default]
    All,
    /// More may follow the last.
    First,
    /// More may lie anywhere.
    Some,
    /// Those in a hunk of a diff. The rest are the same on its other side.
    Changed,
}

impl Completeness {
    /// In the order of their numbers in a link.
    pub const EACH: [Self; 4] = [Self::All, Self::First, Self::Some, Self::Changed];

    /// As reports and JSON spell it.
    pub fn name(self) -> &'static str {
        ["all", "first", "some", "changed"][self as usize]
    }

    /// Whether an argument may be missing before the last that is listed.
    pub fn has_holes(self) -> bool {
        matches!(self, Self::Some | Self::Changed)
    }
}

/// A kernarg segment. `None` always means that the input does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Layout {
    /// The code object version.
    pub version: Option<u8>,
    /// The metadata's `.kernarg_segment_size`.
    pub declared_size: Option<u32>,
    /// The metadata's `.kernarg_segment_align`.
    pub align: Option<u32>,
    /// The metadata's list, in its order, implicit fields included.
    pub args: Vec<Arg>,
    /// Whether arguments may be missing, as in a pasted fragment.
    pub completeness: Completeness,
    /// `None` if it is not known.
    pub preload: Option<Preload>,
    /// Whether type names were derived from the mangled name, not read from metadata.
    pub types_derived: bool,
    /// Which names, types and members come from DWARF.
    pub debug_info: FromDebugInfo,
    /// For a [projection](Self::projected), the version that the kernel was built for.
    pub projected_from: Option<u8>,
    /// For a projection, the fields that the kernel lists and this version has no slot for.
    pub slotless: Vec<ValueKind>,
}

/// An explicit argument or an implicit field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Arg {
    /// From the start of the segment.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
    /// What it is.
    pub kind: ValueKind,
    /// Its name in the source, if any input gives that.
    pub name: Option<String>,
    /// Its type in the source, if any input gives that.
    pub type_name: Option<String>,
    /// Of what a pointer points to.
    pub address_space: Option<Cow<'static, str>>,
    /// For a dynamic LDS pointer, the alignment that the runtime must give it.
    pub pointee_align: Option<u32>,
    /// For a struct or union whose type is known, its leaves by offset.
    pub members: Vec<Member>,
    /// Its type, where that is more than its type name tells.
    pub(crate) stated_type: Option<Arc<Type>>,
}

/// Where a segment's implicit block lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Where it starts in the segment.
    pub base: u32,
    /// As much of the block as the segment holds.
    pub size: u32,
    /// `None` if the listed fields fit the version's arrangement at no base, as in hand-written
    /// metadata assembled for another version. The block then starts at its first field.
    pub abi: Option<Abi>,
}

impl Block {
    /// Where the segment's byte at `offset` lies from the base, unless it lies before it.
    pub fn offset_of(self, offset: u32) -> Option<u32> {
        offset.checked_sub(self.base)
    }
}

impl Arg {
    /// With no name or type.
    pub fn new(offset: u32, size: u32, kind: ValueKind) -> Self {
        Self {
            offset,
            size,
            kind,
            name: None,
            type_name: None,
            address_space: None,
            pointee_align: None,
            members: Vec::new(),
            stated_type: None,
        }
    }

    /// What its bytes mean, if any input says. A type name that is not known gives an opaque type.
    pub fn of_type(&self) -> Option<Arc<Type>> {
        self.stated_type.clone().or_else(|| self.named_type())
    }

    /// Whether it is a value or an address: a handle's type name says nothing of its bytes.
    pub fn holds_data(&self) -> bool {
        matches!(
            self.kind,
            ValueKind::ByValue | ValueKind::GlobalBuffer | ValueKind::DynamicSharedPointer
        )
    }

    pub(crate) fn named_type(&self) -> Option<Arc<Type>> {
        Some(Type::named(self.type_name.as_ref().filter(|_| self.holds_data())?, self.size))
    }

    /// Gives it a type, after its type name. It leaves the members as they are.
    pub(crate) fn set_type(&mut self, of_type: Arc<Type>) {
        let is_news = |it: &Arc<Type>| {
            self.holds_data() && it.size() == self.size && self.named_type().as_ref() != Some(it)
        };
        self.stated_type = Some(of_type).filter(is_news);
    }

    /// The offset after its last byte.
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.size)
    }
}

impl Layout {
    /// The segment's size: as declared, else as far as its fields reach.
    pub fn size(&self) -> u32 {
        self.declared_size.unwrap_or_else(|| self.fields_end())
    }

    /// The end of the segment, or of a field that passes it.
    pub fn extent(&self) -> u32 {
        self.size().max(self.fields_end())
    }

    /// The offset after the last byte of any field.
    pub fn fields_end(&self) -> u32 {
        self.args.iter().map(Arg::end).max().unwrap_or(0)
    }

    /// Those that the caller passes, in the metadata's order.
    pub fn explicit_args(&self) -> impl Iterator<Item = &Arg> {
        self.args.iter().filter(|arg| !arg.kind.is_implicit())
    }

    /// The offset after the last byte that the caller passes.
    pub fn explicit_end(&self) -> u32 {
        self.explicit_args().map(Arg::end).max().unwrap_or(0)
    }

    /// Whether there are explicit arguments, and none has a type name.
    pub fn lacks_types(&self) -> bool {
        self.explicit_args().next().is_some()
            && self.explicit_args().all(|arg| arg.type_name.is_none())
    }

    /// The first field of this kind.
    pub fn find(&self, hidden: Hidden) -> Option<&Arg> {
        self.args.iter().find(|arg| arg.kind.hidden() == Some(hidden))
    }

    /// Whether it has a hostcall slot, used or not.
    pub fn lists_hostcall(&self) -> bool {
        self.find(Hidden::HostcallBuffer).is_some()
    }

    /// The arrangement of the implicit block: by version, else by the fields listed.
    pub fn abi(&self) -> Abi {
        self.version.map(Abi::of_version).unwrap_or_else(|| {
            let mut fields = self.args.iter().filter_map(|arg| arg.kind.hidden());
            if fields.any(|hidden| hidden.field().offset(Abi::V4).is_none()) {
                Abi::V5
            } else {
                Abi::V4
            }
        })
    }

    /// The implicit block, if any implicit field follows the explicit arguments.
    ///
    /// Metadata never states the base. Each field votes for its own offset less its offset in the
    /// block, so one misplaced field does not move the rest.
    pub fn block(&self) -> Option<Block> {
        let (abi, explicit_end) = (self.abi(), self.explicit_end());
        // Hand-written kernels also use `hidden_none` as padding between explicit arguments.
        let fields =
            || self.args.iter().filter(|arg| arg.kind.is_implicit() && arg.end() > explicit_end);
        let first = fields().map(|arg| arg.offset).min()?;
        let usual_base = explicit_end.checked_next_multiple_of(Abi::BASE_ALIGN)?;

        let mut votes: Vec<u32> = fields()
            .filter_map(|arg| arg.offset.checked_sub(arg.kind.hidden()?.field().offset(abi)?))
            .filter(|base| (explicit_end.min(first)..=first).contains(base))
            .collect();
        votes.sort_unstable();
        let elected =
            votes.chunk_by(|a, b| a == b).max_by_key(|same| (same.len(), same[0] == usual_base));
        let only_placeholders = abi == Abi::V4 && fields().all(|arg| arg.kind.hidden().is_none());

        let room = |base: u32| self.size().saturating_sub(base);
        let base =
            elected.map(|same| same[0]).or(only_placeholders.then_some(usual_base.min(first)));
        Some(match base {
            Some(base) => Block { base, size: room(base).min(abi.block_size()), abi: Some(abi) },
            None => {
                Block { base: first, size: room(first).min(self.fields_end() - first), abi: None }
            }
        })
    }

    /// Refuses a layout that is past a limit. Every reader calls this.
    pub fn check_limits(&self) -> Result<(), Cause> {
        limits::ARGUMENTS.check(self.args.len() as u64)?;
        limits::SEGMENT_SIZE.check(self.extent().into())
    }
}
