//! The keys of a kernel that are written and read back through the same types.

use alloc::{string::String, vec::Vec};
use core::ops::{Not, Range};

use serde::{Deserialize, Serialize};

use crate::model::openmp::{DynPtr, Environment, Mode};
use crate::model::{Arg, Demands, DescriptorMismatch, KernelKind, Layout, Loads, Member, limits};

/// The `launch` key.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DemandsJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    max_flat_workgroup_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reqd_workgroup_size: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Not::not")]
    uniform_work_group_size: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    group_segment_fixed_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    private_segment_fixed_size: Option<u32>,
    #[serde(skip_serializing_if = "Not::not")]
    uses_dynamic_stack: bool,
}

impl DemandsJson {
    /// `None` if the kernel asks for nothing.
    pub fn new(demands: &Demands) -> Option<Self> {
        (*demands != Demands::default()).then_some(Self {
            max_flat_workgroup_size: demands.max_flat_workgroup_size,
            reqd_workgroup_size: demands.reqd_workgroup_size,
            uniform_work_group_size: demands.uniform_work_group_size,
            group_segment_fixed_size: demands.group_segment_fixed_size,
            private_segment_fixed_size: demands.private_segment_fixed_size,
            uses_dynamic_stack: demands.uses_dynamic_stack,
        })
    }

    pub(super) fn restore(self) -> Demands {
        Demands {
            max_flat_workgroup_size: self.max_flat_workgroup_size,
            reqd_workgroup_size: self.reqd_workgroup_size,
            uniform_work_group_size: self.uniform_work_group_size,
            group_segment_fixed_size: self.group_segment_fixed_size,
            private_segment_fixed_size: self.private_segment_fixed_size,
            uses_dynamic_stack: self.uses_dynamic_stack,
        }
    }
}

/// The `loads` key.
#[derive(Serialize, Deserialize)]
pub struct LoadsJson {
    complete: bool,
    ranges: Vec<RangeJson>,
}

#[derive(Serialize, Deserialize)]
struct RangeJson {
    offset: u32,
    size: u32,
}

impl LoadsJson {
    /// As it is written.
    pub fn new(loads: &Loads) -> Self {
        let range = |load: &Range<u32>| RangeJson { offset: load.start, size: load.len() as u32 };
        Self { complete: loads.is_complete, ranges: loads.ranges.iter().map(range).collect() }
    }

    pub(super) fn restore(self) -> Loads {
        let most = limits::LOADS.max as usize;
        let kept = self.ranges.iter().take(most);
        let ranges = kept.map(|load| load.offset..load.offset.saturating_add(load.size));
        Loads::new(ranges, self.complete && self.ranges.len() <= most)
    }
}

/// An item of `members`. Its offset counts from the start of the segment, like every other.
#[derive(Serialize, Deserialize)]
pub struct MemberJson {
    offset: u32,
    size: u32,
    name: String,
    type_name: String,
}

impl MemberJson {
    /// Those of one argument.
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
    pub(super) fn restore(self, arg_offset: u32) -> Member {
        Member::new(self.offset.wrapping_sub(arg_offset), self.size, self.name, self.type_name)
    }
}

/// An item of `from_debug_info`.
#[derive(Serialize, Deserialize, PartialEq, Eq, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum DebugLabel {
    /// The names of arguments.
    Names,
    /// Their types.
    Types,
    /// The members of structs.
    Members,
}

impl DebugLabel {
    /// Those that hold for `layout`.
    pub fn all(layout: &Layout) -> Vec<Self> {
        let it = layout.debug_info;
        let all = [(it.names, Self::Names), (it.types, Self::Types), (it.members, Self::Members)];
        all.into_iter().filter_map(|(is_given, label)| is_given.then_some(label)).collect()
    }

    pub(super) fn restore(self, layout: &mut Layout) {
        *match self {
            Self::Names => &mut layout.debug_info.names,
            Self::Types => &mut layout.debug_info.types,
            Self::Members => &mut layout.debug_info.members,
        } = true;
    }
}

/// The `openmp` key.
#[derive(Serialize, Deserialize)]
pub struct EnvironmentJson {
    mode: u8,
    dyn_ptr: Option<DynPtrKey>,
    min_threads: u32,
    max_threads: u32,
    reduction_data_size: u32,
    reduction_buffer_length: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "DynPtr", rename_all = "lowercase")]
enum DynPtrJson {
    First,
    Last,
}

#[derive(Serialize, Deserialize)]
struct DynPtrKey(#[serde(with = "DynPtrJson")] DynPtr);

impl EnvironmentJson {
    /// As it is written.
    pub fn new(environment: Environment) -> Self {
        Self {
            mode: environment.mode.number(),
            dyn_ptr: environment.dyn_ptr.map(DynPtrKey),
            min_threads: environment.min_threads,
            max_threads: environment.max_threads,
            reduction_data_size: environment.reduction_data_size,
            reduction_buffer_length: environment.reduction_buffer_length,
        }
    }

    pub(super) fn restore(self) -> Environment {
        let mut environment = Environment::new(Mode::from_number(self.mode));
        environment.dyn_ptr = self.dyn_ptr.map(|DynPtrKey(place)| place);
        (environment.min_threads, environment.max_threads) = (self.min_threads, self.max_threads);
        environment.reduction_data_size = self.reduction_data_size;
        environment.reduction_buffer_length = self.reduction_buffer_length;
        environment
    }
}

/// The `descriptor` key: where the descriptor contradicts the metadata.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MismatchJson {
    #[serde(skip_serializing_if = "Not::not")]
    missing: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernarg_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    user_sgpr_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sgpr_count: Option<u32>,
}

impl MismatchJson {
    /// As it is written.
    pub fn new(mismatch: DescriptorMismatch) -> Self {
        let DescriptorMismatch { is_missing, kernarg_size, user_sgpr_count, sgpr_count } = mismatch;
        Self { missing: is_missing, kernarg_size, user_sgpr_count, sgpr_count }
    }

    pub(super) fn restore(self) -> DescriptorMismatch {
        let Self { missing, kernarg_size, user_sgpr_count, sgpr_count } = self;
        DescriptorMismatch { is_missing: missing, kernarg_size, user_sgpr_count, sgpr_count }
    }
}

/// The `kind` key.
#[derive(Default, Serialize, Deserialize)]
pub struct KindJson(#[serde(with = "KindNames")] KernelKind);

#[derive(Serialize, Deserialize)]
#[serde(remote = "KernelKind", rename_all = "lowercase")]
enum KindNames {
    Normal,
    Init,
    Fini,
}

impl KindJson {
    /// `None` for an ordinary kernel.
    pub fn new(kind: KernelKind) -> Option<Self> {
        (kind != KernelKind::Normal).then_some(Self(kind))
    }

    pub(super) fn restore(self) -> KernelKind {
        self.0
    }
}
