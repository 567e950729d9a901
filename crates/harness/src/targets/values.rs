//! The values of a launch: dumps of a segment, and HIP's logs.

use kernarg_core::launch::Geometry;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use kernarg_core::{decode, hip_log, limits};

use super::{Target, texts};
use crate::fixtures::KERNELS;
use crate::invariants::{draws_as_plain_text, pick};

pub const DUMP: Target = Target { run: dump, seeds: dumps };

fn dump(input: &[u8]) -> bool {
    decode::is_dump_text(&String::from_utf8_lossy(input));
    let Ok(capture) = decode::read_dump(input) else { return false };
    assert!(u64::from(capture.end()) <= limits::SEGMENT_SIZE.max);
    let (kernel, geometry) = (pick(&KERNELS, input), Geometry::new(&[1000], &[64]).unwrap());
    let decoded = decode::decode(kernel, &capture, Some(&geometry));
    assert_eq!(decoded.fields.len(), kernel.layout.args.len());
    kernarg_render::decoded::write_json(
        &mut std::io::sink(),
        &Side::new(kernel.clone(), None),
        &decoded,
    )
    .unwrap();
    if *pick(&[true, false, false, false], input) {
        draws_as_plain_text(kernel, Some(&decoded));
    }
    true
}

fn dumps() -> Vec<Vec<u8>> {
    let mut seeds = texts(&[
        "00000000: 0010 0000 007f 0000 0100 fdff 0000 2040  .............. @\n\
         00000010: 4141 4141                                AAAA\n",
        "00000000  00 10 00 00 00 7f 00 00  01 00 fd ff 00 00 20 40  |.............. @|\n*\n\
         00000040  41 41 41 41                                       |AAAA|\n00000044\n",
        "0000000 1000 0000 7f00 0000 0001 fffd 0000 4020\n*\n0000030 4141\n0000032\n",
        "0000000 00 10 00 00 00 7f 00 00 01 00 fd ff 00 00 20 40\n0000020 41\n0000021\n",
        "(gdb) x/4gx $s\n0x7f00 <s>:\t0x00007f0000001000\t0x40200000fffd0001\n\
         0x7f10 <s+16>:\t0x0000000000000003\t0x0000000100000001\n",
        "(gdb) x/4dw $s\n0x7f00:\t4096\t32512\t-196607\t1075838976\n",
        "unsigned char s[] = {\n  0x00, 0x10, 0x00, 0x7f\n};\nunsigned int s_len = 4;\n",
        "00100000007f00000100fdff00002040\n",
        "[rank0]: 0: 00 10 00 00\n[rank0]: 4: 00 7f 00 00\n",
        "00 00 10 00 00\n04 00 7f 00 00\n",
        "args = 00 10 00 00\n00 7f 00 00\n",
        "Global memory (kernarg segment, 8 bytes):\n    0x7f00: 00001000 00007f00\n",
        r"b'\x00\x10\x00A'",
    ]);
    seeds.push((0..=255).collect());
    seeds
}

pub const LOG: Target = Target { run: log, seeds: logs };

fn log(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let is_log = hip_log::is_log(&text);
    let Ok(log) = hip_log::read(&text) else { return false };
    assert!(is_log && log.launches.len() <= log.count);
    assert!(log.launches.is_sorted_by_key(|launch| launch.number));
    let (kernel, place) = (pick(&KERNELS, input), log.default_launch());
    let launch = &log.launches[place];
    for name in [&*kernel.name, "_Z1kIXadL_Z1fiEEEvv"] {
        log.launches.iter().for_each(|launch| _ = launch.is_of(name, &Demangled::new(name)));
    }
    kernarg_render::hip_log::caption(&log, launch);
    kernarg_render::hip_log::line(launch);
    log.findings(place, kernel);
    if let Ok(decoded) = log.decode(place, kernel) {
        assert_eq!(decoded.fields.len(), kernel.layout.args.len());
        draws_as_plain_text(kernel, Some(&decoded));
    }
    true
}

fn logs() -> Vec<Vec<u8>> {
    let values = ["val:-2", "val:0x3600 (size:0x4)", "0x01 02 ... (size:0x80)", "val:"];
    let threads = ["", "[pid:7 tid:0x7f01] ", "[pid:7 tid: 0x7f02] ", "7: [tid:0x7f03] "];
    let log = |(value, thread)| {
        let messages = [
            "Initializing HSA stack.",
            "hipMalloc ( 0x7ffc00000010, 4096 )",
            "hipMalloc: Returned hipSuccess : 0x7f0000002000: duration: 4 us",
            "Allocate hsa device memory 0x7f0000001000, size 0x1000",
            "hipMemcpy ( 0x7f0000001000, 0x1c2a010, 64, hipMemcpyHostToDevice )",
            "hipFree ( 0x7f0000002000 )",
            "ShaderName : only_if<(N < 4)>::type k<&(f(int)), void g()::'lambda0'(auto)>(T*)",
            "Dispatch Header = 0x1500, setup=3, cluster_count=[7, 1, 1], cluster_size=[1, 1, 1], workgroup=[64, 1, 1]",
            "Callback: Queue 0x7f aborting with error : HSA_STATUS_ERROR_EXCEPTION: A trap. code: 0x1016",
            "Arg0:   = ptr:0x7f0000001010 obj:[0x7f0000001000-0x7f0000002000]",
            &format!("Arg1: T n = {value}"),
            "ShaderName : void k<int>(float*, int) [clone .kd]",
            "HWq=0x7f00, Dispatch Header = 0xb02 (type=2, barrier=1), setup=3, \
             grid=[1000, 1, 1], workgroup=[64, 1, 1], private_seg_size=0",
            "ShaderName : __amd_rocclr_copyBuffer",
        ];
        let prefix = ":3:rocvirtual.cpp           :805 : 6544540544 us: ";
        let lines = messages.map(|message| format!("[rank0]:{prefix}{thread}{message}\n")).concat();
        let fault = "Memory access fault by GPU node-1 (Agent handle: 0x55) on address \
                     0x7f0000002000. Reason: Page not present or supervisor privilege.\n";
        (lines + fault).into_bytes()
    };
    values.into_iter().zip(threads).map(log).collect()
}
