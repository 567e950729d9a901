//! What a long run of launches leaves behind.

use std::{any::Any, fs, mem};

use kernarg_hsa::{Device, Value};

use crate::support::*;

/// The runtime carves buffers from blocks of 2 MiB, so a leak must pass that to show.
const BUFFER_SIZE: usize = 48 << 10;

/// What the process holds, and by how much each may drift as the runtime's caches come and go.
fn holdings() -> [(&'static str, usize, usize); 5] {
    let count = |folder| fs::read_dir(folder).unwrap().count();
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    // The runtime reserves address space far ahead, and marks it so.
    let in_use = maps.lines().filter(|line| !line.contains(" ---p "));
    let size = |line: &str| {
        let mut ends = line.split(['-', ' ']).map(|end| usize::from_str_radix(end, 16).unwrap());
        ends.next().unwrap().abs_diff(ends.next().unwrap())
    };
    // SAFETY: this only reads the C heap's counters, which cover the runtime and Rust alike.
    let heap = unsafe { libc::mallinfo2() }.uordblks;
    [
        ("file descriptors", count("/proc/self/fd"), 0),
        ("threads", count("/proc/self/task"), 0),
        ("mappings", maps.lines().count(), 8),
        ("mapped bytes", in_use.map(size).sum(), 1 << 20),
        ("heap bytes", heap, 24 << 10),
    ]
}

/// What grew over `rounds` of `work`, after half as many to fill the caches.
fn growth(rounds: u32, mut work: impl FnMut()) -> Vec<String> {
    (0..rounds / 2).for_each(|_| work());
    let before = holdings();
    (0..rounds).for_each(|_| work());
    let both = before.into_iter().zip(holdings());
    both.filter(|((_, before, drift), (_, after, _))| *after > before + drift)
        .map(|((name, before, _), (_, after, _))| format!("{name}: {before} to {after}"))
        .collect()
}

#[test]
fn a_thousand_launches_leak_nothing() {
    on_gpu(|device| {
        let image = image("compute.hip", processor(device), 5);
        let grown = growth(100, || {
            let saxpy = device.load_kernel(&image, "saxpy").unwrap();
            let mut queue = device.queue().unwrap();
            check_saxpy(device, &mut queue, &saxpy, 2.0, 10);
            let y = device.allocate(BUFFER_SIZE).unwrap();
            let one = || Value::Bytes(1u32.to_le_bytes().into());
            let launch = single(vec![one(), pointer(&y), pointer(&y), one()]);
            (1..10).for_each(|_| _ = run(&mut queue, &saxpy, &launch).unwrap());
        });
        assert_eq!(grown, [""; 0]);
    });
}

#[test]
fn the_ring_wraps_round() {
    on_gpu(|device| {
        let (add, mut queue) =
            (kernel(device, "library.hip", "add_to_total"), device.queue().unwrap());
        let launch = single(vec![Value::Bytes(1u32.to_le_bytes().into())]);
        assert_eq!(growth(1000, || _ = run(&mut queue, &add, &launch).unwrap()), [""; 0]);
        let total = add.module().global("total").unwrap().to_vec().unwrap();
        assert_eq!(total, (40u32 + 500 + 1000).to_le_bytes());
    });
}

/// The tests above can fail: the measure sees each kind of handle.
#[test]
fn a_deliberate_leak_is_seen() {
    type Make<'a> = &'a dyn Fn(&Device) -> Box<dyn Any>;
    on_gpu(|device| {
        let image = image("compute.hip", processor(device), 5);
        let leaks: [(&str, u32, Make); 4] = [
            ("buffer", 100, &|device| Box::new(device.allocate(BUFFER_SIZE).unwrap())),
            ("module", 10, &|device| Box::new(device.load(&image).unwrap())),
            ("queue", 10, &|device| Box::new(device.queue().unwrap())),
            ("file", 1, &|_| Box::new(fs::File::open("/proc/self/maps").unwrap())),
        ];
        for (name, rounds, make) in leaks {
            assert_ne!(growth(rounds, || mem::forget(make(device))), [""; 0], "{name}");
        }
    });
}
