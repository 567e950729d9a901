//! One GPU.

use std::ops::Deref;

use kernarg_core::target;

use crate::agent::{Agent, Pool};
use crate::{Error, Version, sys::*};

/// A GPU. Its [`Properties`] read as its own fields, such as `device.target`.
#[derive(Clone, Debug)]
pub struct Device {
    properties: Properties,
    pub(crate) agent: Agent,
    pub(crate) runtime: Version,
    pub(crate) data_pool: Pool,
    pub(crate) kernarg_pool: Pool,
    /// The host's memory, in which the GPU's atomics need not cross to the host.
    pub(crate) coarse_host_pool: Pool,
}

/// What the runtime reports of a GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The product name, or the processor's if the driver knows none.
    pub name: String,
    /// The target id, such as `gfx90a:sramecc+:xnack-`.
    pub target: String,
    /// How many compute units it has.
    pub compute_units: u32,
    /// The most waves that one compute unit holds at a time.
    pub waves_per_compute_unit: u32,
    /// The work-items in a wave.
    pub wavefront_size: u32,
    /// The most work-items in a workgroup.
    pub max_workgroup_size: u32,
    /// The bytes of LDS that a workgroup can have.
    pub lds_size: usize,
    /// The bytes of memory that buffers come from.
    pub memory_size: usize,
    /// Whether its atomics reach the host's memory, as hostcall needs.
    pub has_host_atomics: bool,
}

impl Device {
    pub(crate) fn new(agent: Agent, cpus: &[Agent], runtime: Version) -> Result<Self, Error> {
        let own = agent.pools()?;
        // A NUMA node can have processors and no memory, so look at every CPU.
        let host = cpus.iter().map(Agent::pools).collect::<Result<Vec<_>, _>>()?.concat();
        let kernarg_pool = Pool::find(&host, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
            .ok_or(Error::Lacks("a memory pool for kernel arguments"))?;
        // An APU may have no memory of its own, and no coarse-grained memory at all.
        let data_pool = Pool::find(&own, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
            .unwrap_or(kernarg_pool);
        let coarse_host_pool = Pool::find(&host, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
            .unwrap_or(kernarg_pool);
        let lds = own.iter().find(|pool| pool.segment == HSA_AMD_SEGMENT_GROUP);

        // SAFETY: each property that this reads below is a `u32`.
        let number = |key| unsafe { agent.get::<u32>(key) };
        let (name, target) = (agent.product_name()?, agent.target()?);
        let properties = Properties {
            name: if name.is_empty() { target::processor(&target).into() } else { name },
            target,
            compute_units: number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?,
            waves_per_compute_unit: number(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU)?,
            wavefront_size: number(HSA_AGENT_INFO_WAVEFRONT_SIZE)?,
            max_workgroup_size: number(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)?,
            lds_size: lds.map_or(0, |pool| pool.size),
            memory_size: data_pool.size,
            has_host_atomics: agent.has_atomics_on(kernarg_pool)?,
        };
        Ok(Self { properties, agent, runtime, data_pool, kernarg_pool, coarse_host_pool })
    }

    /// The candidate whose target fits this GPU best, and the first of equals: its own processor
    /// before a generic one, and named features before "any".
    pub fn choose<T>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        target_of: impl Fn(&T) -> &str,
    ) -> Result<T, Error> {
        let mut offered: Vec<String> = Vec::new();
        let fitting = candidates.into_iter().filter_map(|candidate| {
            let target = target_of(&candidate);
            if !offered.iter().any(|seen| seen == target) {
                offered.push(target.into());
            }
            Some((target::fitness(target, &self.target)?, candidate))
        });
        let best = fitting.reduce(|best, next| if next.0 > best.0 { next } else { best });
        let unfit = || Error::NoCodeObject { device: self.target.clone(), offered };
        best.map(|(_, candidate)| candidate).ok_or_else(unfit)
    }
}

impl Deref for Device {
    type Target = Properties;

    fn deref(&self) -> &Properties {
        &self.properties
    }
}
