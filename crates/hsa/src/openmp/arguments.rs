//! `__tgt_kernel_arguments`, and what one says.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use kernarg_core::openmp::{LATEST_VERSION, MapEntry, Request};

use super::Refusal;

/// The 64 bytes of version 1, with which every later version starts.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct KernelArgumentsV1 {
    /// 1 for clang 15, 2 for clang 16, and 3 for clang 19 to 22.
    pub version: u32,
    /// The length of each array.
    pub num_args: u32,
    /// Each variable's address, or a literal's value.
    pub arg_base_ptrs: *const *mut c_void,
    /// Where each mapped section starts.
    pub arg_ptrs: *const *mut c_void,
    /// Each section's size in bytes.
    pub arg_sizes: *const i64,
    /// Each entry's [`map_type`](super::map_type) bits.
    pub arg_types: *const u64,
    /// Null, or for each entry null or `;name;file;line;column;;`.
    pub arg_names: *const *const c_char,
    /// Null, or for each entry null: a user-defined mapper is refused.
    pub arg_mappers: *const *const c_void,
    /// The iterations of the distributed loop, or 0.
    pub tripcount: u64,
}

/// The 104 bytes of versions 2 to 5. From version 4, the last entry is a slot for `dyn_ptr`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct KernelArguments {
    /// The fields that version 1 has.
    pub head: KernelArgumentsV1,
    /// Bit 0 is `nowait`. The launch waits all the same.
    pub flags: u64,
    /// 0 leaves the number to the runtime. Only the first axis may be over 1.
    pub num_teams: [u32; 3],
    /// Likewise.
    pub thread_limit: [u32; 3],
    /// Bytes of dynamic LDS.
    pub dyn_cgroup_mem: u32,
}

const FIRST_WITH_DYN_PTR_SLOT: u32 = 4;
/// The arrays then hold a CUDA-style argument block.
const IS_CUDA: u64 = 2;
/// The number of teams that stands for a region with no `teams` construct.
const NO_TEAMS: i32 = -1;

pub(super) struct Call {
    pub entries: Vec<MapEntry>,
    pub request: Request,
    pub dynamic_lds: u32,
}

impl Call {
    /// # Safety
    /// As for [`Queue::launch_target`](crate::Queue::launch_target).
    pub unsafe fn read(
        arguments: *const KernelArguments,
        teams: i32,
        thread_limit: i32,
    ) -> Result<Self, Refusal> {
        if arguments.is_null() {
            return Err(Refusal::Arguments("a null address. Pass the struct"));
        }
        // SAFETY: every version starts with its number.
        let version = unsafe { arguments.cast::<u32>().read() };
        let arguments = match version {
            // SAFETY: this version has these 64 bytes, and no more are read.
            1 => unsafe { arguments.cast::<KernelArgumentsV1>().read() }.widen(teams, thread_limit),
            // SAFETY: these versions have the whole struct.
            2..=LATEST_VERSION => unsafe { arguments.read() },
            _ => return Err(Refusal::Version(version)),
        };
        // SAFETY: the caller vouches for the arrays.
        let mut entries = unsafe { arguments.head.entries() }?;
        if version >= FIRST_WITH_DYN_PTR_SLOT {
            entries.pop();
        }
        let request = arguments.request(teams)?;
        Ok(Self { entries, request, dynamic_lds: arguments.dyn_cgroup_mem })
    }
}

impl KernelArguments {
    fn request(&self, teams: i32) -> Result<Request, Refusal> {
        if self.flags & IS_CUDA != 0 {
            return Err(Refusal::Arguments("the IsCUDA flag. Use `Queue::launch` for that kernel"));
        }
        if self.num_teams[1..].iter().chain(&self.thread_limit[1..]).any(|&size| size > 1) {
            return Err(Refusal::Arguments("sizes on several axes. Use `Queue::launch` for those"));
        }
        let has_teams = teams != NO_TEAMS && self.num_teams[0].cast_signed() != NO_TEAMS;
        Ok(Request {
            tripcount: self.head.tripcount,
            teams: if has_teams { self.num_teams[0] } else { 1 },
            thread_limit: self.thread_limit[0].cast_signed().max(0).cast_unsigned(),
        })
    }
}

impl KernelArgumentsV1 {
    fn widen(self, teams: i32, thread_limit: i32) -> KernelArguments {
        let [num_teams, thread_limit] = [teams, thread_limit].map(|n| [n.max(0) as u32, 0, 0]);
        KernelArguments { head: self, flags: 0, num_teams, thread_limit, dyn_cgroup_mem: 0 }
    }

    /// # Safety
    /// Each array is null or has `num_args` entries, and each name is null or ends in NUL.
    unsafe fn entries(&self) -> Result<Vec<MapEntry>, Refusal> {
        let count = self.num_args as usize;
        // SAFETY: the caller vouches for each.
        let (bases, begins, sizes, types, names, mappers) = unsafe {
            (
                array(self.arg_base_ptrs, count),
                array(self.arg_ptrs, count),
                array(self.arg_sizes, count),
                array(self.arg_types, count),
                array(self.arg_names, count),
                array(self.arg_mappers, count),
            )
        };
        if [bases.len(), begins.len(), sizes.len(), types.len()] != [count; 4] {
            return Err(Refusal::Arguments("a null array. Give bases, pointers, sizes and types"));
        }
        if let Some(index) = mappers.iter().position(|mapper| !mapper.is_null()) {
            let name = names.get(index).copied().unwrap_or(ptr::null());
            // SAFETY: the caller vouches for a name that is not null.
            let name = (!name.is_null()).then(|| variable(unsafe { CStr::from_ptr(name) }));
            return Err(Refusal::Mapper { index, name });
        }
        let entry = |index: usize| MapEntry {
            base: bases[index].expose_provenance() as u64,
            begin: begins[index].expose_provenance() as u64,
            size: sizes[index],
            map_type: types[index],
        };
        Ok((0..count).map(entry).collect())
    }
}

/// # Safety
/// `start` is null, or points at `count` values that outlive the result.
unsafe fn array<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller vouches for it.
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start, count) } }
}

fn variable(location: &CStr) -> String {
    let text = location.to_string_lossy();
    text.split(';').find(|part| !part.is_empty()).unwrap_or_default().into()
}
