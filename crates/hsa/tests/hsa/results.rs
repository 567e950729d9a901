//! Launches that succeed.

use std::{thread, time::Instant};

use kernarg_hsa::{Buffer, Device, Error, Kernel, Module, Queue, Runtime, Value};

use crate::support::*;

#[test]
fn saxpy_is_right_in_each_version() {
    on_every_gpu(|device| {
        let mut queue = device.queue().unwrap();
        for version in [4, 5, 6] {
            let image = image("compute.hip", processor(device), version);
            let saxpy = device.load_kernel(&image, "saxpy").unwrap();
            check_saxpy(device, &mut queue, &saxpy, version.into(), 1000);
        }
    });
}

#[test]
fn the_oldest_runtime_launches() {
    on(&[testbed::Device::with_old_runtime()], check_works);
}

#[test]
fn a_device_describes_itself() {
    testbed::on_devices(&testbed::every_device(), &test_name(), |expected| {
        let runtime = Runtime::load().unwrap();
        let devices = runtime.devices().unwrap();
        assert_eq!(processor(&devices[0]), expected.target);
        assert_eq!(devices[0].max_workgroup_size, 1024);
        assert!(devices[0].compute_units > 0 && devices[0].lds_size >= 64 << 10);
        if expected.is_emulated {
            assert_eq!(devices[0].name, format!("Emulated {}", expected.target));
            let usual = testbed::Device::emulated(&expected.target).lanes();
            assert_eq!(devices[0].wavefront_size, usual);
            assert!(devices[0].has_host_atomics);
        }
        let error = runtime.device(devices.len()).unwrap_err();
        assert_says(&error, &[&format!("no device {}", devices.len())]);
    });
}

#[test]
fn buffers_start_zeroed_and_keep_to_their_bounds() {
    on_gpu(|device| {
        // The runtime hands the same memory out again.
        drop(device.upload(&[0xff; 4099]).unwrap());
        let mut buffer = device.allocate(4099).unwrap();
        assert_eq!(buffer.to_vec().unwrap(), [0; 4099]);

        buffer.write(4095, &[1, 2, 3]).unwrap();
        let mut tail = [9; 5];
        buffer.read(4094, &mut tail).unwrap();
        assert_eq!(tail, [0, 1, 2, 3, 0]);
        assert!(matches!(buffer.read(4095, &mut tail), Err(Error::OutOfBounds { .. })));
        assert!(matches!(buffer.write(usize::MAX, &tail), Err(Error::OutOfBounds { .. })));

        assert_eq!(device.upload(&[]).unwrap().to_vec().unwrap(), [0u8; 0]);
        for size in [1 << 50, usize::MAX] {
            assert!(matches!(device.allocate(size), Err(Error::OutOfMemory { .. })));
        }
    });
}

#[test]
fn a_global_is_shared_with_the_kernel_and_outlives_its_module() {
    on_gpu(|device| {
        let add = kernel(device, "library.hip", "add_to_total");
        let mut total = add.module().global("total").unwrap();
        assert_eq!(total.to_vec().unwrap(), 40u32.to_le_bytes());
        total.write(0, &100u32.to_le_bytes()).unwrap();
        let launch = single(vec![Value::Bytes(2u32.to_le_bytes().into())]);

        let start = Instant::now();
        let completed = run(&mut device.queue().unwrap(), &add, &launch).unwrap();
        assert!(!completed.duration.is_zero() && completed.duration <= start.elapsed());

        assert!(matches!(add.module().global("add_to_total.kd"), Err(Error::NoSymbol(_))));
        drop(add);
        assert_eq!(total.to_vec().unwrap(), 102u32.to_le_bytes());
    });
}

#[test]
fn a_segment_can_be_longer_than_a_page() {
    on_gpu(|device| {
        let ends = kernel(device, "library.hip", "ends");
        assert_eq!(ends.loaded_sizes().kernarg, ends.metadata().layout.size());
        let out = device.allocate(8).unwrap();
        let pages = Value::Bytes((1..=2000u32).flat_map(u32::to_le_bytes).collect());
        run(&mut device.queue().unwrap(), &ends, &single(vec![pointer(&out), pages])).unwrap();
        assert_eq!(out.to_vec().unwrap(), [1, 2000].map(u32::to_le_bytes).concat());
    });
}

#[test]
fn two_queues_run_at_once_from_two_threads() {
    on_gpu(|device| {
        let meet = kernel(device, "library.hip", "meet");
        let saxpy = kernel(device, "compute.hip", "saxpy");
        let flags = [(); 2].map(|()| device.allocate(4).unwrap());
        thread::scope(|scope| {
            for (own, other, a) in [(&flags[0], &flags[1], 2.0), (&flags[1], &flags[0], 3.0)] {
                let (mut queue, meet, saxpy) = (device.queue().unwrap(), &meet, &saxpy);
                scope.spawn(move || {
                    run(&mut queue, meet, &single(vec![pointer(own), pointer(other)])).unwrap();
                    (0..10).for_each(|_| check_saxpy(device, &mut queue, saxpy, a, 70));
                });
            }
        });
    });
}

#[test]
fn handles_outlive_the_runtime_and_device_that_made_them() {
    testbed::on_device(&test_name(), |_| {
        let saxpy = kernel(&first_device(), "compute.hip", "saxpy");
        let mut queue = first_device().queue().unwrap();
        check_saxpy(&first_device(), &mut queue, &saxpy, 2.0, 10);
    });
}

const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<(Runtime, Device, Buffer, Module, Kernel, Queue, Error)>();
};
