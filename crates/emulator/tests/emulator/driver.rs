//! The driver, through AMD's and LLVM's runtimes. Statuses are those of `hsa.h`.

use std::process::{Command, Output};

use testbed::{Device, captured, compile, host_program, libomptarget_program, region_kernel};

fn chips() -> [Device; 2] {
    ["gfx900", "gfx942"].map(Device::emulated)
}

fn runtimes() -> [Device; 3] {
    let [gfx900, gfx942] = chips();
    [gfx900, gfx942, Device::with_old_runtime()]
}

fn program(device: &Device, source: &str, library: &str) -> Command {
    let mut command = device.command(host_program(source, &[library]));
    command.arg(compile("driver/subjects.hip", &device.target, 4, &[]));
    command
}

fn rocr(device: &Device, scenario: &str) -> Command {
    let mut command = program(device, "driver/rocr.c", "-lhsa-runtime64");
    command.arg(scenario);
    command
}

/// Returns stderr.
#[track_caller]
fn expect(command: &mut Command, expected: &str) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.success(), "{command:?}: {status}\n{stderr}");
    assert_eq!(String::from_utf8_lossy(&stdout).trim_end(), expected, "{command:?}\n{stderr}");
    stderr
}

#[track_caller]
fn expect_everywhere(cases: &[(&str, &str)]) {
    for device in runtimes() {
        for (scenario, expected) in cases {
            expect(&mut rocr(&device, scenario), expected);
        }
    }
}

#[test]
fn the_runtime_finds_each_chip() {
    let [gfx900, gfx942, old] = runtimes();
    let vega = "Emulated gfx900, amdgcn-amd-amdhsa--gfx900:xnack-, atomics";
    let mi300 = "Emulated gfx942, amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-, atomics";
    for (device, name) in [(gfx900, vega), (gfx942, mi300), (old, vega)] {
        expect(&mut rocr(&device, "describe"), &format!("{name} 1"));
        expect(&mut rocr(&device.switch("ATOMICS", "off"), "describe"), &format!("{name} 0"));
    }
}

#[test]
fn the_runtime_copies_and_grants_scratch_on_the_other_chips() {
    let isas = ["gfx90a:sramecc+:xnack-", "gfx1030", "gfx1100", "gfx1201"];
    for isa in isas {
        let target = isa.split(':').next().unwrap();
        let device = Device::emulated(target);
        let description = format!("Emulated {target}, amdgcn-amd-amdhsa--{isa}, atomics 1");
        expect(&mut rocr(&device, "describe"), &description);
        expect(&mut rocr(&device, "copy"), "1 7");
        expect(&mut rocr(&device, "stack.kd"), "7");
        expect(&mut rocr(&device, "huge-scratch"), "queue error 0x1008");
    }
}

#[test]
fn kernels_and_the_runtimes_copies_share_device_memory() {
    expect_everywhere(&[("store.kd", "7"), ("copy", "1 7")]);
}

#[test]
fn queues_run_side_by_side_and_barriers_hold_them() {
    expect_everywhere(&[("barrier-and", "2"), ("barrier-or", "2")]);
}

#[test]
fn timestamps_lie_within_the_launch() {
    expect_everywhere(&[("profile", "in order: 1")]);
}

#[test]
fn scratch_is_asked_of_the_runtime() {
    expect_everywhere(&[("stack.kd", "7"), ("huge-scratch", "queue error 0x1008")]);
    for device in chips() {
        // Above this limit, ROCr lends scratch for one dispatch only.
        expect(rocr(&device, "stack.kd").env("HSA_SCRATCH_SINGLE_LIMIT", "1"), "7");
    }
}

#[test]
fn memory_that_was_not_mapped_faults_at_its_page() {
    expect_everywhere(&[
        ("hidden-kernarg", "fault at 0, reason 1"),
        ("hidden-buffer", "fault at 4096, reason 1"),
        ("freed-buffer", "fault at 0, reason 1"),
    ]);
}

#[test]
fn bad_packets_raise_the_runtimes_queue_errors() {
    expect_everywhere(&[
        ("dimensions", "queue error 0x100d"),
        ("lds", "queue error 0x1003"),
        ("workgroup", "queue error 0x1001"),
        ("empty-workgroup", "queue error 0x1001"),
        ("code", "queue error 0x1010"),
        ("packet", "queue error 0x1009"),
        ("trap.kd", "queue error 0x1016"),
    ]);
}

