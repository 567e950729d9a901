//! The one table of implicit fields. Offsets count from the block's base.

use alloc::vec::Vec;

use super::Role::{self, Geometry, Offsets, Services};
use Presence::{Always, Only, UnlessOptimisedOut};

/// The two arrangements of the implicit block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Abi {
    /// Code object v2 to v4.
    V4,
    /// Code object v5 and v6.
    V5,
}

/// A place in the block, with the fields that may stand there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// From the start of the block.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
    /// What the ABI puts there.
    pub field: Hidden,
    /// Up to v4, printf and hostcall have one slot between them.
    pub shared_with: Option<Hidden>,
}

impl Abi {
    /// The block's base is the end of the explicit arguments, rounded up to this.
    pub const BASE_ALIGN: u32 = 8;

    /// The ABI of a code object version.
    pub fn of_version(version: u8) -> Self {
        if version < 5 { Self::V4 } else { Self::V5 }
    }

    /// The code object version that the arrangement is known by.
    pub fn version(self) -> u8 {
        match self {
            Self::V4 => 4,
            Self::V5 => 5,
        }
    }

    /// The one that this is not.
    pub fn other(self) -> Self {
        match self {
            Self::V4 => Self::V5,
            Self::V5 => Self::V4,
        }
    }

    /// The bytes in a whole implicit block.
    pub fn block_size(self) -> u32 {
        match self {
            Self::V4 => 56,
            Self::V5 => 256,
        }
    }

    /// The block's slots in order. Bytes between them are reserved.
    pub fn slots(self) -> Vec<Slot> {
        let mut slots: Vec<Slot> = Vec::with_capacity(FIELDS.len());
        for field in FIELDS {
            let Some(offset) = field.offset(self) else { continue };
            match slots.last_mut() {
                Some(slot) if slot.offset == offset => slot.shared_with = Some(field.hidden),
                _ => slots.push(Slot {
                    offset,
                    size: field.size,
                    field: field.hidden,
                    shared_with: None,
                }),
            }
        }
        slots.sort_unstable_by_key(|slot| slot.offset);
        slots
    }
}

/// When LLVM lists an implicit field. Each text gives the condition in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// In every kernel that has the block.
    Always,
    /// Unless the optimiser proves it unused.
    UnlessOptimisedOut(&'static str),
    /// Only if the kernel or its target calls for it.
    Only(&'static str),
}

impl Presence {
    /// The condition, for people.
    pub fn words(self) -> &'static str {
        match self {
            Always => "Always",
            UnlessOptimisedOut(words) | Only(words) => words,
        }
    }
}

/// All that the ABI says about one implicit field.
#[derive(Debug)]
#[non_exhaustive]
pub struct Field {
    /// Which field it is.
    pub hidden: Hidden,
    /// The metadata's `.value_kind`.
    pub kind: &'static str,
    /// A name that fits a narrow cell.
    pub short_name: &'static str,
    /// In bytes.
    pub size: u32,
    /// Its type in C.
    pub type_name: &'static str,
    /// What it is for.
    pub role: Role,
    v4: Option<u32>,
    v5: u32,
    /// Who writes it, in a few words.
    pub filled_by: &'static str,
    /// When LLVM lists it in a kernel that has the block.
    pub listed: Presence,
    /// What it holds, in a sentence or two.
    pub about: &'static str,
    /// For a field with no slot up to v4, where such a kernel gets the value.
    pub before_v5: &'static str,
}

impl Field {
    /// From the start of the block. `None` if this ABI has no slot for it.
    pub fn offset(&self, abi: Abi) -> Option<u32> {
        match abi {
            Abi::V4 => self.v4,
            Abi::V5 => Some(self.v5),
        }
    }

    /// The kind without `hidden_`.
    pub fn name(&self) -> &'static str {
        self.kind.trim_start_matches("hidden_")
    }
}

const EACH_LAUNCH: &str = "The runtime, at each launch";

macro_rules! fields {
    ($($size:literal $type_name:literal $role:ident,
       filled_by: $filled_by:expr, listed: $listed:expr, about: $about:literal,
       $(before_v5: $before:literal,)?
       [$($hidden:ident $kind:literal $short:literal v4: $v4:expr, v5: $v5:literal;)+])+) => {
        /// An implicit field, in the order of the v5 block.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum Hidden { $($(#[doc = $about] $hidden,)+)+ }

        const COUNT: usize = [$($(Hidden::$hidden,)+)+].len();

        const GROUPS: &[&[Field]] = &[$({
            const BEFORE_V5: &str = concat!("" $(, $before)?);
            &[$(Field {
                hidden: Hidden::$hidden, kind: concat!("hidden_", $kind), short_name: $short,
                size: $size, type_name: $type_name, role: $role, v4: $v4, v5: $v5,
                filled_by: $filled_by, listed: $listed, about: $about, before_v5: BEFORE_V5,
            },)+]
        },)+];
    };
}

