//! Kernels that call the host through AMD's device libraries, as v4 and v5.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::{fs, io, thread, time::Duration};

use kernarg_hsa::{
    Buffer, Device, Error, Geometry, Kernel, Launch, Options, Queue, Stream, Value, Violation,
};

use crate::support::*;

const SLAB: u64 = 2 << 20;
/// Only so that a broken test ends.
const LIMIT: Duration = Duration::from_secs(300);

/// Calls `body` with a way to find the kernels of each version.
fn each_version(body: impl Fn(&Device, &dyn Fn(&str) -> Kernel)) {
    each_version_on(&testbed::devices(), body);
}

fn each_version_on(devices: &[testbed::Device], body: impl Fn(&Device, &dyn Fn(&str) -> Kernel)) {
    on(devices, |device| {
        for version in [4, 5] {
            let bytes = image("hostcall.hip", processor(device), version);
            let (module, listed) = (device.load(&bytes).unwrap(), kernels(&bytes));
            let metadata = |name: &str| listed.iter().find(|kernel| kernel.name == name).unwrap();
            body(device, &|name| module.kernel(metadata(name)).unwrap());
        }
    });
}

fn kernels(bytes: &[u8]) -> Vec<kernarg_core::Kernel> {
    kernarg_core::launch::Image::parse(bytes).unwrap().unwrap().kernels
}

fn grid(items: u32, values: Vec<Value>) -> Launch {
    Launch::new(Geometry::new(&[items], &[items.min(250)]).unwrap(), values)
}

fn word(value: u64) -> Value {
    Value::Bytes(value.to_le_bytes().into())
}

