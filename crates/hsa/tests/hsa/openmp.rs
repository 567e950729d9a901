//! `__tgt_kernel_arguments`, with the map types that clang 19 emits for `regions.c`.

use std::ffi::c_void;
use std::mem::offset_of;
use std::{fs, ptr, time::Duration};

use kernarg_core::openmp::kernel_arguments;
use kernarg_hsa::openmp::{KernelArguments, KernelArgumentsV1, Request};
use kernarg_hsa::{Device, Error, Kernel, Options};

use crate::support::{assert_says, on_gpu, pointer, processor};

fn region(device: &Device, function: &str, version: u8) -> Kernel {
    let code = testbed::compile("regions.c", processor(device), version, &[]);
    let name = testbed::region_kernel(&code, function);
    device.load_kernel(&fs::read(code).unwrap(), &name).unwrap()
}

#[derive(Default)]
struct Maps {
    bases: Vec<*mut c_void>,
    begins: Vec<*mut c_void>,
    sizes: Vec<i64>,
    types: Vec<u64>,
}

impl Maps {
    fn section<B, T>(mut self, base: *mut B, begin: *mut T, size: i64, map_type: u64) -> Self {
        self.bases.push(base.cast());
        self.begins.push(begin.cast());
        self.sizes.push(size);
        self.types.push(map_type);
        self
    }

    fn whole<T>(self, data: &mut [T], map_type: u64) -> Self {
        let start = data.as_mut_ptr();
        self.section(start, start, size_of_val(data) as i64, map_type)
    }

    fn literal(self, value: u32) -> Self {
        let value = ptr::without_provenance_mut::<u8>(value as usize);
        self.section(value, value, 4, 800)
    }

    fn arguments(&self, version: u32, tripcount: u64) -> KernelArguments {
        let head = KernelArgumentsV1 {
            version,
            num_args: self.types.len() as u32,
            arg_base_ptrs: self.bases.as_ptr(),
            arg_ptrs: self.begins.as_ptr(),
            arg_sizes: self.sizes.as_ptr(),
            arg_types: self.types.as_ptr(),
            arg_names: ptr::null(),
            arg_mappers: ptr::null(),
            tripcount,
        };
        let (num_teams, thread_limit) = ([0; 3], [0; 3]);
        KernelArguments { head, flags: 0, num_teams, thread_limit, dyn_cgroup_mem: 0 }
    }
}

fn launch(
    device: &Device,
    kernel: &Kernel,
    teams: i32,
    arguments: &KernelArguments,
) -> Result<(), Error> {
    let options = Options::default().timeout(Duration::from_secs(120));
    // SAFETY: each test maps live data as clang would for its region.
    unsafe { device.queue()?.launch_target(kernel, teams, 0, arguments, options) }.map(drop)
}

#[test]
fn a_loop_is_right_by_every_version_of_the_struct() {
    on_gpu(|device| {
        for (code_version, version) in [(4, 1), (4, 3), (5, 1), (5, 2), (5, 3), (5, 4), (5, 5)] {
            let mut x: Vec<f32> = (0..1000).map(|i| i as f32).collect();
            let mut y = vec![1f32; 1000];
            let maps = Maps::default().literal(1000).whole(&mut y, 35);
            let mut maps = maps.literal(2.5f32.to_bits()).whole(&mut x, 33);
            if version >= 4 {
                maps = maps.literal(0);
            }
            let mut arguments = maps.arguments(version, 1000);
            if version == 1 {
                // Both would be refused if they were read.
                (arguments.flags, arguments.num_teams) = (u64::MAX, [9; 3]);
            }
            launch(device, &region(device, "saxpy", code_version), 0, &arguments).unwrap();
            assert_eq!(y, x.iter().map(|x| 1.0 + 2.5 * x).collect::<Vec<_>>(), "{version}");
        }
    });
}

