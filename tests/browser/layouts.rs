//! Shapes sit on their bytes. Expected layouts are what `llvm-readelf --notes` prints.

use crate::harness::diagram::{Diagram, Field};
use crate::harness::inputs::{PADDED, PADDED_SIZE, fixture, sample};
use crate::harness::{Browser, NARROW, Page, WIDE, eventually};

in_both_browsers!(
    padding,
    implicit_block,
    hostcall_by_version,
    overlap,
    past_the_end,
    folded_rows,
    empty_segment
);

/// `k(int *, int)` with the v5 launch geometry.
const WITH_GEOMETRY: [Field; 15] = [
    (0, 8, "global_buffer"),
    (8, 4, "by_value"),
    (16, 4, "hidden_block_count_x"),
    (20, 4, "hidden_block_count_y"),
    (24, 4, "hidden_block_count_z"),
    (28, 2, "hidden_group_size_x"),
    (30, 2, "hidden_group_size_y"),
    (32, 2, "hidden_group_size_z"),
    (34, 2, "hidden_remainder_x"),
    (36, 2, "hidden_remainder_y"),
    (38, 2, "hidden_remainder_z"),
    (56, 8, "hidden_global_offset_x"),
    (64, 8, "hidden_global_offset_y"),
    (72, 8, "hidden_global_offset_z"),
    (80, 2, "hidden_grid_dims"),
];

fn show(browser: Browser, width: u32, name: &str) -> Page {
    let page = Page::open_at(browser, width);
    page.upload(&[fixture(&format!("{name}.co"))]);
    page.wait_for_kernel("k");
    page.screenshot(&format!("{name}-{width}"));
    page
}

fn padding(browser: Browser) {
    for width in [WIDE, NARROW] {
        let diagram = Diagram::shown(&show(browser, width, "padded"));
        diagram.assert_draws(PADDED_SIZE, &PADDED);
        let padding = diagram.pieces.iter().filter(|piece| piece.kind == "padding");
        assert_eq!(padding.map(|p| (p.offset, p.size)).collect::<Vec<_>>(), [(1, 7), (18, 6)]);
    }
}

fn implicit_block(browser: Browser) {
    let diagram = Diagram::shown(&show(browser, WIDE, "group-size-v5"));
    diagram.assert_draws(272, &WITH_GEOMETRY);
    let kind = |offset| &diagram.pieces.iter().find(|piece| piece.offset == offset).unwrap().kind;
    assert_eq!([kind(12), kind(16 + 24), kind(16 + 80)], ["padding", "reserved", "omitted"]);
}

fn hostcall_by_version(browser: Browser) {
    let explicit = [
        (0, 8, "global_buffer"),
        (8, 8, "global_buffer"),
        (16, 1, "by_value"),
        (18, 2, "by_value"),
        (20, 4, "by_value"),
        (24, 12, "by_value"),
        (40, 8, "global_buffer"),
        (48, 4, "by_value"),
    ];
    let v4 = vec![
        (56, 8, "hidden_global_offset_x"),
        (64, 8, "hidden_global_offset_y"),
        (72, 8, "hidden_global_offset_z"),
        (80, 8, "hidden_hostcall_buffer"),
        (88, 8, "hidden_none"),
        (96, 8, "hidden_none"),
        (104, 8, "hidden_none"),
    ];
    // The block starts at 56 here, not at 16.
    let geometry = WITH_GEOMETRY[2..].iter().map(|&(offset, size, kind)| (offset + 40, size, kind));
    let v5 = geometry.chain([(136, 8, "hidden_hostcall_buffer")]).collect();
    let page = Page::open(browser);
    for (name, size, implicit) in [("rms_norm.v4.co", 112, v4), ("rms_norm.v5.co", 312, v5)] {
        page.reload();
        page.upload(&[sample(name)]);
        page.wait_for_kernel("_Z8rms_normPfPKfbsf4TileS1_i");
        Diagram::shown(&page).assert_draws(size, &[&explicit[..], &implicit].concat());
    }
}

fn overlap(browser: Browser) {
    let page = show(browser, WIDE, "overlap");
    Diagram::shown(&page).assert_draws(16, &[(0, 8, "global_buffer"), (4, 8, "by_value")]);
}

fn past_the_end(browser: Browser) {
    Diagram::shown(&show(browser, WIDE, "short-block")).assert_draws(32, &WITH_GEOMETRY);
}

fn folded_rows(browser: Browser) {
    let fields = [(0, 8, "global_buffer"), (8, 8192, "by_value")];
    let page = show(browser, WIDE, "big");
    // A layout that changes when its kernel has been examined is folded again.
    page.wait_for_text(".footnote.loads", "loads");
    let folded = Diagram::shown(&page);
    folded.assert_draws(8200, &fields);
    assert!(folded.pieces.len() < 10, "{:?}", folded.pieces);

    page.click("svg[data-kernel] [data-folded]");
    eventually(|| page.count("svg[data-kernel] [data-offset]") > folded.pieces.len(), true);
    Diagram::shown(&page).assert_draws(8200, &fields);
}

fn empty_segment(browser: Browser) {
    let page = show(browser, WIDE, "empty-O2");
    assert!(page.is_visible("svg[data-kernel]"));
    assert_eq!(page.count("svg[data-kernel] [data-offset], [role=alert], .problems"), 0);
}
