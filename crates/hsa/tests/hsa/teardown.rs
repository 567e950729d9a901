//! Destroying queues and shutting down, where the runtime and the driver are new enough.

use std::{env, fs, time::Duration};

use kernarg_hsa::{Device, Error, Options, Runtime};

use crate::support::*;

/// Runs `body` under ROCr 6.3.3 with `version` in its build id, and a driver of this `interface`.
/// conda-forge has no later ROCr to test with.
fn with_versions(version: &str, interface: &str, body: impl FnOnce(&Device)) {
    const NAME: &str = "libhsa-runtime64.so.1";
    const BUILD_ID: &[u8] = b"\"1.14.0";
    let folder = tempfile::tempdir().unwrap();
    let prepare = |child: &mut std::process::Command| {
        let libraries = testbed::rocm().join("lib");
        let mut runtime = fs::read(libraries.join(NAME)).unwrap();
        let id = runtime.windows(BUILD_ID.len()).position(|bytes| bytes == BUILD_ID).unwrap();
        runtime[id + 1..][..version.len()].copy_from_slice(version.as_bytes());
        fs::write(folder.path().join(NAME), runtime).unwrap();
        child.env("LD_LIBRARY_PATH", env::join_paths([folder.path(), &libraries]).unwrap());
        child.env("KERNARG_EMULATE_INTERFACE", interface);
    };
    in_child(prepare, || {
        assert_eq!(Runtime::load().unwrap().version().to_string(), version);
        body(&first_device());
    });
}

/// The emulator has a thread for each queue.
fn threads() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}

/// A thread that was joined can stay listed for a moment.
fn wait_for_threads(most: usize) {
    for _ in 0..6000 {
        if threads() <= most {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("{} threads are left, not {most}", threads());
}

fn shut_down() -> bool {
    // SAFETY: this child runs one test.
    unsafe { Runtime::shut_down() }.unwrap()
}

fn check_all_is_kept(device: &Device) {
    let queues = [(); 3].map(|()| device.queue().unwrap());
    let with_queues = threads();
    drop(queues);
    assert!(!shut_down());
    assert_eq!(threads(), with_queues);
    check_works(device);
}

#[test]
fn queues_are_destroyed_and_the_runtime_is_shut_down() {
    with_versions("1.15", "1.14", |device| {
        check_works(device);
        let kernel = kernel(device, "compute.hip", "saxpy");
        let mut buffer = device.allocate(4).unwrap();
        let mut survivor = device.queue().unwrap();
        let queues = [(); 3].map(|()| device.queue().unwrap());
        let with_queues = threads();
        drop(queues);
        wait_for_threads(with_queues - 3);

        assert!(shut_down());
        // The runtime's own queue and its event thread have gone too.
        wait_for_threads(with_queues - 5);
        assert!(!shut_down());
        let errors = [
            Runtime::load().unwrap_err(),
            device.queue().unwrap_err(),
            buffer.write(0, &[1]).unwrap_err(),
            kernel.module().global("total").unwrap_err(),
            run(&mut survivor, &kernel, &single(Vec::new())).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| matches!(error, Error::ShutDown)), "{errors:?}");
    });
}

#[test]
fn an_old_runtime_is_left_running() {
    with_versions("1.14", "1.14", check_all_is_kept);
}

#[test]
fn so_is_one_over_an_old_driver() {
    with_versions("1.15", "1.11", check_all_is_kept);
}

#[test]
fn so_is_one_whose_kernel_was_given_up() {
    with_versions("1.15", "1.14", |device| {
        let spin = kernel(device, "phases.hip", "spin");
        let options = Options::default().timeout(Duration::from_millis(50));
        let ended = run_with(&mut device.queue().unwrap(), &spin, &single(Vec::new()), options);
        assert!(matches!(ended, Err(Error::TimedOut(_))), "{ended:?}");
        assert!(!shut_down());
        check_works(device);
    });
}
