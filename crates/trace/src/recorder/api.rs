//! ROCr's tables of functions, as `hsa_api_trace.h` lays them out from 5.2 on.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering};

pub type Status = u32;
pub const SUCCESS: Status = 0;
pub const ERROR: Status = 0x1000;

/// What each table starts with.
#[repr(C)]
pub struct Version {
    major: u32,
    /// In bytes.
    size: u32,
    _step: [u32; 2],
}

#[repr(C)]
pub struct RootTable {
    version: Version,
    tables: [*mut Version; 2],
}

/// A table's place in the root, and an entry's offset in that table.
#[derive(Clone, Copy)]
pub struct Entry(usize, usize);

macro_rules! entries {
    ($($table:literal: $($name:ident $offset:literal)*;)*) => {$($(pub const $name: Entry = Entry($table, $offset);)*)*};
}

entries! {
    0: SYSTEM_INFO 32 AGENT_INFO 64 QUEUE_CREATE 72 QUEUE_DESTROY 88 MEMORY_ALLOCATE 280 MEMORY_FREE 288
        MEMORY_COPY 296 SIGNAL_CREATE 312 SIGNAL_LOAD 336 SIGNAL_STORE 352
        EXECUTABLE_DESTROY 688 EXECUTABLE_FREEZE 704 SYMBOL_INFO 760 ITERATE_SYMBOLS 768 EXTENSION_TABLE 800;
    1: SET_CU_MASK 96 POOL_ALLOCATE 120 POOL_FREE 128 ALLOW_ACCESS 168 LOCK 192 UNLOCK 200 POINTER_INFO 240
        IPC_ATTACH 264 IPC_DETACH 272 EVENT_HANDLER 304 INTERCEPT_CREATE 312 INTERCEPT_REGISTER 320 SET_PRIORITY 328
        LOCK_TO_POOL 352 SVM_SET 384 VMEM_MAP 488 VMEM_UNMAP 496 COUNTED_QUEUE 624 QUEUES_CREATE 704;
}

const CORE_SIZE: usize = 1016;
/// In 5.6 the AMD table gained two entries at this offset, and no new major version.
const INSERTED_AT: usize = 144;
const OLD_AMD_SIZES: std::ops::RangeInclusive<usize> = 376..=424;
const AMD_SIZES: std::ops::RangeInclusive<usize> = 456..=760;

pub struct Api {
    tables: [*mut Version; 2],
    /// Their words as they were before any hook.
    next: [Vec<usize>; 2],
}

static API: AtomicPtr<Api> = AtomicPtr::new(std::ptr::null_mut());

/// For hooks, which are installed only after it is set.
pub fn api() -> &'static Api {
    // SAFETY: it is never freed.
    unsafe { &*API.load(Ordering::Acquire) }
}

impl Api {
    /// Remembers the runtime's functions, or says why its tables are unusable. `root` must be ROCr's.
    pub unsafe fn open(root: *const RootTable) -> Result<&'static Self, String> {
        // SAFETY: every version starts with these fields, and gives its own size.
        let (root, versions) = unsafe { (&*root, (*root).tables.map(|table| &*table)) };
        let [core, amd] = versions.map(|version| version.size as usize);
        let is_known = versions.iter().all(|version| matches!(version.major, 1 | 2))
            && (1..=3).contains(&root.version.major)
            && core >= CORE_SIZE
            && (OLD_AMD_SIZES.contains(&amd) || amd >= *AMD_SIZES.start());
        if !is_known {
            let [first, second] = versions.map(|version| version.major);
            return Err(format!(
                "the runtime's tables are unknown: version {}, with a core table {first} of {core} bytes and an AMD table {second} of {amd}",
                root.version.major
            ));
        }
        // SAFETY: as above.
        let words = |table: *mut Version| unsafe {
            std::slice::from_raw_parts(table.cast(), (*table).size as usize / 8).to_vec()
        };
        let api = Box::leak(Box::new(Self { tables: root.tables, next: root.tables.map(words) }));
        API.store(api, Ordering::Release);
        Ok(api)
    }

    /// A note for the user, if the runtime is newer than any that this knows.
    pub fn novelty(&self) -> Option<String> {
        let size = self.next[1].len() * 8;
        (size > *AMD_SIZES.end()).then(|| {
            format!("the runtime is newer than this recorder: its AMD table has {size} bytes. Any new way to make a queue or to allocate is unseen")
        })
    }

    fn place(&self, Entry(table, offset): Entry) -> Option<usize> {
        let is_shifted =
            table == 1 && offset > INSERTED_AT && OLD_AMD_SIZES.contains(&(self.next[1].len() * 8));
        Some(offset / 8 - 2 * usize::from(is_shifted))
            .filter(|&place| self.next[table].get(place).is_some_and(|&it| it != 0))
    }

    /// The runtime's function, or that of an earlier tool. 0 if this release lacks it.
    pub fn next(&self, entry: Entry) -> usize {
        self.place(entry).map_or(0, |place| self.next[entry.0][place])
    }

    /// `hook` must have the entry's signature. An entry that this release lacks is passed over.
    pub unsafe fn hook(&self, entry: Entry, hook: *const c_void) {
        if let Some(place) = self.place(entry) {
            // SAFETY: it is within the table, which is there for tools to change.
            unsafe { self.tables[entry.0].cast::<*const c_void>().add(place).write(hook) };
        }
    }
}

/// Calls what an entry held before it was hooked. The arguments must have the entry's types.
macro_rules! call {
    ($entry:ident($($argument:expr),*)) => {{
        let next = $crate::api::api().next($crate::api::$entry) as *const ();
        $crate::api::through!(next, $($argument),*)
    }};
}

macro_rules! through {
    (@type $argument:expr) => { _ };
    ($function:expr, $($argument:expr),*) => {{
        let function: unsafe extern "C-unwind" fn($($crate::api::through!(@type $argument)),*) -> $crate::api::Status =
            std::mem::transmute::<*const (), _>($function);
        function($($argument),*)
    }};
}

pub(crate) use {call, through};

/// What the runtime knows of an address: the start of `hsa_amd_pointer_info_t`.
#[repr(C)]
#[derive(Default)]
pub struct PointerInfo {
    own_size: u32,
    kind: u32,
    pub start: u64,
    _host_start: u64,
    pub size: u64,
    _user_data: u64,
    pub owner: u64,
}

pub fn pointer_info(address: u64) -> Option<PointerInfo> {
    const UNKNOWN: u32 = 0;
    const RESERVED: u32 = 5;
    let mut info =
        PointerInfo { own_size: size_of::<PointerInfo>() as u32, ..PointerInfo::default() };
    // SAFETY: the runtime does not follow the address, and fills no more than `own_size`.
    let status = unsafe { call!(POINTER_INFO(address, &raw mut info, 0usize, 0usize, 0usize)) };
    (status == SUCCESS && !matches!(info.kind, UNKNOWN | RESERVED)).then_some(info)
}

pub fn is_gpu(agent: u64) -> bool {
    const DEVICE_TYPE: u32 = 17;
    const GPU: u32 = 1;
    agent != 0 && agent_info(agent, DEVICE_TYPE) == Some(GPU)
}

/// An attribute of 4 bytes.
pub fn agent_info(agent: u64, attribute: u32) -> Option<u32> {
    let mut value = 0u32;
    // SAFETY: the runtime checks the handle.
    (unsafe { call!(AGENT_INFO(agent, attribute, &raw mut value)) } == SUCCESS).then_some(value)
}
