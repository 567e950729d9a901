//! The implicit block, against what LLVM lists.

use kernarg_core::GapKind;
use kernarg_core::abi::{Abi, Hidden};

use crate::support::{args, assert_tiles, fixture, kernels, layout};

#[test]
fn the_table_has_every_field_where_llvm_lists_it() {
    // Up to v4 one kernel cannot have both printf and hostcall.
    let v4 = &["every-field-v4.o", "hostcall-v4.o"][..];
    for (abi, names) in [(Abi::V4, v4), (Abi::V5, &["every-field-v5.o"])] {
        let mut listed = Vec::new();
        for layout in names.iter().map(|name| layout(name)) {
            // The one explicit argument is a byte, so the block starts at 8.
            assert_eq!(layout.size(), 8 + abi.block_size());
            listed.extend(
                args(&layout)[1..].iter().map(|&(at, size, kind)| (at - 8, size, kind.to_owned())),
            );
        }
        listed.sort();
        listed.dedup();
        let fields = Hidden::all().map(Hidden::field);
        let mut table: Vec<_> = fields
            .filter_map(|field| Some((field.offset(abi)?, field.size, field.kind.to_owned())))
            .collect();
        table.sort();
        assert_eq!(table, listed);
    }
}

#[test]
fn hostcall_is_found_in_both_metadata_forms() {
    for (version, offset) in [(2, 32), (3, 32), (4, 32), (5, 88)] {
        let layout = layout(&format!("hostcall-v{version}.o"));
        let hostcall = layout.find(Hidden::HostcallBuffer).unwrap();
        assert_eq!((hostcall.offset, hostcall.size), (offset, 8), "v{version}");
        assert_eq!(layout.find(Hidden::PrintfBuffer), None, "v{version}");
    }
}

#[test]
fn without_hostcall_its_slot_is_a_placeholder_or_a_hole() {
    for version in 2..=4 {
        let layout = layout(&format!("no-hostcall-v{version}.o"));
        assert_eq!(layout.find(Hidden::HostcallBuffer), None, "v{version}");
        assert!(args(&layout).contains(&(32, 8, "hidden_none")), "v{version}");
        assert!(args(&layout).contains(&(56, 8, "hidden_multigrid_sync_arg")), "v{version}");
    }
    assert_eq!(layout("no-hostcall-v5.o").find(Hidden::HostcallBuffer), None);
    let gaps = layout("group-size-v5.co").gaps();
    let hole = gaps.into_iter().find(|gap| gap.offset == 16 + 80).unwrap();
    assert!(matches!(hole.kind, GapKind::Omitted(slot) if slot.field == Hidden::HostcallBuffer));
    assert_eq!(hole.size, 8);
}

#[test]
fn sizes_and_alignments_are_those_that_each_compiler_emits() {
    const NAMES: [&str; 6] = ["none", "none_0", "none_48", "bytes", "bytes_48", "vector_48"];
    const BASES: [u32; 6] = [0, 0, 0, 112, 112, 72];
    // LLVM 13 has no block by default, and does not count the block's alignment.
    let llvm_13 = [(0, 4), (0, 4), (48, 4), (112, 4), (160, 4), (120, 64)];
    let to_v4 = [(56, 8), (0, 4), (48, 8), (168, 8), (160, 8), (120, 64)];
    let from_v5 = [(256, 8), (0, 4), (48, 8), (368, 8), (160, 8), (120, 64)];
    for (build, expected) in [
        ("13-v4", llvm_13),
        ("14-v2", to_v4),
        ("14-v3", to_v4),
        ("22-v4", to_v4),
        ("22-v5", from_v5),
    ] {
        let kernels = kernels(&fixture(&format!("alignment-llvm{build}.o")));
        assert_eq!(kernels.len(), 12);
        for kernel in kernels {
            let row = NAMES
                .iter()
                .position(|name| *name == kernel.name.trim_end_matches("_in_callee"))
                .unwrap();
            let (layout, (size, align), base) = (&kernel.layout, expected[row], BASES[row]);
            let context = format!("{} from LLVM {build}", kernel.name);
            assert_eq!((layout.size(), layout.align), (size, Some(align)), "{context}");
            let block = layout.block().map(|block| (block.base, block.size));
            assert_eq!(block, (size > base).then_some((base, size - base)), "{context}");
            assert_tiles(layout);
        }
    }
}
