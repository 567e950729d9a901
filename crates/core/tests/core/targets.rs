//! Processors and triples that no installed compiler knows. The numbers and spellings are those
//! in LLVM's tests of its ELF header flags and of `.amdgcn_target`.

use kernarg_core::target::fitness;

use crate::support::{fixture, fixture_text, read};

#[test]
fn the_newest_machine_numbers_are_named() {
    for (machine, name) in
        [(0x62, "gfx11-7-generic"), (0x63, "gfx13-generic"), (0xeb, "gfx1250-strict")]
    {
        let mut bytes = fixture("mixed-v5.co");
        bytes[48] = machine;
        assert_eq!(read(&bytes).listed(), [format!("{name} mixed")]);
    }
}

#[test]
fn generic_code_runs_on_the_processors_that_it_covers() {
    let runs = |code, device| fitness(code, device).is_some();
    assert!(runs("gfx11-7-generic", "gfx1171") && !runs("gfx11-generic", "gfx1171"));
    assert!(runs("gfx11-generic", "gfx1154") && !runs("gfx11-7-generic", "gfx1154"));
    assert!(runs("gfx13-generic", "gfx1310"));
    assert!(!runs("gfx1250", "gfx1250-strict") && !runs("gfx1250-strict", "gfx1250"));
}

#[test]
fn a_triple_may_name_its_processor_in_either_place() {
    let assembly = fixture_text("mixed-v5.s");
    let metadata = &assembly[assembly.find("amdhsa.kernels").unwrap()..];
    for (triple, target) in [
        ("amdgpu9.50-amd-amdhsa-unknown-gfx950", "gfx950"),
        ("amdgpu9-amd-amdhsa--gfx900:xnack+", "gfx900:xnack+"),
        ("amdgpu12.50s-amd-amdhsa--gfx1250-strict", "gfx1250-strict"),
        ("amdgpu9.0a-amd-amdhsa", "gfx90a"),
        ("amdgpu12.50-amd-amdhsa-unknown-", "gfx1250"),
        ("amdgpu12.50s-amd-amdhsa", "gfx1250-strict"),
        ("amdgpu11.7-amd-amdhsa", "gfx11-7-generic"),
        ("amdgpu13-amd-amdhsa", "gfx13-generic"),
    ] {
        for text in [&assembly[..], metadata] {
            let text = text.replace("amdgcn-amd-amdhsa--gfx900", triple);
            assert_eq!(read(&text.into_bytes()).listed(), [format!("{target} mixed")], "{triple}");
        }
    }
}
