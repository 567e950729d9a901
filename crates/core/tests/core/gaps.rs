//! Every byte is accounted for, with the right reason.

use kernarg_core::abi::{Hidden, ValueKind};
use kernarg_core::{Arg, Layout};

use crate::support::{args, assert_tiles, gaps, layout};

#[test]
fn alignment_and_rounding_leave_padding() {
    assert_eq!(gaps(&layout("padded.co")), [(1, 7, "padding"), (18, 6, "padding")]);
    assert_eq!(gaps(&layout("no-hostcall-v3.o")), [(1, 7, "padding")]);
    let mut rounded = Layout::default();
    rounded.args.push(Arg::new(0, 1, ValueKind::ByValue));
    rounded.declared_size = Some(4);
    assert_eq!(gaps(&rounded), [(1, 3, "padding")]);
}

#[test]
fn a_full_v5_block_leaves_only_what_the_guide_reserves() {
    let reserved =
        [(24, 16), (66, 6), (124, 68), (208, 48)].map(|(at, size)| (8 + at, size, "reserved"));
    assert_eq!(gaps(&layout("every-field-v5.o")), [&[(1, 7, "padding")], &reserved[..]].concat());
}

#[test]
fn declared_offsets_win() {
    assert_eq!(args(&layout("overlap.co")), [(0, 8, "global_buffer"), (4, 8, "by_value")]);
    assert_eq!(gaps(&layout("overlap.co")), [(12, 4, "undescribed")]);

    let short = layout("short-block.co");
    assert_eq!((short.size(), short.extent()), (32, 82));
    assert_eq!(gaps(&short), [(12, 4, "padding")]);

    assert_eq!(layout("partial-block.co").find(Hidden::GlobalOffsetX).unwrap().offset, 201);
    assert_eq!(layout("empty-O2.co").parts(), []);
}

#[test]
fn every_case_tiles() {
    let names = "appended before big descriptor-size empty-O0 empty-O2 group-size-v4 group-size-v5 group-size-v6 \
                 i128-ir overlap padded partial-block preload-uncounted printf-and-hostcall short-block \
                 two-hostcalls undeclared-arg v5-read-in-v4 wrong-symbol mixed-v2 mixed-v4 mixed-v6";
    names.split_whitespace().for_each(|name| assert_tiles(&layout(&format!("{name}.co"))));
}

fn random_layout(random: &mut fastrand::Rng) -> Layout {
    let mut layout = Layout::default();
    layout.version = random.bool().then(|| random.u8(2..=6));
    for _ in 0..random.usize(..6) {
        let kind = if random.u8(..5) == 0 { ValueKind::HiddenNone } else { ValueKind::ByValue };
        layout.args.push(Arg::new(random.u32(..64), random.u32(..20), kind));
    }
    let (base, abi, share) = (random.u32(..96), layout.abi(), random.u8(..4));
    for field in Hidden::all().map(Hidden::field) {
        if random.u8(..4) < share {
            let offset =
                field.offset(abi).filter(|_| random.u8(..10) > 0).map(|offset| base + offset);
            let offset = offset.unwrap_or_else(|| random.u32(..400));
            layout.args.push(Arg::new(offset, field.size, ValueKind::Hidden(field.hidden)));
        }
    }
    random.shuffle(&mut layout.args);
    layout.declared_size = (random.u8(..8) > 0).then(|| random.u32(..450));
    layout
}

#[test]
fn random_layouts_tile_even_with_overlaps() {
    for seed in 0..10_000 {
        let layout = random_layout(&mut fastrand::Rng::with_seed(seed));
        assert_tiles(&layout);
        let parts = layout.parts();
        assert!(parts.is_sorted_by_key(|part| part.offset), "seed {seed}");
        assert_eq!(parts.len(), layout.args.len() + layout.gaps().len(), "seed {seed}");
    }
}
