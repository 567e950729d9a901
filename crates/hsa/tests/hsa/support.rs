//! Steps that the tests share.

use std::sync::OnceLock;
use std::{env, fs, process::Command, thread, time::Duration};

use kernarg_hsa::{
    Buffer, Completed, Device, Error, Geometry, Kernel, Launch, Options, Queue, Runtime, Value,
};

/// The harness names each test's thread after it.
pub fn test_name() -> String {
    thread::current().name().unwrap().into()
}

/// Runs `body` on each test device, each in a process of its own.
pub fn on_gpu(body: impl FnOnce(&Device)) {
    on(&testbed::devices(), body);
}

/// As [`on_gpu`], on every chip and in each size of wave.
pub fn on_every_gpu(body: impl FnOnce(&Device)) {
    on(&testbed::every_device(), body);
}

/// The device that this process was started for.
static CHOSEN: OnceLock<testbed::Device> = OnceLock::new();

pub fn on(devices: &[testbed::Device], body: impl FnOnce(&Device)) {
    testbed::on_devices(devices, &test_name(), |chosen| {
        CHOSEN.set(chosen.clone()).unwrap();
        body(&first_device());
    });
}

/// Runs `body` in a child on an emulated GPU, after `prepare` has changed its environment.
pub fn in_child(prepare: impl FnOnce(&mut Command), body: impl FnOnce()) {
    const CHILD: &str = "KERNARG_TEST_CHILD";
    if env::var_os(CHILD).is_some() {
        return body();
    }
    let mut child = testbed::Device::emulated("gfx900").command(env::current_exe().unwrap());
    prepare(child.args([&test_name(), "--exact"]).env(CHILD, "1"));
    let output = child.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{output:?}");
}

pub fn with_setting(variable: &str, value: &str, body: impl FnOnce()) {
    in_child(|child| _ = child.env(variable, value), body);
}

pub fn first_device() -> Device {
    Runtime::load().unwrap().device(0).unwrap()
}

pub fn processor(device: &Device) -> &str {
    kernarg_core::target::processor(&device.target)
}

pub fn image(source: &str, target: &str, version: u8) -> Vec<u8> {
    image_with_flags(source, target, version, &[])
}

/// Code for the chosen device gets that device's size of wave.
pub fn image_with_flags(source: &str, target: &str, version: u8, flags: &[&str]) -> Vec<u8> {
    let file = match CHOSEN.get().filter(|chosen| chosen.target == target) {
        Some(chosen) => chosen.compile(source, version, flags),
        None => testbed::compile(source, target, version, flags),
    };
    fs::read(file).unwrap()
}

pub fn kernel(device: &Device, source: &str, name: &str) -> Kernel {
    device.load_kernel(&image(source, processor(device), 5), name).unwrap()
}

pub fn pointer(buffer: &Buffer) -> Value {
    Value::Pointer(buffer.address())
}

pub fn single(values: Vec<Value>) -> Launch {
    Launch::new(Geometry::new(&[1], &[1]).unwrap(), values)
}

pub fn run(queue: &mut Queue, kernel: &Kernel, launch: &Launch) -> Result<Completed, Error> {
    // Only so that a broken test ends.
    run_with(queue, kernel, launch, Options::default().timeout(Duration::from_secs(120)))
}

pub fn run_with(
    queue: &mut Queue,
    kernel: &Kernel,
    launch: &Launch,
    options: Options,
) -> Result<Completed, Error> {
    // SAFETY: the tests' kernels touch only their buffers, or addresses where nothing is mapped.
    unsafe { queue.launch(kernel, launch, options) }
}

/// Runs `y = a * x + y` over `count` floats, and checks each.
pub fn check_saxpy(device: &Device, queue: &mut Queue, saxpy: &Kernel, a: f32, count: u32) {
    let floats = |of: &dyn Fn(f32) -> f32| -> Vec<u8> {
        (0..count).flat_map(|index| of(index as f32).to_le_bytes()).collect()
    };
    let x = device.upload(&floats(&|index| index)).unwrap();
    let y = device.upload(&floats(&|index| 7.0 - index)).unwrap();
    let bytes = |bytes: [u8; 4]| Value::Bytes(bytes.into());
    let values = vec![bytes(a.to_le_bytes()), pointer(&x), pointer(&y), bytes(count.to_le_bytes())];
    run(queue, saxpy, &Launch::new(Geometry::new(&[count], &[64]).unwrap(), values)).unwrap();
    assert_eq!(y.to_vec().unwrap(), floats(&|index| a * index + 7.0 - index));
}

/// The device loads, allocates, copies and computes.
pub fn check_works(device: &Device) {
    let saxpy = kernel(device, "compute.hip", "saxpy");
    check_saxpy(device, &mut device.queue().unwrap(), &saxpy, 2.0, 100);
}

#[track_caller]
pub fn assert_says(error: &Error, parts: &[&str]) {
    let text = error.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}
