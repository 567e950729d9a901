//! Projections, against what LLVM gives for the same source in the other version.

use kernarg_core::abi::{Abi, Hidden, ValueKind};
use kernarg_core::{Arg, Layout, Preload};

use crate::support::{args, assert_tiles, fixture, kernels, layout};

const SOURCES: [(&str, &str); 4] = [
    ("hostcall-v4.o", "hostcall-v5.o"),
    ("no-hostcall-v4.o", "no-hostcall-v5.o"),
    ("every-field-v4.o", "every-field-v5.o"),
    ("mixed-v4.o", "mixed-v5.o"),
];

#[test]
fn v5_as_v4_is_what_llvm_emits() {
    for (v4, v5) in SOURCES {
        let (real, projected) = (layout(v4), layout(v5).projected(Abi::V4));
        assert_eq!(args(&projected), args(&real), "{v5}");
        assert_eq!((projected.size(), projected.align), (real.size(), real.align), "{v5}");
        assert_eq!((projected.version, projected.projected_from), (Some(4), Some(5)));
        assert_tiles(&projected);
    }
}

#[test]
fn v4_as_v5_is_what_llvm_emits_less_what_v4_cannot_say() {
    let unsaid = ["heap_v1", "dynamic_lds_size", "private_base", "shared_base", "queue_ptr"];
    for (v4, v5) in SOURCES {
        let (real, projected) = (layout(v5), layout(v4).projected(Abi::V5));
        let has_printf = real.find(Hidden::PrintfBuffer).is_some();
        let mut expected = args(&real);
        expected.retain(|(.., kind)| !unsaid.contains(&kind.trim_start_matches("hidden_")));
        expected.retain(|&(.., kind)| !(has_printf && kind == "hidden_hostcall_buffer"));
        assert_eq!(args(&projected), expected, "{v4}");
        // The two hostcall sources ask for a 56-byte block, in v5 too.
        let size = if v5.contains("hostcall") { 8 + 256 } else { real.size() };
        assert_eq!((projected.size(), projected.align), (size, real.align), "{v4}");
        assert_eq!(projected.slotless, []);
        assert_tiles(&projected);
    }
}

#[test]
fn printf_takes_the_slot_that_it_shares_with_hostcall() {
    let projected = layout("every-field-v5.o").projected(Abi::V4);
    assert_eq!(projected.find(Hidden::PrintfBuffer).unwrap().offset, 8 + 24);
    for lost in [Hidden::HostcallBuffer, Hidden::BlockCountX, Hidden::QueuePtr] {
        assert!(projected.slotless.contains(&ValueKind::Hidden(lost)), "{lost:?}");
    }
    assert!(!projected.slotless.contains(&ValueKind::Hidden(Hidden::GlobalOffsetX)));
}

#[test]
fn a_kernel_with_no_block_stays_without_though_llvm_adds_one() {
    let (v4, v5) = (layout("group-size-v4.co"), layout("group-size-v5.co"));
    let projected = v4.projected(Abi::V5);
    assert_eq!((&projected.args, projected.size()), (&v4.args, v4.size()));
    assert_eq!((projected.block(), projected.projected_from), (None, Some(4)));
    assert!(v5.block().is_some());
}

#[test]
fn a_layout_in_its_own_arrangement_is_no_projection() {
    for (name, abi) in [("mixed-v2.o", Abi::V4), ("mixed-v5.o", Abi::V5), ("mixed-v6.o", Abi::V5)] {
        assert_eq!(layout(name).projected(abi), layout(name));
    }
}

#[test]
fn preloaded_sgprs_become_unknown() {
    let mut layouts = kernels(&fixture("preload-gfx942.o")).into_iter().map(|kernel| kernel.layout);
    let preloading = layouts.find(|layout| layout.preload.unwrap().dwords > 0).unwrap();
    assert_eq!(preloading.projected(preloading.abi().other()).preload, None);
    assert_eq!(layout("mixed-v5.o").projected(Abi::V4).preload, Some(Preload::NONE));
}

#[test]
fn placeholders_between_explicit_arguments_stay() {
    let mut layout = Layout::default();
    layout.version = Some(4);
    layout.args = ["by_value", "hidden_none", "by_value", "hidden_global_offset_x", "hidden_new"]
        .into_iter()
        .zip((0..).step_by(8))
        .map(|(kind, offset)| Arg::new(offset, 8, ValueKind::parse(kind)))
        .collect();
    let projected = layout.projected(Abi::V5);
    assert_eq!(projected.args[..3], layout.args[..3]);
    assert_eq!(projected.find(Hidden::GlobalOffsetX).unwrap().offset, 24 + 40);
    assert_eq!(projected.slotless, [ValueKind::parse("hidden_new")]);
}