fields! {
    4 "u32" Geometry, filled_by: EACH_LAUNCH, listed: Always,
    about: "The number of full workgroups along this axis. A partial last one is not counted.",
    before_v5: "the dispatch packet: grid size divided by workgroup size",
    [BlockCountX "block_count_x" "count_x" v4: None, v5: 0;
     BlockCountY "block_count_y" "count_y" v4: None, v5: 4;
     BlockCountZ "block_count_z" "count_z" v4: None, v5: 8;]

    2 "u16" Geometry, filled_by: EACH_LAUNCH, listed: Always,
    about: "Work-items in a full workgroup along this axis: HIP's blockDim.",
    before_v5: "the dispatch packet's workgroup size",
    [GroupSizeX "group_size_x" "group_x" v4: None, v5: 12;
     GroupSizeY "group_size_y" "group_y" v4: None, v5: 14;
     GroupSizeZ "group_size_z" "group_z" v4: None, v5: 16;]

    2 "u16" Geometry, filled_by: EACH_LAUNCH, listed: Always,
    about: "Work-items in the partial last workgroup along this axis, or 0 if there is none.",
    before_v5: "the dispatch packet: grid size modulo workgroup size",
    [RemainderX "remainder_x" "rem_x" v4: None, v5: 18;
     RemainderY "remainder_y" "rem_y" v4: None, v5: 20;
     RemainderZ "remainder_z" "rem_z" v4: None, v5: 22;]

    8 "u64" Offsets, filled_by: EACH_LAUNCH, listed: Always,
    about: "What is added to global work-item ids along this axis: OpenCL's global offset, else 0.",
    [GlobalOffsetX "global_offset_x" "offset_x" v4: Some(0), v5: 40;
     GlobalOffsetY "global_offset_y" "offset_y" v4: Some(8), v5: 48;
     GlobalOffsetZ "global_offset_z" "offset_z" v4: Some(16), v5: 56;]

    2 "u16" Geometry, filled_by: EACH_LAUNCH, listed: Always,
    about: "How many dimensions the grid has, 1 to 3.",
    before_v5: "the dispatch packet's setup field",
    [GridDims "grid_dims" "dims" v4: None, v5: 64;]

    8 "void*" Services, filled_by: EACH_LAUNCH, listed: Only("If the module has printf formats"),
    about: "Address of the buffer that buffered printf appends to. \
        The host prints it after the kernel ends.",
    [PrintfBuffer "printf_buffer" "printf" v4: Some(24), v5: 72;]

    8 "void*" Services, filled_by: EACH_LAUNCH, listed: UnlessOptimisedOut("Unless amdgpu-no-hostcall-ptr"),
    about: "Address of the buffer through which the kernel asks the host for services, \
        such as HIP printf.",
    [HostcallBuffer "hostcall_buffer" "hostcall" v4: Some(24), v5: 80;]

    8 "void*" Services, filled_by: "The runtime, in cooperative launches; else 0",
    listed: UnlessOptimisedOut("Unless amdgpu-no-multigrid-sync-arg"),
    about: "Address of the state that grid-wide barriers synchronise on.",
    [MultigridSyncArg "multigrid_sync_arg" "multigrid" v4: Some(48), v5: 88;]

    8 "void*" Services, filled_by: "The HIP runtime; kept across launches",
    listed: UnlessOptimisedOut("Unless amdgpu-no-heap-ptr"),
    about: "Address of the heap state behind device malloc and free.",
    before_v5: "a heap inside the code object's own image",
    [HeapV1 "heap_v1" "heap" v4: None, v5: 96;]

    8 "void*" Services, filled_by: "The OpenCL runtime, for device enqueue; else 0",
    listed: UnlessOptimisedOut("Unless amdgpu-no-default-queue"),
    about: "Address of the default device queue, on which a kernel enqueues others.",
    [DefaultQueue "default_queue" "queue" v4: Some(32), v5: 104;]

    8 "void*" Services, filled_by: "The OpenCL runtime, for device enqueue; else 0",
    listed: UnlessOptimisedOut("Unless amdgpu-no-completion-action"),
    about: "Address of the record that ties enqueued child kernels to their parent.",
    [CompletionAction "completion_action" "action" v4: Some(40), v5: 112;]

    4 "u32" Geometry, filled_by: EACH_LAUNCH, listed: Only("If the kernel uses dynamic LDS"),
    about: "Bytes of LDS that the launch asked for beyond the kernel's fixed size.",
    before_v5: "the dispatch packet: group segment size less the kernel's fixed size",
    [DynamicLdsSize "dynamic_lds_size" "lds_size" v4: None, v5: 120;]

    4 "u32" Services, filled_by: "The runtime, from the queue", listed: Only("On gfx8 and older"),
    about: "The high half of the flat address at which this aperture (scratch or LDS) starts.",
    before_v5: "the queue, through the queue pointer SGPRs",
    [PrivateBase "private_base" "private" v4: None, v5: 192;
     SharedBase "shared_base" "shared" v4: None, v5: 196;]

    8 "void*" Services, filled_by: EACH_LAUNCH, listed: UnlessOptimisedOut("Unless amdgpu-no-queue-ptr"),
    about: "Address of the HSA queue that the kernel was dispatched on.",
    before_v5: "the queue pointer SGPRs",
    [QueuePtr "queue_ptr" "queue_ptr" v4: None, v5: 200;]
}

/// [`GROUPS`] flattened, so that a `Hidden` is an index.
const FIELDS: [&Field; COUNT] = {
    let mut fields = [&GROUPS[0][0]; COUNT];
    let (mut group, mut member) = (0, 0);
    while group < GROUPS.len() {
        let field = &GROUPS[group][member];
        fields[field.hidden as usize] = field;
        member += 1;
        if member == GROUPS[group].len() {
            (group, member) = (group + 1, 0);
        }
    }
    fields
};

impl Hidden {
    /// Every implicit field.
    pub fn all() -> impl Iterator<Item = Self> {
        FIELDS.iter().map(|field| field.hidden)
    }

    /// The field with this `.value_kind`.
    pub fn parse(kind: &str) -> Option<Self> {
        Self::all().find(|hidden| hidden.field().kind == kind)
    }

    /// Its row in the table of implicit fields.
    pub fn field(self) -> &'static Field {
        FIELDS[self as usize]
    }
}
