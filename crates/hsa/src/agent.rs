//! What the runtime says of a processor and of its memory pools.

use std::fmt;

use crate::{Error, session::Session, sys::*};

/// A CPU or a GPU. Its handle, and those of its pools, stay valid.
#[derive(Clone)]
pub struct Agent {
    pub session: &'static Session,
    pub handle: hsa_agent_t,
}

#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub handle: hsa_amd_memory_pool_t,
    pub segment: hsa_amd_segment_t,
    /// The kinds of global memory that can be allocated from it.
    pub kinds: hsa_amd_memory_pool_global_flag_t,
    pub size: usize,
}

impl Agent {
    pub fn all(session: &'static Session, kind: hsa_device_type_t) -> Result<Vec<Self>, Error> {
        // SAFETY: `collect` gives a callback and the data that it expects.
        let all = session.collect(|visit, data| unsafe { session.hsa_iterate_agents(visit, data) });
        let mut agents = Vec::new();
        for handle in all? {
            let agent = Self { session, handle };
            // SAFETY: this property is that enum.
            if unsafe { agent.get::<hsa_device_type_t>(HSA_AGENT_INFO_DEVICE) }? == kind {
                agents.push(agent);
            }
        }
        Ok(agents)
    }

    /// # Safety
    /// `T` is the type that the headers give for `key`.
    pub unsafe fn get<T: Default>(&self, key: hsa_agent_info_t) -> Result<T, Error> {
        let api = self.session;
        // SAFETY: the caller vouches for the type.
        api.query(|value| unsafe { api.hsa_agent_get_info(self.handle, key, value) })
    }

    pub fn product_name(&self) -> Result<String, Error> {
        // SAFETY: this property is 64 characters.
        let name: [[u8; 32]; 2] = unsafe { self.get(HSA_AMD_AGENT_INFO_PRODUCT_NAME) }?;
        Ok(text(name.as_flattened()))
    }

    /// The target id of its first instruction set. Any others are generic ones.
    pub fn target(&self) -> Result<String, Error> {
        let api = self.session;
        // SAFETY: `collect` gives a callback and the data that it expects.
        let isas = api
            .collect(|visit, data| unsafe { api.hsa_agent_iterate_isas(self.handle, visit, data) });
        let isa = *isas?.first().ok_or(Error::Lacks("an instruction set"))?;
        // SAFETY: this property is a `u32`.
        let length: u32 = api.query(|value| unsafe {
            api.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, value)
        })?;
        let mut name = vec![0u8; length as usize + 1];
        // SAFETY: there is room for the name, whether or not its length counts the NUL.
        api.check("name an instruction set", unsafe {
            api.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast())
        })?;
        Ok(text(&name).trim_start_matches("amdgcn-amd-amdhsa--").into())
    }

    pub fn pools(&self) -> Result<Vec<Pool>, Error> {
        let api = self.session;
        // SAFETY: `collect` gives a callback and the data that it expects.
        let handles = api.collect(|visit, data| unsafe {
            api.hsa_amd_agent_iterate_memory_pools(self.handle, visit, data)
        });
        handles?.into_iter().map(|handle| Pool::new(api, handle)).collect()
    }

    /// Whether every link from here to `pool` carries 32-bit and 64-bit atomics.
    pub fn has_atomics_on(&self, pool: Pool) -> Result<bool, Error> {
        let api = self.session;
        // SAFETY: the hops are a `u32`, and the links are one struct for each hop.
        let get = |key, value| unsafe {
            api.hsa_amd_agent_memory_pool_get_info(self.handle, pool.handle, key, value)
        };
        let hops: u32 =
            api.query(|value| get(HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, value))?;
        let mut links = vec![hsa_amd_memory_pool_link_info_t::default(); hops as usize];
        if hops > 0 {
            let code = get(HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links.as_mut_ptr().cast());
            api.check("describe a link", code)?;
        }
        Ok(links.iter().all(|link| link.atomic_support_32bit && link.atomic_support_64bit))
    }
}

impl Pool {
    fn new(api: &Api, handle: hsa_amd_memory_pool_t) -> Result<Self, Error> {
        // SAFETY: each property below is read as the type that the headers give for it.
        let get =
            |key| move |value| unsafe { api.hsa_amd_memory_pool_get_info(handle, key, value) };
        let segment: hsa_amd_segment_t = api.query(get(HSA_AMD_MEMORY_POOL_INFO_SEGMENT))?;
        let size: usize = api.query(get(HSA_AMD_MEMORY_POOL_INFO_SIZE))?;
        let allocates: bool = api.query(get(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED))?;
        let kinds: u32 = if allocates && segment == HSA_AMD_SEGMENT_GLOBAL {
            api.query(get(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS))?
        } else {
            0
        };
        Ok(Self { handle, segment, kinds, size })
    }

    pub fn find(pools: &[Self], kind: hsa_amd_memory_pool_global_flag_t) -> Option<Self> {
        pools.iter().find(|pool| pool.kinds & kind != 0).copied()
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.handle.handle == other.handle.handle
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Agent({:#x})", self.handle.handle)
    }
}