fn words(buffer: &Buffer) -> Vec<u64> {
    buffer.to_vec().unwrap().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

fn listen(queue: &mut Queue, kernel: &Kernel, launch: &Launch, line: impl Fn(&str) + Sync) {
    let output = |stream, bytes: &[u8]| {
        assert_eq!(stream, Stream::Stdout);
        line(str::from_utf8(bytes).unwrap());
        Ok(())
    };
    run_with(queue, kernel, launch, Options::default().timeout(LIMIT).output(&output)).unwrap();
}

/// Runs `count`, and checks that each work-item printed once. `progress` sees each one's index.
fn count(device: &Device, kernel: &Kernel, tag: u32, items: u32, progress: impl Fn(usize) + Sync) {
    let seen: Vec<_> = (0..items).map(|_| AtomicU8::new(0)).collect();
    let (launch, prefix) =
        (grid(items, vec![Value::Bytes(tag.to_le_bytes().into())]), format!("{tag} "));
    listen(&mut device.queue().unwrap(), kernel, &launch, |line| {
        let index: usize = line.strip_prefix(&prefix).unwrap().trim_end().parse().unwrap();
        seen[index].fetch_add(1, Relaxed);
        progress(index);
    });
    assert_eq!(seen.iter().position(|times| times.load(Relaxed) != 1), None);
}

fn resident_kibibytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn many_work_items_each_print_once_in_flat_memory() {
    each_version(|device, kernel| {
        let sizes = Mutex::new(Vec::new());
        count(device, &kernel("count"), 7, 100_000, |index| {
            if index == 20_000 || index == 95_000 {
                sizes.lock().unwrap().push(resident_kibibytes());
            }
        });
        // Keeping even 32 bytes for each line would break this bound.
        let sizes = sizes.into_inner().unwrap();
        assert!(sizes[1] < sizes[0] + 2048, "{sizes:?}");
    });
}

/// There are more waves than packets, so each packet is used again.
#[test]
fn every_chip_prints_each_line_once() {
    each_version_on(&testbed::every_device(), |device, kernel| {
        count(device, &kernel("count"), 7, 6000, |_| ());
    });
}

#[test]
fn long_messages_of_neighbouring_lanes_stay_apart() {
    each_version_on(&testbed::every_device(), |device, kernel| {
        let text: String = (0..150).map(|index| char::from(b'a' + index % 26)).collect();
        let buffer = device.upload(format!("{text}\0").as_bytes()).unwrap();
        let (launch, lines) = (grid(130, vec![pointer(&buffer)]), Mutex::new(Vec::new()));
        listen(&mut device.queue().unwrap(), &kernel("tails"), &launch, |line| {
            lines.lock().unwrap().push(line.to_owned());
        });
        let mut lines = lines.into_inner().unwrap();
        let mut expected: Vec<_> = (0..130).map(|i| format!("{i} {}|\n", &text[i..])).collect();
        lines.sort();
        expected.sort();
        assert_eq!(lines, expected);
    });
}

#[test]
fn two_queues_are_served_at_once() {
    each_version(|device, kernel| {
        let kernel = &kernel("count");
        let ((to_first, at_first), (to_second, at_second)) = (mpsc::channel(), mpsc::channel());
        thread::scope(|scope| {
            for (tag, other, own) in [(1, to_second, at_first), (2, to_first, at_second)] {
                let own = Mutex::new(own);
                // Each kernel is held in a printf until the other is in one too.
                let meet = move |index| {
                    if index == 0 {
                        other.send(()).unwrap();
                        own.lock().unwrap().recv_timeout(LIMIT).unwrap();
                    }
                };
                scope.spawn(move || count(device, kernel, tag, 1000, meet));
            }
        });
    });
}

#[test]
fn malloc_outlives_a_launch_and_its_queue() {
    each_version_on(&testbed::every_device(), |device, kernel| {
        // The first comes from a slab, and the second straight from the host.
        for size in [64, 8192] {
            let blocks = device.allocate(8 * 70).unwrap();
            let launch = grid(70, vec![pointer(&blocks), word(size)]);
            run(&mut device.queue().unwrap(), &kernel("take"), &launch).unwrap();
            run(&mut device.queue().unwrap(), &kernel("give_back"), &launch).unwrap();
            assert_eq!(words(&blocks), Vec::from_iter((0..70).map(|index| 1001 * index)));
        }
    });
}

#[test]
fn memory_is_aligned_released_and_freed_only_once() {
    on_gpu(|device| {
        let (raw, reply) = (kernel(device, "hostcall.hip", "raw"), device.allocate(8).unwrap());
        let mut queue = device.queue().unwrap();
        let mut request = |address, size| {
            let service = Value::Bytes(3u32.to_le_bytes().into());
            let launch = single(vec![pointer(&reply), service, word(address), word(size)]);
            run(&mut queue, &raw, &launch).map(|_| words(&reply)[0])
        };
        for size in [0, device.memory_size as u64 + 1, u64::MAX] {
            assert_eq!(request(0, size).unwrap(), 0);
        }
        // Together these are more than the GPU has.
        for _ in 0..6 {
            let block = request(0, device.memory_size as u64 / 4).unwrap();
            assert_ne!(block, 0);
            request(block, 0).unwrap();
        }
        let slabs = [SLAB, 4096, SLAB, 12288, SLAB].map(|size| request(0, size).unwrap());
        assert!(slabs.iter().step_by(2).all(|&slab| slab != 0 && slab % SLAB == 0), "{slabs:x?}");
        request(slabs[0], 0).unwrap();
        assert!(matches!(request(slabs[0], 0), Err(Error::Hostcall(Violation::BadFree(_)))));
    });
}

#[test]
fn a_closure_answers_each_work_item() {
    each_version_on(&testbed::every_device(), |device, kernel| {
        let (mut queue, out) = (device.queue().unwrap(), device.allocate(16 * 100).unwrap());
        let (factor, (calls, called)) = (3, mpsc::channel());
        queue.register(|_| panic!("the wrong function"));
        let function = queue.register(move |[index, rest @ ..]| {
            calls.send(rest).unwrap();
            [index * factor, !index]
        });
        let launch = grid(100, vec![pointer(&out), word(function)]);
        run(&mut queue, &kernel("call"), &launch).unwrap();
        assert_eq!(words(&out), Vec::from_iter((0..100).flat_map(|index| [index * 3, !index])));
        assert_eq!(Vec::from_iter(called.try_iter()), [[2, 3, 4, 5, 6, 7]; 100]);

        let error = run(&mut device.queue().unwrap(), &kernel("call"), &launch).unwrap_err();
        assert_says(&error, &["not registered"]);
    });
}

#[test]
fn a_panicking_closure_ends_only_its_launch() {
    on(&[testbed::Device::emulated("gfx942"), testbed::Device::with_old_runtime()], |device| {
        let (mut queue, out) = (device.queue().unwrap(), device.allocate(16).unwrap());
        let function = queue.register(|[index, ..]| panic!("no answer for {index}"));
        let call = kernel(device, "hostcall.hip", "call");
        let launch = single(vec![pointer(&out), word(function)]);
        assert_says(&run(&mut queue, &call, &launch).unwrap_err(), &["panicked: no answer for 0"]);
        assert!(matches!(run(&mut queue, &call, &launch), Err(Error::QueueStopped)));
        count(device, &kernel(device, "hostcall.hip", "count"), 1, 100, |_| ());
    });
}

#[test]
fn a_failed_write_ends_the_launch() {
    on(&[testbed::Device::emulated("gfx900")], |device| {
        let full = |_, _: &[u8]| Err(io::ErrorKind::StorageFull.into());
        let options = Options::default().timeout(LIMIT).output(&full);
        let streams = kernel(device, "hostcall.hip", "streams");
        let outcome = run_with(&mut device.queue().unwrap(), &streams, &single(vec![]), options);
        assert!(matches!(outcome, Err(Error::Output(e)) if e.kind() == io::ErrorKind::StorageFull));
    });
}
