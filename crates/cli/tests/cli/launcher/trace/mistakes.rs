//! Each mistake is named, however it is launched, and nothing else is.

use testbed::{Device, host_program, libomptarget_program, region_kernel};

use super::{Bench, raw_hsa};
use crate::launcher::CAPTURE;
use crate::support::{finish, items};

const TARGETS: [&str; 2] = ["gfx900", "gfx942"];

#[test]
fn under_each_way_to_launch_with_hip() {
    let mistakes = [
        ("freed", "freed-pointer 8"),
        ("freed-member", "freed-pointer 24"),
        ("heap", "host-pointer 8"),
        ("mapped", "host-pointer 8"),
        ("truncated", "truncated-pointer 8"),
        ("stray", "stray-pointer 8"),
    ];
    for target in TARGETS {
        let bench = Bench::with_program(target, &[]);
        for way in ["chevrons", "parameters", "graph"] {
            for (mistake, fault) in mistakes {
                let run = bench.trace("", &format!("{way} {mistake} 0"));
                assert_eq!(
                    (run.code, &*run.stdout, bench.faults()),
                    (1, "done\n", vec![fault.into()]),
                    "{}",
                    run.stderr
                );
                let run = bench.trace("", &format!("{way} {mistake} 1"));
                let blamed = format!("memory-fault {}", fault.split_once(' ').unwrap().1);
                assert_eq!(
                    (run.code, bench.faults()),
                    (128 + 6, vec![blamed, fault.into()]),
                    "{}",
                    run.stderr
                );
            }
        }
        assert!(bench.trace("", "chevrons null 1").stderr.contains("argument 1 is null"));
    }
}

#[test]
fn correct_programs_raise_nothing() {
    for (target, flags) in TARGETS.into_iter().zip([&[][..], &["-g"]]) {
        let bench = Bench::with_program(target, flags);
        for memory in ["device", "pinned", "managed", "global", "registered", "numbers"] {
            let run = bench.trace("", &format!("chevrons {memory} 1"));
            assert_eq!((run.code, &*run.stdout), (0, "done\n"), "{memory}: {}", run.stderr);
        }
        for (way, launches, processes) in [("graph", 3, 1), ("threads", 12, 1), ("fork", 6, 2)] {
            bench.trace("", &format!("{way} device 1 3")).ok();
            let all = bench.launches("copy");
            let pids =
                std::collections::HashSet::<_>::from_iter(all.iter().map(|it| it["pid"].as_u64()));
            assert_eq!((all.len(), pids.len()), (launches, processes), "{way}");
        }
    }
}

#[test]
fn the_report_counts_draws_and_gives_the_stacks() {
    let bench = Bench::with_program("gfx942", &["-g"]);
    let report = bench.trace("", "chevrons freed-member 0 5").stderr;
    let source = include_str!("../../../../../../tests/kernels/traced.hip");
    let line = |text| source.lines().position(|line| line.contains(text)).unwrap() + 1;
    let (launched, freed) = (
        format!("main at traced.hip:{}", line("number + i)")),
        format!("make at traced.hip:{}", line("OK(hipFree(spare))")),
    );
    for words in [
        "5  copy",
        "data in argument 2 (in) was freed",
        "In 5 launches, from launch 2",
        "out: offset 0 in 4096 bytes",
        &launched,
        &freed,
    ] {
        assert_eq!(report.matches(words).count(), 1, "{words} in {report}");
    }
    let finding = &bench.document("check", "")["findings"][0];
    assert_eq!([&finding["launch"], &finding["launches"]], [2, 5]);
    assert_eq!(bench.document("decode", "--launch 4")["fields"][4]["value"], 2);
}

#[test]
fn a_fault_is_held_against_the_launch_that_explains_it() {
    let bench = Bench::with_program("gfx900", &[]);
    bench.trace("", "among-empty null 1 50");
    let document = bench.document("check", "");
    let fault = &items(&document, "findings")[0];
    assert_eq!([&fault["code"], &fault["kernel"]], ["memory-fault", "copy"], "{document}");
    // Even if its kernel was not asked for.
    bench.trace("-k empty", "among-empty freed 1 50");
    assert_eq!(bench.faults(), ["memory-fault 8", "freed-pointer 8"]);
}

#[test]
fn stop_keeps_the_launch_from_the_device() {
    let bench = Bench::with_program("gfx942", &[]);
    let run = finish(
        bench
            .tracing("--stop", &bench.code)
            .args(["among-empty", "freed", "1", "9"])
            .env(CAPTURE, "sent"),
        &[],
    );
    assert_eq!(
        (run.code, &*run.stdout, bench.faults()),
        (1, "", vec!["freed-pointer 8".into()]),
        "{}",
        run.stderr
    );
    assert!(
        testbed::captured(&bench.path("sent"))
            .iter()
            .all(|sent| !sent.kernarg.starts_with(&[1, 0, 0, 0]) || sent.kernarg.len() != 64)
    );
    assert_eq!(bench.launches("empty").len(), 2);
    bench.trace("--stop", "threads device 1 20").ok();
}

