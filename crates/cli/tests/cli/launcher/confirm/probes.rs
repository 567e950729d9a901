//! The committed probes, against their source and LLVM. Most of them cannot be executed here.

use std::fs;
use std::process::Command;

use kernarg_core::launch::confirm::{self, Family, Loaded, Orders, Seen, StandIn};
use kernarg_core::{Descriptor, Kernel};

use super::*;
use crate::compilers::output_of;

/// Each family's processors that LLVM 19 knows. The probe is built for the first.
const FAMILIES: [(Family, &str); 6] = [
    (Family::Gfx9, "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c"),
    (Family::Gfx90a, "gfx90a"),
    (Family::Gfx94x, "gfx942 gfx940 gfx941"),
    (
        Family::Gfx10,
        "gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036",
    ),
    (Family::Gfx11, "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152"),
    (Family::Gfx12, "gfx1200 gfx1201"),
];

fn probes() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../hsa/probes"))
}

#[test]
fn the_source_gives_the_committed_bytes_for_every_processor_of_a_family() {
    const ELF_HEADER_SIZE: usize = 64;
    let folder = tempfile::tempdir().unwrap();
    for (family, members) in FAMILIES {
        let members: Vec<_> = members.split(' ').collect();
        let mut build = Command::new(probes().join("build.sh"));
        output_of(build.env("KERNARG_ROCM", testbed::rocm()).arg(folder.path()).args(&members));
        let read = |folder: &Path, name| fs::read(folder.join(format!("{name}.co"))).unwrap();
        let committed = read(probes(), members[0]);
        assert!(read(folder.path(), members[0]) == committed, "run probes/build.sh");
        for member in members {
            assert_eq!(Family::of(member), Some(family));
            let own = read(folder.path(), member);
            assert!(own[ELF_HEADER_SIZE..] == committed[ELF_HEADER_SIZE..], "{member} differs");
        }
    }
    assert_eq!(Family::of("gfx950:xnack-"), Some(Family::Gfx94x));
    assert_eq!(["gfx803", "gfx1250", "gfx11-generic"].map(Family::of), [None; 3]);
}

/// Stops at the first dispatch, with its orders.
struct Recorder;

impl confirm::Bench for Recorder {
    type Error = Orders;

    fn dispatch(&mut self, orders: &Orders, _: &StandIn) -> Result<Seen, Orders> {
        Err(orders.clone())
    }

    fn host_function(&mut self) -> Option<u64> {
        None
    }
}

#[test]
fn llvm_reads_a_patched_probe_as_the_kernels_settings_on_the_devices_target() {
    let wave32 = ["wavefront_size32 1", "kernarg_size 40", "user_sgpr_kernarg_segment_ptr 1"];
    let preload = ["user_sgpr_kernarg_preload_length 3", "user_sgpr_dispatch_ptr 1"];
    for (probe, target, properties, dwords, flags, directives) in [
        ("gfx1010", "gfx1030", 0x408, 0, "gfx1030", &wave32[..]),
        ("gfx1100", "gfx1151", 0x408, 0, "gfx1151", &wave32),
        ("gfx1200", "gfx1201", 0x008, 0, "gfx1201", &["wavefront_size32 0"]),
        ("gfx90a", "gfx90a:sramecc-:xnack+", 0x00a, 3, "gfx90a, xnack+, sramecc-", &preload),
    ] {
        let mut settings = Descriptor::default();
        (settings.kernarg_size, settings.user_sgpr_count) = (40, 7);
        (settings.properties, settings.preload_dwords) = (properties, dwords);
        let (kernel, loaded) = (Kernel::default(), Loaded::Sizes([0; 3]));
        let orders = confirm::confirm(
            &mut Recorder,
            &kernel,
            Some(&settings),
            &loaded,
            kernarg_core::check::confirm_loads(&kernel),
        );
        let probe = fs::read(probes().join(format!("{probe}.co"))).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, orders.unwrap_err().image(&probe, target, 0x1000).unwrap()).unwrap();

        let llvm =
            |tool, options: &[&str]| output_of(testbed::tool(tool).args(options).arg(file.path()));
        let header = llvm("llvm-readelf", &["--file-header"]);
        assert!(header.contains(&format!(", {flags}\n")), "{header}");
        let descriptor = llvm("llvm-objdump", &["-D", "--disassemble-symbols=probe.kd"]);
        for directive in directives {
            assert!(descriptor.contains(&format!(".amdhsa_{directive}\n")), "{descriptor}");
        }
    }
}
