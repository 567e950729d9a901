//! Tracing on every chip, in each size of wave.

use std::fs;

use super::Bench;
use crate::launcher::CAPTURE;
use crate::support::finish;

fn benches() -> impl Iterator<Item = Bench> {
    testbed::every_emulated_device().into_iter().map(|device| {
        println!("on {}, wave{}", device.target, device.lanes());
        Bench::with_program_on(device, &[])
    })
}

#[test]
fn a_correct_launch_is_recorded_as_the_device_received_it() {
    for bench in benches() {
        let mut traced = bench.tracing("", &bench.code);
        traced.args(["chevrons", "device", "1"]).env(CAPTURE, "sent");
        assert_eq!(finish(&mut traced, &[]).ok().stdout, "done\n");
        assert_eq!(bench.launches("copy").len(), 1);

        let bytes = fs::read(bench.path("kernarg.trace")).unwrap();
        let input = kernarg_core::Input::open(&bytes).unwrap();
        let rows = &input.trace().unwrap().rows;
        let recorded = rows.iter().map(|row| input.launch(row).unwrap());
        let recorded = recorded.map(|launch| launch.capture.leading(0..u32::MAX).to_vec());
        let sent = testbed::captured(&bench.path("sent")).into_iter().map(|sent| sent.kernarg);
        assert_eq!(Vec::from_iter(recorded), Vec::from_iter(sent));
    }
}

#[test]
fn a_fault_is_held_against_its_pointer() {
    for bench in benches() {
        let run = bench.trace("", "chevrons freed-member 1");
        assert_eq!(bench.faults(), ["memory-fault 24", "freed-pointer 24"], "{}", run.stderr);
    }
}
