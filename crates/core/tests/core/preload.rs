//! Which SGPRs receive which dwords.

use kernarg_core::input::Launchable;
use kernarg_core::{Preload, Selection};

use crate::support::{fixture, fixture_text, kernels, layout};

/// The SGPR that the compiler's code for `kernel` copies to the register that it stores.
fn stored_sgpr(assembly: &str, kernel: &str) -> u32 {
    let (_, code) = assembly.split_once(&format!("\n{kernel}:")).unwrap();
    let (_, operand) = code.split_once(" v1, s").unwrap();
    operand.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn the_sgpr_is_the_one_that_the_compiler_reads() {
    for processor in ["gfx90a", "gfx942", "gfx1250"] {
        let assembly = fixture_text(&format!("preload-{processor}.s"));
        for form in ["o", "s"] {
            let name = format!("preload-{processor}.{form}");
            let [after_all, over_padding, nothing] = kernels(&fixture(&name)).try_into().unwrap();
            for (kernel, last) in [(after_all, 4), (over_padding, 16)] {
                let preload = kernel.layout.preload.unwrap();
                assert_eq!(preload.bytes(), 0..last + 4, "{name}");
                assert_eq!(
                    preload.sgpr_at(last),
                    Some(stored_sgpr(&assembly, &kernel.name)),
                    "{name}"
                );
                assert_eq!(preload.sgpr_at(last + 4), None, "{name}");
            }
            assert_eq!(nothing.layout.preload, Some(Preload::NONE), "{name}");
        }
    }
}

#[test]
fn it_is_found_without_section_headers() {
    for hash in ["sysv", "gnu"] {
        let bytes = fixture(&format!("preload-no-sections-{hash}.co"));
        assert_eq!(bytes[40..48], [0; 8], "e_shoff");
        assert_eq!(kernels(&bytes), kernels(&fixture("preload-gfx942.o")), "{hash}");
    }
}

#[test]
fn it_is_unknown_without_a_descriptor() {
    assert_eq!(layout("wrong-symbol.co").preload, None);
}

#[test]
fn a_descriptor_states_its_own_size() {
    let sizes = [
        ("descriptor-size.co", 16),
        ("mixed-v2.co", 136),
        ("mixed-v2.o", 136),
        ("mixed-v2-no-sections.co", 136),
        ("mixed-v6.o", 336),
        ("mixed-v6.s", 336),
    ];
    for (name, size) in sizes {
        let mut objects =
            harness::read::objects::<Launchable>(&fixture(name), &Selection::default());
        let descriptor = objects[0].kernels.remove(0).descriptor;
        assert_eq!(descriptor.map(|descriptor| descriptor.kernarg_size), Some(size), "{name}");
    }
}
