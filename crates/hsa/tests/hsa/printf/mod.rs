//! printf equals C's: the formatter alone, then through compiled kernels.

mod messages;
mod random;
mod records;

use std::{fs, sync::Mutex, time::Duration};

use kernarg_hsa::{Device, Error, Kernel, Launch, Options, Queue, Stream, printf};
use testbed::host_program;

use crate::support::*;
use random::{Dialect, assert_same, calls, printed_by_c, write_source};

const BUFFERED: &str = "-mprintf-kind=buffered";

fn load(device: &Device, source: &str, version: u8, flags: &[&str], name: &str) -> Kernel {
    let image = image_with_flags(source, processor(device), version, flags);
    device.load_kernel(&image, name).unwrap()
}

fn printed(queue: &mut Queue, kernel: &Kernel, launch: &Launch) -> (Vec<u8>, Result<(), Error>) {
    let bytes = Mutex::new(Vec::new());
    let output = |stream, printed: &[u8]| {
        assert_eq!(stream, Stream::Stdout);
        bytes.lock().unwrap().extend(printed);
        Ok(())
    };
    let options = Options::default().timeout(Duration::from_secs(120)).output(&output);
    let outcome = run_with(queue, kernel, launch, options).map(drop);
    (bytes.into_inner().unwrap(), outcome)
}

fn check_random_kernel(devices: &[testbed::Device], name: &str, dialect: Dialect, flags: &[&str]) {
    on(devices, |device| {
        let (folder, mut queue) = (tempfile::tempdir().unwrap(), device.queue().unwrap());
        for version in [4, 5] {
            let calls = calls(version.into(), 40, dialect);
            let source = write_source(folder.path(), name, &calls);
            let kernel = load(device, &source, version, flags, "calls");
            let (bytes, outcome) = printed(&mut queue, &kernel, &single(vec![]));
            outcome.unwrap();
            assert_same(&calls, &bytes, &printed_by_c(&calls));
        }
    });
}

#[test]
fn thousands_of_random_messages_equal_c() {
    let calls = calls(1, 5000, Dialect::C);
    let bytes = calls.iter().flat_map(|call| printf::message(&call.words()).unwrap().bytes);
    assert_same(&calls, &bytes.collect::<Vec<_>>(), &printed_by_c(&calls));
}

#[test]
fn hostcall_equals_c() {
    check_random_kernel(&testbed::devices(), "calls.hip", Dialect::C, &["-w"]);
}

#[test]
fn buffered_hip_equals_c() {
    check_random_kernel(&testbed::devices(), "calls.hip", Dialect::C, &["-w", BUFFERED]);
}

#[test]
fn opencl_equals_c() {
    check_random_kernel(&testbed::every_device(), "calls.cl", Dialect::OpenCl, &["-w"]);
}

#[test]
fn hip_prints_the_same_where_it_is_right() {
    let emulated = testbed::every_emulated_device();
    testbed::on_devices(&emulated, &test_name(), |emulated| {
        let (device, folder) = (first_device(), tempfile::tempdir().unwrap());
        let calls = calls(6, 40, Dialect::WhereHipIsRight);
        let source = write_source(folder.path(), "calls.hip", &calls);
        for (version, flags) in [(4, &["-w"][..]), (5, &["-w"]), (5, &["-w", BUFFERED])] {
            let mut hip = emulated.command(host_program("hip_launch.c", &["-lamdhip64"]));
            let code = emulated.compile(&source, version, flags);
            hip.arg(&code);
            let theirs = hip.args(["calls", "1,1,1", "1,1,1", "0"]).output().unwrap();
            assert!(theirs.status.success(), "{theirs:?}");
            let kernel = device.load_kernel(&fs::read(code).unwrap(), "calls").unwrap();
            let (ours, outcome) = printed(&mut device.queue().unwrap(), &kernel, &single(vec![]));
            outcome.unwrap();
            assert_same(&calls, &ours, &theirs.stdout);
        }
    });
}

/// The expected text follows the OpenCL C specification's rules for printf.
#[test]
fn opencl_vectors_and_literals_of_every_length() {
    let expected = "\
        1.00,2.00,3.00,4.00|0xfa,0xfb,0xfc,0xfd\n\
        -1,-2|-1,-2,-3|  -1,  -2|ffffffffff,1|0.5,-65504,inf\n\
        abcde 1,2,3\n\
        abcd 1,2,3\n\
        abcd 65|abcdA 65|abcd 65 efghi|abcde 7 fghi|abcd efgh ijklmnop||\n\
        0.25 2.5e+00 x ???";
    on_gpu(|device| {
        let kernel = load(device, "printing.cl", 5, &[], "shapes");
        let mut queue = device.queue().unwrap();
        // The second launch must find the buffer empty.
        for _ in 0..2 {
            let launch = single(vec![kernarg_hsa::Value::Bytes(1u32.to_le_bytes().into())]);
            let (bytes, outcome) = printed(&mut queue, &kernel, &launch);
            outcome.unwrap();
            assert_eq!(String::from_utf8(bytes).unwrap(), expected);
        }
    });
}

#[test]
fn strings_and_formats_from_memory() {
    const TEXT: &str = "123456789";
    let lines = (0..10).map(|at| format!("{:<10}|12|{}\n", &TEXT[at..], -(at as i32)));
    let expected = lines.collect::<String>() + "007 0.5\n";
    on_gpu(|device| {
        let texts = [TEXT, "%03d %g\n"].map(|text| format!("{text}\0"));
        let buffers = texts.map(|text| device.upload(text.as_bytes()).unwrap());
        let launch = single(buffers.iter().map(pointer).collect());
        for flags in [&["-w"][..], &["-w", BUFFERED]] {
            let kernel = load(device, "strings.hip", 5, flags, "strings");
            let (bytes, outcome) = printed(&mut device.queue().unwrap(), &kernel, &launch);
            outcome.unwrap();
            assert_eq!(String::from_utf8(bytes).unwrap(), expected, "{flags:?}");
        }
    });
}
