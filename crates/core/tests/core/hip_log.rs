//! Logs in the formats of `rocvirtual.cpp` and `debug.cpp`, as several releases have them.

use kernarg_core::abi::{Hidden, ValueKind};
use kernarg_core::hip_log::{self, Log};
use kernarg_core::names::Demangled;
use kernarg_core::{Arg, Kernel};

const PREFIX: &str = ":3:rocvirtual.cpp           :805 : 6544540544 us: ";
const POINTER: &str = "Arg0:   = ptr:0x7f0000001010 obj:[0x7f0000001000-0x7f0000002000]";

/// `k(void *, T)`, where T has `size` bytes.
fn kernel(size: u32) -> Kernel {
    let mut kernel = Kernel::default();
    kernel.layout.args =
        vec![Arg::new(0, 8, ValueKind::GlobalBuffer), Arg::new(8, size, ValueKind::ByValue)];
    kernel
}

fn log(messages: &[&str]) -> Log {
    let lines = ["started"].iter().chain(messages).map(|message| format!("{PREFIX}{message}\n"));
    hip_log::read(&lines.collect::<String>()).unwrap()
}

fn packet(tag: &str, width: u32) -> String {
    format!(
        "{tag} HWq=0x7f00, Dispatch Header = 0xb02 (type=2, barrier=1, acquire=1, release=1), \
         setup=3, grid=[{width}, 1, 1], workgroup=[64, 1, 1], private_seg_size=0"
    )
}

fn value(log: &Log, launch: usize, size: u32) -> Vec<u8> {
    log.launches[launch].capture(&kernel(size)).unwrap().leading(8..8 + size).into()
}

fn widths(log: &Log) -> Vec<Option<u32>> {
    log.launches.iter().map(|launch| Some(launch.geometry?.grid()[0])).collect()
}

fn titles(log: &Log) -> Vec<String> {
    log.findings(0, &kernel(4)).into_iter().map(|finding| finding.title).collect()
}

#[test]
fn each_release_gives_the_bytes_that_it_prints_and_no_more() {
    let cases: [(&str, u32, &[u8]); 9] = [
        // Up to 5.7: the 8 bytes at the argument, whatever its size.
        ("val:21474836487", 4, &[7, 0, 0, 0]),
        ("val:258", 24, &[2, 1, 0, 0, 0, 0, 0, 0]),
        ("val:-2", 4, &[0xfe, 0xff, 0xff, 0xff]),
        ("val:", 2, &[]),
        ("val:0", 2, &[]),
        ("val:0x3600 (size:0x4)", 4, &[0, 0x36, 0, 0]),
        ("val:0x0 (size:0x3)", 3, &[]),
        ("0x01 02 03 04 05 06 07 08 ff  (size:0x9)", 9, &[1, 2, 3, 4, 5, 6, 7, 8, 255]),
        ("0x01 02 ... (size:0x80)", 128, &[1, 2]),
    ];
    for (printed, size, bytes) in cases {
        let log = log(&[POINTER, &format!("Arg1: T n = {printed}"), "ShaderName : k"]);
        assert_eq!(value(&log, 0, size), bytes, "{printed}");
        assert_eq!(log.findings(0, &kernel(size)), [], "{printed}");
    }
}

#[test]
fn threads_and_processes_are_told_apart() {
    for [a, b] in [
        ["[pid:7 tid: 0x7f1]", "[pid:8 tid: 0x7f1]"],
        ["7 : [tid:0x7f1]", "7 : [tid:0x7f2]"],
        ["[7f1]", "[7f2]"],
    ] {
        let log = log(&[
            &format!("{a} Arg1:   = val:1"),
            &format!("{b} Arg1:   = val:2"),
            &format!("{b} ShaderName : k"),
            &format!("{a} ShaderName : k"),
            &packet(b, 200),
            &packet(a, 100),
        ]);
        assert_eq!([value(&log, 0, 4)[0], value(&log, 1, 4)[0]], [2, 1], "{a}");
        assert_eq!(widths(&log), [Some(200), Some(100)]);
    }
}

#[test]
fn mixed_launches_with_no_thread_get_no_values() {
    let (name, one, two) = ("ShaderName : k", "Arg1:   = val:1", "Arg1:   = val:2");
    let [first, second, third] = [1, 2, 3].map(|width| packet("", width));
    let log = log(&[POINTER, one, POINTER, name, two, name, &first, &second, two, name, &third]);
    assert_eq!([0, 1, 2].map(|launch| value(&log, launch, 4).len()), [0, 0, 4]);
    assert_eq!(widths(&log), [None, None, Some(3)]);
    assert_eq!(titles(&log), ["Launches are mixed in the log"]);
}

