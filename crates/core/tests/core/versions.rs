//! One OpenCL kernel in every code object version and form.

use crate::support::{args, fixture, kernels, layout, read};

/// As `clang -S` lists them for v3. v2 has no offsets, so it must work these out.
const EXPLICIT: [(u32, u32, &str); 7] = [
    (0, 1, "by_value"),
    (8, 8, "global_buffer"),
    (16, 2, "by_value"),
    (32, 16, "by_value"),
    (48, 4, "dynamic_shared_pointer"),
    (56, 16, "by_value"),
    (72, 4, "by_value"),
];

#[test]
fn every_version_gives_the_same_arguments_linked_relocatable_or_as_assembly() {
    for (version, size, offset_x) in
        [(2, 136, 80), (3, 136, 80), (4, 136, 80), (5, 336, 120), (6, 336, 120)]
    {
        for form in ["co", "o", "s"] {
            let name = format!("mixed-v{version}.{form}");
            let file = read(&fixture(&name));
            // Before v4, LLVM sets the xnack bit for "any" too.
            let target = if version < 4 { "gfx900:xnack+" } else { "gfx900" };
            assert_eq!(file.listed(), [format!("{target} mixed")], "{name}");
            assert_eq!(file.objects[0].info.version, Some(version), "{name}");

            let layout = layout(&name);
            assert_eq!(args(&layout)[..7], EXPLICIT, "{name}");
            assert_eq!((layout.size(), layout.align), (size, Some(16)), "{name}");
            assert!(args(&layout).contains(&(offset_x, 8, "hidden_global_offset_x")), "{name}");
            assert_eq!(
                layout.block().map(|block| (block.base, block.size)),
                Some((80, size - 80)),
                "{name}"
            );

            // YAML 1.1 would read `n` and `on` as booleans.
            let names: Vec<_> =
                layout.explicit_args().map(|arg| arg.name.as_deref().unwrap()).collect();
            assert_eq!(names, ["flag", "out", "n", "tint", "shared", "params", "on"], "{name}");
            let shared = &layout.args[4];
            assert_eq!(
                (
                    shared.type_name.as_deref(),
                    shared.address_space.as_deref(),
                    shared.pointee_align
                ),
                // LLVM 14, which wrote v2 and v3, does not take it from the type.
                (Some("int*"), Some("local"), Some(if version < 4 { 1 } else { 4 })),
                "{name}"
            );
        }
    }
}

#[test]
fn section_headers_are_not_needed() {
    assert_eq!(layout("mixed-v2-no-sections.co"), layout("mixed-v2.co"));
}

#[test]
fn each_linked_object_keeps_its_own_note() {
    let bytes = fixture("two-notes.co");
    assert_eq!(crate::support::positions(&bytes, b"amdhsa.kernels").len(), 2);
    let kernels = kernels(&bytes);
    let names: Vec<_> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    assert_eq!(names, ["mixed", "fill"]);
    assert_eq!(args(&kernels[1].layout)[..2], [(0, 8, "global_buffer"), (8, 4, "by_value")]);
}

#[test]
fn an_unknown_processor_or_kind_is_kept() {
    let mut bytes = fixture("mixed-v5.co");
    let at = crate::support::positions(&bytes, b"hidden_grid_dims")[0];
    bytes[at..at + 16].copy_from_slice(b"hidden_grid_mood");
    // The low byte of `e_flags`. The metadata still names the processor.
    bytes[48] = 0xee;
    let file = read(&bytes);
    assert_eq!(file.listed(), ["gfx900 mixed"]);
    let layout = &file.objects[0].kernels[0].layout;
    assert!(args(layout).contains(&(144, 2, "hidden_grid_mood")));
    assert_eq!(layout.explicit_args().count(), 7);
}
