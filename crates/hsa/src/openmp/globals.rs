//! The globals that LLVM's device runtime expects its loader to fill.

use crate::memory::Allocation;
use crate::{Device, Error, Module, sys::*};

/// LLVM 15's name for the first four fields, and the later one.
const ENVIRONMENTS: [&str; 2] = ["omptarget_device_environment", "__omp_rtl_device_environment"];
/// Where LLVM 19's device `malloc` takes memory from.
const POOL: &str = "__omp_rtl_device_memory_pool";
const POOL_SIZE: usize = 512 << 20;
/// `HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY`, which is newer than the bindings' headers.
const CLOCK_FREQUENCY: hsa_agent_info_t = 0xa016;

/// Gives the memory pool, if the module has one. It must last as long as the module's kernels.
pub fn write(device: &Device, module: &Module) -> Result<Option<Allocation>, Error> {
    for name in ENVIRONMENTS {
        if let Some(mut global) = module.optional_global(name)? {
            let bytes = environment(device);
            global.write(0, &bytes[..bytes.len().min(global.size())])?;
        }
    }
    let Some(mut global) = module.optional_global(POOL)? else { return Ok(None) };
    let size = POOL_SIZE.min(device.memory_size / 4);
    let pool = Allocation::new(&device.agent, device.data_pool, size)?;
    global.write(0, [pool.address, size as u64].map(u64::to_le_bytes).as_flattened())?;
    Ok(Some(pool))
}

/// `DeviceEnvironmentTy`, for a program whose only device is this one.
fn environment(device: &Device) -> Vec<u8> {
    let (debug, devices, number, dynamic_lds) = (0, 1, 0, 0);
    // SAFETY: this property is a `u64`. An older runtime refuses the key.
    let clock = unsafe { device.agent.get::<u64>(CLOCK_FREQUENCY) }.unwrap_or(0);
    let (indirect_calls, indirect_call_count) = (0, 0);
    let waves = u64::from(device.compute_units) * u64::from(device.waves_per_compute_unit);
    let words = [debug, devices, number, dynamic_lds].map(u32::to_le_bytes);
    let longs = [clock, indirect_calls, indirect_call_count, waves].map(u64::to_le_bytes);
    [words.as_flattened(), longs.as_flattened()].concat()
}