#[test]
fn a_packet_goes_to_its_own_launch() {
    let (outer, inner) = (packet("", 100), packet("", 256));
    let heap = log(&["ShaderName : k", "ShaderName : __amd_rocclr_initHeap", &inner, &outer]);
    assert_eq!((widths(&heap), heap.default_launch()), (vec![Some(100), Some(256)], 0));
    let derived = |field| heap.launches[0].derived(&Arg::new(0, 4, ValueKind::Hidden(field)));
    let fields = [Hidden::BlockCountX, Hidden::RemainderX, Hidden::HeapV1, Hidden::DynamicLdsSize];
    assert_eq!(fields.map(derived), [Some(1), Some(36), None, None]);
    assert_eq!(widths(&log(&["ShaderName : k", "hipGraphLaunch ( 0x1, 0x2 )", &outer])), [None]);
}

#[test]
fn bad_pointers_and_lines_are_named() {
    let with = |line: &str| titles(&log(&[line, "Arg1:   = val:1", "ShaderName : k"]));
    assert_eq!(with("Arg0:   = ptr:(nil) "), ["Argument 0 is null"]);
    assert_eq!(with("Arg0:   = ptr:0x5500 "), ["Argument 0 is outside any allocation"]);
    assert_eq!(with("other"), ["Argument 0 is null or outside any allocation"]);
    assert_eq!(with("Arg0:   = ptr:0x7fStep 3"), ["Part of the log cannot be read"]);
    assert_eq!(titles(&log(&["ShaderName : k"])), ["The log lacks arguments"]);
    let excerpt = hip_log::read("Arg1:   = val:1\nShaderName : k").unwrap();
    assert!(titles(&excerpt).is_empty());
}

#[test]
fn another_build_of_the_kernel_is_refused() {
    for line in ["Arg1:   = val:0x1 (size:0x8)", "Arg2:   = val:1", "Arg0:   = val:1"] {
        assert!(log(&[line, "ShaderName : k"]).launches[0].capture(&kernel(4)).is_err(), "{line}");
    }
}

#[test]
fn a_fault_that_names_its_kernel_picks_the_launch() {
    let fault = "Memory Fault Error [GPU index: 0, faulting addr: 0x7f0000002000, kernel: k]";
    let log = log(&[POINTER, "Arg1:   = val:1", "ShaderName : k", "ShaderName : later", fault]);
    assert_eq!(log.default_launch(), 0);
    let message = &log.findings(0, &kernel(4))[0].message;
    assert!(message.contains("argument 0, 4096 bytes at 0x7f0000001000: the fault is just past"));
}

#[test]
fn a_long_log_keeps_the_wanted_launch_and_the_last_of_each_kernel() {
    let mut reader = hip_log::LogParser::new(Some(5));
    for line in 1..=20_000 {
        reader.line(line, if line < 3 { "ShaderName : rare" } else { "ShaderName : k" }).unwrap();
    }
    let log = reader.finish().unwrap();
    assert_eq!((log.count, log.launches[0].number, log.launches[1].number), (20_000, 2, 5));
    assert!(log.launches.len() < 2100);
}

/// The names are GNU `c++filt`'s, whose demangler the runtime uses.
#[test]
fn a_demangled_name_finds_its_kernel_and_no_other() {
    let names = [
        ("_Z1kILi4EEvPf", "void k<4>(float*)"),
        ("_Z1kILi8EEvPf", "void k<8>(float*)"),
        ("_Z1kILi4EEvPKf", "void k<4>(float const*)"),
        ("_Z1kISt5arrayIPcLm2EEEvT_", "void k<std::array<char*, 2ul> >(std::array<char*, 2ul>)"),
        ("_Z1kIZ1fvEUlfE_EvT_", "void k<f()::{lambda(float)#1}>(f()::{lambda(float)#1})"),
        ("_Z1kIL1E1ELb1EEvv", "void k<(E)1, true>()"),
        ("_ZN12_GLOBAL__N_11kEi", "(anonymous namespace)::k(int)"),
        ("_Z1kIdLm2EdLm3EEvPfi", "void k<double, 2ul, double, 3ul>(float*, int)"),
        ("_Z1kIdLm2EdLm4EEvPfi", "void k<double, 2ul, double, 4ul>(float*, int)"),
        ("_Z1kIdLm2EdLm4EEvPf", "void k<double, 2ul, double, 4ul>(float*)"),
        ("_Z1kIdLm2EdLm4EEvPfii", "void k<double, 2ul, double, 4ul>(float*, int, int)"),
    ];
    for (own, printed) in names {
        let launch = &log(&[&format!("ShaderName : {printed}")]).launches[0];
        for (mangled, _) in names {
            let ours = Demangled::new(mangled);
            assert_eq!(launch.is_of(mangled, &ours), mangled == own, "{printed} and {ours}");
        }
    }
}