#[test]
fn a_reduction_gets_its_buffer_and_malloc_its_pool() {
    on_gpu(|device| {
        let (mut sum, mut numbers) = ([7], Vec::from_iter(1..=500));
        let maps = Maps::default().whole::<i32>(&mut sum, 547).whole::<i32>(&mut numbers, 33);
        launch(device, &region(device, "total", 5), 0, &maps.arguments(3, 500)).unwrap();
        assert_eq!(sum, [7 + 500 * 501 / 2]);

        let maps = Maps::default().whole(&mut sum, 34);
        launch(device, &region(device, "allocates", 5), -1, &maps.arguments(3, 0)).unwrap();
        assert_eq!(sum, [42]);
    });
}

#[test]
fn a_region_runs_on_data_that_is_already_on_the_device() {
    on_gpu(|device| {
        let kernel = region(device, "allocates", 5);
        let result = device.allocate(4).unwrap();
        let request = Request { teams: 1, ..Request::default() };
        let options = Options::default().timeout(Duration::from_secs(120));
        let mut queue = device.queue().unwrap();
        // SAFETY: the region writes one `int` through its argument.
        unsafe { queue.launch_region(&kernel, vec![pointer(&result)], request, options) }.unwrap();
        assert_eq!(result.to_vec().unwrap(), 42i32.to_le_bytes());
    });
}

#[test]
fn members_pointers_and_private_copies() {
    #[repr(C)]
    struct List(i32, *mut i32);
    const OF_FIRST: u64 = 1 << 48;
    on_gpu(|device| {
        let kernel = region(device, "members", 5);
        // Clang maps the struct itself in neither direction, and `map(list)` would in both.
        for struct_type in [32, 35] {
            let (mut items, mut weights) = ([-1, 10, 0, 100, -1], [2, 5]);
            let start = items.as_mut_ptr();
            let mut list = List(3, start);
            let maps = Maps::default()
                .section(&raw mut list, &raw mut list, 16, struct_type)
                .section(&raw mut list, &raw mut list.0, 4, OF_FIRST | 3)
                .section(&raw mut list.1, start.wrapping_add(1), 12, OF_FIRST | 19)
                .whole::<i32>(&mut weights, 161);
            launch(device, &kernel, -1, &maps.arguments(3, 0)).unwrap();
            assert_eq!((items, weights), ([-1, 10, 520, 100, -1], [2, 5]));
            assert_eq!((list.0, list.1), (4, start));
        }
    });
}

#[test]
fn what_cannot_be_mapped_is_refused() {
    on_gpu(|device| {
        let (kernel, mut result) = (region(device, "allocates", 5), [0]);
        let refusal = |arguments| launch(device, &kernel, -1, &arguments).unwrap_err();
        let maps = Maps::default().whole(&mut result, 34);
        assert_says(&refusal(maps.arguments(6, 0)), &["version 6"]);
        assert_says(&refusal(Maps::default().arguments(3, 0)), &["takes 1 argument, and got 0"]);

        let (names, mappers) = ([c";result[:1];regions.c;3;9;;".as_ptr()], [ptr::dangling()]);
        let mut arguments = maps.arguments(3, 0);
        (arguments.head.arg_names, arguments.head.arg_mappers) = (names.as_ptr(), mappers.as_ptr());
        assert_says(&refusal(arguments), &["\"result[:1]\"", "user-defined mapper"]);
        assert_eq!(result, [0]);
    });
}

#[test]
fn the_structs_match_their_drawing() {
    let sizes = [size_of::<KernelArgumentsV1>(), size_of::<KernelArguments>()];
    assert_eq!((sizes, [1, 3].map(|v| kernel_arguments(v).size())), ([64, 104], [64, 104]));
    let drawn = kernel_arguments(3).args.into_iter().map(|arg| arg.offset as usize);
    let offsets = [
        offset_of!(KernelArguments, head.tripcount),
        offset_of!(KernelArguments, flags),
        offset_of!(KernelArguments, num_teams),
        offset_of!(KernelArguments, thread_limit),
        offset_of!(KernelArguments, dyn_cgroup_mem),
    ];
    assert_eq!(drawn.skip(8).collect::<Vec<_>>(), offsets);
}