#[test]
fn an_unknown_instruction_is_named() {
    for device in runtimes() {
        let stderr = expect(&mut rocr(&device, "unknown.kd"), "queue error 0x2a");
        assert!(stderr.to_lowercase().contains("bfff0000"), "{stderr}");
    }
}

#[test]
fn a_hung_kernel_holds_up_neither_freeing_nor_teardown_nor_exit() {
    expect_everywhere(&[("destroy-hung", "destroyed"), ("exit-hung", "left")]);
}

#[test]
fn thousands_of_launches_leak_no_descriptor_mapping_or_page() {
    expect_everywhere(&[("repeat", "grew by 0 0 0")]);
}

#[test]
fn switches_take_the_driver_away() {
    for (state, cause) in [("missing", "No such file"), ("denied", "Permission denied")] {
        let device = Device::emulated("gfx900").switch("DRIVER", state);
        expect(&mut rocr(&device, "describe"), "hsa_init: 0x1008");
        let cat = device.command("cat").arg("/dev/kfd").env("LC_ALL", "C").output().unwrap();
        assert!(String::from_utf8_lossy(&cat.stderr).contains(cause), "{cat:?}");
    }
}

#[test]
fn a_switch_forces_each_queue_error() {
    let errors = [
        ("dimensions", 0x100d),
        ("lds", 0x1003),
        ("code", 0x1010),
        ("packet", 0x1009),
        ("workgroup", 0x1001),
        ("aperture", 41),
        ("instruction", 42),
        ("trap", 0x1016),
    ];
    for (name, status) in errors {
        let device = Device::emulated("gfx942").switch("QUEUE_ERROR", name);
        expect(&mut rocr(&device, "store.kd"), &format!("queue error {status:#x}"));
    }
}

#[test]
fn a_misspelt_switch_is_refused() {
    for (name, value) in [("DRIVER", "absent"), ("CORRUPT_BYTE", "-1")] {
        let device = Device::emulated("gfx900").switch(name, value);
        let output = rocr(&device, "describe").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        let complaint = format!("KERNARG_EMULATE_{name} is {value:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(&complaint), "{output:?}");
    }
}

#[test]
fn capture_and_corruption_spare_the_runtimes_copies() {
    for device in runtimes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let device = device.switch("CAPTURE", file.path()).switch("CORRUPT_BYTE", "8");
        expect(&mut rocr(&device, "copy"), "1 248");
        let [dispatch] = &captured(file.path())[..] else { panic!("not one dispatch") };
        assert_eq!((dispatch.packet.len(), &dispatch.packet[..4]), (64, &[2, 0, 1, 0][..]));
        assert_eq!(dispatch.kernarg[8..], [7, 0, 0, 0]);
    }
}

#[test]
fn switches_reach_preloaded_arguments() {
    let flags = ["-mllvm", "-amdgpu-kernarg-preload-count=2"];
    let preloading = compile("driver/subjects.hip", "gfx942", 5, &flags);
    let probe = host_program("driver/rocr.c", &["-lhsa-runtime64"]);
    let run = |device: Device, expected: &str| {
        expect(device.command(&probe).arg(&preloading).arg("store.kd"), expected);
    };
    // The segment's address is in s[0:1], so `out` is in s[2:3] and `value` in s4.
    let corrupting = Device::emulated("gfx942").switch("CORRUPT_SGPR", "4");
    run(corrupting.clone(), &(!7u32).to_string());
    // LLVM 19 has no fallback: it starts such a kernel with a trap that new firmware skips.
    run(corrupting.switch("PRELOAD", "off"), "queue error 0x1016");
}

#[test]
fn the_hip_runtime_launches_with_and_without_its_log() {
    for device in chips() {
        let mut hip = program(&device, "driver/hip.c", "-lamdhip64");
        expect(&mut hip, "7 1010101");
        let log = expect(hip.env("AMD_LOG_LEVEL", "4"), "7 1010101");
        assert!(log.contains("ShaderName : store"), "{log}");
    }
}

#[test]
fn libomptarget_launches_a_region() {
    let host = libomptarget_program();
    for device in chips() {
        let region = compile("driver/region.c", &device.target, 5, &[]);
        let kernel = region_kernel(&region, "triple");
        expect(device.command(&host).arg(&region).arg(kernel), "3 897");
    }
}
