//! The two hostcall protocols: telling them apart, and serving the newer.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fs, time::Duration};

use kernarg_core::launch::{Image, hostcall::Buffer};
use kernarg_hsa::{Device, Error, Geometry, Hostcall, Kernel, Launch, Options, Protocol, Value};

use crate::support::*;

const TO_LINKER: &str = "-Xoffload-linker";
/// ROCr finds no kernel in an object that has lost all its symbols.
const NO_LOCALS: &str = "--discard-all";
/// Without local symbols or inlining, and with a compare-and-swap of its own.
const AMBIGUOUS: &[&str] = &["-O0", "-DCOMPARE_SWAP", TO_LINKER, NO_LOCALS];

fn build(source: &str, target: &str, flags: &[&str]) -> Vec<u8> {
    fs::read(testbed::compile(source, target, 5, flags)).unwrap()
}

fn protocol(image: &[u8]) -> Protocol {
    Image::parse(image).unwrap().unwrap().hostcall
}

fn load(device: &Device, name: &str, flags: &[&str]) -> Kernel {
    device.load_kernel(&build("phases.hip", processor(device), flags), name).unwrap()
}

/// The numbers that `count` prints, sorted.
fn count(device: &Device, kernel: &Kernel, items: u32, mode: Hostcall) -> Result<Vec<u32>, Error> {
    let text = Mutex::new(Vec::new());
    let keep = |_, bytes: &[u8]| {
        text.lock().unwrap().extend(bytes);
        Ok(())
    };
    let mut launch = Launch::new(Geometry::new(&[items], &[64]).unwrap(), Vec::new());
    launch.hostcall = mode;
    let options = Options::default().output(&keep).timeout(Duration::from_secs(120));
    run_with(&mut device.queue().unwrap(), kernel, &launch, options)?;
    let text = String::from_utf8(text.into_inner().unwrap()).unwrap();
    let mut numbers: Vec<u32> = text.lines().map(|line| line.parse().unwrap()).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

#[test]
fn each_protocol_is_told_in_every_encoding_with_or_without_symbols() {
    for target in ["gfx803", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        for level in ["-O0", "-O2"] {
            let flags = [level, TO_LINKER, "--strip-all"];
            let phases = build("phases.hip", target, &flags);
            assert!(!String::from_utf8_lossy(&phases).contains("last_signal_time"));
            assert_eq!(protocol(&phases), Protocol::Phases, "{target} {level}");
            let stacks = build("waiting.hip", target, &flags);
            assert_eq!(protocol(&stacks), Protocol::Stacks, "{target} {level}");
        }
    }
}

#[test]
fn code_with_the_marks_of_both_is_told_by_its_symbol_or_its_rings() {
    let told = |flags: &[&str]| protocol(&build("phases.hip", "gfx900", flags));
    assert_eq!(told(&["-O0", "-DCOMPARE_SWAP"]), Protocol::Phases);
    assert_eq!(told(&["-DMALLOC", TO_LINKER, "--strip-all"]), Protocol::Phases);
    assert_eq!(told(AMBIGUOUS), Protocol::Unknown);
    // The device library's `malloc` reads the clock, and has atomics of every kind.
    assert_eq!(protocol(&image("hostcall.hip", "gfx900", 5)), Protocol::Stacks);
    assert_eq!(protocol(&image("compute.hip", "gfx900", 5)), Protocol::Unused);
}

/// The offsets and sizes are those of the device library's `buffer_t`.
#[test]
fn the_parts_of_the_buffer_fit_for_any_number_of_waves() {
    for waves in [0, 3, 32, 33, 65] {
        let words = Vec::from_iter((0..Buffer::words_for(waves)).map(|_| AtomicU64::new(!0)));
        Buffer::with_phases(&words, 77, 88);
        let [device, host, claims, headers, payloads, doorbell, packets] =
            std::array::from_fn(|index| words[index].load(Relaxed));
        assert_eq!((doorbell, claims), (77, 88));
        assert!(
            packets >= 2 && Buffer::claims_size(words.len()) as u64 >= 4 * packets.div_ceil(32)
        );
        let end = words.as_ptr_range().end.addr() as u64;
        let parts = [(device, 4), (host, 4), (headers, 16), (payloads, 4096), (end, 0)];
        assert!(
            parts.array_windows().all(|[(start, each), (next, _)]| start + each * packets <= *next)
        );
    }
}

#[test]
fn many_waves_print_by_phases() {
    on_gpu(|device| {
        let printed = count(device, &load(device, "count", &[]), 1000, Hostcall::Auto);
        assert_eq!(printed.unwrap(), Vec::from_iter(0..1000));
    });
}

#[test]
fn a_wave_that_does_not_ring_is_served() {
    on_gpu(|device| {
        let kernel = load(device, "count", &["-DQUIET=0x7000000000000000"]);
        assert_eq!(count(device, &kernel, 3, Hostcall::Auto).unwrap(), [0, 1, 2]);
    });
}

#[test]
fn malloc_goes_by_phases() {
    on_gpu(|device| {
        let kernel = load(device, "borrow", &["-DMALLOC", TO_LINKER, NO_LOCALS]);
        let out = device.allocate(8).unwrap();
        run(&mut device.queue().unwrap(), &kernel, &single(vec![pointer(&out)])).unwrap();
        assert_eq!(out.to_vec().unwrap(), 77u64.to_le_bytes());
    });
}

#[test]
fn one_queue_serves_the_protocols_by_turns() {
    on_gpu(|device| {
        let kernels = [load(device, "call", &[]), kernel(device, "hostcall.hip", "call")];
        let mut queue = device.queue().unwrap();
        let function = queue.register(|[item, .., last]| [3 * item, last]);
        let answers = (0..100u64).flat_map(|item| [3 * item, 7]).flat_map(u64::to_le_bytes);
        let answers: Vec<u8> = answers.collect();
        for kernel in kernels.iter().cycle().take(4) {
            let out = device.allocate(answers.len()).unwrap();
            let values = vec![pointer(&out), Value::Pointer(function)];
            let launch = Launch::new(Geometry::new(&[100], &[64]).unwrap(), values);
            run(&mut queue, kernel, &launch).unwrap();
            assert_eq!(out.to_vec().unwrap(), answers);
        }
    });
}

#[test]
fn a_kernel_that_was_served_the_wrong_protocol_is_stopped_and_can_be_served_the_right_one() {
    on(&[testbed::Device::emulated("gfx900")], |device| {
        let kernel = load(device, "count", AMBIGUOUS);
        let error = count(device, &kernel, 2, Hostcall::Auto).unwrap_err();
        assert!(matches!(error, Error::NeedsPhases), "{error}");
        assert_says(&error, &["USE_NEW_HOSTCALL_IMPL"]);
        assert_eq!(count(device, &kernel, 2, Hostcall::Phases).unwrap(), [0, 1]);
    });
}

#[test]
fn a_kernel_of_unknown_protocol_may_run_long_without_a_call() {
    on(&[testbed::Device::emulated("gfx900")], |device| {
        let kernel = load(device, "spin", AMBIGUOUS);
        assert_eq!(kernel.module().hostcall_protocol(), Protocol::Unknown);
        assert!(kernel.metadata().layout.lists_hostcall());
        let options = Options::default().timeout(Duration::from_secs(1));
        let ended = run_with(&mut device.queue().unwrap(), &kernel, &single(Vec::new()), options);
        assert!(matches!(ended, Err(Error::TimedOut(_))), "{ended:?}");
    });
}
