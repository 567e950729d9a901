//! The probe of each family, executed on an emulated chip of that family.

use std::fs;

use kernarg_core::launch::confirm::Family;

use super::*;

const CHIPS: [(Family, &str); 6] = [
    (Family::Gfx9, "gfx900"),
    (Family::Gfx90a, "gfx90a"),
    (Family::Gfx94x, "gfx942"),
    (Family::Gfx10, "gfx1030"),
    (Family::Gfx11, "gfx1100"),
    (Family::Gfx12, "gfx1201"),
];

/// The probe runs under the kernel's own size of wave.
fn devices() -> Vec<Device> {
    let mut devices = Vec::new();
    for (family, target) in CHIPS {
        assert_eq!(Family::of(target), Some(family));
        let mut device = Device::emulated(target);
        devices.push(device.clone());
        if device.lanes() == 32 {
            device.forces_wave64 = true;
            devices.push(device);
        }
    }
    devices
}

#[test]
fn each_reads_the_segment_and_calls_the_host() {
    for device in devices() {
        let found = document(&device, &device.compile("unrun.hip", 5, &[]), "prints");
        assert_eq!(statuses(&found)[..4], ["passed", "passed", "skipped", "passed"], "{found}");
        assert_eq!(found["device"], format!("Emulated {}", device.target));
    }
}

#[test]
fn each_finds_a_corrupt_byte() {
    for device in devices() {
        let code = device.compile("unrun.hip", 5, &[]);
        let found = document(&device.switch("CORRUPT_BYTE", "15"), &code, "plain");
        assert_eq!(
            statuses(&found),
            ["passed", "failed", "skipped", "skipped", "passed"],
            "{found}"
        );
        let [mismatch] = items(&found["checks"][1], "mismatches") else { panic!("{found}") };
        assert_eq!((&mismatch["field"], &mismatch["offset"]), (&"arg1".into(), &15.into()));
    }
}

#[test]
fn that_of_gfx90a_sees_preloaded_sgprs() {
    let device = Device::emulated("gfx90a");
    let code = device.compile("unrun.hip", 5, &PRELOAD);
    let found = document(&device, &code, "plain");
    assert_eq!(statuses(&found), ["passed", "passed", "passed", "skipped", "passed"], "{found}");
    // The scratch resource takes s[0:3], and the segment's address s[4:5].
    assert_eq!(message(&found, 2), "s6–s11 held bytes 0–23");
    let found = document(&device.switch("CORRUPT_SGPR", "9"), &code, "plain");
    assert_eq!(statuses(&found), ["passed", "passed", "failed", "skipped", "passed"], "{found}");
}

/// gfx10.1 gets such a branch wrong, which LLVM calls `offset-3f-bug`. No emulated chip does.
#[test]
fn none_has_a_branch_of_offset_0x3f() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../hsa/probes")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path());
    let probes: Vec<_> = files.filter(|path| path.extension() == Some("co".as_ref())).collect();
    assert_eq!(probes.len(), CHIPS.len());
    for probe in probes {
        let output = testbed::tool("llvm-objdump").arg("-d").arg(&probe).output().unwrap();
        let listing = String::from_utf8(output.stdout).unwrap();
        let offset = |line: &str| {
            let mut words = line.split_whitespace();
            words.next()?.contains("branch").then(|| words.next().unwrap().parse().unwrap())
        };
        let offsets: Vec<u16> = listing.lines().filter_map(offset).collect();
        assert!(!offsets.is_empty() && !offsets.contains(&0x3f), "{probe:?}: {offsets:x?}");
    }
}
