//! A kernel's `launch` key, as it is written and read back.

use kernarg_core::Demands;
use serde::{Deserialize, Serialize};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DemandsJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    max_flat_workgroup_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reqd_workgroup_size: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    uniform_work_group_size: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    group_segment_fixed_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    private_segment_fixed_size: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    uses_dynamic_stack: bool,
}

impl DemandsJson {
    pub fn new(demands: &Demands) -> Self {
        Self {
            max_flat_workgroup_size: demands.max_flat_workgroup_size,
            reqd_workgroup_size: demands.reqd_workgroup_size,
            uniform_work_group_size: demands.uniform_work_group_size,
            group_segment_fixed_size: demands.group_segment_fixed_size,
            private_segment_fixed_size: demands.private_segment_fixed_size,
            uses_dynamic_stack: demands.uses_dynamic_stack,
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn restore(self) -> Demands {
        let mut demands = Demands::default();
        demands.max_flat_workgroup_size = self.max_flat_workgroup_size;
        demands.reqd_workgroup_size = self.reqd_workgroup_size;
        demands.uniform_work_group_size = self.uniform_work_group_size;
        demands.group_segment_fixed_size = self.group_segment_fixed_size;
        demands.private_segment_fixed_size = self.private_segment_fixed_size;
        demands.uses_dynamic_stack = self.uses_dynamic_stack;
        demands
    }
}
