//! The memory behind device `malloc`. A kernel may free what another allocated, on any queue, so
//! each GPU has one heap for the life of the process.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Buffer, Device, Error, memory::Allocation};

/// The device libraries of ROCm 5.2 need this much. Later ones need 128 KiB.
const STATE_SIZE: usize = 1 << 20;

/// By GPU.
static STATES: Mutex<BTreeMap<u64, Buffer>> = Mutex::new(BTreeMap::new());
/// By GPU and the address that the kernel was given.
static BLOCKS: Mutex<BTreeMap<(u64, u64), Allocation>> = Mutex::new(BTreeMap::new());

/// The value of `hidden_heap_v1`: the device allocator's records, for which zeros mean empty.
pub fn state(device: &Device) -> Result<u64, Error> {
    let mut states = lock(&STATES);
    if let Some(state) = states.get(&gpu(device)) {
        return Ok(state.address());
    }
    Ok(states.entry(gpu(device)).or_insert(device.allocate(STATE_SIZE)?).address())
}

pub fn allocate(device: &Device, size: u64, align: u64) -> Option<u64> {
    let pages = |size: u64| {
        let size = usize::try_from(size).ok().filter(|&size| size <= device.memory_size)?;
        Allocation::new(&device.agent, device.data_pool, size).ok()
    };
    // ROCr promises only page alignment, though it mostly gives more.
    let exact = Some(pages(size)?).filter(|block| block.address % align == 0);
    let block = exact.or_else(|| pages(size + align))?;
    let address = block.address.next_multiple_of(align);
    lock(&BLOCKS).insert((gpu(device), address), block);
    Some(address)
}

pub fn free(device: &Device, address: u64) -> bool {
    let block = lock(&BLOCKS).remove(&(gpu(device), address));
    block.is_some()
}

fn gpu(device: &Device) -> u64 {
    device.agent.handle.handle
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
