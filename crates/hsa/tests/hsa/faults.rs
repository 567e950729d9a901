//! Launches that are refused or do not finish. Each child must also exit, and without a signal.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{thread, time::Duration};

use kernarg_hsa::{Device, Error, Options, Value};

use crate::support::*;

fn check_fault(device: &Device) {
    let stray = kernel(device, "failing.hip", "stray");
    let (buffer, mut queue) = (device.allocate(1).unwrap(), device.queue().unwrap());
    let index = Value::Bytes(0x5000u64.to_le_bytes().into());
    let launch = single(vec![pointer(&buffer), Value::Pointer(0), index]);
    let errors = [
        run(&mut queue, &stray, &launch).err(),
        // On a real GPU, each of these would now wait for ever.
        run(&mut queue, &stray, &launch).err(),
        buffer.to_vec().err(),
        device.allocate(1).err(),
        device.queue().err(),
        device.load(&image("failing.hip", processor(device), 5)).err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(Error::MemoryFault { address: 0x5000, .. })), "{error:?}");
    }
}

#[test]
fn a_memory_fault_is_an_error_from_then_on() {
    on_every_gpu(check_fault);
}

#[test]
fn the_oldest_runtime_reports_a_memory_fault() {
    on(&[testbed::Device::with_old_runtime()], check_fault);
}

#[test]
fn a_trap_stops_only_its_queue() {
    on_every_gpu(|device| {
        let (trap, out) = (kernel(device, "failing.hip", "trap"), device.allocate(4).unwrap());
        let (mut queue, launch) = (device.queue().unwrap(), single(vec![pointer(&out)]));
        let error = run(&mut queue, &trap, &launch).unwrap_err();
        assert_says(&error, &["HSA_STATUS_ERROR_EXCEPTION", "trapped"]);
        assert!(matches!(run(&mut queue, &trap, &launch), Err(Error::QueueStopped)));
        drop(queue);
        check_works(device);
    });
}

#[test]
fn a_time_out_frees_nothing_that_the_kernel_could_reach() {
    on_gpu(|device| {
        let (spin, flag) = (kernel(device, "failing.hip", "spin"), device.allocate(4).unwrap());
        let (mut queue, launch) = (device.queue().unwrap(), single(vec![pointer(&flag)]));
        let options = Options::default().timeout(Duration::from_millis(50));
        let error = run_with(&mut queue, &spin, &launch, options).unwrap_err();
        assert_says(&error, &["timed out after 50ms"]);

        let address_of_next = || device.allocate(4).unwrap().address();
        let address = flag.address();
        drop((queue, spin, flag));
        assert_ne!(address_of_next(), address);
        assert_eq!(address_of_next(), address_of_next(), "later buffers are freed");
        check_works(device);
    });
}

#[test]
fn another_thread_cancels_a_running_kernel() {
    on_gpu(|device| {
        let meet = kernel(device, "library.hip", "meet");
        let [started, never] = [(); 2].map(|()| device.allocate(4).unwrap());
        let launch = single(vec![pointer(&started), pointer(&never)]);
        let (mut queue, cancel) = (device.queue().unwrap(), AtomicBool::new(false));
        let outcome = thread::scope(|scope| {
            scope.spawn(|| {
                while started.to_vec().unwrap() == [0; 4] {}
                cancel.store(true, Ordering::Relaxed);
            });
            run_with(&mut queue, &meet, &launch, Options::default().cancel(&cancel))
        });
        assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
    });
}

#[test]
fn a_refused_launch_leaves_the_queue_usable() {
    on_gpu(|device| {
        let mut queue = device.queue().unwrap();
        let saxpy = kernel(device, "compute.hip", "saxpy");
        let one_value = single(vec![Value::Bytes(vec![0; 4])]);
        assert_says(&run(&mut queue, &saxpy, &one_value).unwrap_err(), &["takes 4 arguments"]);

        let cancelled = AtomicBool::new(true);
        let outcome =
            run_with(&mut queue, &saxpy, &one_value, Options::default().cancel(&cancelled));
        assert!(matches!(outcome, Err(Error::Cancelled)));
        check_saxpy(device, &mut queue, &saxpy, 2.0, 10);
    });
}

#[test]
fn too_much_lds_is_a_queue_error() {
    on_gpu(|device| {
        let (reverse, words) =
            (kernel(device, "compute.hip", "reverse"), device.allocate(4).unwrap());
        let mut launch = single(vec![pointer(&words)]);
        launch.dynamic_lds = 2 * device.lds_size as u32;
        let error = run(&mut device.queue().unwrap(), &reverse, &launch).unwrap_err();
        assert_says(&error, &["HSA_STATUS_ERROR_INVALID_ALLOCATION", "less LDS"]);
    });
}
