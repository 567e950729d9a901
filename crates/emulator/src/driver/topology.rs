//! The files under `/sys` in which the driver describes the machine: node 0 is the CPU, 1 the GPU.

use super::GPU_ID;
use super::memory::DEVICE_MEMORY;
use super::settings::SETTINGS;
use crate::gpu::LDS_SIZE;

pub const ROOT: &str = "/sys/devices/virtual/kfd/kfd/topology/";
pub const NODES: [u8; 2] = *b"01";
pub const RENDER_MINOR: u32 = 128;

const COMPUTE_UNITS: u32 = 2;
const FIRST_SIMD_ID: u32 = 0x8000_1000;
const AMD: u32 = 0x1002;

const CAPABILITY_AQL_DOORBELL: u32 = 2 << 12;
const CAPABILITY_SRAM_ECC: u32 = 1 << 26;
const HEAP_SYSTEM: u32 = 0;
const HEAP_PUBLIC: u32 = 1;
const HEAP_PRIVATE: u32 = 2;
const LINK_PCIE: u32 = 2;
const LINK_ENABLED: u32 = 1;
const LINK_NON_COHERENT: u32 = 2;
const LINK_NO_ATOMICS: u32 = 4 | 8;
const CACHE_GPU_DATA: u32 = 1 | 8;

macro_rules! properties {
    ($($name:ident: $value:expr),* $(,)?) => {
        [$(format!("{} {}\n", stringify!($name), $value)),*].concat()
    };
}

/// The text of the file at `path`, below [`ROOT`].
pub fn file(path: &str) -> Option<String> {
    Some(match path {
        "generation_id" => "1\n".into(),
        "system_properties" => properties!(platform_oem: 0, platform_id: 0, platform_rev: 0),
        "nodes/0/gpu_id" => "0\n".into(),
        "nodes/0/properties" => cpu(),
        "nodes/0/mem_banks/0/properties" => memory_bank(HEAP_SYSTEM, system_memory()),
        "nodes/0/io_links/0/properties" => link(0, 1, LINK_NON_COHERENT),
        "nodes/1/gpu_id" => format!("{GPU_ID}\n"),
        "nodes/1/properties" => gpu(),
        "nodes/1/mem_banks/0/properties" => device_memory(),
        "nodes/1/io_links/0/properties" => link(1, 0, 0),
        // HIP refuses a GPU that has no caches.
        "nodes/1/caches/0/properties" => cache(1, 16),
        "nodes/1/caches/1/properties" => cache(2, 4096),
        _ => return None,
    })
}

fn system_value(name: i32) -> u64 {
    // SAFETY: `sysconf` takes no pointers.
    unsafe { libc::sysconf(name) as u64 }
}

fn system_memory() -> u64 {
    system_value(libc::_SC_PHYS_PAGES) * system_value(libc::_SC_PAGESIZE)
}

fn cpu() -> String {
    properties! {
        cpu_cores_count: system_value(libc::_SC_NPROCESSORS_ONLN),
        simd_count: 0,
        mem_banks_count: 1,
        caches_count: 0,
        io_links_count: 1,
        cpu_core_id_base: 0,
        max_engine_clk_ccompute: 2000,
    }
}

fn gpu() -> String {
    let model = SETTINGS.model;
    let (lanes, simds_per_unit) = if model.chip.has_wave32() { (32, 2) } else { (64, 4) };
    properties! {
        cpu_cores_count: 0,
        simd_count: COMPUTE_UNITS * simds_per_unit,
        mem_banks_count: 1,
        caches_count: 2,
        io_links_count: 1,
        simd_id_base: FIRST_SIMD_ID,
        max_waves_per_simd: model.waves_per_simd,
        lds_size_in_kb: LDS_SIZE >> 10,
        wave_front_size: lanes,
        array_count: 1,
        simd_arrays_per_engine: 1,
        cu_per_simd_array: COMPUTE_UNITS,
        simd_per_cu: simds_per_unit,
        max_slots_scratch_cu: 32,
        gfx_target_version: model.target_version,
        vendor_id: AMD,
        device_id: model.pci_device,
        location_id: 256,
        drm_render_minor: RENDER_MINOR,
        // ROCr divides by this. It gets no queue on them, and so copies with kernels of its own.
        num_sdma_engines: 2,
        num_cp_queues: 24,
        max_engine_clk_fcompute: 1000,
        local_mem_size: 0,
        fw_version: 500,
        capability: CAPABILITY_AQL_DOORBELL | if model.sramecc { CAPABILITY_SRAM_ECC } else { 0 },
        num_xcc: 1,
    }
}

fn device_memory() -> String {
    memory_bank(if SETTINGS.model.large_bar { HEAP_PUBLIC } else { HEAP_PRIVATE }, DEVICE_MEMORY)
}

fn memory_bank(heap: u32, size: u64) -> String {
    properties!(heap_type: heap, size_in_bytes: size, flags: 0, width: 64, mem_clk_max: 1000)
}

fn link(from: u32, to: u32, flags: u32) -> String {
    let flags = flags | LINK_ENABLED | if SETTINGS.pcie_atomics { 0 } else { LINK_NO_ATOMICS };
    properties!(type: LINK_PCIE, node_from: from, node_to: to, weight: 20, flags: flags)
}

fn cache(level: u32, kibibytes: u32) -> String {
    properties! {
        processor_id_low: FIRST_SIMD_ID,
        level: level,
        size: kibibytes,
        cache_line_size: 64,
        cache_lines_per_tag: 1,
        association: 4,
        latency: 1,
        type: CACHE_GPU_DATA,
        sibling_map: 1,
    }
}