#[test]
fn under_raw_hsa() {
    for device in [Device::with_old_runtime(), Device::emulated("gfx942")] {
        let bench = Bench::new(device, "driver/subjects.hip", 5);
        for (scenario, faults) in [
            ("copy", &[][..]),
            ("barrier-and", &[]),
            ("profile", &[]),
            ("freed-buffer", &["memory-fault 0", "freed-pointer 0"]),
            ("hidden-buffer", &["memory-fault 0", "host-pointer 0"]),
            ("short-kernarg", &["segment-too-small 8"]),
            ("odd-kernarg", &["segment-misaligned null"]),
            ("wild-kernarg", &["unreadable null", "memory-fault null"]),
            ("trap.kd", &["launch-failed null"]),
            ("code", &["unreadable null", "launch-failed null"]),
        ] {
            let plain = finish(bench.program(raw_hsa()).arg(&bench.code).arg(scenario), &[]);
            let run = finish(bench.tracing("", raw_hsa()).arg(&bench.code).arg(scenario), &[]);
            assert_eq!(bench.faults(), faults, "{scenario}: {}", run.stderr);
            assert_eq!(run.code, i32::from(!faults.is_empty()), "{scenario}");
            assert!(
                scenario == "wild-kernarg" || run.stdout == plain.stdout,
                "{scenario}: {}",
                run.stdout
            );
        }
    }
}

#[test]
fn under_openmp() {
    for target in TARGETS {
        let bench = Bench::new(Device::emulated(target), "driver/region.c", 5);
        let mut traced = bench.tracing("", libomptarget_program());
        traced.arg(&bench.code).arg(region_kernel(&bench.code, "triple"));
        assert_eq!(finish(&mut traced, &[]).ok().stdout, "3 897\n");
        let run = finish(traced.env("UNMAPPED", "1"), &[]);
        assert_eq!(bench.faults(), ["memory-fault 8", "host-pointer 8"], "{}", run.stderr);
    }
}

#[test]
fn under_python() {
    let script = "import ctypes as c, sys
hip = c.CDLL('libamdhip64.so')
module, kernel, other, target = (c.c_void_p() for _ in range(4))
assert not (hip.hipModuleLoad(c.byref(module), sys.argv[1].encode()) or hip.hipModuleGetFunction(c.byref(kernel), module, b'optional'))
assert not (hip.hipMalloc(c.byref(other), 256) or hip.hipMalloc(c.byref(target), 256))
own = c.create_string_buffer(256)
target = {'none': target, 'host': c.c_void_p(c.addressof(own)), 'int': c.c_void_p(c.c_int(target.value).value)}[sys.argv[2]]
hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (c.c_void_p * 2)(c.addressof(other), c.addressof(target)), None)
hip.hipDeviceSynchronize()";
    let bench = Bench::emulated("failing.hip");
    for (mistake, faults) in [
        ("none", &[][..]),
        ("host", &["memory-fault 8", "host-pointer 8"]),
        ("int", &["memory-fault 8", "truncated-pointer 8"]),
    ] {
        let run = finish(
            bench.tracing("", "python3").args(["-c", script]).arg(&bench.code).arg(mistake),
            &[],
        );
        assert_eq!(bench.faults(), faults, "{mistake}: {}", run.stderr);
    }
}

#[test]
fn under_kernarg_itself() {
    let traced = |source, words: &str| {
        let bench = Bench::new(Device::emulated("gfx942"), source, 5);
        let (subcommand, options) = words.split_once(' ').unwrap();
        let run = finish(
            bench
                .tracing("", env!("CARGO_BIN_EXE_kernarg"))
                .arg(subcommand)
                .arg(&bench.code)
                .args(options.split(' ')),
            &[],
        );
        println!("{}", run.stderr);
        (run.code, bench.faults())
    };
    let optional = "run -k optional --grid 1 --group 1 --arg out:4:out --arg";
    assert_eq!(traced("failing.hip", &format!("{optional} null")), (0, vec![]));
    let overrun =
        "run -k stray --grid 1 --group 1 --arg out:4:one --arg out:4194304:two --arg i64:4194304";
    assert_eq!(traced("failing.hip", overrun), (3, vec!["memory-fault 8".into()]));
    assert_eq!(traced("manual/hello.hip", "run --grid 4 --group 4 --arg i32:42"), (0, vec![]));
    let (_, faults) =
        traced("manual/hello.hip", "run --grid 4 --group 4 --arg i32:42 --hostcall off");
    assert!(faults.iter().any(|fault| fault.starts_with("null-service")), "{faults:?}");
}

#[test]
fn an_unfilled_implicit_block_is_named() {
    // The raw launcher fills only the arguments.
    let bench = Bench::emulated("compute.hip");
    finish(bench.tracing("", raw_hsa()).arg(&bench.code).arg("ragged.kd"), &[]);
    assert!(bench.faults().contains(&"launch-mismatch 8".into()), "{:?}", bench.faults());
}

#[test]
fn the_bytes_are_those_that_the_device_received() {
    let check = |bench: Bench, program, words: &str| {
        finish(
            bench.tracing("", program).arg(&bench.code).args(words.split(' ')).env(CAPTURE, "sent"),
            &[],
        )
        .ok();
        let (bytes, captured) = (
            std::fs::read(bench.path("kernarg.trace")).unwrap(),
            testbed::captured(&bench.path("sent")),
        );
        let input = kernarg_core::Input::open(&bytes).unwrap();
        let launch = input.launch(input.trace().unwrap().rows.last().unwrap()).unwrap();
        let sent = captured.last().unwrap();
        assert_eq!(launch.capture.leading(0..u32::MAX), sent.kernarg, "{:?}", bench.device);
        assert_eq!(launch.grid[0].to_le_bytes(), sent.packet[12..16]);
    };
    for device in Device::with_each_hip() {
        check(
            Bench::new(device, "compute.hip", 5),
            host_program("hip_launch.c", &["-lamdhip64"]),
            "saxpy 1024,1,1 256,1,1 0 00002040 buffer buffer e8030000",
        );
    }
    check(Bench::new(Device::with_old_runtime(), "driver/subjects.hip", 5), raw_hsa(), "stack.kd");
}
